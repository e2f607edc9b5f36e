"""The cluster tree as the nodes that are stored, with their names and with ids that last from run to run."""

from collections import Counter
from collections.abc import Iterable
from itertools import count

from affkg.kg.database.graph import Row
from affkg.kg.ids import digest
from affkg.kg.learn.descriptions import describe
from affkg.kg.learn.hierarchy import Branch
from affkg.kg.learn.inference import Vectors
from affkg.kg.shapes import Shape


def count_graphlets(shape: Row) -> int:
    """Return how many graphlets have a shape, given its row of `read_shapes.cypher`."""
    return sum(use["graphlets"] for use in shape["uses"])


def cluster_properties(tree: list[Branch], shapes: list[Row], vectors: Vectors) -> list[Row]:
    """Return a `Cluster` node's properties for each branch.

    `shapes` are the rows of `read_shapes.cypher`, with the last run's clusters; `vectors` is (shapes, 128).
    """
    inherited = _inherited_ids(tree, shapes)
    taken = set(inherited.values())
    clusters: list[Row] = []
    branch_votes: list[Counter[str]] = []
    all_votes = _name_votes(shapes)
    for index, branch in enumerate(tree):
        members = [shapes[member] for member in branch.members]
        children = [clusters[child] for child in branch.children]
        size = sum(map(count_graphlets, members)) + sum(child["size"] for child in children)
        votes: Counter[str] = sum((branch_votes[child] for child in branch.children), _name_votes(members))
        content = [shape["id"] for shape in members] + sorted(child["id"] for child in children)
        new_ids = (f"cluster:{digest(content, attempt)}" for attempt in count())
        shows, label = _most_specific_name(votes, size, all_votes), _user_label(members)
        clusters.append(
            {
                "id": inherited.get(index) or next(id_ for id_ in new_ids if id_ not in taken),
                "name": label or shows,
                "label": label,
                "shows": shows,
                "size": size,
                "leaf": not children,
                "distance": branch.distance,
            }
            | (_leaf_properties(members, vectors[branch.members]) if members else {})
        )
        branch_votes.append(votes)
    return clusters


def _name_votes(shapes: list[Row]) -> Counter[str]:
    """Count the shapes' graphlets by affordance, or by the user's name for them."""
    uses = (use for shape in shapes for use in shape["uses"])
    return _tally((name, use["graphlets"]) for use in uses for name in set(use["names"]))


def _most_specific_name(votes: Counter[str], size: int, all_votes: Counter[str]) -> str | None:
    """Of the names that most of a cluster's graphlets have, return the one that is rarest outside it.

    Every stirred bowl also contains its spoon, but so do bowls in other clusters.
    """
    common = sorted(name for name in votes if 2 * votes[name] > size)
    return max(common, key=lambda name: votes[name] ** 2 / all_votes[name], default=None)


def _inherited_ids(tree: list[Branch], shapes: list[Row]) -> dict[int, str]:
    """Return earlier clusters' ids by branch, matched greedily by the number of graphlets in common."""
    shared = _tally(
        ((index, shapes[member]["cluster"]), count_graphlets(shapes[member]))
        for index, branch in enumerate(tree)
        for member in branch.members
        if shapes[member]["cluster"]
    )
    inherited: dict[int, str] = {}
    taken = set()
    for (index, id_), _ in shared.most_common():
        if index not in inherited and id_ not in taken:
            inherited[index] = id_
            taken.add(id_)
    return inherited


def _user_label(members: list[Row]) -> str | None:
    """Return the user's label that over half of the graphlets have, of those that had a cluster before."""
    votes = _tally((shape["label"] or "", count_graphlets(shape)) for shape in members if shape["cluster"])
    return next((label or None for label, number in votes.items() if 2 * number > votes.total()), None)


def _leaf_properties(members: list[Row], vectors: Vectors) -> Row:
    """One minus a unit vector's dot product with `centre` is its mean cosine distance to the members."""
    centre = vectors.mean(axis=0)
    sentences = _tally(
        (describe(Shape.parse(shape["structure"])), count_graphlets(shape)) for shape in members
    )
    return {
        "summary": max(sentences, key=lambda sentence: (sentences[sentence], -len(sentence))),
        "centre": centre.tolist(),
        "radius": float(1 - (vectors @ centre).min()),
    }


def _tally[Key](votes: Iterable[tuple[Key, int]]) -> Counter[Key]:
    tally: Counter[Key] = Counter()
    for key, weight in votes:
        tally[key] += weight
    return tally
