"""The whole Bayesian network: the prior, joined with what a trained model has learned. Needs no database."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from affkg.kg.predict import prior
from affkg.kg.predict.calibration import logit, sigmoid
from affkg.kg.predict.examples import Attributes, Floats
from affkg.kg.predict.model import UNTRAINED, AttributeModel
from affkg.kg.predict.weighting import NetworkWeight

_UNLEARNED_RATE = 0.1
"""The base rate of a user's own affordance that has too few examples for a network."""
_MIN_LOG_RATIO = 0.25
"""A probability whose log odds are nearer than this to the base rate's is only the base rate."""


@dataclass(frozen=True)
class Beliefs:
    """What is believed of some objects. Both arrays are (objects, affordances)."""

    probabilities: Floats
    informed: NDArray[np.bool_]
    """False where the probability says only how common the affordance is."""


class JointModel:
    """The prior alone, or with a trained model."""

    def __init__(self, learned: AttributeModel | None = None) -> None:
        self._learned = learned or UNTRAINED
        self._counts = self._learned.counts
        self._known = prior.affordance_names() if self._learned.uses_prior else []
        counted = self._counts.affordances if self._counts else []
        self.affordances = sorted({*self._known, *self._learned.affordances, *counted})

    @property
    def attributes(self) -> list[str]:
        """The names of those that can change a probability."""
        of_prior = prior.ATTRIBUTES if self._known else ()
        return sorted({*of_prior, *(encoder.name for encoder in self._learned.attributes)})

    def shares(self, objects: Sequence[Attributes]) -> Floats:
        """Return (objects, categories) as `prior.category_shares` does, or zeros if no prior is used."""
        return prior.category_shares(objects if self._known else [{}] * len(objects))

    def beliefs(
        self, objects: Sequence[Attributes], shares: Floats | None = None, learned: Floats | None = None
    ) -> Beliefs:
        """Return the probability of each of `affordances`.

        `shares` replaces the objects' own categories, and `learned` the trained model's probabilities.
        """
        model = self._learned
        shares = self.shares(objects) if shares is None else shares
        learned = model.probabilities(objects) if learned is None else learned
        has_category = shares.any(axis=1)
        probabilities = np.zeros((len(objects), len(self.affordances)))
        informed = np.zeros(probabilities.shape, bool)
        for column, name in enumerate(self.affordances):
            base_rate, by_network = _UNLEARNED_RATE, np.full(len(objects), _UNLEARNED_RATE)
            if name in model.affordances:
                index = model.affordances.index(name)
                base_rate, by_network = model.base_rates[index], learned[:, index]
            base_log_odds = logit(np.array(base_rate))
            if name in self._known:
                added = model.weights.get(name, NetworkWeight())(logit(by_network) - base_log_odds)
                joined = sigmoid(self.expected_log_odds(name, objects, shares) + added)
            else:
                joined = self._updated(name, by_network[:, None], shares, is_prior=False)
            probabilities[:, column] = np.where(has_category, joined, by_network)
            differs = np.abs(logit(probabilities[:, column]) - base_log_odds) >= _MIN_LOG_RATIO
            informed[:, column] = differs | (has_category & (name in self._known))
        return Beliefs(probabilities, informed)

    def expected_log_odds(self, affordance: str, objects: Sequence[Attributes], shares: Floats) -> Floats:
        """Return each object's log odds of one of the prior's affordances, before any network is heard."""
        by_category = self._updated(affordance, prior.rates(affordance), shares, is_prior=True)
        return logit(by_category) + prior.measured_log_ratios(affordance, objects)

    def effects(self, objects: Sequence[Attributes]) -> dict[str, Floats]:
        """Return, by attribute, the (objects, affordances) probability that knowing it adds."""
        shares = self.shares(objects)
        whole = self.beliefs(objects, shares).probabilities
        any_category = np.broadcast_to(shares.mean(axis=1, keepdims=True), shares.shape)
        without = {
            name: self.beliefs(
                [{**values, name: None} for values in objects], any_category if name == "category" else shares
            )
            for name in self.attributes
        }
        return {name: whole - beliefs.probabilities for name, beliefs in without.items()}

    def _updated(self, affordance: str, expected: Floats, shares: Floats, is_prior: bool) -> Floats:
        if self._counts and affordance in self._counts.affordances:
            return self._counts.updated(affordance, expected, shares, is_prior)
        return np.asarray((shares * expected).sum(axis=1))
