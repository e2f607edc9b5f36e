"""The attributes that need depth: an object's height, flat faces, roundness and hollowness."""

import cv2
import numpy as np

from affkg.activity import Attribute
from affkg.ingest.attributes.appearance import make_attribute, orientation
from affkg.ingest.attributes.crops import ObjectCrop
from affkg.ingest.geometry.arrays import Floats, Mask, subsample
from affkg.ingest.geometry.regions import covered_share, dilate
from affkg.ingest.geometry.shapes import (
    MIN_CAMERA_RISE_M,
    RIM_BAND_SHARE,
    height_range,
    hollowness,
    object_depth,
    sphere_centre,
)
from affkg.ingest.geometry.surfaces import Footprint
from affkg.ingest.geometry.view import MIN_DEPTH_M, View

MIN_POINTS, MIN_DEPTH_COVERAGE = 40, 0.3
"""An object with fewer depth readings, or with them on less of its pixels, has no measured shape."""
NORMAL_SAMPLES = 300
"""Comparing each normal with each takes time, and so many give a share to a few hundredths."""
FACE_COSINE, VISIBLE_FACES = np.cos(np.radians(15)), 3
"""Normals this alike are of one face, and a box shows so many faces."""
LID_COSINE, LID_BAND_M = 0.9, 0.01
"""A flat top faces up this well, within this of the highest point, or `RIM_BAND_SHARE` of the height."""
TOP_SEEN_DEGREES = (5, 30)
"""Looking down less steeply than the first, a camera sees nothing of a top; from the second, enough."""


def shape_attributes(
    view: View, crop: ObjectCrop, size: tuple[float, float, float] | None = None
) -> dict[str, Attribute]:
    """Measure an object in the view of its crop. Its `size` in metres, from all its views, is preferred."""
    _, has_depth = object_depth(view, crop.mask)
    has_depth &= view.depth > 0
    coverage = covered_share(has_depth, crop.mask)
    if np.count_nonzero(has_depth) < MIN_POINTS or coverage < MIN_DEPTH_COVERAGE:
        return _extents(size[0], size[2], coverage) if size else {}
    cloud, eye = _smoothed(view.cloud(), has_depth), view.pose[:3, 3]
    inner = dilate(has_depth, -1)
    inner = inner if np.count_nonzero(inner) >= MIN_POINTS else has_depth
    points, normals = cloud[inner], _normals(cloud, eye)[inner]
    (bottom, top), outline, confidence = (
        height_range(cloud[has_depth]),
        Footprint(points),
        coverage * crop.visibility,
    )
    length = max(cv2.minAreaRect(outline.corners)[1])
    attributes = _extents(*(size[::2] if size else (length, top - bottom)), confidence)
    attributes["planarity"] = make_attribute(_planarity(subsample(normals, NORMAL_SAMPLES)), confidence)
    attributes["sphericity"] = make_attribute(
        _sphericity(subsample(points, NORMAL_SAMPLES), subsample(normals, NORMAL_SAMPLES)), confidence
    )
    slope = np.degrees(np.arctan2(eye[2] - top, np.linalg.norm((eye - points.mean(axis=0))[:2])))
    top_visibility = float(np.interp(slope, TOP_SEEN_DEGREES, (0, 1)))
    if top_visibility and eye[2] > top + MIN_CAMERA_RISE_M and outline.area:
        radius = cv2.minEnclosingCircle(outline.corners)[1]
        lid = (normals[:, 2] > LID_COSINE) & (
            points[:, 2] > top - max(LID_BAND_M, RIM_BAND_SHARE * (top - bottom))
        )
        from_above = {
            "hollowness": hollowness(view.cloud()[has_depth], eye),
            "top_flatness": _area_from_above(view, points[lid], view.depth[inner][lid]) / outline.area,
            "roundness": outline.area / (np.pi * radius**2),
        }
        attributes |= {
            name: make_attribute(min(value, 1), top_visibility * confidence)
            for name, value in from_above.items()
        }
    return attributes


def _extents(length: float, height: float, confidence: float) -> dict[str, Attribute]:
    if not (length > 0 and height > 0):
        return {}
    return {
        "height": make_attribute(height, confidence),
        "slenderness": make_attribute(height / length, confidence),
        "orientation": orientation(height, length, confidence),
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
    return float(np.sum(depths**3 / np.maximum(drop, MIN_DEPTH_M)) / (view.camera.fx * view.camera.fy))


def _planarity(normals: Floats) -> float:
    """Return the share of the normals that lie along the three commonest directions, as a box's all do."""
    alike = normals @ normals.T > FACE_COSINE
    left = np.ones(len(normals), np.bool_)
    for _ in range(VISIBLE_FACES):
        left &= ~alike[alike[:, left].sum(axis=1).argmax()]
    return float(1 - left.mean())


def _sphericity(points: Floats, normals: Floats) -> float:
    """Return the share of the surface that faces straight out from the centre of the best sphere."""
    offsets = (points - points.mean(axis=0)).astype(np.float64)
    centre = sphere_centre(offsets)
    radii = np.linalg.norm(offsets - centre, axis=1)
    # A plane is a piece of a huge sphere.
    if np.median(radii) > np.linalg.norm(np.ptp(offsets, axis=0)):
        return 0.0
    return float(np.mean(np.sum((offsets - centre) * normals, axis=1) > FACE_COSINE * radii))
