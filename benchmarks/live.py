"""Play a recording into a live stream at a camera's pace: python -m benchmarks.live CLIP [--minutes N].

The clip runs forth and back at 30 frames a second, with each frame as often as its true pace takes. A row is
printed for each tenth of the time. The lag is how far the graph is behind the latest frame, sampled at each.
"""

import argparse
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import psutil

import affkg
from affkg.cli.output import print_rows, say
from affkg.ingest.recordings import open_recording
from benchmarks.speed import FPS
from simulator.script import run

ROWS = 10


def play(kb: affkg.KnowledgeBase, clip: Path, fps: float | None, seconds: float) -> list[dict[str, float]]:
    """Return the lag, the rate of analysis and the memory through a stream."""
    recording = open_recording(clip, affkg.ReadOptions(fps=fps))
    forth, camera = list(recording.frames()), recording.camera
    looped = cycle(frame for frame in forth + forth[-2:0:-1] for _ in range(round(FPS / recording.fps)))
    rows, lags, analysed, each = [], [], 0, round(seconds * FPS / ROWS)
    with kb.live((camera.fx, camera.fy, camera.cx, camera.cy), fps=FPS) as stream:
        began = time.monotonic()
        for count, frame in enumerate(islice(looped, ROWS * each), 1):
            time.sleep(max(0, began + count / FPS - time.monotonic()))
            stream.add(frame.color, frame.depth)
            status = stream.status()
            lags.append(status.lag_s)
            if count % each == 0:
                rows.append(
                    {
                        "until s": round(count / FPS),
                        "median lag s": round(float(np.median(lags)), 1),
                        "worst lag s": round(max(lags), 1),
                        "analysed/s": round((status.analysed - analysed) * FPS / each, 1),
                        "parts": len(status.videos),
                        "MB": psutil.Process().memory_info().rss >> 20,
                    }
                )
                lags, analysed = [], status.analysed
    return rows


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks.live", description=__doc__)
    parser.add_argument("clip", type=Path, metavar="CLIP")
    parser.add_argument("--fps", type=float, help="of a clip that has no times")
    parser.add_argument("--minutes", type=float, default=2, help="default: 2")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as workspace:
        try:
            with affkg.connect(workspace) as kb:
                print_rows(play(kb, args.clip, args.fps, 60 * args.minutes))
                for video in kb.query("videos"):
                    say("\n".join(kb.story(video["id"])))
        finally:
            affkg.LocalServer(Path(workspace)).stop()
    return 0


if __name__ == "__main__":
    run(main)
