"""Episodes of relations that are decided in each frame alone, for every pair of entities."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from affkg.activity import Activity, Episode, Kind
from affkg.ingest.episodes import change_points, episodes
from affkg.ingest.relations.rcc import RCC2, RCC5, RCC5_ON, Codes, rcc2, rcc5, rcc5_on
from affkg.ingest.timeline import FrameClock, Timeline

Rows = NDArray[np.float64]


class EntitySamples(NamedTuple):
    """What was measured of an entity in the frames that show it."""

    id: str
    kind: Kind
    samples: NDArray[np.intp]
    """(n,) ascending samples of the timeline. There is at least one."""
    rows: Rows
    """(n, k) measurements: one row for each sample."""


class Rule(NamedTuple):
    """A calculus, and how to decide it from two entities' rows."""

    calculus: str
    relations: Sequence[str]
    """The first fills the gaps."""
    decide: Callable[[Rows, Rows], Codes]


def thing_pairs(entities: Sequence[EntitySamples]) -> Iterator[tuple[EntitySamples, EntitySamples]]:
    """Yield each pair of objects and surfaces."""
    return combinations([entity for entity in entities if entity.kind in ("object", "surface")], 2)


def contact_pairs(entities: Sequence[EntitySamples]) -> Iterator[tuple[EntitySamples, EntitySamples]]:
    """Yield each hand and head with each object. A body's outline says nothing about contact."""
    parts = [entity for entity in entities if entity.kind in ("hand", "head")]
    return product(parts, [entity for entity in entities if entity.kind == "object"])


def relate(timeline: Timeline, rule: Rule, one: EntitySamples, other: EntitySamples) -> list[Episode]:
    """Return the episodes of a pair. With either hidden, a relation holds if it does before and after."""
    if one.samples[0] > other.samples[-1] or other.samples[0] > one.samples[-1]:
        return []
    at = np.searchsorted(other.samples, one.samples).clip(max=len(other.samples) - 1)
    (both,) = np.nonzero(other.samples[at] == one.samples)
    codes = rule.decide(np.asarray(one.rows.take(both, axis=0)), other.rows.take(at[both], axis=0))
    if not codes.any():
        return []
    changes = np.flatnonzero(np.diff(codes))
    firsts, lasts = np.r_[0, changes + 1], np.r_[changes, len(codes) - 1]
    intervals = np.c_[codes[firsts], one.samples[both[firsts]], one.samples[both[lasts]]]
    return episodes(
        *change_points(timeline, intervals), (None, *rule.relations[1:]), rule.calculus, one.id, other.id
    )


def box_episodes(timeline: Timeline, boxes: Sequence[EntitySamples], *, with_on: bool) -> list[Episode]:
    """Relate things by RCC5, and hands and heads to objects by RCC2."""
    topology = Rule("RCC5", RCC5_ON, rcc5_on) if with_on else Rule("RCC5", RCC5, rcc5)
    contact = Rule("RCC2", RCC2, rcc2)
    return [
        episode
        for rule, pairs in ((topology, thing_pairs(boxes)), (contact, contact_pairs(boxes)))
        for pair in pairs
        for episode in relate(timeline, rule, *pair)
    ]


def from_boxes(activity: Activity) -> Activity:
    """Return the activity as `--relations rcc5` gives it: all that is said follows from its tracks."""
    tracks = [
        (entity, np.array(sorted(entity.track), np.float64)) for entity in activity.entities if entity.track
    ]
    if not tracks:
        return with_relations(activity, "rcc5", [], {})
    frames = np.unique(np.concatenate([rows[:, 0] for _, rows in tracks])).astype(np.int64)
    step = int(np.gcd.reduce(np.diff(frames))) or 1
    clock = FrameClock.of_video(activity.video, int(frames[-1]) + 1)
    timeline = Timeline(np.arange(frames[0], frames[-1] + 1, step), clock)
    boxes = [
        EntitySamples(
            entity.id, entity.kind, np.searchsorted(timeline.indices, rows[:, 0]), rows[:, 1:].copy()
        )
        for entity, rows in tracks
    ]
    return with_relations(activity, "rcc5", box_episodes(timeline, boxes, with_on=True), {})


def with_relations(
    activity: Activity, relations: str, found: list[Episode], types: Mapping[str, str]
) -> Activity:
    """Replace all that an activity says of its entities' relations and shapes."""
    video = activity.video.model_copy(update={"settings": activity.video.settings | {"relations": relations}})
    entities = [
        entity.model_copy(update={"convexity": types.get(entity.id), "size": None, "opening": None})
        for entity in activity.entities
    ]
    found = sorted(found, key=lambda e: (e.start_frame, e.end_frame, e.subject, e.object or ""))
    return activity.model_copy(update={"video": video, "entities": entities, "episodes": found})
