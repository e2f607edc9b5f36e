"""Pairing colour with depth by time."""

import numpy as np
from numpy.typing import NDArray

from affkg.errors import RecordingError
from affkg.ingest.recordings.source import Times

Indices = NDArray[np.intp]

_LONGEST_GAP_NS = 100_000_000


def pair_by_time(color: Times, depth: Times) -> tuple[Indices, Indices]:
    """Return, in order of time, the places of the colour and depth images that are each other's nearest.

    A pair is at most 0.6 of the faster stream's period apart, and at most 0.1 s.
    """
    color_times, color_places = np.unique(color, return_index=True)
    depth_times, depth_places = np.unique(depth, return_index=True)
    periods = [np.median(np.diff(times)) for times in (color_times, depth_times) if len(times) > 1]
    tolerance = min([_LONGEST_GAP_NS, *(0.6 * period for period in periods)])
    partner = _nearest(depth_times, color_times, "left")
    gaps = np.abs(depth_times[partner] - color_times)
    kept = (_nearest(color_times, depth_times, "right")[partner] == np.arange(len(partner))) & (
        gaps <= tolerance
    )
    if not kept.any():
        raise RecordingError(
            f"No depth image was taken within {tolerance / 1e6:.0f} ms of a colour image: the nearest is "
            f"{gaps.min() / 1e9:.3f} s away. Record both on one clock, or choose the streams of one camera."
        )
    return color_places[kept], depth_places[partner[kept]]


def _nearest(times: Times, to: Times, tie: str) -> Indices:
    # The two directions break ties oppositely, so that streams exactly half a period apart still pair.
    middles = times[:-1] + np.diff(times) // 2
    return np.searchsorted(middles, to, "left" if tie == "left" else "right")


def leftovers(pairs: int, colors: int, depths: int) -> list[str]:
    """Return the warning, if any, about images that found no partner."""
    if colors == depths == pairs:
        return []
    return [
        f"{colors - pairs} colour and {depths - pairs} depth images have no partner; {pairs} pairs remain."
    ]
