"""Optical flow, which carries the networks' answers from a keyframe to the frames after it."""

from collections.abc import Container
from dataclasses import dataclass

import cv2
import numpy as np

from affkg.ingest.config import CONFIG
from affkg.ingest.geometry.arrays import Array, Floats, Mask, compiled
from affkg.ingest.geometry.regions import open_mask
from affkg.ingest.geometry.view import View, tolerance, tone_distance

_TONE_WEIGHTS = np.array([[0.4, 0.7, 0.7]])
"""With these, a sum of absolute differences comes near `tone_distance`, and is one OpenCV call."""
_MAX_AREA_DEPTH_M = 1.5
"""Farther things count as if they were this near, or a speck on a far wall would make a keyframe."""


@dataclass(frozen=True)
class Warp:
    """Where each pixel of a frame was in the keyframe before it."""

    sources: Array
    """(height, width) flat indices; -1 where nothing in the keyframe matches."""

    def __call__(self, image: Array) -> Array:
        """Return a label image of the keyframe as the frame would show it, with 0 where nothing matches."""
        return np.asarray(image.take(self.sources) * (self.sources >= 0), image.dtype)


def warps(views: list[View], wanted: Container[int]) -> list[Warp | None]:
    """Return each view's warp, or None for a keyframe. The first and the `wanted` frames are keyframes.

    So is one in which the depth readings come back.
    """
    flow, key = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST), views[0]
    flow.setFinestScale(1)
    found: list[Warp | None] = [None]
    for view in views[1:]:
        if view.frame.index in wanted or np.count_nonzero(view.depth) > 2 * np.count_nonzero(key.depth):
            found.append(None)
            key = view
            continue
        motion = np.zeros((*view.depth.shape, 2), np.float32)
        sources, missed = _matched(view, key, motion)
        if _area_m2(view, missed) > CONFIG.min_hand_m2 / 4:
            if view.seconds - key.seconds < CONFIG.keyframe_s:
                motion = np.asarray(flow.calc(view.tone[..., 0].copy(), key.tone[..., 0].copy(), motion))
                sources, missed = _matched(view, key, motion)
            if (
                view.seconds - key.seconds >= CONFIG.keyframe_s
                or _area_m2(view, missed) > CONFIG.max_flow_miss_m2
            ):
                found.append(None)
                key = view
                continue
        found.append(Warp(sources))
    return found


def changed_pixels(view: View, before: View) -> Mask:
    """Return where a view differs from an earlier one in colour, without specks."""
    difference = cv2.transform(cv2.absdiff(view.tone, before.tone), _TONE_WEIGHTS)
    return open_mask(difference > CONFIG.color_change)


def _area_m2(view: View, mask: Mask) -> float:
    """Return the square metres of a mask without its specks."""
    depth = np.minimum(view.depth[open_mask(mask)], _MAX_AREA_DEPTH_M)
    return float(np.square(depth).sum() / (view.camera.fx * view.camera.fy))


def _matched(view: View, key: View, motion: Floats) -> tuple[Array, Mask]:
    now, then = (view.depth, view.tone), (key.depth, key.tone)
    return _match(now, then, motion, view.noise, CONFIG.color_change, CONFIG.hand_m)


@compiled
def _match(
    now: tuple[Array, ...],
    then: tuple[Array, ...],
    motion: Floats,
    noise: float,
    color_change: float,
    hand_m: float,
) -> tuple[Array, Mask]:
    """Return `Warp.sources`, and the pixels without a source that have not merely come out from behind.

    `now` and `then` are depth and tone, and `motion` is (height, width, 2) pixels back to the keyframe.
    """
    (depth, tone), (old_depth, old_tone) = now, then
    height, width = depth.shape
    sources, missed = np.full(depth.shape, -1, np.int32), np.zeros(depth.shape, np.bool_)
    for v in range(height):
        for u in range(width):
            z, old = depth[v, u], old_depth[v, u]
            step_m = z - old if z > 0 and old > 0 else 0.0
            difference = tone_distance(tone[v, u], old_tone[v, u])
            row = min(max(int(v + motion[v, u, 1] + 0.5), 0), height - 1)
            column = min(max(int(u + motion[v, u, 0] + 0.5), 0), width - 1)
            there = old_depth[row, column]
            stays = difference < color_change and abs(step_m) < 2 * tolerance(z, noise)
            flow_difference = tone_distance(tone[v, u], old_tone[row, column])
            flows = flow_difference < 1.5 * color_change and (
                z == 0 or there == 0 or abs(z - there) < hand_m / 2
            )
            if flows and not (stays and difference <= flow_difference + color_change / 4):
                sources[v, u] = row * width + column
            elif stays:
                sources[v, u] = v * width + u
            else:
                missed[v, u] = difference > color_change and step_m < 2 * tolerance(z, noise)
    return sources, missed
