"""Intersection over union (IoU) of boxes, intervals and masks, and matching by it."""

import numpy as np
from numpy.typing import ArrayLike, NDArray


def box_iou(first: ArrayLike, second: ArrayLike) -> NDArray[np.float64]:
    """Return the IoU (...) of corresponding boxes, which broadcast.

    Boxes are (..., 4) as x0, y0, x1, y1, or (..., 2) as the start and the stop of intervals. Two with no
    extent have an IoU of 0.
    """
    (low, high), (other_low, other_high) = (np.split(np.asarray(boxes), 2, -1) for boxes in (first, second))
    shared = (np.minimum(high, other_high) - np.maximum(low, other_low)).clip(0).prod(-1)
    union = (high - low).prod(-1) + (other_high - other_low).prod(-1) - shared
    return np.asarray(shared / np.where(union > 0, union, 1))


def iou(first: ArrayLike, second: ArrayLike) -> NDArray[np.float64]:
    """Return the IoU (n, m) of each of n boxes with each of m. Either may be one box, or none."""
    return box_iou(np.reshape(first, (-1, 1, 4)), np.reshape(second, (1, -1, 4)))


def mask_iou(first: NDArray[np.bool_], second: NDArray[np.bool_]) -> float:
    """Return the IoU of two masks of one shape: 0 if both are empty."""
    return int(np.count_nonzero(first & second)) / max(int(np.count_nonzero(first | second)), 1)


def matches(ious: NDArray[np.float64], min_iou: float) -> dict[int, int]:
    """Return the row for each column in the best one-to-one assignment, among IoUs of `min_iou` or more."""
    from scipy.optimize import linear_sum_assignment

    pairs = zip(*linear_sum_assignment(np.where(ious >= min_iou, ious, 0), maximize=True), strict=True)
    return {int(column): int(row) for row, column in pairs if ious[row, column] >= min_iou}
