"""Whether masks show one object or two."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, permutations

import cv2
import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from scipy.ndimage import distance_transform_edt

from affkg.ingest.geometry.arrays import Floats, Mask, thinned
from affkg.ingest.geometry.regions import grown, opened, pieces, share
from affkg.ingest.geometry.shapes import HOLLOW, hollowness, span
from affkg.ingest.geometry.surfaces import Outline
from affkg.ingest.geometry.view import View
from affkg.ingest.perception.colours import likeness, palette
from affkg.ingest.perception.relief import LEAST_PIXELS, Relief


@dataclass(frozen=True)
class Candidate:
    """A mask that could be an object."""

    mask: Mask
    area: int
    score: float


class _Part:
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


def separated(whole: Mask, relief: Relief) -> list[Mask]:
    """Take apart a mask of things that stand behind one another, and so meet only in the picture."""
    view = relief.view
    least = max(LEAST_PIXELS, int(np.count_nonzero(whole)) // 25)
    raised = grown(whole, -1) & (view.depth > 0) & (relief.clearance > 0.012)
    parts = [_Part(view, piece) for piece in pieces(raised, view.depth, least)]
    groups = DisjointSet(range(len(parts)))
    for first, second in combinations(range(len(parts)), 2):
        if not _are_distant(parts[first], parts[second]):
            groups.merge(first, second)
    if groups.n_subsets < 2:
        return [whole]
    cores = [np.any([parts[place].mask for place in group], axis=0) for group in groups.subsets()]
    nearest = np.argmin([distance_transform_edt(~core) for core in cores], axis=0)
    return [whole & (nearest == place) for place in range(len(cores))]


def split(
    whole: Mask, candidates: list[Candidate], relief: Relief, confirms: Callable[[Mask], bool]
) -> list[Mask]:
    """Take a mask apart where depth shows a seam between two things that could each stand alone.

    One of the two is a candidate, and `confirms` must take the rest for an object too.
    """
    area, options = np.count_nonzero(whole), []
    for candidate in candidates:
        if candidate.score < 0.45 or not max(0.02 * area, 2 * LEAST_PIXELS) < candidate.area < 1.1 * area:
            continue
        part = candidate.mask & whole
        if np.count_nonzero(part) < 0.8 * candidate.area:
            continue
        rest = opened(whole & ~part)
        seam = grown(part, 2) & rest
        if np.count_nonzero(rest) > max(0.08 * area, 3 * LEAST_PIXELS):
            options.append((share(relief.seams, seam) if seam.any() else 1.0, candidate.score, part, rest))
    for support, _, part, rest in sorted(options, key=lambda option: -option[0] - option[1])[:6]:
        if (
            support > 0.55
            and _are_two(_Part(relief.view, part), _Part(relief.view, rest), relief)
            and confirms(rest)
        ):
            return split(part, candidates, relief, confirms) + split(rest, candidates, relief, confirms)
    return [whole]


def rejoin(masks: list[Mask], relief: Relief) -> list[Mask]:
    """Join the walls of a vessel, scraps, and the two ends of what lies behind or beneath another object."""
    parts = [_Part(relief.view, mask) for mask in masks]
    while pair := next((two for two in combinations(parts, 2) if _are_one(*two, parts, relief)), None):
        parts = [part for part in parts if part not in pair] + [
            _Part(relief.view, pair[0].mask | pair[1].mask)
        ]
    for upper, lower in permutations(parts, 2):
        # A mask on top of another often runs on down the face of the one beneath.
        is_above = upper.has_shape and lower.has_shape and np.mean(upper.points[:, 2] > lower.top) > 0.65
        if is_above and (upper.halo & lower.mask).any() and Outline(lower.points).distance(upper.centre) < 0:
            below = upper.mask & (relief.view.depth > 0) & (relief.cloud[..., 2] < lower.top - 0.006)
            if all(hollowness(part.points, relief.view.pose[:3, 3]) < HOLLOW for part in (upper, lower)):
                upper.mask, lower.mask = upper.mask & ~below, lower.mask | below
    return [part.mask for part in parts]


def _are_distant(first: _Part, second: _Part) -> bool:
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
    width = max(_width(first), _width(second))
    rise, alike = abs(first.top - second.top), likeness(first.palette, second.palette)
    is_vessel = gap < 1.2 * width and rise < 0.015 + 0.2 * gap and _form_vessel(first, second)
    return not is_vessel and not (alike > 0.8 and rise < 0.015 + 0.2 * gap)


def _are_two(first: _Part, second: _Part, relief: Relief) -> bool:
    if not (first.has_shape and second.has_shape):
        return False
    if not (first.halo & second.mask).any():
        between = _between(first, second)
        return share(relief.flat, between) > 0.5
    lower, upper = sorted((first, second), key=lambda part: part.bottom)
    alike = likeness(first.palette, second.palette)
    both_stand = upper.bottom < lower.bottom + 0.012 and min(first.top, second.top) > upper.bottom + 0.03
    if first.area + second.area < 2000 and not (both_stand and alike < 0.15):
        # Where depth is coarse, a straight cut through one smooth silhouette is a label or a reflection.
        solidity = min(map(_solidity, (first.mask, second.mask, first.mask | second.mask)))
        if solidity > 0.84:
            return False
    if _stand_apart(first, second):
        return True
    if alike > 0.9 or _form_vessel(first, second):
        return False
    eye, footprint = first.view.pose[:3, 3], Outline(lower.points)
    if footprint.distance(upper.centre) < 0.02:
        height = upper.top - upper.bottom
        is_face = height < 0.012 and upper.area > 0.5 * lower.area
        if (upper.bottom > lower.top - 0.015 - 0.15 * height and not is_face) or _holds(lower, upper):
            return True
    overlap = max(
        np.mean(footprint.distance(upper.points) < -0.005),
        np.mean(Outline(upper.points).distance(lower.points) < -0.005),
    )
    hides_its_foot = (
        np.linalg.norm((upper.centre - eye)[:2]) > np.linalg.norm((lower.centre - eye)[:2]) + 0.03
    )
    return bool(overlap < 0.3 and (upper.bottom < lower.bottom + 0.015 or hides_its_foot))


def _are_one(first: _Part, second: _Part, parts: list[_Part], relief: Relief) -> bool:
    if np.linalg.norm(first.centre - second.centre) > 0.4 and first.has_shape and second.has_shape:
        return False
    small, large = sorted((first, second), key=lambda part: part.area)
    seam = small.mask & large.halo
    if seam.any():
        alike = likeness(first.palette, second.palette)
        if not (first.has_shape and second.has_shape):
            return alike > 0.7
        if _stand_apart(first, second) or _are_distant(first, second):
            return False
        if alike > 0.55 and _form_vessel(first, second):
            return True
        if _holds(large, small):
            return False
        is_near = Outline(large.points).distance(small.points).min() < 0.02
        is_scrap = small.area < 0.3 * large.area and small.top < large.top + 0.01
        eye = first.view.pose[:3, 3]
        is_aloft = large.bottom + 0.008 < small.bottom < large.top - 0.02
        is_behind = (
            np.linalg.norm(small.centre - eye)
            > np.percentile(np.linalg.norm(large.points - eye, axis=1), 98) + 0.03
        )
        is_handle = (
            is_scrap and is_aloft and not is_behind and Outline(large.points).distance(small.centre) > -0.005
        )
        is_smooth = share(relief.seams, seam | (large.mask & small.halo)) < 0.4
        is_face = small.area < 0.5 * large.area or alike > 0.6
        return bool(
            is_near
            and (
                is_handle
                or (is_scrap and alike > 0.35 + 1.2 * small.area / large.area)
                or (is_smooth and is_face)
            )
        )
    rise = abs(first.top - second.top)
    is_cut_in_two = rise < 0.012 and any(
        _hides(cover, first, second) for cover in parts if cover not in (first, second)
    )
    return is_cut_in_two and likeness(first.palette, second.palette) > 0.3 + 20 * rise


def _hides(cover: _Part, first: _Part, second: _Part) -> bool:
    """Say whether a solid part borders on two others, and is in front of whatever lies between them."""
    if min(np.count_nonzero(part.mask & cover.halo) / np.sqrt(part.area) for part in (first, second)) <= 1:
        return False
    has_shapes = cover.has_shape and first.has_shape and second.has_shape
    if has_shapes and Outline(first.points).distance(second.points).min() > 0.06 + 1.5 * _width(cover):
        return False
    between, view = _between(first, second), cover.view
    farther = max(float(np.median(view.depth[part.core])) for part in (first, second))
    is_in_front = share(cover.halo, between) > 0.9 and share(view.depth < farther, between) > 0.7
    return is_in_front and hollowness(cover.points, view.pose[:3, 3]) < HOLLOW


def _holds(vessel: _Part, content: _Part) -> bool:
    is_body = Outline(content.points).area > 0.15 * np.ptp(content.points[:, :2], axis=0).max() ** 2
    is_within = (
        Outline(vessel.points).distance(content.centre) < -0.015 and content.top > vessel.bottom + 0.02
    )
    is_body &= content.area > 0.06 * vessel.area or likeness(vessel.palette, content.palette) < 0.5
    return bool(is_body and is_within and hollowness(vessel.points, vessel.view.pose[:3, 3]) > HOLLOW)


def _stand_apart(first: _Part, second: _Part) -> bool:
    """Say whether two parts meet only in the picture."""
    small, large = sorted((first, second), key=lambda part: part.area)
    footprint = Outline(large.points)
    gap = np.percentile(footprint.distance(small.points), 0.5)
    eye = first.view.pose[:3, 3]
    both_open = all(hollowness(part.points, eye) > HOLLOW for part in (first, second))
    return bool(gap > (0.015 if both_open else 0.02 + 0.5 * np.sqrt(footprint.area)))


def _form_vessel(first: _Part, second: _Part) -> bool:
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


def _width(part: _Part) -> float:
    return float(np.linalg.norm(np.ptp(part.points[:, :2], axis=0)))


def _solidity(mask: Mask) -> float:
    """Return the share of its convex hull that a mask fills."""
    hull = np.zeros(mask.shape, np.uint8)
    cv2.fillConvexPoly(hull, cv2.convexHull(cv2.findNonZero(mask.view(np.uint8))), 1)
    return np.count_nonzero(mask) / np.count_nonzero(hull)


def _between(first: _Part, second: _Part) -> Mask:
    """Return the pixels on the line from one part's middle to the other's that belong to neither."""
    start, end = (np.argwhere(part.mask).mean(axis=0)[::-1].astype(int).tolist() for part in (first, second))
    line = np.zeros(first.mask.shape, np.uint8)
    cv2.line(line, start, end, 1)
    return np.asarray((line > 0) & ~first.mask & ~second.mask)
