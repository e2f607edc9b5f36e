"""Turning a column of timestamps, one for each frame in the order taken, into ascending nanoseconds."""

from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from affkg.errors import RecordingError
from affkg.ingest.recordings.folders.time_units import to_nanoseconds
from affkg.ingest.recordings.source import Times

_FIRST_STEP_RATIO = 10_000
"""A first stamp of 0 is unset if the next is further from it than this many usual steps."""


def ascending_times(stamps: NDArray[Any], unit_ns: int | None) -> tuple[Times | None, list[str]]:
    """Return (frames,) strictly ascending nanoseconds, and warnings.

    Without `unit_ns`, the unit is told from the values. The times are None if none fits or they never
    advance. A frame whose stamp is unset or repeated is placed evenly between its neighbours, and a step
    back, as when a clock is set, counts as one usual period.
    """
    places = np.flatnonzero(_is_set(stamps))
    # A float's shortest text is what its writer meant: 0.1, not 0.100000001.
    times = to_nanoseconds([Decimal(str(s)) for s in stamps[places]], unit_ns) if len(places) > 1 else None
    if times is None or not (np.diff(times) > 0).any():
        return None, []
    steps, frames = np.diff(times), np.diff(places)
    if not (wrong := len(stamps) - 1 - int((steps > 0).sum())):
        return times, []
    if (steps == 0).mean() > 0.5:
        raise RecordingError("Its timestamps are too coarse to tell frames apart. Give the rate with --fps.")
    period = max(1, int(np.median((steps / frames)[steps > 0])))
    steps = np.where(steps < 0, period * frames, steps)
    kept, elapsed = np.append(True, steps > 0), np.append(0, np.cumsum(steps))
    every = np.arange(len(stamps))
    beyond_ends = every - every.clip(places[0], places[kept][-1])
    since_first = np.interp(every, places[kept], elapsed[kept]) + beyond_ends * period
    warning = f"{wrong} of its timestamps are unset or do not advance. Those frames are spaced evenly."
    return times[0] + np.rint(since_first).astype(np.int64), [warning]


def _is_set(stamps: NDArray[Any]) -> NDArray[np.bool_]:
    is_set: NDArray[np.bool_] = np.isfinite(stamps) & (stamps != 0)
    later = np.sort(stamps[is_set].astype(np.float64))
    if len(stamps) and stamps[0] == 0:
        is_set[0] = len(later) < 2 or later[0] < _FIRST_STEP_RATIO * np.median(np.diff(later))
    return is_set
