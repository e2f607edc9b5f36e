"""Where each body part is in each sample, and where each hand is at the objects near it."""

from array import array
from collections import defaultdict

import numpy as np

from affkg.calculi import BODY_PARTS
from affkg.ingest.geometry.arrays import Floats, Mask, nearest_distances, subsample
from affkg.ingest.motion.people import GRID, OBJECT_POINTS, world_points
from affkg.ingest.motion.trajectories import extent
from affkg.ingest.scene import Scene

HAND_LENGTH_M = 0.17
"""From the fingertips to the wrist."""
FINGERTIP_M = 0.02
"""The points of a hand that touch an object are those within this of its nearest."""
HALF_THICKNESS_M = {"hand": 0.015, "head": 0.07, "body": 0.1}
"""How far a part's centre lies behind the side of it that shows."""
_HAND_POINTS = 300
_BORDER = 3
"""An arm comes in within so many sampled pixels of the picture's edge, where depth is often missing."""
_TIP_PERCENTILE = 99
"""Points farther along an arm are stray."""


class BodyPartLog:
    """Rows of a sample and x, y, z in perception's world. Entities are given by id."""

    def __init__(self) -> None:
        self.centres: dict[str, array[float]] = defaultdict(lambda: array("d"))
        self.fingertips: dict[tuple[str, str], array[float]] = defaultdict(lambda: array("d"))
        """By hand and object, while the two are within a hand's length."""
        self._ids: dict[int, str] = {}

    def add(self, sample: int, scene: Scene) -> None:
        """Measure the body parts that a scene shows."""
        labels = scene.masked.labels[GRID] * (scene.depth[GRID] > 0)
        self._ids |= {label: entity.id for label, entity in scene.masked.identities.items()}
        for label, part in scene.masked.identities.items():
            if part.kind in BODY_PARTS and (mask := labels == label).any():
                points = _hand_points(scene, mask) if part.kind == "hand" else world_points(scene, mask)
                middle = np.median(points, axis=0)
                sight = middle - scene.view.pose[:3, 3]
                centre = middle + HALF_THICKNESS_M[part.kind] * sight / np.linalg.norm(sight)
                self.centres[part.id].extend((sample, *centre))
                if part.kind == "hand":
                    self._add_fingertips(sample, part.id, subsample(points, _HAND_POINTS), scene)

    def _add_fingertips(self, sample: int, hand: str, points: Floats, scene: Scene) -> None:
        for label, solid in scene.solids.items():
            distances = nearest_distances(points, subsample(solid.points, OBJECT_POINTS))
            if distances.min() < HAND_LENGTH_M:
                tips = points[distances < distances.min() + FINGERTIP_M]
                self.fingertips[hand, self._ids[label]].extend((sample, *tips.mean(axis=0)))


def by_sample(rows: array[float], count: int) -> tuple[Floats, Mask]:
    """Return a log's rows as (count, 3) points, and which of the samples have one."""
    table, points = np.array(rows).reshape(-1, 4), np.zeros((count, 3))
    samples = table[:, 0].astype(int)
    points[samples] = table[:, 1:]
    return points, np.isin(np.arange(count), samples)


def _hand_points(scene: Scene, mask: Mask) -> Floats:
    """Return a hand's (n, 3) points. Of a mask with the arm too, those farthest from where that comes in."""
    points, border = world_points(scene, mask), mask.copy()
    border[_BORDER:-_BORDER, _BORDER:-_BORDER] = False
    if extent(points) < HAND_LENGTH_M or not border.any():
        return points
    reach = np.linalg.norm(points - np.median(world_points(scene, border), axis=0), axis=1)
    return np.asarray(points[reach > np.percentile(reach, _TIP_PERCENTILE) - HAND_LENGTH_M])
