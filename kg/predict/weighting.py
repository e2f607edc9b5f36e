"""How far an affordance's learned network may move the prior, judged on held-out examples."""

from typing import Self

import numpy as np

from affkg.kg.predict.calibration import sigmoid
from affkg.kg.predict.examples import AffordanceLabel, Floats, Integers, weights
from affkg.kg.predict.frozen import FrozenModel

_WEIGHTS = np.linspace(0, 1.25, 6)
"""The weights that are tried. At 1 the network and the prior are independent witnesses."""
_SHOWN_SHARES = np.geomspace(0.01, 0.95, 12)
"""The shares that are tried of the objects with a use that someone happens to show it."""
_MIN_BAYES_FACTOR = 10.0
"""Held-out answers must be this much likelier with the network: strong evidence, on Jeffreys' scale."""


class NetworkWeight(FrozenModel):
    """The factors on a network's log likelihood ratio. The defaults serve models of format 1."""

    rising: float = 1.0
    falling: float = 0.0
    """Less than `rising`, by the share of the network's negative examples that nobody stated."""

    def __call__(self, log_ratios: Floats) -> Floats:
        return np.asarray(log_ratios * np.where(log_ratios > 0, self.rising, self.falling))

    @classmethod
    def fit(cls, prior_log_odds: Floats, log_ratios: Floats, answers: Integers) -> Self:
        """Return the posterior mean, or zero unless the network clearly adds to the prior.

        All arguments have a value for each example, from models that never saw it.
        """
        yes, no = answers == AffordanceLabel.YES, answers == AffordanceLabel.NO
        unseen = np.isin(answers, (AffordanceLabel.UNSEEN, AffordanceLabel.UNTRIED))
        joined = sigmoid(prior_log_odds + _WEIGHTS[:, None] * log_ratios)
        stated = np.log(joined[:, yes]).sum(axis=1) + np.log1p(-joined[:, no]).sum(axis=1)
        shown = [
            unseen.any() * yes.sum() * np.log(share) + np.log1p(-share * joined[:, unseen]).sum(axis=1)
            for share in _SHOWN_SHARES
        ]
        log_likelihoods = stated + np.logaddexp.reduce(shown)
        without, *others = np.exp(log_likelihoods - log_likelihoods.max())
        if np.mean(others) < _MIN_BAYES_FACTOR * without:
            return cls(rising=0, falling=0)
        weight = float(np.average(_WEIGHTS[1:], weights=others))
        stated_share = no.sum() / max(weights(answers)[~yes].sum(), 1)
        return cls(rising=round(weight, 3), falling=round(float(weight * stated_share), 3))
