"""The choices in learning. This module loads no heavy library."""

import math
from dataclasses import dataclass

from affkg.errors import InputError, suggestion

CRITERIA = ("silhouette", "bic", "aic")
MODEL_FORMAT = 3
"""The version of the stored model. It covers the presets' documents and the fitting, as well as the bytes."""
OLDEST_MODEL_FORMAT = 2
"""An older model counts as none."""


@dataclass(frozen=True)
class Preset:
    """How long a model is trained, and the cut that suits its vectors."""

    epochs: int
    """The fewest passes of training. With too few, all vectors stay close together."""
    cut: float | str
    most_shapes: float = math.inf
    """Deep subgraphs seldom recur, so each shape brings hundreds of new words, and their memory."""


PRESETS = {
    "default": Preset(epochs=15, cut="silhouette"),
    "paper": Preset(epochs=50, cut=0.02, most_shapes=10_000),
}


@dataclass(frozen=True)
class LearnOptions:
    """The same options on the same graph give the same result."""

    cut: float | str | None = None
    """The cosine distance up to which groups of shapes join, or one of `CRITERIA`. None is the preset's."""
    seed: int = 0
    preset: str = "default"

    def __post_init__(self) -> None:
        if self.cut not in (None, *CRITERIA) and not (
            isinstance(self.cut, int | float) and 0 <= self.cut <= 2
        ):
            raise InputError(
                f"--cut cannot be {self.cut}. Give a cosine distance from 0 to 2, silhouette, bic or aic."
            )
        if not 0 <= self.seed < 2**31:
            raise InputError(f"--seed cannot be {self.seed}. Give a whole number from 0 to {2**31 - 1}.")
        if self.preset not in PRESETS:
            raise InputError(
                f"--preset cannot be {self.preset!r}{suggestion(self.preset, PRESETS)}. "
                f"Give {' or '.join(PRESETS)}."
            )
