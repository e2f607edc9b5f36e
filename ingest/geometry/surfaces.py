"""Tables, floors and shelves."""

from dataclasses import dataclass

import cv2
import numpy as np

from affkg.ingest.geometry.arrays import Array, Floats, Mask, compiled
from affkg.ingest.geometry.planes import LEVEL, Plane, find_planes, normals
from affkg.ingest.geometry.regions import grown, opened, pieces
from affkg.ingest.geometry.view import View, tolerance


class Outline:
    """The convex hull of points as seen from above, to within a hundredth of its size."""

    def __init__(self, points: Floats) -> None:
        hull = cv2.convexHull(np.ascontiguousarray(points[:, :2], np.float32))
        self.corners: Array = cv2.approxPolyDP(hull, 0.002 * cv2.arcLength(hull, True), True)[:, 0]
        self.sides = _sides(self.corners)

    @property
    def area(self) -> float:
        return float(cv2.contourArea(self.corners))

    def distance(self, points: Floats) -> Floats:
        """Return how far each point lies outside the nearest side; negative inside."""
        flat = np.ascontiguousarray(points.reshape(-1, points.shape[-1])[:, :2].T, np.float32)
        return _outside(self.sides, flat).reshape(points.shape[:-1])


@dataclass(eq=False)
class Surface:
    """A plane with its extent as seen from above. It is level, unless it is a wall."""

    plane: Plane
    outline: Outline

    def shown(self, view: View, cloud: Floats) -> Mask:
        """Return the pixels that lie on the surface."""
        return np.asarray(clearance(view, cloud, [self], margin=0.01) == 0)

    def bears(self, other: Surface) -> bool:
        """Say whether a patch is the top of something that stands on this surface."""
        within = (self.outline.distance(other.outline.corners) < 0.03).all()
        return bool(within and 0 < self._rise(other) < 0.3 and other.outline.area < 0.3)

    def absorb(self, other: Surface) -> bool:
        """Take in the extent of another sighting, if it is one of this surface."""
        corners = other.outline.corners
        gap = min(self.outline.distance(corners).min(), other.outline.distance(self.outline.corners).min())
        if abs(self._rise(other)) > 0.03 or gap > 0.25:
            return False
        self.outline = Outline(np.vstack([self.outline.corners, corners]))
        return True

    def _rise(self, other: Surface) -> float:
        centre, plane = other.outline.corners.mean(axis=0), other.plane
        return float(
            self.plane.height(np.r_[centre, (plane.offset - plane.normal[:2] @ centre) / plane.normal[2]])
        )


def find_surfaces(view: View) -> list[Surface]:
    """Return the level patches in a view whose world is already level, the largest in the picture first."""
    cloud = view.cloud()
    facing, known = normals(view)
    level = known & (facing[..., 2] > 0.8)
    found: list[Surface] = []
    for plane, share in find_planes(view, cloud, facing, level, 6):
        if plane.normal[2] < (LEVEL if share > 0.04 else 0.97):
            continue
        near = (np.abs(plane.height(cloud)) < 0.005 + 0.005 * view.depth) & (view.depth > 0)
        if share <= 0.04:
            # Few pixels tell a plane's height better than its slope.
            plane = Plane(np.array([0.0, 0, 1]), float(np.median(cloud[near & level, 2])))
        for patch in pieces(opened(near & grown(opened(level), 3)), view.depth, level.size // 400):
            found.append(Surface(plane, Outline(cloud[patch])))
    return found


def depth_noise(view: View, surface: Surface) -> float:
    """Return the spread of readings at one metre, from how they scatter around a surface."""
    cloud = view.cloud()
    height = surface.plane.height(cloud)
    flat = grown((np.abs(height) < 0.025) & (view.depth > 0), -7)
    if not flat.any():
        return view.noise
    above = max(float(surface.plane.height(view.pose[:3, 3])), 0.2)
    # A reading that is off by e along its ray is off by e * above / depth in height.
    scatter = np.abs(height - cv2.blur(height, (15, 15)))[flat] / above / view.depth[flat]
    return float(np.clip(2 * np.median(scatter), 0.001, 0.005))


def clearance(view: View, cloud: Floats, surfaces: list[Surface], margin: float = 0.03) -> Floats:
    """Return each pixel's height over the nearest surface below it: 0 if on it, infinite if there is none."""
    least = np.full(view.depth.shape, np.inf, np.float32)
    for surface in surfaces:
        above = float(surface.plane.height(view.pose[:3, 3]))
        plane = np.r_[surface.plane.normal, surface.plane.offset, above].astype(np.float32)
        _lower(least, cloud, view.depth, plane, surface.outline.sides, margin, view.noise)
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
def _outside(sides: Floats, points: Floats) -> Floats:
    """Return the distance beyond the sides for (2, n) points."""
    farthest = np.full(points.shape[1], -np.inf, np.float32)
    for across, along, offset in sides:
        for k in range(len(farthest)):
            beyond = across * points[0, k] + along * points[1, k] - offset
            farthest[k] = beyond if beyond > farthest[k] else farthest[k]
    return farthest


@compiled
def _lower(
    least: Floats, cloud: Floats, depth: Floats, plane: Floats, sides: Floats, margin: float, noise: float
) -> None:
    """Lower `least` to the heights over a plane, given as its normal, its offset and the camera's height."""
    for v in range(depth.shape[0]):
        beyond = _outside(sides, np.ascontiguousarray(cloud[v, :, :2].T))
        for u in range(depth.shape[1]):
            z = depth[v, u]
            over = (
                plane[0] * cloud[v, u, 0] + plane[1] * cloud[v, u, 1] + plane[2] * cloud[v, u, 2] - plane[3]
            )
            if z > 0 and beyond[u] < margin and -0.03 < over < least[v, u]:
                slack = max(0.006, tolerance(z, noise) * min(1.0, plane[4] / z))
                least[v, u] = over if over > slack else 0
