"""Two tracks that are always together: one object after all, or a lid, door or drawer and its whole."""

from functools import cache

import numpy as np

from affkg.ingest.config import CONFIG
from affkg.ingest.geometry.arrays import Mask, subsample
from affkg.ingest.geometry.regions import components_touching, covered_share, dilate, mask_from_indices
from affkg.ingest.geometry.shapes import area_m2
from affkg.ingest.geometry.view import shadowless_tone_distance
from affkg.ingest.networks.body_parts import HAND
from affkg.ingest.perception.observations import Observation
from affkg.ingest.perception.track_motion import (
    TrackPixels,
    largest_mask,
    sides_px,
    stationary_share,
    travel_m,
)
from affkg.ingest.sampling import evenly_spaced

_SAMPLED_KEYFRAMES = 8
"""Two tracks are compared in so many keyframes, at the most."""
_KEYFRAMES_FOR_A_MISS = 5
"""They may fail to meet in one of so many."""
_MEETING_PX = 3 * CONFIG.fringe_px
"""Masks this near meet."""
_MORE_STATIONARY = 1 / 3
"""A whole keeps its place by this much more of a share than a part that moves against it."""
_SHEET_RATIO = 8
"""A sheet is this many times wider than thick."""
_SHEET_POINTS = 300


def moves_against(part: TrackPixels, whole: TrackPixels, keyframes: list[Observation]) -> bool:
    """Say whether one track leaves its place while the other keeps its own."""
    return stationary_share(whole, keyframes) > max(0.5, stationary_share(part, keyframes) + _MORE_STATIONARY)


def is_piece(
    piece: TrackPixels, whole: TrackPixels, keyframes: list[Observation], is_freestanding: bool
) -> bool:
    """Say whether a track is only a piece of a larger one, such as a handle: it never moves separately.

    What `is_freestanding` could be put on or beside the other, so it must be small and move with that, or lie
    in its mask.
    """
    pairs = _meeting_masks(piece, whole, keyframes, across_hands=not is_freestanding)
    area_ratio = sum(map(len, piece)) / max(sum(map(len, whole)), 1)
    if not pairs or area_ratio > CONFIG.most:
        return False
    # A scrap that shows now here and now there only seems to move, and a handle swings as its pan is nudged.
    is_fixed = not is_freestanding and (
        area_m2(*largest_mask(piece, keyframes)) < CONFIG.min_held_m2
        or travel_m(piece, keyframes) < CONFIG.hand_m / 2
    )
    if not is_fixed and moves_against(piece, whole, keyframes):
        return False
    rides_along = area_ratio < 1 - CONFIG.most and stationary_share(whole, keyframes) < 0.5
    return not is_freestanding or rides_along or _lies_within(pairs)


def is_other_end(end: TrackPixels, whole: TrackPixels, keyframes: list[Observation]) -> bool:
    """Say whether a track is where a larger one of its colour goes on, beyond a hand that is always on both.

    How they move does not count: a rod that slides along itself seems still, and a hose bends.
    """
    (view, mask), (whole_view, whole_mask) = largest_mask(end, keyframes), largest_mask(whole, keyframes)
    difference = shadowless_tone_distance(view.median_tone(mask), whole_view.median_tone(whole_mask))
    return (
        difference < CONFIG.color_change
        and bool(_meeting_masks(end, whole, keyframes, across_hands=True))
        and not _meeting_masks(end, whole, keyframes)
    )


def is_part(part: TrackPixels, whole: TrackPixels, keyframes: list[Observation], was_one: bool) -> bool:
    """Say whether a track is a moving part of another.

    A part is about as wide as its whole, which a tool is not. It is a sheet, unless it `was_one` mask
    with the whole until it moved.
    """
    pairs = _meeting_masks(part, whole, keyframes)
    if not pairs or not (was_one or moves_against(part, whole, keyframes)):
        return False
    part_width, whole_width = np.max([[sides_px(mask)[0] for mask in pair] for pair in pairs], axis=0)
    view, mask = largest_mask(part, keyframes)
    points = subsample(view.points(dilate(mask, -2)), _SHEET_POINTS)
    spreads = np.sqrt(np.abs(np.linalg.eigvalsh(np.cov(points.T)))) if len(points) > 3 else np.ones(3)
    is_sheet = spreads[0] < spreads[1] / _SHEET_RATIO
    return bool(part_width > whole_width / 2 and (was_one or is_sheet or _lies_within(pairs)))


def _lies_within(pairs: list[tuple[Mask, Mask]]) -> bool:
    """Say whether the second mask of a pair usually covers most of the first."""
    return bool(np.median([covered_share(outer, inner) for inner, outer in pairs]) > CONFIG.most)


def _meeting_masks(
    one: TrackPixels, other: TrackPixels, keyframes: list[Observation], across_hands: bool = False
) -> list[tuple[Mask, Mask]]:
    """Return some pairs of masks of two tracks, or none unless they meet in nearly all.

    They must meet in depth too, unless both travel: then it is no chance, and glass gives any depth.
    With `across_hands`, they also meet where one hand is on both.
    """
    shown = [key for key, pixels in enumerate(one) if len(pixels) >= CONFIG.min_object_px]
    both = [key for key in shown if len(other[key]) >= CONFIG.min_object_px]
    if len(both) <= len(shown) / 2:
        return []
    either_stays = cache(lambda: any(stationary_share(track, keyframes) > 0.5 for track in (one, other)))
    pairs, misses, sampled = [], 0, evenly_spaced(both, _SAMPLED_KEYFRAMES)
    for key in sampled:
        view, max_gap_m = keyframes[key].view, CONFIG.hand_m / 2
        first, second = (
            mask_from_indices(one[key], view.depth.shape),
            mask_from_indices(other[key], view.depth.shape),
        )
        near, far = second & dilate(first, _MEETING_PX), first & dilate(second, _MEETING_PX)
        if across_hands and not near.any():
            hands = dilate(
                components_touching(keyframes[key].body_parts == HAND, dilate(first, CONFIG.fringe_px)),
                _MEETING_PX,
            )
            near, far, max_gap_m = second & hands, first & hands, CONFIG.hand_m
        has_depth = min(covered_share(view.depth > 0, near), covered_share(view.depth > 0, far)) > 0.5
        is_apart = has_depth and abs(view.behind(near, far)) > max_gap_m
        misses += not near.any() or (is_apart and either_stays())
        if misses > len(sampled) // _KEYFRAMES_FOR_A_MISS:
            return []
        pairs.append((first, second))
    return pairs
