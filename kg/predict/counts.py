"""What the examples say of each category: a Beta update of the table from category to affordance."""

from typing import Self

import numpy as np

from affkg.kg.predict.examples import AffordanceLabel, Floats, Integers, weights
from affkg.kg.predict.frozen import Array, FrozenModel
from affkg.kg.predict.prior import category_names

_PRIOR_STRENGTH, _GUESS_STRENGTH = 2.0, 1.0
"""How many examples general knowledge is worth, and a guess at a user's own affordance."""
_EXCEPTIONS = 1.0
"""So many of a category's yeses do not raise the prior: that box may have been open, or perception wrong."""
_DECIMALS = 3
"""Of a count. More would only store each example's trace in every category."""


class CategoryCounts(FrozenModel):
    """How many examples of each category gave each answer. Every array is (categories, affordances)."""

    categories: list[str]
    affordances: list[str]
    yes: Array
    no: Array
    unseen: Array
    """Weighted by how much chance there was to see the use."""

    @classmethod
    def fit(cls, shares: Floats, answers: Integers, affordances: list[str]) -> Self:
        """Count (examples, affordances) answers, each by its example's row of (examples, categories)."""
        yes, no = answers == AffordanceLabel.YES, answers == AffordanceLabel.NO
        counts = (shares.T @ kind for kind in (yes, no, weights(answers) * ~(yes | no)))
        yeses, noes, unseen = (count.round(_DECIMALS) for count in counts)
        return cls(categories=category_names(), affordances=affordances, yes=yeses, no=noes, unseen=unseen)

    def updated(self, affordance: str, expected: Floats, shares: Floats, is_prior: bool) -> Floats:
        """Return each object's probability, given its row of `shares` and what was `expected` of it.

        `expected` broadcasts to (objects, categories), and is the prior or else a network's guess. An unseen
        use is taken to be as expected, so it dilutes a stray observation. Only a no lowers.
        """
        rows = {name: row for row, name in enumerate(self.categories)}
        order = [rows.get(name, -1) for name in category_names()]  # the vocabulary may have changed since
        yes, no, unseen = (
            np.append(counts[:, self.affordances.index(affordance)], 0)[order]
            for counts in (self.yes, self.no, self.unseen)
        )
        strength = _PRIOR_STRENGTH if is_prior else _GUESS_STRENGTH
        general = (yes - _EXCEPTIONS).clip(0) if is_prior else yes
        raised = expected + (1 - expected) * general / (strength + unseen + general)
        return np.asarray((shares * raised) @ ((strength + yes) / (strength + yes + no)))
