"""The tree as the nodes that are stored: ids that stay where the members do, and names."""

from collections import Counter
from collections.abc import Iterable
from itertools import count

from affkg.kg.database.graph import Row
from affkg.kg.ids import digest
from affkg.kg.learn.descent import Vectors
from affkg.kg.learn.hierarchy import Branch
from affkg.kg.shapes import Shape


def size(shape: Row) -> int:
    """Return how many graphlets have a shape, given its row of `read_shapes`."""
    return sum(use["graphlets"] for use in shape["uses"])


def describe(tree: list[Branch], shapes: list[Row], vectors: Vectors) -> list[Row]:
    """Return each branch's properties. `shapes` are the rows of `read_shapes`, as the last run left them."""
    inherited = _inherited_ids(tree, shapes)
    taken = set(inherited.values())
    clusters: list[Row] = []
    shown: list[Counter[str]] = []
    everywhere = _votes(shapes)
    for index, branch in enumerate(tree):
        own, parts = [shapes[place] for place in branch.members], [clusters[part] for part in branch.parts]
        total = sum(map(size, own)) + sum(part["size"] for part in parts)
        votes: Counter[str] = sum((shown[part] for part in branch.parts), _votes(own))
        content = [shape["id"] for shape in own] + sorted(part["id"] for part in parts)
        fresh = (f"cluster:{digest(content, attempt)}" for attempt in count())
        shows, label = _telling(votes, total, everywhere), _label(own)
        clusters.append(
            {
                "id": inherited.get(index) or next(id_ for id_ in fresh if id_ not in taken),
                "name": label or shows,
                "label": label,
                "shows": shows,
                "size": total,
                "leaf": not parts,
                "distance": branch.distance,
            }
            | (_extent(own, vectors[branch.members]) if own else {})
        )
        shown.append(votes)
    return clusters


def _votes(shapes: list[Row]) -> Counter[str]:
    uses = (use for shape in shapes for use in shape["uses"])
    return _tally((name, use["graphlets"]) for use in uses for name in set(use["names"]))


def _telling(votes: Counter[str], total: int, everywhere: Counter[str]) -> str | None:
    """Of the names that most members show, return the one that is most the cluster's own.

    Every stirred bowl also contains its spoon, but so do bowls in other clusters.
    """
    common = sorted(name for name in votes if 2 * votes[name] > total)
    return max(common, key=lambda name: votes[name] ** 2 / everywhere[name], default=None)


def _inherited_ids(tree: list[Branch], shapes: list[Row]) -> dict[int, str]:
    """Hand each earlier cluster's id to the branch that shares most graphlets with it, if that has none."""
    shared = _tally(
        ((index, shapes[place]["cluster"]), size(shapes[place]))
        for index, branch in enumerate(tree)
        for place in branch.members
        if shapes[place]["cluster"]
    )
    heirs: dict[int, str] = {}
    given = set()
    for (index, id_), _ in shared.most_common():
        if index not in heirs and id_ not in given:
            heirs[index] = id_
            given.add(id_)
    return heirs


def _label(members: list[Row]) -> str | None:
    """Return the user's name that most of the members bear. Those that had no cluster yet have no say."""
    votes = _tally((shape["label"] or "", size(shape)) for shape in members if shape["cluster"])
    return _majority(votes, votes.total()) or None


def _extent(members: list[Row], vectors: Vectors) -> Row:
    """One minus a vector's product with `centre` is its mean distance to the members."""
    centre = vectors.mean(axis=0)
    return {
        "summary": Shape.parse(max(members, key=size)["structure"]).summary,
        "centre": centre.tolist(),
        "radius": float(1 - (vectors @ centre).min()),
    }


def _majority(votes: Counter[str], total: int) -> str | None:
    best = max(sorted(votes), key=votes.__getitem__, default="")
    return best if 2 * votes[best] > total else None


def _tally[Key](votes: Iterable[tuple[Key, int]]) -> Counter[Key]:
    tally: Counter[Key] = Counter()
    for key, weight in votes:
        tally[key] += weight
    return tally
