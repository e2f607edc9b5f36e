"""Time `affkg extract` as a whole process, beside its rivals: python -m benchmarks.speed [CLIP].

CLIP is a short real recording. It is also played forth and back at 30 frames a second, at its true pace, with
each frame as often as that takes. Without one, a simulated recording is timed.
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

from affkg.activity import Activity
from affkg.cli.output import print_rows
from affkg.ingest.recordings import Playback, ReadOptions, open_recording
from affkg.ingest.sampling import analysed_frames
from benchmarks.paper_stack import time_paper_stack
from benchmarks.stock_sam import time_stock_sam
from simulator.clip import write_clip, write_intrinsics
from simulator.script import run
from simulator.take import shoot

FRAMES, FPS = 900, 30


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_mb: float
    activity: Activity


def extract(path: Path, scratch: Path) -> Run:
    """Run the command once."""
    rate = ["--fps", str(FPS)] if path.is_dir() else []
    command = [sys.executable, "-m", "affkg.cli", "extract", path, *rate, "-o", scratch / "out.json"]
    start = time.perf_counter()
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:  # type: ignore[arg-type]
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(status, str(command))
    return Run(time.perf_counter() - start, usage.ru_maxrss / 1024, Activity.load(scratch / "out.json"))


def forth_and_back(recording: Playback, folder: Path, frames: int, repeats: int = 1) -> Path:
    """Write a recording's frames in a folder, forth and back, as links to one copy of each."""
    for name in ("rgb", "depth", ".once"):
        (folder / name).mkdir(parents=True)
    for frame in recording.frames():
        cv2.imwrite(str(folder / f".once/{frame.index}.jpg"), frame.color[..., ::-1])
        cv2.imwrite(str(folder / f".once/{frame.index}.png"), np.rint(frame.depth * 1000).astype(np.uint16))
    forth = list(recording.selection)
    for place, index in enumerate(islice(cycle(np.repeat(forth + forth[-2:0:-1], repeats)), frames)):
        (folder / f"rgb/{place}.jpg").hardlink_to(folder / f".once/{index}.jpg")
        (folder / f"depth/{place}.png").hardlink_to(folder / f".once/{index}.png")
    write_intrinsics(recording.camera, folder)
    return folder


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks.speed", description=__doc__)
    parser.add_argument("clip", nargs="?", type=Path, metavar="CLIP")
    parser.add_argument("--long", action="store_true", help="also time ten times the length")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        if args.clip:
            recording, inputs = open_recording(args.clip), {"real": args.clip}
            for frames in (FRAMES, 10 * FRAMES)[: 1 + args.long]:
                folder = forth_and_back(recording, scratch / str(frames), frames, round(FPS / recording.fps))
                inputs[f"real, forth and back, {frames}"] = folder
        else:
            inputs = {"simulated": scratch / "busy"}
            write_clip(shoot("busy", 300), inputs["simulated"], FPS)
        first = next(iter(inputs.values()))
        objects = (
            entity for entity in extract(first, scratch).activity.entities if entity.kind == "object"
        )  # Fills caches.
        runs = {name: extract(path, scratch) for name, path in inputs.items()}
        recording = open_recording(first, ReadOptions(fps=FPS))
        boxes = [entity.track[0][1:] for entity in objects if entity.track[0][0] == 0]
        paper_s, sam_s = time_paper_stack(recording, 2, len(boxes)).wall_s, time_stock_sam(recording, boxes)
        rows = []
        for name, path in inputs.items():
            recording = open_recording(path, ReadOptions(fps=FPS if path.is_dir() else None))
            each = runs[name].seconds / recording.frame_count
            rows.append(
                {
                    "input": name,
                    "frames": recording.frame_count,
                    "analysed": len(analysed_frames(recording)),
                    "objects": len(boxes),
                    "seconds": round(runs[name].seconds, 1),
                    "frames/s": round(1 / each, 1),
                    "peak MB": round(runs[name].peak_mb),
                    "times the paper's stack": round(paper_s / each),
                    "times stock SAM": round(sam_s / each),
                }
            )
    print_rows(rows)
    return 0


if __name__ == "__main__":
    run(main)
