"""An object's size, and a container's opening."""

from collections.abc import Mapping

import cv2
import numpy as np

from affkg.activity import Entity
from affkg.ingest.geometry.arrays import Floats
from affkg.ingest.geometry.surfaces import Surface
from affkg.ingest.motion.courses import Course
from affkg.ingest.motion.states import States

WALL_M = 0.004
"""No sensor of this kind shows a wall's thickness, so an opening is the rim less a usual one."""


def measured(entity: Entity, course: Course, states: States, surfaces: Mapping[str, Surface]) -> Entity:
    """Return the entity with its size as it first stands, unless the sensor gives no depth for it."""
    rests = (states.ever(entity.id, "Sup") | states.ever(entity.id, "Cont")) & course.known
    places = np.flatnonzero(rests if rests.any() else course.known)
    firsts: list[int] = places[np.unique(course.rows(places), return_index=True)[1]].tolist()
    areas = np.array([course.at(place).outline.area * course.at(place).measured for place in firsts])
    if not areas.any():
        return entity
    # An early view may be half hidden.
    place = firsts[np.argmax(areas > 0.7 * areas.max())]
    stance, grounds = course.at(place), states.of(entity.id, "Sup")
    foot = np.r_[stance.centre[:2], stance.bottom]
    hidden = [surfaces[name].plane.height(foot) for name in grounds.keys() & surfaces if grounds[name][place]]
    height = stance.top - stance.bottom + max([0.0, *map(float, hidden)]) - stance.pitch / 2
    points = stance.points
    sides = _sides(points, stance.pitch)
    if is_ball(points, height):
        sides = height, height
    found: dict[str, tuple[float, ...]] = {}
    if entity.convexity == "concave":
        rim = points[points[:, 2] > stance.top - max(0.012, 0.2 * height)]
        mouth = _sides(rim, stance.pitch)
        ring = _diameter(rim[:, :2], 0.015 * mouth[0] + 0.5 * stance.slack)
        if ring and abs(ring - mouth[0]) < 0.15 * ring and mouth[1] < 0.9 * ring:
            mouth = mouth[0], min(mouth[0], ring)
            sides = max(sides[0], mouth[0]), max(sides[1], mouth[1])
        found["opening"] = tuple(min(pair) - 2 * WALL_M for pair in zip(mouth, sides, strict=True))
    found["size"] = (*sides, height)
    return entity.model_copy(
        update={key: tuple(round(max(side, 0.001), 3) for side in own) for key, own in found.items()}
    )


def is_ball(points: Floats, height: float) -> bool:
    """Say whether points are the near side of a sphere that is so high."""
    diameter = _diameter(points, 0.05 * height)
    return bool(diameter and 0.8 * height < diameter < 1.1 * height and _sides(points, 0)[0] < 1.1 * height)


def _sides(points: Floats, pitch: float) -> tuple[float, float]:
    """Return the sides of the least rectangle around points seen from above, the longer first."""
    flat = np.ascontiguousarray(points[:, :2], np.float32)
    angle = np.radians(cv2.minAreaRect(flat)[2])
    along = flat @ np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    low, high = np.percentile(along, [1.5, 98.5], axis=0)
    width, length = np.sort(high - low + pitch / 2).tolist()
    return length, width


def _diameter(points: Floats, scatter: float) -> float | None:
    """Return that of the circle or the sphere on which the points lie, if they do. Its far side is hidden."""
    about = points - points.mean(axis=0)
    fit = np.linalg.lstsq(np.c_[2 * about, np.ones(len(about))], np.square(about).sum(axis=1))[0]
    radii = np.linalg.norm(about - fit[:-1], axis=1)
    return 2 * float(radii.mean()) if radii.std() < scatter else None
