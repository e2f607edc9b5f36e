"""Pairing colour with depth by time."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from affkg.errors import RecordingError
from affkg.ingest.recordings.source import Times

Indices = NDArray[np.intp]

_TOLERANCE_NS = 100_000_000
_LAST_RESORT_NS = 250_000_000


class Pairs(NamedTuple):
    """The places of paired images in their streams, in order of time."""

    colors: Indices
    depths: Indices
    warnings: list[str]


def pair_by_time(color: Times, depth: Times) -> Pairs:
    """Pair images that are each other's nearest, within 0.6 of the faster stream's period and 0.1 s."""
    color_times, color_places = np.unique(color, return_index=True)
    depth_times, depth_places = np.unique(depth, return_index=True)
    periods = [np.median(np.diff(times)) for times in (color_times, depth_times) if len(times) > 1]
    period = min([_TOLERANCE_NS / 0.6, *periods])

    # Streams half a period apart would pair now forwards, now backwards, and lose an image at each turn.
    gaps = np.abs(depth_times[_nearest(depth_times, color_times)] - color_times)
    lean = int(0.1 * period) if 0.42 < np.median(gaps) / period < 0.58 else 0
    partner = _nearest(depth_times - lean, color_times)
    mutual = _nearest(color_times, depth_times - lean)[partner] == np.arange(len(partner))
    gaps = np.abs(depth_times[partner] - color_times)
    kept, warnings = mutual & (gaps <= 0.6 * period), []
    if not kept.any():
        kept = mutual & (gaps <= _LAST_RESORT_NS)
        apart = f"Its colour and depth images were taken at least {gaps.min() / 1e9:.3f} s apart"
        if not kept.any():
            raise RecordingError(f"{apart}. Record both on one clock, or choose the streams of one camera.")
        warnings.append(f"{apart}, so what moves will not line up.")
    warnings += leftovers(int(kept.sum()), len(color), len(depth))
    return Pairs(color_places[kept], depth_places[partner[kept]], warnings)


def _nearest(times: Times, to: Times) -> Indices:
    return np.searchsorted(times[:-1] + np.diff(times) // 2, to)


def leftovers(pairs: int, colors: int, depths: int) -> list[str]:
    """Return the warning, if any, about images that found no partner."""
    if colors == depths == pairs:
        return []
    return [
        f"{colors - pairs} of {colors} colour and {depths - pairs} of {depths} depth images have no partner."
    ]
