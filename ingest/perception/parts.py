"""How two masks of one view stand to each other in space."""

from functools import cached_property

import cv2
import numpy as np

from affkg.ingest.geometry.arrays import Floats, Mask, thinned
from affkg.ingest.geometry.regions import grown
from affkg.ingest.geometry.shapes import HOLLOW, hollowness, span
from affkg.ingest.geometry.surfaces import Outline
from affkg.ingest.geometry.view import View
from affkg.ingest.perception.colours import likeness, palette


class Part:
    """A mask, and the points that it shows."""

    def __init__(self, view: View, mask: Mask) -> None:
        self.view, self.mask, self.area = view, mask, np.count_nonzero(mask)
        self.core = grown(mask, -1) if grown(mask, -1).any() else mask
        self.halo = grown(mask, 3)
        self.points = view.points(self.core)
        self.has_shape = len(self.points) >= max(10, 0.6 * np.count_nonzero(self.core))
        self.bottom, self.top = span(self.points) if len(self.points) else (0.0, 0.0)
        self.centre = self.points.mean(axis=0) if len(self.points) else np.zeros(3)

    @cached_property
    def palette(self) -> Floats:
        return palette(self.view.tone[self.core])

    @property
    def width(self) -> float:
        return float(np.linalg.norm(np.ptp(self.points[:, :2], axis=0)))


def are_distant(first: Part, second: Part) -> bool:
    """Say whether two parts stand well apart, and are not a vessel's walls or one thing's ends."""
    if not (first.has_shape and second.has_shape):
        return False
    gap = min(
        np.percentile(Outline(one.points).distance(other.points), 5)
        for one, other in ((first, second), (second, first))
    )
    far = float(np.linalg.norm(first.centre - first.view.pose[:3, 3]))
    if gap < 0.02 + first.view.tolerance(far):
        return False
    width = max(first.width, second.width)
    rise, alike = abs(first.top - second.top), likeness(first.palette, second.palette)
    is_vessel = gap < 1.2 * width and rise < 0.015 + 0.2 * gap and form_vessel(first, second)
    return not is_vessel and not (alike > 0.8 and rise < 0.015 + 0.2 * gap)


def stand_apart(first: Part, second: Part) -> bool:
    """Say whether two parts meet only in the picture."""
    small, large = sorted((first, second), key=lambda part: part.area)
    footprint = Outline(large.points)
    gap = np.percentile(footprint.distance(small.points), 0.5)
    eye = first.view.pose[:3, 3]
    both_open = all(hollowness(part.points, eye) > HOLLOW for part in (first, second))
    return bool(gap > (0.015 if both_open else 0.02 + 0.5 * np.sqrt(footprint.area)))


def holds(vessel: Part, content: Part) -> bool:
    is_body = Outline(content.points).area > 0.15 * np.ptp(content.points[:, :2], axis=0).max() ** 2
    is_within = (
        Outline(vessel.points).distance(content.centre) < -0.015 and content.top > vessel.bottom + 0.02
    )
    is_body &= content.area > 0.06 * vessel.area or likeness(vessel.palette, content.palette) < 0.5
    return bool(is_body and is_within and hollowness(vessel.points, vessel.view.pose[:3, 3]) > HOLLOW)


def form_vessel(first: Part, second: Part) -> bool:
    """Say whether two parts are the walls, or the wall and the floor, of one open container."""
    small, large = sorted((first, second), key=lambda part: part.area)
    lines_it = np.percentile(np.abs(Outline(large.points).distance(small.points)), 80) < 0.012
    both, eye = np.vstack([thinned(part.points, 800) for part in (first, second)]), first.view.pose[:3, 3]
    is_open = hollowness(both, eye) >= HOLLOW
    if lines_it and small.top < large.top + 0.01 and (is_open or hollowness(large.points, eye) > HOLLOW):
        return True
    if not is_open:
        return False
    (bottom, top), rim = span(both), Outline(both)
    for part in (first, second):
        crest = part.points[part.points[:, 2] > part.top - 0.01]
        is_wall = part.top > top - 0.012 - 0.3 * (top - bottom) and rim.distance(crest).max() > -0.008
        is_wall &= np.ptp(crest[:, :2], axis=0).max() > 0.55 * np.sqrt(rim.area)
        edge = Outline(crest)
        is_wall &= edge.area < 0.003 or np.mean(edge.distance(crest) < -0.15 * np.sqrt(edge.area)) < 0.25
        if not is_wall and part.top > bottom + 0.012:
            return False
    return True


def line_between(first: Part, second: Part) -> Mask:
    """Return the pixels on the line from one part's middle to the other's that belong to neither."""
    start, end = (np.argwhere(part.mask).mean(axis=0)[::-1].astype(int).tolist() for part in (first, second))
    line = np.zeros(first.mask.shape, np.uint8)
    cv2.line(line, start, end, 1)
    return np.asarray((line > 0) & ~first.mask & ~second.mask)
