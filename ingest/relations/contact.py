"""Contact between a body part and an object (RCC2), decided in metres and over time."""

import numpy as np

from affkg.ingest.geometry.arrays import Floats, Mask
from affkg.ingest.relations.history import History, neighbours, runs

TOUCH_M = 0.009
"""Visible surfaces that touch are this far apart at most, beyond the sensor's slack."""
GRIP_M = 0.11
"""The same for a hand that moves an object or holds it up: fingers can be hidden for this far."""
CLOSING_M, CLOSING_S = 0.003, 0.45
"""Fingers that are this much farther than in their grip, for no longer than this, are not on it yet."""
HIDDEN_S = 1.0
"""An object that vanishes in a hand is taken to be held for this long, or until it shows in it again."""


def touches(history: History, part: int) -> Mask:
    """Return the frames in which a body part is seen against the object."""
    return np.asarray(history.reach[part] < TOUCH_M + history.slack)


def grips(history: History, hands: list[int], borne: Mask) -> dict[int, Mask]:
    """Return the frames in which each hand is on the object. `borne` is where something else carries it."""
    if not hands:
        return {}
    reach = np.array([history.reach[hand] for hand in hands])
    handled = history.known & (~borne | history.travels)
    return {
        hand: _grip(history, hand, handled & (reach.argmin(axis=0) == row), borne)
        for row, hand in enumerate(hands)
    }


def _grip(history: History, hand: int, handled: Mask, borne: Mask) -> Mask:
    reach, held = history.reach[hand], touches(history, hand)
    for near in runs(reach < GRIP_M):
        working = handled[near]
        if history.seconds[near][working].size < 2 or np.ptp(history.seconds[near][working]) < 0.25:
            continue
        # While it works on the object the hand shows how near its grip looks. Any farther is no grip.
        usual = float(np.median(reach[near][working]))
        if usual > TOUCH_M + history.slack[near].max() and _recedes(reach[near][working]):
            continue
        close = reach[near] < usual + max(CLOSING_M, 0.25 * usual)
        gripped = np.zeros_like(close)
        for run in runs(close | (working & (reach[near] < 2 * usual + 0.03) & ~borne[near])):
            gripped[run] = working[run].any()
        for run in runs(held[near]):
            # Touches that are part of this grip give way to it. Those at other times stay.
            if (
                gripped[run].any()
                and history.duration(slice(near.start + run.start, near.start + run.stop)) > 0
            ):
                held[near][run] &= _inner(run, gripped, history.seconds[near])
        held[near] |= gripped
    for run in runs(~history.known & ~borne):
        ends = [end for end in neighbours(run, len(held)) if held[end]]
        limit = 5 * HIDDEN_S if len(ends) == 2 else HIDDEN_S / 2
        for end in ends:
            held[run] |= np.abs(history.seconds[run] - history.seconds[end]) <= limit
    return held


def _inner(run: slice, gripped: Mask, seconds: Floats) -> Mask:
    """Return a stretch of touching without its ends, if they are only the fingers closing and opening."""
    times, grip = seconds[run], seconds[run][gripped[run]]
    return np.asarray(
        ((times >= grip[0]) | (grip[0] - times[0] > CLOSING_S))
        & ((times <= grip[-1]) | (times[-1] - grip[-1] > CLOSING_S))
    )


def _recedes(reach: Floats) -> bool:
    """Say whether an object is getting away from the hand, as one that is thrown or rolled does."""
    return bool(np.subtract(*np.percentile(reach, [85, 15])) > 0.045)
