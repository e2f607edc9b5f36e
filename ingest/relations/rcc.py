"""The Region Connection Calculus on boxes in the image, for recordings with no depth."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

RCC2 = ("DC", "C")
RCC5 = ("DR", "PO", "PP", "PPi", "EQ")


def rcc2(first: ArrayLike, second: ArrayLike) -> NDArray[np.int8]:
    """Return indices into `RCC2` for boxes (..., 4) as x0, y0, x1, y1. Touching boxes are C."""
    return (_overlap(np.asarray(first), np.asarray(second)) >= 0).astype(np.int8)


def rcc5(first: ArrayLike, second: ArrayLike) -> NDArray[np.int8]:
    """Return indices into `RCC5`. PP says that `first` is a part of `second`; touching boxes are DR."""
    a, b = np.asarray(first), np.asarray(second)
    part, whole = _within(a, b), _within(b, a)
    return np.select([part & whole, part, whole, _overlap(a, b) > 0], [4, 2, 3, 1], 0).astype(np.int8)


def _overlap(a: NDArray[np.floating], b: NDArray[np.floating]) -> NDArray[np.floating]:
    """Return the shorter side of the intersection, which is negative for boxes apart."""
    return np.asarray((np.minimum(a[..., 2:], b[..., 2:]) - np.maximum(a[..., :2], b[..., :2])).min(-1))


def _within(a: NDArray[np.floating], b: NDArray[np.floating]) -> NDArray[np.bool_]:
    return np.asarray(((a[..., :2] >= b[..., :2]) & (a[..., 2:] <= b[..., 2:])).all(-1))
