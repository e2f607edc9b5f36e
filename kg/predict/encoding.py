"""Attributes as columns of numbers on one scale, with NaN for what is unknown."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal, Self

import numpy as np

from affkg.kg.predict.examples import Attributes, Floats, Value
from affkg.kg.predict.records import Array, Record

Table = dict[str, Floats]
"""For each attribute, a row for each object. The row of an object that lacks it is all NaN."""

MOST_STATES = 16
"""Of a category, only this many of the commonest values are told apart. The rest are unknown."""
_LONGEST_VECTOR = 24
_LANDMARKS = 64
_SAMPLE = 5000


class Category(Record):
    """An attribute whose values are words."""

    kind: Literal["category"] = "category"
    name: str
    states: list[str]

    def encode(self, values: Sequence[Value | None]) -> Floats:
        """Return a column for each state."""
        rows = np.vstack([np.eye(len(self.states)), np.full(len(self.states), np.nan)])
        places = {state: place for place, state in enumerate(self.states)}
        return np.asarray(rows[[places.get(own, -1) if isinstance(own, str) else -1 for own in values]])


class Measure(Record):
    """An attribute that is a number or a vector."""

    kind: Literal["measure"] = "measure"
    name: str
    centre: Array
    basis: Array
    """Takes a centred value to at most 24 columns whose variances add up to 1."""
    landmarks: Array
    """Of a vector: encoded examples, by whose nearness its classifiers can bend."""

    @classmethod
    def fit(cls, name: str, values: Sequence[Value]) -> Self | None:
        """Return None if the values are all the same."""
        length = Counter(len(own) if isinstance(own, Sequence) else 1 for own in values).most_common(1)[0][0]
        raw = _numbers(values[:: 1 + len(values) // _SAMPLE], length)
        centre = np.ma.masked_invalid(raw).mean(axis=0).filled(0)
        centred = np.nan_to_num(raw - centre)
        if not length or np.abs(centred).max() < 1e-6:
            return None
        if length > _LONGEST_VECTOR:
            basis = np.linalg.eigh(centred.T @ centred)[1][:, : -_LONGEST_VECTOR - 1 : -1]
        else:
            basis = np.diag(1 / np.where(centred.std(axis=0) > 1e-9, centred.std(axis=0), np.inf))
        basis = basis / np.sqrt((centred @ basis).var(axis=0).sum())
        landmarks = np.random.default_rng(0).permutation(centred)[: _LANDMARKS * (length > 1)] @ basis
        return cls(name=name, centre=centre, basis=basis, landmarks=landmarks)

    def encode(self, values: Sequence[Value | None]) -> Floats:
        """Return the scaled columns. A vector is unknown if more than half of it is."""
        raw = _numbers(values, len(self.centre))
        encoded = np.nan_to_num(raw - self.centre) @ self.basis
        return np.where(np.isnan(raw).mean(axis=1, keepdims=True) > 0.5, np.nan, encoded)

    def expand(self, encoded: Floats) -> Floats:
        """Add to a vector's columns its nearness to each landmark, and a constant."""
        squares = (encoded**2).sum(axis=1, keepdims=True) + (self.landmarks**2).sum(axis=1)
        nearness = np.exp(2 * encoded @ self.landmarks.T - squares)
        return np.hstack([encoded, nearness, np.ones((len(encoded), 1))])


Attribute = Category | Measure


def fit_attributes(objects: Sequence[Attributes]) -> list[Attribute]:
    """Return the attributes in which the objects differ."""
    attributes: list[Attribute] = []
    for name in sorted({name for own in objects for name in own}):
        values = [value for own in objects if (value := own.get(name)) is not None]
        words = Counter(value for value in values if isinstance(value, str))
        if len(words) > 1:
            attributes.append(Category(name=name, states=sorted(dict(words.most_common(MOST_STATES)))))
        elif values and not words and (measure := Measure.fit(name, values)):
            attributes.append(measure)
    return attributes


def encode(attributes: Sequence[Attribute], objects: Sequence[Attributes]) -> Table:
    """Return the objects' table."""
    return {own.name: own.encode([values.get(own.name) for values in objects]) for own in attributes}


def _numbers(values: Sequence[Value | None], length: int) -> Floats:
    numbers = np.full((len(values), length), np.nan)
    for row, value in zip(numbers, values, strict=True):
        if isinstance(value, int | float):
            value = [value]
        if value is not None and not isinstance(value, str) and len(value) == length:
            row[:] = value
    return np.where(np.isfinite(numbers), numbers, np.nan)
