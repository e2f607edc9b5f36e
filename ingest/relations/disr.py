"""Support and containment (the paper's DiSR), decided in metres and over time."""

from collections.abc import Mapping

import numpy as np

from affkg.ingest.geometry.arrays import Array
from affkg.ingest.relations.history import GRIP_M, History
from affkg.ingest.stretches import neighbours, runs

RESTING_M = 0.009
"""An object on the move is supported while it is this near to what is below, beyond the sensor's slack."""
PAUSED_M = 0.03
"""The same for one that stays still in a hand."""
HIDDEN_FOOT_M = 0.25
"""The same for one that stays still by itself, whose foot may be out of sight."""
ALONE_M = 0.15
"""An object with no body part this near is by itself."""
PAUSE_S = 0.35


def containers(history: History, open_tops: set[int], histories: Mapping[int, History]) -> Array:
    """Return the label of what contains the object in each frame, or 0.

    What goes out of sight in a container, or over its opening, stays in it wherever that is carried.
    """
    inside = history.inside.copy()
    for run in runs(inside):
        # With no opening in view, only what is seen to go in or come out was inside.
        first, last = history.seconds[[run.start, run.stop - 1]]
        around = slice(
            history.seconds.searchsorted(first - 1.5, "right"), history.seconds.searchsorted(last + 1.5)
        )
        centres = history.centres[around][history.known[around]]
        has_moved = np.ptp(centres, axis=0).max() > 0.025 + history.slack[run.start]
        if inside[run.start] not in open_tops and not has_moved:
            inside[run] = 0
    for run in runs(~history.seen):
        ends = neighbours(run, len(inside))
        entered = set(np.r_[inside[run], inside[ends]].tolist()) - {0}
        openings = {inside[end] or history.over[end] for end in ends}
        is_long, holders = history.duration(run) > 0.5, entered or openings
        if len(holders) == 1 and (is_long or (entered and len(openings) == 1)):
            (holder,) = holders
            stays_over = (history.over[run] == holder) & bool(entered)
            inside[run][~history.known[run] | stays_over] = holder
            for end in (end for end in ends if holder and holder not in (inside[end], history.over[end])):
                # Lost in a hand elsewhere, it is in the container only once a hand has been there.
                away = np.abs(history.seconds[run] - history.seconds[end])
                visited = away[histories[holder].visited(history.places[run]) & (away > 0.5)]
                arrives = visited.min() + 0.3 if len(visited) else 0
                inside[run][~history.known[run] & (away < arrives)] = 0
    return inside


def supporters(history: History, inside: Array, open_tops: set[int]) -> Array:
    """Return the label of what supports the object in each frame, or 0."""
    stays = [
        stay
        for stay in runs(history.stay * history.known)
        if history.duration(stay) >= PAUSE_S or stay.stop - stay.start == len(inside)
    ]
    near_hand = np.any([~history.known, *(reach < ALONE_M for reach in history.reach.values())], axis=0)
    alone = np.zeros_like(history.known)
    for stay in stays:
        alone[stay] = np.count_nonzero((history.seen & ~near_hand)[stay]) >= min(2, len(inside))
    # The underside of a round object is never seen. Its gap while it is left alone says by how much.
    is_low = np.abs(history.gap) < 3 * PAUSED_M
    standing = history.gap[(alone | history.stands) & (inside == 0) & is_low]
    gap = history.gap - (np.median(standing) if len(standing) and history.measured else 0.004)
    rests = gap < RESTING_M + 0.5 * history.slack
    for stay in (stay for stay in stays if history.seen[stay].mean() > 0.6 or alone[stay.start]):
        rests[stay] |= gap[stay] < (HIDDEN_FOOT_M if alone[stay.start] else PAUSED_M + history.slack[stay])
    # With no hand on it, what neither rises nor falls is rolling or sliding.
    in_reach = np.any([~history.known, *(grasp < GRIP_M for grasp in history.grasp.values())], axis=0)
    for run in runs(~in_reach & (gap < PAUSED_M + 2 * history.slack)):
        if history.duration(run) >= PAUSE_S:
            rests[run] |= np.abs(gap[run] - np.median(gap[run])) < 0.015 + history.slack[run]
    # A place well below the surface is a bad guess, as for a thing mostly hidden in the hands.
    rests &= alone | history.stands | (np.maximum(gap - 0.01, history.gap - 0.004) > -PAUSED_M)
    rests &= alone | ~(history.faint & in_reach)
    afloat = np.isin(inside, list(open_tops))
    under = np.where(rests, history.under, 0)
    for stay in runs(history.stay * history.known):
        # Nothing slips under an object that does not move, nor is taken from under it.
        if len(seen := under[stay][(under[stay] > 0) & ~afloat[stay]]):
            values, counts = np.unique(seen, return_counts=True)
            under[stay] = values[counts.argmax()]
        else:
            under[stay] = 0
    under[afloat] = 0
    for run in runs(~history.known & (inside == 0)):
        ends = neighbours(run, len(under))
        if len(ends) == 2 and under[ends[0]] == under[ends[1]] and history.duration(run) < 0.5:
            under[run] = under[ends[0]]
    return under
