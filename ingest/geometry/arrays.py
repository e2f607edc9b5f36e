"""Array types, and the compiler for loops over pixels."""

from collections.abc import Callable
from typing import Any, cast

import numba
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]


def compiled[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a loop to machine code on first use, and keep the result for later runs."""
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def moved(pose: Floats, points: Floats) -> Floats:
    """Apply a 4x4 rigid transform to (n, 3) points."""
    return np.asarray(points @ pose[:3, :3].T + pose[:3, 3])


def thinned(rows: Array, most: int) -> Array:
    """Return at most `most` rows, spread evenly but without a period that image rows could share."""
    if len(rows) <= most:
        return rows
    return np.asarray(rows[np.sort((np.arange(most) * 0.6180339887 % 1 * len(rows)).astype(int))])


@compiled
def distances(points: Floats, others: Floats) -> Floats:
    """Return each point's distance to the nearest of the others."""
    nearest = np.empty(len(points))
    for k in range(len(points)):
        least = np.inf
        for n in range(len(others)):
            x, y, z = points[k, 0] - others[n, 0], points[k, 1] - others[n, 1], points[k, 2] - others[n, 2]
            least = min(least, x * x + y * y + z * z)
        nearest[k] = np.sqrt(least)
    return nearest
