"""What the attribute model learns from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

Value = float | str | Sequence[float | None]
Attributes = Mapping[str, Value | None]
"""An object's attributes by name: a number, a category or a vector. What is absent or None is unknown."""
Floats = NDArray[np.float64]
Integers = NDArray[np.intp]

_WEIGHTS = np.array((0.0, 1.0, 1.0, 0.3, 0.05))
"""The sample weight of each `AffordanceLabel`."""
_UNTRIED_SHARED_WEIGHT = 5.0
"""Extra weight that the untried examples share. Without it, two sightings would outweigh a small graph."""


class AffordanceLabel(IntEnum):
    """What is known of one object and one affordance."""

    UNKNOWN = 0
    YES = 1
    NO = 2
    UNSEEN = 3
    """It was in use while something else was used so, and it was not."""
    UNTRIED = 4
    """It only stood by, or nothing in its video was used so."""


@dataclass(frozen=True)
class Example:
    """One view of one object."""

    attributes: Attributes
    answers: Mapping[str, AffordanceLabel]
    """By affordance. One that is absent is unknown."""
    group: str
    """Examples of one group, such as the views of a physical object, are held out together."""


def weights(answers: Integers) -> Floats:
    """Return each answer's sample weight, in the shape of `answers`, whose rows are examples."""
    untried = answers == AffordanceLabel.UNTRIED
    more = _UNTRIED_SHARED_WEIGHT / np.maximum(untried.sum(axis=0), 1)
    return np.where(
        untried, np.minimum(_WEIGHTS[answers] + more, _WEIGHTS[AffordanceLabel.UNSEEN]), _WEIGHTS[answers]
    )


def folds(groups: Integers, wanted: NDArray[np.bool_], count: int) -> Integers:
    """Deal the groups into at most `count` folds, and return each example's.

    `wanted` has a column for each affordance. The groups that show the rarest are dealt first, so that
    no fold holds all of them.
    """
    _, groups = np.unique(groups, return_inverse=True)
    shown = np.zeros((groups.max() + 1, wanted.shape[1]), bool)
    np.logical_or.at(shown, groups, wanted)
    order = np.lexsort(~shown.T[np.argsort(-shown.sum(axis=0), kind="stable")])
    return np.asarray((np.argsort(order) % count)[groups], np.intp)
