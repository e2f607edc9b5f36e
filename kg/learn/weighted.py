"""The default model: graph2vec on weighted subgraphs, with a motion vocabulary.

A shape's vector is the weighted sum of its words' trained vectors, which is the first step of Doc2Vec's
inference. Further steps would undo the weights: at convergence only their logarithms are left.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import log1p
from typing import Self

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from affkg.kg.learn.documents import stable_hash
from affkg.kg.learn.graph2vec import STORED_WORDS, Graph2Vec, hashed_directions, normalise
from affkg.kg.learn.inference import DIMENSIONS, NOISE_POWER, Indices, Vectors
from affkg.kg.learn.motions import MotionVocabulary
from affkg.kg.learn.subgraphs import ORDER, Word, weighted_subgraphs
from affkg.kg.shapes import Shape
from affkg.progress import Progress

_REPEATS = 8
"""In training, a document's heaviest word occurs so often, and the others in proportion."""
_SPECTRUM_POWER = 0.25
"""Of the word vectors' singular values. At 1, two motions that occur in like settings become synonyms."""
_EXACT_SHAPE = 0.03
"""The weight of a word for the whole shape, as a share. Equal vectors would make the vector index miss."""


@dataclass(frozen=True)
class WeightedModel:
    """All that is needed to embed a later shape."""

    words: Indices
    """Hashes, in ascending order."""
    frequencies: Vectors
    """How many graphlets had each word. One in which it has less than its full weight counts for less."""
    vectors: NDArray[np.float16]
    """(words, `DIMENSIONS`), of length 1."""
    graphlets: int
    motions: MotionVocabulary

    @classmethod
    def train(
        cls, shapes: Sequence[Shape], counts: Sequence[int], epochs: int, seed: int, progress: Progress
    ) -> Self:
        """Learn from distinct shapes, given how many graphlets have each."""
        motions = MotionVocabulary.train(shape.stroke for shape in shapes if shape.stroke)
        documents = _documents(shapes, motions, {})
        frequencies = _frequencies(documents, counts)
        if any(word[1] == ORDER for document in documents for word in document):
            documents = _documents(shapes, motions, frequencies)
            frequencies = _frequencies(documents, counts)
        corpus = set()
        for document in documents:
            weights = _informative(document, frequencies, sum(counts))
            scale = _REPEATS / max(weights.values())
            corpus.add(tuple(word for word in sorted(weights) for _ in range(round(weights[word] * scale))))
        network = Graph2Vec.train([np.array(words) for words in sorted(corpus)], epochs, seed, progress)
        words = np.sort(sorted(frequencies, key=lambda word: (-frequencies[word], word))[:STORED_WORDS])
        vectors = hashed_directions(words)
        if len(network.words) > 1:
            trained = np.isin(words, network.words)
            vectors[trained] = _word_directions(network)[np.searchsorted(network.words, words[trained])]
        stored = np.array([frequencies[word] for word in words.tolist()], np.float32)
        return cls(words, stored, vectors.astype(np.float16), sum(counts), motions)

    def embed(self, shapes: Sequence[Shape]) -> tuple[Vectors, list[float]]:
        """Return unit vectors, (shapes, `DIMENSIONS`), and how much each shape tells: its weights' norm.

        None depends on the other shapes. A word that was never seen pulls in a direction of its own.
        """
        frequencies = dict(zip(self.words.tolist(), self.frequencies.tolist(), strict=True))
        documents = [
            _informative(document, frequencies, self.graphlets)
            for document in _documents(shapes, self.motions, frequencies)
        ]
        unseen = list({word for document in documents for word in document} - frequencies.keys())
        table = np.vstack([self.vectors, hashed_directions(np.array(unseen, np.int64))])
        rows = {word: row for row, word in enumerate([*frequencies, *unseen])}
        sums = np.zeros((len(shapes), DIMENSIONS), np.float32)
        for total, document in zip(sums, documents, strict=True):
            total[:] = np.array([*document.values()]) @ table[[rows[word] for word in document]]
        exact = hashed_directions(np.array([stable_hash(shape.structure) for shape in shapes], np.int64))
        saliences = [float(np.linalg.norm([*document.values()])) for document in documents]
        return normalise(normalise(sums) + _EXACT_SHAPE * exact), saliences

    def to_bytes(self) -> bytes:
        """Return the arrays in the safetensors format."""
        return safetensors.numpy.save(
            vars(self) | {"graphlets": np.array([self.graphlets]), "motions": self.motions.centres}
        )

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        """Read what `to_bytes` gave."""
        arrays = safetensors.numpy.load(content)
        graphlets, motions = int(arrays["graphlets"][0]), MotionVocabulary(arrays["motions"])
        return cls(arrays["words"], arrays["frequencies"], arrays["vectors"], graphlets, motions)


def _documents(
    shapes: Sequence[Shape], motions: MotionVocabulary, frequencies: dict[int, float]
) -> list[dict[Word, float]]:
    return [
        weighted_subgraphs(
            shape, motions.word(shape.stroke), lambda word: frequencies.get(stable_hash(word), 0)
        )
        for shape in shapes
    ]


def _frequencies(documents: list[dict[Word, float]], counts: Sequence[int]) -> dict[int, float]:
    """Count graphlets by word, whatever their partner's role.

    Each counts by the square of the word's weight in it, over the word's greatest weight.
    """
    totals: dict[Word, float] = defaultdict(float)
    greatest: dict[Word, float] = defaultdict(float)
    for document, count in zip(documents, counts, strict=True):
        for word, weight in document.items():
            totals[word[1:]] += count * weight**2
            greatest[word[1:]] = max(greatest[word[1:]], weight)
    words = {word for document in documents for word in document}
    return {stable_hash(word): totals[word[1:]] / greatest[word[1:]] ** 2 for word in words}


def _informative(
    document: dict[Word, float], frequencies: dict[int, float], graphlets: int
) -> dict[int, float]:
    """Return a document by hash, with its weights times each word's inverse document frequency.

    Any stray episode makes orders that were never seen, so an order counts fully only once it has recurred.
    """
    weights = {}
    for word, weight in document.items():
        frequency = frequencies.get(key := stable_hash(word), 1)
        support = (frequency / (frequency + 1)) ** 2 if word[1] == ORDER else 1
        weights[key] = weight * support * log1p(graphlets / frequency)
    return weights


def _word_directions(network: Graph2Vec) -> Vectors:
    """Return the trained words' unit vectors, less what negative sampling gives to all of them alike."""
    vectors, shares = network.vectors.astype(float), network.counts**NOISE_POWER
    left, spectrum, right = np.linalg.svd(vectors - shares @ vectors / shares.sum(), full_matrices=False)
    return normalise((left * spectrum**_SPECTRUM_POWER @ right).astype(np.float32))
