"""When each pair of a recording was taken, and the user's cut of it."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import numpy as np

from affkg.errors import RecordingError
from affkg.ingest.read_options import RATES, ReadOptions
from affkg.ingest.recordings.source import Source, Times

_STILL_FPS = 1.0
"""Stands for the rate of a single pair, which has none. Its one time is 0 at any rate."""
_JITTER = 0.5
"""An interval within this share of the median is jitter. A dropped frame lengthens one by a whole period."""
_BURST_QUANTILE, _BURST_RATIO, _LONGEST_BURST_NS = 0.85, 5, 500_000_000
"""Pairs stamped on arrival come in bursts: gaps of many times the median are then common, and short."""
_CUT_TOLERANCE_S = 5e-4
"""Users type times to the millisecond."""
_DATES_NS = range(10**18, 4 * 10**18)
"""Unix times from 2001 to 2096. A smaller stamp counts from a boot or from the start of a simulation."""


@dataclass(frozen=True)
class Clock:
    """The times of a whole recording."""

    times_ns: Times
    """(pairs,), since the first pair, ascending."""
    fps: float
    """The usual number of pairs a second, which pauses and dropped frames do not change."""

    @property
    def duration_s(self) -> float:
        """From the first pair to one period after the last."""
        return float(self.times_ns[-1] / 1e9 + 1 / self.fps)


def clock_of(source: Source, count: int, given_fps: float | None) -> Clock | None:
    """Time the first `count` pairs by `given_fps`, else by their stamps, else by the stated rate, if any."""
    if given_fps is None and source.times_ns is not None:
        times_ns = source.times_ns[:count] - source.times_ns[0]
        if times_ns[-1] > 0:
            return Clock(times_ns, usual_rate(times_ns))
    fps = given_fps or source.fps
    slots = np.arange(count) if source.frame_slots is None else source.frame_slots[:count]
    return Clock(np.rint((slots - slots[0]) * 1e9 / fps).astype(np.int64), fps) if fps else None


def required(clock: Clock | None, count: int) -> Clock:
    """Return the clock of `count` pairs, or raise a `RecordingError` that asks for its rate."""
    if clock is None and count > 1:
        raise RecordingError(
            "It holds no times and states no rate. Give the pairs a second with --fps, or as `fps` in a "
            "calibration file beside the frames, such as intrinsics.json."
        )
    if clock and not RATES[0] <= clock.fps <= RATES[1]:
        raise RecordingError(
            f"Its times give {clock.fps:g} pairs a second, which no camera takes. Give the rate with --fps."
        )
    return clock or Clock(np.zeros(1, np.int64), _STILL_FPS)


def usual_rate(times_ns: Times) -> float:
    """Return the pairs a second, to six digits, of ascending times that are not all equal."""
    intervals = np.diff(times_ns)
    median = np.quantile(intervals[intervals > 0], 0.5, method="lower")
    gap = np.quantile(intervals, _BURST_QUANTILE, method="lower")
    if _BURST_RATIO * median < gap < _LONGEST_BURST_NS:
        usual = intervals[intervals < (1 + _JITTER) * gap]
    else:
        usual = intervals[np.abs(intervals - median) < _JITTER * median]
    return float(f"{1e9 / usual.mean():.6g}")


def date_of(stamp_ns: int) -> datetime | None:
    """Return a stamp as a time in UTC, to the microsecond, if it is a Unix time."""
    if stamp_ns not in _DATES_NS:
        return None
    return datetime.fromtimestamp(0, UTC) + timedelta(microseconds=round(stamp_ns, -3) // 1000)


def cut(clock: Clock | None, count: int, options: ReadOptions) -> range:
    """Return the indices from `options.start` to `options.end`, both included, at its step `every`."""
    if not options.start and options.end is None:
        return range(0, count, options.every)
    seconds = required(clock, count).times_ns / 1e9
    first = int(np.searchsorted(seconds, (options.start or 0) - _CUT_TOLERANCE_S))
    stop = count if options.end is None else int(np.searchsorted(seconds, options.end + _CUT_TOLERANCE_S))
    if first >= stop:
        raise RecordingError(
            f"--start and --end leave no frame. They are in seconds, and its last is at {seconds[-1]:.2f} s."
        )
    return range(first, stop, options.every)
