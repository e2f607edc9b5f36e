"""Things that move without being held."""

import numpy as np

from simulator import things
from simulator.arm import heading
from simulator.stage import HAND, SURFACE, Stage
from simulator.things import UP, Thing


def shove(stage: Stage, thing: Thing, distance: float, seconds: float, run: float) -> None:
    """Add a thing with `run` metres free ahead of it, and push it `distance` with closed fingertips."""
    arm = stage.arm()
    start, yaw = stage.lane(arm, run, thing.radius)
    stage.add(thing, start, yaw)
    ahead, clearance = heading(yaw), 0.03
    behind = start - (thing.half[0] + 0.01 + clearance) * ahead + 0.04 * UP
    arm.move(behind + 0.07 * UP - 0.04 * ahead, blend=0.35, yaw=yaw, pitch=0.6, gap=0.004)
    arm.move(behind)
    arm.move(behind + (distance + clearance) * ahead, seconds)
    arm.move(arm.position + 0.09 * (UP - ahead), blend=0.35)
    arm.leave()
    stage.intend("touches", HAND, thing, "010")


def push(stage: Stage) -> None:
    """A box slides before the fingertips."""
    distance, seconds = stage.random.uniform((0.12, 1.3), (0.25, 2.0))
    shove(stage, things.crate(stage.random), distance, seconds, run=distance)


def roll(stage: Stage) -> None:
    """A ball or a lying can is nudged, and rolls on by itself."""
    thing = stage.make((things.ball, things.can))
    thing.roll = np.pi / 2
    distance, seconds = stage.random.uniform((0.06, 0.6), (0.08, 0.7))
    shove(stage, thing, distance, seconds, run=0.35)


def throw(stage: Stage) -> None:
    """A thing is tossed into a container."""
    arm, container = stage.arm(), stage.make((things.pot, things.bin_))
    distance = stage.random.uniform(0.34, 0.42)
    start, yaw = stage.lane(arm, distance, container.radius - 0.03)
    stage.add(container, start + distance * heading(yaw))
    thing = stage.add(stage.make(things.SMALL), start, yaw)
    arm.pick(thing, pitch=0.85)
    arm.lift(stage.random.uniform(0.17, 0.22), blend=0.3)
    arm.throw(container.top - 0.02 * heading(yaw), flight=stage.random.uniform(0.28, 0.33))
    arm.leave()
    stage.intend("touches", HAND, thing, "010")
    stage.intend("supports", SURFACE, thing, "10")
    stage.intend("contains", container, thing, "01")
