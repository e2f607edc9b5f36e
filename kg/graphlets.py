"""Activity graphlets (Toumpa and Cohn, section 3.1), cut so that their size is bounded.

States alone decide where the cuts fall, as in the paper. Motion and a third entity are then added.
A bout is a run of relations with no long pause in it.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from affkg.activity import Activity
from affkg.calculi import BODY_PARTS, DYNAMIC
from affkg.kg.pauses import PauseLimit
from affkg.kg.spatial import Relation, gaps_beside
from affkg.kg.strokes import Stroke, StrokeMeter
from affkg.kg.surroundings import MOST_CUSTOM, Surroundings, is_custom

PAUSE_S = 2.0
"""Episodes that are further apart than this belong to different interactions."""
LONGEST_BOUT = 4
"""The most episodes that a graphlet takes from its pair, and again from the object's contacts."""


@dataclass(frozen=True)
class Graphlet:
    """One object's interaction with one other entity, and the body parts that touch it meanwhile."""

    about: str
    partner: str
    relations: tuple[Relation, ...]
    """In order of time, with the gaps beside them."""
    third: str | None = None
    """Of two objects: what passes from one into the other, or else the body part that has one of them."""
    stroke: Stroke | None = None


def graphlets(activity: Activity, relations: list[Relation]) -> list[Graphlet]:
    """Cut the activity's `spatial.relations`, which are in order of time, into graphlets."""
    body_parts = {entity.id for entity in activity.entities if entity.kind in BODY_PARTS}
    pause = PauseLimit(activity.video, PAUSE_S)
    gaps = gaps_beside(activity, relations)
    surroundings = Surroundings(activity, relations, pause)
    meter = StrokeMeter(activity.video, activity.entities)

    pairs: dict[str, dict[str, list[Relation]]] = defaultdict(lambda: defaultdict(list))
    contexts = defaultdict(list)  # an object's contacts, and a user's relations about it alone
    for relation in relations:
        for about in {relation.subject, relation.object} - body_parts - {""}:
            other = relation.other(about)
            if other:
                pairs[about][other].append(relation)
            if is_custom(relation) or (other in body_parts and relation.calculus not in DYNAMIC):
                contexts[about].append(relation)

    found = []
    for about, partners in sorted(pairs.items()):
        interactions = sorted(one for pair in partners.values() for one in _interactions(pair, pause))
        bouts = [bout for bout, _ in interactions]
        for (bout, events), nearby in zip(interactions, _nearby(bouts, contexts[about], pause), strict=True):
            partner = bout[0].other(about)
            context = [relation for relation in nearby if relation.other(about) != partner]
            third, added = surroundings.of(about, partner, bout + events)
            meetings = surroundings.meetings(about, bout) if partner in body_parts else []
            stroke = meter.stroke(about, partner, bout + events, meetings)
            for extra in _context_bouts(context, pause, is_held=partner in body_parts) or [[]]:
                members = {member for state in bout + extra for member in (state, *gaps.get(state, ()))}
                included = tuple(sorted({*members, *events, *added}))
                found.append(Graphlet(about, partner, included, third, stroke))
    return found


def _interactions(
    relations: list[Relation], pause: PauseLimit
) -> list[tuple[list[Relation], list[Relation]]]:
    """Split a pair's relations into bouts of states, each with the longest event of every kind near it.

    Events that are near no state form bouts of their own.
    """
    bouts = _bouts([state for state in relations if state.calculus not in DYNAMIC], pause)
    starts, alone = [bout[0].start for bout in bouts], []
    joined: list[list[Relation]] = [[] for _ in bouts]
    for event in (relation for relation in relations if relation.calculus in DYNAMIC):
        after = bisect_left(starts, event.start)
        overlaps = [
            (event.overlap(state), index)
            for index in (after - 1, after)
            if 0 <= index < len(bouts)
            for state in bouts[index]
            if pause.joins(min(event.stop, state.stop), max(event.start, state.start))
        ]
        if overlaps:
            joined[max(overlaps, key=lambda overlap: overlap[0])[1]].append(event)
        else:
            alone.append(event)
    for events in joined:
        by_length = sorted(events, key=lambda event: event.stop - event.start)
        events[:] = {event[2:]: event for event in by_length}.values()
    return [*zip(bouts, joined, strict=True), *((bout, []) for bout in _bouts(alone, pause))]


def _bouts(relations: list[Relation], pause: PauseLimit) -> list[list[Relation]]:
    """Split relations, which are in order of time, at pauses and at the size limit."""
    bouts: list[list[Relation]] = []
    for relation in relations:
        last = bouts[-1] if bouts else []
        if 0 < len(last) < LONGEST_BOUT and pause.joins(max(member.stop for member in last), relation.start):
            last.append(relation)
        else:
            bouts.append([relation])
    return bouts


def _context_bouts(relations: list[Relation], pause: PauseLimit, is_held: bool) -> list[list[Relation]]:
    """As `_bouts`, but a user's episodes have a limit of their own, and no pause parts those of one hold."""
    bouts: list[list[Relation]] = []
    for relation in relations:
        last, custom = bouts[-1] if bouts else [], is_custom(relation)
        alike = sum(is_custom(member) == custom for member in last)
        joins = last and ((is_held and custom) or pause.joins(max(one.stop for one in last), relation.start))
        if joins and alike < (MOST_CUSTOM if custom else LONGEST_BOUT):
            last.append(relation)
        else:
            bouts.append([relation])
    return bouts


def _nearby(
    bouts: list[list[Relation]], relations: list[Relation], pause: PauseLimit
) -> Iterator[list[Relation]]:
    """Yield, for each bout in order of time, the relations within a pause of it, in one sweep."""
    starts = [relation.start for relation in relations]
    lasting: list[Relation] = []
    passed = 0
    for bout in bouts:
        earliest = pause.earliest_stop(bout[0].start)
        latest = pause.latest_start(max(member.stop for member in bout))
        reached = bisect_left(starts, min(earliest, bout[0].start))
        lasting = [relation for relation in lasting + relations[passed:reached] if relation.stop >= earliest]
        passed = reached
        yield lasting + relations[reached : bisect_right(starts, latest)]
