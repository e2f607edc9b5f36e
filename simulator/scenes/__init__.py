"""The scenes by name. A script fills a `Stage`, plans its arms, and states what it intends."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from simulator.scenes import conditions, containers, handling, near_misses, propelling
from simulator.stage import Stage, Variant


@dataclass(frozen=True)
class Scene:
    """A script, and the conditions that it is always played in."""

    script: Callable[[Stage], None]
    floor: bool = False
    moving_camera: bool = False

    def variant(self, asked: Variant) -> Variant:
        """Add this scene's own conditions to those asked for."""
        moving = asked.moving_camera or self.moving_camera
        return replace(asked, floor=asked.floor or self.floor, moving_camera=moving)


SCENES = {
    "pick-and-place": Scene(handling.pick_and_place),
    "stack": Scene(handling.stack),
    "unstack": Scene(handling.unstack),
    "put-in": Scene(containers.put_in),
    "take-out": Scene(containers.take_out),
    "carry-full": Scene(containers.carry_full),
    "cover": Scene(containers.cover),
    "pour": Scene(containers.pour),
    "push": Scene(propelling.push),
    "roll": Scene(propelling.roll),
    "throw": Scene(propelling.throw),
    "hand-in-front": Scene(near_misses.hand_in_front),
    "behind-container": Scene(near_misses.behind_container),
    "hover": Scene(near_misses.hover),
    "in-hand": Scene(conditions.in_hand),
    "enters-late": Scene(conditions.enters_late),
    "leaves-and-returns": Scene(conditions.leaves_and_returns),
    "two-arms": Scene(conditions.two_arms),
    "nobody": Scene(conditions.nobody),
    "black-object": Scene(conditions.black_object),
    "floor": Scene(containers.put_in, floor=True),
    "moving-camera": Scene(containers.put_in, moving_camera=True),
    "busy": Scene(conditions.busy),
}
