"""The scenes by name. A script fills a `Stage`, plans its arms, and states what it intends."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from simulator.scenes import containers, handling
from simulator.stage import Stage, Variant


@dataclass(frozen=True)
class Scene:
    """A script, and the conditions that it is always played in."""

    script: Callable[[Stage], None]
    floor: bool = False
    moving_camera: bool = False

    def conditions(self, asked: Variant) -> Variant:
        """Add this scene's own conditions to those asked for."""
        moving = asked.moving_camera or self.moving_camera
        return replace(asked, floor=asked.floor or self.floor, moving_camera=moving)


SCENES = {
    "pick-and-place": Scene(handling.pick_and_place),
    "stack": Scene(handling.stack),
    "unstack": Scene(handling.unstack),
    "put-in": Scene(containers.put_in),
    "take-out": Scene(containers.take_out),
    "push": Scene(handling.push),
    "floor": Scene(containers.put_in, floor=True),
    "moving-camera": Scene(containers.put_in, moving_camera=True),
}
