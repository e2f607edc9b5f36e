"""An object's length, width and height, and a container's opening, in metres."""

from collections.abc import Mapping

import cv2
import numpy as np

from affkg.activity import Entity
from affkg.ingest.geometry.arrays import Floats
from affkg.ingest.geometry.shapes import sphere_centre
from affkg.ingest.geometry.surfaces import Surface
from affkg.ingest.motion.relation_lookup import RelationLookup
from affkg.ingest.motion.trajectories import ObjectPose, Trajectory

SIZE_DIGITS = 3
"""Sizes are stored in whole millimetres, and as one at least."""
MIN_AREA_SHARE = 0.7
"""An early view may be half hidden, so the one measured has this share of the object's largest outline."""
SIDE_PERCENTILES = 1.5, 98.5
"""A side runs between these, which leaves out stray readings."""
WALL_M = 0.004
"""No sensor of this kind shows a wall's thickness, so an opening is the rim less a usual one."""
RIM_BAND_M, RIM_BAND_SHARE = 0.012, 0.2
"""An opening is measured within this of the top, or within this share of the height if that is more."""
CIRCLE_SCATTER, CIRCLE_NOISES = 0.015, 0.5
"""A rim is round if its points scatter about a circle by this share of its length, plus this of the noise."""
DIAMETER_TOLERANCE, PARTIAL_RIM = 0.15, 0.9
"""A round rim's length agrees with the circle within this share. If narrower than this, a part is hidden."""
SPHERE_SCATTER, BALL_DIAMETER = 0.05, (0.8, 1.1)
"""As shares of its height: how far a ball's points scatter about a sphere, and that sphere's diameter."""


def with_size(
    entity: Entity, trajectory: Trajectory, relations: RelationLookup, surfaces: Mapping[str, Surface]
) -> Entity:
    """Return the entity with its size as it first stands, unless the sensor gives no depth for it."""
    resting = relations.any_subject(entity.id, "Sup") | relations.any_subject(entity.id, "Cont")
    resting &= trajectory.known
    samples = np.flatnonzero(resting if resting.any() else trajectory.known)
    firsts: list[int] = samples[np.unique(trajectory.pose_indices(samples), return_index=True)[1]].tolist()
    areas = np.array([pose.outline.area * pose.has_depth for pose in map(trajectory.at, firsts)])
    if not areas.any():
        return entity
    sample = firsts[np.argmax(areas > MIN_AREA_SHARE * areas.max())]
    pose, supports = trajectory.at(sample), relations.by_subject(entity.id, "Sup")
    base = np.r_[pose.centre[:2], pose.bottom]
    # Its lowest part may be hidden, or be taken for the surface that it stands on.
    gaps = [
        surfaces[name].plane.height(base) for name in supports.keys() & surfaces if supports[name][sample]
    ]
    height = pose.top - pose.bottom + max([0.0, *map(float, gaps)]) - pose.pixel_m / 2
    sides = (height, height) if is_ball(pose.points, height) else _sides(pose.points, pose.pixel_m)
    sizes: dict[str, tuple[float, ...]] = {}
    if entity.convexity == "concave":
        rim, is_completed = _rim_sides(pose, height)
        if is_completed:
            sides = max(sides[0], rim[0]), max(sides[1], rim[1])
        sizes["opening"] = tuple(min(pair) - 2 * WALL_M for pair in zip(rim, sides, strict=True))
    sizes["size"] = (*sides, height)
    return entity.model_copy(update={key: tuple(map(_rounded, lengths)) for key, lengths in sizes.items()})


def is_ball(points: Floats, height: float) -> bool:
    """Say whether (n, 3) points are the near side of a sphere that is so high."""
    diameter, (least, most) = _diameter(points, SPHERE_SCATTER * height), np.multiply(BALL_DIAMETER, height)
    return bool(diameter and least < diameter < most and _sides(points, 0)[0] < most)


def _rounded(length: float) -> float:
    return round(max(length, 10.0**-SIZE_DIGITS), SIZE_DIGITS)


def _rim_sides(pose: ObjectPose, height: float) -> tuple[tuple[float, float], bool]:
    """Return a rim's length and width, and whether the width is that of a circle which is partly hidden."""
    points = pose.points
    rim = points[points[:, 2] > pose.top - max(RIM_BAND_M, RIM_BAND_SHARE * height)]
    length, width = _sides(rim, pose.pixel_m)
    diameter = _diameter(rim[:, :2], CIRCLE_SCATTER * length + CIRCLE_NOISES * pose.noise_m)
    if diameter and abs(diameter - length) < DIAMETER_TOLERANCE * diameter and width < PARTIAL_RIM * diameter:
        return (length, min(length, diameter)), True
    return (length, width), False


def _sides(points: Floats, pixel_m: float) -> tuple[float, float]:
    """Return the sides of the least rectangle around points seen from above, the longer first."""
    flat = np.ascontiguousarray(points[:, :2], np.float32)
    angle = np.radians(cv2.minAreaRect(flat)[2])
    along = flat @ np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    low, high = np.percentile(along, SIDE_PERCENTILES, axis=0)
    width, length = np.sort(high - low + pixel_m / 2).tolist()
    return length, width


def _diameter(points: Floats, max_scatter: float) -> float | None:
    """Return the diameter of the circle or sphere on which (n, 2) or (n, 3) points lie, if they do."""
    offsets = points - points.mean(axis=0)
    radii = np.linalg.norm(offsets - sphere_centre(offsets), axis=1)
    return 2 * float(radii.mean()) if radii.std() < max_scatter else None
