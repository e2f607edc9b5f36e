"""The choices in training. Light enough for the command's help."""

from dataclasses import dataclass

from affkg.errors import InputError, suggestion

NETWORKS = ("network", "network-climbed")
POWERS = {"knn-euclidean": 2.0, "knn-cityblock": 1.0, "knn-minkowski": 3.0}
METHODS = (*NETWORKS, "svm", *POWERS)
MOST_FOLDS = 20


@dataclass(frozen=True)
class TrainOptions:
    """How to train and score the attribute model."""

    method: str = "network"
    """`network` has the structure of the paper's equation 3, and `network-climbed` a learned one."""
    folds: int = 5
    """Of the cross-validation that scores and calibrates the model."""
    only: tuple[str, ...] = ()
    """The attributes to use. Empty for all."""

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            near = suggestion(self.method, METHODS)
            raise InputError(f"There is no method {self.method!r}{near}. Choose from: {', '.join(METHODS)}.")
        if not 2 <= self.folds <= MOST_FOLDS:
            raise InputError(f"Cannot hold out {self.folds} folds. Choose a number from 2 to {MOST_FOLDS}.")
