"""What one scene's geometry says of each object, before time has its say."""

from dataclasses import dataclass

import numpy as np

from affkg.calculi import BODY_PARTS
from affkg.ingest.geometry.arrays import Floats, Mask, distances, thinned
from affkg.ingest.geometry.regions import grown
from affkg.ingest.geometry.shapes import HOLLOW, span
from affkg.ingest.geometry.surfaces import Outline
from affkg.ingest.scene import Scene, Solid

_STRAY = 5
NEXT_TO_M = 0.015
WITHIN_REACH_M = 0.16


@dataclass(frozen=True)
class Setting:
    """An object's place among the others. Entities are labels, and 0 is none."""

    under: int = 0
    """The nearest thing below it."""
    gap: float = np.inf
    """Metres down to that."""
    inside: int = 0
    over: int = 0
    """The open container that it is in or above."""
    beside: frozenset[int] = frozenset()


@dataclass(frozen=True)
class Reading:
    """One object in one scene."""

    solid: Solid
    setting: Setting
    seen: bool
    faint: bool
    moved: bool
    """Since the scene before."""
    slack: float
    """How far off, in metres, a distance may be here."""
    centre: Floats
    reach: dict[int, tuple[float, ...]]
    """For each body part nearby: its distance, the same with the line of sight counting for little, and
    the x, y and z of its middle."""


class _Shape:
    def __init__(self, solid: Solid) -> None:
        self.solid, self.points = solid, solid.points
        self.bottom, self.top = span(solid.points)
        self.outline = Outline(solid.points)
        self.low, self.high = solid.points.min(axis=0), solid.points.max(axis=0)
        self.centre = (self.low + self.high) / 2
        self.middle = solid.points.mean(axis=0)
        self.hollow = solid.hollowness > HOLLOW

    def outside(self, points: Floats) -> Floats:
        """Return how far each point is beyond its box."""
        return np.asarray(np.maximum(points - self.high, self.low - points).max(axis=1))


class _Part:
    def __init__(self, points: Floats) -> None:
        self.points, self.sample = points, thinned(points, 400)


class Gauge:
    """Measures scenes. What has not moved, and has nothing moving near it, is not measured again."""

    def __init__(self) -> None:
        self._shapes: dict[int, _Shape] = {}
        self._settings: dict[int, tuple[object, Setting]] = {}

    def read(self, scene: Scene, areas: dict[int, int]) -> dict[int, Reading]:
        """Return a reading for each placed object. `areas` counts the pixels of each label."""
        before = self._shapes
        self._shapes = shapes = {
            label: before[label] if label in before and before[label].solid is solid else _Shape(solid)
            for label, solid in scene.solids.items()
        }
        if not shapes:
            return {}
        view, labels = scene.view, scene.masked.labels
        parts = {
            label: _Part(view.points(_inner(labels == label), scene.depth))
            for label in areas
            if scene.masked.identities[label].kind in BODY_PARTS
        }
        lows, highs = (np.array([getattr(s, end) for s in shapes.values()]) for end in ("low", "high"))
        readings = {}
        for label, shape in shapes.items():
            close = (np.maximum(lows - shape.high, shape.low - highs)[:, :2].max(axis=1) < 0.03).tolist()
            near = {other: shapes[other] for other, is_close in zip(shapes, close, strict=True) if is_close}
            key = tuple(near.values()), len(scene.surfaces)
            if self._settings.get(label, (None,))[0] != key:
                del near[label]
                self._settings[label] = key, _setting(shape, near, scene)
            distance = float(view.project(shape.centre[None])[0, 2])
            slack = distance / view.camera.fx + view.noise * distance**2
            reach = _reach(shape, parts, view.pose[:3, 3])
            has_moved = before.get(label) is not shape
            readings[label] = Reading(
                shape.solid,
                self._settings[label][1],
                label in areas,
                label in scene.faint,
                has_moved,
                slack,
                shape.middle,
                reach,
            )
        return readings


def _inner(mask: Mask) -> Mask:
    """Leave out the edge, where sensors blend a thing with what is beside it."""
    core = grown(mask, -1)
    return core if np.count_nonzero(core) > 2 * _STRAY else mask


def _reach(shape: _Shape, parts: dict[int, _Part], eye: Floats) -> dict[int, tuple[float, ...]]:
    sight = (shape.centre - eye) / np.linalg.norm(shape.centre - eye)
    # Fingers may go on unseen behind what shows of a hand, and a guessed distance may be far out.
    flatten = np.eye(3) - (0.7 if shape.solid.measured else 0.9) * np.outer(sight, sight)
    reach = {}
    for label, part in parts.items():
        if (shape.outside(part.sample) < WITHIN_REACH_M).any():
            # A whole body has many points, and only the nearest few matter.
            outside = shape.outside(part.points)
            near = thinned(part.points[outside < min(WITHIN_REACH_M, outside.min() + 0.1)], 800)
            if len(near) <= _STRAY:
                continue
            seen, possible = (
                float(np.partition(distances(near @ warp, shape.points @ warp), _STRAY)[_STRAY])
                for warp in (np.eye(3), flatten)
            )
            reach[label] = seen if shape.solid.measured else possible, possible, *part.sample.mean(axis=0)
    return reach


def _setting(shape: _Shape, near: dict[int, _Shape], scene: Scene) -> Setting:
    foot = np.r_[shape.centre[:2], shape.bottom]
    heights = {
        label: float(surface.plane.height(foot))
        for label, surface in scene.surfaces.items()
        if surface.outline.distance(shape.points).min() < 0.05
    }
    grounds = {label: height for label, height in heights.items() if height > -0.08}
    if not shape.solid.measured:
        # Its height is unknown: call it low enough to be supported if it stands still.
        grounds = dict.fromkeys(sorted(heights, key=lambda label: abs(heights[label]))[:1], 0.025)
    ground = min(grounds, key=lambda label: abs(grounds[label]), default=0)
    gaps = {ground: grounds.get(ground, np.inf)}
    holders, openings, beside = [], [], set()
    for label, other in near.items():
        within = other.outline.distance(shape.points) < (0.004 if other.hollow else 0.008)
        fits = shape.outline.area < 1.3 * other.outline.area
        if (
            other.hollow
            and fits
            and within.mean() > 0.6
            and other.bottom - 0.03 < shape.bottom < other.top + 0.3
        ):
            openings.append((other.outline.area, label))
        if fits and _is_inside(shape, other, within):
            holders.append((other.outline.area, label))
        elif (gap := _gap_above(shape, other)) is not None and gaps[ground] > 0.012:
            gaps[label] = gap
        if np.partition(distances(thinned(shape.points, 150), other.points), 2)[2] < NEXT_TO_M:
            beside.add(label)
    under = min(gaps, key=lambda label: abs(gaps[label]))
    inside, over = (min(found, default=(0, 0))[1] for found in (holders, openings))
    return Setting(under, gaps[under], inside, over, frozenset(beside))


def _is_inside(shape: _Shape, other: _Shape, within: Mask) -> bool:
    depth = other.top - other.bottom
    if other.hollow:
        sunk = other.top - shape.bottom
        low = shape.points[:, 2] < other.top
        return bool(
            depth > 0.02
            and shape.bottom > other.bottom - 0.03
            and sunk > 0.012
            and within.mean() > 0.5
            and within[low].mean() > 0.6
        )
    # No opening is in view, so only an object that has gone in where the other should be solid is inside.
    sunk_in = within & (shape.points[:, 2] < other.top + 0.008)
    is_lower = shape.top < other.top + 0.012 and shape.top - shape.bottom < depth + 0.01
    return bool(is_lower and shape.centre[2] > other.bottom - 0.05 and depth > 0.02 and sunk_in.mean() > 0.38)


def _gap_above(shape: _Shape, other: _Shape) -> float | None:
    """Return the height of one object over another, or None if it is not above it."""
    offsets = shape.outline.distance(other.points)
    bridges = not other.hollow and np.count_nonzero(offsets < -0.005) > _STRAY
    is_over = bridges or other.outline.distance(shape.centre) < 0.025
    if other.bottom > shape.bottom - 0.008 or not is_over:
        return None
    beneath = other.points[offsets < 0.03]
    gap = shape.bottom - span(beneath if len(beneath) >= 5 else other.points)[1]
    return gap if gap > -max(0.02, 0.3 * (shape.top - shape.bottom)) else None
