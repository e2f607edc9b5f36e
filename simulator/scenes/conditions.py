"""What ordinary recordings bring besides the action."""

import itertools
from dataclasses import replace

import numpy as np

from simulator import looks, things
from simulator.arm import STEEP, Arm
from simulator.scenes.containers import stow
from simulator.scenes.handling import relocate
from simulator.stage import HAND, SURFACE, Stage
from simulator.things import UP, Array

_BUSY_SECONDS = 30.0


def _bring(stage: Stage, arm: Arm, top: Array, pause: float) -> None:
    """Start with a held thing whose top is at `top`, and put it down."""
    thing = stage.make(things.GRASPABLE)
    stage.add(thing, top - 2 * thing.rise * UP)
    arm.begin_with(thing)
    arm.wait(pause)
    arm.place(stage.spot(thing.radius + 0.02))
    arm.leave()
    stage.intend("touches", HAND, thing, "10")
    stage.intend("supports", SURFACE, thing, "01")


def in_hand(stage: Stage) -> None:
    """A thing is already in the hand at the first frame."""
    _bring(stage, stage.arm(), stage.spot(0.05, reach=(0.2, 0.05)) + 0.22 * UP, pause=0)


def enters_late(stage: Stage) -> None:
    """A thing is brought in from outside the picture."""
    arm = stage.arm()
    _bring(stage, arm, arm.rest + 0.08 * UP, pause=1.0)


def leaves_and_returns(stage: Stage) -> None:
    """A thing is taken out of the picture, brought back, and put down elsewhere."""
    arm, thing = stage.arm(), stage.add(stage.make(things.GRASPABLE))
    arm.pick(thing)
    arm.lift(0.1, blend=0.6)
    arm.leave()
    arm.wait(stage.random.uniform(0.3, 0.7))
    arm.place(stage.spot(thing.radius + 0.02))
    arm.leave()
    stage.intend("touches", HAND, thing, "010")
    stage.intend("supports", SURFACE, thing, "101")


def two_arms(stage: Stage) -> None:
    """One hand steadies a container by its rim while the other puts a thing in."""
    random, container = stage.random, stage.make((things.pot, things.bin_))
    azimuth = random.choice((0, np.pi))
    holder = stage.arm(azimuth + random.uniform(-0.3, 0.3))
    base = stage.reserve(0.1 * holder.side + stage.jitter(0.04), container.radius + 0.05)
    # A hand takes the rim on its left, so this yaw gives it the rim on its own side.
    stage.add(container, base, holder.facing + np.pi / 2 - random.uniform(0.2, 0.5))
    stage.reserve(base + 0.25 * holder.side, 0.12)
    mover, thing = stage.arm(azimuth + np.pi + random.uniform(-0.3, 0.3)), stage.make(things.SMALL)
    stage.add(thing, stage.reserve(0.2 * mover.side + stage.jitter(0.05), thing.radius + 0.02))
    holder.pick(container)
    stow(stage, mover, thing, container)
    holder.time = mover.time - 1.0
    holder.let_go()
    holder.leave()
    stage.intend("touches", HAND, container, "010")


def nobody(stage: Stage) -> None:
    """Nothing moves: one thing lies in a container, and another on a box."""
    container, lower = stage.add(stage.make(things.CONTAINERS)), stage.add(things.crate(stage.random))
    inside = stage.add(stage.make((things.block, things.tin)), container.floor)
    upper = stage.add(stage.make(things.FLAT), lower.top + stage.jitter(0.015))
    stage.intend("contains", container, inside, "1")
    stage.intend("supports", lower, upper, "1")


def black_object(stage: Stage) -> None:
    """A black thing that returns no depth is moved."""
    thing = stage.make(things.GRASPABLE)
    thing.parts = [replace(part, look=looks.BLACK) for part in thing.parts]
    relocate(stage, stage.arm(), stage.add(thing))


def busy(stage: Stage) -> None:
    """For 30 seconds, two things go in turn into a container or onto a box, and back."""
    arm, stage.seconds = stage.arm(), _BUSY_SECONDS
    container, lower = stage.add(stage.make(things.CONTAINERS)), stage.add(things.crate(stage.random))
    errands, returns = [], []
    for relation, host, base in ("contains", container, container.floor), ("supports", lower, lower.top):
        thing = stage.add(stage.make((things.block, things.tin)))
        errands.append((thing, base))
        returns.append((thing, thing.position * (1, 1, 0)))
        stage.intend(relation, host, thing, "0101?0?1?")
        stage.intend("supports", SURFACE, thing, "1010?1?0?")
        stage.intend("touches", HAND, thing, "(01){3,}0?")
    for thing, base in itertools.cycle(errands + returns):
        if arm.time > _BUSY_SECONDS:
            break
        arm.pick(thing, STEEP)
        arm.place(base, over=max(container.top[2], lower.top[2] + 0.05))
        arm.move(arm.position + 0.04 * UP, blend=0.7)
