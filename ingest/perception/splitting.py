"""Taking apart a mask that shows more than one object."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations

import cv2
import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from scipy.ndimage import distance_transform_edt

from affkg.ingest.geometry.arrays import Mask
from affkg.ingest.geometry.regions import grown, opened, pieces, share
from affkg.ingest.geometry.surfaces import Outline
from affkg.ingest.perception.colours import likeness
from affkg.ingest.perception.parts import Part, are_distant, form_vessel, holds, line_between, stand_apart
from affkg.ingest.perception.relief import LEAST_PIXELS, Relief


@dataclass(frozen=True)
class Candidate:
    """A mask that could be an object."""

    mask: Mask
    area: int
    score: float


def separated(whole: Mask, relief: Relief) -> list[Mask]:
    """Take apart a mask of things that stand behind one another, and so meet only in the picture."""
    view = relief.view
    least = max(LEAST_PIXELS, int(np.count_nonzero(whole)) // 25)
    raised = grown(whole, -1) & (view.depth > 0) & (relief.clearance > 0.012)
    parts = [Part(view, piece) for piece in pieces(raised, view.depth, least)]
    groups = DisjointSet(range(len(parts)))
    for first, second in combinations(range(len(parts)), 2):
        if not are_distant(parts[first], parts[second]):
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
            and _are_two(Part(relief.view, part), Part(relief.view, rest), relief)
            and confirms(rest)
        ):
            return split(part, candidates, relief, confirms) + split(rest, candidates, relief, confirms)
    return [whole]


def _are_two(first: Part, second: Part, relief: Relief) -> bool:
    if not (first.has_shape and second.has_shape):
        return False
    if not (first.halo & second.mask).any():
        between = line_between(first, second)
        return share(relief.flat, between) > 0.5
    lower, upper = sorted((first, second), key=lambda part: part.bottom)
    alike = likeness(first.palette, second.palette)
    both_stand = upper.bottom < lower.bottom + 0.012 and min(first.top, second.top) > upper.bottom + 0.03
    if first.area + second.area < 2000 and not (both_stand and alike < 0.15):
        # Where depth is coarse, a straight cut through one smooth silhouette is a label or a reflection.
        solidity = min(map(_solidity, (first.mask, second.mask, first.mask | second.mask)))
        if solidity > 0.84:
            return False
    if stand_apart(first, second):
        return True
    if alike > 0.9 or form_vessel(first, second):
        return False
    eye, footprint = first.view.pose[:3, 3], Outline(lower.points)
    if footprint.distance(upper.centre) < 0.02:
        height = upper.top - upper.bottom
        is_face = height < 0.012 and upper.area > 0.5 * lower.area
        if (upper.bottom > lower.top - 0.015 - 0.15 * height and not is_face) or holds(lower, upper):
            return True
    overlap = max(
        np.mean(footprint.distance(upper.points) < -0.005),
        np.mean(Outline(upper.points).distance(lower.points) < -0.005),
    )
    hides_its_foot = (
        np.linalg.norm((upper.centre - eye)[:2]) > np.linalg.norm((lower.centre - eye)[:2]) + 0.03
    )
    return bool(overlap < 0.3 and (upper.bottom < lower.bottom + 0.015 or hides_its_foot))


def _solidity(mask: Mask) -> float:
    """Return the share of its convex hull that a mask fills."""
    hull = np.zeros(mask.shape, np.uint8)
    cv2.fillConvexPoly(hull, cv2.convexHull(cv2.findNonZero(mask.view(np.uint8))), 1)
    return np.count_nonzero(mask) / np.count_nonzero(hull)
