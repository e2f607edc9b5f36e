"""What was learned, for the report: the clusters, their tree, and the embeddings in three dimensions."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from affkg.kg import allen
from affkg.kg.database.graph import Row
from affkg.kg.export.selection import Node
from affkg.kg.learn.descriptions import describe
from affkg.kg.shapes import IT, Shape

_AXES = 3


class ClusterCounter:
    """Counts the graphlets of the report's videos, by shape and cluster."""

    def __init__(self) -> None:
        self._cluster_index: dict[str, int] = {}
        self._counts = Counter[tuple[str, int | None]]()

    def count(self, shape: str, cluster: str | None, graphlets: int = 1) -> None:
        """Count graphlets that have the shape and the cluster with these ids."""
        index = self._cluster_index.setdefault(cluster, len(self._cluster_index)) if cluster else None
        self._counts[shape, index] += graphlets

    def summary(self, shared_nodes: Iterable[Node]) -> Row:
        """Return the page's data on clusters, given the shapes and clusters that the graphlets lead to."""
        shapes, vectors, clusters = {}, {}, {}
        for node in shared_nodes:
            if node.label == "Shape":
                if embedding := node.properties.pop("embedding", None):
                    vectors[node.id] = np.array(embedding, np.float32)
                shapes[node.id] = node.properties
            elif node.label == "Cluster":
                clusters[node.id] = node
        members = defaultdict(list)
        for (shape, index), count in sorted(self._counts.items(), key=lambda item: item[0][0]):
            members[index].append((shapes[shape], count))
        tree_ids = dict.fromkeys([*self._cluster_index, *sorted(clusters)])
        tree_index = {id_: index for index, id_ in enumerate(tree_ids)}
        plotted = sorted((key for key in self._counts if key[0] in vectors), key=lambda key: key[0])
        points, variance = _principal_components([vectors[shape] for shape, _ in plotted])
        return {
            "clusters": [
                _cluster(clusters[id_].properties, members[index])
                for id_, index in self._cluster_index.items()
            ],
            "tree": [
                [clusters[id_].properties["distance"], tree_index.get(clusters[id_].target("PART_OF") or "")]
                for id_ in tree_index
            ],
            "points": [[*xyz, key[1], self._counts[key]] for key, xyz in zip(plotted, points, strict=True)],
            "variance": variance,
            "unplaced": sum(count for _, count in members[None]),
        }


def _cluster(cluster: Row, members: list[tuple[Row, int]]) -> Row:
    """Describe a cluster, given its shapes with their counts.

    The typical shape is the commonest that fits the cluster's sentence, or of all if none of them does.
    """
    shapes = {Shape.parse(shape["structure"]): count for shape, count in members}
    typical = max(shapes, key=lambda shape: (describe(shape) == cluster.get("summary"), shapes[shape]))
    return {
        "id": cluster["id"],
        "name": cluster.get("name"),
        "labelled": cluster.get("label") is not None,
        "size": sum(count for _, count in members),
        "shapes": len(members),
        "summary": cluster.get("summary") or describe(typical),
    } | _layers(typical)


def _principal_components(vectors: list[NDArray[np.float32]]) -> tuple[list[list[float]], float]:
    """Return each vector's coordinates along the first three, and the share of the variance they hold."""
    if not vectors:
        return [], 0
    centred = np.array(vectors) - np.mean(vectors, axis=0)
    variances, axes = np.linalg.eigh((centred.T @ centred).astype(float))
    share = variances[-_AXES:].sum() / variances.sum() if variances.sum() > 0 else 1
    return (centred @ axes[:, ::-1][:, :_AXES]).round(3).tolist(), round(float(share), 3)


def _layers(shape: Shape) -> Row:
    """Return a shape's three layers: without gaps, and with Allen's relation of each episode to the next."""
    roles = [IT, *(strand.role for strand in shape.strands if strand.role)]
    role_index, spatial, strand_index = {role: roles.index(role) for role in roles}, [], 0
    for strand in shape.strands:
        strand_index += bool(strand.role)
        ends = role_index | {strand.role: strand_index, IT: 0}  # two hands have one role, and a strand each
        spatial += [
            (*relation[:4], ends[relation.subject], ends[relation.object] if relation.object else -1)
            for relation in strand.relations
            if not relation.is_gap and relation.subject in ends and relation.object in ("", *ends)
        ]
    spatial.sort()
    temporal = [
        [first + subject, name, first + target]
        for first, pair in enumerate(pairwise(spatial))
        for subject, name, target in allen.relate([relation[:2] for relation in pair])
    ]
    return {"roles": roles, "spatial": spatial, "temporal": temporal}
