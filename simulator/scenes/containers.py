"""Things in containers."""

from simulator import things
from simulator.arm import STEEP
from simulator.scenes.handling import transfer
from simulator.stage import SURFACE, Stage


def put_in(stage: Stage) -> None:
    """A thing is put into a bowl, a pot or a bin."""
    arm = stage.arm()
    container, thing = stage.add(stage.make(things.CONTAINERS)), stage.add(stage.make(things.SMALL))
    transfer(stage, arm, thing, container.floor, over=container.top[2], pitch=STEEP)
    stage.intend("supports", SURFACE, thing, "10")
    stage.intend("contains", container, thing, "01")


def take_out(stage: Stage) -> None:
    """A thing is taken out of a container and put down."""
    arm = stage.arm()
    container = stage.add(stage.make(things.CONTAINERS))
    thing = stage.add(stage.make(things.SMALL), container.floor)
    transfer(stage, arm, thing, stage.spot(thing.radius + 0.02), over=container.top[2], pitch=STEEP)
    stage.intend("contains", container, thing, "10")
    stage.intend("supports", SURFACE, thing, "01")
