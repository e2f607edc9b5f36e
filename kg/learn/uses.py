"""What a shape's object is used for, however often a hand regrips or a contact flickers."""

from affkg.calculi import MOTION
from affkg.kg.shapes import IT, Shape
from affkg.kg.spatial import Relation

_STRENGTH = {"above": -2, "Adj": -1, "PO": -1, "Cont": 1, "PP": 1, "pushes": 1, "pulls": 1}
_STRENGTH |= {"covers": 4, "near": 4, "kicks": 4, "sits": 4}
"""On its way into a container, a thing is above it, next to it, and may rest on its rim. Others count 0."""
_MANNERS = {
    ("C", "hand", "carried"): 2,
    ("above", "subject", "tilted"): 2,
    ("Sup", "object", "rolling"): 0.5,
    ("Cont", "object", "circling"): 3,
    ("C", "hand", "flying"): 3,
}
"""A relation is another use, of this strength, while a hand's object, or the named end, so moves."""


def use(shape: Shape) -> tuple[str, ...]:
    """Return the strongest relations between the object and its partner, with the manner if that matters."""
    pair = [own for strand in shape.strands if strand.is_partner for own in strand.relations]
    motions = [own for strand in shape.strands for own in strand.relations if own.calculus == MOTION]
    strength: dict[str, float] = {}
    for own in pair:
        if own.object and not own.is_gap:
            name = f"{own.relation}({own.subject},{own.object})"
            strength[name] = _STRENGTH.get(own.relation, 0)
            for motion in motions:
                if (
                    own.overlap(motion) >= (motion.relation != "flying")
                    and (manner := _manner(own, motion)) in _MANNERS
                ):
                    strength[f"{name} {motion.relation}"] = _MANNERS[manner]
    return tuple(sorted(name for name in strength if strength[name] == max(strength.values())))


def _manner(relation: Relation, motion: Relation) -> tuple[str, str, str]:
    if relation.subject == "hand" and motion.subject == IT:
        return relation.relation, relation.subject, motion.relation
    return relation.relation, "subject" if motion.subject == relation.subject else "object", motion.relation
