"""The attributes that need depth."""

import cv2
import numpy as np

from affkg.activity import Attribute
from affkg.ingest.attributes.looks import measured, orientation
from affkg.ingest.attributes.sighting import Sighting
from affkg.ingest.geometry.arrays import Floats, Mask, thinned
from affkg.ingest.geometry.regions import grown, share
from affkg.ingest.geometry.shapes import hollowness, object_depth, span
from affkg.ingest.geometry.surfaces import Outline
from affkg.ingest.geometry.view import View

_LEAST_POINTS = 40
_LEAST_MEASURED = 0.3
_FACE = np.cos(np.radians(15))
_TOP_SEEN_DEG = (5, 30)
"""Looking down less steeply than the first, a camera sees nothing of a top; from the second, enough."""


def form(
    view: View, sighting: Sighting, size: tuple[float, float, float] | None = None
) -> dict[str, Attribute]:
    """Measure the object in a sighting's own view. Its `size`, if known from all its views, is preferred."""
    _, read = object_depth(view, sighting.mask)
    read &= view.depth > 0
    coverage = share(read, sighting.mask)
    if np.count_nonzero(read) < _LEAST_POINTS or coverage < _LEAST_MEASURED:
        return _extents(size[0], size[2], coverage) if size else {}
    cloud, eye = _smoothed(view.cloud(), read), view.pose[:3, 3]
    inner = grown(read, -1)
    inner = inner if np.count_nonzero(inner) >= _LEAST_POINTS else read
    points, facing = cloud[inner], _normals(cloud, eye)[inner]
    (bottom, top), outline, sureness = span(cloud[read]), Outline(points), coverage * sighting.visibility
    length = max(cv2.minAreaRect(outline.corners)[1])
    found = _extents(*(size[::2] if size else (length, top - bottom)), sureness)
    found["planarity"] = measured(_planarity(thinned(facing, 300)), sureness)
    found["sphericity"] = measured(_sphericity(thinned(points, 300), thinned(facing, 300)), sureness)
    slope = np.degrees(np.arctan2(eye[2] - top, np.linalg.norm((eye - points.mean(axis=0))[:2])))
    if (seen := float(np.interp(slope, _TOP_SEEN_DEG, (0, 1)))) and eye[2] > top + 0.05 and outline.area:
        radius = cv2.minEnclosingCircle(outline.corners)[1]
        lid = (facing[:, 2] > 0.9) & (points[:, 2] > top - max(0.01, 0.15 * (top - bottom)))
        from_above = {
            "hollowness": hollowness(view.cloud()[read], eye),
            "top_flatness": _area_from_above(view, points[lid], view.depth[inner][lid]) / outline.area,
            "roundness": outline.area / (np.pi * radius**2),
        }
        found |= {name: measured(min(value, 1), seen * sureness) for name, value in from_above.items()}
    return found


def _extents(length: float, height: float, sureness: float) -> dict[str, Attribute]:
    if not (length > 0 and height > 0):
        return {}
    return {
        "height": measured(height, sureness),
        "slenderness": measured(height / length, sureness),
        "orientation": orientation(height, length, sureness),
    }


def _smoothed(cloud: Floats, mask: Mask) -> Floats:
    """Average each point with those of the mask beside it, and carry the result a pixel beyond."""
    weights = cv2.blur(mask.astype(np.float32), (3, 3))
    return np.asarray(cv2.blur(cloud * mask[..., None], (3, 3)) / np.maximum(weights, 1e-6)[..., None])


def _normals(cloud: Floats, eye: Floats) -> Floats:
    """Unlike the room's normals, these take nothing from the background, so small objects have some."""
    crossed = np.cross(np.asarray(cv2.Sobel(cloud, -1, 0, 1), float), cv2.Sobel(cloud, -1, 1, 0))
    crossed *= np.sign(np.sum(crossed * (eye - cloud), axis=2, keepdims=True))
    return np.asarray(crossed / (np.linalg.norm(crossed, axis=2, keepdims=True) + 1e-20))


def _area_from_above(view: View, points: Floats, depths: Floats) -> float:
    """Return the area that the pixels of some level points cover."""
    drop = view.pose[2, 3] - points[:, 2]
    return float(np.sum(depths**3 / np.maximum(drop, 1e-3)) / (view.camera.fx * view.camera.fy))


def _planarity(facing: Floats) -> float:
    """Return the share of the normals that lie along the three commonest directions, as a box's all do."""
    alike = facing @ facing.T > _FACE
    left = np.ones(len(facing), np.bool_)
    for _ in range(3):
        left &= ~alike[alike[:, left].sum(axis=1).argmax()]
    return float(1 - left.mean())


def _sphericity(points: Floats, facing: Floats) -> float:
    """Return the share of the surface that faces straight out from the centre of the best sphere."""
    offsets = (points - points.mean(axis=0)).astype(np.float64)
    design = np.c_[2 * offsets, np.ones(len(offsets))]
    centre = np.linalg.lstsq(design, np.sum(offsets**2, axis=1))[0][:3]
    reach = np.linalg.norm(offsets - centre, axis=1)
    # A plane is a piece of a huge sphere.
    if np.median(reach) > np.linalg.norm(np.ptp(offsets, axis=0)):
        return 0.0
    return float(np.mean(np.sum((offsets - centre) * facing, axis=1) > _FACE * reach))
