"""From a model's scores to probabilities, by Platt scaling that allows for uses that nobody showed."""

from typing import Self

import numpy as np

from affkg.kg.predict.examples import AffordanceLabel, Floats, Integers, weights
from affkg.kg.predict.frozen import FrozenModel

_MAX_LOG_ODDS = 7.0
"""Probabilities come no nearer than about 0.001 to 0 and 1."""
_SLOPES, _SHIFTS, _SEEN_LOG_ODDS = (0.1, 10.0), (-20, 20), (-15, 15)
"""The bounds of the fit."""
_PRIOR_SIGMAS = np.array((0.7, 2.0, 0.5))
"""Of the normal priors on the slope's logarithm, the shift, and the log odds of being seen."""


def sigmoid(odds: Floats) -> Floats:
    """Return the probabilities of log odds, never quite 0 or 1."""
    return np.asarray(1 / (1 + np.exp(-np.clip(odds, -_MAX_LOG_ODDS, _MAX_LOG_ODDS))))


def logit(probability: Floats) -> Floats:
    """Return the log odds of probabilities."""
    return np.asarray(np.log(probability + 1e-9) - np.log1p(1e-9 - probability))


class PlattScaling(FrozenModel):
    """A linear map from scores to log odds. Calling it gives probabilities."""

    slope: float = 1.0
    shift: float = 0.0
    doubt: float = 0.0
    """No probability comes nearer than this to 0 or 1."""

    def __call__(self, scores: Floats) -> Floats:
        return sigmoid(self.slope * scores + self.shift).clip(self.doubt, 1 - self.doubt)

    @classmethod
    def fit(cls, scores: Floats, answers: Integers) -> Self:
        """Fit to the scores of held-out examples.

        An object is seen in a use if it affords it and someone happens to show it (Elkan and Noto, 2008).
        The data give only the product of those two chances, so the prior splits it evenly between them.
        """
        from scipy.optimize import minimize
        from scipy.special import expit

        yes, unseen = scores[answers == AffordanceLabel.YES], scores[answers == AffordanceLabel.UNSEEN]
        negative_weights = weights(answers) * np.isin(answers, (AffordanceLabel.NO, AffordanceLabel.UNTRIED))
        share = np.sqrt((len(yes) + 0.5) / (len(yes) + len(unseen) + 1))
        prior = np.array((0.0, 0.0, np.log(share / (1 - share))))

        def loss(values: Floats) -> float:
            slope, shift, seen = np.exp(values[0]), values[1], expit(values[2])
            return float(
                (np.logaddexp(0, -slope * yes - shift) - np.log(seen)).sum()
                + negative_weights @ np.logaddexp(0, slope * scores + shift)
                - np.log1p(-seen * expit(slope * unseen + shift)).sum()
                + (((values - prior) / _PRIOR_SIGMAS) ** 2).sum() / 2
            )

        best = minimize(loss, prior, method="L-BFGS-B", bounds=[np.log(_SLOPES), _SHIFTS, _SEEN_LOG_ODDS]).x
        doubt = 1 / (np.count_nonzero(answers != AffordanceLabel.UNKNOWN) + 2)  # Laplace's rule of succession
        return cls(slope=np.exp(best[0]), shift=best[1], doubt=doubt)
