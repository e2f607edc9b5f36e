"""Score perception, from pixels, on simulated scenes: python -m benchmarks.simulated --seeds 100 101."""

import argparse
import tempfile
from itertools import product
from pathlib import Path

from affkg.cli.output import say, show_progress
from affkg.ingest.options import ExtractOptions
from affkg.ingest.pipeline import extract
from affkg.ingest.read_options import ReadOptions
from affkg.progress import Progress
from benchmarks.scoring import Score, Truth, score
from simulator.clip import write_clip
from simulator.scenes import SCENES
from simulator.script import run
from simulator.take import shoot


def judge(scene: str, seed: int, fps: float, keep: Path | None, progress: Progress) -> Score:
    """Score one take. With `keep`, its clip stays there for the next run, with the activity beside it."""
    with tempfile.TemporaryDirectory() as scratch:
        clip = (keep or Path(scratch)) / f"{scene}-{seed}"
        if not clip.exists():
            write_clip(shoot(scene, seed), clip, fps, progress=progress)
        truth = Truth.load(clip)
        activity = extract(clip, ExtractOptions(read=ReadOptions(fps=truth.fps)))
        activity.save(clip.with_suffix(".json"))
    return score(activity, truth)


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks.simulated", description=__doc__)
    usual = [scene for scene in SCENES if scene != "busy"]
    parser.add_argument(
        "--scenes", nargs="+", choices=SCENES, default=usual, metavar="SCENE", help="default: all but busy"
    )
    parser.add_argument("--seeds", nargs="+", type=int, default=[0], metavar="N", help="default: 0")
    parser.add_argument("--fps", type=float, default=10, help="of new clips; default: 10")
    parser.add_argument(
        "--keep", type=Path, metavar="DIR", help="keep clips and activities here, and reuse the clips"
    )
    parser.add_argument("--min-f1", type=float, default=0, help="exit with 1 below this macro F1")
    args = parser.parse_args()
    total = Score()
    for scene, seed in product(args.scenes, args.seeds):
        with show_progress() as progress:
            result = judge(scene, seed, args.fps, args.keep, progress)
        say(f"{f'{scene}-{seed}':24}{result.macro_f1:.3f}  {'; '.join(result.faults) or 'right'}")
        total += result
    say(f"Simulated, {len(args.scenes) * len(args.seeds)} clips: {total}")
    return int(total.macro_f1 < args.min_f1)


if __name__ == "__main__":
    run(main)
