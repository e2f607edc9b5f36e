"""From shapes to vectors, by either preset. Needs no database."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np

from affkg.errors import InputError
from affkg.kg.learn.documents import rooted_subgraphs, three_layers
from affkg.kg.learn.graph2vec import STORED_WORDS, Graph2Vec
from affkg.kg.learn.inference import Indices, Vectors
from affkg.kg.learn.options import PRESETS
from affkg.kg.learn.weighted import WeightedModel
from affkg.kg.shapes import Shape
from affkg.progress import Progress, no_progress

PAPER_DEPTH = 14
"""The number of Weisfeiler-Lehman steps in Toumpa and Cohn's configuration."""


class Embedder(Protocol):
    """Gives later shapes their vectors."""

    def embed(self, shapes: Sequence[Shape]) -> tuple[Vectors, Sequence[float | None]]:
        """Return unit vectors, (shapes, 128), and each shape's salience, if the model measures that."""


@dataclass(frozen=True)
class PaperModel:
    """graph2vec on every rooted subgraph of the three layers, with no motion and no third entities."""

    graph2vec: Graph2Vec

    def embed(self, shapes: Sequence[Shape]) -> tuple[Vectors, Sequence[None]]:
        """As `Embedder.embed`."""
        return self.graph2vec.embed([_paper_document(shape.static) for shape in shapes]), [None] * len(shapes)

    def to_bytes(self) -> bytes:
        """Return the model as it is stored."""
        return self.graph2vec.to_bytes()

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        """Read what `to_bytes` gave."""
        return cls(Graph2Vec.from_bytes(content))


@dataclass(frozen=True)
class Trained:
    """A model, and what it gives for the shapes that it was trained on."""

    model: WeightedModel | PaperModel
    vectors: Vectors
    saliences: Sequence[float | None]


def train(
    shapes: Sequence[Shape],
    counts: Sequence[int],
    preset: str = "default",
    seed: int = 0,
    progress: Progress = no_progress,
) -> Trained:
    """Learn from distinct shapes, given how many graphlets have each. Raises `InputError` for too many."""
    if preset == "paper":
        return _train_as_paper(shapes, seed, progress)
    model = WeightedModel.train(shapes, counts, PRESETS[preset].epochs, seed, progress)
    return Trained(model, *model.embed(shapes))


def _train_as_paper(shapes: Sequence[Shape], seed: int, progress: Progress) -> Trained:
    distinct: dict[Shape, int] = {}
    rows = [distinct.setdefault(shape.static, len(distinct)) for shape in shapes]
    if len(distinct) > (most := PRESETS["paper"].most_shapes):
        raise InputError(
            f"The preset paper takes {most:,} distinct shapes, and there are {len(distinct):,}. "
            "Use the default preset, or a workspace with fewer videos."
        )
    documents = list(map(_paper_document, distinct))
    graph2vec = Graph2Vec.train(documents, PRESETS["paper"].epochs, seed, progress)
    model = PaperModel(graph2vec.most_common(STORED_WORDS))
    return Trained(model, graph2vec.embed(documents)[rows], [None] * len(shapes))


def _paper_document(shape: Shape) -> Indices:
    return np.array(rooted_subgraphs(three_layers(shape), PAPER_DEPTH), np.int64)
