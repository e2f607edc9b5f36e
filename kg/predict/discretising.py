"""Fitting an attribute's discretiser for one affordance: the term p(attribute | features) of equation 3."""

import numpy as np
from numpy.typing import NDArray

from affkg.kg.predict.encoding import CategoryEncoder, Encoder
from affkg.kg.predict.examples import Floats, Integers, folds
from affkg.kg.predict.network import Discretiser

_RIDGE = 0.01
_FEW_EXAMPLES_RIDGE = 0.3
"""Is divided by the rarer answer's weight, and added."""
_STATES = {40: 6, 10: 4, 0: 2}
"""How many states a number gets, by the fewest examples that the rarer answer must have."""
_INNER_FOLDS = 4


def fit_discretiser(
    attribute: Encoder, columns: Floats, yes: NDArray[np.bool_], weights: Floats, groups: Integers
) -> tuple[Discretiser, Integers] | None:
    """Return an attribute's discretiser and the examples' states, or None if it tells none of them apart."""
    known = ~np.isnan(columns[:, 0])
    if known.sum() < 2:
        return None
    if isinstance(attribute, CategoryEncoder):
        discretiser = Discretiser(attribute=attribute.name)
        return discretiser, discretiser.states(columns)
    classifier, values = None, columns[:, 0].copy()
    if columns.shape[1] > 1:
        classifier, values[known] = _classifier(columns[known], yes[known], weights[known], groups[known])
        known = ~np.isnan(values)
    edges = _edges(values[known], yes[known], weights[known])
    if not len(edges):
        return None
    states = Discretiser(attribute=attribute.name, edges=edges).states(values[:, None])
    return Discretiser(attribute=attribute.name, weights=classifier, edges=edges), states


def _balanced(yes: NDArray[np.bool_], weights: Floats) -> Floats:
    """Rescale sample weights so that yes and no each sum to a half."""
    return np.asarray(weights / np.bincount(yes, weights, 2)[yes.astype(int)] / 2)


def _classifier(
    columns: Floats, yes: NDArray[np.bool_], weights: Floats, groups: Integers
) -> tuple[Floats, Floats]:
    """Return a least-squares classifier, and each example's score from one that never saw its group.

    A classifier's scores on its own examples would make the network trust it too much.
    """
    fold = folds(groups, yes[:, None], _INNER_FOLDS)
    scaled = columns * np.sqrt(weights)[:, None]
    squares = np.zeros((_INNER_FOLDS, 2, columns.shape[1], columns.shape[1]))
    for index, answer in np.ndindex(_INNER_FOLDS, 2):
        rows = scaled[(fold == index) & (yes == answer)]
        squares[index, answer] = rows.T @ rows

    def solve(parts: Floats) -> Floats:
        sums = parts.sum(axis=0)
        totals = sums[:, -1, -1]  # the last column is the constant
        if not totals.all():
            return np.full(columns.shape[1], np.nan)
        against, towards = sums / totals[:, None, None] / 2
        ridge = (_RIDGE + _FEW_EXAMPLES_RIDGE / totals.min()) * np.eye(columns.shape[1])
        return np.asarray(np.linalg.solve(against + towards + ridge, towards[-1] - against[-1]))

    held_out = np.array([solve(np.delete(squares, index, axis=0)) for index in range(_INNER_FOLDS)])
    return solve(squares), np.einsum("ij,ij->i", columns, held_out[fold])


def _edges(values: Floats, yes: NDArray[np.bool_], weights: Floats) -> Floats:
    """Cut at quantiles in which both answers count alike, so that a rare affordance gets states too."""
    distinct, places = np.unique(values.round(6), return_inverse=True)
    if len(distinct) < 2:
        return np.zeros(0)
    fewer = min(yes.sum(), (~yes).sum())
    states = next(count for needed, count in _STATES.items() if fewer >= needed)
    below = np.bincount(places, _balanced(yes, weights)).cumsum()
    cuts = np.unique([np.abs(below[:-1] / below[-1] - step / states).argmin() for step in range(1, states)])
    return np.asarray((distinct[cuts] + distinct[cuts + 1]) / 2)
