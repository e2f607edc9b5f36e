"""Attributes as columns of numbers on one scale, with NaN for what is unknown."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal, Self

import numpy as np

from affkg.kg.predict.examples import Attributes, Floats, Value
from affkg.kg.predict.frozen import Array, FrozenModel

Columns = dict[str, Floats]
"""For each attribute, a row for each object. The row of an object that lacks it is all NaN."""

MAX_STATES = 16
"""Of a category, only this many of the commonest values are told apart. The rest are unknown."""
_MAX_COMPONENTS = 24
_LANDMARKS = 64
_MAX_FIT_ROWS = 5000
_CONSTANT = 1e-6
"""Values that stay this near their mean tell nothing apart."""
_MAX_MISSING = 0.5


class CategoryEncoder(FrozenModel):
    """The one-hot encoding of an attribute whose values are words."""

    kind: Literal["category"] = "category"
    name: str
    states: list[str]

    def encode(self, values: Sequence[Value | None]) -> Floats:
        """Return a column for each state."""
        rows = np.vstack([np.eye(len(self.states)), np.full(len(self.states), np.nan)])
        row_of = {state: index for index, state in enumerate(self.states)}
        return np.asarray(rows[[row_of.get(word, -1) if isinstance(word, str) else -1 for word in values]])


class NumberEncoder(FrozenModel):
    """The standardisation of a number, or the PCA of a vector."""

    kind: Literal["measure"] = "measure"
    name: str
    centre: Array
    basis: Array
    """Takes a centred value to at most 24 columns whose variances add up to 1."""
    landmarks: Array
    """Of a vector: some encoded examples, as the centres of radial basis features."""

    @classmethod
    def fit(cls, name: str, values: Sequence[Value]) -> Self | None:
        """Return None if the values are all the same."""
        length = Counter(len(value) if isinstance(value, Sequence) else 1 for value in values).most_common(1)[
            0
        ][0]
        raw = _numbers(values[:: 1 + len(values) // _MAX_FIT_ROWS], length)
        centre = np.ma.masked_invalid(raw).mean(axis=0).filled(0)
        centred = np.nan_to_num(raw - centre)
        if not length or np.abs(centred).max() < _CONSTANT:
            return None
        if length > _MAX_COMPONENTS:
            basis = np.linalg.eigh(centred.T @ centred)[1][:, : -_MAX_COMPONENTS - 1 : -1]
        else:
            basis = np.diag(1 / np.where(centred.std(axis=0) > 1e-9, centred.std(axis=0), np.inf))
        basis = basis / np.sqrt((centred @ basis).var(axis=0).sum())
        landmarks = np.random.default_rng(0).permutation(centred)[: _LANDMARKS * (length > 1)] @ basis
        return cls(name=name, centre=centre, basis=basis, landmarks=landmarks)

    def encode(self, values: Sequence[Value | None]) -> Floats:
        """Return the scaled columns. A vector is unknown if more than half of it is."""
        raw = _numbers(values, len(self.centre))
        encoded = np.nan_to_num(raw - self.centre) @ self.basis
        return np.where(np.isnan(raw).mean(axis=1, keepdims=True) > _MAX_MISSING, np.nan, encoded)

    def expand(self, encoded: Floats) -> Floats:
        """Append to (objects, columns) a radial basis feature for each landmark, and a constant."""
        squares = (encoded**2).sum(axis=1, keepdims=True) + (self.landmarks**2).sum(axis=1)
        radial = np.exp(2 * encoded @ self.landmarks.T - squares)
        return np.hstack([encoded, radial, np.ones((len(encoded), 1))])


Encoder = CategoryEncoder | NumberEncoder


def fit_encoders(objects: Sequence[Attributes]) -> list[Encoder]:
    """Return an encoder for each attribute in which the objects differ."""
    attributes: list[Encoder] = []
    for name in sorted({name for row in objects for name in row}):
        values = [value for row in objects if (value := row.get(name)) is not None]
        words = Counter(value for value in values if isinstance(value, str))
        if len(words) > 1:
            attributes.append(CategoryEncoder(name=name, states=sorted(dict(words.most_common(MAX_STATES)))))
        elif values and not words and (encoder := NumberEncoder.fit(name, values)):
            attributes.append(encoder)
    return attributes


def encode(attributes: Sequence[Encoder], objects: Sequence[Attributes]) -> Columns:
    """Return each attribute's (objects, columns) array, by name."""
    return {
        encoder.name: encoder.encode([values.get(encoder.name) for values in objects])
        for encoder in attributes
    }


def _numbers(values: Sequence[Value | None], length: int) -> Floats:
    numbers = np.full((len(values), length), np.nan)
    for row, value in zip(numbers, values, strict=True):
        if isinstance(value, int | float):
            value = [value]
        if value is not None and not isinstance(value, str) and len(value) == length:
            row[:] = value
    return np.where(np.isfinite(numbers), numbers, np.nan)
