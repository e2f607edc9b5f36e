"""Pairing colour with depth by time."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from affkg.errors import RecordingError
from affkg.ingest.recordings.source import Times

Indices = NDArray[np.intp]

_TOLERANCE_PERIODS = 0.6
"""Two free-running streams are at most half a period apart, and their stamps jitter."""
_TOLERANCE_NS = 100_000_000
"""For slow streams. A hand moves about its own width in this time."""
_SNAPSHOT_TOLERANCE_NS = 125_000_000
"""For a single colour image, which gives a still scene and no motion to get wrong."""
_HALF_PERIOD_OFFSETS = 0.42, 0.58
_TIE_BREAK_PERIODS = 0.1
"""Streams half a period apart would pair now forwards, now backwards, and lose an image at each turn.
Leaning one way by this much keeps the choice steady."""


class Pairs(NamedTuple):
    """The indices of paired images in their streams, in order of time."""

    colors: Indices
    depths: Indices
    warnings: list[str]


def pair_by_time(color: Times, depth: Times) -> Pairs:
    """Pair images that are each other's nearest, within 0.6 of the faster stream's period and 0.1 s.

    Both arguments are nanoseconds on one clock, in any order. Raises `RecordingError` if none pair.
    """
    color_times, color_indices = np.unique(color, return_index=True)
    depth_times, depth_indices = np.unique(depth, return_index=True)
    periods = [np.median(np.diff(times)) for times in (color_times, depth_times) if len(times) > 1]
    period = min([_TOLERANCE_NS / _TOLERANCE_PERIODS, *periods])
    tolerance = _SNAPSHOT_TOLERANCE_NS if len(color) == 1 else _TOLERANCE_PERIODS * period

    gaps = np.abs(depth_times[_nearest(depth_times, color_times)] - color_times)
    low, high = _HALF_PERIOD_OFFSETS
    lean = int(_TIE_BREAK_PERIODS * period) if low < np.median(gaps) / period < high else 0
    partner = _nearest(depth_times - lean, color_times)
    mutual = _nearest(color_times, depth_times - lean)[partner] == np.arange(len(partner))
    gaps = np.abs(depth_times[partner] - color_times)
    kept = mutual & (gaps <= tolerance)
    if not kept.any():
        raise RecordingError(
            f"Its colour and depth images were taken at least {gaps.min() / 1e9:.3f} s apart, so no two show "
            "the same moment. Record both together and on one clock, or choose the streams of one camera."
        )
    warnings = unpaired_warnings(int(kept.sum()), len(color), len(depth))
    return Pairs(color_indices[kept], depth_indices[partner[kept]], warnings)


def _nearest(times: Times, to: Times) -> Indices:
    """Return, for each of `to`, the index of the nearest of the ascending `times`."""
    return np.searchsorted(times[:-1] + np.diff(times) // 2, to)


def unpaired_warnings(pairs: int, colors: int, depths: int) -> list[str]:
    """Return the warning, if any, about images that found no partner."""
    if colors == depths == pairs:
        return []
    return [
        f"{colors - pairs} of {colors} colour and {depths - pairs} of {depths} depth images have no partner."
    ]
