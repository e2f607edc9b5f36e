"""The choices in learning. This module loads no heavy library."""

from dataclasses import dataclass

from affkg.errors import InputError


@dataclass(frozen=True)
class LearnOptions:
    """The same options on the same graph give the same result."""

    cut: float = 0.25
    """The cosine distance up to which groups of shapes join into one cluster."""
    seed: int = 0

    def __post_init__(self) -> None:
        if not 0 <= self.cut <= 2:
            raise InputError(f"--cut cannot be {self.cut}. Give a cosine distance from 0 to 2.")
        if not 0 <= self.seed < 2**31:
            raise InputError(f"--seed cannot be {self.seed}. Give a whole number from 0 to {2**31 - 1}.")
