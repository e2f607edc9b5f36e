"""Support and containment (the paper's DiSR): each frame's evidence, and the chances that follow from all."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from affkg.ingest.config import CONFIG
from affkg.ingest.geometry.arrays import Array, Floats, Mask
from affkg.ingest.relations.history import History
from affkg.ingest.relations.hmm import posterior
from affkg.ingest.stretches import neighbours, runs

LEDGE = -1
"""The label of a support that is too narrow, or too hidden, to show as a surface."""

Chances = dict[int, Floats]
"""By the other entity's label, the probability in each row of a history."""


@dataclass(frozen=True)
class Likeliest:
    """For each row of a history, the entity that most likely has a relation to the object, and the chance."""

    labels: Array
    """0 where none is likely."""
    chance: Floats

    @classmethod
    def of(cls, chances: Chances, history: History) -> Likeliest:
        table = np.array([np.zeros(len(history.places)), *chances.values()])
        return cls(
            np.array([0, *chances])[table.argmax(axis=0)] * (table.max(axis=0) > 0.5), table.max(axis=0)
        )


@dataclass(frozen=True)
class Placing:
    """What bears an object, in each row of its history."""

    under: Likeliest
    inside: Likeliest
    rides: Mask
    """Where what bears it moves."""

    @property
    def borne(self) -> Floats:
        return np.maximum(self.under.chance, self.inside.chance)


def placing(history: History, histories: Mapping[int, History]) -> Placing:
    """Decide what contains an object, and else what supports it."""
    inside = Likeliest.of(_containers(history, histories), history)
    under = Likeliest.of(_supports(history, histories, inside.labels > 0), history)
    bearers, rides = np.where(inside.labels > 0, inside.labels, under.labels), np.zeros_like(history.known)
    for run in runs(bearers):
        if below := histories.get(bearers[run.start]):
            rides[run] = below.moved[below.rows(history.places[run])]
    return Placing(under, inside, rides)


def _containers(history: History, histories: Mapping[int, History]) -> Chances:
    chances, sure = {}, CONFIG.surest
    for label in set(history.around.tolist()) - {0}:
        other, at = histories[label], history.around == label
        if history.footprint > other.footprint * (CONFIG.rigid if other.open_top else 1 / CONFIG.rigid):
            continue
        enclosed = _enclosed(history)
        deep = 2 * (history.sunk + min(history.underside, CONFIG.sunk_m)) / history.slack
        if history.slack > CONFIG.sunk_m and not history.is_handled:
            continue  # So far away, clutter has any shape.
        if not (
            history.alone.any() or other.alone.any() or (np.abs(other.gap) < 2 * CONFIG.adjacent_m).any()
        ):
            continue  # Two masks that never leave the hand are likelier pieces of one object.
        evidence = np.where(at, np.minimum(deep, 4 * sure * (enclosed - CONFIG.enclosed)), -sure)
        evidence = np.where(
            history.seen,
            evidence.clip(-sure, sure)
            * np.where(evidence > 0, 1, np.maximum(history.trust, at * (1 - CONFIG.rigid))),
            (evidence * history.known).clip(0, sure),
        )
        if not other.open_top and not _goes_in(history, other, at):
            continue
        is_over, rate = at & (history.enclosed > CONFIG.enclosed) & other.open_top, _rate(history, other)
        for run in runs(~history.known):
            ends = neighbours(run, len(at))
            for end in ends:
                # What vanishes over an opening has gone in, and what appears there has come out.
                away = np.abs(history.seconds[run] - history.seconds[end])
                evidence[run] += sure * np.exp(-away) * (is_over[end] and away.max() > CONFIG.glimpse_s)
            if is_over[ends].any() and not at[ends].all():  # It was carried there, or away, unseen.
                evidence[run], rate[run] = evidence[run] - sure / np.e, CONFIG.changes_a_second
        chances[label] = posterior(evidence, history.seconds, rate)
    return chances


def _enclosed(history: History) -> Floats:
    """What has nearly vanished is placed by the end that still shows, and is farther in than that says."""
    return np.asarray(history.enclosed * (1 + (history.visibility < CONFIG.enclosed)))


def _goes_in(history: History, other: History, at: Mask) -> bool:
    """With no opening in view, a hand must move the content from outside to all inside, or out of sight."""
    relative = history.centres - other.centres[other.rows(history.places)]
    way = np.linalg.norm(np.subtract(*np.nanpercentile(relative, [95, 5], axis=0)))
    is_in = (history.enclosed > CONFIG.rigid) | (
        (_enclosed(history) > CONFIG.enclosed) & (history.visibility < CONFIG.enclosed)
    )
    return bool(
        history.is_handled
        and (history.seen & ~(at & (history.enclosed > CONFIG.enclosed))).any()
        and way > 2 * CONFIG.sunk_m + 3 * history.slack
        and np.count_nonzero(at & is_in & history.seen) > 1
    )


def _supports(history: History, histories: Mapping[int, History], contained: Mask) -> Chances:
    """Return the chances that each surface or other object supports this one."""
    sure, still = CONFIG.surest, history.known & ~history.moved
    alone, gap = history.alone & ~contained, history.gap - history.underside
    height = (
        CONFIG.resting_m * np.where(still | ~history.measured, 2, 1) + history.slack - gap
    ) / history.slack
    rests = np.where(
        alone & ~history.attended & (gap < 2 * CONFIG.hand_m),
        sure,
        height.clip(-sure, sure) * history.trust
        - (1 - history.trust) * (history.nearest_part < CONFIG.hidden_m),
    )
    under = np.where(
        alone & ~history.attended & (rests < 0) & (history.backing < CONFIG.hand_m / 2), LEDGE, history.under
    )
    rests[under == LEDGE] = sure
    chances, known = {}, history.known
    # What is lost and found again may have lain there meanwhile. What is never seen again has gone.
    is_amid = np.maximum.accumulate(known) & np.maximum.accumulate(known[::-1])[::-1]
    unseen = np.where(is_amid, -CONFIG.unseen, -sure / 2)
    for label in set(under[rests > 0].tolist()) - {0}:
        evidence = np.where(under == label, rests, np.where(rests > 0, -rests / 2, -sure * ~still))
        evidence = np.where(contained, -sure, np.where(known, evidence, unseen))
        chances[label] = posterior(evidence, history.seconds, _rate(history, histories.get(label)))
    return chances


def _rate(history: History, other: History | None) -> Floats:
    """A relation changes only while one of the two moves, or as an object goes out of sight or comes back."""
    moves = history.moved | (history.known != np.roll(history.known, 1))
    if other:
        moves |= other.moved[other.rows(history.places)] & history.known
    return np.where(moves, CONFIG.changes_a_second, CONFIG.changes_a_second / 1000)
