"""Pulling and pushing, and what only looks like them, or like rolling or throwing."""

from simulator import more_things, things
from simulator.arm import STEEP, Arm, heading
from simulator.scenes.handling import transfer
from simulator.scenes.propelling import shove
from simulator.stage import HAND, SURFACE, Stage
from simulator.things import UP, Array, Thing

_DRAGGED = (*things.FLAT, things.mug, things.pot, things.bin_)


def _in_lane(stage: Stage, thing: Thing, nearer: bool) -> tuple[Arm, Array]:
    """Add an arm and a thing with room to come nearer or go further, and return the way that it has to go."""
    arm, distance = stage.arm(), stage.random.uniform(0.13, 0.26)
    start, yaw = stage.lane(arm, distance, thing.radius + 0.01)
    way = distance * heading(yaw)
    stage.add(thing, start + nearer * way, yaw)
    stage.intend("touches", HAND, thing, "010")
    return arm, -way if nearer else way


def _drag(stage: Stage, nearer: bool) -> None:
    thing = stage.make(_DRAGGED)
    arm, way = _in_lane(stage, thing, nearer)
    arm.pick(thing)
    arm.carry(thing.position * (1, 1, 0) + way - 0.0002 * UP, stage.random.uniform(1.0, 1.8))
    arm.let_go()
    arm.leave()


def pull(stage: Stage) -> None:
    """A thing is grasped and dragged nearer, or a box is drawn in by fingers behind it."""
    if stage.random.random() < 0.65:
        _drag(stage, nearer=True)
        return
    crate = things.crate(stage.random)
    arm, way = _in_lane(stage, crate, nearer=True)
    beyond = crate.top + (crate.half[0] + 0.055) * heading(crate.yaw) - 0.018 * UP
    arm.move(beyond + 0.09 * UP, blend=0.2, yaw=crate.yaw, pitch=1.6, gap=0.004)
    arm.move(beyond)
    arm.move(beyond + way, stage.random.uniform(1.3, 2.0))
    arm.move(arm.position + 0.1 * UP - 0.1 * way, blend=0.35)
    arm.leave()


def push_held(stage: Stage) -> None:
    """A thing is grasped and slid further away."""
    _drag(stage, nearer=False)


def fetch(stage: Stage) -> None:
    """A thing is lifted, brought nearer and put down."""
    thing = stage.make(things.GRASPABLE)
    arm, way = _in_lane(stage, thing, nearer=True)
    transfer(stage, arm, thing, thing.position * (1, 1, 0) + way)
    stage.intend("supports", SURFACE, thing, "101")


def touch(stage: Stage) -> None:
    """Fingertips rest on a box, which stays where it is."""
    arm, crate = stage.arm(), stage.add(things.crate(stage.random))
    arm.move(crate.top + 0.08 * UP, blend=0.3, yaw=crate.yaw, pitch=STEEP, gap=0.01)
    arm.move(crate.top + (0.0126 if arm.build.robot else 0.0128) * UP)
    arm.wait(stage.random.uniform(0.8, 1.5))
    arm.move(arm.position + 0.1 * UP, blend=0.4)
    arm.leave()
    stage.intend("touches", HAND, crate, "010")


def slide(stage: Stage) -> None:
    """A box is shoved, and slides on by itself."""
    distance, seconds = stage.random.uniform((0.15, 0.26), (0.19, 0.3))
    shove(stage, things.crate(stage.random), distance, seconds, run=0.35)


def _let_fall(stage: Stage, container: Thing, thing: Thing, height: float) -> None:
    arm = stage.arm()
    stage.add(container)
    arm.pick(stage.add(thing), STEEP)
    arm.lift(container.top[2] + height + 0.02)
    arm.carry(container.top + height * UP)
    arm.wait(stage.random.uniform(0.2, 0.5))
    arm.let_go()
    arm.leave()
    stage.intend("touches", HAND, thing, "010")
    stage.intend("supports", SURFACE, thing, "10")
    stage.intend("contains", container, thing, "01")


def drop(stage: Stage) -> None:
    """A thing is let go, at rest, well above a container."""
    _let_fall(
        stage, stage.make(more_things.VESSELS), stage.make(things.SMALL), stage.random.uniform(0.07, 0.14)
    )


def fill_cup(stage: Stage) -> None:
    """A small thing is let go just over a cup."""
    cup = stage.make((things.mug, things.beaker, more_things.jug))
    _let_fall(stage, cup, things.ball(stage.random, 0.022, 0.028), 0.005)


def swing(stage: Stage) -> None:
    """A thing is swung as if for a throw, kept in the hand, and set down."""
    thing = stage.make(things.SMALL)
    arm, way = _in_lane(stage, thing, nearer=False)
    home = thing.position * (1, 1, 0)
    arm.pick(thing, pitch=0.85)
    arm.lift(stage.random.uniform(0.13, 0.18))
    arm.move(arm.position - 0.4 * way, blend=0.1)
    arm.move(arm.position + 1.4 * way + 0.08 * UP, stage.random.uniform(0.32, 0.4))
    thing.position = thing.position + way + 0.08 * UP
    arm.place(home + way)
    arm.leave()
    stage.intend("supports", SURFACE, thing, "101")


def held_throughout(stage: Stage) -> None:
    """A thing is in the hand from the first frame to the last."""
    arm, thing = stage.arm(), stage.make((*things.GRASPABLE, things.mug))
    middle = stage.reserve(stage.jitter(0.05), 0.16)
    stage.add(thing, middle + (0.27 - 2 * thing.rise) * UP)
    arm.begin_with(thing)
    start = arm.position
    while arm.time < 4:
        aim = start + stage.jitter(0.13) + stage.random.uniform(-0.05, 0.02) * UP
        arm.move(aim, stage.random.uniform(0.8, 1.4), blend=0.2, roll=stage.random.uniform(-0.3, 0.3))
    stage.intend("touches", HAND, thing, "1")
