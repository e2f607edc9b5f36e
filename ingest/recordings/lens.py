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


@dataclass(frozen=True)
class Lens:
    """A calibration. The camera's width and height are 0 where the calibration does not give them."""

    camera: Camera
    distortion: tuple[float, ...] = ()
    """k1, k2, p1, p2, k3, k4, k5, k6 as in OpenCV, or the first few; k1 to k4 of a fisheye."""
    fisheye: bool = False

    def __post_init__(self) -> None:
        c = self.camera
        if not (0 < c.fx < 1e6 and 0 < c.fy < 1e6 and abs(c.cx) < 1e6 and abs(c.cy) < 1e6):
            raise RecordingError(
                f"fx={c.fx:g}, fy={c.fy:g}, cx={c.cx:g}, cy={c.cy:g} is not a camera. "
                "Give the colour camera's values in pixels with --intrinsics fx,fy,cx,cy."
            )
        if not all(abs(value) < 1e4 for value in self.distortion):
            raise RecordingError(
                f"{self.distortion} is not a lens distortion. Give a calibration with --intrinsics."
            )

    @property
    def coefficients(self) -> tuple[float, ...]:
        """All eight coefficients."""
        return (*self.distortion, *[0.0] * 8)[:8]

    @property
    def is_pinhole(self) -> bool:
        return not (self.fisheye or any(self.distortion))

    def resized(self, width: int, height: int) -> Lens:
        """Return the lens of the same view at another image size."""
        return replace(self, camera=self.camera.resized(width, height))

    def project(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        """Return the pixels at which the rays (x, y, 1) are seen."""
        radius = np.maximum(np.hypot(x, y), 1e-9)
        gain = self._bend(radius) / radius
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
        for _ in range(4):  # the radial part is inverted by table; the small tangential part converges fast
            dx, dy = self._tangential(x, y)
            x, y = seen_x - dx, seen_y - dy
            bent = np.maximum(np.hypot(x, y), 1e-9)
            gain = np.interp(bent, *self._unbend, right=np.nan) / bent
            x, y = x * gain, y * gain
        return x, y

    def pinhole_error_deg(self) -> float:
        """Return the angle that all but the outermost rays stay within, if the distortion is ignored."""
        c = self.camera
        u, v = np.meshgrid(np.linspace(0, c.width - 1, 21), np.linspace(0, c.height - 1, 21))
        true, plain = (np.stack([*lens.rays(u, v), np.ones_like(u)]) for lens in (self, Lens(c)))
        sine = np.linalg.norm(np.cross(true, plain, axis=0), axis=0)
        angles = np.nan_to_num(np.arctan2(sine, (true * plain).sum(axis=0)), nan=math.pi)
        return math.degrees(np.percentile(angles, 95))

    @property
    def reach(self) -> float:
        """The distance from the axis, at z = 1, up to which the model is one to one."""
        return float(self._unbend[1][-1])

    @cached_property
    def _unbend(self) -> tuple[Floats, Floats]:
        radius = np.tan(np.linspace(0, math.radians(80), 2048))
        with np.errstate(all="ignore"):
            bent = self._bend(radius)
        end = int(np.argmin(np.append(np.diff(bent) > 0, False))) + 1
        return bent[:end], radius[:end]

    def _bend(self, radius: Floats) -> Floats:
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
    turn, shift = np.asarray(rotation, np.float64), np.asarray(translation, np.float64)
    if turn.size == 4 and abs(np.abs(turn).max() - 0.75) < 0.3:
        x, y, z, w = turn / np.linalg.norm(turn)
        cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
        turn = np.eye(3) + 2 * w * cross + 2 * cross @ cross
    sound = turn.size == 9 and shift.size == 3 and np.abs(turn).max() < 2 and np.abs(shift).max() < 1e9
    if not (sound and np.allclose(turn.reshape(3, 3) @ turn.reshape(3, 3).T, np.eye(3), atol=0.01)):
        raise RecordingError(
            "A transform between its cameras is not a rigid motion. Calibrate and record again."
        )
    transform = np.eye(4)
    transform[:3, :3], transform[:3, 3] = turn.reshape(3, 3), shift.ravel()
    return transform


def inverse(transform: Floats) -> Floats:
    """Return the transform that undoes another."""
    return np.linalg.inv(transform).astype(np.float64)
