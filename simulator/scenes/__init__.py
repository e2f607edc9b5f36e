"""The scenes by name. A script fills a `Stage`, plans its arms, and states what it intends."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from simulator.scenes import (
    conditions,
    containers,
    handling,
    near_misses,
    new_uses,
    people,
    propelling,
    sliding,
    utensils,
)
from simulator.stage import Stage, Variant
from simulator.view import Framing


@dataclass(frozen=True)
class SceneScript:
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
    "pick-and-place": SceneScript(handling.pick_and_place),
    "stack": SceneScript(handling.stack),
    "unstack": SceneScript(handling.unstack),
    "put-in": SceneScript(containers.put_in),
    "take-out": SceneScript(containers.take_out),
    "carry-full": SceneScript(containers.carry_full),
    "cover": SceneScript(containers.cover),
    "pour": SceneScript(containers.pour),
    "push": SceneScript(propelling.push),
    "roll": SceneScript(propelling.roll),
    "throw": SceneScript(propelling.throw),
    "hand-in-front": SceneScript(near_misses.hand_in_front),
    "behind-container": SceneScript(near_misses.behind_container),
    "hover": SceneScript(near_misses.hover),
    "in-hand": SceneScript(conditions.in_hand),
    "enters-late": SceneScript(conditions.enters_late),
    "leaves-and-returns": SceneScript(conditions.leaves_and_returns),
    "two-arms": SceneScript(conditions.two_arms),
    "nobody": SceneScript(conditions.nobody),
    "black-object": SceneScript(conditions.black_object),
    "floor": SceneScript(containers.put_in, floor=True),
    "moving-camera": SceneScript(containers.put_in, moving_camera=True),
    "busy": SceneScript(conditions.busy),
}
"""The scenes that judge perception and the relations."""

AFFORDANCE_SCENES = {
    "pour-liquid": SceneScript(utensils.pour_liquid, shows="pourable can-receive-pour"),
    "carry-over": SceneScript(utensils.carry_over, shows=""),
    "tilt-beside": SceneScript(utensils.tilt_beside, shows=""),
    "stir": SceneScript(utensils.stir, shows="can-stir stirrable"),
    "dip": SceneScript(utensils.dip, shows=""),
    "stir-above": SceneScript(utensils.stir_above, shows=""),
    "lid": SceneScript(utensils.lid, shows="can-cover coverable closeable"),
    "cover-beside": SceneScript(utensils.cover_beside, shows=""),
    "pull": SceneScript(sliding.pull, shows="pullable"),
    "push-held": SceneScript(sliding.push_held, shows="pushable"),
    "slide": SceneScript(sliding.slide, shows="pushable"),
    "fetch": SceneScript(sliding.fetch, shows=""),
    "touch": SceneScript(sliding.touch, shows=""),
    "drop": SceneScript(sliding.drop, shows=""),
    "fill-cup": SceneScript(sliding.fill_cup, shows=""),
    "swing": SceneScript(sliding.swing, shows=""),
    "held-throughout": SceneScript(sliding.held_throughout, shows=""),
    "drink": SceneScript(people.drink, framing="table", shows="drinkable"),
    "raise-cup": SceneScript(people.raise_cup, framing="table", shows=""),
    "phone": SceneScript(people.phone, framing="table", shows=""),
    "two-people": SceneScript(people.two_people, framing="table", shows=""),
    "sit": SceneScript(people.sit, framing="room", shows="sittable"),
    "squat": SceneScript(people.squat, framing="room", shows=""),
    "kick": SceneScript(people.kick, framing="room", shows="kickable"),
    "walk-past": SceneScript(people.walk_past, framing="room", shows=""),
}
"""The further uses of things, their near misses, and whole people."""

EVERY_SCENE = SCENES | AFFORDANCE_SCENES

NEW_USE_SCENES = {
    "shake": SceneScript(new_uses.shake),
    "hammer": SceneScript(new_uses.hammer),
    "saw": SceneScript(new_uses.saw),
    "dunk": SceneScript(new_uses.dunk),
    "rock": SceneScript(new_uses.rock),
}
"""The test of discovery. They are kept out of `EVERY_SCENE`, so that nothing is fitted or tuned on them."""

PLAYABLE = EVERY_SCENE | NEW_USE_SCENES
