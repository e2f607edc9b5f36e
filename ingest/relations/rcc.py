"""The Region Connection Calculus on boxes in the image, and the activity-graph paper's `On`.

Boxes are (..., 4) as x0, y0, x1, y1, with y pointing down.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

RCC2 = ("DC", "C")
RCC5 = ("DR", "PO", "PP", "PPi", "EQ")
RCC5_ON = (*RCC5, "On", "Oni")

Codes = NDArray[np.int8]
Booleans = NDArray[np.bool_]


def rcc2(first: ArrayLike, second: ArrayLike) -> Codes:
    """Return indices into `RCC2`. Touching boxes are C."""
    return (_overlap(np.asarray(first), np.asarray(second)) >= 0).astype(np.int8)


def rcc5(first: ArrayLike, second: ArrayLike) -> Codes:
    """Return indices into `RCC5`. PP says that `first` is a part of `second`; touching boxes are DR."""
    a, b = np.asarray(first), np.asarray(second)
    inner, outer = part(a, b), part(b, a)
    return np.select([inner & outer, inner, outer, overlaps(a, b)], [4, 2, 3, 1], 0).astype(np.int8)


def rcc5_on(first: ArrayLike, second: ArrayLike) -> Codes:
    """Return indices into `RCC5_ON`. `On` and its inverse are cases of PO, and take its place."""
    a, b = np.asarray(first), np.asarray(second)
    codes = rcc5(a, b)
    return np.select([codes != 1, on(a, b), on(b, a)], [codes, 5, 6], codes).astype(np.int8)


def overlaps(a: NDArray[np.floating], b: NDArray[np.floating]) -> Booleans:
    """O: the boxes share some area."""
    return _overlap(a, b) > 0


def part(a: NDArray[np.floating], b: NDArray[np.floating]) -> Booleans:
    """P: no side of `a` is outside `b`."""
    return np.asarray(_between_sides(a, b) & (a[..., 1] >= b[..., 1]) & (a[..., 3] <= b[..., 3]))


def on(a: NDArray[np.floating], b: NDArray[np.floating]) -> Booleans:
    """On (section 5.1): `a` overlaps `b` between its sides, and neither its top nor its bottom is lower."""
    higher = (a[..., 1] <= b[..., 1]) & (a[..., 3] <= b[..., 3])
    return np.asarray(overlaps(a, b) & _between_sides(a, b) & higher)


def _between_sides(a: NDArray[np.floating], b: NDArray[np.floating]) -> Booleans:
    return np.asarray((a[..., 0] >= b[..., 0]) & (a[..., 2] <= b[..., 2]))


def _overlap(a: NDArray[np.floating], b: NDArray[np.floating]) -> NDArray[np.floating]:
    """Return the shorter side of the intersection, which is negative for boxes apart."""
    width, height = (
        np.minimum(a[..., k + 2], b[..., k + 2]) - np.maximum(a[..., k], b[..., k]) for k in (0, 1)
    )
    return np.asarray(np.minimum(width, height))
