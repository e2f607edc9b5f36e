"""What an object's visible points say of its shape."""

import numpy as np

from affkg.ingest.geometry.arrays import Floats, thinned
from affkg.ingest.geometry.planes import Plane
from affkg.ingest.geometry.surfaces import Outline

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
