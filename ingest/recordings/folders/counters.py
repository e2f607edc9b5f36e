"""Frame counters in file names: their order, their gaps, and which colour and depth numbers go together."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from affkg.errors import RecordingError
from affkg.ingest.recordings.folders.names import numbers_in
from affkg.ingest.recordings.folders.time_units import LARGEST, typical_step
from affkg.ingest.recordings.pairing import Indices, Pairs, pair_by_time, unpaired_warnings

Counters = NDArray[np.int64]

_MODULI = sorted({2**bits for bits in (8, 12, 15, 16, 31, 32)} | {10**digits for digits in range(3, 11)})
_NEAR_STEPS = 3
"""Two ends of a sequence within this many frames of each other are one moment."""
_STRIDE_QUANTILE, _STRIDE_SPREAD = 0.1, 1.5
"""The stride is the mean of the steps up to 1.5 times a short one: 2, 3, 2, 3 has no gap, and 1, 2, 1 has."""
_LEAST_SPAN_SHARE, _STOP_FRAMES = 0.85, 5
"""Streams stop a few frames apart. One that counts much less far may have run at a lower rate."""
_LEAST_TICKS = 4
"""Numbers that step by this much, and that the streams do not share, are readings of a clock."""


def counters_in(texts: Sequence[str]) -> Counters | None:
    """Return the whole number that differs in every text, continued past any wrap to 0; else None."""
    columns = [
        np.array([*map(int, column)], np.int64)
        for column in zip(*map(numbers_in, texts), strict=False)
        if len(set(column)) == len(texts) and all(n < LARGEST and n == int(n) for n in column)
    ]
    return _unwrapped(min(reversed(columns), key=np.ptp)) if columns else None


def stride(counters: Counters) -> float:
    """Return the step between the ascending numbers of two frames when none was dropped between them."""
    steps = np.diff(np.unique(counters))
    if not len(steps):
        return 1.0
    return float(steps[steps <= _STRIDE_SPREAD * np.quantile(steps, _STRIDE_QUANTILE, method="lower")].mean())


def frame_slots(counters: Counters) -> Counters:
    """Return each frame's place, from 0, on the even grid that its ascending numbers leave gaps in."""
    steps = np.maximum(1, np.rint(np.diff(counters) / stride(counters)))
    return np.concatenate([[0], np.cumsum(steps)]).astype(np.int64)


def pair_by_counter(color: Counters, depth: Counters, depth_offset: int | None) -> Pairs:
    """Pair two ascending counters. Raises `RecordingError` unless they show which numbers go together."""
    _, colors, depths = np.intersect1d(color + (depth_offset or 0), depth, return_indices=True)
    if depth_offset is None and not np.array_equal(color, depth):
        step = min(typical_step(color), typical_step(depth))
        unshared = 2 * len(colors) < min(len(color), len(depth))
        near = min(abs(color[0] - depth[0]), abs(color[-1] - depth[-1])) <= _NEAR_STEPS * step
        if unshared and near and step >= _LEAST_TICKS and max(map(typical_step, (color, depth))) < 4 * step:
            scale = 10**8 / step  # as if ten a second
            return pair_by_time(*(((ticks - color[0]) * scale).astype(np.int64) for ticks in (color, depth)))
        apart = not len(colors) or round(stride(color)) != round(stride(depth))
        if apart and np.array_equal(frame_slots(color), frame_slots(depth)):
            return pair_in_order(len(color))
        if not (len(colors) and _one_counter(color, depth)):
            raise RecordingError(_mismatch(color, depth))
    if not len(colors):
        raise RecordingError(f"--depth-offset {depth_offset} pairs no file. {_mismatch(color, depth)}")
    return Pairs(colors, depths, unpaired_warnings(len(colors), len(color), len(depth)))


def pair_in_order(count: int) -> Pairs:
    """Pair two streams of the same length and the same gaps, first with first."""
    places: Indices = np.arange(count)
    return Pairs(places, places, ["Colour and depth files are numbered apart, so they are paired in order."])


def _one_counter(color: Counters, depth: Counters) -> bool:
    """Tell whether the streams were numbered together, and one of them lacks some files."""
    shorter, longer = sorted((color, depth), key=np.ptp)
    step = stride(longer)
    if shorter[0] < longer[0] or shorter[-1] > longer[-1]:
        return False
    if shorter[-1] == longer[-1]:
        return True
    counted_by_recorder = shorter[0] == longer[0] or longer[0] <= 1
    lacking = np.ptp(longer) - np.ptp(shorter)
    return bool(
        counted_by_recorder and lacking <= max(_STOP_FRAMES * step, (1 - _LEAST_SPAN_SHARE) * np.ptp(longer))
    )


def _mismatch(color: Counters, depth: Counters) -> str:
    offset = int(depth[0] - color[0])
    return (
        f"Its {len(color)} colour files are numbered {color[0]} to {color[-1]} and its {len(depth)} depth "
        f"files {depth[0]} to {depth[-1]}, so the counters do not tell which were taken together. Give "
        + (f"--depth-offset {offset} if the first two were, or " if offset else "")
        + "--depth-offset 0 if equal numbers were. If the streams ran at different rates, list each one's "
        "times in rgb_times.txt and depth_times.txt."
    )


def _unwrapped(counters: Counters) -> Counters:
    """A counter has wrapped if it runs up to a round limit and on from 0, with most of its range unused."""
    ordered = np.sort(counters)
    modulus = next((modulus for modulus in _MODULI if modulus > ordered[-1]), None)
    if modulus is None or len(counters) < 2:
        return counters
    gaps, across = np.diff(ordered), modulus - ordered[-1] + ordered[0]
    if 2 * gaps.max() < modulus or across > _NEAR_STEPS * typical_step(counters) or across >= gaps.max():
        return counters
    return np.where(counters <= ordered[gaps.argmax()], counters + modulus, counters)
