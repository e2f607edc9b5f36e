"""What an object's visible points say of its shape."""

import numpy as np
from scipy.ndimage import distance_transform_edt

from affkg.ingest.geometry.arrays import Floats, Mask, thinned
from affkg.ingest.geometry.planes import Plane
from affkg.ingest.geometry.regions import area_px, bounds, grown, pieces, share
from affkg.ingest.geometry.surfaces import Outline
from affkg.ingest.geometry.view import View

HOLLOW = 0.4
"""The hollowness above which an object is open at the top."""


def span(points: Floats) -> tuple[float, float]:
    """Return the heights of the bottom and the top, whatever a few stray readings say."""
    heights = np.sort(points[:, 2])
    stray = len(heights) // 50
    return float(heights[stray]), float(heights[-1 - stray])


def hollowness(points: Floats, eye: Floats) -> float:
    """Return the share of the rays through an upright object's top that land well below it.

    The top is the outline of its highest points. A lid stops the rays there, and a bowl lets them in.
    """
    points = thinned(points, 1500)
    if len(points) < 20:
        return 0.0
    bottom, top = span(points)
    band = max(0.008, 0.15 * (top - bottom))
    crest = points[points[:, 2] > top - band]
    rim = Outline(crest)
    if eye[2] < top + 0.05 or rim.area < 0.25 * Outline(points).area or rim.area < 4e-4:
        return 0.0
    lid = Plane.through(crest, np.array([0.0, 0, 1]))
    if lid.normal[2] < 0.94:
        lid = Plane(np.array([0.0, 0, 1]), float(np.median(crest[:, 2])))
    above, below = float(lid.height(eye)), -lid.height(points)
    crossing = eye + (points - eye) * (above / np.maximum(above + below, 1e-3))[:, None]
    entering = rim.distance(crossing) < -0.12 * np.sqrt(rim.area)
    if entering.sum() < max(8, 0.04 * len(points)):
        return 0.0
    return float(((below > 0.005) & (np.linalg.norm(points - crossing, axis=1) > 0.012))[entering].mean())


def object_pitch(view: View, mask: Mask) -> float:
    """Return the metres that a pixel of an object spans, also if it gives no depth."""
    is_read = share(view.depth > 0, grown(mask, -1)) > 0.1
    return view.pitch(mask) if is_read else _nearest_around(view, mask) / view.camera.fx


def area_m2(view: View, mask: Mask) -> float:
    """Return how much shows of an object, as if it faced the camera."""
    return area_px(mask) * object_pitch(view, mask) ** 2


def _nearest_around(view: View, mask: Mask) -> float:
    """What gives no reading is taken to be as far as what holds it, or as the surface at its lower edge."""
    around = view.depth[grown(mask, 6) & (view.depth > 0)]
    return float(np.percentile(around, 5)) if len(around) else 1.0


def object_depth(view: View, mask: Mask) -> tuple[Floats, Mask]:
    """Return a depth for every pixel of the mask, and where it is a reading of the object itself."""
    core = grown(mask, -1) & (view.depth > 0)
    measured = np.zeros_like(mask)
    if core.sum() >= max(6, 0.1 * mask.sum()):
        # Readings at the edge, or through a gap, belong to what lies behind.
        low, middle, high = np.percentile(view.depth[core], [10, 50, 90])
        reach = 0.02 + 0.8 * np.sqrt(mask.sum()) * middle / view.camera.fx
        core &= (view.depth > max(low, middle - reach) - 0.05) & (
            view.depth < min(high, middle + reach) + 0.05
        )
        parts = pieces(core, view.depth, max(3, int(core.sum()) // 50))
        measured = np.any(parts, axis=0) if parts else core
    x0, y0, x1, y1 = bounds(mask)
    crop, depth = np.s_[y0:y1, x0:x1], np.zeros_like(view.depth)
    if not measured.any():
        depth[mask] = _nearest_around(view, mask)
        return depth, measured
    rows, columns = distance_transform_edt(~measured[crop], return_distances=False, return_indices=True)
    depth[crop] = view.depth[crop][rows, columns] * mask[crop]
    measured |= mask & (np.abs(view.depth - depth) < 0.01)
    return np.where(measured, view.depth, depth), measured
