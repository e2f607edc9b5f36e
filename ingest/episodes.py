"""From a relation in each analysed frame to episodes."""

import heapq
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from affkg.activity import Episode
from affkg.ingest.timeline import FrameClock, Timeline

FLICKER_S = 0.25
"""A relation that holds for less than this, between two others, is noise."""
MAX_CONFIDENCE = 0.99
"""What was measured is never certain."""


def episodes(
    timeline: Timeline,
    codes: NDArray[np.integer],
    relations: Sequence[str | None],
    calculus: str,
    subject: str,
    target: str | None,
) -> list[Episode]:
    """Return the episodes of one pair, whose relation in sample i of the timeline is `relations[codes[i]]`.

    A relation of None gets no episode. One that holds on both sides of a pause is one episode.
    """
    firsts, lasts = timeline.spans()
    starts = np.r_[0, np.flatnonzero(np.diff(codes)) + 1]
    ends = np.r_[starts[1:], len(codes)] - 1
    runs = np.c_[codes[starts], firsts[starts], lasts[ends]].tolist()
    return [
        Episode(
            calculus=calculus,
            relation=name,
            subject=subject,
            object=target,
            start_frame=first,
            end_frame=last,
        )
        for code, first, last in _without_flicker(runs, timeline.clock)
        if (name := relations[code]) is not None
    ]


def with_confidence(
    episode: Episode, indices: NDArray[np.int64], probability: NDArray[np.floating]
) -> Episode:
    """Return an episode with the mean probability of its frames, given one for each of the `indices`."""
    first, stop = np.searchsorted(indices, [episode.start_frame, episode.end_frame + 1])
    during = probability[min(first, len(probability) - 1) : max(stop, first + 1)]
    return episode.model_copy(update={"confidence": min(round(float(during.mean()), 2), MAX_CONFIDENCE)})


def change_points(timeline: Timeline, intervals: ArrayLike) -> tuple[Timeline, NDArray[np.int8]]:
    """Return a timeline and codes for `episodes` that hold only the samples around each change.

    `intervals` is (n, 3): a code, its first sample and its last. Where they overlap, the highest code holds.
    """
    codes, firsts, lasts = np.transpose(intervals)
    end = len(timeline.indices) - 1
    samples = np.unique(np.r_[0, firsts - 1, firsts, lasts, lasts + 1, end].clip(0, end))
    holding = np.zeros(len(samples), np.int8)
    for code in np.unique(codes):
        begun, over = (np.sort(ends[codes == code]) for ends in (firsts, lasts))
        holding[begun.searchsorted(samples, "right") > over.searchsorted(samples)] = code
    return timeline.at(samples), holding


def _without_flicker(runs: list[list[int]], clock: FrameClock) -> list[list[int]]:
    """Let the neighbours take over each `[code, first frame, last frame]` run of under `FLICKER_S`.

    The shortest goes first, so the result is the same when time runs backwards. The outer runs stay, and
    those at a pause: the recording cut them short.
    """

    def entry(run: int) -> tuple[float, int]:
        return clock.duration_s(*runs[run][1:]), run

    before, after = list(range(-1, len(runs) - 1)), list(range(1, len(runs) + 1))
    alive = [True] * len(runs)
    queue = sorted(map(entry, range(len(runs))))
    while queue and queue[0][0] < FLICKER_S:
        _, run = shortest = heapq.heappop(queue)
        _, first, last = runs[run]
        left, right = before[run], after[run]
        if not alive[run] or shortest != entry(run) or left < 0 or right == len(runs):
            continue
        if clock.segments[first - 1] != clock.segments[last + 1]:
            continue
        alive[run] = False
        if runs[left][0] == runs[right][0]:
            runs[left][2], alive[right], right = runs[right][2], False, after[right]
        else:
            runs[left][2] = (first + last) // 2
            runs[right][1] = runs[left][2] + 1
            heapq.heappush(queue, entry(right))
        heapq.heappush(queue, entry(left))
        after[left] = right
        if right < len(runs):
            before[right] = left
    return [run for run, kept in zip(runs, alive, strict=True) if kept]
