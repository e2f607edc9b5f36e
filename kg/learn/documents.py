"""A shape as a document for graph2vec: the Weisfeiler-Lehman labels of its three layers."""

import math
from dataclasses import dataclass, field

from affkg.kg import allen
from affkg.kg.ids import digest
from affkg.kg.shapes import IT, Shape

DEPTH = 1
"""One step already joins two episodes through their Allen relation."""
PAIR_WEIGHT = 3
"""How many times as often as all other words together the pair's own relations occur."""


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
    it = graph.add(IT)
    spatial, intervals = [], []
    for strand in shape.strands:
        mark = "*" if strand.is_partner else ""
        ends = {IT: it} | ({strand.role: graph.add(mark + strand.role)} if strand.role else {})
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


def rooted_subgraphs(graph: LabelledGraph, depth: int) -> list[str]:
    """Return every node's label at each depth from 0 to `depth`."""
    labels, words = graph.labels, list(graph.labels)
    for _ in range(depth):
        labels = [
            digest(label, sorted(mark + labels[other] for mark, other in neighbours))
            for label, neighbours in zip(labels, graph.neighbours, strict=True)
        ]
        words += labels
    return words


def document(shape: Shape) -> list[str]:
    """Return the words that graph2vec learns a shape from.

    The temporal layer grows with the square of the episodes, so that a hand's regrip would outweigh what
    the object is used for. Hence each subgraph counts once, and the pair's own relations are repeated.
    """
    words = sorted(set(rooted_subgraphs(three_layers(shape), DEPTH)))
    pair = [own for strand in shape.strands if strand.is_partner for own in strand.relations]
    uses = sorted({f"{own.relation}({own.subject},{own.object})!" for own in pair if not own.is_gap})
    return words + uses * math.ceil(PAIR_WEIGHT * len(words) / len(uses))
