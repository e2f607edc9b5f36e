"""Finding where the clock that stamped one stream of images stepped.

A bag has two clocks: the stamps that the driver gave the images, and the recorder's times of arrival. Their
difference is the latency. A pause leaves the latency as it was, and a step of one clock shifts it for good.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from affkg.ingest.recordings.pairing import Indices
from affkg.ingest.recordings.source import Times

LATEST_NS = 2**62
"""Times of arrival are clipped to this, so that the difference of two fits 64 bits."""
LONGEST_PAUSE_NS = 24 * 3600 * 10**9
"""A longer gap is a clock being set, even if both clocks show it."""
REGULAR_PERIODS = 0.25
"""An interval this near the usual one needs no explaining, and a smaller step harms nothing."""

_SECOND_NS = 10**9
_JITTER_MEDIANS = 3
"""Nearly all of the latency's changes from image to image are within so many times their median."""
_REAL_TIME_RATES = 0.8, 1.25
"""Outside these, images arrived as fast as a converter wrote them or a player replayed them."""
_STALL_PERIODS = 10
"""A longer wait for an image is left out of the rate of arrival."""
_LEVEL_IMAGES = 8
"""The latency on either side of an interval is judged from so many images."""
_FEW_STEPS = 4
"""A clock makes no more than so many steps that barely stand out of the jitter."""
_STALE_IMAGES = 2
"""So many images at a bag's start may have waited in a queue since before it."""
_LONGEST_QUEUE_NS = 60 * _SECOND_NS
"""No image waits longer."""


class MessageTimes(NamedTuple):
    """What a bag says of when a stream's images were made. Each array has an element for each image."""

    stamp_ns: Times
    arrival_ns: Times
    position: NDArray[np.int64]
    """Rises with the order in which the bag's messages, of all topics, were written."""

    def take(self, indices: Indices) -> MessageTimes:
        """Return the times of the images at `indices`."""
        return MessageTimes(*(column[indices] for column in self))


@dataclass
class ClockStep:
    """A shift between two images, of a stream's stamps against its times of arrival."""

    image: int
    """The index of the first image after it."""
    correction_ns: int
    """What to add to the stamps from there on, if it was their clock that stepped."""
    confirmed: bool
    """Whether it was. Otherwise the recorder may have stalled, or its clock stepped."""
    between_steady: bool = False
    """Whether the latency was steady on both sides, as it is not around a stall."""


def usual_period_ns(times_ns: Times) -> int:
    """Return the median interval, of those that can be true, or 0 if there are none."""
    intervals = np.diff(times_ns)
    return _median(intervals[(intervals > 0) & (intervals <= LONGEST_PAUSE_NS)])


def _median(values: Times) -> int:
    """Return the lower median, which an outlier among two leaves alone; 0 of no values."""
    return int(np.quantile(values, 0.5, method="lower")) if len(values) else 0


def _level(latencies_ns: Times) -> int:
    """Return the lower quartile: delays only add to a latency, and one bad stamp must not count."""
    return int(np.sort(latencies_ns)[(len(latencies_ns) - 1) // 4])


class StampClock:
    """One stream's stamps, and the steps in them.

    Args:
        stamp_ns: In the order of capture. Zero and repeated stamps count as missing.
        arrival_ns: Never falling.
        use_arrival: Whether those may be held against the stamps.
    """

    def __init__(self, stamp_ns: Times, arrival_ns: Times, use_arrival: bool = True) -> None:
        self.stamp_ns, self.arrival_ns = stamp_ns, arrival_ns
        stamped = (stamp_ns != 0) & (np.diff(stamp_ns, prepend=0) != 0)
        stamped[0] |= len(stamp_ns) > 1 and 0 < stamp_ns[1] <= _SECOND_NS  # a simulation starts at 0
        self.stamped = np.flatnonzero(stamped)
        """The indices of the images that have a stamp of their own."""
        intervals, waits = np.diff(stamp_ns[stamped]), np.diff(arrival_ns[stamped])
        counts = np.diff(self.stamped)
        possible = (intervals > 0) & (intervals <= LONGEST_PAUSE_NS)
        self.period_ns = _median((intervals // counts)[possible])
        least_step_ns = int(REGULAR_PERIODS * self.period_ns)
        regular = possible & (np.abs(intervals - counts * float(self.period_ns)) <= least_step_ns)
        changes = np.abs(waits - intervals)
        self.jitter_ns = _JITTER_MEDIANS * _median(changes[regular].clip(max=LONGEST_PAUSE_NS))
        self.tolerance_ns = max(self.jitter_ns, least_step_ns, 1)
        """A smaller shift of the latency is not told from jitter."""
        self.real_time = use_arrival and _keeps_pace(waits[regular], intervals[regular])
        """Whether the images arrived at the pace of their stamps, so that one clock can check the other."""
        suspects = ~regular & (~possible | (self.real_time & (changes > self.tolerance_ns)))
        while (
            self.real_time
            and np.count_nonzero(suspects & (changes // 2 < self.tolerance_ns) & possible) > _FEW_STEPS
        ):
            # So many small shifts are noise in the stamps, and undoing them would add up to a drift.
            self.tolerance_ns *= 2
            suspects &= (changes > self.tolerance_ns) | ~possible & (np.abs(intervals) > self.tolerance_ns)
        self.steps = self._find_steps(np.flatnonzero(suspects) + 1)

    def corrections_ns(self) -> Times:
        """Return what to add to each stamp to undo the confirmed steps before it."""
        corrections = np.zeros_like(self.stamp_ns)
        for step in self.steps:
            corrections[step.image] = step.correction_ns * step.confirmed
        return np.cumsum(corrections)

    def times_ns(self) -> Times:
        """Return each image's time on the clock of the first stamp, with missing ones filled in."""
        times, known = self.stamp_ns + self.corrections_ns(), self.stamped
        missing = np.setdiff1d(np.arange(len(times)), known)
        origin = int(times[known[0]])

        def interpolated(guide: NDArray[np.floating]) -> NDArray[np.float64]:
            offsets = times[known] - origin - guide[known]
            return np.asarray(guide[missing] + np.interp(missing, known, offsets))

        filled = interpolated(np.arange(len(times), dtype=np.float64) * self.period_ns)
        if self.real_time:  # a pause may lie among the missing
            by_arrival = interpolated((self.arrival_ns - self.arrival_ns[0]).astype(np.float64))
            filled = np.where(np.abs(by_arrival - filled) > self.tolerance_ns, by_arrival, filled)
        times[missing] = origin + np.rint(filled.clip(-LATEST_NS, LATEST_NS)).astype(np.int64)
        return times

    def _find_steps(self, suspects: Indices) -> list[ClockStep]:
        """Judge the interval before each suspect, which is an index into `stamped`."""
        latency = (self.arrival_ns - self.stamp_ns)[self.stamped]
        steps: list[ClockStep] = []
        corrected_ns, least_ns, start = 0, int(latency[:1].sum()), 0
        for at, end in pairwise([*suspects.tolist(), len(latency)]):
            least_ns, start = min(least_ns, int(latency[start:at].min())), at
            latency[at:end] -= corrected_ns
            before, after = latency[max(0, at - _LEVEL_IMAGES) : at], latency[at:end][:_LEVEL_IMAGES]
            step = self._judge(at, before, after, least_ns)
            if steps and self._undoes(step, steps[-1]):
                step.correction_ns, step.confirmed = -steps[-1].correction_ns, True
            steps.append(step)
            if step.confirmed:
                latency[at:end] -= step.correction_ns
                corrected_ns += step.correction_ns
        return steps

    def _undoes(self, step: ClockStep, last: ClockStep) -> bool:
        """Tell whether a step is only the return from a few wrong stamps, so that the two must cancel."""
        left_ns = abs(step.correction_ns + last.correction_ns)
        cancels = left_ns < min(self.tolerance_ns, abs(last.correction_ns) / 2)
        return last.confirmed and cancels and step.image - last.image <= _LEVEL_IMAGES

    def _judge(self, at: int, before: Times, after: Times, least_ns: int) -> ClockStep:
        """Judge one interval by the latencies before and after it, and the least of all before it."""
        previous, image = self.stamped[at - 1 : at + 1].tolist()
        interval = int(self.stamp_ns[image] - self.stamp_ns[previous])
        expected = (image - previous) * self.period_ns
        shift = _level(after) - _level(before)
        elapsed = interval + shift if self.real_time else expected
        whole_periods = round(elapsed / max(self.period_ns, 1)) * self.period_ns
        if abs(elapsed - whole_periods) <= self.jitter_ns:
            elapsed = whole_periods
        if not expected / 2 < elapsed <= LONGEST_PAUSE_NS:
            elapsed = expected
        steady_before, steady_after = (np.ptp(side) <= 2 * self.tolerance_ns for side in (before, after))
        confirmed = abs(shift) > self.tolerance_ns and abs(elapsed - expected) < abs(interval - expected)
        if -_LONGEST_QUEUE_NS < shift < 0:
            # A recorder that stalled also leaves a gap in the stamps, after which the latency falls.
            draining = len(before) <= _STALE_IMAGES or _median(np.diff(before)) < -self.period_ns / 2
            below_all = int(after.min()) < least_ns - self.tolerance_ns
            confirmed = confirmed and not draining and bool(steady_before or below_all)
        is_noise = (
            self.real_time and -2 * self.tolerance_ns < interval <= 0 and 2 * shift < expected - interval
        )
        confirmed = confirmed or not (is_noise or 0 < interval <= LONGEST_PAUSE_NS)
        return ClockStep(image, elapsed - interval, confirmed, bool(steady_before and steady_after))


def _keeps_pace(waits_ns: Times, intervals_ns: Times) -> bool:
    """Tell whether the waits between arrivals match the stamps' intervals: mostly, or in the mean."""
    rates = waits_ns / np.maximum(intervals_ns, 1)
    rates = rates[rates < _STALL_PERIODS]
    slowest, fastest = _REAL_TIME_RATES
    return len(rates) > 0 and any(slowest < rate < fastest for rate in (np.median(rates), rates.mean()))
