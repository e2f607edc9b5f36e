"""Contact between a body part and an object (RCC2), decided in metres and over time.

Fingers are small and often hidden, but a hand's speed is plain to see. So a contact grows from the frames in
which it is certain, for as long as the hand stays where it is, less the time that fingers take to close.
"""

import numpy as np
from scipy.ndimage import median_filter

from affkg.ingest.geometry.arrays import Array, Floats, Mask
from affkg.ingest.relations.history import GRIP_M, History
from affkg.ingest.stretches import neighbours, runs

TOUCH_M = 0.014
"""Visible surfaces that touch are this far apart at most, beyond the sensor's slack."""
STEADY_M = 0.003
AS_NEAR_M = 0.018
SLOW = 0.12
"""Metres a second below which a hand has arrived."""
CLOSING_S = 0.25
"""Fingers take this long to close once the hand has arrived, and to open before it leaves."""
UNNOTICED_S = 0.45
"""An object may be under way for this long before that shows."""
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
    # Of two hands, the one that keeps up with the object has it, and else the nearer.
    pace = np.where(history.travels, np.r_[0, _speeds(history.centres, history.seconds)], 0)
    lags = {hand: np.r_[np.inf, _speeds(history.parts[hand], history.seconds)] < 0.4 * pace for hand in hands}
    nearest = np.argmin([history.grasp[hand] + GRIP_M * lags[hand] for hand in hands], axis=0)
    handled = history.known & (~borne | (history.travels & ~rides))
    held = {hand: _grip(history, hand, handled & (nearest == row), borne) for row, hand in enumerate(hands)}
    # A hand that is at the face or the chest passes for a part of it, but what it holds stays up.
    at_someone = np.any([grasp < GRIP_M for grasp in history.grasp.values()], axis=0)
    for run in runs(history.known & ~borne & at_someone & ~np.any(list(held.values()), axis=0)):
        ends = neighbours(run, len(borne))
        for grip in held.values():
            grip[run] = len(ends) == 2 and grip[ends].all()
    return held


def hand_contact(history: History, hand: int, grip: Mask, busy: Mask) -> Mask:
    """Return the frames in which a hand is on the object. `busy` is where it grips another."""
    reach, grasp = history.reach[hand], history.grasp[hand]
    near, seconds = touches(history, hand), history.seconds
    for run in runs(reach < 2 * TOUCH_M + history.slack):
        steady = np.abs(grasp[run] - np.median(grasp[run])) < STEADY_M
        if history.duration(run) * steady.mean() > DWELL_S and not grip[run].any():
            near[run] |= steady
    certain = grip.copy()
    for run in runs(near):
        inner = np.minimum(seconds[run] - seconds[run.start], seconds[run.stop - 1] - seconds[run])
        if grip[run].any():
            certain[run] |= inner > UNNOTICED_S
        elif busy[run].mean() <= 0.5:
            certain[run] = (inner > UNNOTICED_S) | (inner.max() <= UNNOTICED_S)
    return _grown(history, hand, certain, near | certain)


def _grip(history: History, hand: int, handled: Mask, borne: Mask) -> Mask:
    seconds, grasp, touching = history.seconds, history.grasp[hand], touches(history, hand)
    hidden = _hidden(history, hand, borne)
    working, certain, possible = handled | hidden, np.zeros_like(borne), np.zeros_like(borne)
    for near in runs((grasp < GRIP_M) | hidden):
        if not working[near].any() or np.ptp(seconds[near][working[near]]) < 0.25:
            continue
        shown = handled[near] if handled[near].any() else history.known[near]
        gaps = grasp[near][shown]
        is_unseen = touching[near][shown].mean() <= 0.5 and not hidden[near].any()
        if is_unseen and (_recedes(gaps) or not history.travels[near].any()):
            continue
        # While it works on the object the hand shows how near its grip looks. Much farther is no grip.
        usual = float(np.percentile(gaps, 70))
        aloft = (handled & ~borne & (grasp < usual + 0.03)) | hidden
        for part in runs((aloft | (grasp < usual + max(0.012, 0.3 * usual)))[near]):
            run = slice(near.start + part.start, near.start + part.stop)
            if len(places := np.flatnonzero(working[run]) + run.start):
                certain[places[0] : places[-1] + 1] = True
                possible[run] = True
                if not aloft[run].any():
                    # A hand can wait a moment behind what it pushes, and seem to be on it.
                    for move in runs(history.moves[run] | certain[run]):
                        certain[run][move] = certain[run][move].any()
                    for wait in runs(~certain[run]):
                        possible[run][wait] = np.ptp(seconds[run][wait]) > DWELL_S
    held = _grown(history, hand, certain, possible | certain)
    for run in runs(~history.known & ~borne):
        ends = [end for end in neighbours(run, len(held)) if held[end]]
        limit = 5 * HIDDEN_S if len(ends) == 2 else HIDDEN_S / 2
        for end in ends:
            held[run] |= np.abs(seconds[run] - seconds[end]) <= limit
    return held


def _hidden(history: History, hand: int, borne: Mask) -> Mask:
    """Return where the object is lost from sight at a hand, which takes it to another place."""
    hidden, at_hand = np.zeros_like(borne), history.grasp[hand] < GRIP_M
    for run in runs(~history.known & ~borne):
        ends = neighbours(run, len(hidden))
        known = [end for end in ends if history.known[end]]
        if len(ends) == 2 and known and at_hand[known].all() and history.duration(run) < 10 * HIDDEN_S:
            is_away = len(known) == 1 or history.duration(run) > HIDDEN_S
            hidden[run] = is_away or np.linalg.norm(np.subtract(*history.centres[ends])) > 0.08
    return hidden


def _grown(history: History, hand: int, certain: Mask, possible: Mask) -> Mask:
    """Extend each stretch of certain contact, both ways, through the hand's stay there."""
    seconds, slow = history.seconds, _slow(history, hand)
    earlier = _from_arrival(seconds, slow, certain, possible)
    later = _from_arrival(-seconds[::-1], slow[::-1], certain[::-1], possible[::-1])
    return np.asarray(earlier | later[::-1])


def _from_arrival(seconds: Floats, slow: Mask, certain: Mask, possible: Mask) -> Mask:
    contact, arrivals, earliest = certain.copy(), _since(slow), _since(possible)
    for run in runs(certain):
        first = run.start
        while first > 0 and not slow[first] and seconds[run.start] - seconds[first] < UNNOTICED_S:
            first -= 1
        if not slow[first] and first > 0:
            continue
        first = arrivals[first]
        closed = np.searchsorted(seconds, seconds[first] + (CLOSING_S if first > 0 else 0))
        contact[max(closed, earliest[run.start]) : run.start] = True
    return contact


def _since(frames: Mask) -> Array:
    """Return for each place where the stretch of `frames` just before it starts, or else the place itself."""
    return np.maximum.accumulate(np.arange(len(frames)) * np.r_[False, ~frames[:-1]])


def _slow(history: History, hand: int) -> Mask:
    """Return the frames in which a hand has nearly stopped. A jump that gets it nowhere is noise."""
    speeds = _speeds(history.parts[hand], history.seconds)
    slow: Mask = np.minimum(np.r_[np.inf, speeds], np.r_[speeds, np.inf]) < SLOW
    grasp = history.grasp[hand]
    for run in runs(~slow):
        ends = neighbours(run, len(slow))
        if len(ends) == 2 and history.duration(run) < DWELL_S:
            slow[run] = np.ptp(grasp[ends[0] : ends[1] + 1].clip(max=1)) < AS_NEAR_M
    for run in runs((grasp < GRIP_M) & ~history.travels):
        for stay in runs(np.abs(grasp[run] - np.median(grasp[run])) < AS_NEAR_M):
            slow[run][stay] |= np.ptp(history.seconds[run][stay]) > 1.4 * DWELL_S
    return slow


def _speeds(places: Floats, seconds: Floats) -> Floats:
    """Return metres a second from each frame to the next, without single spikes where frames are close."""
    intervals = np.diff(seconds)
    speeds = np.nan_to_num(
        np.linalg.norm(np.diff(places, axis=0), axis=1) / intervals, nan=np.inf, posinf=np.inf
    )
    return np.asarray(np.where(intervals < 0.15, np.minimum(speeds, median_filter(speeds, 3)), speeds))


def _recedes(reach: Floats) -> bool:
    """Say whether an object is getting away from the hand, as one that is thrown or rolled does."""
    return bool(np.subtract(*np.percentile(reach, [85, 15])) > 0.045)
