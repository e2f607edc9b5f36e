"""From a relation in each analysed frame to episodes."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from affkg.activity import Episode

FLICKER_S = 0.25
"""A relation that holds for less than this, between two others, is noise."""


@dataclass(frozen=True)
class Timeline:
    """The analysed frames. Each stands for the frames of the recording that are nearest to it."""

    indices: NDArray[np.int64]
    """Ascending indices into the whole recording."""
    fps: float

    def at(self, places: NDArray[np.intp]) -> Timeline:
        """Return the timeline of some of its frames."""
        return Timeline(self.indices[places], self.fps)

    def spans(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Return the first and the last frame that each analysed frame stands for."""
        middles = (self.indices[:-1] + self.indices[1:]) // 2
        return np.r_[self.indices[0], middles + 1], np.r_[middles, self.indices[-1]]


def episodes(
    timeline: Timeline,
    codes: NDArray[np.integer],
    relations: Sequence[str | None],
    calculus: str,
    subject: str,
    target: str | None,
) -> list[Episode]:
    """Return the episodes of one pair, whose relation in each analysed frame is `relations[codes[i]]`.

    A relation of None fills the gaps and gets no episode.
    """
    firsts, lasts = timeline.spans()
    starts = np.r_[0, np.flatnonzero(np.diff(codes)) + 1]
    ends = np.r_[starts[1:], len(codes)] - 1
    runs = [list(run) for run in np.c_[codes[starts], firsts[starts], lasts[ends]].tolist()]
    return [
        Episode(
            calculus=calculus,
            relation=name,
            subject=subject,
            object=target,
            start_frame=first,
            end_frame=last,
        )
        for code, first, last in _without_flicker(runs, FLICKER_S * timeline.fps)
        if (name := relations[code]) is not None
    ]


def with_confidence(episode: Episode, indices: NDArray[np.int64], chance: NDArray[np.floating]) -> Episode:
    """Give an episode the mean chance of its frames, which are among `indices`. It is never certain."""
    first, stop = np.searchsorted(indices, [episode.start_frame, episode.end_frame + 1])
    own = chance[min(first, len(chance) - 1) : max(stop, first + 1)]
    return episode.model_copy(update={"confidence": min(round(float(own.mean()), 2), 0.99)})


def sparse(timeline: Timeline, stretches: ArrayLike) -> tuple[Timeline, NDArray[np.int8]]:
    """Return a timeline and codes for `episodes` that hold only the frames around each change.

    `stretches` has rows of a code and its first and last place. Where they overlap, the highest code holds.
    """
    codes, firsts, lasts = np.transpose(stretches)
    end = len(timeline.indices) - 1
    places = np.unique(np.r_[0, firsts - 1, firsts, lasts, lasts + 1, end].clip(0, end))
    found = np.zeros(len(places), np.int8)
    for code in np.unique(codes):
        begun, over = (np.sort(ends[codes == code]) for ends in (firsts, lasts))
        found[begun.searchsorted(places, "right") > over.searchsorted(places)] = code
    return timeline.at(places), found


def _without_flicker(runs: list[list[int]], shortest: float) -> list[list[int]]:
    """Let the neighbours take over each inner `[code, first, last]` run of under `shortest` frames.

    The shortest goes first, so the result is the same when time runs backwards. The outer runs stay:
    the recording cut them short.
    """
    before, after = list(range(-1, len(runs) - 1)), list(range(1, len(runs) + 1))
    alive = [True] * len(runs)
    queue = [(last - first + 1, place) for place, (_, first, last) in enumerate(runs)]
    heapq.heapify(queue)
    while queue and queue[0][0] < shortest:
        length, place = heapq.heappop(queue)
        _, first, last = runs[place]
        left, right = before[place], after[place]
        if not alive[place] or length != last - first + 1 or left < 0 or right == len(runs):
            continue
        alive[place] = False
        if runs[left][0] == runs[right][0]:
            runs[left][2], alive[right], right = runs[right][2], False, after[right]
        else:
            runs[left][2] = (first + last) // 2
            runs[right][1] = runs[left][2] + 1
            heapq.heappush(queue, (runs[right][2] - runs[right][1] + 1, right))
        heapq.heappush(queue, (runs[left][2] - runs[left][1] + 1, left))
        after[left] = right
        if right < len(runs):
            before[right] = left
    return [run for run, kept in zip(runs, alive, strict=True) if kept]
