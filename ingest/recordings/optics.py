"""The lenses that a recording is played with: its own or the user's, checked against its images."""

import math

from affkg.errors import RecordingError
from affkg.ingest.frames import Camera
from affkg.ingest.read_options import ReadOptions
from affkg.ingest.recordings import checks
from affkg.ingest.recordings.intrinsics import given_calibration
from affkg.ingest.recordings.lens import Lens
from affkg.ingest.recordings.source import Size, Source

_LARGEST_TO_ALIGN_PX = 2048 * 2048
"""The aligner's table takes 20 bytes a depth pixel, and several times that while it is made."""
_GUESSED_FIELD_OF_VIEW = math.radians(60)
"""Across a picture with no depth and no intrinsics, in which nothing is measured."""


def color_lens(source: Source, size: Size, has_depth: bool, options: ReadOptions, warn: checks.Warn) -> Lens:
    """Return the lens of colour images of `size`. Raises `RecordingError` if depth needs a missing one."""
    lens, (width, height) = source.color_lens, size
    if options.intrinsics:
        camera = str(source.details.get("camera", "")) or None
        lens = given_calibration(str(options.intrinsics), camera).lens
    if lens is not None:
        return checks.fitted_lens(lens, width, height, "colour", warn)
    if has_depth:
        raise RecordingError(
            f"It holds {source.count} pair(s) of {width}x{height} but no intrinsics. "
            "Give the colour camera's with --intrinsics fx,fy,cx,cy or --intrinsics FILE."
        )
    focal = width / 2 / math.tan(_GUESSED_FIELD_OF_VIEW / 2)
    return Lens(Camera(width, height, focal, focal, (width - 1) / 2, (height - 1) / 2))


def depth_lens(source: Source, size: Size, color_size: Size, warn: checks.Warn) -> Lens | None:
    """Return the lens of depth images of `size`, or None if they are stored in the colour camera's view."""
    if source.depth_lens:
        if math.prod(size) > _LARGEST_TO_ALIGN_PX:
            raise RecordingError("Its depth is over 4 megapixels, too large to align. Record it aligned.")
        return checks.fitted_lens(source.depth_lens, *size, "depth", warn)
    if size != color_size:
        sizes = "Depth is {}x{} and colour is {}x{}".format(*size, *color_size)
        if not checks.same_shape(size, color_size):
            raise RecordingError(
                f"{sizes}, and there is no calibration to align them with. Save depth aligned to colour."
            )
        if not source.aligned:
            warn(f"{sizes}. They are taken to be aligned, and depth is scaled.")
    return None
