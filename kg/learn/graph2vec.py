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

from affkg.kg.learn.inference import DIMENSIONS, NOISE_BITS, NOISE_POWER, Indices, Vectors, infer_vector
from affkg.progress import Progress, no_progress

STORED_WORDS = 20_000
"""The most words that a model keeps for later shapes: about 5 MB."""
_TRAINING_STEPS = 2_000_000
_MAX_EPOCHS = 100
"""A small corpus gets more epochs, until it has had that many steps or this many epochs."""
_MIN_INFERENCE_STEPS, _INFERENCE_EPOCHS = 200, 5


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
        cls, documents: Sequence[Indices], epochs: int, seed: int = 0, progress: Progress = no_progress
    ) -> Self:
        """Learn from documents of words, in at least so many `epochs`. A small corpus gets more."""
        from affkg.kg.learn.training import word_vectors

        words, counts = np.unique(np.concatenate(documents), return_counts=True)
        epochs = training_epochs(int(counts.sum()), epochs)
        vectors = word_vectors(documents, words, epochs, seed, progress)
        return cls(words, counts, vectors.astype(np.float16))

    def embed(self, documents: Sequence[Indices]) -> Vectors:
        """Return unit vectors, (documents, DIMENSIONS).

        Words that were never trained pull it, by their share, in directions of their own: away from all
        that is known, and towards other documents that have them.
        """
        vectors, noise = self.vectors.astype(np.float32), _noise_table(self.counts)
        graphs = np.zeros((len(documents), DIMENSIONS), np.float32)
        for graph, document in zip(graphs, documents, strict=True):
            rows = np.searchsorted(self.words, document).clip(max=len(self.words) - 1)
            known = self.words[rows] == document
            if known.any():
                steps = max(_MIN_INFERENCE_STEPS, _INFERENCE_EPOCHS * int(known.sum()))
                graph[:] = infer_vector(rows[known], vectors, noise, steps)
            if not known.all():
                unknown = normalise(_gaussians(document[~known]).sum(axis=0))
                graph[:] = known.mean() * normalise(graph) + (1 - known.mean()) * unknown
        return normalise(graphs)

    def most_common(self, size: int) -> Graph2Vec:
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


def training_epochs(corpus_words: int, min_epochs: int) -> int:
    """Return how many epochs a corpus of that many words is trained for."""
    return max(min_epochs, min(_TRAINING_STEPS // corpus_words, _MAX_EPOCHS))


def _noise_table(counts: Indices) -> NDArray[np.int32]:
    """Return a table of words' rows, each as often as its count to the `NOISE_POWER`."""
    shares = np.cumsum(counts**NOISE_POWER)
    return np.searchsorted(shares, np.linspace(0, shares[-1], 2**NOISE_BITS)).astype(np.int32)


def hashed_directions(words: Indices) -> Vectors:
    """Return a pseudo-random unit vector for each word, seeded by it. Any two are nearly orthogonal."""
    return normalise(_gaussians(words))


def _gaussians(words: Indices) -> Vectors:
    rows = [
        np.random.default_rng(word).standard_normal(DIMENSIONS, np.float32) for word in words.view(np.uint64)
    ]
    return np.array(rows, np.float32).reshape(-1, DIMENSIONS)


def normalise(vectors: Vectors) -> Vectors:
    """Scale vectors to length 1."""
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-30))
