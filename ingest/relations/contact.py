"""Contact between a body part and an object (RCC2), decided in metres and over time."""

import numpy as np

from affkg.ingest.geometry.arrays import Floats, Mask
from affkg.ingest.relations.history import History, neighbours, runs

TOUCH_M = 0.014
"""Visible surfaces that touch are this far apart at most, beyond the sensor's slack."""
GRIP_M = 0.06
"""The same for a hand that moves an object or holds it up, whose fingers may be hidden."""
CLOSING_M, CLOSING_S = 0.003, 0.45
"""Fingers that are this much farther than in their grip, for no longer than this, are not on it yet."""
ARRIVAL_S = 0.09
DWELL_S = 1.0
HIDDEN_S = 1.0
"""An object that vanishes in a hand is taken to be held for this long, or until it shows in it again."""


def touches(history: History, part: int) -> Mask:
    """Return the frames in which a body part is seen against the object."""
    return np.asarray(history.reach[part] < TOUCH_M + history.slack)


def grips(history: History, hands: list[int], borne: Mask, rides: Mask) -> dict[int, Mask]:
    """Return the frames in which each hand has the object in its grip: moves it, or holds it up.

    `borne` is where something else carries the object, and `rides` where that is on the move.
    """
    if not hands:
        return {}
    nearest = np.argmin([history.grasp[hand] for hand in hands], axis=0)
    handled = history.known & (~borne | (history.travels & ~rides))
    return {hand: _grip(history, hand, handled & (nearest == row), borne) for row, hand in enumerate(hands)}


def hand_contact(history: History, hand: int, grip: Mask, busy: Mask) -> Mask:
    """Return the frames in which a hand is on the object. `busy` is where it grips another."""
    reach, held = history.reach[hand], touches(history, hand)
    for run in runs(reach < 2 * TOUCH_M + history.slack):
        # A hand does not hover so near for so long.
        steady = np.abs(reach[run] - np.median(reach[run])) < CLOSING_M
        if history.duration(run) * steady.mean() > DWELL_S and not grip[run].any():
            held[run] |= steady
    for run in runs(held):
        if grip[run].any():
            held[run] = _inner(run, grip, history.seconds)
        elif busy[run].mean() > 0.5:
            held[run] = False
    return np.asarray(held | grip)


def _grip(history: History, hand: int, handled: Mask, borne: Mask) -> Mask:
    held, touching = np.zeros_like(borne), touches(history, hand)
    for near in runs(history.grasp[hand] < GRIP_M):
        seconds, working = history.seconds[near], handled[near]
        if not working.any() or np.ptp(seconds[working]) < 0.25:
            continue
        shows = touching[near][working].mean() > 0.5
        reach = (history.reach if shows else history.grasp)[hand][near]
        if not shows and _recedes(reach[working]):
            continue
        # While it works on the object the hand shows how near its grip looks. Any farther is no grip.
        usual = float(np.percentile(reach[working], 70))
        aloft = working & ~borne[near] & (reach < usual + 0.04)
        begins, ends = seconds[working][[0, -1]]
        about = touching[near] & (seconds > begins - 0.35) & (seconds < ends + 0.35)
        for run in runs(aloft | about | (reach < usual + max(CLOSING_M, 0.2 * usual))):
            if (busy := seconds[run][working[run]]).size:
                # A hand arrives a moment before its fingers close, and a flick has no wait before or after.
                first, last = seconds[run][[0, -1]] + np.array([ARRIVAL_S, -ARRIVAL_S])
                first, last = np.where(
                    np.isin(seconds[run][[0, -1]], history.seconds[[0, -1]]),
                    seconds[run][[0, -1]],
                    [first, last],
                )
                if busy[-1] - busy[0] < 0.6 and not aloft[run].any():
                    first, last = busy[0], busy[-1]
                held[near][run] = (seconds[run] >= min(first, busy[0])) & (
                    seconds[run] <= max(last, busy[-1])
                )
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
