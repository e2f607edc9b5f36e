"""Where hands and whole people were, as a few world points in metres for each sample.

A person is all their parts together, since a raised arm or a bent leg often passes for another part.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from affkg.calculi import BODY_PARTS
from affkg.ingest.geometry.arrays import Floats, Mask, nearest_distances, subsample, transform_points
from affkg.ingest.geometry.regions import split_by_depth
from affkg.ingest.geometry.view import rays
from affkg.ingest.scene import Scene

HAND_POINTS, PERSON_POINTS, OBJECT_POINTS = 60, 400, 150
"""So many points of each give distances to about a centimetre, in little memory."""
SURROUNDING_POINTS, SURROUNDING_M = 40, 0.15
"""So many pixels are looked at within this of a hand's middle, and kept if they show no body part."""
FOREARM_M = 0.4
"""From the middle of a hand to the elbow."""
MIN_ARM_PIXELS, MIN_FOREARM_PIXELS = 10, 5
"""Fewer of the sampled pixels, with the hand and without, give no direction."""
CLEAR_ARM_M = 0.05
"""An arm's direction is clear if its middle is this far beside the hand, and not straight above."""
HEAD_WIDTH_M, ROWS_PER_MARGIN = 0.18, 40
"""A person who is wider than a head, one row in so many below the picture's top, is cut off there."""
TOP_PERCENTILE, SCALP_M, CROWN_PERCENTILE = 99.5, 0.06, 90
"""The scalp is the points this near to a person's top, less outliers. The crown is high among those."""
_STRIDE_PX = 2
GRID = np.s_[::_STRIDE_PX, ::_STRIDE_PX]


@dataclass(frozen=True)
class HandPoints:
    points: Floats
    """(n, 3)."""
    arm_direction: Floats
    """(2,) in x and y, towards whoever it belongs to: of length 1, less if that is unclear."""
    surroundings: Floats
    """(n, 3) of what shows around it."""


@dataclass(frozen=True)
class PersonPoints:
    points: Floats
    """(n, 3)."""
    crown: Floats | None
    """(3,) the top of the head, unless the picture's upper edge cuts it off."""
    view_direction: Floats
    """(2,) the unit vector in x and y along which the camera looks at them."""


class PeopleHistory:
    """Keeps the points of each hand and person, by sample and then by id."""

    def __init__(self) -> None:
        self.hands: dict[int, dict[str, HandPoints]] = defaultdict(dict)
        self.persons: dict[int, dict[str, PersonPoints]] = defaultdict(dict)
        self.heads: dict[str, Counter[str]] = defaultdict(Counter)
        """For each person, how often each head was theirs."""

    def add(self, sample: int, scene: Scene, moved_centres: list[Floats]) -> None:
        """Note a scene's people. Arms are traced only near the objects that have just moved."""
        labels, depth = scene.masked.labels[GRID], scene.depth[GRID]
        view, parts_by_person = scene.view, defaultdict(list)
        for label, part in scene.masked.identities.items():
            if part.kind not in BODY_PARTS or not (mask := (labels == label) & (depth > 0)).any():
                continue
            points, person = world_points(scene, mask), part.person or part.id
            if part.kind != "hand" or part.person:
                parts_by_person[person].append((points, mask))
            if part.kind == "head":
                self.heads[person][part.id] += 1
            elif part.kind == "hand":
                centre = np.median(points, axis=0)
                near = (
                    moved_centres and nearest_distances(centre[None], np.array(moved_centres))[0] < FOREARM_M
                )
                arm = _arm_direction(scene, mask, centre) if near else np.zeros(2)
                self.hands[sample][part.id] = HandPoints(
                    subsample(points, HAND_POINTS).astype(np.float32), arm, _surroundings(scene, centre)
                )
        for person, parts in parts_by_person.items():
            points, row = np.vstack([points for points, _ in parts]), len(labels) // ROWS_PER_MARGIN
            width_m = sum(_STRIDE_PX * depth[row, mask[row]].sum() for _, mask in parts) / view.camera.fx
            self.persons[sample][person] = PersonPoints(
                subsample(points, PERSON_POINTS).astype(np.float16),
                None if width_m > HEAD_WIDTH_M else _crown(points),
                heading(points.mean(axis=0) - view.pose[:3, 3]),
            )

    def nearest_hand(self, sample: int, points: Floats) -> tuple[float, str]:
        """Return the metres from (n, 3) points to the nearest hand, and its id. With none, infinity."""
        hands = self.hands.get(sample, {}).items()
        return min(
            ((cloud_distance(hand.points, points), name) for name, hand in hands), default=(np.inf, "")
        )


def cloud_distance(points: Floats, others: Floats) -> float:
    """Return the metres between two clouds of points, ignoring the nearest point, which may be stray."""
    if not len(points):
        return np.inf
    nearest = np.sort(nearest_distances(points.astype(float), subsample(others, OBJECT_POINTS).astype(float)))
    return float(nearest[min(1, len(nearest) - 1)])


def heading(vector: Floats) -> Floats:
    """Return (2,) the unit vector along a vector's x and y, or zeros if it has none."""
    return np.asarray(vector[:2] / (float(np.linalg.norm(vector[:2])) or 1))


def world_points(scene: Scene, mask: Mask) -> Floats:
    """Return (n, 3) points for a mask that is sampled with `GRID`."""
    return transform_points(
        scene.view.pose, rays(scene.view.camera)[GRID][mask] * scene.depth[GRID][mask, None]
    )


def _surroundings(scene: Scene, centre: Floats) -> Floats:
    """Return (n, 3) points of what is no body part, around a hand's centre in the picture and near it."""
    view = scene.view
    x, y, distance = view.project(centre[None])[0] / [_STRIDE_PX, _STRIDE_PX, 1]
    reach = SURROUNDING_M * view.camera.fx / distance / _STRIDE_PX
    rows, columns = (slice(max(int(middle - reach), 0), max(int(middle + reach), 0)) for middle in (y, x))
    labels, depth, directions = (
        subsample(image[GRID][rows, columns].reshape(-1, *image.shape[2:]), SURROUNDING_POINTS)
        for image in (scene.masked.labels, scene.depth, rays(view.camera))
    )
    parts = [label for label, part in scene.masked.identities.items() if part.kind in BODY_PARTS]
    shown = ~np.isin(labels, parts) & (depth > 0) & (np.abs(depth - distance) < FOREARM_M)
    return transform_points(view.pose, directions[shown] * depth[shown, None]).astype(np.float16)


def _crown(points: Floats) -> Floats:
    scalp = points[points[:, 2] > np.percentile(points[:, 2], TOP_PERCENTILE) - SCALP_M]
    return np.asarray(np.r_[np.median(scalp[:, :2], axis=0), np.percentile(scalp[:, 2], CROWN_PERCENTILE)])


def _arm_direction(scene: Scene, hand: Mask, centre: Floats) -> Floats:
    """Follow the forearm, which is whatever joins the hand in depth and is no object or surface."""
    labels, depth = scene.masked.labels[GRID], scene.depth[GRID]
    bodies = [label for label, part in scene.masked.identities.items() if part.kind == "body"]
    candidates = (hand | np.isin(labels, [0, *bodies])) & (depth > 0)
    candidates &= np.abs(depth - np.median(depth[hand])) < FOREARM_M
    offsets = world_points(scene, candidates) - centre
    near = np.zeros_like(candidates)
    near[candidates] = np.einsum("ij,ij->i", offsets, offsets) < FOREARM_M**2
    for piece in split_by_depth(near, np.ascontiguousarray(depth), MIN_ARM_PIXELS):
        if (piece & hand).any():
            forearm = offsets[(piece & ~hand)[candidates]]
            if len(forearm) >= MIN_FOREARM_PIXELS:
                middle = np.median(forearm, axis=0)
                return np.asarray(heading(middle) * min(1.0, float(np.linalg.norm(middle[:2])) / CLEAR_ARM_M))
    return np.zeros(2)
