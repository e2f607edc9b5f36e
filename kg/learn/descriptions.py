"""A shape's use in one sentence, such as "A hand touches it while it is carried and tilted."."""

from collections import defaultdict
from itertools import groupby

from affkg.calculi import CALCULI, needless
from affkg.kg.learn.subgraphs import OVERLAPPING, weighted_episodes
from affkg.kg.shapes import IT, PARTNER, Shape
from affkg.kg.spatial import Relation
from affkg.kg.surroundings import is_custom


def describe(shape: Shape) -> str:
    """Say what holds between the object, "it", and its partner, and what either does meanwhile."""
    episodes = [
        one.relation
        for one in weighted_episodes(shape)
        if one.concurrence >= OVERLAPPING and not one.is_context
    ]
    implied = needless((one.relation, one.subject, one.object or None) for one in episodes)
    introduced: set[str] = set()

    def name(role: str) -> str:
        if role == IT:
            return role
        first = role not in introduced
        introduced.add(role)
        if role == PARTNER:
            return "another thing" if first else "that thing"
        return f"{'a' if first else 'the'} {role}"

    verbs: dict[tuple[str, str], list[str]] = defaultdict(list)
    motions: dict[str, list[str]] = defaultdict(list)
    for one in episodes:
        if one.object:
            verbs[one.subject, one.object].append(CALCULI[one.calculus].verbs[one.relation])
        elif not is_custom(one) and (one.relation, one.subject, None) not in implied:
            motions[one.subject].append(one.relation)
    doings = {role: [f"is {_listed(found)}"] for role, found in motions.items()}
    if shape.stroke and shape.stroke.phrase:
        doings.setdefault(shape.stroke.mover, []).append(shape.stroke.phrase)
    text = _listed([f"{name(one)} {_listed(found)} {name(other)}" for (one, other), found in verbs.items()])
    if doings:
        text += " while " + _listed([f"{name(role)} {' and '.join(found)}" for role, found in doings.items()])
    return f"{text[0].upper()}{text[1:]}{_sequence(episodes)}."


def _sequence(episodes: list[Relation]) -> str:
    names = [name for name, _ in groupby(one.relation for one in episodes if is_custom(one))]
    return ", during " + ", then ".join(f'"{name}"' for name in names) if names else ""


def _listed(items: list[str]) -> str:
    *others, last = dict.fromkeys(items)
    return f"{', '.join(others)} and {last}" if others else last
