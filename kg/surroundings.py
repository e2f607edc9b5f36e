"""What a graphlet has beyond the paper's: how its objects move, and a third entity."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator

from affkg.activity import Activity
from affkg.calculi import CALCULI, DYNAMIC, MOTION, MOTIONS
from affkg.kg.pauses import PauseLimit
from affkg.kg.spatial import Relation

MOST_MOTIONS = 3
"""The most motion episodes that a graphlet takes of one object, each of another kind."""
MOST_CUSTOM = 12
"""The most episodes of a user's own that a graphlet takes of one entity."""
_CANDIDATES = 16
"""Of one kind of episode, a long bout considers only so many, or it would cost as much as the recording."""


def is_custom(relation: Relation) -> bool:
    """Tell whether an episode is a user's own: about one entity, and no motion that affkg finds."""
    return not relation.object and not (relation.calculus == MOTION and relation.relation in MOTIONS)


class Surroundings:
    """An index of an activity's motions, contacts and containments, by object and time."""

    def __init__(self, activity: Activity, relations: list[Relation], pause: PauseLimit) -> None:
        self._pause = pause
        self._has_motion = any(relation.calculus in DYNAMIC for relation in relations)
        """An activity of states alone, such as the paper's relations give, has only the paper's graphlets."""
        self._objects = {entity.id for entity in activity.entities if entity.kind == "object"}
        self._surfaces = {entity.id for entity in activity.entities if entity.kind == "surface"}
        self._series: dict[tuple[str, str], dict[str, list[Relation]]] = defaultdict(
            lambda: defaultdict(list)
        )
        """For an object and a kind of episode: by relation or by other entity, those in order of time."""
        for relation in relations:
            if relation.object and not CALCULI[relation.calculus].body_parts:
                for end in (relation.subject, relation.object):
                    self._series[end, "meeting"][repr(relation[2:])].append(relation)
            if is_custom(relation):
                self._series[relation.subject, "custom"][repr(relation[2:])].append(relation)
            elif relation.calculus == MOTION:
                self._series[relation.subject, MOTION][relation.relation].append(relation)
            elif relation.object and relation.relation == "C":
                self._series[relation.object, "C"][relation.subject].append(relation)
            elif relation.object and relation.relation == "Cont":
                self._series[relation.subject, "content"][relation.object].append(relation)
                self._series[relation.object, "container"][relation.subject].append(relation)

    def of(self, about: str, partner: str, bout: list[Relation]) -> tuple[str | None, list[Relation]]:
        """Return the third entity of a pair's bout, and the episodes to add to its graphlet."""
        third, added = self._motion_and_third(about, partner, bout) if self._has_motion else (None, [])
        if self._surfaces.isdisjoint((about, partner)):
            added += sorted(self._during(partner, "custom", bout))[:MOST_CUSTOM]
        return third, added

    def meetings(self, thing: str, bout: list[Relation]) -> list[Relation]:
        """Return a thing's episodes with other things and surfaces that overlap a bout."""
        return self._during(thing, "meeting", bout)

    def _motion_and_third(
        self, about: str, partner: str, bout: list[Relation]
    ) -> tuple[str | None, list[Relation]]:
        added = self._motions(about, bout)
        if about not in self._objects or partner not in self._objects:
            return None, added
        added += self._motions(partner, bout)
        for links in (self._transfers(about, partner, bout), self._container_changes(bout)):
            if link := min(links, default=None):
                return link[0].other(about if about in link[0][4:] else partner), added + list(link)
        moves = {motion.subject: motion for motion in reversed(added)}
        grips = [
            (-touch.overlap(move), touch)
            for thing, move in moves.items()
            for touch in self._during(thing, "C", [move])
        ]
        if not grips:
            return None, added
        _, grip = min(grips)
        return grip.subject, added + [grip] * (grip.object == partner)

    def _motions(self, thing: str, bout: list[Relation]) -> list[Relation]:
        """Return the most specific kinds of motion, each by its episode that overlaps the bout most."""
        events = [relation for relation in bout if relation.calculus in DYNAMIC] or bout
        found = self._during(thing, MOTION, bout, or_near=True)
        found.sort(key=lambda motion: max(map(motion.overlap, events)))
        best = {motion.relation: motion for motion in found}
        if len(best) > 1:
            best.pop("moving", None)
        order = sorted(best, key=MOTIONS.index)
        return [best[name] for name in order[:MOST_MOTIONS]]

    def _transfers(self, one: str, other: str, bout: list[Relation]) -> Iterator[tuple[Relation, ...]]:
        """Yield the two containments of whatever goes from one of the pair into the other during the bout."""
        for source, target in ((one, other), (other, one)):
            for left in self._during(source, "content", bout) if (target, "content") in self._series else ():
                if left.object != target and any(member.start <= left.stop <= member.stop for member in bout):
                    entries = self._adjacent_containments(left)
                    yield from ((left, entered) for entered in entries if entered.subject == target)

    def _container_changes(self, bout: list[Relation]) -> Iterator[tuple[Relation, ...]]:
        """Where one of the pair contains the other, yield its containment just before or after."""
        for relation in bout:
            if relation.relation == "Cont":
                yield from ((adjacent,) for adjacent in self._adjacent_containments(relation))

    def _adjacent_containments(self, inside: Relation) -> Iterator[Relation]:
        """Yield the containments by others that end as this one starts, or start as it ends."""
        for other in self._during(inside.object, "container", [inside], or_near=True):
            edges = sorted((inside.stop, other.start)), sorted((other.stop, inside.start))
            if other.subject != inside.subject and any(self._pause.joins(*pair) for pair in edges):
                yield other

    def _during(self, thing: str, kind: str, bout: list[Relation], or_near: bool = False) -> list[Relation]:
        """Return a thing's episodes of a kind that overlap a bout, `or_near` it by less than a pause."""
        start, stop = min(member.start for member in bout), max(member.stop for member in bout)
        if or_near:
            start = min(start, self._pause.earliest_stop(start))
            stop = max(stop, self._pause.latest_start(stop))
        found = []
        for series in self._series.get((thing, kind), {}).values():
            first = bisect_right(series, start, key=lambda relation: relation.stop)
            last = bisect_left(series, stop, key=lambda relation: relation.start)
            found += series[first : min(last, first + _CANDIDATES)]
        return found
