"""Which named affordances each thing shows, from the engine's contacts and poses alone."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import label

from simulator.body import SKULL
from simulator.limbs import rotation
from simulator.physics import RATE, Trace
from simulator.stage import BODY, HAND, HEAD, SURFACE, Fact, Stage
from simulator.things import UP, Array
from simulator.truth import Course, Flags, steady

PLAIN = ("holdable", "supportable", "can-support", "containable", "can-contain")
SPECIAL = (
    *("pourable", "can-receive-pour", "drinkable", "pushable", "pullable", "rollable", "throwable"),
    *("can-cover", "coverable", "stirrable", "can-stir", "sittable", "kickable", "closeable"),
)
_SIDES = {"supports": ("can-support", "supportable"), "contains": ("can-contain", "containable")}
_SLIGHT = 0.02
"""A thing that slides or rolls less than this has stayed where it was."""


@dataclass(frozen=True)
class Use:
    """One affordance that a thing shows with one partner. If it is not `sure`, neither answer is wrong."""

    affordance: str
    object: str
    partner: str
    holds: Flags
    sure: bool = True


def uses(stage: Stage, trace: Trace, courses: dict[Fact, Course]) -> list[Use]:
    """Return every use of the scored things."""
    lives = [_Life(stage, trace, n) for n, thing in enumerate(stage.things) if thing.scored]
    found = [use for life in lives for use in (*life.with_hand(), *life.with_body(), *life.rolling())]
    found += [use for life in lives for other in lives if other is not life for use in life.with_(other)]
    lids = {(use.partner, use.object) for use in found if use.affordance == "can-cover" and use.holds.any()}
    for (relation, subject, target), course in courses.items():
        sure = course.holds & ~course.moot & ((subject, target) not in lids)
        holds = sure if sure.any() else course.holds | course.moot
        scored = any(life.name == target for life in lives)
        for affordance, pair in zip(_SIDES.get(relation, ()), (1, -1), strict=False):
            # A container's support of its content is beside the point, and a grain cannot be seen.
            if scored or pair == 1:
                one, other = (subject, target)[::pair]
                found.append(Use(affordance, one, other, holds, scored and bool(sure.any())))
    return [use for use in found if use.holds.any()]


class _Life:
    """One thing through a scene."""

    def __init__(self, stage: Stage, trace: Trace, n: int) -> None:
        self._stage, self._trace, self._n, count = stage, trace, n, len(stage.things)
        self.thing, self.name = stage.things[n], stage.things[n].name
        self.place, self.turn = trace.things[:, n, :3], rotation(trace.things[:, n])
        self.axis = self.turn.apply(UP)
        self._touched, self._struck = (steady(trace.touching[:, count + k, n]) for k in (1, 2))
        self._grounded = steady(trace.bearing[:, count, n])
        self._held = self._touched & ~steady(trace.bearing[:, : count + 1, n].any(axis=1))
        self._steps = np.diff(self.place[:, :2], axis=0, prepend=self.place[:1, :2])

    def with_hand(self) -> Iterator[Use]:
        """Holding, throwing, pushing and pulling."""
        gripped = any(grip.thing is self.thing for arm in self._stage.arms for grip in arm.grips)
        if self._held.sum() > 0.2 * RATE:
            yield Use("holdable", self.name, HAND, self._held)
        elif gripped:
            yield Use("holdable", self.name, HAND, self._touched, sure=False)
        for flight in _runs(~self._trace.touching[:, self._n].any(axis=1)):
            if (
                flight.sum() >= 0.15 * RATE
                and self._touched[flight.argmax() - 1]
                and self._way(flight) >= 0.1
            ):
                yield Use("throwable", self.name, HAND, flight)
        for slide in _runs(self._touched & self._grounded):
            if (way := self._way(slide)) > _SLIGHT or (self.thing.rolls and not gripped):
                at = slide.argmax()
                gaps = [np.linalg.norm(links[0].poses[at, :3] - self.place[at]) for links in self._trace.arms]
                nearer = self._steps[slide].sum(axis=0) @ self._stage.arms[np.argmin(gaps)].side[:2]
                sure = way >= 0.05 and abs(nearer) > 0.7 * way and not self.thing.rolls
                yield Use("pullable" if nearer > 0 else "pushable", self.name, HAND, slide, bool(sure))

    def with_body(self) -> Iterator[Use]:
        """Sitting, kicking and drinking."""
        trace = self._trace
        if (sat := steady(trace.bearing[:, self._n, -1])).sum() >= 0.5 * RATE:
            yield Use("sittable", self.name, BODY, sat)
            yield Use("can-support", self.name, BODY, sat, sure=False)
        elif self._way(np.maximum.accumulate(self._struck)) >= 0.15:
            yield Use("kickable", self.name, BODY, self._struck)
            yield Use("pushable", self.name, BODY, self._struck, sure=False)
        for links in trace.arms:
            if self.thing.hollow and (skull := next((link for link in links if link.member == HEAD), None)):
                gap = np.linalg.norm(self._rim() - skull.poses[:, :3], axis=2).min(axis=0) - SKULL
                yield Use("drinkable", self.name, HEAD, self._held & (gap < 0.03) & self._tilted(25))

    def rolling(self) -> Iterator[Use]:
        spin = (self.turn * self.turn[np.r_[0, : len(self.place) - 1]].inv()).as_rotvec()[:, :2]
        rolled = np.minimum(np.linalg.norm(self._steps, axis=1), np.hypot(*spin.T) * self.thing.half[0])
        free = (rolled > 0.01 / RATE) & ~self._held & self._trace.touching[:, self._n].any(axis=1)
        alone = steady(free & self._grounded & ~self._touched)
        if self.thing.rolls and rolled[alone].sum() >= 0.08:
            yield Use("rollable", self.name, SURFACE, alone)
        elif rolled[free].sum() > _SLIGHT and (self.thing.rolls or self._tilted(45).any()):
            yield Use("rollable", self.name, SURFACE, free, sure=False)

    def with_(self, other: _Life) -> Iterator[Use]:
        """What this thing does to another: pouring, covering and stirring."""

        def both(active: str, passive: str, holds: Flags) -> list[Use]:
            return [Use(active, self.name, other.name, holds), Use(passive, other.name, self.name, holds)]

        if self.thing.hollow:
            yield from both("can-cover", "coverable", self._tilted(155) & self._holds(other.place))
        if not other.thing.hollow:
            return
        brim = other.place + other.thing.half[2] * other.axis
        if self.thing.hollow:
            rim = self._rim()
            lip = rim[rim[..., 2].argmin(axis=0), np.arange(len(brim))]
            over = (lip[:, 2] > brim[:, 2]) & other._holds(np.column_stack([lip[:, :2], brim[:, 2] - 1e-3]))
            yield from both("pourable", "can-receive-pour", self._held & self._tilted(60) & over)
        aside = np.linalg.norm((self.place - brim)[:, :2], axis=1)
        closes = (aside + other.thing.radius < min(self.thing.half[:2]) + 0.005) & (self.place > brim)[:, 2]
        shut = closes & steady(self._trace.bearing[:, other._n, self._n])
        yield from both("can-cover", "coverable", shut)
        yield Use("closeable", other.name, self.name, shut & np.maximum.accumulate(self._held))
        tip = self.place - self.thing.half[2] * self.axis
        for dipped in _runs(self._held & other._holds(tip)):
            stroke = np.diff(tip[dipped, :2], axis=0)
            x, y = stroke[np.linalg.norm(stroke, axis=1) > 0.05 / RATE].T
            if len(x) and np.ptp(np.unwrap(np.arctan2(y, x))) >= 3 * np.pi:
                yield from both("can-stir", "stirrable", dipped)

    def _holds(self, points: Array) -> Flags:
        return self.thing.encloses(self.turn.apply(points - self.place, inverse=True))

    def _tilted(self, degrees: float) -> Flags:
        return np.asarray(self.axis[:, 2] < np.cos(np.radians(degrees)))

    def _rim(self) -> Array:
        """Return (16, samples, 3) points around the opening."""
        angles = np.arange(16) * np.pi / 8
        ring = np.column_stack([np.cos(angles), np.sin(angles), np.ones(16)]) * self.thing.half
        return np.array([self.place + self.turn.apply(point) for point in ring])

    def _way(self, when: Flags) -> float:
        """Return how far it gets, on the level."""
        return float(np.linalg.norm(self._steps[when].sum(axis=0)))


def _runs(flags: Flags) -> Iterator[Flags]:
    numbers, count = label(flags)
    return (numbers == n + 1 for n in range(count))
