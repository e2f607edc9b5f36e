"""Compiled gradient descent for the distributed bag of words with negative sampling (Le and Mikolov)."""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

Vectors = NDArray[np.float32]
Indices = NDArray[np.int64]

NEGATIVES = 5
RATE = 0.025
NOISE_BITS = 20
"""The table that negative words are drawn from has 2 to this many entries."""
_STRIDE = 1_000_003  # a prime, so that a walk in these steps visits each word of a document once


@njit(cache=True, fastmath=True)
def descend(
    vector: Vectors,
    document: Indices,
    words: Vectors,
    noise: NDArray[np.int32],
    steps: int,
    rates: tuple[float, float],
    seed: int,
    train_words: bool,
) -> None:
    """Move `vector` to predict the `document`'s rows of `words`, from the first rate to the second."""
    change = np.empty_like(vector)
    state = np.uint64(seed)
    for step in range(steps):
        rate = rates[0] + (rates[1] - rates[0]) * step / steps
        wanted = document[(seed + step * _STRIDE) % len(document)]
        change[:] = 0
        for draw in range(NEGATIVES + 1):
            state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)  # Knuth's MMIX
            row = noise[state >> np.uint64(64 - NOISE_BITS)] if draw else wanted
            if draw and row == wanted:
                continue
            score = np.float32(0)
            for axis in range(len(vector)):
                score += vector[axis] * words[row, axis]
            error = np.float32(rate * ((draw == 0) - 1 / (1 + math.exp(min(-float(score), 30.0)))))
            for axis in range(len(vector)):
                change[axis] += error * words[row, axis]
            if train_words:
                for axis in range(len(vector)):
                    words[row, axis] += error * vector[axis]
        for axis in range(len(vector)):
            vector[axis] += change[axis]
