"""An object's context in one frame: the person's pose, their reach to it, and the objects around it.

Section 3.1 of the attribute model's paper. Each measure is a function of boxes and joints alone, and leaves
out what it cannot compute. Distances are in the units, and the two or three dimensions, of the points given.
"""

import math
from collections.abc import Iterable, Mapping, Sequence

from affkg.attributes import CELLS, JOINTS

Point = Sequence[float]
Box = Sequence[float]
"""x0, y0, x1, y1 in pixels."""

NEARBY = 3.0
"""How far from an object, in diagonals of its box, the centre of a nearby object can be."""


def centre(box: Box) -> tuple[float, float]:
    """Return the middle of a box."""
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2


def box_measures(box: Box, image_height: float) -> dict[str, float]:
    """Return `aspect_ratio`, width over height, and `box_height` as a share of the image's."""
    width, height = _sides(box)
    return {"aspect_ratio": width / height, "box_height": height / image_height} if _has_area(box) else {}


def pose(joints: Mapping[str, Point]) -> dict[str, float]:
    """Return each upper-body joint's distance to the head, and the inner angle of each elbow in degrees."""
    found = {
        f"head_to_{joint}": math.dist(joints["head"], joints[joint])
        for joint in JOINTS[1:]
        if joint in joints and "head" in joints
    }
    for side in ("left", "right"):
        arm = [joints[name] for part in ("shoulder", "elbow", "hand") if (name := f"{side}_{part}") in joints]
        if len(arm) == 3 and (lengths := math.dist(*arm[:2]) * math.dist(*arm[1:])):
            along = sum(
                (shoulder - elbow) * (hand - elbow) for shoulder, elbow, hand in zip(*arm, strict=True)
            )
            found[f"{side}_elbow_angle"] = math.degrees(math.acos(max(-1, min(1, along / lengths))))
    return found


def reach(place: Point, joints: Mapping[str, Point]) -> dict[str, float]:
    """Return the distance from an object's centre to each upper-body joint."""
    return {f"distance_to_{joint}": math.dist(place, joints[joint]) for joint in JOINTS if joint in joints}


def cell(box: Box, other: Box) -> str:
    """Return the cell that holds the centre of `other`, of the nine into which `box` cuts the image."""
    x, y = centre(other)
    return CELLS[int(y >= box[1]) + int(y > box[3])][int(x >= box[0]) + int(x > box[2])]


def surroundings(box: Box, others: Iterable[Box]) -> dict[str, float | str]:
    """Return how many other objects are nearby, and how the nearest of all compares with this one."""
    if not _has_area(box):
        return {}
    width, height = _sides(box)
    away = sorted(
        (math.dist(centre(box), centre(other)) / math.hypot(width, height), tuple(other))
        for other in others
        if _has_area(other)
    )
    found: dict[str, float | str] = {"neighbours": sum(distance <= NEARBY for distance, _ in away)}
    if away:
        distance, nearest = away[0]
        across, down = _sides(nearest)
        found |= {
            "neighbour_distance": distance,
            "neighbour_aspect_ratio": (across / down) / (width / height),
            "neighbour_size_ratio": math.sqrt(across * down / (width * height)),
            "neighbour_location": cell(box, nearest),
        }
    return found


def _sides(box: Box) -> tuple[float, float]:
    return box[2] - box[0], box[3] - box[1]


def _has_area(box: Box) -> bool:
    return min(_sides(box)) > 0
