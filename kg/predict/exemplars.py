"""The paper's other two models, an SVM and k nearest neighbours, which compare an object with examples."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from affkg.kg.predict.calibration import log_odds
from affkg.kg.predict.encoding import Attribute, Measure, Table
from affkg.kg.predict.examples import Answer, Floats, Integers, weights
from affkg.kg.predict.records import Array, Record

MOST_EXAMPLES = 5000
_FARTHEST = 4.0
_CHUNK = 1000


def points(attributes: Sequence[Attribute], table: Table, count: int) -> Floats:
    """Return a row for each object, in which a vector of n numbers counts as much as √n single ones."""
    blocks = [
        table[own.name] * (own.basis.shape[1] ** 0.25 if isinstance(own, Measure) else 1)
        for own in attributes
    ]
    return np.hstack([np.zeros((count, 1)), *blocks]).clip(-_FARTHEST, _FARTHEST)


class Exemplars(Record):
    """The examples, and for each affordance a column of what each example says."""

    points: Array
    """An attribute that an example lacks is at the mean."""
    power: float
    """Of the Minkowski distance: 1 is city-block, and 2 Euclidean."""
    votes: Array
    """Of an SVM the dual coefficients, and otherwise each answer's weight, negative for a no."""
    intercepts: Array | None = None
    """Only an SVM has them."""

    @classmethod
    def neighbours(cls, examples: Floats, answers: Integers, power: float) -> Self:
        """Keep the examples for k nearest neighbours."""
        votes = weights(answers) * np.where(answers == Answer.YES, 1, -1)
        means = np.ma.masked_invalid(examples).mean(axis=0).filled(0)
        return cls(points=np.where(np.isnan(examples), means, examples), power=power, votes=votes)

    @classmethod
    def machines(cls, examples: Floats, answers: Integers) -> Self:
        """Train an SVM with a Gaussian kernel for each affordance."""
        from sklearn.svm import SVC

        kept = cls.neighbours(examples, answers, 2)
        kernel = kept._kernel(kept.points)
        votes, intercepts = np.zeros(answers.shape), np.zeros(answers.shape[1])
        for place, own in enumerate(kept.votes.T):
            used = np.flatnonzero(own)
            if (own > 0).any() and (own < 0).any():
                machine = SVC(kernel="precomputed", class_weight="balanced")
                machine.fit(kernel[np.ix_(used, used)], own[used] > 0, np.abs(own[used]))
                votes[used[machine.support_], place] = machine.dual_coef_[0]
                intercepts[place] = machine.intercept_[0]
            else:
                intercepts[place] = np.sign(own.sum())
        return cls(points=kept.points, power=2, votes=votes, intercepts=intercepts)

    def scores(self, objects: Floats) -> Floats:
        """Return a score for each object and affordance. What an object lacks is left out of distances."""
        scores = np.zeros((len(objects), self.votes.shape[1]))
        patterns, which = np.unique(np.isnan(objects), axis=0, return_inverse=True)
        for place in range(len(patterns)):
            alike = np.flatnonzero(which.ravel() == place)
            for rows in np.array_split(alike, 1 + len(alike) // _CHUNK):
                if self.intercepts is None:
                    scores[rows] = self._vote(self._distances(objects[rows]))
                else:
                    scores[rows] = self._kernel(objects[rows]) @ self.votes + self.intercepts
        return scores

    def _distances(self, objects: Floats) -> Floats:
        from scipy.spatial.distance import cdist

        known = ~np.isnan(objects[0])
        return np.asarray(cdist(objects[:, known], self.points[:, known], "minkowski", p=self.power))

    def _kernel(self, objects: Floats) -> Floats:
        spread = self.points[:, ~np.isnan(objects[0])].var(axis=0).sum()
        return np.asarray(np.exp(-(self._distances(objects) ** 2) / max(spread, 1e-9)))

    def _vote(self, distances: Floats) -> Floats:
        """Let the √n nearest examples vote, with any that tie with the last."""
        nearest = max(round(len(self.points) ** 0.5) - 1, 0)
        near = distances <= np.partition(distances, nearest, axis=1)[:, nearest, None] + 1e-9
        yes, counted = self.votes.clip(0), np.abs(self.votes)
        usual = (yes.sum(axis=0) + 1) / (counted.sum(axis=0) + 2)
        return log_odds((near @ yes + usual) / (near @ counted + 1))
