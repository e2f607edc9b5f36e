"""Runs of consecutive samples in which something holds."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from affkg.ingest.geometry.arrays import Array


def runs(values: Array, segments: Array | None = None) -> Iterator[slice]:
    """Yield each longest run of equal values that are not 0 or False.

    With `Timeline.segments`, a run also ends at each pause of the recording.
    """
    changes = values[1:] != values[:-1]
    if segments is not None:
        changes |= segments[1:] != segments[:-1]
    edges = np.r_[0, np.flatnonzero(changes) + 1, len(values)].tolist()
    return (slice(start, stop) for start, stop in pairwise(edges) if values[start])


def neighbours(run: slice, count: int) -> list[int]:
    """Return the samples just before and just after a run, as far as they are among the `count` samples."""
    return [sample for sample in (run.start - 1, run.stop) if 0 <= sample < count]
