"""The paper's other two models, an SVM and k nearest neighbours, which compare an object with examples."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from affkg.kg.predict.calibration import logit
from affkg.kg.predict.encoding import Columns, Encoder, NumberEncoder
from affkg.kg.predict.examples import AffordanceLabel, Floats, Integers, weights
from affkg.kg.predict.frozen import Array, FrozenModel

MAX_EXAMPLES = 5000
_CLIP = 4.0
"""In standard deviations, so that an outlier cannot decide a distance."""
_CHUNK = 1000


def points(attributes: Sequence[Encoder], table: Columns, count: int) -> Floats:
    """Return (count, features), in which a vector of n numbers counts as much as √n single ones."""
    blocks = [
        table[encoder.name] * (encoder.basis.shape[1] ** 0.25 if isinstance(encoder, NumberEncoder) else 1)
        for encoder in attributes
    ]
    return np.hstack([np.zeros((count, 1)), *blocks]).clip(-_CLIP, _CLIP)


class InstanceModel(FrozenModel):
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
    def fit_neighbours(cls, examples: Floats, answers: Integers, power: float) -> Self:
        """Keep the examples for k nearest neighbours."""
        votes = weights(answers) * np.where(answers == AffordanceLabel.YES, 1, -1)
        means = np.ma.masked_invalid(examples).mean(axis=0).filled(0)
        return cls(points=np.where(np.isnan(examples), means, examples), power=power, votes=votes)

    @classmethod
    def fit_svms(cls, examples: Floats, answers: Integers) -> Self:
        """Train an SVM with a Gaussian kernel for each affordance."""
        from sklearn.svm import SVC

        kept = cls.fit_neighbours(examples, answers, 2)
        kernel = kept._kernel(kept.points)
        votes, intercepts = np.zeros(answers.shape), np.zeros(answers.shape[1])
        for index, column in enumerate(kept.votes.T):
            used = np.flatnonzero(column)
            if (column > 0).any() and (column < 0).any():
                svm = SVC(kernel="precomputed", class_weight="balanced")
                svm.fit(kernel[np.ix_(used, used)], column[used] > 0, np.abs(column[used]))
                votes[used[svm.support_], index] = svm.dual_coef_[0]
                intercepts[index] = svm.intercept_[0]
            else:
                intercepts[index] = np.sign(column.sum())
        return cls(points=kept.points, power=2, votes=votes, intercepts=intercepts)

    def scores(self, objects: Floats) -> Floats:
        """Return a score for each object and affordance. What an object lacks is left out of distances."""
        scores = np.zeros((len(objects), self.votes.shape[1]))
        patterns, which = np.unique(np.isnan(objects), axis=0, return_inverse=True)
        for index in range(len(patterns)):
            alike = np.flatnonzero(which.ravel() == index)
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
        base_rate = (yes.sum(axis=0) + 1) / (counted.sum(axis=0) + 2)
        return logit((near @ yes + base_rate) / (near @ counted + 1))
