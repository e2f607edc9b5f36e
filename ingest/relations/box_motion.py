"""Motion from boxes alone: what moves in the picture, what a hand carries, and what it holds to a head.

With no depth there are no metres, so distances are in diagonals of the object's own box. Nothing shows
whether a thing has left its support, so one that a hand slides counts as carried.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.ndimage import median_filter

from affkg.activity import Episode
from affkg.calculi import MOTION
from affkg.ingest.config import CONFIG
from affkg.ingest.episodes import FLICKER_S, episodes, with_confidence
from affkg.ingest.geometry.arrays import Array, Floats, Mask
from affkg.ingest.motion.timing import TimeAxis, fill_gaps
from affkg.ingest.relations.pairs import EntitySamples
from affkg.ingest.runs import runs
from affkg.ingest.timeline import Timeline

SPEED_WINDOW_S = 0.3
"""Boxes are smoothed, and speeds are measured, over this long: a detector's jitter is quicker."""
MIN_SPEED = 0.12
"""Diagonals a second. Slower than any deliberate movement."""
MIN_TRAVEL = 0.2
"""A box that gets no further has only been jostled, or partly hidden."""
MAX_HESITATION_S = 0.5
"""A movement may lapse for this long."""
REACH = 0.1
"""A hand's box this near to an object's may have hold of it."""
MIN_HELD_SHARE = 0.3
"""What has a hand at it for less of a movement goes by itself."""
LEVEL = 0.5
"""A thing that stops in the hand further than this above where it last stood is in the air."""
HAND_STILL = 0.2
"""A hand that moves further than this while the object does not has let go of it."""
FACE_REACH = 0.15
"""An object is at the face within this of the lower half of the head's box, in diagonals of that box."""


def box_motion(timeline: Timeline, entities: Sequence[EntitySamples]) -> list[Episode]:
    """Return the `moving`, `carried` and `near` episodes of entities whose rows are boxes in pixels."""
    time, found = TimeAxis(timeline), []
    confidence = np.full(len(time), CONFIG.inferred)
    for thing in (entity for entity in entities if entity.kind == "object"):
        for calculus, relation, subject, target, mask in _relations(time, thing, entities):
            for one in episodes(timeline, mask.view(np.int8), (None, relation), calculus, subject, target):
                if timeline.clock.duration_s(one.start_frame, one.end_frame) >= FLICKER_S:
                    found.append(with_confidence(one, timeline.indices, confidence))
    return found


def _relations(
    time: TimeAxis, thing: EntitySamples, entities: Sequence[EntitySamples]
) -> Iterator[tuple[str, str, str, str | None, Mask]]:
    """Yield the calculus, relation, subject, object and samples of what one object does."""
    life = np.arange(thing.samples[0], thing.samples[-1] + 1)
    seconds = time.seconds[life]
    boxes = np.transpose([np.interp(life, thing.samples, edge) for edge in thing.rows.T])
    reach = max(round(SPEED_WINDOW_S / 2 / np.median(time.steps_s[life[:-1]])), 1) if len(life) > 1 else 1
    boxes = median_filter(boxes, (2 * reach + 1, 1), mode="nearest")
    diagonal = max(float(np.median(_diagonals(thing.rows))), 1)
    moving = _moving(boxes / diagonal, seconds, reach, time.segments[life])
    if not moving.any():
        return

    def padded(mask: Mask) -> Mask:
        return np.pad(mask, (life[0], len(time) - life[-1] - 1))

    hands, at_head = [], {}
    for part in (entity for entity in entities if entity.kind in ("hand", "head")):
        first, stop = part.samples.searchsorted([life[0], life[-1] + 1])
        at, rows = part.samples[first:stop] - life[0], part.rows[first:stop]
        if part.kind == "hand":
            hands.append(np.full_like(boxes, np.nan))
            is_near = _gaps(boxes[at], rows) < REACH * diagonal
            hands[-1][at[is_near]] = rows[is_near] / diagonal
        else:
            jaws = np.c_[rows[:, 0], rows[:, 1::2].mean(axis=1), rows[:, 2:]]
            at_head[part.id] = np.zeros_like(moving)
            at_head[part.id][at] = _gaps(boxes[at], jaws) < FACE_REACH * _diagonals(rows)
    carried = _carried(boxes / diagonal, moving, seconds, hands, [*at_head.values()])
    yield MOTION, "moving", thing.id, None, padded(moving)
    yield MOTION, "carried", thing.id, None, padded(carried)
    for head, near in at_head.items():
        yield "action", "near", head, thing.id, padded(near & carried)


def _moving(boxes: Floats, seconds: Floats, reach: int, segments: Array) -> Mask:
    """Return where (n, 4) boxes, in diagonals, are on a way that is longer than a jostle."""
    samples = np.arange(len(boxes))
    earlier, later = (samples - reach).clip(0), (samples + reach).clip(max=len(boxes) - 1)
    fast = _shifts(boxes[earlier], boxes[later]) > MIN_SPEED * (seconds[later] - seconds[earlier])
    moving = np.zeros(len(boxes), np.bool_)
    for run in runs(fill_gaps(fast & (segments[earlier] == segments[later]), seconds, MAX_HESITATION_S)):
        moving[run] = _shifts(boxes[earlier[run.start]], boxes[run]).max() > MIN_TRAVEL
    return moving


def _carried(boxes: Floats, moving: Mask, seconds: Floats, hands: list[Floats], at_heads: list[Mask]) -> Mask:
    """Return the movements with a hand at the object, and the stops in the air between and after them.

    Each of `hands` is a hand's (n, 4) boxes, which are NaN while it is not at the object.
    """
    carried = np.zeros_like(moving)
    held = fill_gaps(
        np.any([carried, *(np.isfinite(hand[:, 0]) for hand in hands)], axis=0), seconds, MAX_HESITATION_S
    )
    for run in runs(moving):
        carried[run] = held[run].mean() > MIN_HELD_SHARE
    floor = boxes[0, 3]
    for stop in list(runs(~carried)) if carried.any() else []:
        bottom = np.median(boxes[stop, 3])
        is_aloft = bottom < floor - LEVEL and any(_stays(hand[stop]) for hand in hands)
        is_at_head = any(near[stop].mean() > CONFIG.most for near in at_heads)
        if held[stop].mean() > CONFIG.most and (is_at_head or is_aloft):
            carried[stop] = True
        else:
            floor = bottom
    return carried


def _stays(hand: Floats) -> bool:
    """Say whether a hand is mostly at an object that keeps still, and keeps still too."""
    at = hand[np.isfinite(hand[:, 0])]
    return bool(len(at) > CONFIG.most * len(hand) and _shifts(at[0], at).max() < HAND_STILL)


def _shifts(boxes: Floats, others: Floats) -> Floats:
    """Return how far boxes have moved as a whole: what hides one side of a box moves only that side."""
    edges = (others - boxes).reshape(-1, 2, 2)
    return np.asarray(np.hypot(*np.median(np.insert(edges, 0, 0, axis=1), axis=1).T))


def _gaps(boxes: Floats, others: Floats) -> Floats:
    """Return (n,) the distances between (n, 4) boxes and as many others; 0 where they meet."""
    apart = np.maximum(boxes[:, :2] - others[:, 2:], others[:, :2] - boxes[:, 2:]).clip(0)
    return np.asarray(np.hypot(*apart.T))


def _diagonals(boxes: Floats) -> Floats:
    return np.asarray(np.hypot(*(boxes[:, 2:] - boxes[:, :2]).T))
