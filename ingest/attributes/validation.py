"""Checks of the boxes or the label image with which a user marks a picture's objects."""

from collections.abc import Sequence

import numpy as np

from affkg.errors import InputError
from affkg.ingest.geometry.arrays import Array, Floats

MAX_BOXES = 100
"""Each costs a run of SAM and of DINOv2."""
FIRST_BODY_LABEL = 1000
"""Labels from here on are people's."""
MIN_BOX_PX = 4
"""A box with a shorter side was probably given in fractions of the picture."""
MIN_INSIDE_SHARE = 0.5
"""A box with less of its area in the picture was drawn on one of another size."""


def checked_boxes(boxes: Sequence[Sequence[float]], width: int, height: int) -> list[Floats]:
    """Return the boxes, cut to the picture. Raises `InputError` for one that cannot be meant."""
    try:
        listed = [tuple(map(float, box)) for box in boxes]
    except (TypeError, ValueError) as error:
        raise InputError("Boxes are a list in which each box is four numbers: x0,y0,x1,y1.") from error
    if len(listed) > MAX_BOXES:
        raise InputError(f"There are {len(listed)} boxes, over the limit of {MAX_BOXES}. Give fewer.")
    if len(set(listed)) < len(listed):
        raise InputError("The same box is given twice. Give each object's box once.")
    return [_checked_box(box, width, height) for box in listed]


def _checked_box(box: tuple[float, ...], width: int, height: int) -> Floats:
    corners, named = np.array(box), f"The box {','.join(f'{value:g}' for value in box[:8])}"
    if len(box) != 4 or not np.isfinite(corners).all():
        raise InputError(f"{named} is not four numbers. Give x0,y0,x1,y1 in pixels.")
    if (corners[2:] <= corners[:2]).any():
        raise InputError(f"{named} ends before it starts. Give two corners, x0,y0,x1,y1, and not a size.")
    inside = corners.clip(0, [width, height] * 2)
    if np.prod(inside[2:] - inside[:2]) < MIN_INSIDE_SHARE * np.prod(corners[2:] - corners[:2]):
        raise InputError(
            f"{named} lies mostly outside the {width}x{height} picture. Give it in those pixels."
        )
    if (inside[2:] - inside[:2] < MIN_BOX_PX).any():
        raise InputError(f"{named} is under {MIN_BOX_PX} pixels a side. Give pixels, and not fractions.")
    return np.asarray(inside)


def check_labels(labels: Array, shape: tuple[int, ...], has_boxes: bool) -> None:
    """Raise `InputError` unless this can be the label image of a picture of that shape."""
    if has_boxes:
        raise InputError("Boxes and labels each say where the objects are. Give one.")
    if (
        labels.shape != shape
        or labels.dtype.kind not in "uib"
        or not 0 <= labels.min() <= labels.max() < FIRST_BODY_LABEL
    ):
        raise InputError(
            f"Give labels as whole numbers from 0 to {FIRST_BODY_LABEL - 1}, in an array of shape {shape}."
        )
