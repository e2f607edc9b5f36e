"""The small networks that affkg ships: one hidden layer, with the weights in an `.npz` file."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

LAYERS = ("hidden", "hidden_bias", "output", "output_bias")


def apply(file: Path, inputs: NDArray[np.floating]) -> NDArray[np.float32]:
    """Return the outputs (..., m) for inputs (..., n)."""
    hidden, hidden_bias, output, output_bias = _weights(file)
    # These products are small. einsum keeps them off the BLAS threads, which would spin beside the networks'.
    units = np.maximum(np.einsum("...i,oi->...o", inputs.astype(np.float32), hidden) + hidden_bias, 0)
    return np.asarray(np.einsum("...i,oi->...o", units, output) + output_bias)


@cache
def _weights(file: Path) -> list[NDArray[np.float32]]:
    with np.load(file) as stored:
        return [stored[name].astype(np.float32) for name in LAYERS]
