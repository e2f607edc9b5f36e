"""Contact between a body part and an object (RCC2): each frame's evidence, and the chance that follows.

Fingers are small and often hidden, so no distance alone tells contact. For a hand, a small network weighs the
gap, how it changes, and how both move. `python -m training.contact` fits it.
"""

from pathlib import Path

import numpy as np

from affkg.ingest.config import CONFIG
from affkg.ingest.geometry.arrays import Floats, Mask
from affkg.ingest.networks import perceptron
from affkg.ingest.relations.history import History
from affkg.ingest.relations.hmm import posterior
from affkg.ingest.relations.placement import Placing
from affkg.ingest.stretches import neighbours, runs

WEIGHTS = Path(__file__).with_name("contact.npz")
_CONTEXT_S = (0.15, 0.4, 1.0)
"""The network sees how things are so much earlier and later too."""


def contact(history: History, placing: Placing, part: int, is_hand: bool, shows: Mask) -> Floats:
    """Return the chance of contact in each row of an object's history. `shows` is where the part is seen."""
    reach, sure = history.reach[part], CONFIG.surest
    if is_hand:
        evidence = perceptron.apply(WEIGHTS, features(history, placing, part))[:, 0].astype(float)
        evidence = np.maximum(evidence, _lingering(history, reach))
    else:
        evidence = (CONFIG.adjacent_m + history.slack - reach[:, 0]) / history.slack
    # What is carried in or on something else moves with the hand that has that, and need not be touched.
    evidence[placing.rides & (reach[:, 3] + history.slack < reach[:, 1])] -= sure
    # What hangs in the air is held by something, which may be the hand that does not show.
    unseen = np.where(placing.borne > 0.5, -sure / 2, -CONFIG.unseen)
    evidence = np.where(np.isnan(reach[:, 0]), np.where(shows, -sure, unseen), evidence.clip(-sure, sure))
    for run in runs(~history.known):
        evidence[run] = _hidden(history, placing, reach, evidence, run)
    return posterior(evidence, history.seconds, CONFIG.changes_a_second, -sure / 2)


def _hidden(
    history: History, placing: Placing, reach: Floats, evidence: Floats, run: slice
) -> Floats | float:
    """Return the evidence for rows in which an object's place is unknown, from the rows on either side."""
    ends, seconds = neighbours(run, len(evidence)), history.seconds
    if len(ends) < 2:
        return -CONFIG.surest / 4  # What is never seen again was let go.
    is_brief, has_moved = (
        np.ptp(seconds[ends]) < CONFIG.lost_s,
        np.ptp(history.centres[ends], axis=0).max() > CONFIG.hand_m,
    )
    if evidence[ends].min() > 0:  # What vanishes in a hand and turns up in it was held meanwhile.
        return CONFIG.unseen * (1 if is_brief or placing.borne[run].mean() < 0.5 else -1)
    if has_moved and reach[ends, 1].max() < CONFIG.hand_m / 2:
        # It has been taken elsewhere in a closed hand, and shows a moment after it is let go.
        away = np.abs(seconds[run, None] - seconds[ends])[:, reach[ends, 1].argmax()]
        return np.where(away > CONFIG.glimpse_s, CONFIG.surest / 4, -CONFIG.unseen)
    return -CONFIG.unseen


def _lingering(history: History, reach: Floats) -> Floats:
    """Return the least evidence for a hand that stays at an object in the picture, and nearest to it.

    People seldom hover. A hand hides its own fingers as it presses on a wide object, so it seems higher up.
    """
    gap, grip_gap, image_gap, rival_gap = reach[:, :4].T
    most_m = CONFIG.hand_m / 3 * (history.footprint > CONFIG.hand_m**2)
    is_at = (image_gap < CONFIG.adjacent_m) & (grip_gap < rival_gap)
    evidence = np.full(len(reach), -np.inf)
    for run in runs(is_at & ((grip_gap < most_m) | (gap < CONFIG.adjacent_m))):
        seconds = history.seconds[run]
        is_amid = np.minimum(seconds - seconds[0], seconds[-1] - seconds) > CONFIG.glimpse_s
        evidence[run] = np.where(is_amid, CONFIG.surest / 4, -np.inf)
    return evidence


def features(history: History, placing: Placing, part: int) -> Floats:
    """Return the network's inputs for each row. They are of now, of later, and of earlier."""
    gap, grip_gap, image_gap, rival_gap = history.reach[part][:, :4].T
    hand, own = history.reach[part][:, 4:], history.centres
    columns = [
        *(_metres(value) for value in (gap, grip_gap, image_gap, rival_gap, history.slack + 0 * gap)),
        _metres(grip_gap - np.nanpercentile(grip_gap, 10)),
        _metres(grip_gap - history.nearest_part),
        placing.borne,
        placing.inside.chance,
        placing.rides,
        history.seen,
        history.measured,
    ]
    for seconds in (*_CONTEXT_S, *np.negative(_CONTEXT_S)):
        columns += [
            _metres(history.shifted(gap, seconds)),
            _metres(np.abs(history.shifted(grip_gap, seconds) - grip_gap)),
            _metres(np.nan_to_num(history.speed(own, seconds)) * abs(seconds) * ~placing.rides),
            _metres(history.speed(hand - own, seconds) * abs(seconds)),
            history.shifted(placing.borne, seconds),
        ]
    return np.transpose(columns)


def _metres(values: Floats) -> Floats:
    """Spread the first centimetres out. What is unknown is far."""
    far = 2 * CONFIG.hand_m
    return np.asarray(np.arcsinh(np.nan_to_num(values, nan=far).clip(-far, far) / CONFIG.adjacent_m) / 2)
