"""One box of a user's detector."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Boxes = NDArray[np.float64]
"""(..., 4) as x0, y0, x1, y1."""


class Detection(NamedTuple):
    """One box of a user's file, in pixels of the recorded colour image."""

    frame: int
    track: str | None
    box: tuple[float, float, float, float]
    name: str = ""
    score: float = 1.0
    class_number: int | None = None
    """Where the file numbers its classes, and leaves their names to a list."""
