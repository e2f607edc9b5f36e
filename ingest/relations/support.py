"""Support and containment (the paper's DiSR): each frame's evidence, and the probabilities that follow."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from affkg.ingest.config import CONFIG
from affkg.ingest.geometry.arrays import Array, Floats, Mask
from affkg.ingest.relations.history import ObjectHistory
from affkg.ingest.relations.hmm import posterior
from affkg.ingest.runs import neighbours, runs

LEDGE = -1
"""The label of a support that is too narrow, or too hidden, to show as a surface."""
_STILL_RATE_HZ = CONFIG.transition_rate_hz / 1000
"""How often a relation changes while neither side moves: next to never."""
_SUNK_LOG_ODDS = 2
"""The evidence for containment, for each slack of the sensor by which the content is below the rim."""
_ENCLOSED_LOG_ODDS = 4 * CONFIG.max_log_odds
"""The same for each share that is enclosed beyond the least: half enclosed is as sure as it gets."""

Probabilities = dict[int, Floats]
"""By the other entity's label, the (rows,) probability in each row of a history."""


@dataclass(frozen=True)
class Likeliest:
    """For each row of a history, the entity that most likely has a relation to the object."""

    labels: Array
    """(rows,): 0 where none is likely."""
    probability: Floats
    """(rows,)."""

    @classmethod
    def of(cls, probabilities: Probabilities, history: ObjectHistory) -> Likeliest:
        """Pick the likeliest of some entities in each row."""
        table = np.array([np.zeros(len(history.samples)), *probabilities.values()])
        best = table.max(axis=0)
        return cls(np.array([0, *probabilities])[table.argmax(axis=0)] * (best > 0.5), best)


@dataclass(frozen=True)
class Support:
    """What supports or contains an object, in each row of its history."""

    under: Likeliest
    inside: Likeliest
    rides: Mask
    """(rows,): where what bears it moves."""

    @property
    def borne(self) -> Floats:
        """The (rows,) probability that anything supports or contains it."""
        return np.maximum(self.under.probability, self.inside.probability)


def infer_support(history: ObjectHistory, histories: Mapping[int, ObjectHistory]) -> Support:
    """Decide what contains an object, and else what supports it. `histories` has all objects by label."""
    containers = {
        label: _containment(history, histories[label], history.around == label)
        for label in set(history.around.tolist()) - {0}
        if _can_contain(histories[label], history, history.around == label)
    }
    inside = Likeliest.of(containers, history)
    under = Likeliest.of(_supports(history, histories, inside.labels > 0), history)
    bearers, rides = np.where(inside.labels > 0, inside.labels, under.labels), np.zeros_like(history.known)
    for run in runs(bearers):
        if bearer := histories.get(bearers[run.start]):
            rides[run] = bearer.moved[bearer.rows(history.samples[run])]
    return Support(under, inside, rides)


def _can_contain(container: ObjectHistory, content: ObjectHistory, is_around: Mask) -> bool:
    """Say whether one object may contain another, which it is around in some of that one's rows."""
    if content.footprint_m2 > container.footprint_m2 * (
        CONFIG.most if container.is_open else 1 / CONFIG.most
    ):
        return False
    if content.slack_m > CONFIG.sunk_m and not content.is_handled:
        return False  # So far away, clutter has any shape.
    is_put_down = (np.abs(container.gap_m) < 2 * CONFIG.adjacent_m).any()
    if not (content.alone.any() or container.alone.any() or is_put_down):
        return False  # Two masks that never leave the hand are likelier pieces of one object.
    return container.is_open or _goes_in(content, container, is_around)


def _containment(content: ObjectHistory, container: ObjectHistory, is_around: Mask) -> Floats:
    """Return the (rows,) probability that an object is in a container."""
    sure = CONFIG.max_log_odds
    deep = _SUNK_LOG_ODDS * (content.sunk_m + min(content.underside_m, CONFIG.sunk_m)) / content.slack_m
    enclosed = _ENCLOSED_LOG_ODDS * (_enclosed(content) - CONFIG.enclosed_share)
    evidence = np.where(is_around, np.minimum(deep, enclosed), -sure)
    weight = np.where(evidence > 0, 1, np.maximum(content.reliability, is_around * (1 - CONFIG.most)))
    evidence = np.where(
        content.seen, evidence.clip(-sure, sure) * weight, (evidence * content.known).clip(0, sure)
    )
    is_over = is_around & (content.enclosed > CONFIG.enclosed_share) & container.is_open
    rate, segments = _transition_rate(content, container), content.timeline.segments
    for run in runs(~content.known):
        ends = neighbours(run, len(evidence))
        for end in ends:
            # What vanishes over an opening has gone in, and what appears there has come out.
            away_s, is_watched = (
                np.abs(content.seconds[run] - content.seconds[end]),
                segments[run] == segments[end],
            )
            if is_over[end] and (away_s[is_watched] > CONFIG.glimpse_s).any():
                evidence[run] += sure * np.exp(-away_s) * is_watched
        if is_over[ends].any() and not is_around[ends].all():  # It was carried there, or away, unseen.
            evidence[run], rate[run] = evidence[run] - sure / np.e, CONFIG.transition_rate_hz
    return posterior(evidence, content.seconds, rate)


def _enclosed(history: ObjectHistory) -> Floats:
    """Return the enclosed shares, doubled where an object has nearly vanished.

    It is then placed by the end that still shows, and is farther in than that says.
    """
    return np.asarray(history.enclosed * (1 + (history.visibility < CONFIG.enclosed_share)))


def _goes_in(content: ObjectHistory, container: ObjectHistory, is_around: Mask) -> bool:
    """Say whether a hand moves the content from outside to all inside a container, or out of sight there."""
    relative = content.centres - container.centres[container.rows(content.samples)]
    travel_m = np.linalg.norm(np.subtract(*np.nanpercentile(relative, [95, 5], axis=0)))
    vanishes = (_enclosed(content) > CONFIG.enclosed_share) & (content.visibility < CONFIG.enclosed_share)
    is_inside = (content.enclosed > CONFIG.most) | vanishes
    return bool(
        content.is_handled
        and (content.seen & ~(is_around & (content.enclosed > CONFIG.enclosed_share))).any()
        and travel_m > 2 * CONFIG.sunk_m + 3 * content.slack_m
        and np.count_nonzero(is_around & is_inside & content.seen) > 1
    )


def _supports(
    history: ObjectHistory, histories: Mapping[int, ObjectHistory], contained: Mask
) -> Probabilities:
    """Return the probability that each surface or other object supports this one."""
    sure, known, still = CONFIG.max_log_odds, history.known, history.known & ~history.moved
    alone, gap_m = history.alone & ~contained & ~history.near_actor, history.gap_m - history.underside_m
    allowed_m = CONFIG.resting_m * np.where(still | ~history.measured, 2, 1) + history.slack_m
    by_gap = ((allowed_m - gap_m) / history.slack_m).clip(-sure, sure) * history.reliability
    by_hand = (1 - history.reliability) * (history.nearest_part_m < CONFIG.free_space_m)
    rests = np.where(alone & (gap_m < 2 * CONFIG.hand_m), sure, by_gap - by_hand)
    under = np.where(alone & (rests < 0) & (history.scenery_gap_m < CONFIG.hand_m / 2), LEDGE, history.under)
    rests[under == LEDGE] = sure
    # What is lost and found again may have lain there meanwhile. What is never seen again has gone.
    is_amid = np.maximum.accumulate(known) & np.maximum.accumulate(known[::-1])[::-1]
    unseen = np.where(is_amid, -CONFIG.unseen_log_odds, -sure / 2)
    probabilities = {}
    for label in set(under[rests > 0].tolist()) - {0}:
        evidence = np.where(under == label, rests, np.where(rests > 0, -rests / 2, -sure * ~still))
        evidence = np.where(contained, -sure, np.where(known, evidence, unseen))
        rate = _transition_rate(history, histories.get(label))
        probabilities[label] = posterior(evidence, history.seconds, rate)
    return probabilities


def _transition_rate(history: ObjectHistory, other: ObjectHistory | None) -> Floats:
    """Return (rows,) hertz. A relation changes while either moves, or as the object is lost or found."""
    moves = history.moved | (history.known != np.roll(history.known, 1))
    if other:
        moves |= other.moved[other.rows(history.samples)] & history.known
    return np.where(moves, CONFIG.transition_rate_hz, _STILL_RATE_HZ)
