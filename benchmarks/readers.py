"""What each reader costs, and whether memory stays flat.

python -m benchmarks.readers speed CLIP        CPU time a pair, for a clip written in every container
python -m benchmarks.readers memory CLIP GB    resident memory while playing a raw bag of that size
"""

import argparse
import logging
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

import cv2
import numpy as np
import psutil

from affkg.ingest.frames import Camera
from affkg.ingest.recordings import open_recording
from benchmarks.timing import cpu_ms
from simulator.recordings.bag_writers import ros, write_ros1
from simulator.recordings.scene import ROTATION, SHIFT, Clip, millimetres
from simulator.recordings.writers import WRITERS, write_cad120_text

PAIRS = 20
REPEATS = 5
BASELINE = "realsense-bag"


def load(path: Path) -> Clip:
    """Return the start of a recording at 640x480."""
    recording = open_recording(path)
    camera = recording.camera.resized(640, 480)
    frames = list(islice(recording.frames(camera=camera), PAIRS))
    return Clip(camera, [frame.color for frame in frames], [millimetres(frame.depth) for frame in frames], 30)


def write_unaligned(path: Path, clip: Clip, width: int = 640) -> Path:
    """Write a raw SDK bag whose depth comes from a camera of its own, with the colour camera's view."""
    depths = [cv2.resize(depth, (width, 480), interpolation=cv2.INTER_NEAREST) for depth in clip.depths]
    lenses = (clip.camera, [0] * 5), (clip.camera.resized(width, 480), [0] * 5)
    messages = ros(True).sdk(replace(clip, depths=depths), lenses=lenses, pose=(ROTATION, SHIFT))
    return write_ros1(path.with_suffix(".bag"), messages)


def median_ms(work: Callable[[], object]) -> float:
    """Return the median CPU time of some work, after one run to warm up."""
    return float(np.median(cpu_ms(work, REPEATS + 1)[1:]))


def costs(path: Path, width: int | None = None) -> tuple[float, float]:
    """Return the CPU milliseconds to open a recording, and to play one pair."""
    recording = open_recording(path)
    full: Camera = recording.camera
    camera = full.resized(width, full.height * width // full.width) if width else full
    indices = range(min(PAIRS, recording.frame_count))
    playing = median_ms(lambda: sum(1 for _ in recording.frames(indices, camera)))
    return median_ms(lambda: open_recording(path)), playing / len(indices)


def speed(clip: Clip, scratch: Path, others: list[Path]) -> Iterator[tuple[str, float, float]]:
    writers = WRITERS | {
        "realsense-bag-unaligned": write_unaligned,
        "realsense-bag-unaligned-848": lambda path, clip: write_unaligned(path, clip, 848),
        "cad120-text": lambda path, clip: write_cad120_text(path / "0000000000_rgbd.txt", clip),
    }
    for name, write in writers.items():
        yield name, *costs(write(scratch / name, clip))
    for path in others:
        yield f"{path.name} at width 640", *costs(path, 640)


def play(path: Path) -> None:
    """Print resident memory at each fifth of a recording."""
    process, start = psutil.Process(), time.process_time()
    recording = open_recording(path)
    count = recording.frame_count
    print(f"{path.stat().st_size / 1e9:.1f} GB, {count} pairs, {time.process_time() - start:.1f} s to open")
    for frame in recording.frames():
        if frame.index % (count // 5) == 0 or frame.index == count - 1:
            print(f"pair {frame.index:6}: {process.memory_info().rss / 1e6:.0f} MB")
    print(f"{1000 * (time.process_time() - start) / count:.1f} ms of CPU a pair, opening included")


def memory(clip: Clip, scratch: Path, gigabytes: float) -> None:
    count = int(gigabytes * 1e9 / (clip.colors[0].nbytes + clip.depths[0].nbytes)) + 1
    colors, depths = (list(islice(cycle(images), count)) for images in (clip.colors, clip.depths))
    lenses = [(clip.camera, [0] * 5)] * 2
    messages = ros(True).sdk(Clip(clip.camera, colors, depths, 30), lenses=lenses, pose=(ROTATION, SHIFT))
    path = write_ros1(scratch / "long.bag", messages)
    # In a process of its own, so that the writer's memory does not count.
    subprocess.run([sys.executable, "-m", "benchmarks.readers", "play", str(path)], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=["speed", "memory", "play"])
    parser.add_argument("clip", type=Path, help="a recording that supplies the images")
    parser.add_argument("gigabytes", type=float, nargs="?", default=10)
    parser.add_argument("--also", type=Path, nargs="*", default=[], help="recordings to time as they are")
    arguments = parser.parse_args()
    logging.disable()
    cv2.setNumThreads(1)
    if arguments.what == "play":
        play(arguments.clip)
        return
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.what == "memory":
            memory(load(arguments.clip), Path(scratch), arguments.gigabytes)
            return
        rows = {name: rest for name, *rest in speed(load(arguments.clip), Path(scratch), arguments.also)}
    print(f"| Reader | Open, ms | A pair, ms | To {BASELINE} |\n|---|---|---|---|")
    for name, (opening, pair) in rows.items():
        print(f"| {name} | {opening:.0f} | {pair:.1f} | {pair / rows[BASELINE][1]:.1f} |")


if __name__ == "__main__":
    main()
