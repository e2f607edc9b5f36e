"""A shape as the paper's document for graph2vec: the Weisfeiler-Lehman labels of its three layers."""

import hashlib
from dataclasses import dataclass, field
from functools import lru_cache

from affkg.kg import allen
from affkg.kg.shapes import IT, PARTNER, Shape


@dataclass
class LabelledGraph:
    """Nodes by index. Each neighbour comes with a mark for the edge's direction."""

    labels: list[str] = field(default_factory=list)
    neighbours: list[list[tuple[str, int]]] = field(default_factory=list)

    def add(self, label: str) -> int:
        """Add a node and return its index."""
        self.labels.append(label)
        self.neighbours.append([])
        return len(self.labels) - 1

    def link(self, source: int, target: int) -> None:
        """Add a directed edge."""
        self.neighbours[source].append((">", target))
        self.neighbours[target].append(("<", source))


def three_layers(shape: Shape) -> LabelledGraph:
    """Return a shape's entity, spatial and temporal layers. Labels keep who plays which role."""
    graph = LabelledGraph()
    pair = {IT: graph.add(IT)}
    spatial, intervals = [], []
    for strand in shape.strands:
        mark = "*" if strand.is_partner else ""
        if PARTNER not in pair and any(PARTNER in relation[4:] for relation in strand.relations):
            pair[PARTNER] = graph.add("*" + PARTNER)
        ends = pair | (
            {strand.role: graph.add(mark + strand.role)} if strand.role not in ("", PARTNER) else {}
        )
        for relation in strand.relations:
            node = graph.add(f"{mark}{relation.relation}({relation.subject},{relation.object})")
            graph.link(ends[relation.subject], node)
            if relation.object:
                graph.link(node, ends[relation.object])
            spatial.append(node)
            intervals.append(relation[:2])
    for subject, name, target in allen.relate(intervals):
        node = graph.add(name)
        graph.link(spatial[subject], node)
        graph.link(*((spatial[target], node) if name == "equals" else (node, spatial[target])))
    return graph


@lru_cache(2**16)
def stable_hash(content: object) -> int:
    """Return 64 bits that stand for a text or for nested tuples, the same in every process."""
    return int.from_bytes(hashlib.blake2b(repr(content).encode(), digest_size=8).digest(), signed=True)


def rooted_subgraphs(graph: LabelledGraph, depth: int) -> list[int]:
    """Return every node's label at each depth from 0 to `depth`."""
    labels = [stable_hash(label) for label in graph.labels]
    words = list(labels)
    for _ in range(depth):
        labels = [
            stable_hash((label, *sorted([(mark, labels[other]) for mark, other in neighbours])))
            for label, neighbours in zip(labels, graph.neighbours, strict=True)
        ]
        words += labels
    return words
