"""The vocabulary of relations between two entities."""

from collections.abc import Iterable
from dataclasses import dataclass, field

BODY_PARTS = frozenset({"hand", "head", "body"})


@dataclass(frozen=True)
class Calculus:
    """A set of qualitative spatial relations."""

    verbs: dict[str, str]
    """Each relation as it is stored, with the words that go between its subject and its object."""
    gap: str | None
    """The relation that holds while no other does. None where the relations are events, not states."""
    symmetric: frozenset[str]
    body_parts: int
    """How many of the two entities are body parts."""
    inverses: dict[str, str] = field(default_factory=dict)
    """Relations that are stored as another, with subject and object swapped."""

    @property
    def relations(self) -> list[str]:
        """Every relation that an activity may use."""
        return [*self.verbs, *self.inverses]


CALCULI = {
    "DiSR": Calculus(
        verbs={"Sup": "supports", "Cont": "contains", "Adj": "is next to", "NI": "is apart from"},
        gap="NI",
        symmetric=frozenset({"Adj", "NI"}),
        body_parts=0,
        inverses={"Supi": "Sup", "Conti": "Cont"},
    ),
    "RCC5": Calculus(
        verbs={
            "PO": "overlaps",
            "PP": "is within",
            "EQ": "coincides with",
            "On": "is on",
            "DR": "is clear of",
        },
        gap="DR",
        symmetric=frozenset({"PO", "EQ", "DR"}),
        body_parts=0,
        inverses={"PPi": "PP", "Oni": "On"},
    ),
    "RCC2": Calculus(
        verbs={"C": "touches", "DC": "is off"},
        gap="DC",
        symmetric=frozenset({"C", "DC"}),
        body_parts=1,
    ),
    "transit": Calculus(
        verbs={"above": "is above", "covers": "covers"}, gap=None, symmetric=frozenset(), body_parts=0
    ),
    "action": Calculus(
        verbs={"pushes": "pushes", "pulls": "pulls", "kicks": "kicks", "sits": "sits on", "near": "is near"},
        gap=None,
        symmetric=frozenset(),
        body_parts=1,
    ),
}

MOTION = "motion"
"""The calculus of what one object does."""
MOTIONS = (
    "opening",
    "closing",
    "wiping",
    "tilted",
    "circling",
    "flying",
    "rolling",
    "carried",
    "falling",
    "sliding",
    "moving",
)
"""Its relations that affkg finds, the most telling first."""
DYNAMIC = frozenset({MOTION, *(name for name, calculus in CALCULI.items() if calculus.gap is None)})
"""The calculi that Toumpa and Cohn's method lacks."""
_IMPLIED_BY = {
    "moving": {"carried", "sliding", "rolling", "falling", "flying", "circling", "wiping"},
    "sliding": {"pushes", "pulls", "kicks", "wiping"},
    "falling": {"flying"},
}


def needless(facts: Iterable[tuple[str, str, str | None]]) -> set[tuple[str, str, None]]:
    """Of `(relation, subject, object)`, return the motions that others of the same object say better."""
    known = {(relation, target or subject) for relation, subject, target in facts}
    return {
        (relation, thing, None)
        for relation, thing in known
        if any((other, thing) in known for other in _IMPLIED_BY.get(relation, ()))
    }


def sentence(calculus: str, relation: str, subject: str, target: str | None) -> str:
    """Put a stored relation into words, such as "bin contains toy"."""
    if target is None:
        return f"{subject} is {relation}"
    return f"{subject} {CALCULI[calculus].verbs[relation]} {target}"
