"""Contact between a body part and an object (RCC2): each frame's evidence, and the probability that follows.

Fingers are small and often hidden, so no distance alone tells contact. For a hand, a small network weighs the
gap, how it changes, and how both move. `python -m training.contact` fits it.
"""

from pathlib import Path

import numpy as np

from affkg.ingest.config import CONFIG
from affkg.ingest.geometry.arrays import Floats, Mask
from affkg.ingest.networks import perceptron
from affkg.ingest.relations.history import ObjectHistory
from affkg.ingest.relations.hmm import posterior
from affkg.ingest.relations.measurements import Proximity
from affkg.ingest.relations.support import Support
from affkg.ingest.runs import neighbours, runs

WEIGHTS = Path(__file__).with_name("contact.npz")
_CONTEXT_S = (0.15, 0.4, 1.0)
"""The network sees how things are so much earlier and later too."""
_CLOSEST_PERCENTILE = 10
"""Of a hand's gaps to an object: about the one at which it touches, if it ever does."""
_HINT_LOG_ODDS = CONFIG.max_log_odds / 4
"""The evidence of what follows from people's habits and does not show."""


def contact(history: ObjectHistory, support: Support, part: int, is_hand: bool, is_shown: Mask) -> Floats:
    """Return the (rows,) probability that the body part with a label touches an object.

    `is_shown` has the rows of the object's history in which the part is seen.
    """
    proximity, sure = history.proximity[part], CONFIG.max_log_odds
    if is_hand:
        evidence = perceptron.apply(WEIGHTS, features(history, support, part))[:, 0].astype(float)
        evidence = np.maximum(evidence, _lingering_evidence(history, proximity))
    else:
        evidence = (CONFIG.adjacent_m + history.slack_m - proximity.gap) / history.slack_m
    # What is carried in or on something else moves with the hand that has that, and need not be touched.
    evidence[support.rides & (proximity.rival_gap + history.slack_m < proximity.grip_gap)] -= sure
    # What hangs in the air is held by something, which may be the hand that does not show.
    unseen = np.where(support.borne > 0.5, -sure / 2, -CONFIG.unseen_log_odds)
    evidence = np.where(
        np.isnan(proximity.gap), np.where(is_shown, -sure, unseen), evidence.clip(-sure, sure)
    )
    for run in runs(~history.known, history.timeline.segments):
        evidence[run] = _hidden_evidence(history, support, proximity, evidence, run)
    return posterior(evidence, history.seconds, CONFIG.transition_rate_hz, -sure / 2)


def _hidden_evidence(
    history: ObjectHistory, support: Support, proximity: Proximity[Floats], evidence: Floats, run: slice
) -> Floats | float:
    """Return the log odds for rows in which an object's place is unknown, from the rows on either side."""
    ends, seconds = neighbours(run, len(evidence)), history.seconds
    if len(ends) < 2 or np.ptp(history.timeline.segments[ends]):
        return -_HINT_LOG_ODDS  # What is not seen again before the recording stops was let go.
    # What vanishes in a hand and turns up in it was held meanwhile. Its last scraps are measured poorly.
    around = (history.known & (np.abs(seconds - seconds[end]) <= CONFIG.glimpse_s) for end in ends)
    if all(evidence[rows].max() > 0 for rows in around):
        is_held = np.ptp(seconds[ends]) < CONFIG.lost_s or support.borne[run].mean() < 0.5
        return CONFIG.unseen_log_odds * (1 if is_held else -1)
    has_moved, gaps = np.ptp(history.centres[ends], axis=0).max() > CONFIG.hand_m, proximity.grip_gap[ends]
    if has_moved and gaps.min() < CONFIG.hand_m / 2 and np.isfinite(gaps).all():
        # It has been taken elsewhere in a closed hand, and shows a moment after it is let go.
        away_s = np.abs(seconds[run] - seconds[ends[gaps.argmax()]])
        return np.where(away_s > CONFIG.glimpse_s, _HINT_LOG_ODDS, -CONFIG.unseen_log_odds)
    return -CONFIG.unseen_log_odds


def _lingering_evidence(history: ObjectHistory, proximity: Proximity[Floats]) -> Floats:
    """Return the least log odds for a hand that stays at an object in the picture, and nearest to it.

    People seldom hover. A hand hides its own fingers as it presses on a wide object, so it seems higher up.
    """
    max_gap_m = CONFIG.hand_m / 3 * (history.footprint_m2 > CONFIG.hand_m**2)
    is_at = (proximity.image_gap < CONFIG.adjacent_m) & (proximity.grip_gap < proximity.rival_gap)
    is_close = (proximity.grip_gap < max_gap_m) | (proximity.gap < CONFIG.adjacent_m)
    evidence = np.full(len(is_at), -np.inf)
    for run in runs(is_at & is_close, history.timeline.segments):
        seconds = history.seconds[run]
        is_amid = np.minimum(seconds - seconds[0], seconds[-1] - seconds) > CONFIG.glimpse_s
        evidence[run] = np.where(is_amid, _HINT_LOG_ODDS, -np.inf)
    return evidence


def features(history: ObjectHistory, support: Support, part: int) -> Floats:
    """Return the network's (rows, 42) inputs: 12 of each row itself, 15 of later ones, 15 of earlier ones."""
    gap, grip_gap, image_gap, rival_gap, *centre = history.proximity[part]
    offset = np.transpose(centre) - history.centres
    slack = np.where(np.isfinite(gap), history.slack_m, np.nan)
    columns = [
        *(_scaled(metres) for metres in (gap, grip_gap, image_gap, rival_gap, slack)),
        _scaled(_difference(grip_gap, float(np.nanpercentile(grip_gap, _CLOSEST_PERCENTILE)))),
        _scaled(_difference(grip_gap, history.nearest_part_m)),
        support.borne,
        support.inside.probability,
        support.rides,
        history.seen,
        history.measured,
    ]
    for seconds in (*_CONTEXT_S, *np.negative(_CONTEXT_S)):
        columns += [
            _scaled(history.shifted(gap, seconds)),
            _scaled(np.abs(_difference(history.shifted(grip_gap, seconds), grip_gap))),
            _scaled(np.nan_to_num(history.speed(history.centres, seconds)) * abs(seconds) * ~support.rides),
            _scaled(history.speed(offset, seconds) * abs(seconds)),
            history.shifted(support.borne, seconds),
        ]
    return np.transpose(columns)


def _difference(gaps: Floats, others: Floats | float) -> Floats:
    """Subtract gaps, which are infinite where too few points show. Two such have an unknown difference."""
    is_known = np.isfinite(gaps) | np.isfinite(others)
    return np.asarray(np.subtract(gaps, others, out=np.full(len(gaps), np.nan), where=is_known))


def _scaled(metres: Floats) -> Floats:
    """Return distances on a scale that spreads the first centimetres out. What is unknown is far."""
    far = 2 * CONFIG.hand_m
    return np.asarray(np.arcsinh(np.nan_to_num(metres, nan=far).clip(-far, far) / CONFIG.adjacent_m) / 2)
