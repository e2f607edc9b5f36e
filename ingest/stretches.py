"""Stretches of frames in which something holds."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from affkg.ingest.geometry.arrays import Array


def runs(values: Array) -> Iterator[slice]:
    """Yield each longest stretch of equal values that are not 0 or False."""
    edges = np.r_[0, np.flatnonzero(values[1:] != values[:-1]) + 1, len(values)].tolist()
    return (slice(start, stop) for start, stop in pairwise(edges) if values[start])


def neighbours(run: slice, count: int) -> list[int]:
    """Return the places just before and just after a stretch, where the recording has them."""
    return [place for place in (run.start - 1, run.stop) if 0 <= place < count]
