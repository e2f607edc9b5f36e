"""Joining the masks that show one object."""

from itertools import combinations, permutations

import numpy as np

from affkg.ingest.geometry.arrays import Mask
from affkg.ingest.geometry.regions import share
from affkg.ingest.geometry.shapes import HOLLOW, hollowness
from affkg.ingest.geometry.surfaces import Outline
from affkg.ingest.perception.colours import likeness
from affkg.ingest.perception.parts import Part, are_distant, form_vessel, holds, line_between, stand_apart
from affkg.ingest.perception.relief import Relief


def rejoin(masks: list[Mask], relief: Relief) -> list[Mask]:
    """Join the walls of a vessel, scraps, and the two ends of what lies behind or beneath another object."""
    parts = [Part(relief.view, mask) for mask in masks]
    while pair := next((two for two in combinations(parts, 2) if _are_one(*two, parts, relief)), None):
        parts = [part for part in parts if part not in pair] + [
            Part(relief.view, pair[0].mask | pair[1].mask)
        ]
    for upper, lower in permutations(parts, 2):
        # A mask on top of another often runs on down the face of the one beneath.
        is_above = upper.has_shape and lower.has_shape and np.mean(upper.points[:, 2] > lower.top) > 0.65
        if is_above and (upper.halo & lower.mask).any() and Outline(lower.points).distance(upper.centre) < 0:
            below = upper.mask & (relief.view.depth > 0) & (relief.cloud[..., 2] < lower.top - 0.006)
            if all(hollowness(part.points, relief.view.pose[:3, 3]) < HOLLOW for part in (upper, lower)):
                upper.mask, lower.mask = upper.mask & ~below, lower.mask | below
    return [part.mask for part in parts]


def _are_one(first: Part, second: Part, parts: list[Part], relief: Relief) -> bool:
    if np.linalg.norm(first.centre - second.centre) > 0.4 and first.has_shape and second.has_shape:
        return False
    small, large = sorted((first, second), key=lambda part: part.area)
    seam = small.mask & large.halo
    if seam.any():
        alike = likeness(first.palette, second.palette)
        if not (first.has_shape and second.has_shape):
            return alike > 0.7
        if stand_apart(first, second) or are_distant(first, second):
            return False
        if alike > 0.55 and form_vessel(first, second):
            return True
        if holds(large, small):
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


def _hides(cover: Part, first: Part, second: Part) -> bool:
    """Say whether a solid part borders on two others, and is in front of whatever lies between them."""
    if min(np.count_nonzero(part.mask & cover.halo) / np.sqrt(part.area) for part in (first, second)) <= 1:
        return False
    has_shapes = cover.has_shape and first.has_shape and second.has_shape
    if has_shapes and Outline(first.points).distance(second.points).min() > 0.06 + 1.5 * cover.width:
        return False
    between, view = line_between(first, second), cover.view
    farther = max(float(np.median(view.depth[part.core])) for part in (first, second))
    is_in_front = share(cover.halo, between) > 0.9 and share(view.depth < farther, between) > 0.7
    return is_in_front and hollowness(cover.points, view.pose[:3, 3]) < HOLLOW
