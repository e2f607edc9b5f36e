"""Support and containment (the paper's DiSR): each frame's evidence, and the chances that follow from all."""

from collections.abc import Mapping

import numpy as np

from affkg.ingest.config import CONFIG
from affkg.ingest.geometry.arrays import Floats, Mask
from affkg.ingest.relations.history import History
from affkg.ingest.relations.hmm import posterior
from affkg.ingest.stretches import neighbours, runs

LEDGE = -1
"""The label of a support that is too narrow, or too hidden, to show as a surface."""

Chances = dict[int, Floats]
"""By the other entity's label, the probability in each row of a history."""


def containers(history: History, histories: Mapping[int, History]) -> Chances:
    """Return the chances that each other object contains this one."""
    chances, sure = {}, CONFIG.surest
    for label in set(history.around.tolist()) - {0}:
        other, at = histories[label], history.around == label
        deep = (history.sunk - CONFIG.sunk_m) / history.slack
        evidence = np.where(at, np.minimum(deep, 4 * sure * (history.enclosed - CONFIG.enclosed)), -sure)
        evidence = np.where(history.seen, evidence.clip(-sure, sure), (evidence * history.known).clip(0, sure))
        relative = history.centres - other.centres[other.rows(history.places)]
        way = np.nanmax(np.linalg.norm(relative - np.nanmedian(relative[at], axis=0), axis=1))
        if not other.open_top and not way > CONFIG.sunk_m + 2 * history.slack:
            continue  # With no opening in view, only what moves against the other is a thing of its own inside it.
        for run in runs(~history.known):
            for end in neighbours(run, len(at)):
                # What vanishes over an opening has gone in, and what appears there has come out.
                away = np.abs(history.seconds[run] - history.seconds[end])
                evidence[run] += sure * np.exp(-away) * (at[end] and history.sunk[end] > -CONFIG.hand_m)
        chances[label] = posterior(evidence, history.seconds, _rate(history, other), -sure)
    return chances


def supports(history: History, histories: Mapping[int, History], contained: Mask) -> Chances:
    """Return the chances that each surface or other object supports this one."""
    sure, still = CONFIG.surest, history.known & ~history.moved
    alone = history.seen & (history.nearest_part > CONFIG.hand_m) & ~contained
    alone &= np.fmax(*(history.speed(history.centres, way * 0.3) for way in (-1, 1))) < 4 * history.slack
    # The underside of a round object is never seen. Its gap while it is left alone says by how much.
    standing = history.gap[alone & (np.abs(history.gap) < CONFIG.hand_m / 2)]
    gap = history.gap - (np.median(standing) if len(standing) else history.slack)
    height = (CONFIG.resting_m * np.where(still | ~history.measured, 2, 1) + history.slack - gap) / history.slack
    rests = np.where(alone & (gap < 2 * CONFIG.hand_m), sure, height.clip(-sure, sure))
    under = np.where(alone & (rests < 0) & (history.backing < CONFIG.hand_m / 2), LEDGE, history.under)
    rests[under == LEDGE] = sure
    chances = {}
    for label in set(under[rests > 0].tolist()) - {0}:
        evidence = np.where(under == label, rests, np.where(rests > 0, -rests / 2, -sure * ~still))
        evidence = np.where(contained, -sure, np.where(history.known, evidence, -CONFIG.unseen))
        chances[label] = posterior(evidence, history.seconds, _rate(history, histories.get(label)))
    return chances


def _rate(history: History, other: History | None) -> Floats:
    """A relation changes only while one of the two moves, or as an object goes out of sight or comes back."""
    moves = history.moved | (history.known != np.roll(history.known, 1))
    if other:
        moves |= other.moved[other.rows(history.places)] & history.known
    return np.where(moves, CONFIG.changes_a_second, CONFIG.changes_a_second / 1000)
