"""Two tracks that are always together: one object after all, or a lid, door or drawer and its whole."""

import cv2
import numpy as np

from affkg.ingest.config import CONFIG
from affkg.ingest.geometry.arrays import Array, Mask, thinned
from affkg.ingest.geometry.regions import grown, joined, painted, share
from affkg.ingest.geometry.shapes import area_m2
from affkg.ingest.geometry.view import View
from affkg.ingest.networks.body_parts import HAND
from affkg.ingest.perception.observations import Observation
from affkg.ingest.perception.verification import staying
from affkg.ingest.sampling import spaced

Pixels = list[Array]
"""A track's flat indices in each keyframe."""


def moves_against(part: Pixels, whole: Pixels, keyframes: list[Observation]) -> bool:
    """Say whether one track leaves its place while the other keeps its own."""
    return staying(whole, keyframes) > max(0.5, staying(part, keyframes) + 1 / 3)


def is_piece(piece: Pixels, whole: Pixels, keyframes: list[Observation], is_freestanding: bool) -> bool:
    """Say whether a track is only a piece of a larger one, such as a handle: it never moves separately.

    What `is_freestanding` could be put on or beside the other, so it must be small and move with that, or lie
    in its mask.
    """
    pairs = _together(piece, whole, keyframes, across_hands=not is_freestanding)
    ratio = sum(map(len, piece)) / max(sum(map(len, whole)), 1)
    if not pairs or ratio > CONFIG.most:
        return False
    # A scrap that shows now here and now there only seems to move.
    is_scrap = not is_freestanding and area_m2(*_clearest(piece, keyframes)) < CONFIG.min_held_m2
    if not is_scrap and moves_against(piece, whole, keyframes):
        return False
    rides_along = ratio < 1 - CONFIG.most and staying(whole, keyframes) < 0.5
    return not is_freestanding or rides_along or _lies_within(pairs)


def is_part(part: Pixels, whole: Pixels, keyframes: list[Observation], was_one: bool) -> bool:
    """Say whether a track is a moving part of another.

    A part is about as wide as its whole, which a tool is not. It is a sheet, unless it `was_one` mask
    with the whole until it moved.
    """
    pairs = _together(part, whole, keyframes)
    if not pairs or not (was_one or moves_against(part, whole, keyframes)):
        return False
    own, other = np.max([[_width(mask) for mask in pair] for pair in pairs], axis=0)
    view, mask = _clearest(part, keyframes)
    points = thinned(view.points(grown(mask, -2)), 300)
    spreads = np.sqrt(np.abs(np.linalg.eigvalsh(np.cov(points.T)))) if len(points) > 3 else np.ones(3)
    is_sheet = spreads[0] < spreads[1] / 8
    return bool(own > other / 2 and (was_one or is_sheet or _lies_within(pairs)))


def _clearest(track: Pixels, keyframes: list[Observation]) -> tuple[View, Mask]:
    pixels, seen = max(zip(track, keyframes, strict=True), key=lambda pair: len(pair[0]))
    return seen.view, painted(pixels, seen.parts.shape)


def _lies_within(pairs: list[tuple[Mask, Mask]]) -> bool:
    return bool(np.median([share(other, own) for own, other in pairs]) > CONFIG.most)


def _together(
    one: Pixels, other: Pixels, keyframes: list[Observation], across_hands: bool = False
) -> list[tuple[Mask, Mask]]:
    """Return some pairs of masks of two tracks, or none unless they meet in nearly all.

    They must meet in depth too, unless both travel: then it is no chance, and glass gives any depth.
    """
    both = [k for k in range(len(keyframes)) if min(len(one[k]), len(other[k])) >= CONFIG.min_object_px]
    if len(both) <= sum(len(own) >= CONFIG.min_object_px for own in one) / 2:
        return []
    pairs, misses, margin = [], 0, 3 * CONFIG.fringe_px
    for place in spaced(both, CONFIG.reference_views):
        view = keyframes[place].view
        own, its = painted(one[place], view.depth.shape), painted(other[place], view.depth.shape)
        near, far, most_m = its & grown(own, margin), own & grown(its, margin), CONFIG.hand_m / 2
        if across_hands and not near.any():
            hands = joined(keyframes[place].parts == HAND, grown(own, CONFIG.fringe_px))
            near, far, most_m = its & grown(hands, margin), own & grown(hands, margin), CONFIG.hand_m
        is_read = min(share(view.depth > 0, near), share(view.depth > 0, far)) > 0.5
        is_apart = is_read and abs(view.behind(near, far)) > most_m
        misses += not near.any() or (is_apart and max(staying(own, keyframes) for own in (one, other)) > 0.5)
        if misses > len(both[: CONFIG.reference_views]) // 5:
            return []
        pairs.append((own, its))
    return pairs


def _width(mask: Mask) -> float:
    return min(cv2.minAreaRect(cv2.findNonZero(mask.view(np.uint8)))[1])
