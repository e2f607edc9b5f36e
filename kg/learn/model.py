"""From shapes to vectors. Needs no database."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from affkg.errors import InputError
from affkg.kg.learn.descent import Indices, Vectors
from affkg.kg.learn.documents import document, word
from affkg.kg.learn.graph2vec import Graph2Vec, direction, unit
from affkg.kg.learn.options import MODEL_FORMAT, PRESETS
from affkg.kg.learn.uses import use
from affkg.kg.shapes import Shape
from affkg.progress import Progress, silent

STORED_WORDS = 20_000
"""The most words that a model keeps for later shapes: about 5 MB."""


@dataclass(frozen=True)
class Model:
    """All that it takes to embed a shape."""

    preset: str
    network: Graph2Vec
    format: int = MODEL_FORMAT

    def embed(self, shapes: Sequence[Shape]) -> Vectors:
        """Return a unit vector for each shape, which does not depend on the others."""
        seen = _as_seen(shapes, self.preset)
        return self._with_uses(self.network.embed(_documents(seen, self.preset)), seen)

    def _with_uses(self, vectors: Vectors, shapes: Sequence[Shape]) -> Vectors:
        """Move the shapes of each use in a direction of its own.

        The temporal layer grows with the square of the episodes, so that to graph2vec alone a hand's regrip
        matters more than what the object is used for.
        """
        share = PRESETS[self.preset].use_share
        uses = [use(shape if self.format > 1 else shape.static) for shape in shapes]
        directions = {own: direction(np.array([word(own)], np.int64)) for own in set(uses)}
        return unit((1 - share) ** 0.5 * vectors + share**0.5 * np.array([directions[own] for own in uses]))


def train(
    shapes: Sequence[Shape], preset: str = "default", seed: int = 0, progress: Progress = silent
) -> tuple[Model, Vectors]:
    """Return a model of distinct shapes, and their unit vectors. Raises `InputError` for too many."""
    places: dict[Shape, int] = {}
    rows = [places.setdefault(shape, len(places)) for shape in _as_seen(shapes, preset)]
    if len(places) > (most := PRESETS[preset].most_shapes):
        raise InputError(
            f"The preset {preset} takes {most:,} distinct shapes, and there are {len(places):,}. "
            "Use the default preset, or a workspace with fewer videos."
        )
    documents = _documents(list(places), preset)
    network = Graph2Vec.train(documents, PRESETS[preset].epochs, seed, progress)
    model = Model(preset, network.commonest(STORED_WORDS))
    return model, model._with_uses(network.embed(documents), list(places))[rows]


def _as_seen(shapes: Sequence[Shape], preset: str) -> Sequence[Shape]:
    return shapes if PRESETS[preset].motion else [shape.static for shape in shapes]


def _documents(shapes: Sequence[Shape], preset: str) -> list[Indices]:
    return [np.array(document(shape, PRESETS[preset]), np.int64) for shape in shapes]
