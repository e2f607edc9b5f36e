"""Time `affkg extract` as a whole process, beside the paper's stack: python -m benchmarks.speed [CLIP].

CLIP is a short real recording, which is also played forth and back to the length of the simulated one.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

import cv2
import numpy as np

from affkg.cli.output import print_rows, say
from affkg.ingest.recordings import Playback, ReadOptions, open_recording
from benchmarks.paper_stack import time_paper_stack
from simulator.clip import write_clip, write_intrinsics
from simulator.script import run
from simulator.take import shoot

FRAMES, FPS = 900, 30


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_mb: float


def extract(path: Path, scratch: Path) -> Run:
    """Run the command once."""
    rate = ["--fps", str(FPS)] if path.is_dir() else []
    command = [sys.executable, "-m", "affkg.cli", "extract", path, *rate, "-o", scratch / "out.json"]
    start = time.perf_counter()
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:  # type: ignore[arg-type]
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(status, str(command))
    return Run(time.perf_counter() - start, usage.ru_maxrss / 1024)


def forth_and_back(recording: Playback, folder: Path, frames: int) -> Path:
    """Write a recording's frames in a folder, forth and back, as links to one copy of each."""
    for name in ("rgb", "depth", ".once"):
        (folder / name).mkdir(parents=True)
    for frame in recording.frames():
        cv2.imwrite(str(folder / f".once/{frame.index}.jpg"), frame.color[..., ::-1])
        cv2.imwrite(str(folder / f".once/{frame.index}.png"), np.rint(frame.depth * 1000).astype(np.uint16))
    forth = list(recording.selection)
    for place, index in enumerate(islice(cycle(forth + forth[-2:0:-1]), frames)):
        (folder / f"rgb/{place}.jpg").hardlink_to(folder / f".once/{index}.jpg")
        (folder / f"depth/{place}.png").hardlink_to(folder / f".once/{index}.png")
    write_intrinsics(recording.camera, folder)
    return folder


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks.speed", description=__doc__)
    parser.add_argument("clip", nargs="?", type=Path, metavar="CLIP")
    clip, options = parser.parse_args().clip, ReadOptions(fps=FPS)
    with tempfile.TemporaryDirectory() as name:
        scratch, take = Path(name), shoot("busy", 300)
        inputs = {"simulated 640x480": scratch / "vga", "simulated 1280x720": scratch / "hd"}
        for folder, size in zip(inputs.values(), [(640, 480), (1280, 720)], strict=True):
            write_clip(take, folder, FPS, size)
        if clip:
            inputs["real"] = clip
            inputs["real, forth and back"] = forth_and_back(open_recording(clip), scratch / "real", FRAMES)
            inputs["real, ten times as long"] = forth_and_back(
                open_recording(clip), scratch / "long", 10 * FRAMES
            )
        extract(clip or scratch / "vga", scratch)  # Fills the caches of models and compiled loops.
        runs = {name: extract(path, scratch) for name, path in inputs.items()}
        rows = []
        for name, path in inputs.items():
            recording = open_recording(path, options)
            sample = range(min(recording.frame_count, 300))
            start = time.perf_counter()
            decoded = sum(1 for _ in recording.frames(sample))
            decoding = (time.perf_counter() - start) / decoded
            each = runs[name].seconds / recording.frame_count
            rows.append(
                {
                    "input": name,
                    "frames": recording.frame_count,
                    "seconds": round(runs[name].seconds, 1),
                    "frames/s": round(1 / each),
                    "peak MB": round(runs[name].peak_mb),
                    "times the paper's speed": round(time_paper_stack(recording, sample=2).wall_s / each),
                    "times decoding's time": round(each / decoding, 1),
                }
            )
    print_rows(rows)
    growth = runs["simulated 1280x720"].seconds / runs["simulated 640x480"].seconds
    say(f"1280x720 takes {growth:.2f} times as long.")
    return 0


if __name__ == "__main__":
    run(main)
