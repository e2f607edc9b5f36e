"""Real lenses: a pinhole camera with distortion."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from affkg.errors import RecordingError
from affkg.ingest.frames import Camera

Floats = NDArray[np.float64]

_LARGEST_PX, _LARGEST_COEFFICIENT = 1e6, 1e4
"""No camera comes near these; a value beyond them is damage."""
_WIDEST_RAY_DEG, _TABLE_ROWS = 80, 2048
"""The radial distortion is tabulated to this angle from the axis."""
_TANGENTIAL_ROUNDS = 4
_ERROR_GRID, _ERROR_PERCENTILE = 21, 95
"""Rays sampled along each side. The corners, where a polynomial may fold back, do not count."""


@dataclass(frozen=True)
class Lens:
    """A camera's intrinsics and distortion. Its width and height are 0 if the calibration has none."""

    camera: Camera
    distortion: tuple[float, ...] = ()
    """k1, k2, p1, p2, k3, k4, k5, k6 as in OpenCV, or the first few; k1 to k4 of a fisheye."""
    fisheye: bool = False

    def __post_init__(self) -> None:
        c = self.camera
        if not (
            c.fx > 0 and c.fy > 0 and all(abs(value) < _LARGEST_PX for value in (c.fx, c.fy, c.cx, c.cy))
        ):
            raise RecordingError(
                f"fx={c.fx:g}, fy={c.fy:g}, cx={c.cx:g}, cy={c.cy:g} is not a camera. "
                "Give the colour camera's values in pixels with --intrinsics fx,fy,cx,cy."
            )
        if not all(abs(value) < _LARGEST_COEFFICIENT for value in self.distortion):
            raise RecordingError(
                f"{self.distortion} is not a lens distortion. Give a calibration with --intrinsics."
            )

    @property
    def coefficients(self) -> tuple[float, ...]:
        """All eight coefficients."""
        return (*self.distortion, *[0.0] * 8)[:8]

    @property
    def is_pinhole(self) -> bool:
        """Whether it has no distortion."""
        return not (self.fisheye or any(self.distortion))

    def resized(self, width: int, height: int) -> Lens:
        """Return the lens of the same view at another image size."""
        return replace(self, camera=self.camera.resized(width, height))

    def project(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        """Return the pixels (u, v) at which the rays (x, y, 1) of the optical frame are seen."""
        radius = np.maximum(np.hypot(x, y), 1e-9)
        gain = self._distorted_radius(radius) / radius
        dx, dy = self._tangential(x, y)
        c = self.camera
        return (x * gain + dx) * c.fx + c.cx, (y * gain + dy) * c.fy + c.cy

    def rays(self, u: ArrayLike, v: ArrayLike) -> tuple[Floats, Floats]:
        """Return x and y of the rays (x, y, 1) seen at pixels; NaN where the model has folded back."""
        c = self.camera
        x = seen_x = (np.asarray(u, np.float64) - c.cx) / c.fx
        y = seen_y = (np.asarray(v, np.float64) - c.cy) / c.fy
        if self.is_pinhole:
            return x, y
        # The radial part is inverted by table; the small tangential part converges fast.
        for _ in range(_TANGENTIAL_ROUNDS):
            dx, dy = self._tangential(x, y)
            x, y = seen_x - dx, seen_y - dy
            distorted = np.maximum(np.hypot(x, y), 1e-9)
            gain = np.interp(distorted, *self._radius_table, right=np.nan) / distorted
            x, y = x * gain, y * gain
        return x, y

    def pinhole_error_deg(self) -> float:
        """Return the angle that all but the outermost rays stay within, if the distortion is ignored."""
        c = self.camera
        u, v = np.meshgrid(*(np.linspace(0, side - 1, _ERROR_GRID) for side in (c.width, c.height)))
        true, pinhole = (np.stack([*lens.rays(u, v), np.ones_like(u)]) for lens in (self, Lens(c)))
        sine = np.linalg.norm(np.cross(true, pinhole, axis=0), axis=0)
        angles = np.nan_to_num(np.arctan2(sine, (true * pinhole).sum(axis=0)), nan=math.pi)
        return math.degrees(np.percentile(angles, _ERROR_PERCENTILE))

    @property
    def reach(self) -> float:
        """The distance from the axis, at z = 1, up to which the model is one to one."""
        return float(self._radius_table[1][-1])

    @cached_property
    def _radius_table(self) -> tuple[Floats, Floats]:
        """Distorted radii and the true ones, at z = 1, for as long as both ascend."""
        radius = np.tan(np.linspace(0, math.radians(_WIDEST_RAY_DEG), _TABLE_ROWS))
        with np.errstate(all="ignore"):
            distorted = self._distorted_radius(radius)
        end = int(np.argmin(np.append(np.diff(distorted) > 0, False))) + 1
        return distorted[:end], radius[:end]

    def _distorted_radius(self, radius: Floats) -> Floats:
        k1, k2, p1, p2, k3, k4, k5, k6 = self.coefficients
        if self.fisheye:
            angle = np.arctan(radius)
            return np.asarray(angle * np.polyval([p2, p1, k2, k1, 1], angle**2))
        return np.asarray(
            radius * np.polyval([k3, k2, k1, 1], radius**2) / np.polyval([k6, k5, k4, 1], radius**2)
        )

    def _tangential(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        p1, p2 = (0.0, 0.0) if self.fisheye else self.coefficients[2:4]
        return 2 * p1 * x * y + p2 * (3 * x * x + y * y), 2 * p2 * x * y + p1 * (x * x + 3 * y * y)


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


def rigid(rotation: ArrayLike, translation: ArrayLike) -> Floats:
    """Return the 4x4 transform of a rotation (row-major 3x3, or a quaternion x, y, z, w) and metres."""
    matrix, offset_m = np.asarray(rotation, np.float64), np.asarray(translation, np.float64)
    if matrix.size == 4 and abs(np.abs(matrix).max() - 0.75) < 0.3:
        x, y, z, w = matrix / np.linalg.norm(matrix)
        cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
        matrix = np.eye(3) + 2 * w * cross + 2 * cross @ cross
    is_finite = (
        matrix.size == 9 and offset_m.size == 3 and np.abs(matrix).max() < 2 and np.abs(offset_m).max() < 1e9
    )
    if not (is_finite and np.allclose(matrix.reshape(3, 3) @ matrix.reshape(3, 3).T, np.eye(3), atol=0.01)):
        raise RecordingError(
            "A transform between its cameras is not a rigid motion. Calibrate and record again."
        )
    transform = np.eye(4)
    transform[:3, :3], transform[:3, 3] = matrix.reshape(3, 3), offset_m.ravel()
    return transform


def inverse(transform: Floats) -> Floats:
    """Return the inverse of a 4x4 transform."""
    return np.linalg.inv(transform).astype(np.float64)
