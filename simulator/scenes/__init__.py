"""The scenes by name. A script fills a `Stage`, plans its arms, and states what it intends."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from simulator.scenes import (
    conditions,
    containers,
    handling,
    near_misses,
    people,
    propelling,
    sliding,
    utensils,
)
from simulator.stage import Stage, Variant
from simulator.view import Framing


@dataclass(frozen=True)
class Scene:
    """A script, and the conditions that it is always played in."""

    script: Callable[[Stage], None]
    floor: bool = False
    moving_camera: bool = False
    framing: Framing = "hands"
    shows: str | None = None
    """If given, the affordances beyond holding, support, containment and rolling that a take must show."""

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
"""The scenes that judge perception and the relations."""

AFFORDANCE_SCENES = {
    "pour-liquid": Scene(utensils.pour_liquid, shows="pourable can-receive-pour"),
    "carry-over": Scene(utensils.carry_over, shows=""),
    "tilt-beside": Scene(utensils.tilt_beside, shows=""),
    "stir": Scene(utensils.stir, shows="can-stir stirrable"),
    "dip": Scene(utensils.dip, shows=""),
    "stir-above": Scene(utensils.stir_above, shows=""),
    "lid": Scene(utensils.lid, shows="can-cover coverable"),
    "cover-beside": Scene(utensils.cover_beside, shows=""),
    "pull": Scene(sliding.pull, shows="pullable"),
    "push-held": Scene(sliding.push_held, shows="pushable"),
    "slide": Scene(sliding.slide, shows="pushable"),
    "fetch": Scene(sliding.fetch, shows=""),
    "touch": Scene(sliding.touch, shows=""),
    "drop": Scene(sliding.drop, shows=""),
    "fill-cup": Scene(sliding.fill_cup, shows=""),
    "swing": Scene(sliding.swing, shows=""),
    "held-throughout": Scene(sliding.held_throughout, shows=""),
    "drink": Scene(people.drink, framing="table", shows="drinkable"),
    "raise-cup": Scene(people.raise_cup, framing="table", shows=""),
    "phone": Scene(people.phone, framing="table", shows=""),
    "two-people": Scene(people.two_people, framing="table", shows=""),
    "sit": Scene(people.sit, framing="room", shows="sittable"),
    "squat": Scene(people.squat, framing="room", shows=""),
    "kick": Scene(people.kick, framing="room", shows="kickable"),
    "walk-past": Scene(people.walk_past, framing="room", shows=""),
}
"""The further uses of things, their near misses, and whole people."""

EVERY_SCENE = SCENES | AFFORDANCE_SCENES
