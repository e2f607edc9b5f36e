"""How well probabilities agree with what is known."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from affkg.kg.predict.examples import AffordanceLabel, Floats, Integers
from affkg.kg.predict.options import LIKELY

_BINS = 10


@dataclass(frozen=True)
class PredictionScore:
    """One affordance on held-out examples. An unseen use counts as a no, so precision is a lower bound."""

    affordance: str
    yes: int
    no: int
    unseen: int
    precision: float | None
    """None if no example was predicted to afford it."""
    recall: float
    f1: float
    accuracy: float
    calibration_error: float | None
    """None if some uses are unseen, as their truth is unknown."""

    @classmethod
    def of(cls, affordance: str, probabilities: Floats, answers: Integers) -> Self:
        """Score one column."""
        known = answers != AffordanceLabel.UNKNOWN
        predicted, yes = probabilities[known], answers[known] == AffordanceLabel.YES
        found = predicted >= LIKELY
        unseen = int(np.isin(answers, (AffordanceLabel.UNSEEN, AffordanceLabel.UNTRIED)).sum())
        right = int((found & yes).sum())
        return cls(
            affordance,
            yes=int(yes.sum()),
            no=int((answers == AffordanceLabel.NO).sum()),
            unseen=unseen,
            precision=right / int(found.sum()) if found.any() else None,
            recall=right / max(int(yes.sum()), 1),
            f1=2 * right / max(int(found.sum() + yes.sum()), 1),
            accuracy=float((found == yes).mean()),
            calibration_error=None if unseen else calibration_error(predicted, yes),
        )


def calibration_error(probabilities: Floats, yes: NDArray[np.bool_]) -> float:
    """Return the mean gap between probability and frequency, over ten bins of equal width."""
    bins = np.minimum((probabilities.ravel() * _BINS).astype(int), _BINS - 1)
    return float(np.abs(np.bincount(bins, (probabilities - yes).ravel())).sum() / yes.size)
