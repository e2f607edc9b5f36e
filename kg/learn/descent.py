"""Compiled fitting of a document's vector to fixed words, with negative sampling (Le and Mikolov)."""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

Vectors = NDArray[np.float32]
Indices = NDArray[np.int64]

DIMENSIONS = 128
NEGATIVES = 5
RATE = 0.025
NOISE_POWER = 0.75
NOISE_BITS = 20
"""The table that negative words are drawn from has 2 to this many entries."""
_STRIDE = 1_000_003  # a prime, so that a walk in these steps visits each word of a document once


@njit(cache=True, fastmath=True)
def fit(document: Indices, words: Vectors, noise: NDArray[np.int32], steps: int) -> Vectors:
    """Return a vector that predicts the `document`'s rows of `words`. The rate falls from `RATE` to 0."""
    vector = np.zeros(words.shape[1], np.float32)
    change = np.empty_like(vector)
    state = np.uint64(0)
    for step in range(steps):
        rate = RATE - RATE * step / steps
        wanted = document[step * _STRIDE % len(document)]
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
        for axis in range(len(vector)):
            vector[axis] += change[axis]
    return vector
