"""Average-linkage clustering by cosine distance (Toumpa and Cohn, section 6), and where to cut it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import fcluster, linkage

LARGEST_TREE = 5000
"""Linkage takes quadratic memory. Beyond this many shapes, the rarer ones join their nearest."""
SILHOUETTE_CUTS = (0.3, 0.325, 0.35, 0.375, 0.4, 0.425, 0.45)
"""Lower cuts would part the variants of one use, whose silhouettes are perfect; higher ones join uses."""
_SILHOUETTE_TIE = 0.01
"""Of cuts whose mean silhouettes differ by less, the highest is taken."""
_CHUNK = 500
_MIN_VARIANCE = 1e-12

Merge = tuple[int, int, float]
"""Two nodes and their distance. Leaves are numbered first, and then each merge in turn."""


@dataclass(frozen=True)
class Branch:
    """A cluster at the cut, or the union of two branches."""

    members: list[int]
    """Indices of vectors, for a cluster at the cut."""
    children: tuple[int, ...]
    """Indices of earlier branches, for a union."""
    distance: float
    """The cosine distance at which it formed."""


def hierarchy(
    vectors: NDArray[np.float32], counts: Sequence[int], cut: float | str
) -> tuple[list[Branch], float]:
    """Return the tree over unit `vectors` from the `cut` upwards, with the root last, and the cut's value.

    `counts` are each vector's graphlets. The cut is a cosine distance, or a criterion to choose one by.
    """
    by_count = np.argsort(-np.array(counts), kind="stable")
    common, rare = np.sort(by_count[:LARGEST_TREE]), by_count[LARGEST_TREE:]
    members = [[int(index)] for index in common]
    for start in range(0, len(rare), _CHUNK):
        chunk = rare[start : start + _CHUNK]
        for index, nearest in zip(chunk, (vectors[chunk] @ vectors[common].T).argmax(axis=1), strict=True):
            members[nearest].append(int(index))

    merges = _merges(vectors[common])
    if cut == "silhouette":
        height = _silhouette_cut(vectors[common], np.sqrt(counts)[common], merges)
    else:
        height = _likeliest_cut(vectors[common], merges, cut) if isinstance(cut, str) else float(cut)
    branches = {node: Branch(leaf, (), 0.0) for node, leaf in enumerate(members)}
    for node, (left, right, distance) in enumerate(merges, len(common)):
        if distance <= height:
            branches[node] = Branch(branches.pop(left).members + branches.pop(right).members, (), distance)
        else:
            branches[node] = Branch([], (left, right), distance)
    branch_index = {node: index for index, node in enumerate(branches)}
    tree = [
        Branch(
            sorted(branch.members), tuple(branch_index[child] for child in branch.children), branch.distance
        )
        for branch in branches.values()
    ]
    return tree, height


def flat_clusters(tree: list[Branch]) -> list[int]:
    """Return, for each vector, the index of its branch at the cut."""
    found = {member: index for index, branch in enumerate(tree) for member in branch.members}
    return [found[member] for member in range(len(found))]


def _merges(vectors: NDArray[np.float32]) -> list[Merge]:
    size = len(vectors)
    if size < 2:
        return []
    distances, filled = np.empty(size * (size - 1) // 2), 0
    for start in range(0, size, _CHUNK):  # several times as fast as scipy's pdist
        for row, cosines in enumerate(vectors[start : start + _CHUNK] @ vectors[start:].T, 1):
            distances[filled : filled + len(cosines) - row] = 1 - cosines[row:]
            filled += len(cosines) - row
    merges = linkage(distances.clip(0, 2, out=distances), "average").tolist()
    return [(int(left), int(right), distance) for left, right, distance, _ in merges]


def _silhouette_cut(vectors: NDArray[np.float32], weights: NDArray[np.float64], merges: list[Merge]) -> float:
    """Return that of `SILHOUETTE_CUTS` at which the vectors are most clearly in their own clusters."""
    if not merges:
        return SILHOUETTE_CUTS[-1]
    tree = np.c_[merges, np.zeros(len(merges))]
    scores = {
        cut: _silhouette(vectors, weights, fcluster(tree, cut, "distance") - 1) for cut in SILHOUETTE_CUTS
    }
    return max(cut for cut, score in scores.items() if score >= max(scores.values()) - _SILHOUETTE_TIE)


def _silhouette(
    vectors: NDArray[np.float32], weights: NDArray[np.float64], clusters: NDArray[np.int32]
) -> float:
    """Return Rousseeuw's mean silhouette, where each unit vector stands for `weights` points.

    The mean cosine to a cluster is that to its sum, so no matrix of pairs is needed.
    """
    sizes = np.bincount(clusters, weights)
    if len(sizes) < 2:
        return 0
    sums = np.zeros((len(sizes), vectors.shape[1]), np.float32)
    np.add.at(sums, clusters, vectors * weights[:, None].astype(np.float32))
    distances, own = (
        1 - vectors @ (sums / sizes[:, None].astype(np.float32)).T,
        (np.arange(len(vectors)), clusters),
    )
    others = sizes[clusters] - 1
    within = distances[own] * sizes[clusters] / np.where(others > 0, others, 1)
    distances[own] = np.inf
    between = distances.min(axis=1)
    return float(np.average((others > 0) * (between - within) / np.maximum(within, between), weights=weights))


def _likeliest_cut(vectors: NDArray[np.float32], merges: list[Merge], criterion: str) -> float:
    """Score each level of the tree as round Gaussians of one variance, as X-means does (Pelleg and Moore).

    The likelihood has no bound as clusters shrink to one vector, so they must average two or more.
    """
    size, dimensions = vectors.shape
    penalty = math.log(size) if criterion == "bic" else 2
    groups = {node: (1, vector.astype(float)) for node, vector in enumerate(vectors)}
    scatter = mixing = 0.0  # the squared distances from the means, and the sum of n log n
    levels = []
    for done, (left, right, distance) in enumerate(merges, 1):
        (n, one), (m, other) = groups.pop(left), groups.pop(right)
        groups[size + done - 1] = n + m, (n * one + m * other) / (n + m)
        scatter += n * m / (n + m) * float(np.square(one - other).sum())
        mixing += (n + m) * math.log(n + m) - n * math.log(n) - m * math.log(m)
        if 2 * len(groups) <= size:
            variance = max(scatter / (dimensions * done), _MIN_VARIANCE)
            deviance = size * dimensions * math.log(variance) + dimensions * done - 2 * mixing
            above = merges[done][2] if done < len(merges) else distance
            levels.append((deviance + penalty * len(groups) * (dimensions + 1), (distance + above) / 2))
    return min(levels, default=(0, 0.0))[1]
