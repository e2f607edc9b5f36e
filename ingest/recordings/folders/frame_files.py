"""A stream's files with their counters and times: putting them in order, and pairing colour with depth."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from affkg.errors import RecordingError
from affkg.ingest.recordings.folders.counters import (
    Counters,
    counters_in,
    frame_slots,
    pair_by_counter,
    pair_in_order,
)
from affkg.ingest.recordings.folders.names import numbers
from affkg.ingest.recordings.folders.stamps import find_stamps
from affkg.ingest.recordings.folders.time_units import typical_step
from affkg.ingest.recordings.pairing import Indices, Pairs, pair_by_time, unpaired_warnings
from affkg.ingest.recordings.source import Times

_JITTER = 0.4
"""Of a frame period. An interval that is further from one is a gap, or two clocks' frames mixed."""
_MOST_CLOCK_STEPS = 0.05
"""Of the intervals. Times that run against the counter more often show that the counter is no order."""
_SAME_MOMENT = 0.75
"""Of a frame period. A recorder stamps a pair's two files up to this far apart as it writes them."""


@dataclass(frozen=True)
class FrameFiles:
    """One stream. The arrays have a value for each file."""

    files: list[Path]
    counters: Counters | None = None
    times_ns: Times | None = None

    @classmethod
    def from_names(cls, files: list[Path]) -> FrameFiles:
        """Read the files' names, and sort by their counter, else by their time, else leave them as given."""
        stems = [path.stem for path in files]
        stamps = find_stamps(stems)
        times_ns = stamps.times_ns if stamps else None
        counters = counters_in(stamps.remainders if stamps and times_ns is not None else stems)
        order = times_ns if counters is None else counters
        frames = cls(files, counters, times_ns)
        return frames if order is None else frames.take(np.argsort(order, kind="stable"))

    def take(self, places: Indices) -> FrameFiles:
        """Return the files at these places."""
        counters, times_ns = (
            None if array is None else array[places] for array in (self.counters, self.times_ns)
        )
        return FrameFiles([self.files[place] for place in places], counters, times_ns)

    def in_time_order(self) -> FrameFiles:
        """Return the files as they were taken, one for each time, with any step back of the clock removed."""
        if self.times_ns is None:
            return self
        frames = self
        if self.counters is not None and _clock_stepped_back(self.times_ns):
            intervals = np.diff(self.times_ns)
            nominal = np.diff(frame_slots(self.counters)) * int(np.median(intervals))
            times_ns = np.cumsum([self.times_ns[0], *np.where(intervals < 0, nominal, intervals)])
            frames = replace(self, times_ns=times_ns)
        assert frames.times_ns is not None
        return frames.take(np.unique(frames.times_ns, return_index=True)[1])

    def slots(self) -> Counters | None:
        """Return each file's place on the even grid of frames, if its counter ascends."""
        if self.counters is None or (np.diff(self.counters) <= 0).any():
            return None
        return frame_slots(self.counters)


def pair_frames(color: FrameFiles, depth: FrameFiles, depth_offset: int | None) -> Pairs:
    """Pair two streams by time if both have times, else by their numbers; in the order of taking.

    `depth_offset` is the user's word on the numbers. Raises `RecordingError` if the pairs are in doubt.
    """
    if color.times_ns is not None and depth.times_ns is not None and depth_offset is None:
        period = typical_step(color.times_ns)
        if color.counters is not None and depth.counters is not None:
            together = np.array_equal(color.counters, depth.counters)
            if together and np.abs(color.times_ns - depth.times_ns).max() <= _SAME_MOMENT * period:
                return pair_in_order(len(color.files))._replace(warnings=[])
        return pair_by_time(color.times_ns, depth.times_ns)
    if color.counters is None or depth.counters is None:
        return _pair_without_counters(color, depth)
    color_order, depth_order = np.argsort(color.counters), np.argsort(depth.counters)
    pairs = pair_by_counter(color.counters[color_order], depth.counters[depth_order], depth_offset)
    colors, depths = color_order[pairs.colors], depth_order[pairs.depths]
    order = np.argsort(depths if color.times_ns is None else colors)
    return Pairs(colors[order], depths[order], pairs.warnings)


def _pair_without_counters(color: FrameFiles, depth: FrameFiles) -> Pairs:
    """Pair equal numbers or names; else in order, if both streams have the same length and gaps."""
    depth_places = {numbers(path) or path.stem.lower(): place for place, path in enumerate(depth.files)}
    partners = np.array([depth_places.get(numbers(path) or path.stem.lower(), -1) for path in color.files])
    if len(colors := np.flatnonzero(partners >= 0)):
        return Pairs(
            colors, partners[colors], unpaired_warnings(len(colors), len(color.files), len(depth.files))
        )
    slots = [stream.slots() for stream in (color, depth)]
    if len(color.files) == len(depth.files) and all(s is None or s[-1] == len(s) - 1 for s in slots):
        return pair_in_order(len(color.files))
    raise RecordingError(
        f"Its {len(color.files)} colour files, such as {color.files[0].name}, share no number or time with "
        f"its {len(depth.files)} depth files, such as {depth.files[0].name}. Give each pair one number, or "
        "list each stream's times in rgb_times.txt and depth_times.txt."
    )


def _clock_stepped_back(times_ns: Times) -> bool:
    """Tell whether times in the counter's order fall back now and then, and sorting would not even them."""
    intervals = np.diff(times_ns)
    if not 0 < (intervals < 0).sum() <= max(1, _MOST_CLOCK_STEPS * len(intervals)) < len(intervals):
        return False
    period = np.median(intervals)
    by_counter, by_time = (
        (np.abs(steps - period) > _JITTER * period).sum()
        for steps in (intervals[intervals >= 0], np.diff(np.sort(times_ns)))
    )
    return bool(period > 0 and by_counter < by_time)
