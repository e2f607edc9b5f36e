"""Whole people: at a table, and in a room."""

import numpy as np

from simulator import body, more_things, things
from simulator.arm import LEVEL, heading
from simulator.person import Person
from simulator.stage import HAND, SURFACE, Stage
from simulator.things import UP, Array, Thing

_LEAN = 0.5


def _at_table(stage: Stage, x: float, thing: Thing) -> tuple[Person, Array]:
    """A person steps up to the table's far edge, and reaches for a thing. Returns where that stood."""
    random, edge = stage.random, stage.furniture[0].size[1]
    spot, yaw = np.array((x, edge + 0.2, stage.floor)), -np.pi / 2 + random.uniform(-0.15, 0.15)
    way = np.sign(x) * random.uniform(0.4, 0.6) * heading(0) + random.uniform(0.1, 0.4) * heading(np.pi / 2)
    person = stage.person(spot + way, yaw)
    person.walk(spot, yaw)
    home = spot * (1, 1, 0) + random.uniform(0.5, 0.55) * heading(yaw) + 0.14 * heading(yaw + np.pi / 2)
    stage.add(thing, stage.reserve(home, 0.13), yaw - random.uniform(0.2, 0.4))
    person.raise_hand(_LEAN)
    stage.intend("touches", HAND, thing, "010")
    stage.intend("supports", SURFACE, thing, "101")
    return person, home


def _bring_up(stage: Stage, thing: Thing, to: Array, tilt: float = 0) -> None:
    """Bring the near edge of a thing's top to a point of the trunk's frame, tilt it, and put it back."""
    random = stage.random
    person, home = _at_table(stage, random.uniform(-0.25, 0.25), thing)
    person.pick(thing, LEVEL)
    grasp, ahead = person.position, heading(person.facing)
    person.lift(0.1, blend=0.7)
    person.pose(1.0, lean=0, blend=1)
    for roll, seconds in (0, 1.0), (tilt, 0.6):
        axis, outward = np.cos(roll) * UP - np.sin(roll) * ahead, np.cos(roll) * ahead + np.sin(roll) * UP
        centre = person.at(to) + thing.half[1] * outward - thing.half[2] * axis
        person.move(centre, seconds, yaw=person.facing - np.pi / 2, roll=roll, blend=0.2)
    person.wait(random.uniform(0.7, 1.3))
    person.move(person.position + 0.08 * (ahead - UP), 0.6, roll=0, blend=0.5)
    person.pose(1.0, lean=_LEAN, blend=1)
    person.move(grasp + 0.1 * UP, 1.0, yaw=thing.yaw, blend=0.3)
    person.place(home, over=-0.1)
    person.leave()


def drink(stage: Stage) -> None:
    """A cup is brought to the mouth and tilted."""
    _bring_up(stage, stage.make(more_things.CUPS), body.MOUTH, stage.random.uniform(0.6, 1.1))


def raise_cup(stage: Stage) -> None:
    """A cup is held before the chest, and tilted a little as if to look in."""
    to = np.array((0.3, 0.05, stage.random.uniform(0.3, 0.4)))
    _bring_up(stage, stage.make(more_things.CUPS), to, stage.random.uniform(0, 0.5))


def phone(stage: Stage) -> None:
    """A solid thing is held to the cheek."""
    _bring_up(stage, stage.make((more_things.phone, things.carton)), body.HEAD + np.array((0.06, 0.08, 0.03)))


def two_people(stage: Stage) -> None:
    """Two people stand side by side, and each moves a thing."""
    for sign in stage.random.permutation((-1, 1)):
        thing = stage.make((things.carton, things.can, things.mug))
        person, home = _at_table(stage, sign * stage.random.uniform(0.36, 0.42), thing)
        person.wait(stage.random.uniform(0, 1.0))
        person.pick(thing, 0.8)
        person.lift(0.2)
        person.place(stage.reserve(home - 0.17 * heading(person.facing + np.pi / 2), 0.08))
        person.leave()


def _enter(stage: Stage, spot: Array, way: Array, yaw: float) -> Person:
    """A person walks along `way` to a spot, and faces along `yaw` there."""
    for share in np.linspace(0, 1, 7):
        stage.reserve(spot - share * way, 0.33)
    person = stage.person(spot - way, float(np.arctan2(way[1], way[0])))
    person.walk(spot, yaw)
    return person


def _across(stage: Stage) -> float:
    """Return a direction that crosses the picture."""
    return float(stage.random.choice((0, np.pi)) + stage.random.uniform(-0.35, 0.35))


def _lower(stage: Stage, aside: float) -> None:
    """A person comes up to a seat, sits on it or crouches `aside` from it, and goes back."""
    random, seat = stage.random, stage.make(more_things.SEATS)
    yaw = -np.pi / 2 + random.choice((-1, 1)) * random.uniform(0.6, 1.6)
    stage.add(seat, stage.reserve(stage.jitter(0.2), seat.radius + 0.1), yaw)
    pelvis = seat.top + 0.03 * heading(yaw) + aside * heading(yaw + np.pi / 2) + (body.SEAT - 0.0003) * UP
    spot = pelvis * (1, 1, 0) + (0.2 if aside else seat.half[0] + 0.15) * heading(yaw)
    way = -random.uniform(1.1, 1.5) * heading(np.pi * (np.cos(yaw) < 0) + random.uniform(-0.2, 0.2))
    stage.reserve(pelvis, 0.3)
    person = _enter(stage, spot, way, yaw)
    person.pose(0.8, lean=0.55, blend=1)
    person.pose(1.1, pelvis, blend=0.3)
    person.pose(0.7, lean=0.5 if aside else 0.05)
    person.wait(random.uniform(0.8, 1.4))
    person.pose(0.5, lean=0.55, blend=0.4)
    person.pose(1.0, spot + body.STANDING * UP, blend=0.6)
    person.pose(0.7, lean=0, blend=0.4)
    person.walk(spot - 0.7 * way, float(np.arctan2(-way[1], -way[0])))


def sit(stage: Stage) -> None:
    """A person sits on a stool, a chest or a pouffe."""
    _lower(stage, 0)


def squat(stage: Stage) -> None:
    """A person crouches beside a seat."""
    _lower(stage, stage.random.choice((-1, 1)) * stage.random.uniform(0.58, 0.68))


def kick(stage: Stage) -> None:
    """A ball or a box is kicked along the floor."""
    random, thing, yaw = stage.random, stage.make(more_things.KICKED), _across(stage)
    ahead, side = heading(yaw), random.choice((-1, 1))
    base = stage.jitter(0.15) - 0.3 * ahead
    stage.add(thing, base, yaw)
    for along in np.linspace(0, 2, 9):
        stage.reserve(base + along * ahead, thing.radius + 0.1)
    ankle = base - (thing.half[0] + body.TOE + 0.13) * ahead + body.ANKLE * UP
    spot = ankle * (1, 1, 0) - side * body.HIP * heading(yaw + np.pi / 2) + 0.04 * ahead
    person = _enter(stage, spot, random.uniform(0.8, 1.1) * ahead, yaw)
    swing = random.uniform(0.55, 0.7) if thing.rolls else random.uniform(0.45, 0.52)
    for to, seconds in (-0.22 * ahead + 0.06 * UP, 0.45), (0.27 * ahead + 0.03 * UP, swing), (0 * UP, 0.6):
        person.step(side, ankle + to, seconds, lift=0)
        person.wait(seconds)
    person.wait(random.uniform(0.6, 1.0))
    stage.intend("supports", SURFACE, thing, "1(01)*")


def walk_past(stage: Stage) -> None:
    """A person walks close by a seat and a ball, before or behind them."""
    random, yaw = stage.random, _across(stage)
    ahead = heading(yaw)
    for thing, along in (stage.make(more_things.SEATS), 0.35), (more_things.football(random), -0.35):
        aside = random.choice((-1, 1)) * (thing.radius + random.uniform(0.26, 0.36))
        stage.add(thing, stage.reserve(along * ahead + aside * heading(yaw + np.pi / 2), thing.radius), yaw)
    _enter(stage, 1.5 * ahead, 3 * ahead, yaw)
