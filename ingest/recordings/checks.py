"""Checking what a recording says against the images that it holds."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from affkg.errors import RecordingError
from affkg.ingest.read_options import ReadOptions
from affkg.ingest.recordings.lens import Lens
from affkg.ingest.recordings.source import Source

Warn = Callable[[str], None]

TUM_UNIT = 0.0002
DEPTH_UNITS = {
    0.001: "millimetres",
    1.0: "metres",
    0.01: "centimetres",
    0.0001: "0.1 mm, as from a RealSense D405",
    0.00025: "0.25 mm, as from a RealSense L515",
    TUM_UNIT: "5000 a metre, as in TUM's data",
}
"""The units, in metres, that depth is stored in, the commonest first."""

_CHOICES = {"camera": "named cameras"} | dict.fromkeys(("color_key", "depth_key", "time_key"), "named arrays")
_POSSIBLE_M, _USUAL_M, _LIKELY_M = (0.05, 30.0), (0.15, 6.0), (0.3, 4.0)
"""Median depths. Outside the first a unit is refused and outside the second doubted; the third names one."""
_SAME_SHAPE = 0.01
"""The relative difference in aspect ratio that rounding an image's sides explains."""
_USUAL_OFF_CENTRE, _MOST_OFF_CENTRE = 0.12, 0.45
"""Of the principal point, as a share of the image's side. Only cropping puts it beyond the first."""
_FOCAL_WIDTHS, _PIXEL_ASPECTS = (0.1, 50.0), (0.5, 2.0)
"""The range of real lenses' focal lengths in image widths, and of fx / fy."""


def check_choices(source: Source, options: ReadOptions) -> None:
    """Refuse an option that chooses a camera, an array or a frame where the recording offers no choice."""
    for option, subject in _CHOICES.items():
        if getattr(options, option) is not None and option not in source.details:
            flag = "--" + option.replace("_", "-")
            raise RecordingError(f"It has no {subject} for {flag} to choose from. Leave out {flag}.")
    if options.frame is not None and source.robot_frame is None:
        raise RecordingError(
            "It has no transforms for --frame, as a ROS bag with /tf has. Leave out --frame, "
            "and positions are in a level frame of the video's own."
        )


def same_shape(one: tuple[int, int], other: tuple[int, int]) -> bool:
    """Tell whether one image size is the other, scaled."""
    return abs(one[0] * other[1] / (one[1] * other[0]) - 1) < _SAME_SHAPE


def fitted_lens(lens: Lens, width: int, height: int, stream: str, warn: Warn) -> Lens:
    """Return the calibration for images of this size, or refuse one that cannot be theirs."""
    camera = lens.camera
    remedy = (
        "Give the right ones with --intrinsics." if stream == "colour" else "Record its calibration again."
    )
    if camera.width <= 0 or camera.height <= 0:
        lens = replace(lens, camera=replace(camera, width=width, height=height))
    elif (camera.width, camera.height) != (width, height):
        mismatch = f"The {stream} intrinsics are for {camera.width}x{camera.height} "
        mismatch += f"and the images are {width}x{height}"
        if not same_shape((camera.width, camera.height), (width, height)):
            raise RecordingError(f"{mismatch}. {remedy}")
        warn(f"{mismatch}, so they were scaled.")
        lens = lens.resized(width, height)
    camera = lens.camera
    off_centre = max(abs(camera.cx / width - 0.5), abs(camera.cy / height - 0.5))
    doubt = (
        f"The {stream} intrinsics fx={camera.fx:g}, fy={camera.fy:g}, cx={camera.cx:g}, cy={camera.cy:g} "
        f"do not suit {width}x{height} images"
    )
    is_lens = _FOCAL_WIDTHS[0] < camera.fx / width < _FOCAL_WIDTHS[1]
    if off_centre > _MOST_OFF_CENTRE or not (
        is_lens and _PIXEL_ASPECTS[0] < camera.fx / camera.fy < _PIXEL_ASPECTS[1]
    ):
        raise RecordingError(f"{doubt}. {remedy}")
    if off_centre > _USUAL_OFF_CENTRE:
        warn(f"{doubt}, unless those were cropped. {remedy}")
    return lens


def median_depth(metres: NDArray[np.float32]) -> float | None:
    """Return the median of the readings, if there are any."""
    readings = metres[metres > 0]
    return float(np.median(readings)) if readings.size else None


def check_depth(median: float | None, unit: float, warn: Warn) -> None:
    """Refuse a `unit`, in metres, at which the median depth is `median` metres, if that cannot be."""
    if median is None:
        raise RecordingError("Its depth images hold no readings. Check the depth stream, and record again.")
    stored = median / unit
    likely = [other for other in DEPTH_UNITS if _LIKELY_M[0] <= stored * other <= _LIKELY_M[1]]
    doubt = f"The median depth is {median:.4g} m (stored as {stored:.6g}, at {unit:g} m a unit), which is"
    remedy = depth_scale_advice([other for other in likely if other != unit][:1])
    if not _POSSIBLE_M[0] <= median <= _POSSIBLE_M[1]:
        raise RecordingError(f"{doubt} implausible. {remedy}")
    if not _USUAL_M[0] <= median <= _USUAL_M[1]:
        warn(f"{doubt} unusual for a scene of handling. {remedy}")


def depth_scale_advice(likely: Sequence[float]) -> str:
    """Return the sentence that asks for `--depth-scale` and names `likely`, which are of `DEPTH_UNITS`."""
    named = ", or ".join(f"--depth-scale {unit:g} ({DEPTH_UNITS[unit]})" for unit in likely)
    return f"Give the metres per stored unit: {f'likely {named}' if likely else '--depth-scale N'}."
