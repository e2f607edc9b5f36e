"""From a value for each sample to the few rows between which it changes evenly."""

from itertools import pairwise
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from affkg.activity.fields import PathRow, RotationRow
from affkg.ingest.geometry.arrays import Array, Floats

POSITION_DIGITS, QUATERNION_DIGITS = 3, 4
"""Positions are stored in whole millimetres, and rotations to about a hundredth of a degree."""
_LONG_SPAN = 256
"""A longer span is split in its middle half, since a motion that repeats would take quadratic time."""


def path_rows(frames: Array, positions: Floats, tolerance_m: float) -> list[PathRow]:
    """Return rows that give (n, 3) positions at (n,) ascending frames to within a tolerance."""
    kept = _corners(frames, positions, tolerance_m)
    return list(zip(frames[kept].tolist(), *rounded(positions[kept].T), strict=True))


def rotation_rows(frames: Array, rotations: Floats, tolerance_degrees: float) -> list[RotationRow]:
    """Return rows that give (n, 3, 3) rotations at (n,) ascending frames to within about a tolerance."""
    quaternions = Rotation.from_matrix(rotations).as_quat()
    # q and -q are one rotation, and the nearer to the one before is taken.
    flips = np.einsum("ij,ij->i", quaternions[1:], quaternions[:-1]) < 0
    quaternions = quaternions * np.cumprod(np.r_[1, 1 - 2 * flips])[:, None]
    kept = _corners(frames, quaternions, np.radians(tolerance_degrees) / 2)
    return list(zip(frames[kept].tolist(), *rounded(quaternions[kept].T, QUATERNION_DIGITS), strict=True))


def rounded(values: Floats, digits: int = POSITION_DIGITS) -> Any:
    """Return an array as lists of short numbers, with no negative zero."""
    return (np.round(values.astype(float), digits) + 0.0).tolist()


def _corners(frames: Array, values: Floats, tolerance: float) -> list[int]:
    """Return the samples that Douglas-Peucker keeps, less a last one that adds nothing.

    A value is compared with the line's at the same frame, so a pause or a return along one line is kept.
    """

    def errors(start: int, end: int) -> Floats:
        shares = (frames[start:end] - frames[start]) / (frames[end] - frames[start])
        line = values[start] + np.outer(shares, values[end] - values[start])
        return np.asarray(np.linalg.norm(values[start:end] - line, axis=1))

    last = len(frames) - 1
    splits, spans = [], [(0, last)]
    while spans:
        start, end = spans.pop()
        if end - start > 1 and (missed := errors(start, end)).max() > tolerance:
            margin = len(missed) // 4 if len(missed) > _LONG_SPAN else 1
            splits.append(start + margin + int(missed[margin : len(missed) + 1 - margin].argmax()))
            spans += [(start, splits[-1]), (splits[-1], end)]
    kept = [0]
    for split, following in pairwise([*sorted(splits), last]):
        if errors(kept[-1], following).max() > tolerance:  # An early split may have become needless.
            kept.append(split)
    has_moved = np.linalg.norm(values[kept[-1] :] - values[kept[-1]], axis=1).max() > tolerance
    return [*kept, last] if has_moved else kept
