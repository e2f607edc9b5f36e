"""Grasping solid things and setting them down."""

from simulator import things
from simulator.arm import Arm
from simulator.stage import HAND, SURFACE, Stage
from simulator.things import Array, Thing


def transfer(
    stage: Stage, arm: Arm, thing: Thing, base: Array, over: float = 0, pitch: float | None = None
) -> None:
    """Fetch a thing, set it down on `base`, and leave."""
    arm.pick(thing, pitch)
    arm.place(base, over)
    arm.leave()
    stage.intend("touches", HAND, thing, "010")


def relocate(stage: Stage, arm: Arm, thing: Thing) -> None:
    """Move a thing from the surface to a free spot on it."""
    transfer(stage, arm, thing, stage.spot(thing.radius + 0.02))
    stage.intend("supports", SURFACE, thing, "101")


def pick_and_place(stage: Stage) -> None:
    """A thing is moved to another spot."""
    relocate(stage, stage.arm(), stage.add(stage.make(things.GRASPABLE)))


def stack(stage: Stage) -> None:
    """A thing is stood on a box."""
    arm = stage.arm()
    lower, upper = stage.add(things.crate(stage.random)), stage.add(stage.make(things.FLAT))
    transfer(stage, arm, upper, lower.top + stage.jitter(0.015))
    stage.intend("supports", SURFACE, upper, "10")
    stage.intend("supports", lower, upper, "01")


def unstack(stage: Stage) -> None:
    """A thing is taken off a box and put down."""
    arm = stage.arm()
    lower = stage.add(things.crate(stage.random))
    upper = stage.add(stage.make(things.FLAT), lower.top + stage.jitter(0.015))
    transfer(stage, arm, upper, stage.spot(upper.radius + 0.02), over=lower.top[2])
    stage.intend("supports", lower, upper, "10")
    stage.intend("supports", SURFACE, upper, "01")
