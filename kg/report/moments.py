"""Choosing a video's key moments: the few frames that the report draws."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from affkg.activity import Video
from affkg.kg.database.graph import Row

MAX_MOMENTS = 6
_MIN_SPACING = 1 / (3 * MAX_MOMENTS)
"""Between two moments, as a share of the analysed frames."""
_SETTLE_S = 0.3
"""A relation shows best this long after it begins."""
_BOX_AGE_S = 0.25
"""A tracked box stands for the frames this near to its own."""
_RANK = {"Cont": 0, "Sup": 2, "C": 2, "sliding": 2, "carried": 3, "above": 3, "Adj": 4, "PO": 4, "moving": 4}
"""Relations of a low rank are chosen first. Others, such as tilted, have 1. Each repeat ranks one higher."""


class EpisodeRow(NamedTuple):
    """An episode as the page gets it: frames with both ends included, and entities by index."""

    start: int
    end: int
    calculus: str
    relation: str
    subject: int
    object: int | None
    confidence: float = 1.0


def key_moments(
    episodes: Sequence[EpisodeRow], span: tuple[int, int], video: Video, key_frames: Sequence[int]
) -> list[tuple[int, int | None]]:
    """Return frames in order, each with the index of the episode that it shows: None for the start and end.

    `span` is the first and last analysed frame. Given sorted `key_frames`, it chooses only among those.
    """
    first, last = (key_frames[0], key_frames[-1]) if key_frames else span
    spacing = max(1, (span[1] - span[0]) * _MIN_SPACING)
    repeats, ranked = Counter[str](), []
    for index, episode in enumerate(episodes):
        frames = range(episode.start, episode.end + 1)
        candidates = [frame for frame in key_frames if frame in frames] if key_frames else frames
        if episode.start > span[0] and candidates:
            frame = candidates[_nearest(candidates, video.seconds(episode.start) + _SETTLE_S, video)]
            ranked.append((_RANK.get(episode.relation, 1) + repeats[episode.relation], frame, index))
            repeats[episode.relation] += 1
    chosen: dict[int, int | None] = {first: None}
    for frame, shown in [*(entry[1:] for entry in sorted(ranked)), (last, None)]:
        if len(chosen) < MAX_MOMENTS and all(abs(frame - other) >= spacing for other in chosen):
            chosen[frame] = shown
    return sorted(chosen.items())


def box_at(track: Row, frame: int, video: Video) -> list[int] | None:
    """Return a stored track's box in a frame as x0, y0, x1, y1 in pixels, or None if it is not seen then."""
    seconds = video.seconds(frame)
    index = _nearest(track["frames"], seconds, video)
    if abs(video.seconds(track["frames"][index]) - seconds) > _BOX_AGE_S:
        return None
    return [round(side) for side in track["boxes"][4 * index : 4 * index + 4]]


def _nearest(frames: Sequence[int], seconds: float, video: Video) -> int:
    """Return the index, among sorted frames, of the one taken nearest to a time."""
    after = min(bisect_left(frames, seconds, key=video.seconds), len(frames) - 1)
    return min(max(after - 1, 0), after, key=lambda index: abs(video.seconds(frames[index]) - seconds))
