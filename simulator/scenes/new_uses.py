"""Uses that no episode and no pattern names. Only clustering can find them."""

from collections.abc import Iterator

import numpy as np

from simulator import more_things, things
from simulator.arm import LEVEL, Arm, heading
from simulator.scenes.utensils import put_back
from simulator.stage import Stage
from simulator.things import UP, Thing


def _rhythm(stage: Stage, fastest_s: float, slowest_s: float) -> Iterator[tuple[float, float]]:
    """Yield, for three to five uneven cycles, each stroke's end as about 1 or -1, and its seconds."""
    random = stage.random
    seconds = random.uniform(fastest_s, slowest_s)
    for stroke in range(2 * int(random.integers(3, 6))):
        yield (-1) ** stroke * random.uniform(0.85, 1), seconds * random.uniform(0.85, 1.15)


def _bring_over(stage: Stage, tool: Thing, target: Thing, pitch: float | None = None) -> Arm:
    arm = stage.arm()
    stage.add(target)
    arm.pick(stage.add(tool), pitch)
    arm.lift(target.top[2] + 0.06)
    arm.carry(target.top + 0.06 * UP)
    return arm


def shake(stage: Stage) -> None:
    """A thing is lifted and shaken, about up and down."""
    arm, random = stage.arm(), stage.random
    thing = stage.add(stage.make(things.FLAT))
    arm.pick(thing)
    arm.lift(random.uniform(0.12, 0.18), blend=0)
    middle, reach = thing.position - thing.rise * UP, (UP + stage.jitter(0.35)) * random.uniform(0.02, 0.04)
    for end, seconds in _rhythm(stage, 0.15, 0.25):
        arm.carry(middle + end * reach, seconds)
    put_back(stage, arm, thing)


def hammer(stage: Stage) -> None:
    """A thing is brought down on a box again and again."""
    tool, box = stage.make(things.FLAT), things.crate(stage.random)
    arm, height = _bring_over(stage, tool, box), stage.random.uniform(0.06, 0.12)
    for end, seconds in _rhythm(stage, 0.25, 0.4):
        arm.carry(box.top + max(end, 0) * height * UP, seconds * (1.2 if end > 0 else 0.7))
    put_back(stage, arm, tool, over=box.top[2])
    stage.intend("supports", box, tool, "0(10)*")


def saw(stage: Stage) -> None:
    """A blade goes to and fro along its length, on top of a box."""
    blade = things.box("blade", stage.random, (0.08, 0.011, 0.025), (0.11, 0.014, 0.035))
    box = things.crate(stage.random)
    arm, reach = _bring_over(stage, blade, box), stage.random.uniform(0.025, 0.05)
    arm.carry(box.top + 0.0005 * UP)
    for end, seconds in _rhythm(stage, 0.25, 0.5):
        arm.carry(box.top + 0.0005 * UP + end * reach * heading(blade.yaw), seconds)
    put_back(stage, arm, blade, over=box.top[2])
    stage.intend("supports", box, blade, "0(10)*")


def dunk(stage: Stage) -> None:
    """A stick bobs up and down inside a container."""
    stick, vessel = stage.make(more_things.STIRRERS), stage.make(more_things.VESSELS)
    arm, reach = _bring_over(stage, stick, vessel, pitch=0.8), stage.random.uniform(0.015, 0.025)
    middle = vessel.floor + (reach + 0.008) * UP
    arm.carry(middle)
    for end, seconds in _rhythm(stage, 0.3, 0.55):
        arm.carry(middle + end * reach * UP, seconds)
    put_back(stage, arm, stick, over=vessel.top[2] - 0.03)
    stage.intend("contains", vessel, stick, "0(10)*")


def rock(stage: Stage) -> None:
    """A thing is lifted and rocked from side to side, as a bell is rung."""
    arm, random = stage.arm(), stage.random
    thing = stage.add(stage.make((things.carton, things.can)))
    arm.pick(thing, LEVEL)
    arm.lift(random.uniform(0.1, 0.16), blend=0)
    radians = np.radians(random.uniform(25, 45))
    for end, seconds in _rhythm(stage, 0.3, 0.5):
        arm.move(seconds=seconds, roll=end * radians)
    arm.move(seconds=0.4, roll=0)
    put_back(stage, arm, thing)
