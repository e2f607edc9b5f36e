"""The few frames that tell a video's story."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from affkg.kg.database.graph import Row

MOST_MOMENTS = 6
_SETTLED_S = 0.3
"""A relation shows best this long after it begins."""
_SEEN_S = 0.25
"""A box stands for the frames this near to its own."""
_DULLNESS = {
    "Cont": 0,
    "Sup": 2,
    "C": 2,
    "sliding": 2,
    "carried": 3,
    "above": 3,
    "Adj": 4,
    "PO": 4,
    "moving": 4,
}
"""How late a relation is chosen. The others, such as tilted and covers, have 1."""


class Event(NamedTuple):
    """An episode, with both ends included."""

    start: int
    end: int
    calculus: str
    relation: str
    subject: int
    object: int | None
    confidence: float = 1.0


def key_moments(
    events: Sequence[Event], span: tuple[int, int], fps: float, pictured: Sequence[int]
) -> list[tuple[int, int | None]]:
    """Return frames in order, each with the place of the event that it shows: None for the start and the end.

    Given the `pictured` frames, in order, it chooses only among those.
    """
    first, last = (pictured[0], pictured[-1]) if pictured else span
    apart, repeats, ranked = max(1, (span[1] - span[0]) / (3 * MOST_MOMENTS)), Counter[str](), []
    for place, event in enumerate(events):
        frame = min(event.start + round(_SETTLED_S * fps), event.end)
        if pictured:
            frame = min(pictured, key=lambda own: (not event.start <= own <= event.end, abs(own - frame)))
        if event.start > span[0] and event.start <= frame <= event.end:
            ranked.append((_DULLNESS.get(event.relation, 1) + repeats[event.relation], frame, place))
            repeats[event.relation] += 1
    chosen: dict[int, int | None] = {first: None}
    for frame, shown in [*(own[1:] for own in sorted(ranked)), (last, None)]:
        if len(chosen) < MOST_MOMENTS and all(abs(frame - other) >= apart for other in chosen):
            chosen[frame] = shown
    return sorted(chosen.items())


def box_at(track: Row, frame: int, fps: float) -> list[int] | None:
    """Return a stored track's box in a frame, or None if the entity is not seen then."""
    frames = track["frames"]
    after = min(bisect_left(frames, frame), len(frames) - 1)
    nearest = min(max(after - 1, 0), after, key=lambda place: abs(frames[place] - frame))
    if abs(frames[nearest] - frame) > _SEEN_S * fps:
        return None
    return [round(side) for side in track["boxes"][4 * nearest : 4 * nearest + 4]]
