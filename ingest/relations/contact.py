"""Contact between a body part and an object (RCC2), decided in metres and over time."""

import numpy as np

from affkg.ingest.geometry.arrays import Floats, Mask
from affkg.ingest.relations.history import History, neighbours, runs

TOUCH_M = 0.014
"""Visible surfaces that touch are this far apart at most, beyond the sensor's slack."""
GRIP_M = 0.06
"""The same for a hand that moves an object or holds it up, whose fingers may be hidden."""
CLOSING_M, CLOSING_S = 0.003, 0.65
"""Fingers that are this much farther than in their grip, for no longer than this, are not on it yet."""
ARRIVAL_S = 0.09
"""A hand is at an object this long before it has hold of it, and after it lets go."""
FLICK_S = 0.6
"""A push shorter than this has no wait before or after it."""
DWELL_S = 1.0
"""A hand does not hover within a finger's length of an object for this long."""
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
        if not shows and (_recedes(reach[working]) or not history.travels[near].any()):
            continue
        # While it works on the object the hand shows how near its grip looks. Any farther is no grip.
        usual = float(np.percentile(reach[working], 70))
        aloft = working & ~borne[near] & (reach < usual + 0.04)
        begins, ends = seconds[working][[0, -1]]
        about = touching[near] & (seconds > begins - 0.35) & (seconds < ends + 0.25)
        for run in runs(aloft | about | (reach < usual + max(CLOSING_M, 0.2 * usual))):
            if working[run].any():
                held[near][run] = _settled(
                    seconds[run], working[run], bool(aloft[run].any()), history.seconds
                )
    for run in runs(~history.known & ~borne):
        ends = [end for end in neighbours(run, len(held)) if held[end]]
        limit = 5 * HIDDEN_S if len(ends) == 2 else HIDDEN_S / 2
        for end in ends:
            held[run] |= np.abs(history.seconds[run] - history.seconds[end]) <= limit
    return held


def _settled(seconds: Floats, working: Mask, lifts: bool, whole: Floats) -> Mask:
    """Return the part of a hand's stay at an object in which it has hold of it."""
    first, last = seconds[working][[0, -1]]
    is_flick = last - first < FLICK_S and not lifts
    if not is_flick:
        first = min(first, seconds[0] + ARRIVAL_S * (seconds[0] > whole[0]))
        last = max(last, seconds[-1] - ARRIVAL_S * (seconds[-1] < whole[-1]))
    return np.asarray((seconds >= first) & (seconds <= last))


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
