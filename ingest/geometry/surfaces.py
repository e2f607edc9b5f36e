"""Support surfaces (tables, floors and shelves), and the outlines of things as seen from above."""

from dataclasses import dataclass

import cv2
import numpy as np

from affkg.ingest.geometry.arrays import UP, Array, Floats, Mask, compiled
from affkg.ingest.geometry.planes import LEVEL, Plane, find_planes, normals
from affkg.ingest.geometry.regions import dilate, open_mask, split_by_depth
from affkg.ingest.geometry.view import View, tolerance

HULL_TOLERANCE = 0.002
"""A hull is simplified by up to this share of its perimeter, which keeps its sides few."""
EDGE_MARGIN_M, ON_SURFACE_MARGIN_M = 0.03, 0.01
"""An outline is this uncertain for what is above a surface, and for the surface's own pixels."""
SAME_LEVEL_M, MAX_GAP_M = 0.03, 0.25
"""Two patches are one surface if this near in height, and no farther apart than an object may hide."""
OBJECT_TOP_RISE_M, OBJECT_TOP_M2 = 0.3, 0.3
"""A patch within a surface's outline is an object's top if it is lower and smaller than this."""
MIN_CLEARANCE_M = 0.006
"""No sensor tells a thinner thing from the surface under it."""

# Finding surfaces
MAX_LEVELS = 6
"""The most heights of surfaces in one view."""
UPWARD_COSINE = 0.8
"""A pixel may be of a level surface if its noisy normal is this near to vertical."""
SMALL_PLANE_SHARE, SMALL_PLANE_COSINE = 0.04, 0.97
"""A plane on less of the picture has an uncertain slope, and passes for level within 14 degrees."""
ON_PLANE_M, ON_PLANE_DEPTH_SHARE = 0.005, 0.005
"""A pixel is on a plane within this, plus this share of its depth."""
NORMAL_MARGIN_PX = 3
"""Normals are unknown this near to an edge, so a patch reaches this far beyond its level pixels."""
PATCHES_PER_PICTURE = 400
"""A patch is too small if more than so many would fit in the picture."""

# Measuring the sensor's noise
FLAT_M, FLAT_WINDOW_PX = 0.025, 15
"""Noise is measured in squares of this side that lie wholly this near to a surface."""
MIN_CAMERA_HEIGHT_M = 0.2
"""From lower down, a surface is seen too obliquely for its scatter to scale as assumed."""
NOISE_PER_MEDIAN, NOISE_RANGE_M = 2, (0.001, 0.005)
"""The spread as a multiple of the median residual, and its range among consumer sensors."""


class Footprint:
    """The convex hull of (n, 2) or (n, 3) world points in the x-y plane, in metres."""

    def __init__(self, points: Floats) -> None:
        hull = cv2.convexHull(np.ascontiguousarray(points[:, :2], np.float32))
        self.corners: Array = cv2.approxPolyDP(hull, HULL_TOLERANCE * cv2.arcLength(hull, True), True)[:, 0]
        self.sides = _sides(self.corners)

    @property
    def area(self) -> float:
        return float(cv2.contourArea(self.corners))

    def distance(self, points: Floats) -> Floats:
        """Return the metres by which each point lies outside the nearest side; negative inside."""
        flat = np.ascontiguousarray(points.reshape(-1, points.shape[-1])[:, :2].T, np.float32)
        return _distance_outside(self.sides, flat).reshape(points.shape[:-1])


@dataclass(eq=False)
class Surface:
    """A plane with its extent as seen from above. It is level, unless it is a wall."""

    plane: Plane
    outline: Footprint

    def shown(self, view: View, cloud: Floats) -> Mask:
        """Return the pixels that lie on the surface."""
        return np.asarray(clearance(view, cloud, [self], margin=ON_SURFACE_MARGIN_M) == 0)

    def bears(self, other: Surface) -> bool:
        """Say whether a patch is the top of something that stands on this surface."""
        within = (self.outline.distance(other.outline.corners) < EDGE_MARGIN_M).all()
        return bool(
            within and 0 < self._rise(other) < OBJECT_TOP_RISE_M and other.outline.area < OBJECT_TOP_M2
        )

    def absorb(self, other: Surface) -> bool:
        """Extend the outline by a patch of this same surface. Return whether the patch is one."""
        corners = other.outline.corners
        gap = min(self.outline.distance(corners).min(), other.outline.distance(self.outline.corners).min())
        if abs(self._rise(other)) > SAME_LEVEL_M or gap > MAX_GAP_M:
            return False
        self.outline = Footprint(np.vstack([self.outline.corners, corners]))
        return True

    def _rise(self, other: Surface) -> float:
        """Return the metres by which the middle of another surface is above this one."""
        centre, plane = other.outline.corners.mean(axis=0), other.plane
        return float(
            self.plane.height(np.r_[centre, (plane.offset - plane.normal[:2] @ centre) / plane.normal[2]])
        )


def find_surfaces(view: View) -> list[Surface]:
    """Return the level patches in a view whose world is already level, the largest in the picture first."""
    cloud = view.cloud()
    facing, known = normals(view)
    level = known & (facing[..., 2] > UPWARD_COSINE)
    found: list[Surface] = []
    for plane, share in find_planes(view, cloud, facing, level, MAX_LEVELS):
        if plane.normal[2] < (LEVEL if share > SMALL_PLANE_SHARE else SMALL_PLANE_COSINE):
            continue
        near = np.abs(plane.height(cloud)) < ON_PLANE_M + ON_PLANE_DEPTH_SHARE * view.depth
        near &= view.depth > 0
        if share <= SMALL_PLANE_SHARE:
            # Few pixels tell a plane's height better than its slope.
            plane = Plane(UP, float(np.median(cloud[near & level, 2])))
        on_plane = open_mask(near & dilate(open_mask(level), NORMAL_MARGIN_PX))
        for patch in split_by_depth(on_plane, view.depth, level.size // PATCHES_PER_PICTURE):
            found.append(Surface(plane, Footprint(cloud[patch])))
    return found


def depth_noise(view: View, surface: Surface) -> float:
    """Return the spread of readings at one metre, from how they scatter around a surface."""
    cloud = view.cloud()
    height = surface.plane.height(cloud)
    flat = dilate((np.abs(height) < FLAT_M) & (view.depth > 0), -(FLAT_WINDOW_PX // 2))
    if not flat.any():
        return view.noise
    above = max(float(surface.plane.height(view.pose[:3, 3])), MIN_CAMERA_HEIGHT_M)
    # A reading that is off by e along its ray is off by e * above / depth in height.
    scatter = np.abs(height - cv2.blur(height, (FLAT_WINDOW_PX,) * 2))[flat] / above / view.depth[flat]
    return float(np.clip(NOISE_PER_MEDIAN * np.median(scatter), *NOISE_RANGE_M))


def clearance(view: View, cloud: Floats, surfaces: list[Surface], margin: float = EDGE_MARGIN_M) -> Floats:
    """Return (height, width) metres over the nearest surface below: 0 if on it, infinite if there is none.

    `cloud` is the view's world points. A surface counts up to `margin` metres beyond its outline.
    """
    least = np.full(view.depth.shape, np.inf, np.float32)
    for surface in surfaces:
        above = float(surface.plane.height(view.pose[:3, 3]))
        plane = np.r_[surface.plane.normal, surface.plane.offset, above].astype(np.float32)
        _lower_clearance(least, cloud, view.depth, plane, surface.outline.sides, margin, view.noise)
    return least


@compiled
def _sides(corners: Array) -> Floats:
    """Return each side's outward normal and offset. A hull with no area gets those of its box."""
    if len(corners) < 3:
        x, y = corners[:, 0], corners[:, 1]
        return np.array([[1, 0, x.max()], [-1, 0, -x.min()], [0, 1, y.max()], [0, -1, -y.min()]], np.float32)
    sides = np.empty((len(corners), 3), np.float32)
    for k in range(len(corners)):
        across, along = corners[k, 0] - corners[k - 1, 0], corners[k, 1] - corners[k - 1, 1]
        sides[k, 0], sides[k, 1] = along / np.hypot(across, along), -across / np.hypot(across, along)
        sides[k, 2] = sides[k, 0] * corners[k, 0] + sides[k, 1] * corners[k, 1]
    return sides


@compiled
def _distance_outside(sides: Floats, points: Floats) -> Floats:
    """Return the distance beyond the sides for (2, n) points."""
    farthest = np.full(points.shape[1], -np.inf, np.float32)
    for across, along, offset in sides:
        for k in range(len(farthest)):
            beyond = across * points[0, k] + along * points[1, k] - offset
            farthest[k] = beyond if beyond > farthest[k] else farthest[k]
    return farthest


@compiled
def _lower_clearance(
    least: Floats, cloud: Floats, depth: Floats, plane: Floats, sides: Floats, margin: float, noise: float
) -> None:
    """Lower `least` to the heights over a plane, given as its normal, its offset and the camera's height."""
    for v in range(depth.shape[0]):
        beyond = _distance_outside(sides, np.ascontiguousarray(cloud[v, :, :2].T))
        for u in range(depth.shape[1]):
            z = depth[v, u]
            over = (
                plane[0] * cloud[v, u, 0] + plane[1] * cloud[v, u, 1] + plane[2] * cloud[v, u, 2] - plane[3]
            )
            if z > 0 and beyond[u] < margin and -SAME_LEVEL_M < over < least[v, u]:
                noise_floor = max(MIN_CLEARANCE_M, tolerance(z, noise) * min(1.0, plane[4] / z))
                least[v, u] = over if over > noise_floor else 0
