"""Putting a bag's colour and depth streams on one clock that never steps."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from affkg.errors import RecordingError
from affkg.ingest.recordings.bags.clock_steps import (
    LONGEST_PAUSE_NS,
    ClockStep,
    MessageTimes,
    StampClock,
    usual_period_ns,
)
from affkg.ingest.recordings.bags.message_order import steady_arrivals
from affkg.ingest.recordings.source import Times

_LEAST_STAMPED = 1 / 3
"""A stream in which a smaller share of the images has a stamp that can be trusted goes by arrival."""
_SHORTEST_PERIOD_NS = 100_000
"""Times that lie closer count messages, and do not time them."""
_LEAST_TIMED = 0.2
"""A stream has no clock if a smaller share of its intervals is that long. Bursts make many short."""
_SAME_STEP_NS = 10**9
"""Two streams meet one step of a clock within this time."""
_GUESSED_PERIODS = 3
"""How far off the size of a step may be, if no steady clock measured it."""
_USUAL_LAG_NS, _LONGEST_LAG_NS = 150_000_000, 10 * 10**9
"""How much later one stream arrives than the other: as a matter of course, and at the very most."""
_QUEUE_JITTER = 0.05
"""A lag that comes of processing or queueing varies by at least this share. That of a clock does not."""
_PERIODIC_NS = 1000
"""Stamps that keep their period this exactly were computed, so two clocks can have some in common."""
_DRIFT_IMAGES = 300
"""The offset between two clocks is measured anew after so many images, since they drift."""


class CaptureTimes(NamedTuple):
    """When each image of two streams was taken: strictly rising nanoseconds on one clock."""

    color_ns: Times
    depth_ns: Times
    stamps_stepped: bool
    """Whether the colour stream's own clock stepped."""
    warnings: list[str]


def capture_times(
    color: MessageTimes, depth: MessageTimes | None, clock: str | None = None, color_is_video: bool = False
) -> CaptureTimes | None:
    """Return the times of both streams, or None if the bag has no clock.

    Args:
        color: In the order of capture.
        depth: Likewise. Without it, the colour's times are returned twice.
        clock: `stamps` to heed no time of arrival, or `arrival` to match the streams' clocks by them.
        color_is_video: Whether an encoder may have held the colour back.
    """
    streams = [color] if depth is None else [color, depth]
    clocks = [
        StampClock(stream.stamp_ns, arrival_ns, use_arrival=clock != "stamps")
        for stream, arrival_ns in zip(streams, steady_arrivals(streams), strict=True)
    ]
    stamped, warnings = list(map(_has_stamps, clocks)), []
    if len(clocks) == 2 and all(stamped):
        guessed = any((np.diff(stream.arrival_ns) < 0).any() for stream in streams)
        for one, other in (clocks, clocks[::-1]):
            _reconcile_steps(one, other, guessed or not (one.real_time and other.real_time))
    times = [c.times_ns() if good else _paced(c.arrival_ns) for c, good in zip(clocks, stamped, strict=True)]
    if any(len(t) > 1 and np.mean(np.diff(t) >= _SHORTEST_PERIOD_NS) < _LEAST_TIMED for t in times):
        return None
    steps = [[step for step in c.steps if step.confirmed] for c in clocks]
    if not all(stamped):
        warnings.append("Its images are not stamped by a running clock, so their times of arrival are used.")
    elif any(steps):
        largest = max((-step.correction_ns for found in steps for step in found), key=abs)
        warnings.append(
            f"Its clock stepped {max(map(len, steps))} time(s), by up to {largest / 1e9:+.3f} s. "
            "The steps are taken out of its times."
        )
    if len(clocks) == 2:
        lags = _arrival_lags(clocks, times)
        offset = _stamp_offset(clocks, int(np.median(lags)))
        lag, by_stamps = int(np.median(lags)) - offset, all(stamped) and clock != "arrival"
        if by_stamps and clock is None:
            by_stamps = _on_one_clock(clocks, times[0], times[1] + offset, lag, color_is_video)
        times[1] = times[1] + (offset if by_stamps else _smoothed(lags))
        if all(stamped) and not by_stamps:
            warnings.append(
                f"Its colour and depth are stamped by clocks {abs(lag) / 1e9:.3f} s apart, "
                "which are matched by their times of arrival."
            )
    return CaptureTimes(_rising(times[0]), _rising(times[-1]), bool(steps[0]), warnings)


def _has_stamps(clock: StampClock) -> bool:
    """Tell whether enough stamps advance, not counting the two on either side of each step."""
    trusted = len(clock.stamped) - sum(step.confirmed for step in clock.steps) * 2
    return trusted >= _LEAST_STAMPED * len(clock.stamp_ns) and (
        clock.period_ns >= _SHORTEST_PERIOD_NS or len(clock.stamp_ns) == 1
    )


def _paced(arrival_ns: Times) -> Times:
    """Return times of arrival without the gaps that are too long for a pause."""
    waits = np.diff(arrival_ns)
    waits[waits > LONGEST_PAUSE_NS] = usual_period_ns(arrival_ns)
    return np.cumsum(np.r_[arrival_ns[0], waits])


def _rising(times_ns: Times) -> Times:
    """Return the times, each at least a nanosecond after the last."""
    counts = np.arange(len(times_ns))
    return np.maximum.accumulate(times_ns - counts) + counts


def _reconcile_steps(clock: StampClock, other: StampClock, guessed: bool) -> None:
    """Give a step that both streams met one size in both, and confirm one that the other stream rules on."""
    tolerance = clock.tolerance_ns + other.tolerance_ns
    tolerance += guessed * _GUESSED_PERIODS * max(clock.period_ns, other.period_ns)
    met_ns = other.arrival_ns[[step.image for step in other.steps]]
    for step in clock.steps:
        start_ns, end_ns = clock.arrival_ns[step.image - 1 : step.image + 1].tolist()
        first, stop = np.searchsorted(met_ns, [start_ns - _SAME_STEP_NS, end_ns + _SAME_STEP_NS])
        twins = [
            twin
            for twin in other.steps[first:stop]
            if abs(twin.correction_ns - step.correction_ns) <= tolerance
        ]
        if twins:
            twin = min(twins, key=lambda twin: abs(int(other.arrival_ns[twin.image]) - end_ns))
            step.correction_ns = twin.correction_ns = max(step.correction_ns, twin.correction_ns)
            step.confirmed = twin.confirmed = step.confirmed or twin.confirmed
        elif step.between_steady and not step.confirmed:
            step.confirmed = _paused_without(other, step, start_ns, end_ns)


def _paused_without(clock: StampClock, step: ClockStep, start_ns: int, end_ns: int) -> bool:
    """Tell whether a stream also paused between two times of arrival, and shows nothing of the step."""
    after = int(np.searchsorted(clock.arrival_ns, (start_ns + end_ns) // 2))
    if not 0 < after < len(clock.arrival_ns):
        return False
    wait, interval = (int(times[after] - times[after - 1]) for times in (clock.arrival_ns, clock.stamp_ns))
    paused = wait > max((end_ns - start_ns) / 2, _GUESSED_PERIODS * clock.period_ns)
    return paused and abs(wait - interval) < step.correction_ns / 2


def _colors_beside(clocks: list[StampClock]) -> NDArray[np.intp]:
    """Return, for each depth image, the index of the first colour image to arrive with or after it."""
    color, depth = clocks
    return np.searchsorted(color.arrival_ns, depth.arrival_ns).clip(max=len(color.arrival_ns) - 1)


def _arrival_lags(clocks: list[StampClock], times: list[Times]) -> Times:
    """Return, for each depth image, how much its latency exceeds that of the colour at the time."""
    color_latency, depth_latency = (c.arrival_ns - t for c, t in zip(clocks, times, strict=True))
    return depth_latency - color_latency[_colors_beside(clocks)]


def _stamp_offset(clocks: list[StampClock], lag_ns: int) -> int:
    """Return what to add to depth's times so that they agree with the colour's as their stamps once did.

    That is 0 unless one stream's clock started off wrong and then stepped to the other's.
    """
    offsets = clocks[0].corrections_ns()[_colors_beside(clocks)] - clocks[1].corrections_ns()
    nearest = int(offsets[np.abs(offsets - lag_ns).argmin()])
    return nearest if abs(lag_ns - nearest) <= _USUAL_LAG_NS < abs(lag_ns) else 0


def _smoothed(lags_ns: Times) -> Times:
    """Return the lags without their jitter: a line through the median of each block."""
    indices, origin = np.arange(len(lags_ns)), lags_ns[0]
    blocks = np.array_split(indices, max(1, len(indices) // _DRIFT_IMAGES))
    medians = [np.median(lags_ns[block] - origin) for block in blocks]
    return np.asarray(
        origin + np.interp(indices, [block.mean() for block in blocks], medians).astype(np.int64)
    )


def _on_one_clock(
    clocks: list[StampClock], color_ns: Times, depth_ns: Times, lag_ns: int, color_is_video: bool
) -> bool:
    """Tell whether depth that seems to arrive `lag_ns` after its colour does so, or has a clock of its own.

    Raises `RecordingError` if either may be true.
    """
    if not all(clock.real_time for clock in clocks):
        apart_ns = int(max(color_ns[0], depth_ns[0])) - int(min(color_ns[-1], depth_ns[-1]))
        return bool(apart_ns < _SAME_STEP_NS or abs(lag_ns) <= _USUAL_LAG_NS)
    period_ns = max(clock.period_ns for clock in clocks)
    aperiodic = np.median(np.abs(np.diff(color_ns) - clocks[0].period_ns)) > _PERIODIC_NS
    shared = 2 * len(np.intersect1d(color_ns, depth_ns)) > min(len(color_ns), len(depth_ns))
    same_span = max(abs(color_ns[end] - depth_ns[end]) for end in (0, -1)) < min(period_ns, abs(lag_ns) / 2)
    encoder_delay = color_is_video and -_LONGEST_LAG_NS < lag_ns < 0
    if abs(lag_ns) <= _USUAL_LAG_NS or (aperiodic and shared) or same_span or encoder_delay:
        return True
    if abs(lag_ns) > _LONGEST_LAG_NS or clocks[lag_ns > 0].jitter_ns < _QUEUE_JITTER * abs(lag_ns):
        return False
    late, early = ("depth", "colour") if lag_ns > 0 else ("colour", "depth")
    raise RecordingError(
        f"By their stamps, its {late} arrived {abs(lag_ns) / 1e9:.2f} s later than its {early}: either it "
        "was delayed, or the two have different clocks. Give --clock stamps if one computer stamped both, "
        "or --clock arrival if not."
    )
