"""The planes in a view, and which way is up."""

from dataclasses import dataclass

import cv2
import numpy as np

from affkg.ingest.geometry.arrays import Floats, Mask, thinned
from affkg.ingest.geometry.view import View

LEVEL = np.cos(np.radians(8))
"""Two planes are parallel if the cosine between their normals is above this."""


@dataclass(frozen=True)
class Plane:
    """The points p of the world with `normal @ p == offset`. The normal faces the camera."""

    normal: Floats
    offset: float

    @classmethod
    def through(cls, points: Floats, facing: Floats) -> Plane:
        centre = points.mean(axis=0, dtype=np.float64)
        normal = np.linalg.eigh(np.cov(points.T))[1][:, 0]
        normal = normal if normal @ facing > 0 else -normal
        return cls(normal, float(normal @ centre))

    def height(self, points: Floats) -> Floats:
        return np.asarray(points @ self.normal.astype(points.dtype) - self.offset)


def normals(view: View, reach: int = 3) -> tuple[Floats, Mask]:
    """Return (height, width, 3) unit normals in the world, and where they are known."""
    square = np.ones((2 * reach + 1,) * 2, np.uint8)
    nearest, farthest = cv2.erode(view.depth, square), cv2.dilate(view.depth, square)
    known = (nearest > 0) & (farthest - nearest < 0.05 * reach * nearest)
    cloud = cv2.blur(view.cloud(), (reach, reach))
    across, down = (cv2.Sobel(cloud, -1, *order, ksize=2 * reach - 1) for order in ((1, 0), (0, 1)))
    crossed = np.cross(down, across)
    return crossed / (np.sqrt(np.einsum("ijk,ijk->ij", crossed, crossed))[..., None] + 1e-20), known


def find_planes(
    view: View, cloud: Floats, facing: Floats, among: Mask, most: int
) -> list[tuple[Plane, float]]:
    """Return the largest planes among some pixels, each with its share of the picture."""
    places = np.flatnonzero(among)
    sample = thinned(places, 3000)
    points, facings = cloud.reshape(-1, 3)[sample], facing.reshape(-1, 3)[sample]
    slack = 0.004 + 0.004 * view.depth.ravel()[sample]
    weight = len(places) / max(len(sample), 1) / among.size
    planes: list[tuple[Plane, float]] = []
    while len(planes) < most and len(points) >= 30:
        seeds = thinned(np.arange(len(points)), 100)
        offsets = np.einsum("ij,ij->i", points[seeds], facings[seeds])
        near = np.abs(facings[seeds] @ points.T - offsets[:, None]) < 2 * slack
        votes = near & (facings[seeds] @ facings.T > 0.85)
        best = votes.sum(axis=1).argmax()
        members, plane = votes[best], None
        for _ in range(5):
            if members.sum() < 12:
                break
            plane = Plane.through(points[members], facings[seeds[best]])
            members = (np.abs(plane.height(points)) < slack) & (facings @ plane.normal > 0.75)
        if plane is None or members.sum() * weight < 0.002:
            break
        planes.append((plane, float(members.sum() * weight)))
        rest = ~(members | votes[best]) & (np.abs(plane.height(points)) > 1.5 * slack)
        points, facings, slack = points[rest], facings[rest], slack[rest]
    return planes


def upward(view: View, turns: int = 0, chest: Floats | None = None) -> Floats:
    """Return the direction against gravity, in the view's world.

    Cameras are seldom rolled by much more than the quarter `turns` that make the picture upright, and look
    somewhere between ahead and down. A plane that faces the camera may be a wall or a table seen from above,
    so it counts only where no likelier plane shows, and never if people's chests face the same way.
    `chest` is their mean normal.
    """
    facing, known = normals(view)
    planes = find_planes(view, view.cloud(), facing, known, 10)
    upright = view.turned(turns).pose[:3, :3]
    best, up = 3e-3, -upright[:, 1]
    for plane, _ in planes:
        x, y, z = plane.normal @ upright
        pitch, roll = np.degrees(np.arctan2(-z, -y)), np.degrees(np.arcsin(abs(x)))
        likely = np.interp(pitch, [-180, -25, -10, 70, 85, 100, 180], [1e-3, 1e-3, 1, 1, 0.06, 0.02, 0.01])
        likely *= np.interp(roll, [0, 20, 45, 60], [1, 1, 0.03, 0.001])
        likely *= chest is None or pitch < 65 or chest @ plane.normal < 0.4
        score = likely * sum(share for other, share in planes if other.normal @ plane.normal > LEVEL)
        if score > best * 1.01:
            best, up = score, plane.normal
    return steadied(up, planes)


def steadied(up: Floats, planes: list[tuple[Plane, float]]) -> Floats:
    """Return the direction near `up` in which the planes that are nearly level or upright are most so."""
    # Walls steady the estimate, which matters where a glossy counter reads as bent.
    for slack in np.radians([14, 7]):
        strain = 1e-4 * (np.eye(3) - np.outer(up, up))
        for plane, share in planes:
            across = np.outer(plane.normal, plane.normal)
            if abs(plane.normal @ up) < np.sin(slack):
                strain += 0.5 * share * across
            elif plane.normal @ up > np.cos(slack):
                strain += share * (np.eye(3) - across)
        least = np.linalg.eigh(strain)[1][:, 0]
        up = least * np.sign(least @ up)
    return up
