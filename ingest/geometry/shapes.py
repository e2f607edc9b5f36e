"""An object's depth, extent and hollowness, from its mask or its (n, 3) world points in metres."""

import numpy as np
from scipy.ndimage import distance_transform_edt

from affkg.ingest.geometry.arrays import UP, Floats, Mask, subsample
from affkg.ingest.geometry.planes import Plane
from affkg.ingest.geometry.regions import area_px, bounding_box, covered_share, dilate, split_by_depth
from affkg.ingest.geometry.surfaces import Footprint
from affkg.ingest.geometry.view import MIN_DEPTH_M, View

HOLLOW = 0.4
"""The hollowness above which an object is open at the top."""
POINTS_PER_OUTLIER = 50
"""One point in so many, at the top and at the bottom, may be a stray reading."""

# Hollowness
MIN_POINTS, MAX_POINTS = 20, 1500
"""Fewer points outline no rim, and more add only time."""
RIM_BAND_M, RIM_BAND_SHARE = 0.008, 0.15
"""The rim is the points within this of the top, or within this share of the height if that is more."""
MIN_CAMERA_RISE_M = 0.05
"""A camera less high than this above an object sees nothing of its top."""
MIN_RIM_SHARE, MIN_RIM_M2 = 0.25, 4e-4
"""A rim that encloses less of the object's outline, or less area, is a knob or a tip."""
LEVEL_RIM_COSINE = 0.94
"""A rim that seems to slope by over 20 degrees is badly fitted, and is taken to be level."""
RIM_INSET = 0.12
"""Rays within this share of the rim's width from its edge may hit the wall's top, and do not count."""
MIN_RAYS, MIN_RAY_SHARE = 8, 0.04
"""The least number, and share of all rays, that must pass within the rim."""
CAVITY_DEPTH_M, CAVITY_RAY_M = 0.005, 0.012
"""A ray has entered if it lands this far below the rim, and this far along itself: more than noise."""

# An object's depth
MIN_READ_SHARE, MIN_READ_PX = 0.1, 6
"""An object with fewer readings, such as glass, counts as having no depth."""
SURROUND_PX, SURROUND_PERCENTILE, FALLBACK_DEPTH_M = 6, 5, 1.0
"""It is then at this percentile of the depths within so many pixels, or at arm's length with none."""
BULK_PERCENTILES = 10, 50, 90
"""The near end, the middle and the far end of an object's readings, less those of what is behind it."""
HALF_DEPTH_M, HALF_DEPTH_WIDTHS = 0.02, 0.8
"""An object reaches this far from its middle along the view, plus so many times its width."""
DEPTH_MARGIN_M = 0.05
"""Readings this far beyond those limits are still its own."""
MIN_PIECE_PX = 3
"""A smaller patch of connected readings is stray."""
EDGE_AGREEMENT_M = 0.01
"""A reading at the mask's edge is the object's if it is this near to the nearest one inside."""


def height_range(points: Floats) -> tuple[float, float]:
    """Return the z of the bottom and of the top of some points, ignoring outliers."""
    heights = np.sort(points[:, 2])
    stray = len(heights) // POINTS_PER_OUTLIER
    return float(heights[stray]), float(heights[-1 - stray])


def hollowness(points: Floats, eye: Floats) -> float:
    """Return the share of the rays through an upright object's top that land well below it.

    The top is the outline of its highest points. A lid stops the rays there, and a bowl lets them in.
    `eye` is the camera's position in the world.
    """
    points = subsample(points, MAX_POINTS)
    if len(points) < MIN_POINTS:
        return 0.0
    bottom, top = height_range(points)
    band = max(RIM_BAND_M, RIM_BAND_SHARE * (top - bottom))
    rim_points = points[points[:, 2] > top - band]
    rim = Footprint(rim_points)
    if eye[2] < top + MIN_CAMERA_RISE_M or rim.area < max(MIN_RIM_SHARE * Footprint(points).area, MIN_RIM_M2):
        return 0.0
    lid = Plane.through(rim_points, UP)
    if lid.normal[2] < LEVEL_RIM_COSINE:
        lid = Plane(UP, float(np.median(rim_points[:, 2])))
    above, below = float(lid.height(eye)), -lid.height(points)
    crossing = eye + (points - eye) * (above / np.maximum(above + below, MIN_DEPTH_M))[:, None]
    entering = rim.distance(crossing) < -RIM_INSET * np.sqrt(rim.area)
    if entering.sum() < max(MIN_RAYS, MIN_RAY_SHARE * len(points)):
        return 0.0
    sunk = (below > CAVITY_DEPTH_M) & (np.linalg.norm(points - crossing, axis=1) > CAVITY_RAY_M)
    return float(sunk[entering].mean())


def object_pixel_size(view: View, mask: Mask) -> float:
    """Return the metres that a pixel of an object spans, also if it gives no depth."""
    is_read = covered_share(view.depth > 0, dilate(mask, -1)) > MIN_READ_SHARE
    return view.pitch(mask) if is_read else _surrounding_depth(view, mask) / view.camera.fx


def area_m2(view: View, mask: Mask) -> float:
    """Return the square metres that show of an object, as if it faced the camera."""
    return area_px(mask) * object_pixel_size(view, mask) ** 2


def _surrounding_depth(view: View, mask: Mask) -> float:
    """Return the depth of an object with no readings: that of what holds it, or of the surface below."""
    around = view.depth[dilate(mask, SURROUND_PX) & (view.depth > 0)]
    return float(np.percentile(around, SURROUND_PERCENTILE)) if len(around) else FALLBACK_DEPTH_M


def object_depth(view: View, mask: Mask) -> tuple[Floats, Mask]:
    """Return a depth for every pixel of the mask, and where it is a reading of the object itself."""
    core = dilate(mask, -1) & (view.depth > 0)
    measured = np.zeros_like(mask)
    if core.sum() >= max(MIN_READ_PX, MIN_READ_SHARE * mask.sum()):
        # Readings at the edge, or through a gap, belong to what lies behind.
        low, middle, high = np.percentile(view.depth[core], BULK_PERCENTILES)
        reach = HALF_DEPTH_M + HALF_DEPTH_WIDTHS * np.sqrt(mask.sum()) * middle / view.camera.fx
        core &= view.depth > max(low, middle - reach) - DEPTH_MARGIN_M
        core &= view.depth < min(high, middle + reach) + DEPTH_MARGIN_M
        parts = split_by_depth(core, view.depth, max(MIN_PIECE_PX, int(core.sum()) // POINTS_PER_OUTLIER))
        measured = np.any(parts, axis=0) if parts else core
    x0, y0, x1, y1 = bounding_box(mask)
    crop, depth = np.s_[y0:y1, x0:x1], np.zeros_like(view.depth)
    if not measured.any():
        depth[mask] = _surrounding_depth(view, mask)
        return depth, measured
    rows, columns = distance_transform_edt(~measured[crop], return_distances=False, return_indices=True)
    depth[crop] = view.depth[crop][rows, columns] * mask[crop]
    measured |= mask & (np.abs(view.depth - depth) < EDGE_AGREEMENT_M)
    return np.where(measured, view.depth, depth), measured


def sphere_centre(points: Floats) -> Floats:
    """Return the centre of the least-squares circle or sphere through (n, 2) or (n, 3) points."""
    design = np.c_[2 * points, np.ones(len(points))]
    return np.asarray(np.linalg.lstsq(design, np.square(points).sum(axis=1))[0][:-1])
