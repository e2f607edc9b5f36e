"""Positions and rotations at any frame, from the rows of a path."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from affkg.activity.fields import PathRow, RotationRow


def positions_at(path: Sequence[PathRow], frames: ArrayLike) -> NDArray[np.float64]:
    """Return (n, 3) positions at (n,) frames, or (3,) at one. The end rows stand beyond the ends."""
    known, *axes = np.transpose(sorted(path))
    return np.stack([np.interp(np.asarray(frames, float), known, axis) for axis in axes], axis=-1)


def rotations_at(rotations: Sequence[RotationRow], frames: ArrayLike) -> Any:
    """Return SciPy's `Rotation` at (n,) frames, or at one. The end rows stand beyond the ends."""
    from scipy.spatial.transform import Rotation, Slerp

    rows = np.array(sorted(rotations))
    rows = np.vstack([rows, np.r_[rows[-1, 0] + 1, rows[-1, 1:]]])  # Slerp needs two.
    return Slerp(rows[:, 0], Rotation.from_quat(rows[:, 1:]))(np.clip(frames, rows[0, 0], rows[-1, 0]))
