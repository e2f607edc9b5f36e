"""What a graphlet has beyond the paper's: how its objects move, and a third entity."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator

from affkg.activity import Activity
from affkg.calculi import DYNAMIC, MOTION, MOTIONS
from affkg.kg.spatial import Relation

MOST_MOTIONS = 3
"""The most motion episodes that a graphlet takes of one object, each of another kind."""
_CANDIDATES = 16
"""Of one kind of episode, a long bout considers only so many, or it would cost as much as the recording."""


class Surroundings:
    """An activity's motions, contacts and contents, by object and time."""

    def __init__(self, activity: Activity, held: list[Relation], pause: int) -> None:
        self._pause, self._has_motion = pause, any(own.calculus in DYNAMIC for own in held)
        """An activity of states alone, such as the paper's relations give, has only the paper's graphlets."""
        self._objects = {entity.id for entity in activity.entities if entity.kind == "object"}
        self._series: dict[tuple[str, str], dict[str, list[Relation]]] = defaultdict(
            lambda: defaultdict(list)
        )
        """For an object and a kind of episode: by relation or by other entity, those in order of time."""
        for own in held:
            if own.calculus == MOTION:
                self._series[own.subject, MOTION][own.relation].append(own)
            elif own.object and own.relation == "C":
                self._series[own.object, "C"][own.subject].append(own)
            elif own.object and own.relation == "Cont":
                self._series[own.subject, "content"][own.object].append(own)
                self._series[own.object, "container"][own.subject].append(own)

    def of(self, about: str, partner: str, bout: list[Relation]) -> tuple[str | None, list[Relation]]:
        """Return the third entity of a pair's bout, and the episodes to add to its graphlet."""
        if not self._has_motion:
            return None, []
        added = self._motions(about, bout)
        if about not in self._objects or partner not in self._objects:
            return None, added
        added += self._motions(partner, bout)
        for links in (self._passing(about, partner, bout), self._changing(bout)):
            if link := min(links, default=None):
                return link[0].other(about if about in link[0][4:] else partner), added + list(link)
        moves = {own.subject: own for own in reversed(added)}
        grips = [
            (-touch.overlap(move), touch)
            for thing, move in moves.items()
            for touch in self._during(thing, "C", [move], 0)
        ]
        if not grips:
            return None, added
        _, grip = min(grips)
        return grip.subject, added + [grip] * (grip.object == partner)

    def _motions(self, thing: str, bout: list[Relation]) -> list[Relation]:
        """Return the most telling kinds of motion, each by its episode that has most to do with the bout."""
        found = self._during(thing, MOTION, bout, self._pause)
        gist = [own for own in bout if own.calculus in DYNAMIC] or bout
        best = {own.relation: own for own in sorted(found, key=lambda own: max(map(own.overlap, gist)))}
        if len(best) > 1:
            best.pop("moving", None)
        order = sorted(best, key=lambda name: (MOTIONS.index(name) if name in MOTIONS else -1, name))
        return [best[name] for name in order[:MOST_MOTIONS]]

    def _passing(self, one: str, other: str, bout: list[Relation]) -> Iterator[tuple[Relation, ...]]:
        """Yield the two containments of whatever goes from one of the pair into the other during the bout."""
        for source, target in ((one, other), (other, one)):
            for left in (
                self._during(source, "content", bout, 0) if (target, "content") in self._series else ()
            ):
                if left.object != target and any(own.start <= left.stop <= own.stop for own in bout):
                    yield from ((left, own) for own in self._moves(left) if own.subject == target)

    def _changing(self, bout: list[Relation]) -> Iterator[tuple[Relation, ...]]:
        """Where one of the pair contains the other, yield its containment just before or after."""
        for own in bout:
            if own.relation == "Cont":
                yield from ((next_,) for next_ in self._moves(own))

    def _moves(self, inside: Relation) -> Iterator[Relation]:
        """Yield the containments by others that end as this one starts, or start as it ends."""
        for own in self._during(inside.object, "container", [inside], self._pause):
            gaps = own.start - inside.stop, inside.start - own.stop
            if own.subject != inside.subject and min(map(abs, gaps)) <= self._pause:
                yield own

    def _during(self, thing: str, kind: str, bout: list[Relation], margin: int) -> list[Relation]:
        """Return a thing's episodes of a kind that overlap a bout, or come within a margin of it."""
        start, stop = min(own.start for own in bout) - margin, max(own.stop for own in bout) + margin
        found = []
        for series in self._series.get((thing, kind), {}).values():
            first = bisect_right(series, start, key=lambda own: own.stop)
            last = bisect_left(series, stop, key=lambda own: own.start)
            found += series[first : min(last, first + _CANDIDATES)]
        return found
