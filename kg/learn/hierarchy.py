"""Average-linkage clustering by cosine distance (Toumpa and Cohn, section 6)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import linkage

LARGEST_TREE = 6000
"""Linkage takes quadratic memory. Beyond this many shapes, the rarer ones join their nearest."""
_CHUNK = 1000


@dataclass(frozen=True)
class Branch:
    """A cluster at the cut, or the union of two branches."""

    members: list[int]
    """Indices of vectors, for a cluster at the cut."""
    parts: tuple[int, ...]
    """Indices of earlier branches, for a union."""
    distance: float
    """The cosine distance at which it formed."""


def hierarchy(vectors: NDArray[np.float32], counts: list[int], cut: float) -> list[Branch]:
    """Return the tree over unit `vectors` from the `cut` upwards, with the root last."""
    by_count = np.argsort(-np.array(counts), kind="stable")
    common, rare = np.sort(by_count[:LARGEST_TREE]), by_count[LARGEST_TREE:]
    members = [[int(index)] for index in common]
    for start in range(0, len(rare), _CHUNK):
        chunk = rare[start : start + _CHUNK]
        for index, nearest in zip(chunk, (vectors[chunk] @ vectors[common].T).argmax(axis=1), strict=True):
            members[nearest].append(int(index))

    branches = {node: Branch(own, (), 0.0) for node, own in enumerate(members)}
    merges = linkage(vectors[common], "average", "cosine").tolist() if len(common) > 1 else []
    for node, (left, right, distance, _) in enumerate(merges, len(common)):
        if distance <= cut:
            joined = branches.pop(int(left)).members + branches.pop(int(right)).members
            branches[node] = Branch(joined, (), distance)
        else:
            branches[node] = Branch([], (int(left), int(right)), distance)
    place = {node: index for index, node in enumerate(branches)}
    return [
        Branch(sorted(branch.members), tuple(place[part] for part in branch.parts), branch.distance)
        for branch in branches.values()
    ]
