"""Array types, operations on point clouds, and the compiler for loops over pixels."""

from collections.abc import Callable
from typing import Any, cast

import numba
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]

UP = np.array([0.0, 0, 1])
"""The world's z axis."""
_GOLDEN_RATIO = 0.6180339887
"""Its multiples, modulo 1, fill the unit interval evenly and never repeat."""


def compiled[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a loop to machine code on first use, and keep the result for later runs."""
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def transform_points(pose: Floats, points: Floats) -> Floats:
    """Apply a 4x4 rigid transform to (n, 3) points."""
    return np.asarray(points @ pose[:3, :3].T + pose[:3, 3])


def subsample(rows: Array, most: int) -> Array:
    """Return at most `most` rows, spread evenly but without a period that image rows could share."""
    if len(rows) <= most:
        return rows
    return np.asarray(rows[np.sort((np.arange(most) * _GOLDEN_RATIO % 1 * len(rows)).astype(int))])


@compiled
def nearest_distances(points: Floats, others: Floats) -> Floats:
    """Return (n,) distances from each of (n, 3) points to the nearest of (m, 3) others."""
    nearest = np.empty(len(points))
    for k in range(len(points)):
        least = np.inf
        for n in range(len(others)):
            x, y, z = points[k, 0] - others[n, 0], points[k, 1] - others[n, 1], points[k, 2] - others[n, 2]
            least = min(least, x * x + y * y + z * z)
        nearest[k] = np.sqrt(least)
    return nearest
