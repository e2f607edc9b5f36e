"""From shapes to vectors. Needs no database."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from affkg.errors import InputError
from affkg.kg.learn.documents import document, stable_hash
from affkg.kg.learn.graph2vec import Graph2Vec, hashed_direction, normalise
from affkg.kg.learn.inference import Indices, Vectors
from affkg.kg.learn.options import PRESETS
from affkg.kg.learn.uses import dominant_relations
from affkg.kg.shapes import Shape
from affkg.progress import Progress, no_progress

STORED_WORDS = 20_000
"""The most words that a model keeps for later shapes: about 5 MB."""


@dataclass(frozen=True)
class EmbeddingModel:
    """A preset and the graph2vec vocabulary that was trained with it."""

    preset: str
    graph2vec: Graph2Vec

    def embed(self, shapes: Sequence[Shape]) -> Vectors:
        """Return unit vectors, (shapes, 128). None depends on the other shapes."""
        seen = _for_preset(shapes, self.preset)
        return self._with_uses(self.graph2vec.embed(_documents(seen, self.preset)), seen)

    def _with_uses(self, vectors: Vectors, shapes: Sequence[Shape]) -> Vectors:
        """Move the shapes of each use in a direction of its own.

        The temporal layer grows with the square of the episodes, so that to graph2vec alone a hand's regrip
        matters more than what the object is used for.
        """
        share = PRESETS[self.preset].use_share
        uses = [dominant_relations(shape) for shape in shapes]
        directions = {key: hashed_direction(np.array([stable_hash(key)], np.int64)) for key in set(uses)}
        return normalise(
            (1 - share) ** 0.5 * vectors + share**0.5 * np.array([directions[key] for key in uses])
        )


def train(
    shapes: Sequence[Shape], preset: str = "default", seed: int = 0, progress: Progress = no_progress
) -> tuple[EmbeddingModel, Vectors]:
    """Return a model and the shapes' unit vectors, (shapes, 128). Raises `InputError` for too many."""
    distinct: dict[Shape, int] = {}
    rows = [distinct.setdefault(shape, len(distinct)) for shape in _for_preset(shapes, preset)]
    if len(distinct) > (most := PRESETS[preset].most_shapes):
        raise InputError(
            f"The preset {preset} takes {most:,} distinct shapes, and there are {len(distinct):,}. "
            "Use the default preset, or a workspace with fewer videos."
        )
    documents = _documents(list(distinct), preset)
    graph2vec = Graph2Vec.train(documents, PRESETS[preset].epochs, seed, progress)
    model = EmbeddingModel(preset, graph2vec.most_common(STORED_WORDS))
    return model, model._with_uses(graph2vec.embed(documents), list(distinct))[rows]


def _for_preset(shapes: Sequence[Shape], preset: str) -> Sequence[Shape]:
    return shapes if PRESETS[preset].motion else [shape.static for shape in shapes]


def _documents(shapes: Sequence[Shape], preset: str) -> list[Indices]:
    return [np.array(document(shape, PRESETS[preset]), np.int64) for shape in shapes]
