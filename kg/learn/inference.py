"""Doc2Vec's inference (Le and Mikolov), compiled and deterministic: SGD with negative sampling."""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

Vectors = NDArray[np.float32]
Indices = NDArray[np.int64]

DIMENSIONS = 128
NEGATIVES = 5
LEARNING_RATE = 0.025
NOISE_POWER = 0.75
NOISE_BITS = 20
"""The table that negative words are drawn from has 2 to this many entries."""
_MAX_EXPONENT = 30.0  # past this the sigmoid is 0 to a float32
_STRIDE = 1_000_003  # a prime, so that a walk in these steps visits each word of a document once


@njit(cache=True, fastmath=True)
def infer_vector(document: Indices, words: Vectors, noise: NDArray[np.int32], steps: int) -> Vectors:
    """Return the vector, (DIMENSIONS,), that best predicts a document's words.

    `document` indexes the fixed `words`, (vocabulary, DIMENSIONS). `noise` is the table of negative samples.
    The learning rate falls to 0 over `steps`.
    """
    vector = np.zeros(words.shape[1], np.float32)
    gradient = np.empty_like(vector)
    state = np.uint64(0)
    for step in range(steps):
        rate = LEARNING_RATE - LEARNING_RATE * step / steps
        target = document[step * _STRIDE % len(document)]
        gradient[:] = 0
        for draw in range(NEGATIVES + 1):
            state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)  # Knuth's MMIX
            row = noise[state >> np.uint64(64 - NOISE_BITS)] if draw else target
            if draw and row == target:
                continue
            score = np.float32(0)
            for axis in range(len(vector)):
                score += vector[axis] * words[row, axis]
            error = np.float32(rate * ((draw == 0) - 1 / (1 + math.exp(min(-float(score), _MAX_EXPONENT)))))
            for axis in range(len(vector)):
                gradient[axis] += error * words[row, axis]
        for axis in range(len(vector)):
            vector[axis] += gradient[axis]
    return vector
