"""The one temporal model of all relations: a hidden Markov chain that holds or does not."""

import numpy as np

from affkg.ingest.config import CONFIG
from affkg.ingest.geometry.arrays import Floats, compiled


def posterior(evidence: Floats, seconds: Floats, rate: Floats | float, prior: float = 0) -> Floats:
    """Return the probability that a relation holds in each frame, given all frames.

    Args:
        evidence: The log of the odds that each frame gives it: 0 where it is not seen.
        seconds: The time of each frame.
        rate: How often in a second it may change, on the way to each frame.
        prior: The log of its odds at either end of the recording.
    """
    steps = np.diff(seconds, prepend=2 * seconds[0] - seconds[1]) if len(seconds) > 1 else np.ones(1)
    # Frames that follow each other closely repeat each other's errors, and count for less.
    weights = np.minimum(steps / CONFIG.independent_s, 1)
    return _smoothed(evidence * weights, (1 - np.exp(-2 * np.maximum(rate * steps, 1e-9))) / 2, prior)


@compiled
def _smoothed(evidence: Floats, change: Floats, prior: float) -> Floats:
    """The forward-backward algorithm, in log odds."""
    total = evidence.copy()
    forward = backward = prior / 2
    for k in range(len(evidence)):
        total[k] += forward
        total[-1 - k] += backward
        forward = _stepped(forward + evidence[k], change[min(k + 1, len(change) - 1)])
        backward = _stepped(backward + evidence[-1 - k], change[-1 - k])
    return np.asarray(1 / (1 + np.exp(-total)))


@compiled
def _stepped(log_odds: float, change: float) -> float:
    holds = 1 / (1 + np.exp(-log_odds))
    holds += change * (1 - 2 * holds)
    return float(np.log(holds / (1 - holds)))
