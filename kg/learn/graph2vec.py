"""graph2vec (Narayanan et al.): a vector for each graph, trained to predict the graph's rooted subgraphs.

gensim trains, and only the words' vectors are kept. A graph's vector is then fitted against them, by the same
fixed steps whether it was in the training or came later, so it depends on nothing but the model and the
graph. gensim's own `infer_vector` gives another vector on each call.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from affkg.kg.learn.descent import DIMENSIONS, NOISE_BITS, NOISE_POWER, Indices, Vectors, fit
from affkg.progress import Progress, silent

_TRAINING_STEPS = 2_000_000
_AMPLE_EPOCHS = 100
_FITTING_STEPS, _FITTING_PASSES = 200, 5


@dataclass(frozen=True)
class Graph2Vec:
    """A trained vocabulary."""

    words: Indices
    """In ascending order."""
    counts: Indices
    """How often each occurred in training."""
    vectors: NDArray[np.float16]
    """(words, `DIMENSIONS`)."""

    @classmethod
    def train(
        cls, documents: Sequence[Indices], epochs: int, seed: int = 0, progress: Progress = silent
    ) -> Self:
        """Learn from documents of words, in at least so many `epochs`. A small corpus gets more."""
        from affkg.kg.learn.training import word_vectors

        words, counts = np.unique(np.concatenate(documents), return_counts=True)
        epochs = max(epochs, min(_TRAINING_STEPS // int(counts.sum()), _AMPLE_EPOCHS))
        vectors = word_vectors(documents, words, epochs, seed, progress)
        return cls(words, counts, vectors.astype(np.float16))

    def embed(self, documents: Sequence[Indices]) -> Vectors:
        """Return a unit vector for each document.

        Words that were never trained pull it, by their share, in directions of their own: away from all
        that is known, and towards other documents that have them.
        """
        vectors, noise = self.vectors.astype(np.float32), _noise(self.counts)
        graphs = np.zeros((len(documents), DIMENSIONS), np.float32)
        for graph, document in zip(graphs, documents, strict=True):
            rows = np.searchsorted(self.words, document).clip(max=len(self.words) - 1)
            known = self.words[rows] == document
            if known.any():
                steps = max(_FITTING_STEPS, _FITTING_PASSES * int(known.sum()))
                graph[:] = fit(rows[known], vectors, noise, steps)
            if not known.all():
                graph[:] = known.mean() * unit(graph) + (1 - known.mean()) * direction(document[~known])
        return unit(graphs)

    def commonest(self, size: int) -> Graph2Vec:
        """Return the model with at most `size` words."""
        kept = np.sort(np.argsort(-self.counts, kind="stable")[:size])
        return Graph2Vec(self.words[kept], self.counts[kept], self.vectors[kept])

    def to_bytes(self) -> bytes:
        """Return the three arrays in the safetensors format."""
        return safetensors.numpy.save(vars(self))

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        """Read what `to_bytes` gave."""
        return cls(**safetensors.numpy.load(content))


def _noise(counts: Indices) -> NDArray[np.int32]:
    """Return a table of words' rows, each as often as its count to the `NOISE_POWER`."""
    shares = np.cumsum(counts**NOISE_POWER)
    return np.searchsorted(shares, np.linspace(0, shares[-1], 2**NOISE_BITS)).astype(np.int32)


def direction(words: Indices) -> Vectors:
    """Return a unit vector that the words alone decide. Other words give one nearly at right angles."""
    total = np.zeros(DIMENSIONS, np.float32)
    for word, count in zip(*np.unique(words.view(np.uint64), return_counts=True), strict=True):
        total += count * np.random.default_rng(word).standard_normal(DIMENSIONS, np.float32)
    return unit(total)


def unit(vectors: Vectors) -> Vectors:
    """Scale vectors to length 1."""
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-30))
