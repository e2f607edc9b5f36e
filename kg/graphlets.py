"""Activity graphlets (Toumpa and Cohn, section 3.1), cut so that their size is bounded.

States alone decide where the cuts fall, as in the paper. Motion and a third entity are then added.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from affkg.activity import Activity
from affkg.calculi import BODY_PARTS, DYNAMIC
from affkg.kg.spatial import Relation, gaps_beside
from affkg.kg.surroundings import Surroundings

PAUSE_S = 2.0
"""Episodes that are further apart than this belong to different interactions."""
LONGEST_BOUT = 4
"""The most episodes that a graphlet takes from its pair, and again from the object's other doings."""


@dataclass(frozen=True)
class Graphlet:
    """One object's interaction with one other entity, and the body parts that touch it meanwhile."""

    about: str
    partner: str
    relations: tuple[Relation, ...]
    """In order of time, with the gaps beside them."""
    third: str | None = None
    """Of two objects: what passes from one into the other, or else the body part that has one of them."""


def graphlets(activity: Activity, held: list[Relation]) -> list[Graphlet]:
    """Cut `held`, the activity's `spatial.relations`, into graphlets."""
    parts = {entity.id for entity in activity.entities if entity.kind in BODY_PARTS}
    pause = round(PAUSE_S * activity.video.fps)
    beside = gaps_beside(activity, held)
    around = Surroundings(activity, held, pause)

    pairs: dict[str, dict[str, list[Relation]]] = defaultdict(lambda: defaultdict(list))
    doings = defaultdict(list)  # an object's contacts, and the user's own relations about it alone
    for relation in held:
        for about in {relation.subject, relation.object} - parts - {""}:
            other = relation.other(about)
            if other:
                pairs[about][other].append(relation)
            if (not other or other in parts) and relation.calculus not in DYNAMIC:
                doings[about].append(relation)

    found = []
    for about, partners in sorted(pairs.items()):
        cut = sorted(one for own in partners.values() for one in _interactions(own, pause))
        bouts = [bout for bout, _ in cut]
        for (bout, events), nearby in zip(cut, _nearby(bouts, doings[about], pause), strict=True):
            partner = bout[0].other(about)
            context = [relation for relation in nearby if relation.other(about) != partner]
            third, added = around.of(about, partner, bout + events)
            for extra in _bouts(context, pause) or [[]]:
                members = {member for own in bout + extra for member in (own, *beside.get(own, ()))}
                found.append(Graphlet(about, partner, tuple(sorted({*members, *events, *added})), third))
    return found


def _interactions(relations: list[Relation], pause: int) -> list[tuple[list[Relation], list[Relation]]]:
    """Split a pair's relations into bouts of states, each with the longest event of every kind near it.

    Events that are near no state form bouts of their own.
    """
    bouts = _bouts([own for own in relations if own.calculus not in DYNAMIC], pause)
    starts, alone = [bout[0].start for bout in bouts], []
    joined: list[list[Relation]] = [[] for _ in bouts]
    for event in (own for own in relations if own.calculus in DYNAMIC):
        after = bisect_left(starts, event.start)
        nearness = {
            place: max(map(event.overlap, bouts[place]))
            for place in (after - 1, after)
            if 0 <= place < len(bouts)
        }
        nearest = max(nearness, key=nearness.__getitem__, default=None)
        if nearest is None or nearness[nearest] < -pause:
            alone.append(event)
        else:
            joined[nearest].append(event)
    for events in joined:
        events[:] = {own[2:]: own for own in sorted(events, key=lambda own: own.stop - own.start)}.values()
    return [*zip(bouts, joined, strict=True), *((bout, []) for bout in _bouts(alone, pause))]


def _bouts(relations: list[Relation], pause: int) -> list[list[Relation]]:
    """Split relations, which are in order of time, at pauses and at the size limit."""
    bouts: list[list[Relation]] = []
    for relation in relations:
        last = bouts[-1] if bouts else []
        if 0 < len(last) < LONGEST_BOUT and relation.start <= max(member.stop for member in last) + pause:
            last.append(relation)
        else:
            bouts.append([relation])
    return bouts


def _nearby(bouts: list[list[Relation]], relations: list[Relation], pause: int) -> Iterator[list[Relation]]:
    """Yield, for each bout in order of time, the relations within a pause of it, in one sweep."""
    starts = [relation.start for relation in relations]
    lasting: list[Relation] = []
    passed = 0
    for bout in bouts:
        start, stop = bout[0].start - pause, max(member.stop for member in bout) + pause
        reached = bisect_left(starts, start)
        lasting = [relation for relation in lasting + relations[passed:reached] if relation.stop >= start]
        passed = reached
        yield lasting + relations[reached : bisect_left(starts, stop + 1)]
