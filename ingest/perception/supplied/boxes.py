"""Boxes as x0, y0, x1, y1, and masks that move with them."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import linear_sum_assignment

from affkg.ingest.geometry.arrays import Mask

Boxes = NDArray[np.float64]


class Detection(NamedTuple):
    """One box of a user's file, in pixels of the recorded colour image."""

    frame: int
    track: str | None
    box: tuple[float, float, float, float]
    name: str = ""
    score: float = 1.0


def iou(first: ArrayLike, second: ArrayLike) -> NDArray[np.float64]:
    """Return the intersection over union (n, m) of n boxes with m."""
    a, b = np.reshape(first, (-1, 1, 4)), np.reshape(second, (1, -1, 4))
    shared = (np.minimum(a[..., 2:], b[..., 2:]) - np.maximum(a[..., :2], b[..., :2])).clip(0).prod(-1)
    areas = (a[..., 2:] - a[..., :2]).prod(-1) + (b[..., 2:] - b[..., :2]).prod(-1)
    return np.asarray(shared / np.maximum(areas - shared, 1e-9))


def matches(overlaps: NDArray[np.float64], least: float) -> dict[int, int]:
    """Return the row for each column in the best assignment, among overlaps of at least `least`."""
    rows, columns = linear_sum_assignment(np.where(overlaps >= least, overlaps, 0), maximize=True)
    return {int(c): int(r) for r, c in zip(rows, columns, strict=True) if overlaps[r, c] >= least}


@dataclass(frozen=True)
class Patch:
    """A mask, and the box that it was seen in."""

    mask: Mask
    box: Boxes

    def moved(self, box: Boxes) -> Mask:
        """Return the mask shifted and stretched to another box."""
        scale = np.maximum(box[2:] - box[:2], 1) / np.maximum(self.box[2:] - self.box[:2], 1)
        warp = np.c_[np.diag(scale), box[:2] - scale * self.box[:2] + (scale - 1) / 2]
        return (
            cv2.warpAffine(self.mask.view(np.uint8), warp, self.mask.shape[::-1], flags=cv2.INTER_NEAREST) > 0
        )
