"""What is below an object and what is around it, in one scene. Entities are labels, and 0 is none."""

from typing import NamedTuple

import numpy as np

from affkg.ingest.config import CONFIG
from affkg.ingest.geometry.arrays import Floats, Mask, nearest_distances, subsample
from affkg.ingest.geometry.regions import dilate
from affkg.ingest.geometry.shapes import HOLLOW, height_range
from affkg.ingest.geometry.surfaces import Footprint
from affkg.ingest.scene import Scene, Solid

OUTLIERS = 4
"""So many of the nearest points may be the sensor's mistakes."""
COARSE_POINTS, FINE_POINTS = 100, 300
"""A cloud is thinned to so many points for a share or a rough distance, and for a gap of millimetres."""


class ObjectSurroundings(NamedTuple):
    """An object's place among the others."""

    under: int
    """The nearest entity below it."""
    gap_m: float
    """Down to that."""
    around: int
    """The object that encloses it most, or whose opening it is over."""
    enclosed: float
    """The share of its low points that the other surrounds, as seen from above."""
    sunk_m: float
    """From that one's top down to its own bottom."""
    scenery_gap_m: float
    """From its foot to what is no entity."""


class BoundedSolid:
    """A solid with its heights, its outline from above and its box along the world's axes, in metres."""

    def __init__(self, solid: Solid) -> None:
        self.solid, self.points = solid, solid.points
        self.bottom, self.top = height_range(solid.points)
        self.outline = Footprint(solid.points)
        self.low, self.high = solid.points.min(axis=0), solid.points.max(axis=0)
        self.centre = (self.low + self.high) / 2
        self.is_open = solid.hollowness > HOLLOW

    def beyond_box(self, points: Floats) -> Floats:
        """Return the (n,) metres by which (n, 3) points lie beyond its box: negative inside."""
        return np.asarray(np.maximum(points - self.high, self.low - points).max(axis=1))


def cloud_gap(points: Floats, others: Floats) -> float:
    """Return the metres between two (n, 3) clouds, without outliers: infinite if the first is too small."""
    apart = nearest_distances(subsample(points, FINE_POINTS), others)
    return float(np.partition(apart, OUTLIERS)[OUTLIERS]) if len(apart) > OUTLIERS else np.inf


def surroundings(
    solid: BoundedSolid, near: dict[int, BoundedSolid], scene: Scene, mask: Mask
) -> ObjectSurroundings:
    """Return the surroundings of an object that shows as `mask`. `near` has the objects around it."""
    surface, surface_gap = _surface_below(solid, scene)
    gaps, holders = {surface: surface_gap}, [(0.0, -np.inf, 0)]
    for label, other in near.items():
        enclosed, sunk_m = _enclosure(solid, other)
        holders.append((enclosed, sunk_m, label))
        is_inside = other.is_open and enclosed > CONFIG.enclosed_share and sunk_m > CONFIG.sunk_m
        if not is_inside and surface_gap > CONFIG.adjacent_m and (gap := _gap_above(solid, other)):
            gaps[label] = gap
    under = min(gaps, key=lambda label: abs(gaps[label]))
    enclosed, sunk_m, around = max(holders, key=lambda holder: _holder_rank(*holder[:2]))
    ring = dilate(mask, 2 * CONFIG.fringe_px) & ~dilate(mask, 2)
    scenery = scene.view.points(ring & (scene.masked.labels == 0))
    below = scenery[scenery[:, 2] < solid.bottom + CONFIG.adjacent_m]
    scenery_gap_m = cloud_gap(below, subsample(solid.points, COARSE_POINTS))
    return ObjectSurroundings(
        under, gaps[under], around if sunk_m > -np.inf else 0, enclosed, sunk_m, scenery_gap_m
    )


def _surface_below(solid: BoundedSolid, scene: Scene) -> tuple[int, float]:
    """Return the surface nearest to an object's foot and the metres down to it, or 0 and infinity."""
    foot = np.r_[solid.centre[:2], solid.bottom]
    gaps = {
        label: gap
        for label, surface in scene.surfaces.items()
        if surface.outline.distance(solid.points).min() < CONFIG.hand_m / 2
        and (gap := float(surface.plane.height(foot))) > -CONFIG.hand_m
    }
    return min(gaps.items(), key=lambda item: abs(item[1]), default=(0, np.inf))


def _holder_rank(enclosed: float, sunk_m: float) -> tuple[bool, bool, float]:
    """Rank what has the object inside first, then what has it over its opening, then the nearer rim."""
    return enclosed > CONFIG.enclosed_share and sunk_m > 0, enclosed > 0, -abs(sunk_m)


def _enclosure(solid: BoundedSolid, other: BoundedSolid) -> tuple[float, float]:
    """Return `ObjectSurroundings.enclosed` and `.sunk_m`. The latter is minus infinity beside the other."""
    points, sunk_m = subsample(solid.points, COARSE_POINTS), other.top - solid.bottom
    # What goes into a thing with no opening in view nearly fills it, or else may only be beside it.
    is_dwarfed = not other.is_open and other.top > solid.top + CONFIG.hand_m / 2
    if is_dwarfed or solid.bottom < other.bottom - 2 * CONFIG.adjacent_m:
        return 0.0, -np.inf
    levels, enclosed = other.points[:, 2], 0.0
    walls = other.points[
        (levels > solid.bottom + CONFIG.sunk_m) & (levels < solid.top + 2 * CONFIG.adjacent_m)
    ]
    if len(walls) > OUTLIERS:
        within, heights = Footprint(walls).distance(points) < 0, points[:, 2]
        for level in (other.top, (2 * solid.bottom + solid.top) / 3):  # All that is low enough, or its foot.
            low_count = max(int((heights < level).sum()), OUTLIERS)
            enclosed = max(enclosed, within[heights < min(level, other.top)].sum() / low_count)
    if other.is_open and sunk_m < 2 * CONFIG.sunk_m:  # It is at the opening, or over it.
        enclosed = float(np.mean(other.outline.distance(points) < 0) > 0.5)
    return enclosed, sunk_m if enclosed else -np.inf


def _gap_above(solid: BoundedSolid, other: BoundedSolid) -> float | None:
    """Return the metres by which one object is over another, or None if it is not above it."""
    offsets, margin = solid.outline.distance(other.points), 2 * CONFIG.adjacent_m
    bridges = not other.is_open and np.count_nonzero(offsets < -margin / 6) > OUTLIERS
    is_over = bridges or other.outline.distance(solid.centre) < margin
    if other.bottom > solid.bottom - margin / 4 or not is_over:
        return None
    beneath = other.points[offsets < margin]
    gap = solid.bottom - height_range(beneath if len(beneath) > OUTLIERS else other.points)[1]
    return gap if gap > -max(margin, (solid.top - solid.bottom) / 3) else None
