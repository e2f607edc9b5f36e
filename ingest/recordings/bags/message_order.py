"""The order in which a stream's images were taken, and a recorder's clock that never goes back.

A recorder writes messages as they come, so the order in the file outlasts any step of a clock.
"""

import numpy as np
from numpy.typing import NDArray

from affkg.ingest.recordings.bags.clock_steps import LATEST_NS, REGULAR_PERIODS, MessageTimes, usual_period_ns
from affkg.ingest.recordings.pairing import Indices
from affkg.ingest.recordings.source import Times

_MAX_OVERTAKEN = 16
"""A transport delivers an image at most so many places late."""
_SLOT_PERIODS = 0.6
"""Images that were only delivered out of order still lie this far apart. A clock that went back interleaves
two runs of images, which then lie half a period apart or less."""
_GAP_PERIODS = 1.5
"""A longer interval has room for an image."""


def capture_order(times: MessageTimes) -> tuple[Indices, MessageTimes]:
    """Return the indices of a stream's messages in the order of capture, and their times in that order.

    That is the file's order, except where the stamps show that an image belongs in a gap between others.
    """
    order, stamps = np.arange(len(times.stamp_ns)), times.stamp_ns
    if (np.diff(stamps) >= 0).all():
        return order, times
    by_stamp = np.argsort(stamps, kind="stable")
    period = max(usual_period_ns(stamps[by_stamp]), 1)
    if (np.diff(times.arrival_ns[by_stamp]) >= 0).all() and _was_written_shuffled(stamps, period):
        return by_stamp, times.take(by_stamp)._replace(position=times.position)
    arrivals = times.arrival_ns.copy()
    for index in np.flatnonzero(np.diff(stamps) < 0) + 1:
        if window := _reordered_window(stamps, order, int(index), period):
            order[window] = order[window][np.argsort(stamps[order[window]])]
            arrivals[window].sort()
    return order, MessageTimes(stamps[order], arrivals, times.position)


def _was_written_shuffled(stamps: Times, period_ns: int) -> bool:
    """Tell whether sorting makes an even stream of the stamps, as after a converter that mixed files."""
    as_written, in_order = (np.diff(times) / period_ns for times in (stamps, np.sort(stamps)))
    uneven = [np.count_nonzero((steps < 0) | (steps > _GAP_PERIODS)) for steps in (as_written, in_order)]
    return bool(in_order.min() > _SLOT_PERIODS and uneven[1] + 1 < uneven[0])


def _reordered_window(stamps: Times, order: Indices, late: int, period_ns: int) -> slice | None:
    """Return the run of `order` to sort, if the image at `late` was overtaken and its clock did not step."""
    start = max(0, late - _MAX_OVERTAKEN - 1)
    earlier, later = stamps[order[start:late]], stamps[order[late : late + _MAX_OVERTAKEN + 1]]
    overtaken = later[np.logical_and.accumulate(later <= earlier[-1])]
    if not 0 < len(overtaken) <= _MAX_OVERTAKEN:
        return None
    ahead = int(np.logical_and.accumulate(earlier[::-1] >= overtaken.min()).sum())
    intervals = np.diff(np.sort(np.r_[earlier[-ahead - 1 :], overtaken])) / period_ns
    enclosed = ahead < len(earlier) and len(overtaken) < len(later)
    longest = _GAP_PERIODS + enclosed  # one image may also have been dropped
    fits = intervals.min() > _SLOT_PERIODS and intervals.max() < longest
    resumes = len(overtaken) == len(later) or later[len(overtaken)] > earlier[-1]
    return slice(late - ahead, late + len(overtaken)) if fits and resumes else None


def steady_arrivals(streams: list[MessageTimes]) -> list[Times]:
    """Return each stream's times of arrival, with the recorder's steps back undone alike in all.

    A step forward looks like a pause and stays, unless another stream carries on through it in the file.
    """
    arrivals = [stream.arrival_ns.copy() for stream in streams]
    stepped = list(map(_steps_back, streams))
    if any(map(np.any, stepped)):
        _undo_steps_back(streams, arrivals, stepped)
    if len(streams) == 2:
        for one, other in ((0, 1), (1, 0)):
            following = np.searchsorted(streams[other].position, streams[one].position)
            _undo_lone_step_forward(arrivals[one], arrivals[other], following)
    return arrivals


def _steps_back(times: MessageTimes) -> NDArray[np.bool_]:
    """Tell for each image whether the recorder's clock stepped back just before it.

    A step of less than a period shows as one image that comes early by both clocks, in a run of even ones.
    """
    period = max(usual_period_ns(times.stamp_ns), 1)
    waits, intervals = np.diff(times.arrival_ns), np.diff(times.stamp_ns) / period
    early = (np.abs(intervals) < _SLOT_PERIODS) & (waits / period < _SLOT_PERIODS + REGULAR_PERIODS)
    uneven = np.r_[False, np.abs(intervals - 1) > REGULAR_PERIODS, False]
    return np.asarray(np.r_[False, (waits < 0) | (early & ~uneven[:-2] & ~uneven[2:])])


def _undo_steps_back(
    streams: list[MessageTimes], arrivals: list[Times], stepped: list[NDArray[np.bool_]]
) -> None:
    """Change `arrivals` in place. Across a step, one usual period is taken to have passed."""
    periods = [usual_period_ns(times) for times in arrivals]
    offsets, offered = [0] * len(streams), [0] * len(streams)
    written = sorted(
        (position, number, index)
        for number, stream in enumerate(streams)
        for index, position in enumerate(stream.position.tolist())
    )
    for _, number, index in written:
        times, period = arrivals[number], periods[number]
        wait = int(times[index]) + offsets[number] - int(times[index - 1]) if index else period
        # The step that another stream has just met is this one's too, if it explains the wait.
        step = offered[number] if abs(wait + offered[number] - period) < abs(wait - period) else 0
        if stepped[number][index] and wait + step < _SLOT_PERIODS * period:
            step = period - wait
            offered = [step] * len(streams)
        offsets[number], offered[number] = offsets[number] + step, 0
        times[index] = min(int(times[index]) + offsets[number], LATEST_NS)


def _undo_lone_step_forward(arrivals: Times, others: Times, following: Indices) -> None:
    """Change `arrivals` in place, if from one gap on they stay ahead of the `others` written just after."""
    following = following[following < len(others)]
    period = max(usual_period_ns(arrivals), usual_period_ns(others))
    lead = arrivals[: len(following)] - others[following]
    ahead = lead > period
    at = int(ahead.argmax()) if ahead.any() else 0
    if at and 0 < following[at] < following[-1]:
        step = int(np.median(lead[at:]) - np.median(lead[:at]))
        # Without the step, each image must have arrived between those of the other stream around it.
        since_previous = arrivals[at : len(following)] - others[following[at:] - 1]
        fits = lead[at:].max() - period < step < since_previous.min() + period
        if fits and period < step < arrivals[at] - arrivals[at - 1]:
            arrivals[at:] -= step
