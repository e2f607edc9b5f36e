"""Contact between a body part and an object (RCC2), decided in metres and over time."""

import numpy as np

from affkg.ingest.geometry.arrays import Mask
from affkg.ingest.relations.history import History, neighbours, runs

TOUCH_M = 0.009
"""Visible surfaces that touch are this far apart at most, beyond the sensor's slack."""
GRIP_M = 0.07
"""The same for a hand on an object that nothing else holds up: its fingers may be behind it."""
HIDDEN_S = 1.0
"""An object that vanishes in a hand is taken to be held for this long, or until it shows in it again."""


def touches(history: History, part: int) -> Mask:
    """Return the frames in which a body part is seen against the object."""
    return np.asarray(history.reach[part] < TOUCH_M + history.slack)


def grips(history: History, hands: list[int], borne: Mask) -> dict[int, Mask]:
    """Return the frames in which each hand is on the object. `borne` is where something else carries it."""
    if not hands:
        return {}
    touching = {hand: touches(history, hand) for hand in hands}
    reach = np.array([history.reach[hand] for hand in hands])
    free = history.known & ~borne & ~np.any(list(touching.values()), axis=0)
    for row, hand in enumerate(hands):
        held = touching[hand]
        plausible = free & (reach.argmin(axis=0) == row) & (reach[row] < GRIP_M)
        for run in runs(plausible):
            ends = neighbours(run, len(held))
            # A thrown object is near the hand for an instant, and then not again.
            held[run] = held[ends].all() or history.duration(run) > 0.2
        for run in runs(~history.known & ~borne):
            ends = [end for end in neighbours(run, len(held)) if held[end]]
            limit = 5 * HIDDEN_S if len(ends) == 2 else HIDDEN_S / 2
            for end in ends:
                held[run] |= np.abs(history.seconds[run] - history.seconds[end]) <= limit
    return touching
