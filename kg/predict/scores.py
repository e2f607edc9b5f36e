"""How well probabilities agree with what is known."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from affkg.kg.predict.examples import Answer, Floats, Integers
from affkg.kg.predict.options import LIKELY

_BINS = 10


@dataclass(frozen=True)
class Score:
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
    calibration_error: float

    @classmethod
    def of(cls, affordance: str, probabilities: Floats, answers: Integers, seen: float = 1.0) -> Self:
        """Score one column. `seen` is the share of the objects that afford it that are known to."""
        known = answers != Answer.UNKNOWN
        chances, yes = probabilities[known], answers[known] == Answer.YES
        found = chances >= LIKELY
        right = int((found & yes).sum())
        return cls(
            affordance,
            *(int((answers == own).sum()) for own in (Answer.YES, Answer.NO, Answer.UNSEEN)),
            precision=right / int(found.sum()) if found.any() else None,
            recall=right / max(int(yes.sum()), 1),
            f1=2 * right / max(int(found.sum() + yes.sum()), 1),
            accuracy=float((found == yes).mean()),
            calibration_error=calibration_error(chances * seen, yes),
        )


def calibration_error(probabilities: Floats, yes: NDArray[np.bool_]) -> float:
    """Return the mean gap between probability and frequency, over ten bins of equal width."""
    bins = np.minimum((probabilities.ravel() * _BINS).astype(int), _BINS - 1)
    return float(np.abs(np.bincount(bins, (probabilities - yes).ravel())).sum() / yes.size)
