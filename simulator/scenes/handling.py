"""Moving solid things."""

import numpy as np

from simulator import things
from simulator.arm import UP, Arm, heading
from simulator.stage import HAND, SURFACE, Stage
from simulator.things import Array, Thing


def transfer(
    stage: Stage, arm: Arm, thing: Thing, base: Array, over: float = 0, pitch: float | None = None
) -> None:
    """After a pause, fetch a thing, set it down on `base`, and leave."""
    arm.wait(stage.random.uniform(0.2, 0.6))
    arm.pick(thing, pitch)
    arm.place(base, over)
    arm.leave()
    stage.intend("touches", HAND, thing, "010")


def relocate(stage: Stage, arm: Arm, thing: Thing) -> None:
    """Add a thing and move it to another spot on the surface."""
    stage.add(thing)
    transfer(stage, arm, thing, stage.spot(thing.radius + 0.03))
    stage.intend("supports", SURFACE, thing, "101")


def pick_and_place(stage: Stage) -> None:
    """A thing is moved to another spot."""
    relocate(stage, stage.arm(), stage.make(things.GRASPABLE))


def stack(stage: Stage) -> None:
    """A thing is stood on a box."""
    arm = stage.arm()
    lower, upper = stage.add(things.crate(stage.random)), stage.add(stage.make(things.FLAT))
    transfer(stage, arm, upper, lower.top + stage.random.uniform(-0.015, 0.015, 3) * (1, 1, 0))
    stage.intend("supports", SURFACE, upper, "10")
    stage.intend("supports", lower, upper, "01")


def unstack(stage: Stage) -> None:
    """A thing is taken off a box and put down."""
    arm = stage.arm()
    lower = stage.add(things.crate(stage.random))
    upper = stage.add(stage.make(things.FLAT), lower.top + stage.random.uniform(-0.015, 0.015, 3) * (1, 1, 0))
    transfer(stage, arm, upper, stage.spot(upper.radius + 0.02), over=lower.top[2])
    stage.intend("supports", lower, upper, "10")
    stage.intend("supports", SURFACE, upper, "01")


def shove(stage: Stage, arm: Arm, thing: Thing, distance: float, seconds: float, run: float) -> None:
    """Add a thing with `run` metres free ahead of it, and push it `distance` with closed fingertips."""
    yaw = arm.facing + stage.random.uniform(-0.4, 0.4)
    ahead = heading(yaw)
    start = stage.random.uniform(-0.05, 0.05, 3) * (1, 1, 0) - ahead * run / 2
    for along in np.linspace(-0.1, run, 8):
        stage.reserve(start + along * ahead, thing.radius)
    stage.add(thing, start, yaw)
    behind = start - (thing.half[0] + 0.045) * ahead + np.clip(thing.rise, 0.036, 0.04) * UP
    arm.wait(stage.random.uniform(0.2, 0.6))
    arm.move(behind + 0.07 * UP - 0.04 * ahead, blend=0.35, yaw=yaw, pitch=0.6, gap=0.004)
    arm.move(behind)
    arm.move(behind + (distance + 0.035) * ahead, seconds)
    arm.move(arm.position + 0.09 * (UP - ahead), blend=0.35)
    arm.leave()


def push(stage: Stage) -> None:
    """A box slides before the fingertips."""
    thing, distance = things.crate(stage.random), stage.random.uniform(0.12, 0.25)
    shove(stage, stage.arm(), thing, distance, stage.random.uniform(1.3, 2.0), run=distance)
    stage.intend("touches", HAND, thing, "010")
