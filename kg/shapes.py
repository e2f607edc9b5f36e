"""Shapes: graphlets without their entities' names and their times.

The Allen relations of all pairs of intervals say exactly in which order their ends come. So the ranks of
the ends are a canonical form of the temporal layer, and no search for an isomorphism is needed.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from affkg.calculi import BODY_PARTS, CALCULI, DYNAMIC, sentence
from affkg.kg.graphlets import Graphlet
from affkg.kg.spatial import Relation
from affkg.kg.strokes import Stroke

IT = "it"
"""The role of the object that a graphlet is about."""
PARTNER, THIRD = "partner", "third"
"""The roles of other objects. That of a body part is its kind."""
_interned_relation = lru_cache(2**14)(Relation)
"""Thousands of shapes are made of the same few relations."""


class Strand(NamedTuple):
    """All that holds of one other entity: with the object, with the partner, and by itself."""

    is_partner: bool
    role: str
    """Empty for the object alone."""
    relations: tuple[Relation, ...]
    """With roles for names, and ranks for frames."""


@dataclass(frozen=True)
class Shape:
    """What graphlets share when they differ only in which entities and times they concern."""

    strands: tuple[Strand, ...]
    stroke: Stroke | None = None
    """With a role for its mover."""

    @classmethod
    def of(cls, graphlet: Graphlet, kinds: Mapping[str, str]) -> Shape:
        """Return a graphlet's shape, given the kind of each entity."""
        about, partner = graphlet.about, graphlet.partner
        rank = _ranks(graphlet.relations)
        roles, strands = {"": "", about: IT}, defaultdict(list)
        for start, stop, calculus, name, subject, target in graphlet.relations:
            if subject == about and target and name in CALCULI[calculus].symmetric:
                subject, target = target, subject
            other = (
                target if subject == about or (subject == partner and target not in ("", about)) else subject
            )
            for end in (subject, target):
                if end not in roles:
                    roles[end] = (
                        kinds[end] if kinds[end] in BODY_PARTS else PARTNER if end == partner else THIRD
                    )
            strands[other].append(
                _interned_relation(rank[start], rank[stop], calculus, name, roles[subject], roles[target])
            )
        shape = _sorted([(other == partner, roles[other], relations) for other, relations in strands.items()])
        stroke = graphlet.stroke
        return cls(shape.strands, stroke._replace(mover=roles[stroke.mover])) if stroke else shape

    @classmethod
    def parse(cls, structure: str) -> Shape:
        """Return the shape that has this `structure`."""
        strands = json.loads(structure)
        stroke = Stroke(**strands.pop()) if isinstance(strands[-1], dict) else None
        return cls(
            tuple(
                Strand(is_partner, role, tuple(_interned_relation(*row) for row in rows))
                for is_partner, role, rows in strands
            ),
            stroke,
        )

    @property
    def static(self) -> Shape:
        """The shape as the paper has it: with no motion, and nothing of a third entity but its contacts.

        A pair that is in no state at all has no graphlet in the paper, and keeps its shape.
        """
        strands = [
            (is_partner, role, list(filter(_is_state_of_object, relations)))
            for is_partner, role, relations in self.strands
            if role != THIRD
        ]
        if not any(is_partner and relations for is_partner, _, relations in strands):
            return Shape(self.strands)
        rank = _ranks([state for *_, relations in strands for state in relations])
        return _sorted(
            (
                is_partner,
                role,
                [_interned_relation(rank[state.start], rank[state.stop], *state[2:]) for state in relations],
            )
            for is_partner, role, relations in strands
            if relations
        )

    @cached_property
    def structure(self) -> str:
        """The canonical text, as it is stored: a list of the strands, and then any stroke as an object."""
        return json.dumps(
            [*self.strands, *([self.stroke._asdict()] if self.stroke else [])], separators=(",", ":")
        )

    @cached_property
    def summary(self) -> str:
        """What happens, in words and in order of time."""
        episodes = sorted(
            episode for strand in self.strands for episode in strand.relations if not episode.is_gap
        )
        clauses = [
            sentence(episode.calculus, episode.relation, episode.subject, episode.object or None)
            for episode in episodes
        ]
        if self.stroke and self.stroke.phrase:
            clauses.append(f"{self.stroke.mover} {self.stroke.phrase}")
        return ", ".join(clauses)


def _is_state_of_object(relation: Relation) -> bool:
    return relation.calculus not in DYNAMIC and IT in (relation.subject, relation.object)


def _ranks(relations: Iterable[Relation]) -> dict[int, int]:
    """Return the place in time of each frame at which one of the relations starts or stops."""
    edges = sorted({edge for relation in relations for edge in relation[:2]})
    return {edge: place for place, edge in enumerate(edges)}


def _sorted(strands: Iterable[tuple[bool, str, list[Relation]]]) -> Shape:
    return _interned_shape(
        tuple(
            sorted([(is_partner, role, tuple(sorted(relations))) for is_partner, role, relations in strands])
        )
    )


@lru_cache(2**12)
def _interned_shape(strands: tuple[tuple[bool, str, tuple[Relation, ...]], ...]) -> Shape:
    """Return one object for a shape that recurs, so that its texts are written once."""
    return Shape(tuple(map(Strand._make, strands)))
