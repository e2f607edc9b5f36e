"""Shapes: graphlets without their entities' names and their times.

The Allen relations of all pairs of intervals say exactly in which order their ends come. So the ranks of
the ends are a canonical form of the temporal layer, and no search for an isomorphism is needed.
"""

import json
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from affkg.calculi import BODY_PARTS, CALCULI, sentence
from affkg.kg.graphlets import Graphlet
from affkg.kg.spatial import Relation

IT = "it"
"""The role of the object that a graphlet is about."""


class Strand(NamedTuple):
    """All that holds between the object and one other entity."""

    is_partner: bool
    role: str
    """`partner` for an object, the kind of a body part, or empty for the object alone."""
    relations: tuple[Relation, ...]
    """With roles for names, and ranks for frames."""


@dataclass(frozen=True)
class Shape:
    """What graphlets share when they differ only in which entities and times they concern."""

    strands: tuple[Strand, ...]

    @classmethod
    def of(cls, graphlet: Graphlet, kinds: Mapping[str, str]) -> "Shape":
        """Return a graphlet's shape, given the kind of each entity."""
        edges = sorted({edge for relation in graphlet.relations for edge in relation[:2]})
        rank = {edge: place for place, edge in enumerate(edges)}
        strands = defaultdict(list)
        for relation in graphlet.relations:
            other = relation.other(graphlet.about)
            role = other and (kinds[other] if kinds[other] in BODY_PARTS else "partner")
            symmetric = other and relation.relation in CALCULI[relation.calculus].symmetric
            ends = (IT, role) if relation.subject == graphlet.about and not symmetric else (role, IT)
            strands[other, role].append(
                Relation(
                    rank[relation.start], rank[relation.stop], relation.calculus, relation.relation, *ends
                )
            )
        found = (
            Strand(other == graphlet.partner, role, tuple(sorted(own)))
            for (other, role), own in strands.items()
        )
        return cls(tuple(sorted(found)))

    @classmethod
    def parse(cls, structure: str) -> "Shape":
        """Return the shape that has this `structure`."""
        return cls(
            tuple(
                Strand(is_partner, role, tuple(Relation(*row) for row in rows))
                for is_partner, role, rows in json.loads(structure)
            )
        )

    @property
    def structure(self) -> str:
        """The canonical text, as it is stored."""
        return json.dumps(self.strands, separators=(",", ":"))

    @property
    def summary(self) -> str:
        """What happens, in words and in order of time."""
        held = sorted(own for strand in self.strands for own in strand.relations if not own.is_gap)
        return ", ".join(
            sentence(own.calculus, own.relation, own.subject, own.object or None) for own in held
        )
