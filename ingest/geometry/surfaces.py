"""Tables, floors and shelves."""

from dataclasses import dataclass

import cv2
import numpy as np

from affkg.ingest.geometry.arrays import Floats, Mask, compiled
from affkg.ingest.geometry.planes import LEVEL, Plane, find_planes, normals
from affkg.ingest.geometry.regions import grown, opened, pieces
from affkg.ingest.geometry.view import View, tolerance


class Outline:
    """The convex hull of points as seen from above."""

    def __init__(self, points: Floats) -> None:
        self.corners: Floats = cv2.convexHull(np.ascontiguousarray(points[:, :2], np.float32))[:, 0]

    @property
    def area(self) -> float:
        return float(cv2.contourArea(self.corners))

    def distance(self, points: Floats) -> Floats:
        """Return how far each point lies outside the nearest side; negative inside."""
        flat = np.ascontiguousarray(points[..., :2], np.float32)
        return _outside(self.corners, flat.reshape(-1, 2)).reshape(points.shape[:-1])


@dataclass(eq=False)
class Surface:
    """A level plane with its extent."""

    plane: Plane
    outline: Outline

    def shown(self, view: View, cloud: Floats) -> Mask:
        """Return the pixels that lie on the surface."""
        mask = (np.abs(self.plane.height(cloud)) < 0.004 + 0.004 * view.depth) & (view.depth > 0)
        mask[mask] = self.outline.distance(cloud[mask]) < 0.01
        return mask

    def bears(self, other: "Surface") -> bool:
        """Say whether a patch is the top of something that stands on this surface."""
        within = (self.outline.distance(other.outline.corners) < 0.03).all()
        return bool(within and 0 < self._rise(other) < 0.3 and other.outline.area < 0.3)

    def absorb(self, other: "Surface") -> bool:
        """Take in the extent of another sighting, if it is one of this surface."""
        corners = other.outline.corners
        gap = min(self.outline.distance(corners).min(), other.outline.distance(self.outline.corners).min())
        if abs(self._rise(other)) > 0.03 or gap > 0.25:
            return False
        self.outline = Outline(np.vstack([self.outline.corners, corners]))
        return True

    def _rise(self, other: "Surface") -> float:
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
        _lower(
            least,
            cloud,
            view.depth,
            surface.plane.height(cloud),
            surface.outline.corners,
            margin,
            above,
            view.noise,
        )
    return least


@compiled
def _beyond(corners: Floats, x: float, y: float) -> float:
    if len(corners) < 3:
        return float(np.hypot(x - corners[0, 0], y - corners[0, 1]))
    most = -np.inf
    for side in range(len(corners)):
        x0, y0 = corners[side - 1, 0], corners[side - 1, 1]
        across, along = corners[side, 0] - x0, corners[side, 1] - y0
        most = max(most, ((x - x0) * along - (y - y0) * across) / np.sqrt(across * across + along * along))
    return most


@compiled
def _outside(corners: Floats, points: Floats) -> Floats:
    distances = np.empty(len(points), np.float32)
    for k in range(len(points)):
        distances[k] = _beyond(corners, points[k, 0], points[k, 1])
    return distances


@compiled
def _lower(
    least: Floats,
    cloud: Floats,
    depth: Floats,
    height: Floats,
    corners: Floats,
    margin: float,
    above: float,
    noise: float,
) -> None:
    for v in range(depth.shape[0]):
        for u in range(depth.shape[1]):
            z, over = depth[v, u], height[v, u]
            if z == 0 or over < -0.03 or over >= least[v, u]:
                continue
            if _beyond(corners, cloud[v, u, 0], cloud[v, u, 1]) < margin:
                slack = max(0.006, tolerance(z, noise) * min(1.0, above / z))
                least[v, u] = over if over > slack else 0
