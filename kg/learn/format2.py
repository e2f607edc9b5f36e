"""Placing new shapes under a default model of format 2, whose vectors cannot be computed any more."""

from collections.abc import Sequence
from math import hypot

import numpy as np

from affkg.kg.learn.documents import stable_hash
from affkg.kg.learn.graph2vec import hashed_directions
from affkg.kg.learn.inference import Vectors
from affkg.kg.learn.subgraphs import Word, weighted_subgraphs
from affkg.kg.shapes import Shape

_MIN_COSINE = 0.9
"""Of two shapes' weighted subgraphs. Below it, the pair does something more or something else."""


class NearestShapeModel:
    """Gives a shape the vector of the most similar one in a cluster, or else a vector that is near none."""

    def __init__(self, shapes: Sequence[Shape], vectors: Sequence[Sequence[float]]) -> None:
        self._documents, self._vectors = list(map(_unit_document, shapes)), vectors

    def embed(self, shapes: Sequence[Shape]) -> tuple[Vectors, Sequence[None]]:
        """As `Embedder.embed`."""
        vectors = hashed_directions(np.array([stable_hash(shape.structure) for shape in shapes], np.int64))
        for vector, document in zip(vectors, map(_unit_document, shapes), strict=True):
            cosines = [
                sum(weight * known.get(word, 0) for word, weight in document.items())
                for known in self._documents
            ]
            if max(cosines, default=0) >= _MIN_COSINE:
                vector[:] = self._vectors[int(np.argmax(cosines))]
        return vectors, [None] * len(shapes)


def _unit_document(shape: Shape) -> dict[Word, float]:
    """Strokes are left out, since the stored shapes have none."""
    document = weighted_subgraphs(Shape(shape.strands), None)
    length = hypot(*document.values())
    return {word: weight / length for word, weight in document.items()}
