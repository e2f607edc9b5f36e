"""How large a tracked mask is, and how far it moves within a window."""

import cv2
import numpy as np

from affkg.ingest.config import CONFIG
from affkg.ingest.geometry.arrays import Array, Mask
from affkg.ingest.geometry.regions import mask_from_indices
from affkg.ingest.geometry.shapes import object_pixel_size
from affkg.ingest.geometry.view import View
from affkg.ingest.perception.observations import Observation
from affkg.ingest.sampling import evenly_spaced

SAMPLED_KEYFRAMES = 24
"""A track is judged in so many of its keyframes, at the most."""
_FARTHEST_PERCENTILE = 10
"""Of a track's shares in its place: where it is farthest, without the odd wrong mask."""
_END_PERCENTILES = 97, 3
"""Of a track's centres: the ends of its way, without the odd wrong mask."""
_CLEAR_SHARE = 1 / 3
"""With less than this share of its largest mask showing, a track's centre is not the object's."""

TrackPixels = list[Array]
"""A track's flat pixel indices in each keyframe of a window."""


def sides_px(mask: Mask) -> list[float]:
    """Return the shorter and the longer side of the smallest rectangle, at any angle, around a mask."""
    return sorted(cv2.minAreaRect(cv2.findNonZero(mask.view(np.uint8)))[1])


def length_m(view: View, mask: Mask) -> float:
    """Return the metres along a mask's longer side, as if it faced the camera."""
    return (sides_px(mask)[1] + 1) * object_pixel_size(view, mask)


def largest_mask(track: TrackPixels, keyframes: list[Observation]) -> tuple[View, Mask]:
    """Return the view in which most of a track shows, and its mask there."""
    pixels, keyframe = max(zip(track, keyframes, strict=True), key=lambda pair: len(pair[0]))
    return keyframe.view, mask_from_indices(pixels, keyframe.shape)


def stationary_share(track: TrackPixels, keyframes: list[Observation]) -> float:
    """Return the share of a track's pixels that lie in its largest mask, when it is farthest from that.

    It is 1 for what never moves, and 0 for what leaves its place. The camera's own motion does not count.
    """
    shown = [
        (pixels, keyframe.view) for pixels, keyframe in zip(track, keyframes, strict=True) if len(pixels)
    ]
    if not shown:
        return 1.0
    (home, mask), shares = largest_mask(track, keyframes), []
    for pixels, view in evenly_spaced(shown, SAMPLED_KEYFRAMES):
        at_home, depth = home.reprojected(view, pixels)
        home_depth = home.depth.take(at_home)
        is_level = (np.abs(depth - home_depth) < CONFIG.hand_m / 2) | (depth * home_depth == 0)
        shares.append(np.mean((at_home < 0) | (mask.take(at_home) & is_level)))
    return float(np.percentile(shares, _FARTHEST_PERCENTILE))


def travel_m(track: TrackPixels, keyframes: list[Observation]) -> float:
    """Return the metres between the ends of a track's way: NaN if it has no depth."""
    clear_px = max(map(len, track)) * _CLEAR_SHARE
    clear = [
        (pixels, keyframe)
        for pixels, keyframe in zip(track, keyframes, strict=True)
        if len(pixels) > clear_px and len(pixels) >= CONFIG.min_object_px
    ]
    clouds = (
        keyframe.view.points(mask_from_indices(pixels, keyframe.shape))
        for pixels, keyframe in evenly_spaced(clear, SAMPLED_KEYFRAMES)
    )
    centres = [np.median(points, axis=0) for points in clouds if len(points) > CONFIG.min_object_px / 2]
    return (
        float(np.linalg.norm(np.subtract(*np.percentile(centres, _END_PERCENTILES, axis=0))))
        if centres
        else np.nan
    )
