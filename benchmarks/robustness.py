"""Score perception on real clips and on altered copies of them: python -m benchmarks.robustness CLIP...

The same facts must come out turned, mirrored, at half the resolution or rate, with a wrongly stated rate,
with worse depth, and backwards.
"""

import argparse
import tempfile
from dataclasses import replace
from itertools import product
from pathlib import Path

import cv2
import numpy as np

from affkg.cli.output import say
from affkg.ingest.frames import Frame
from affkg.ingest.geometry.regions import bounding_box
from affkg.ingest.options import ExtractOptions
from affkg.ingest.pipeline import extract
from affkg.ingest.recordings import ReadOptions, open_recording
from benchmarks.scoring import Score, Truth, score
from simulator.clip import write_intrinsics
from simulator.script import run

_TURNS, _STATED = {"turned-90": 1, "turned-180": 2}, {"stated-double": 2, "stated-half": 0.5}
VARIANTS = ("original", *_TURNS, "mirrored", "half-size", "half-rate", *_STATED, "noisy", "backwards")


def judge(clip: Path, variant: str, keep: Path | None = None) -> Score:
    """Score one variant of a labelled clip. With `keep`, the altered clip stays there for the next run."""
    with tempfile.TemporaryDirectory() as scratch:
        altered = (
            clip if variant in ("original", *_STATED) else (keep or Path(scratch)) / f"{clip.name}-{variant}"
        )
        if not (altered / "truth.json").exists():
            _write(clip, variant, altered)
        truth = Truth.load(altered)
        return score(
            extract(altered, ExtractOptions(ReadOptions(fps=truth.fps * _STATED.get(variant, 1)))), truth
        )


def _write(clip: Path, variant: str, folder: Path) -> None:
    truth = Truth.load(clip)
    recording = open_recording(clip, ReadOptions(fps=truth.fps))
    camera, scale = recording.camera, 0.5 if variant == "half-size" else 1
    camera = camera.resized(round(camera.width * scale), round(camera.height * scale))
    kept = list(range(0, truth.frames, 2 if variant == "half-rate" else 1))
    places = {index: place for place, index in enumerate(kept[::-1] if variant == "backwards" else kept)}
    random, turns = np.random.default_rng(0), _TURNS.get(variant, 0)

    def altered(image: np.ndarray) -> np.ndarray:
        return np.rot90(image[:, ::-1] if variant == "mirrored" else image, turns)

    for name in ("rgb", "depth"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    for frame in recording.frames(kept, camera):
        frame = _noisy(frame, camera.fx, random) if variant == "noisy" else frame
        cv2.imwrite(str(folder / f"rgb/{places[frame.index]}.jpg"), altered(frame.color)[..., ::-1])
        cv2.imwrite(
            str(folder / f"depth/{places[frame.index]}.png"),
            np.rint(altered(frame.depth) * 1000).astype(np.uint16),
        )
    centre = camera.width - 1 - camera.cx if variant == "mirrored" else camera.cx
    write_intrinsics(replace(camera, cx=centre).turned(turns), folder)
    for label in truth.objects.values():
        x0, y0, x1, y1 = (round(side * scale) for side in label.box)
        inside = np.zeros((camera.height, camera.width), np.bool_)
        inside[y0:y1, x0:x1] = True
        label.box = bounding_box(altered(inside).copy())
        label.frame = places[min(kept, key=lambda index: abs(index - label.frame))]
    for fact in truth.facts:
        fact.holds, fact.unsure = (
            [
                (places[index],) * 2
                for first, last in ranges
                for index in range(first, last + 1)
                if index in places
            ]
            for ranges in (fact.holds, fact.unsure)
        )
    truth.frames, truth.fps = len(kept), truth.fps / (2 if variant == "half-rate" else 1)
    (folder / "truth.json").write_text(truth.model_dump_json())


def _noisy(frame: Frame, focal: float, random: np.random.Generator) -> Frame:
    """Add 2 mm of noise at 1 m, growing with the square of distance, and holes over 3% of the picture."""
    size = frame.depth.shape[::-1]

    def blotches(radians: float) -> np.ndarray:
        across, down = (round(side / (radians * focal)) for side in size)
        field = cv2.resize(random.standard_normal((down, across), np.float32), size)
        return np.asarray(field / field.std())

    depth = frame.depth + 0.002 * frame.depth**2 * blotches(0.005)
    return replace(frame, depth=np.where(blotches(0.015) > 1.88, 0, depth).astype(np.float32))


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks.robustness", description=__doc__)
    parser.add_argument("clips", nargs="+", type=Path, metavar="CLIP", help="folders with a truth.json")
    parser.add_argument("--variants", nargs="+", choices=VARIANTS, default=VARIANTS)
    parser.add_argument(
        "--keep", type=Path, metavar="DIR", help="keep the altered clips here, and reuse them"
    )
    args = parser.parse_args()
    totals = dict.fromkeys(args.variants, Score())
    for clip, variant in product(filter(Path.is_dir, args.clips), args.variants):
        result = judge(clip, variant, args.keep)
        say(f"{f'{clip.name}-{variant}':24}{result.macro_f1:.3f}  {'; '.join(result.faults) or 'right'}")
        totals[variant] += result
    for variant, total in totals.items():
        say(f"{variant:12}{total}")
    return 0


if __name__ == "__main__":
    run(main)
