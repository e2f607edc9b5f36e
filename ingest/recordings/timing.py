"""A recording's clock, and the user's cut of it."""

import numpy as np

from affkg.errors import RecordingError
from affkg.ingest.read_options import ASSUMED_FPS, ReadOptions
from affkg.ingest.recordings.checks import Warn
from affkg.ingest.recordings.source import Source, Times

_UNEVEN_S = 0.5


def clock(source: Source, count: int, given: float | None, warn: Warn) -> tuple[Times, float | None]:
    """Return the time of the first `count` pairs since the first, and their mean rate if it is known."""
    if given is None and source.times_ns is not None and count > 1:
        times = source.times_ns[:count] - source.times_ns[0]
        fps = float((count - 1) * 1e9 / times[-1])
        drift = np.abs(times / 1e9 - np.arange(count) / fps).max()
        if drift > _UNEVEN_S:
            warn(
                f"Its pairs are unevenly spaced: a time taken from a frame number is up to {drift:.1f} s off."
            )
        return times, float(f"{fps:.6g}")
    known = given or source.fps
    if known is None and count > 1:
        warn(f"It holds no times, so {ASSUMED_FPS:g} pairs a second are assumed. Give the rate with --fps.")
    return np.rint(np.arange(count) * 1e9 / (known or ASSUMED_FPS)).astype(np.int64), known


def cut(times: Times, options: ReadOptions) -> range:
    """Return the indices from `start` to `end`, both included to the millisecond."""
    seconds = times / 1e9
    first = int(np.searchsorted(seconds, (options.start or 0) - 5e-4))
    stop = len(times) if options.end is None else int(np.searchsorted(seconds, options.end + 5e-4))
    if first >= stop:
        raise RecordingError(
            f"--start and --end leave no frame. They are in seconds, and its last is at {seconds[-1]:.2f} s."
        )
    return range(first, stop, options.every)
