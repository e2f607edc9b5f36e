"""Operations on boolean masks (height, width), and on the depth images in metres that they select from."""

import cv2
import numpy as np

from affkg.ingest.geometry.arrays import Array, Floats, Mask, compiled

SPECK_RATIO = 5
"""A connected part is a speck if the largest is this many times its area."""
DEPTH_STEP_M, DEPTH_STEP_SHARE = 0.012, 0.018
"""Neighbouring pixels of one surface differ by at most this, plus this share of the depth where it slants."""
NO_READING_M = 99
"""Farther than any sensor reads."""


def dilate(mask: Mask, pixels: int) -> Mask:
    """Return the mask dilated by a square, or eroded if `pixels` is negative."""
    square = np.ones((2 * abs(pixels) + 1,) * 2, np.uint8)
    return (cv2.dilate if pixels > 0 else cv2.erode)(mask.view(np.uint8), square).view(np.bool_)


def open_mask(mask: Mask, pixels: int = 1) -> Mask:
    """Return the morphological opening: the mask without its specks and threads."""
    return dilate(dilate(mask, -pixels), pixels)


def area_px(mask: Array) -> int:
    """Return how many pixels are set."""
    return int(np.count_nonzero(mask))


def covered_share(mask: Mask, of: Mask) -> float:
    """Return how much of `of` lies in the mask: 0 if it is empty."""
    return area_px(mask & of) / max(area_px(of), 1)


def without_specks(mask: Mask) -> Mask:
    """Return a mask without the connected parts that are small beside its largest."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    areas = stats[:, cv2.CC_STAT_AREA] * (np.arange(len(stats)) > 0)
    return np.asarray((areas > areas.max() / SPECK_RATIO).take(np.asarray(labels, np.int32)))


def components_touching(mask: Mask, roots: Mask) -> Mask:
    """Return the connected parts of a mask that have a pixel among the roots."""
    count, found = cv2.connectedComponents(mask.view(np.uint8))
    labels = np.asarray(found, np.int32)
    return np.asarray((np.bincount(labels[mask & roots], minlength=count) > 0).take(labels))


def bounding_box(mask: Mask) -> tuple[int, int, int, int]:
    """Return the bounding box x0, y0, x1, y1 in pixels, with the ends excluded."""
    x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
    return x, y, x + width, y + height


def crop_slices(mask: Mask, margin: int) -> tuple[slice, slice]:
    """Return the rows and columns of a mask's box, with a margin in pixels."""
    x0, y0, x1, y1 = bounding_box(mask)
    return slice(max(y0 - margin, 0), y1 + margin), slice(max(x0 - margin, 0), x1 + margin)


def mask_from_indices(pixels: Array, shape: tuple[int, ...]) -> Mask:
    """Return a mask of the given shape that is set at the flat indices `pixels`."""
    mask = np.zeros(shape, np.bool_)
    mask.flat[pixels] = True
    return mask


def innermost_pixel(mask: Mask) -> tuple[int, int, float]:
    """Return the x and y of the pixel that lies deepest in the mask, and its pixels to the mask's edge."""
    inset = cv2.distanceTransform(np.pad(mask, 1).view(np.uint8), cv2.DIST_L2, 3)
    _, deepest, _, (x, y) = cv2.minMaxLoc(inset)
    return x - 1, y - 1, deepest


def depth_step(depth: Floats | float) -> Floats:
    """Return the most, in metres, that depth differs between neighbouring pixels of one surface."""
    return np.asarray(DEPTH_STEP_M + DEPTH_STEP_SHARE * depth, np.float32)


def nearest_around(depth: Floats, among: Mask, side: int) -> Floats:
    """Return the least depth among some pixels in a square around each pixel, or else `NO_READING_M`."""
    readings = np.where(among, depth, np.float32(NO_READING_M))
    return np.asarray(cv2.erode(readings, np.ones((side, side), np.uint8)))


def split_by_depth(mask: Mask, depth: Floats, least: int) -> list[Mask]:
    """Split a mask where depth jumps, and return the parts of `least` pixels or more, largest first.

    Pixels with no depth join a part that they border on, but never join two parts.
    """
    labels, sizes = _flood(mask, depth, depth_step(depth))
    return [labels == part + 1 for part in np.argsort(-sizes, kind="stable") if sizes[part] >= least]


@compiled
def _flood(mask: Mask, depth: Floats, step: Floats) -> tuple[Array, Array]:
    """Flood-fill the mask. Return a label image, counted from 1, and each label's number of pixels."""
    height, width = mask.shape
    labels = np.zeros((height, width), np.int32)
    starts = np.flatnonzero(mask)
    sizes, queue = np.empty(len(starts), np.int32), np.empty(len(starts), np.int32)
    count = 0
    for without_depth in (False, True):
        for start in starts:
            y, x = divmod(start, width)
            if labels[y, x] or (depth[y, x] == 0) != without_depth:
                continue
            count += 1
            labels[y, x], queue[0], head, tail = count, start, 0, 1
            while head < tail:
                y, x = divmod(queue[head], width)
                head += 1
                for v, u in ((y - 1, x), (y + 1, x), (y, x - 1), (y, x + 1)):
                    if not (0 <= v < height and 0 <= u < width) or not mask[v, u] or labels[v, u]:
                        continue
                    if depth[v, u] == 0 or abs(depth[v, u] - depth[y, x]) < step[y, x]:
                        labels[v, u], queue[tail] = count, v * width + u
                        tail += 1
            sizes[count - 1] = tail
    return labels, sizes[:count]


@compiled
def fill_depth(depth: Floats, mask: Mask) -> Floats:
    """Give each pixel of the mask that has no depth that of the nearest one that has."""
    height, width = depth.shape
    result = depth.copy()
    queue, starts = np.empty(depth.size, np.int32), np.flatnonzero(mask & (depth > 0))
    queue[: len(starts)], head, tail = starts, 0, len(starts)
    while head < tail:
        y, x = divmod(queue[head], width)
        head += 1
        for v, u in ((y - 1, x), (y + 1, x), (y, x - 1), (y, x + 1)):
            if 0 <= v < height and 0 <= u < width and mask[v, u] and result[v, u] == 0:
                result[v, u], queue[tail] = result[y, x], v * width + u
                tail += 1
    return result
