"""Lenses and transforms from their ROS messages."""

from collections.abc import Iterable
from typing import Any

from affkg.errors import RecordingError
from affkg.ingest.frames import Camera
from affkg.ingest.recordings.lens import Floats, Lens, rigid


def lens_with_model(camera: Camera, model: str, coefficients: Iterable[float]) -> Lens:
    """Return a lens from the name that ROS or the RealSense SDK gives its distortion model.

    The SDK's three Brown-Conrady models all apply forwards, and differ only in products of two coefficients.
    """
    values, model = tuple(map(float, coefficients)), model.lower()
    if any(name in model for name in ("equidistant", "fisheye", "kannala")):
        return Lens(camera, values[:4], fisheye=True)
    if not any(values) or model == "none":
        return Lens(camera)
    if not model or any(name in model for name in ("plumb", "rational", "brown", "radtan")):
        return Lens(camera, values[:8])
    raise RecordingError(f"The lens model {model!r} is not supported. Record rectified images.")


def info_lens(info: Any, rectified: bool = False) -> Lens | None:
    """Return the lens of a `CameraInfo`, or None for a camera that was never calibrated."""
    fields = {name.lower(): value for name, value in vars(info).items()}  # ROS 1 has K, ROS 2 has k
    k, p = fields["k"].tolist(), fields["p"].tolist()
    if rectified and p[0]:
        return Lens(Camera(info.width, info.height, p[0], p[5], p[2], p[6]))
    if not k[0]:
        return None
    camera = Camera(info.width, info.height, k[0], k[4], k[2], k[5])
    return Lens(camera) if rectified else lens_with_model(camera, info.distortion_model, fields["d"])


def transform_matrix(transform: Any) -> Floats:
    """Return a `geometry_msgs/Transform` as a 4x4 matrix."""
    q, t = transform.rotation, transform.translation
    return rigid([q.x, q.y, q.z, q.w], [t.x, t.y, t.z])
