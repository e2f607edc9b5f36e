"""What one scene's geometry says of each object. Entities are labels, and 0 is none."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from affkg.calculi import BODY_PARTS
from affkg.ingest.config import CONFIG
from affkg.ingest.geometry.arrays import Floats, Mask, distances, thinned
from affkg.ingest.geometry.regions import cropping, grown
from affkg.ingest.geometry.shapes import HOLLOW, span
from affkg.ingest.geometry.surfaces import Outline
from affkg.ingest.scene import Scene, Solid

_STRAY = 4
"""So many of the nearest points may be the sensor's mistakes."""


class Setting(NamedTuple):
    """An object's place among the others."""

    under: int
    """The nearest thing below it."""
    gap: float
    """Metres down to that."""
    around: int
    """The object that encloses it most, or whose opening it is over."""
    enclosed: float
    """The share of its low points that the other surrounds, as seen from above."""
    sunk: float
    """Metres from that one's top down to its own bottom."""
    backing: float
    """Metres from its foot to what is no entity."""


class Reach(NamedTuple):
    """A body part near an object. Distances are metres."""

    gap: float
    grip_gap: float
    """With the line of sight counting for little, since fingers may go on unseen."""
    image_gap: float
    """Between their masks, across the line of sight."""
    rival_gap: float
    """The least `grip_gap` of the part to another object."""
    x: float
    y: float
    z: float


@dataclass(frozen=True)
class Measurement:
    """One object in one scene."""

    solid: Solid
    setting: Setting
    beside: frozenset[int]
    footprint: float
    """Square metres, as seen from above."""
    seen: bool
    attended: bool
    moved: bool
    """Since the scene before."""
    slack: float
    """How far off, in metres, a distance may be here."""
    reach: dict[int, Reach]


class _Shape:
    def __init__(self, solid: Solid) -> None:
        self.solid, self.points = solid, solid.points
        self.bottom, self.top = span(solid.points)
        self.outline = Outline(solid.points)
        self.low, self.high = solid.points.min(axis=0), solid.points.max(axis=0)
        self.centre = (self.low + self.high) / 2

    def outside(self, points: Floats) -> Floats:
        """Return how far each point is beyond its box."""
        return np.asarray(np.maximum(points - self.high, self.low - points).max(axis=1))


class Measurer:
    """Measures scenes. What has not moved, and has nothing moving near it, is not measured again."""

    def __init__(self) -> None:
        self._shapes: dict[int, _Shape] = {}
        self._settings: dict[int, tuple[object, Setting, frozenset[int]]] = {}

    def measure(self, scene: Scene, areas: dict[int, int]) -> dict[int, Measurement]:
        """Measure each placed object. `areas` counts the pixels of each label."""
        before, view, labels = self._shapes, scene.view, scene.masked.labels
        self._shapes = shapes = {
            label: before[label] if label in before and before[label].solid is solid else _Shape(solid)
            for label, solid in scene.solids.items()
        }
        masks = {k: labels == k for k in areas if shapes and scene.masked.identities[k].kind in BODY_PARTS}
        parts = {label: (mask, view.points(_inner(mask), scene.depth)) for label, mask in masks.items()}
        lows, highs = (np.array([getattr(s, end) for s in shapes.values()]) for end in ("low", "high"))
        reaches = {
            label: {k: own for k, part in parts.items() if (own := _reach(shape, label, *part, scene))}
            for label, shape in shapes.items()
        }
        found = {}
        for label, shape in shapes.items():
            close = (
                np.maximum(lows - shape.high, shape.low - highs)[:, :2].max(axis=1) < 2 * CONFIG.adjacent_m
            )
            near = {other: shapes[other] for other, is_close in zip(shapes, close, strict=True) if is_close}
            key = tuple(near.values()), len(scene.surfaces)
            if self._settings.get(label, (None,))[0] != key:
                del near[label]
                beside = frozenset(
                    k for k, other in near.items() if _gap(shape.points, other.points) < CONFIG.adjacent_m
                )
                self._settings[label] = key, _setting(shape, near, scene, labels == label), beside
            distance = float(view.project(shape.centre[None])[0, 2])
            rivals = [own for other, own in reaches.items() if other != label]
            reach = {
                k: own._replace(
                    rival_gap=min((rival[k].grip_gap for rival in rivals if k in rival), default=np.inf)
                )
                for k, own in reaches[label].items()
            }
            slack, moved = (
                distance / view.camera.fx + view.noise * distance**2,
                before.get(label) is not shape,
            )
            found[label] = Measurement(
                shape.solid,
                *self._settings[label][1:],
                shape.outline.area,
                label in areas,
                label in scene.attended,
                moved,
                slack,
                reach,
            )
        return found


def _inner(mask: Mask) -> Mask:
    """Leave out the edge, where sensors blend a thing with what is beside it."""
    core = grown(mask, -1)
    return core if np.count_nonzero(core) > np.count_nonzero(mask) / 4 else mask


def _gap(points: Floats, others: Floats) -> float:
    apart = distances(thinned(points, 300), others)
    return float(np.partition(apart, _STRAY)[_STRAY]) if len(apart) > _STRAY else np.inf


def _reach(shape: _Shape, label: int, mask: Mask, points: Floats, scene: Scene) -> Reach | None:
    if len(points) <= _STRAY or shape.outside(thinned(points, 100)).min() > 2 * CONFIG.hand_m:
        return None
    view, outside = scene.view, shape.outside(points)
    near = points[outside < outside.min() + CONFIG.hand_m / 2]
    sight = shape.centre - view.pose[:3, 3]
    flatten = np.eye(3) - 0.75 * np.outer(sight, sight) / (sight @ sight)
    # A large object's own points are too far apart to measure to, so those that show at the hand are added.
    shown = view.points(_inner(scene.masked.labels == label) & grown(mask, 4 * CONFIG.fringe_px))
    skin = np.vstack([shape.points, thinned(shown[shape.outside(shown) < CONFIG.adjacent_m], 300)])
    gap, grip_gap = _gap(near, skin), _gap(near @ flatten, skin @ flatten)
    own, image_gap = scene.masked.labels == label, np.inf
    if own.any():
        crop = cropping(own | mask, 0)
        pixels = cv2.distanceTransform((~own[crop]).view(np.uint8), cv2.DIST_L2, 3)[mask[crop]]
        image_gap = (np.partition(pixels, _STRAY)[_STRAY] - 1) * np.linalg.norm(sight) / view.camera.fx
    return Reach(gap if shape.solid.measured else grip_gap, grip_gap, image_gap, np.inf, *points.mean(axis=0))


def _setting(shape: _Shape, near: dict[int, _Shape], scene: Scene, mask: Mask) -> Setting:
    foot = np.r_[shape.centre[:2], shape.bottom]
    gaps = {
        label: float(surface.plane.height(foot))
        for label, surface in scene.surfaces.items()
        if surface.outline.distance(shape.points).min() < CONFIG.hand_m / 2
    }
    ground = min(
        (k for k, gap in gaps.items() if gap > -CONFIG.hand_m), key=lambda k: abs(gaps[k]), default=0
    )
    gaps = {ground: gaps.get(ground, np.inf)}
    holders = [(0.0, -np.inf, 0)]
    for label, other in near.items():
        holders.append((*_enclosure(shape, other), label))
        is_in = (
            other.solid.hollowness > HOLLOW
            and holders[-1][0] > CONFIG.enclosed
            and holders[-1][1] > CONFIG.sunk_m
        )
        if not is_in and gaps[ground] > CONFIG.adjacent_m and (gap := _gap_above(shape, other)):
            gaps[label] = gap
    under = min(gaps, key=lambda label: abs(gaps[label]))
    enclosed, sunk, around = max(
        holders, key=lambda own: (own[0] > CONFIG.enclosed and own[1] > 0, own[0] > 0, -abs(own[1]))
    )
    scenery = scene.view.points(
        grown(mask, 2 * CONFIG.fringe_px) & ~grown(mask, 2) & (scene.masked.labels == 0)
    )
    backing = _gap(scenery[scenery[:, 2] < shape.bottom + CONFIG.adjacent_m], thinned(shape.points, 100))
    return Setting(under, gaps[under], around if sunk > -np.inf else 0, enclosed, sunk, backing)


def _enclosure(shape: _Shape, other: _Shape) -> tuple[float, float]:
    """Return `Setting.enclosed` and `Setting.sunk`. The latter is minus infinity beside the other."""
    sample, sunk = thinned(shape.points, 100), other.top - shape.bottom
    is_closed = other.solid.hollowness <= HOLLOW
    # What goes into a thing with no opening in view nearly fills it, or else may only be beside it.
    if shape.bottom < other.bottom - 2 * CONFIG.adjacent_m or (
        is_closed and other.top > shape.top + CONFIG.hand_m / 2
    ):
        return 0.0, -np.inf
    levels, share = other.points[:, 2], 0.0
    walls = other.points[
        (levels > shape.bottom + CONFIG.sunk_m) & (levels < shape.top + 2 * CONFIG.adjacent_m)
    ]
    if len(walls) > _STRAY:
        within, heights = Outline(walls).distance(sample) < 0, sample[:, 2]
        for level in (other.top, (2 * shape.bottom + shape.top) / 3):  # All that is low enough, or its foot.
            share = max(
                share,
                within[heights < min(level, other.top)].sum() / max(int((heights < level).sum()), _STRAY),
            )
    if not is_closed and sunk < 2 * CONFIG.sunk_m:
        share = float(np.mean(other.outline.distance(sample) < 0) > 0.5)  # It is at the opening, or over it.
    return share, sunk if share else -np.inf


def _gap_above(shape: _Shape, other: _Shape) -> float | None:
    """Return the height of one object over another, or None if it is not above it."""
    offsets, margin = shape.outline.distance(other.points), 2 * CONFIG.adjacent_m
    bridges = other.solid.hollowness <= HOLLOW and np.count_nonzero(offsets < -margin / 6) > _STRAY
    is_over = bridges or other.outline.distance(shape.centre) < margin
    if other.bottom > shape.bottom - margin / 4 or not is_over:
        return None
    beneath = other.points[offsets < margin]
    gap = shape.bottom - span(beneath if len(beneath) > _STRAY else other.points)[1]
    return gap if gap > -max(margin, (shape.top - shape.bottom) / 3) else None
