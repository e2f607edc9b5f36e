"""What a shape's object is used for, however often a hand regrips or a contact flickers."""

from affkg.calculi import MOTION
from affkg.kg.shapes import IT, Shape
from affkg.kg.spatial import Relation

_PRIORITY = {"above": -2, "Adj": -1, "PO": -1, "Cont": 1, "PP": 1, "pushes": 1, "pulls": 1}
_PRIORITY |= {"covers": 4, "near": 4, "kicks": 4, "sits": 4}
"""On its way into a container, a thing is above it, next to it, and may rest on its rim. Others count 0."""
_PRIORITY_WITH_MOTION = {
    ("C", "hand", "carried"): 2,
    ("above", "subject", "tilted"): 2,
    ("Sup", "object", "rolling"): 0.5,
    ("Cont", "object", "circling"): 3,
    ("C", "hand", "flying"): 3,
}
"""By (relation, the end that moves, its motion). `hand` stands for the object that a hand touches."""


def dominant_relations(shape: Shape) -> tuple[str, ...]:
    """Return the relations of highest priority between the object and its partner.

    An example is `("C(hand,it) carried",)`: a motion is added where it makes another use of the relation.
    """
    pair = [relation for strand in shape.strands if strand.is_partner for relation in strand.relations]
    motions = [found for strand in shape.strands for found in strand.relations if found.calculus == MOTION]
    priority: dict[str, float] = {}
    for relation in pair:
        if relation.object and not relation.is_gap:
            name = f"{relation.relation}({relation.subject},{relation.object})"
            priority[name] = _PRIORITY.get(relation.relation, 0)
            for motion in motions:
                min_overlap = 0 if motion.relation == "flying" else 1  # a throw begins as the contact ends
                key = _motion_key(relation, motion)
                if relation.overlap(motion) >= min_overlap and key in _PRIORITY_WITH_MOTION:
                    priority[f"{name} {motion.relation}"] = _PRIORITY_WITH_MOTION[key]
    return tuple(sorted(name for name in priority if priority[name] == max(priority.values())))


def _motion_key(relation: Relation, motion: Relation) -> tuple[str, str, str]:
    if relation.subject == "hand" and motion.subject == IT:
        return relation.relation, relation.subject, motion.relation
    return relation.relation, "subject" if motion.subject == relation.subject else "object", motion.relation
