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
        evidence = np.maximum(evidence, _lingering(history, placing, reach))
    else:
        evidence = (CONFIG.adjacent_m + history.slack - reach[:, 0]) / history.slack
    # What is carried in or on something else moves with the hand that has that, and need not be touched.
    evidence[placing.rides & (reach[:, 3] + history.slack < reach[:, 1])] -= sure
    # What hangs in the air is held by something, which may be the hand that does not show.
    unseen = np.where(placing.borne > 0.5, -sure / 2, -CONFIG.unseen)
    evidence = np.where(np.isnan(reach[:, 0]), np.where(shows, -sure, unseen), evidence.clip(-sure, sure))
    for run in runs(~history.known):
        # What vanishes in a hand and turns up in it was held meanwhile. What is never seen again was let go.
        ends = neighbours(run, len(evidence))
        is_kept = (
            len(ends) == 2
            and evidence[ends].min() > 0
            and (placing.borne[run].mean() < 0.5 or np.ptp(history.seconds[ends]) < CONFIG.lost_s)
        )
        evidence[run] = CONFIG.unseen * (1 if is_kept else -1) if len(ends) == 2 else -sure / 4
    return posterior(evidence, history.seconds, CONFIG.changes_a_second, -sure / 2)


def _lingering(history: History, placing: Placing, reach: Floats) -> Floats:
    """Return the least evidence for a hand that stays at an object in the picture, and nearest to it.

    People seldom hover. A hand hides its own fingers as it presses on a wide object, and depth often fails
    around one that is held in the air, so in both cases it may seem to be farther off.
    """
    gap, grip_gap, image_gap, rival_gap = reach[:, :4].T
    most_m = np.where(
        placing.borne < 0.5, CONFIG.hand_m, CONFIG.hand_m / 3 * (history.footprint > CONFIG.hand_m**2)
    )
    evidence = np.where(gap < np.minimum(CONFIG.resting_m, rival_gap), CONFIG.surest / 4, -np.inf)
    for run in runs((image_gap < CONFIG.adjacent_m) & (grip_gap < np.minimum(most_m, rival_gap))):
        seconds = history.seconds[run]
        is_amid = np.minimum(seconds - seconds[0], seconds[-1] - seconds) > CONFIG.glimpse_s
        evidence[run] = np.where(is_amid, CONFIG.surest / 4, evidence[run])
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
