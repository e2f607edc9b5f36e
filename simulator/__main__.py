"""Write a simulated RGB-D clip with its truth."""

import argparse
import re
from pathlib import Path

from affkg.cli.output import say, show_progress
from affkg.renderer.bag import write_bag
from simulator.clip import write_clip
from simulator.scenes import PLAYABLE
from simulator.script import run
from simulator.stage import Variant
from simulator.take import shoot


def _size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d+)x(\d+)", text)
    if not match or not all(32 <= int(side) <= 4096 for side in match.groups()):
        raise argparse.ArgumentTypeError("give WIDTHxHEIGHT, each from 32 to 4096, such as 1280x720")
    return int(match[1]), int(match[2])


def main() -> None:
    parser = argparse.ArgumentParser("python -m simulator", description=__doc__)
    parser.add_argument("scene", metavar="SCENE", help=f"one of: {', '.join(PLAYABLE)}")
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        required=True,
        metavar="PATH",
        help="a new folder, or a .bag file (no truth)",
    )
    parser.add_argument("--seed", type=int, default=0, help="default: 0")
    parser.add_argument("--fps", type=float, default=10, help="default: 10")
    parser.add_argument("--size", type=_size, default=(640, 480), metavar="WxH", help="default: 640x480")
    parser.add_argument("--floor", action="store_true", help="no table")
    parser.add_argument("--moving-camera", action="store_true", help="a hand-held camera")
    parser.add_argument(
        "--robot", action=argparse.BooleanOptionalAction, help="a gripper; default: by the seed"
    )
    args = parser.parse_args()
    take = shoot(args.scene, args.seed, Variant(args.floor, args.moving_camera, args.robot))
    with show_progress() as progress:
        if args.output.suffix == ".bag":
            write_bag(take.motion(args.fps), args.output, args.size, progress)
        else:
            write_clip(take, args.output, args.fps, args.size, progress)
    say(f"Wrote {len(take.samples(args.fps))} simulated frames to {args.output}.")


if __name__ == "__main__":
    run(main)
