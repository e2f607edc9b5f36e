"""The one temporal model of all relations: a two-state hidden Markov model in continuous time."""

import numpy as np

from affkg.ingest.config import CONFIG
from affkg.ingest.geometry.arrays import Floats, compiled


def posterior(evidence: Floats, seconds: Floats, rate_hz: Floats | float, prior: float = 0) -> Floats:
    """Return the (n,) probability that a relation holds in each of n samples, given them all.

    Args:
        evidence: (n,) log odds that each sample gives it: 0 where nothing is seen.
        seconds: (n,) the time of each sample.
        rate_hz: How often it may change: throughout, or (n,) on the way to each sample.
        prior: Its log odds at either end of the recording.
    """
    steps = np.diff(seconds, prepend=2 * seconds[0] - seconds[1]) if len(seconds) > 1 else np.ones(1)
    # Frames that follow each other closely repeat each other's errors, and count for less.
    weights = np.minimum(steps / CONFIG.independent_s, 1)
    transition = (1 - np.exp(-2 * np.maximum(rate_hz * steps, 1e-9))) / 2
    return _forward_backward(evidence * weights, transition, prior)


@compiled
def _forward_backward(evidence: Floats, transition: Floats, prior: float) -> Floats:
    """Return the posterior, given the probability of a flip on the way to each sample."""
    total = evidence.copy()
    forward = backward = prior / 2
    for k in range(len(evidence)):
        total[k] += forward
        total[-1 - k] += backward
        forward = _predicted(forward + evidence[k], transition[min(k + 1, len(transition) - 1)])
        backward = _predicted(backward + evidence[-1 - k], transition[-1 - k])
    return np.asarray(1 / (1 + np.exp(-total)))


@compiled
def _predicted(log_odds: float, transition: float) -> float:
    """Return the log odds after a step on which the state flips with the probability `transition`."""
    holds = 1 / (1 + np.exp(-log_odds))
    holds += transition * (1 - 2 * holds)
    return float(np.log(holds / (1 - holds)))
