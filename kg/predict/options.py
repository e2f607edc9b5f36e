"""The choices in training, and the model's constants. Light enough for the command's help."""

from dataclasses import dataclass
from typing import Literal

from affkg.errors import InputError, ModelError, suggestion

FORMAT = 2
"""The version of a saved model's layout. Format 1 lacks what joins it with the prior, and is read too."""
LIKELY = 0.5
"""From this probability up, an object is said to afford a use."""
FEWEST_GROUPS = 2
"""An affordance is learned only if it can be held out: if this many groups show it."""
ENOUGH_GROUPS = 10
"""With fewer than this, an affordance's scores and probabilities are rough."""
NETWORKS = ("network", "network-climbed")
POWERS = {"knn-euclidean": 2.0, "knn-cityblock": 1.0, "knn-minkowski": 3.0}
METHODS = (*NETWORKS, "svm", *POWERS)
MOST_FOLDS = 20
MOST_AFFORDANCES = 200


@dataclass(frozen=True)
class TrainOptions:
    """How to train and score the attribute model."""

    method: str = "network"
    """`network` has the structure of the paper's equation 3, and `network-climbed` a learned one."""
    folds: int = 5
    """Of the cross-validation that scores and calibrates the model."""
    only: tuple[str, ...] = ()
    """The attributes to use. Empty for all."""
    hold_out: Literal["object", "video"] = "object"
    """What stays together in a fold, of the graph's objects."""

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            near = suggestion(self.method, METHODS)
            raise InputError(f"There is no method {self.method!r}{near}. Choose from: {', '.join(METHODS)}.")
        if not 2 <= self.folds <= MOST_FOLDS:
            raise InputError(f"Cannot hold out {self.folds} folds. Choose a number from 2 to {MOST_FOLDS}.")


def check_affordances(count: int) -> None:
    """Raise `InputError` if there are too many to learn."""
    if count > MOST_AFFORDANCES:
        raise InputError(f"There are {count:,} affordances, and the limit is {MOST_AFFORDANCES}. Merge some.")


def check_format(version: object) -> None:
    """Raise `ModelError` unless this affkg reads models of that format."""
    if version not in range(1, FORMAT + 1):
        raise ModelError(
            f"The stored attribute model has format {version}, and this affkg reads up to {FORMAT}. "
            "Upgrade affkg, or replace the model with `affkg train`."
        )
