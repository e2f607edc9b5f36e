"""The classifier of a material or a shape."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from affkg.activity import Attribute
from affkg.kg.predict.attributes import linear
from affkg.kg.predict.attributes.features import Array, Arrays, Specimen, blocks, vocabularies

LEAST_EXAMPLES = 3
"""Of a class. With fewer, too little is left to calibrate on."""
_MIN_SPREAD = 1e-3
"""A block of features that varies less is left out."""


@dataclass(frozen=True)
class HeldOut:
    """Cross-validation: for each example, whether its predicted class was right, and the confidence."""

    right: Array
    confidence: Array


@dataclass(frozen=True)
class Classifier:
    """A linear SVM on some kinds of feature, with calibrated probabilities."""

    arrays: Arrays

    @property
    def kinds(self) -> list[str]:
        return list(self.arrays["kinds"].tolist())

    @property
    def classes(self) -> tuple[str, ...]:
        return tuple(self.arrays["classes"].tolist())

    @classmethod
    def fit(
        cls, examples: Sequence[tuple[str, Specimen]], kinds: Sequence[str]
    ) -> tuple[Self, HeldOut] | None:
        """Train on the examples that have these features. None unless two classes have enough."""
        usable = [(name, specimen) for name, specimen in examples if specimen.has(kinds)]
        counts = Counter(name for name, _ in usable)
        names = sorted(name for name, count in counts.items() if count >= LEAST_EXAMPLES)
        if len(names) < 2:
            return None
        classes = np.array([names.index(name) for name, _ in usable if name in names])
        specimens = [specimen for name, specimen in usable if name in names]
        vocabulary = vocabularies(specimens) if "paper" in kinds else {}
        rows = [blocks(specimen, kinds, vocabulary) for specimen in specimens]
        scaling = _scaling([np.array(block) for block in zip(*rows, strict=True)])
        features = _scaled(np.array([np.concatenate(row) for row in rows]), scaling)
        fold_of_row = linear.folds(classes, [specimen.group for specimen in specimens])
        margins = np.zeros((len(classes), len(names)))
        for out in (fold_of_row == fold for fold in set(fold_of_row)):
            margins[out] = linear.scores(features[out], linear.svm(features[~out], classes[~out]))
        sharpness = linear.fit_sharpness(margins, classes)
        arrays = vocabulary | {
            "kinds": np.array(kinds),
            "classes": np.array(names),
            "scaling": scaling,
            "weights": linear.svm(features, classes),
            "sharpness": np.array(sharpness),
        }
        held_out = HeldOut(margins.argmax(axis=1) == classes, linear.softmax(margins, sharpness).max(axis=1))
        return cls(arrays), held_out

    def __call__(self, specimen: Specimen) -> Attribute:
        """Return the likeliest class of a specimen that has this classifier's features."""
        arrays = self.arrays
        features = _scaled(np.concatenate(blocks(specimen, self.kinds, arrays)), arrays["scaling"])
        probabilities = linear.softmax(linear.scores(features, arrays["weights"]), float(arrays["sharpness"]))
        return Attribute(
            value=self.classes[probabilities.argmax()], confidence=round(float(probabilities.max()), 3)
        )


def _scaling(columns: list[Array]) -> Array:
    """Return each feature's mean, and the factor that gives every block the same spread."""
    means, factors = [], []
    for block in map(np.ma.masked_invalid, columns):
        spread = np.sqrt(np.sum(np.ma.filled(block.var(axis=0), 0)) * len(columns))
        means.append(np.ma.filled(block.mean(axis=0), 0))
        factors.append(np.full(block.shape[1], 1 / spread if spread > _MIN_SPREAD else 0))
    return np.array([np.concatenate(means), np.concatenate(factors)], np.float32)


def _scaled(features: Array, scaling: Array) -> Array:
    """A feature that is not known adds nothing to any class's score."""
    return np.asarray(np.nan_to_num((features - scaling[0]) * scaling[1]))
