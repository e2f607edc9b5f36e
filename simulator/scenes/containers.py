"""Things in and under containers."""

import numpy as np

from simulator import looks, things
from simulator.arm import LEVEL, STEEP, Arm, heading
from simulator.scenes.handling import transfer
from simulator.stage import HAND, SURFACE, Stage
from simulator.things import UP, Thing

_GRAINS = 12


def stow(stage: Stage, arm: Arm, thing: Thing, container: Thing) -> None:
    """Move a thing from the surface into a container."""
    transfer(stage, arm, thing, container.floor, over=container.top[2], pitch=STEEP)
    stage.intend("supports", SURFACE, thing, "10")
    stage.intend("contains", container, thing, "01")


def put_in(stage: Stage) -> None:
    """A thing is put into a bowl, a pot or a bin."""
    arm, container = stage.arm(), stage.add(stage.make(things.CONTAINERS))
    stow(stage, arm, stage.add(stage.make(things.SMALL)), container)


def take_out(stage: Stage) -> None:
    """A thing is taken out of a container and put down."""
    arm, container = stage.arm(), stage.add(stage.make(things.CONTAINERS))
    thing = stage.add(stage.make(things.SMALL), container.floor)
    transfer(stage, arm, thing, stage.spot(thing.radius + 0.02), over=container.top[2], pitch=STEEP)
    stage.intend("contains", container, thing, "10")
    stage.intend("supports", SURFACE, thing, "01")


def carry_full(stage: Stage) -> None:
    """A container is moved by its rim, with a thing inside."""
    arm, container = stage.arm(), stage.make((things.pot, things.bin_))
    way = heading(stage.random.uniform(-0.4, 0.4) + stage.random.choice((0, np.pi)))
    start, end = (
        stage.reserve(sign * stage.random.uniform(0.1, 0.16) * way, container.radius) for sign in (-1, 1)
    )
    stage.add(container, start)
    thing = stage.add(stage.make(things.SMALL), container.floor + stage.jitter(0.015))
    transfer(stage, arm, container, end)
    stage.intend("supports", SURFACE, container, "101")
    stage.intend("contains", container, thing, "1")


def cover(stage: Stage) -> None:
    """An upturned beaker is set over a thing."""
    arm, beaker = stage.arm(), things.beaker(stage.random)
    beaker.roll = np.pi
    stage.add(beaker)
    thing = stage.add(things.die(stage.random), stage.spot(beaker.radius + 0.02))
    transfer(stage, arm, beaker, thing.position * (1, 1, 0), over=thing.top[2])
    stage.intend("supports", SURFACE, beaker, "101")
    stage.intend("contains", beaker, thing, "01")


def pour(stage: Stage) -> None:
    """A mug of grains is emptied into a bowl and put back."""
    arm, random = stage.arm(), stage.random
    yaw, sign = arm.facing + random.uniform(-0.3, 0.3), random.choice((-1, 1))
    across, middle = sign * heading(yaw + np.pi / 2), stage.jitter(0.03)
    bowl, mug = things.bowl(random), things.mug(random)
    stage.add(bowl, stage.reserve(middle - 0.12 * across, bowl.radius))
    home = stage.reserve(middle + 0.14 * across, 0.08)
    stage.reserve(home - 0.18 * heading(yaw), 0.09)
    stage.add(mug, home, yaw)
    look = looks.any_look(random)
    for n in range(_GRAINS):
        layer, place = divmod(n, 4)
        base = mug.floor + 0.019 * heading((place + layer / 2) * np.pi / 2) + 0.02 * layer * UP
        grain = stage.add(things.grain(random, look), base)
        stage.intend("contains", mug, grain, "10")
        stage.intend("contains", bowl, grain, "01")
    arm.pick(mug, LEVEL)
    arm.lift(bowl.top[2] + 0.05, blend=0.5)
    arm.carry(bowl.top + 0.085 * across + random.uniform(0.05, 0.08) * UP, blend=0.5)
    arm.move(seconds=1.0, roll=sign * random.uniform(1.9, 2.1))
    arm.wait(0.45)
    arm.move(seconds=0.8, blend=0.4, roll=0)
    arm.place(home)
    arm.leave()
    stage.intend("touches", HAND, mug, "010")
    stage.intend("supports", SURFACE, mug, "101")
