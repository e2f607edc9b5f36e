"""Spoil the depth of real clips, and see what affkg notices: python -m benchmarks.depth_checks CLIP...

A row for each clip gives the misalignment found, in pixels of a picture 640 wide ("?" if the edges do not
tell), and then the `--depth-scale` that is named when depth is saved so many times too large.
"""

import argparse
import re
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from affkg.cli.output import print_rows
from affkg.errors import RecordingError
from affkg.ingest.frames import Camera
from affkg.ingest.networks import Networks
from affkg.ingest.recordings import Playback, ReadOptions, open_recording
from affkg.ingest.recordings.lens import Lens
from affkg.ingest.recordings.source import Color, Depth, Source
from affkg.ingest.unit_check import check_depth_unit
from simulator.script import run

Metres = NDArray[np.float32]
Change = Callable[[Metres, Camera], Metres]

_WIDTH = 640
FACTORS = (1, 0.1, 4, 5, 10)


def displaced(
    depth: Metres, camera: Camera, zoom: float = 1, across: float = 0, down: float = 0, baseline_m: float = 0
) -> Metres:
    """Return depth as another camera takes it. `across` and `down` are pixels of a picture 640 wide."""
    rows, columns = np.nonzero(depth)
    far_first = np.argsort(-depth[rows, columns])
    rows, columns = rows[far_first], columns[far_first]
    distances, moved = depth[rows, columns], np.zeros_like(depth)
    columns = np.rint(columns + camera.fx * baseline_m / distances).astype(int)
    inside = (columns >= 0) & (columns < camera.width)
    moved[rows[inside], columns[inside]] = distances[inside]
    size = np.array([camera.width, camera.height])
    shift = (1 - zoom) * size / 2 + np.array([across, down]) * camera.width / _WIDTH
    return np.asarray(cv2.warpAffine(moved, np.c_[zoom * np.eye(2), shift], size, flags=cv2.INTER_NEAREST))


DISPLACEMENTS: dict[str, Change] = {
    "aligned": lambda depth, camera: depth,
    "30 across": partial(displaced, across=30),
    "30 up": partial(displaced, down=-30),
    "wide view": partial(displaced, zoom=0.63, baseline_m=-0.015),
    "narrow view": partial(displaced, zoom=1.1, down=15, baseline_m=0.025),
    "5 cm aside": partial(displaced, baseline_m=0.05),
}


def scaled(depth: Metres, camera: Camera, factor: float) -> Metres:
    """Return depth as a camera with a unit of 1 mm / `factor` saves it: with no millimetre steps."""
    dither = np.random.default_rng(0).uniform(-0.0005, 0.0005, depth.shape) if factor > 1 else 0
    return np.asarray((depth + dither * (depth > 0)) * factor, np.float32)


def altered(recording: Playback, change: Change, aligned: bool = False) -> Playback:
    """Return a recording whose depth is changed, and saved as 16-bit millimetres with no unit stated."""

    def fetch(index: int, shrink: int) -> tuple[Color, Depth]:
        frame = next(recording.frames([index]))
        values = np.rint(change(frame.depth, recording.camera) * 1000)
        return frame.color, Depth(np.where(values < 2**16, values, 0).astype(np.uint16))

    source = Source(
        "altered", recording.frame_count, lambda: nullcontext(fetch), color_lens=Lens(recording.camera)
    )
    return Playback(recording.name, source, ReadOptions(aligned=aligned))


def named_scales(recording: Playback, change: Change, networks: Networks) -> list[float]:
    """Return the depth scales that affkg's refusal names as likely; none if it does not refuse."""
    try:
        check_depth_unit(altered(recording, change, aligned=True), networks)
    except RecordingError as error:
        return [float(scale) for scale in re.findall(r"--depth-scale (\S+) \(", str(error))]
    return []


class RememberingNetworks(Networks):
    """Describes each picture once, since only depth is changed."""

    def __init__(self) -> None:
        super().__init__()
        self._known: dict[bytes, NDArray[np.float32]] = {}

    def patches(self, color: Color) -> NDArray[np.float32]:
        if (key := color.tobytes()) not in self._known:
            self._known[key] = super().patches(color)
        return self._known[key]


def _row(recording: Playback, networks: Networks) -> dict[str, object]:
    row: dict[str, object] = {"clip": recording.name}
    for name, change in DISPLACEMENTS.items():
        offset = altered(recording, change).misalignment_px
        row[name] = "?" if offset is None else round(offset * _WIDTH / recording.camera.width)
    for factor in FACTORS:
        scales = named_scales(recording, partial(scaled, factor=factor), networks)
        row[f"x{factor:g}"] = " or ".join(f"{scale:g}" for scale in scales) or "-"
    return row


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.depth_checks", description=__doc__)
    parser.add_argument("clips", nargs="+", type=Path, metavar="CLIP")
    clips, networks = parser.parse_args().clips, RememberingNetworks()
    print_rows([_row(open_recording(clip), networks) for clip in clips])


if __name__ == "__main__":
    run(main)
