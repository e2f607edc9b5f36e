"""Which frames are analysed, and at what size."""

import math
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor

from affkg.ingest.frames import Camera, Recording

RATE = 10.0
"""Frames analysed in a second of recording, at the most: hands do nothing that lasts less."""
FOCAL_PIXELS = 290
"""The focal length of the working size, at which a pixel spans 3.4 mm at one metre."""
MOST_PIXELS = 480 * 270


def analysed(recording: Recording) -> list[int]:
    """Return the indices of the frames to analyse, with the first and the last of the selection."""
    selection = recording.selection
    stride = max(1, round(recording.fps / selection.step / RATE - 0.01))
    return sorted({*selection[::stride], selection[-1]})


def working_camera(camera: Camera, zoom: float = 1) -> Camera:
    """Return the camera at `zoom` times the working size, and never above the original size."""
    scale = min(FOCAL_PIXELS / camera.fx, math.sqrt(MOST_PIXELS / (camera.width * camera.height)))
    scale = max(scale, min(240 / min(camera.width, camera.height), 480 / max(camera.width, camera.height)))
    scale = min(1, zoom * scale)
    return camera.resized(round(camera.width * scale), round(camera.height * scale))


def detail_camera(camera: Camera) -> Camera:
    """Return the camera at the size that the networks are given."""
    return working_camera(camera, zoom=2)


def spaced[Item](items: list[Item], count: int) -> list[Item]:
    """Return up to `count` items at even steps, with the first and the last."""
    return [
        items[place] for place in sorted({round(k * (len(items) - 1) / (count - 1)) for k in range(count)})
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


def mapped[Item, Result](work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Return `work` of each item, in order, done on a few threads. It pays where the work is compiled."""
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
        return list(pool.map(work, items))
