"""Algorithms 1 and 2: an object's convexity type, and the depths of its concavity."""

import cv2
import numpy as np

from affkg.activity import Convexity
from affkg.ingest.geometry.arrays import Floats, Mask, subsample

THRESH_CONVEX_M = 0.04
"""The most that a convex object's depths range over."""
SECTIONS, DEEP_SECTIONS = 5, 3
"""The paper's h and n."""
MIN_CONTOUR_SHARE = 0.03
"""A contour around less than this share of the object's box is noise."""


def depth_range(depth: Floats, mask: Mask) -> tuple[float, float] | None:
    """Return dmin and dmax of a mask, or None where it has no depth.

    As in the authors' code, they are a deviation either side of the mean, which stray pixels hardly move.
    """
    values = depth[mask & (depth > 0)]
    if not len(values):
        return None
    mean, deviation = float(values.mean()), float(values.std())
    return mean - deviation, mean + deviation


def object_convexity(depth: Floats, mask: Mask, dmin: float, dmax: float) -> Convexity:
    """Algorithm 1, for the depth image and the mask within an object's box.

    The comparison with the threshold is that of the paper's prose: its listing has it the other way round.
    """
    if dmax - dmin <= THRESH_CONVEX_M:
        return "convex"
    return "concave" if has_child_contour(depth, mask, dmin, dmax) else "surface"


def has_child_contour(depth: Floats, mask: Mask, dmin: float, dmax: float) -> bool:
    """Say whether the contour of some deep region lies within the contour of the object's nearer part.

    A hole that an occluder or missing depth makes is no indentation: only the object's own deep pixels count.
    """
    relief, min_area_px = _relief(depth, mask & (depth > 0)), MIN_CONTOUR_SHARE * mask.size
    for level in np.linspace(0, dmax - dmin, 2 * SECTIONS + 1)[1:]:
        deep = mask & (relief > level)
        if np.count_nonzero(deep) < min_area_px:
            break
        contours, tree = cv2.findContours(
            (mask & ~deep).view(np.uint8), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE
        )
        for index, contour in enumerate(contours):
            if tree[0, index, 3] >= 0 and cv2.contourArea(contour) >= min_area_px:
                inside = cv2.fillPoly(np.zeros(mask.shape, np.uint8), [contour], (1,)).view(np.bool_)
                if np.count_nonzero(inside & deep) >= min_area_px:
                    return True
    return False


def _relief(depth: Floats, mask: Mask) -> Floats:
    """Return how far each pixel is behind the plane that fits the mask best.

    Seen from the side, a bowl is deepest at its far rim, so plain depth has no contour within its outline.
    """
    rows, columns = subsample(np.argwhere(mask), 500).T
    terms = np.c_[rows, columns, np.ones(len(rows))]
    down, across, offset = np.linalg.lstsq(terms, 1 / depth[rows, columns])[0]
    nearness = down * np.arange(mask.shape[0])[:, None] + across * np.arange(mask.shape[1]) + offset
    return np.asarray(depth - 1 / nearness.clip(1e-3))


def convexity_depth(convexity: Convexity, dmin: float, dmax: float) -> tuple[float, float]:
    """Algorithm 2: return d_c min and d_c max."""
    if convexity != "concave":
        return dmin, dmax
    return dmax - DEEP_SECTIONS * (dmax - dmin) / SECTIONS, dmax
