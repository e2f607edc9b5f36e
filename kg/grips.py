"""A grip in the object's own terms, which compare across videos whatever their frames."""

import math

import numpy as np

from affkg.activity import Entity, Grip
from affkg.activity.entity import ELONGATION
from affkg.activity.paths import positions_at, rotations_at

STEEP_DEGREES = 45
"""A hand that comes more steeply than this comes from the top, or from the bottom."""
LIFT_M = 0.02
"""An object whose height changes by more while it is touched is lifted or lowered, and not just pushed."""
_DIGITS = 3


def own_terms(grip: Grip, entity: Entity) -> dict[str, object]:
    """Return where a grip is on an object, and from which side the hand came, as a `Grip` node has them.

    An object with no rotations is taken to stand upright. What its path and size do not tell is left out.
    """
    to_own = rotations_at(entity.rotations, grip.frame).inv().as_matrix() if entity.rotations else np.eye(3)
    terms: dict[str, object] = {}
    if grip.approach:
        approach = to_own @ grip.approach
        x, y, z = (-approach).tolist()
        elevation = math.degrees(math.atan2(z, math.hypot(x, y)))
        has_ends = bool(entity.rotations and entity.size and entity.size[0] > ELONGATION * entity.size[1])
        side = "end" if has_ends and abs(x) > abs(y) else "side"
        terms |= {
            "own_approach": approach.round(_DIGITS).tolist(),
            "elevation": round(elevation),
            "side": side if abs(elevation) <= STEEP_DEGREES else "top" if elevation > 0 else "bottom",
        }
    if entity.path:
        offset = (to_own @ (grip.point - positions_at(entity.path, grip.frame))).round(_DIGITS).tolist()
        terms |= {"offset": offset, "radius": round(math.hypot(*offset[:2]), _DIGITS)}
        if entity.size and (tall := entity.size[2]):
            height = min(max(offset[2] + tall / 2, 0.0), tall)
            terms |= {"height": round(height, _DIGITS), "height_share": round(height / tall, 2)}
    return terms


def changes_height(entity: Entity, first_frame: int, last_frame: int) -> bool:
    """Say whether an object's path rises or falls between two frames."""
    if not entity.path:
        return False
    frames = [first_frame, last_frame, *(row[0] for row in entity.path if first_frame < row[0] < last_frame)]
    return bool(np.ptp(positions_at(entity.path, frames)[:, 2]) > LIFT_M)
