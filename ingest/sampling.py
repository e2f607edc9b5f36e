"""Which frames are analysed, and at what size."""

import math
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

from affkg.ingest.frames import Camera, Recording
from affkg.ingest.timeline import TIME_TOLERANCE_S, FrameClock

ANALYSIS_RATE_HZ = 10.0
"""About so many frames are analysed in a second of recording: hands do nothing that lasts less."""
FOCAL_PX = 290
"""The focal length of the working size, at which a pixel spans 3.4 mm at one metre."""
MAX_PIXELS = 480 * 270
"""The most that the working size has, which bounds the time that a wide lens costs."""
_MIN_SIDES_PX = 240, 480
"""A long lens is shrunk only until its short or its long side is this, so that small objects still show."""
_MAX_THREADS = 4


def analysed_frames(recording: Recording) -> list[int]:
    """Return the ascending indices of the selected frames to analyse, evenly spread in time.

    The first and the last are among them, and those on either side of a pause.
    """
    clock, selection = FrameClock(recording.times_ns), recording.selection
    interval_s = selection.step / recording.fps
    stride = max(1, round(1 / (interval_s * ANALYSIS_RATE_HZ) - 0.01))  # A tie goes to the denser stride.
    min_step_s = min((stride - 0.5) * interval_s, 1 / ANALYSIS_RATE_HZ - TIME_TOLERANCE_S)
    chosen = [selection[0]]
    for index, following in pairwise(selection):
        if clock.segments[index] != clock.segments[following]:
            chosen += [index, following]
        elif clock.seconds[following] - clock.seconds[chosen[-1]] >= min_step_s:
            chosen.append(following)
    return sorted({*chosen, selection[-1]})


def working_camera(camera: Camera, zoom: float = 1) -> Camera:
    """Return the camera at `zoom` times the working size, and never above the original size."""
    scale = min(FOCAL_PX / camera.fx, math.sqrt(MAX_PIXELS / (camera.width * camera.height)))
    short, long = sorted((camera.width, camera.height))
    scale = max(scale, min(_MIN_SIDES_PX[0] / short, _MIN_SIDES_PX[1] / long))
    scale = min(1, zoom * scale)
    return camera.resized(round(camera.width * scale), round(camera.height * scale))


def detail_camera(camera: Camera) -> Camera:
    """Return the camera at the size that the networks are given."""
    return working_camera(camera, zoom=2)


def evenly_spaced[Item](items: list[Item], count: int) -> list[Item]:
    """Return up to `count` items at even steps, with the first and the last."""
    return [
        items[index] for index in sorted({round(k * (len(items) - 1) / (count - 1)) for k in range(count)})
    ]


def prefetched[Item](items: Iterable[Item], ahead: int) -> Iterator[Item]:
    """Yield the items while another thread produces the next ones."""
    stream = iter(items)
    pool = ThreadPoolExecutor(1)
    try:
        pending = deque(pool.submit(next, stream, None) for _ in range(ahead))
        while (item := pending.popleft().result()) is not None:
            pending.append(pool.submit(next, stream, None))
            yield item
    finally:
        pool.shutdown(cancel_futures=True)


def threaded_map[Item, Result](work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Return `work` of each item, in order, done on a few threads. It pays where the work is compiled."""
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MAX_THREADS)) as pool:
        return list(pool.map(work, items))
