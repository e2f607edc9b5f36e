"""Contact between a body part and an object (RCC2): each frame's evidence, and the chance that follows."""

import numpy as np

from affkg.ingest.config import CONFIG
from affkg.ingest.geometry.arrays import Floats
from affkg.ingest.relations.history import History
from affkg.ingest.relations.hmm import posterior


def contact(history: History, part: int, borne: Floats, rides: Floats, is_hand: bool) -> Floats:
    gap, grip = history.reach[part][:, 0], history.reach[part][:, 1]
    sure = CONFIG.surest
    e = np.nan_to_num((0.014 + history.slack - gap) / 0.005, nan=-sure).clip(-sure, sure / 2)
    if is_hand:
        speed = np.nan_to_num(np.fmin(history.speed(history.centres, 0.3), history.speed(history.centres, -0.3)))
        works = (borne < 0.5) | ((speed > 0.04) & (rides < 0.5))
        e = np.where(works & (grip < 0.04), sure, e)
    e = np.where(history.known, e, -CONFIG.unseen)
    return posterior(e, history.seconds, CONFIG.changes_a_second, -1)
