"""Checking what a recording says against the images that it holds."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from affkg.errors import RecordingError
from affkg.ingest.read_options import ReadOptions
from affkg.ingest.recordings.lens import Lens
from affkg.ingest.recordings.source import Source

Warn = Callable[[str], None]

_CHOICES = {"camera": "named cameras"} | dict.fromkeys(("color_key", "depth_key", "time_key"), "named arrays")
_POSSIBLE_M = 0.05, 30.0
_USUAL_M = 0.15, 6.0


def check_choices(source: Source, options: ReadOptions) -> None:
    """Refuse an option that chooses among cameras or arrays where the recording offers no such choice."""
    for option, subject in _CHOICES.items():
        if getattr(options, option) is not None and option not in source.details:
            flag = "--" + option.replace("_", "-")
            raise RecordingError(f"It has no {subject} for {flag} to choose from. Leave out {flag}.")


def same_shape(one: tuple[int, int], other: tuple[int, int]) -> bool:
    """Tell whether one image size is the other, scaled."""
    return abs(one[0] * other[1] / (one[1] * other[0]) - 1) < 0.01


def fitted(lens: Lens, width: int, height: int, stream: str, warn: Warn) -> Lens:
    """Return the calibration for images of this size, or refuse one that cannot be theirs."""
    c = lens.camera
    remedy = (
        "Give the right ones with --intrinsics." if stream == "colour" else "Record its calibration again."
    )
    if c.width <= 0 or c.height <= 0:
        lens = replace(lens, camera=replace(c, width=width, height=height))
    elif (c.width, c.height) != (width, height):
        mismatch = f"The {stream} intrinsics are for {c.width}x{c.height} and the images are {width}x{height}"
        if not same_shape((c.width, c.height), (width, height)):
            raise RecordingError(f"{mismatch}. {remedy}")
        warn(f"{mismatch}, so they were scaled.")
        lens = lens.resized(width, height)
    c = lens.camera
    off_centre = max(abs(c.cx / width - 0.5), abs(c.cy / height - 0.5))
    doubt = (
        f"The {stream} intrinsics fx={c.fx:g}, fy={c.fy:g}, cx={c.cx:g}, cy={c.cy:g} "
        f"do not suit {width}x{height} images"
    )
    if off_centre > 0.45 or not (0.1 < c.fx / width < 50 and 0.5 < c.fx / c.fy < 2):
        raise RecordingError(f"{doubt}. {remedy}")
    if off_centre > 0.12:
        warn(f"{doubt}, unless those were cropped. {remedy}")
    return lens


def median_depth(metres: NDArray[np.float32]) -> float | None:
    """Return the median of the readings, if there are any."""
    readings = metres[metres > 0]
    return float(np.median(readings)) if readings.size else None


def check_depth(median: float | None, unit: float, warn: Warn) -> None:
    """Refuse depth whose unit cannot be right."""
    if median is None:
        raise RecordingError("Its depth images hold no readings. Check the depth stream, and record again.")
    doubt = (
        f"The median depth is {median:.4g} m (stored as {median / unit:.6g}, at {unit:g} m a unit), "
        "which is {}. Give the metres per stored unit with --depth-scale: 0.001 for mm, 1 for metres."
    )
    if not _POSSIBLE_M[0] <= median <= _POSSIBLE_M[1]:
        raise RecordingError(doubt.format("implausible"))
    if not _USUAL_M[0] <= median <= _USUAL_M[1]:
        warn(doubt.format("unusual for a scene of handling"))
