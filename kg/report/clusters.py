"""What was learned, for the report: the clusters, their tree, and the embeddings in three dimensions."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from affkg.kg import allen
from affkg.kg.database.graph import Row
from affkg.kg.export.selection import Node
from affkg.kg.shapes import IT, Shape

_AXES = 3


class Census:
    """Counts the graphlets of the report's videos, by shape and cluster."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}
        self._counts = Counter[tuple[str, int | None]]()

    def count(self, shape: str, cluster: str | None) -> int | None:
        """Count a graphlet. Return the place of its cluster in the summary, or None if it is in none."""
        number = self._numbers.setdefault(cluster, len(self._numbers)) if cluster else None
        self._counts[shape, number] += 1
        return number

    def summary(self, shared: Iterable[Node]) -> Row:
        """Describe the clusters, given the shapes and clusters that the graphlets lead to."""
        structures, vectors, branches = {}, {}, {}
        for node in shared:
            if node.label == "Shape":
                structures[node.id] = node.properties["structure"]
                if "embedding" in node.properties:
                    vectors[node.id] = np.array(node.properties["embedding"], np.float32)
            elif node.label == "Cluster":
                branches[node.id] = node
        members = defaultdict(list)
        for (shape, number), count in self._counts.items():
            members[number].append((-count, len(structures[shape]), structures[shape]))
        order = {id_: place for place, id_ in enumerate(dict.fromkeys([*self._numbers, *sorted(branches)]))}
        plotted = sorted((key for key in self._counts if key[0] in vectors), key=lambda key: key[0])
        places, shares = _principal_components([vectors[shape] for shape, _ in plotted])
        return {
            "clusters": [
                {"id": id_, "name": branches[id_].properties.get("name")}
                | {"labelled": "label" in branches[id_].properties, "shapes": len(members[number])}
                | _typical(Shape.parse(min(members[number])[2]))
                for id_, number in self._numbers.items()
            ],
            "tree": [
                [branches[id_].properties["distance"], order.get(branches[id_].target("PART_OF") or "")]
                for id_ in order
            ],
            "points": [[*xyz, key[1], self._counts[key]] for key, xyz in zip(plotted, places, strict=True)],
            "variance": shares,
            "unplaced": sum(count for (_, number), count in self._counts.items() if number is None),
        }


def _principal_components(vectors: list[NDArray[np.float32]]) -> tuple[list[list[float]], float]:
    """Return each vector's place along the first three, and the share of the variance that they hold."""
    if not vectors:
        return [], 0
    centred = np.array(vectors) - np.mean(vectors, axis=0)
    variances, axes = np.linalg.eigh((centred.T @ centred).astype(float))
    share = variances[-_AXES:].sum() / variances.sum() if variances.sum() > 0 else 1
    return (centred @ axes[:, ::-1][:, :_AXES]).round(3).tolist(), round(float(share), 3)


def _typical(shape: Shape) -> Row:
    """Return a shape's three layers: without gaps, and with Allen's relation of each episode to the next."""
    roles = [IT, *(strand.role for strand in shape.strands if strand.role)]
    known, spatial, place = {role: roles.index(role) for role in roles}, [], 0
    for strand in shape.strands:
        place += bool(strand.role)
        ends = known | {strand.role: place, IT: 0}  # two hands have one role, and a strand each
        spatial += [
            (*own[:4], ends[own.subject], ends[own.object] if own.object else -1)
            for own in strand.relations
            if not own.is_gap and own.subject in ends and own.object in ("", *ends)
        ]
    spatial.sort()
    temporal = [
        [first + subject, name, first + target]
        for first, pair in enumerate(pairwise(spatial))
        for subject, name, target in allen.relate([own[:2] for own in pair])
    ]
    return {"summary": shape.summary, "roles": roles, "spatial": spatial, "temporal": temporal}
