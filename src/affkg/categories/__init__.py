"""What an object is, and its colour, material and shape, from SigLIP 2's vector for its picture.

The vector is compared with those of a vocabulary's phrases. Those of affkg's own are shipped, so that naming
needs no text tower.
"""

from collections.abc import Collection, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from affkg.activity import Attribute
from affkg.categories.terms import NOTHING, Term, read_terms

CATEGORIES_FILE, VECTORS_FILE = (Path(__file__).with_name(name) for name in ("categories.txt", "phrases.npz"))
DESCRIBED = ("colour", "material", "shape")
"""The attributes that have a vocabulary, each in a file of its name."""

LOGIT_SCALE = 112.7
"""From a cosine to a log probability, as the model learned it. `benchmarks.naming` checks the calibration."""
MIN_CONFIDENCE = 0.35
"""A less likely answer is left unsaid. Among hundreds of terms, one this likely is mostly right."""
USER_WEIGHT = 4.0
"""A phrase of the user's is so many times likelier beforehand than one of affkg's: they have the thing."""
SIZE_SPREAD, SIZE_DEGREES_OF_FREEDOM = 0.5, 4
"""The log of a measured length over the usual one follows Student's t, whose tails allow a toy or a part."""
UNKNOWN_SIZE_LIKELIHOOD = 0.4
"""Of a term with no usual size, beside 1 for the perfect fit: that of a thing off by a factor of two."""

Vectors = Mapping[str, NDArray[Any]]
"""The text tower's unit vector for the `prompt` of each phrase."""


def prompt(phrase: str) -> str:
    """Return the caption by which the text tower is asked about a phrase."""
    return f"a photo of {'an' if phrase[0] in 'aeiou' else 'a'} {phrase}."


class Vocabulary:
    """Terms to choose among. `favoured` are the user's phrases."""

    def __init__(self, terms: Sequence[Term], vectors: Vectors, favoured: Collection[str] = ()) -> None:
        self.terms, self.names = tuple(terms), tuple(term.name for term in terms)
        phrases = [phrase for term in terms for phrase in term.phrases]
        self._vectors = np.array([vectors[phrase] for phrase in phrases], np.float32)
        self._weights = np.array([USER_WEIGHT if phrase in favoured else 1 for phrase in phrases])
        self._term_of_phrase = np.repeat(np.arange(len(terms)), [len(term.phrases) for term in terms])
        self._lengths_m = np.array([term.length_m or np.nan for term in terms])
        index = {name: place for place, name in enumerate(self.names)}
        self._family_of_term = np.arange(len(terms))
        for place, term in enumerate(terms):
            if term.near:
                family = self._family_of_term
                family[family == family[place]] = family[index[term.near]]

    def probabilities(self, embedding: ArrayLike, length_m: float | None = None) -> NDArray[np.float64]:
        """Return the probability of each of `names`, for an image's vector (768,) and the longest side."""
        cosines = (self._vectors @ np.asarray(embedding, np.float32)).astype(np.float64)
        odds = np.bincount(
            self._term_of_phrase, self._weights * np.exp(LOGIT_SCALE * cosines), len(self.names)
        )
        if length_m:
            misfit, degrees = np.log(length_m / self._lengths_m) / SIZE_SPREAD, SIZE_DEGREES_OF_FREEDOM
            likelihoods = (1 + misfit**2 / degrees) ** (-(degrees + 1) / 2)
            odds *= np.nan_to_num(likelihoods, nan=UNKNOWN_SIZE_LIKELIHOOD)
        return np.asarray(odds / odds.sum())

    def likeliest(self, embedding: ArrayLike, length_m: float | None = None) -> Attribute:
        """Return the best term of the best family of near synonyms, with the probability of that family."""
        probabilities = self.probabilities(embedding, length_m)
        families = np.bincount(self._family_of_term, probabilities)
        best = np.where(self._family_of_term == families.argmax(), probabilities, -1).argmax()
        return Attribute(value=self.names[best], confidence=round(float(families.max()), 2))

    def answer(self, embedding: ArrayLike, length_m: float | None = None) -> Attribute | None:
        """Return `likeliest`, or None if it is unsure or is `nothing`."""
        found = self.likeliest(embedding, length_m)
        return found if found.value != NOTHING and found.confidence >= MIN_CONFIDENCE else None

    def category(self, embedding: ArrayLike, size: Sequence[float] | None) -> dict[str, Any]:
        """Return an entity's `category` and `category_confidence`, given its sides in metres if known."""
        found = self.answer(embedding, max(size) if size else None)
        return {"category": found and found.value, "category_confidence": found and found.confidence}


@cache
def shipped_vectors() -> Vectors:
    """Return the vectors of all of affkg's own phrases."""
    with np.load(VECTORS_FILE) as arrays:
        return dict(zip(arrays["phrases"].tolist(), arrays["vectors"], strict=True))


def attribute_terms(attribute: str) -> list[Term]:
    """Return the values of one of `DESCRIBED`. Their names are no phrases: "an orange" is a fruit."""
    terms = read_terms(CATEGORIES_FILE.with_stem(attribute))
    return [Term(one.name, tuple(phrase for phrase in one.phrases if phrase != one.name)) for one in terms]


@cache
def default_vocabulary() -> Vocabulary:
    """Return affkg's own categories."""
    return Vocabulary(read_terms(CATEGORIES_FILE), shipped_vectors())


@cache
def attribute_vocabulary(attribute: str) -> Vocabulary:
    """Return the vocabulary of one of `DESCRIBED`."""
    return Vocabulary(attribute_terms(attribute), shipped_vectors())
