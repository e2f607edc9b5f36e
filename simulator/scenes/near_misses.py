"""Things that overlap in the image and never meet."""

import numpy as np

from simulator import things
from simulator.scenes.handling import transfer
from simulator.stage import HAND, SURFACE, Stage
from simulator.things import UP


def hand_in_front(stage: Stage) -> None:
    """A hand lingers and closes between the camera and a thing."""
    arm, thing = stage.arm(), stage.add(stage.make(things.GRASPABLE))
    sight = stage.view.eye - thing.top
    front = thing.top + stage.random.uniform(0.12, 0.22) * sight / np.linalg.norm(sight) - 0.015 * UP
    arm.move(front, pitch=stage.random.uniform(0.3, 0.8))
    arm.move(seconds=0.5, gap=0.01)
    arm.move(front + stage.jitter(0.02), 0.9)
    arm.move(front, 0.7, gap=0.06)
    arm.leave()


def behind_container(stage: Stage) -> None:
    """A thing is carried over a container and put down just behind it."""
    arm, container, thing = stage.arm(), stage.make((things.bowl, things.pot)), stage.make(things.SMALL)
    stage.add(container, stage.spot(container.radius, reach=(0.2, 0.05)))
    away = (container.position - stage.view.eye) * (1, 1, 0)
    away *= (container.radius + thing.radius + stage.random.uniform(0.015, 0.035)) / np.linalg.norm(away)
    base = stage.reserve(container.position * (1, 1, 0) + away, thing.radius + 0.03)
    # The fingers close across the line of sight, where the container is not in their way.
    stage.add(thing, yaw=np.arctan2(away[1], away[0]) + np.pi * (away @ arm.side > 0))
    transfer(stage, arm, thing, base, over=container.top[2], pitch=1.5)
    stage.intend("supports", SURFACE, thing, "101")


def hover(stage: Stage) -> None:
    """A thing is held a little above a box or a container, and put back."""
    arm, below = stage.arm(), stage.add(stage.make((things.crate, things.crate, *things.CONTAINERS)))
    thing = stage.add(stage.make(things.GRASPABLE))
    home, above = thing.position * (1, 1, 0), below.top + stage.random.uniform(0.05, 0.09) * UP
    arm.pick(thing)
    arm.lift(above[2])
    arm.carry(above)
    arm.wait(stage.random.uniform(0.6, 1.0))
    arm.place(home, over=below.top[2] - 0.06)
    arm.leave()
    stage.intend("touches", HAND, thing, "010")
    stage.intend("supports", SURFACE, thing, "101")
