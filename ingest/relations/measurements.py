"""What one scene's geometry says of each object. Entities are labels, and 0 is none."""

from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import cv2
import numpy as np

from affkg.calculi import BODY_PARTS
from affkg.ingest.config import CONFIG
from affkg.ingest.geometry.arrays import Floats, Mask, subsample
from affkg.ingest.geometry.regions import crop_slices, dilate
from affkg.ingest.relations.surroundings import (
    COARSE_POINTS,
    FINE_POINTS,
    OUTLIERS,
    BoundedSolid,
    ObjectSurroundings,
    cloud_gap,
    surroundings,
)
from affkg.ingest.scene import Scene, Solid

_SIGHT_DISCOUNT = 0.75
"""The share of a distance along the line of sight that `grip_gap` leaves out."""


class Proximity[Value: (float, Floats)](NamedTuple):
    """A body part near an object, in metres: in one scene, or as (rows,) arrays through time."""

    gap: Value
    grip_gap: Value
    """With the line of sight counting for little, since fingers may go on unseen."""
    image_gap: Value
    """Between their masks, across the line of sight. Infinite if the object does not show."""
    rival_gap: Value
    """The least `grip_gap` of the part to another object."""
    x: Value
    """With `y` and `z`, the part's centre in the world."""
    y: Value
    z: Value


@dataclass(frozen=True)
class ObjectMeasurement:
    """One object in one scene."""

    solid: Solid
    surroundings: ObjectSurroundings
    adjacent: frozenset[int]
    """The objects within `CONFIG.adjacent_m`."""
    footprint_m2: float
    """Its area as seen from above."""
    seen: bool
    near_actor: bool
    """See `Scene.near_actor`."""
    moved: bool
    """Since the scene before."""
    slack_m: float
    """How far off a distance may be here."""
    proximity: dict[int, Proximity[float]]
    """By the label of each body part that is near."""


class SceneMeasurer:
    """Measures scenes in order. What has not moved, and has nothing moving near it, is not measured again."""

    def __init__(self) -> None:
        self._solids: dict[int, BoundedSolid] = {}
        self._cache: dict[int, tuple[object, ObjectSurroundings, frozenset[int]]] = {}

    def measure(self, scene: Scene, areas: dict[int, int]) -> dict[int, ObjectMeasurement]:
        """Measure each placed object. `areas` counts the pixels of each label that shows."""
        before, view = self._solids, scene.view
        self._solids = solids = {
            label: before[label] if label in before and before[label].solid is solid else BoundedSolid(solid)
            for label, solid in scene.solids.items()
        }
        proximities = _proximities(solids, scene, areas)
        lows, highs = np.array([s.low for s in solids.values()]), np.array([s.high for s in solids.values()])
        measurements = {}
        for label, solid in solids.items():
            box_gaps = np.maximum(lows - solid.high, solid.low - highs)[:, :2].max(axis=1)
            near = {other: solids[other] for other in compress(solids, box_gaps < 2 * CONFIG.adjacent_m)}
            distance = float(view.project(solid.centre[None])[0, 2])
            measurements[label] = ObjectMeasurement(
                solid.solid,
                *self._surroundings(label, near, scene),
                footprint_m2=solid.outline.area,
                seen=label in areas,
                near_actor=label in scene.near_actor,
                moved=before.get(label) is not solid,
                slack_m=distance / view.camera.fx + view.noise * distance**2,
                proximity=proximities[label],
            )
        return measurements

    def _surroundings(
        self, label: int, near: dict[int, BoundedSolid], scene: Scene
    ) -> tuple[ObjectSurroundings, frozenset[int]]:
        """Return an object's surroundings and what is adjacent. `near` has it and the objects around it."""
        key = tuple(near.values()), len(scene.surfaces)
        if self._cache.get(label, (None,))[0] != key:
            solid = near.pop(label)
            adjacent = frozenset(
                k for k, other in near.items() if cloud_gap(solid.points, other.points) < CONFIG.adjacent_m
            )
            self._cache[label] = key, surroundings(solid, near, scene, scene.masked.labels == label), adjacent
        return self._cache[label][1:]


def _proximities(
    solids: dict[int, BoundedSolid], scene: Scene, areas: dict[int, int]
) -> dict[int, dict[int, Proximity[float]]]:
    """Return, by object and then by body part, how near the two are."""
    proximities: dict[int, dict[int, Proximity[float]]] = {label: {} for label in solids}
    for part in (k for k in areas if solids and scene.masked.identities[k].kind in BODY_PARTS):
        mask = scene.masked.labels == part
        points = scene.view.points(_interior(mask), scene.depth)
        near = {
            k: found for k, solid in solids.items() if (found := _proximity(solid, k, mask, points, scene))
        }
        for label, proximity in near.items():
            rival_gap = min((rival.grip_gap for k, rival in near.items() if k != label), default=np.inf)
            proximities[label][part] = proximity._replace(rival_gap=rival_gap)
    return proximities


def _interior(mask: Mask) -> Mask:
    """Return a mask without its edge, where sensors blend a thing with its background, unless it is thin."""
    core = dilate(mask, -1)
    return core if np.count_nonzero(core) > np.count_nonzero(mask) / 4 else mask


def _proximity(
    solid: BoundedSolid, label: int, part_mask: Mask, part_points: Floats, scene: Scene
) -> Proximity[float] | None:
    """Return how near a body part is to the object with a label, or None if it is over two hands away."""
    if len(part_points) <= OUTLIERS:
        return None
    if solid.beyond_box(subsample(part_points, COARSE_POINTS)).min() > 2 * CONFIG.hand_m:
        return None
    view, beyond, mask = scene.view, solid.beyond_box(part_points), scene.masked.labels == label
    near = part_points[beyond < beyond.min() + CONFIG.hand_m / 2]
    sight = solid.centre - view.pose[:3, 3]
    flatten = np.eye(3) - _SIGHT_DISCOUNT * np.outer(sight, sight) / (sight @ sight)
    # A large object's own points are too far apart to measure to, so those that show at the hand are added.
    shown = view.points(_interior(mask) & dilate(part_mask, 4 * CONFIG.fringe_px))
    skin = np.vstack(
        [solid.points, subsample(shown[solid.beyond_box(shown) < CONFIG.adjacent_m], FINE_POINTS)]
    )
    grip_gap, image_gap = cloud_gap(near @ flatten, skin @ flatten), np.inf
    if mask.any():
        crop = crop_slices(mask | part_mask, 0)
        pixels = cv2.distanceTransform((~mask[crop]).view(np.uint8), cv2.DIST_L2, 3)[part_mask[crop]]
        image_gap = (np.partition(pixels, OUTLIERS)[OUTLIERS] - 1) * np.linalg.norm(sight) / view.camera.fx
    gap = cloud_gap(near, skin) if solid.solid.measured else grip_gap
    return Proximity(gap, grip_gap, image_gap, np.inf, *part_points.mean(axis=0))
