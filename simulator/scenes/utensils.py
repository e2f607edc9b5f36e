"""Pouring, stirring and covering, and what only looks like them."""

import numpy as np

from simulator import more_things, things
from simulator.arm import LEVEL, STEEP, Arm, heading
from simulator.scenes.handling import transfer
from simulator.stage import HAND, SURFACE, Stage
from simulator.things import UP, Thing


def put_back(stage: Stage, arm: Arm, thing: Thing, over: float = 0) -> None:
    """Set a held thing down where it began, clear of the height `over`, and leave."""
    arm.place(stage.starts[stage.things.index(thing)][:3] * (1, 1, 0), over)
    arm.leave()
    stage.intend("touches", HAND, thing, "010")
    stage.intend("supports", SURFACE, thing, "101")


def _serve(stage: Stage, below: Thing, tilt: float, towards: int = 1) -> None:
    """Carry a cup over `below` and tilt it. With `towards` at -1 it stays beside it, and tilts away."""
    arm, random = stage.arm(), stage.random
    yaw, sign = arm.facing + random.uniform(-0.3, 0.3), random.choice((-1, 1))
    across, middle = sign * heading(yaw + np.pi / 2), stage.jitter(0.03)
    stage.add(below, stage.reserve(middle - 0.13 * across, below.radius))
    cup, home = stage.make(more_things.CUPS), stage.reserve(middle + 0.15 * across, 0.08)
    stage.reserve(home - 0.18 * heading(yaw), 0.09)
    stage.add(cup, home, yaw)
    arm.pick(cup, LEVEL)
    arm.lift(below.top[2] + 0.05, blend=0.5)
    aside = (cup.half[2] + 0.02) * (tilt > 0) if towards > 0 else below.radius + 0.09
    arm.carry(below.top + aside * across + random.uniform(0.05, 0.09) * UP, blend=0.5)
    arm.move(seconds=random.uniform(0.8, 1.2), roll=towards * sign * tilt)
    arm.wait(random.uniform(0.4, 0.9))
    arm.move(seconds=0.8, blend=0.4, roll=0)
    put_back(stage, arm, cup)


def pour_liquid(stage: Stage) -> None:
    """A cup is tipped over a container. What it holds cannot be seen."""
    _serve(stage, stage.make(more_things.VESSELS), stage.random.uniform(1.3, 2.0))


def carry_over(stage: Stage) -> None:
    """A cup is held upright over a container."""
    _serve(stage, stage.make(more_things.VESSELS), 0)


def tilt_beside(stage: Stage) -> None:
    """A cup is tipped over the table beside a container, or over a closed box."""
    tilt = stage.random.uniform(1.3, 2.0)
    if stage.random.random() < 0.35:
        _serve(stage, things.crate(stage.random), tilt)
    else:
        _serve(stage, stage.make(more_things.VESSELS), tilt, towards=-1)


def _wield(stage: Stage, inside: bool, turns: float) -> None:
    """Bring a stick's end into a container or just above it, and move it in circles."""
    arm, random = stage.arm(), stage.random
    vessel, stick = stage.add(stage.make(more_things.VESSELS)), stage.add(stage.make(more_things.STIRRERS))
    above = vessel.top + random.uniform(0.04, 0.07) * UP
    centre = vessel.floor + random.uniform(0.012, 0.025) * UP if inside else above
    arm.pick(stick, random.uniform(0.5, 1.1))
    arm.lift(above[2])
    arm.carry(above, blend=0.3)
    arm.carry(centre)
    room = vessel.parts[0].size[0] - stick.radius - 0.012
    radius, period = min(random.uniform(0.035, 0.055), room), random.uniform(0.65, 1.0)
    for angle in random.choice((-1, 1)) * np.arange(round(8 * turns)) * np.pi / 4:
        arm.carry(centre + radius * heading(angle), period * 3 / 8, blend=2 / 3)
    arm.carry(centre, 0.4 if turns else random.uniform(0.8, 1.5))
    put_back(stage, arm, stick, over=vessel.top[2] - 0.03)
    stage.intend("contains", vessel, stick, "0(10)*")


def stir(stage: Stage) -> None:
    """A stick goes round inside a container."""
    _wield(stage, inside=True, turns=stage.random.uniform(2, 3.2))


def dip(stage: Stage) -> None:
    """A stick is held still inside a container."""
    _wield(stage, inside=True, turns=0)


def stir_above(stage: Stage) -> None:
    """A stick goes round in the air above a container."""
    _wield(stage, inside=False, turns=stage.random.uniform(2, 3))


def lid(stage: Stage) -> None:
    """A lid is laid on a cup."""
    arm, cup = stage.arm(), stage.add(stage.make(more_things.CUPS))
    disc = stage.add(more_things.lid(stage.random, cup))
    transfer(stage, arm, disc, cup.top + stage.jitter(0.002), pitch=STEEP)
    stage.intend("supports", SURFACE, disc, "10")
    stage.intend("supports", cup, disc, "01")


def cover_beside(stage: Stage) -> None:
    """An upturned beaker is carried over a thing and set down beyond it."""
    arm, beaker, random = stage.arm(), things.beaker(stage.random), stage.random
    beaker.roll = np.pi
    stage.add(beaker)
    thing = stage.add(things.die(random), stage.spot(0.15))
    onward = (thing.position - beaker.position) * (1, 1, 0)
    onward *= (beaker.radius + thing.radius + random.uniform(0.025, 0.05)) / np.linalg.norm(onward)
    transfer(stage, arm, beaker, thing.position * (1, 1, 0) + onward, over=thing.top[2])
    stage.intend("supports", SURFACE, beaker, "101")
