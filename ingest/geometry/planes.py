"""Surface normals, the planes in a view, and the direction of gravity that they imply."""

from dataclasses import dataclass

import cv2
import numpy as np

from affkg.ingest.geometry.arrays import Floats, Mask, subsample
from affkg.ingest.geometry.view import View

LEVEL = np.cos(np.radians(8))
"""Two planes are parallel if the cosine between their normals is above this."""
MAX_DEPTH_SLOPE = 0.05
"""A normal is unknown where depth changes by more than this share for each pixel: that is an edge."""

# Fitting planes, by RANSAC with one point and its normal as the sample
SAMPLE_POINTS, SEED_POINTS = 3000, 100
"""So many points vote, for planes through so many of them: enough to find the smallest that counts."""
MIN_POINTS, MIN_INLIERS = 30, 12
"""The search ends with fewer points left, and a fit to fewer inliers is noise."""
MIN_PLANE_SHARE = 0.002
"""The least share of the picture that a plane covers."""
INLIER_M, INLIER_DEPTH_SHARE = 0.004, 0.004
"""An inlier lies within this of its plane, plus this share of its depth."""
SEED_MARGIN, REMOVAL_MARGIN = 2, 1.5
"""Multiples of that distance: for a seed's rough plane, and for the points that a found plane takes away."""
SEED_COSINE, INLIER_COSINE = 0.85, 0.75
"""The least cosine from a point's noisy normal to a seed's, and to a fitted plane's."""
REFITS = 5
"""A fit settles within so many rounds."""

# Gravity
MAX_PLANES = 10
"""A room shows no more large planes than this."""
PITCH_PRIOR = (-180, -25, -10, 70, 85, 100, 180), (1e-3, 1e-3, 1, 1, 0.06, 0.02, 0.01)
"""Degrees by which a camera looks down, and how prior each is."""
ROLL_PRIOR = (0, 20, 45, 60), (1, 1, 0.03, 0.001)
"""The same for its roll."""
WALL_PITCH_DEGREES, WALL_CHEST_COSINE = 65, 0.4
"""A plane is a wall if it needs a steeper camera than this, and chests face its way by this much."""
MIN_UP_SCORE, UP_SCORE_GAIN = 3e-3, 1.01
"""With no plane above this score the camera is taken to be level. A smaller plane must win by this factor."""
REFINE_DEGREES = 14, 7
"""Planes this near to level or upright refine the direction, in a coarse round and a fine one."""
PRIOR_WEIGHT, WALL_WEIGHT = 1e-4, 0.5
"""Beside a level plane that fills the picture: the weight of the estimate so far, and of such a wall."""


@dataclass(frozen=True)
class Plane:
    """The points p of the world with `normal @ p == offset`. The normal faces the camera."""

    normal: Floats
    offset: float

    @classmethod
    def through(cls, points: Floats, facing: Floats) -> Plane:
        """Fit a plane to (n, 3) points, with its normal on the side of `facing`."""
        centre = points.mean(axis=0, dtype=np.float64)
        normal = np.linalg.eigh(np.cov(points.T))[1][:, 0]
        normal = normal if normal @ facing > 0 else -normal
        return cls(normal, float(normal @ centre))

    def height(self, points: Floats) -> Floats:
        """Return the signed distances of (..., 3) points from the plane, in metres."""
        return np.asarray(points @ self.normal.astype(points.dtype) - self.offset)


def normals(view: View, reach: int = 3) -> tuple[Floats, Mask]:
    """Return (height, width, 3) unit normals in the world, and where they are known. `reach` is in pixels."""
    square = np.ones((2 * reach + 1,) * 2, np.uint8)
    nearest, farthest = cv2.erode(view.depth, square), cv2.dilate(view.depth, square)
    known = (nearest > 0) & (farthest - nearest < MAX_DEPTH_SLOPE * reach * nearest)
    cloud = cv2.blur(view.cloud(), (reach, reach))
    across, down = (cv2.Sobel(cloud, -1, *order, ksize=2 * reach - 1) for order in ((1, 0), (0, 1)))
    crossed = np.cross(down, across)
    return crossed / (np.sqrt(np.einsum("ijk,ijk->ij", crossed, crossed))[..., None] + 1e-20), known


def find_planes(
    view: View, cloud: Floats, facing: Floats, among: Mask, most: int
) -> list[tuple[Plane, float]]:
    """Return up to `most` planes among some pixels, largest first, each with its share of the picture.

    `cloud` and `facing` are the view's (height, width, 3) world points and normals.
    """
    pixels = np.flatnonzero(among)
    sample = subsample(pixels, SAMPLE_POINTS)
    points, point_normals = cloud.reshape(-1, 3)[sample], facing.reshape(-1, 3)[sample]
    limits = INLIER_M + INLIER_DEPTH_SHARE * view.depth.ravel()[sample]
    weight = len(pixels) / max(len(sample), 1) / among.size
    planes: list[tuple[Plane, float]] = []
    while len(planes) < most and len(points) >= MIN_POINTS:
        seeds = subsample(np.arange(len(points)), SEED_POINTS)
        offsets = np.einsum("ij,ij->i", points[seeds], point_normals[seeds])
        near = np.abs(point_normals[seeds] @ points.T - offsets[:, None]) < SEED_MARGIN * limits
        votes = near & (point_normals[seeds] @ point_normals.T > SEED_COSINE)
        best = votes.sum(axis=1).argmax()
        inliers, plane = votes[best], None
        for _ in range(REFITS):
            if inliers.sum() < MIN_INLIERS:
                break
            plane = Plane.through(points[inliers], point_normals[seeds[best]])
            inliers = (np.abs(plane.height(points)) < limits) & (point_normals @ plane.normal > INLIER_COSINE)
        if plane is None or inliers.sum() * weight < MIN_PLANE_SHARE:
            break
        planes.append((plane, float(inliers.sum() * weight)))
        rest = ~(inliers | votes[best]) & (np.abs(plane.height(points)) > REMOVAL_MARGIN * limits)
        points, point_normals, limits = points[rest], point_normals[rest], limits[rest]
    return planes


def estimate_up(view: View, turns: int = 0, chest: Floats | None = None) -> Floats:
    """Return the (3,) unit vector against gravity, in the view's world.

    Cameras are seldom rolled by much more than the quarter `turns` that make the picture upright, and look
    somewhere between ahead and down. A plane that faces the camera may be a wall or a table seen from above,
    so it counts only where no likelier plane shows, and never if people's chests face the same way.
    `chest` is their mean normal.
    """
    facing, known = normals(view)
    planes = find_planes(view, view.cloud(), facing, known, MAX_PLANES)
    upright = view.turned(turns).pose[:3, :3]
    best, up = MIN_UP_SCORE, -upright[:, 1]
    for plane, _ in planes:
        x, y, z = plane.normal @ upright
        pitch, roll = np.degrees(np.arctan2(-z, -y)), np.degrees(np.arcsin(abs(x)))
        prior = np.interp(pitch, *PITCH_PRIOR)
        prior *= np.interp(roll, *ROLL_PRIOR)
        prior *= chest is None or pitch < WALL_PITCH_DEGREES or chest @ plane.normal < WALL_CHEST_COSINE
        score = prior * sum(share for other, share in planes if other.normal @ plane.normal > LEVEL)
        if score > best * UP_SCORE_GAIN:
            best, up = score, plane.normal
    return refine_up(up, planes)


def refine_up(up: Floats, planes: list[tuple[Plane, float]]) -> Floats:
    """Return the unit vector near `up` that best fits the nearly level and the nearly upright planes."""
    # Walls steady the estimate, which matters where a glossy counter reads as bent.
    for angle in np.radians(REFINE_DEGREES):
        cost = PRIOR_WEIGHT * (np.eye(3) - np.outer(up, up))
        for plane, share in planes:
            across = np.outer(plane.normal, plane.normal)
            if abs(plane.normal @ up) < np.sin(angle):
                cost += WALL_WEIGHT * share * across
            elif plane.normal @ up > np.cos(angle):
                cost += share * (np.eye(3) - across)
        least = np.linalg.eigh(cost)[1][:, 0]
        up = least * np.sign(least @ up)
    return up
