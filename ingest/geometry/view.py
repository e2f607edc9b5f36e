"""One frame, with the camera's place in the world."""

from dataclasses import dataclass, field, replace
from functools import cache

import cv2
import numpy as np

from affkg.ingest.frames import Camera, Frame
from affkg.ingest.geometry.arrays import Array, Floats, Mask, compiled, transform_points

DEFAULT_NOISE_M = 0.002
"""A consumer sensor's spread of depth at one metre, assumed until it has been measured."""
MIN_TOLERANCE_M, TOLERANCE_SIGMAS = 0.007, 2.5
"""A reading may stray from a surface by this, for calibration errors, plus so many times its noise."""
MIN_DEPTH_M = 1e-3
"""Points behind the camera are projected as if this far ahead, which puts them outside the picture."""
STEEP_SINE = 0.25
"""A camera that looks within 14 degrees of straight down has no upper side and no heading of its own."""
LIGHTNESS_WEIGHT = 0.4
"""Lightness counts less than chromaticity in a colour distance, since shading changes it."""
SHADOW_LIGHTNESS = 0.75
"""A shadow leaves this share of the lightness or more, which is about half of the light."""
_CHROMA_GAIN, _DARK_OFFSET = 200, 90
"""Chromaticity is scaled to fill a byte. The offset, added to R + G + B, keeps the noise of dark pixels from
passing for colour."""
_LIGHTNESS_GAIN = 255 / 3
"""Makes the square root of R + G + B fill a byte."""


@dataclass(eq=False)
class View:
    """A frame at the working size, with its camera's pose. `Room` sets `pose` and `noise`."""

    frame: Frame
    camera: Camera
    pose: Floats = field(default_factory=lambda: np.eye(4))
    """4x4, from the camera's optical frame to the world, in metres."""
    noise: float = DEFAULT_NOISE_M
    """The spread of depth readings at one metre, in metres. It grows with the square of the distance."""
    detail: Array | None = None
    """The colour image at a higher resolution, where the networks are to see it."""

    def __post_init__(self) -> None:
        self.depth: Floats = np.asarray(cv2.medianBlur(self.frame.depth, 3), np.float32)
        """(height, width) in metres, median-filtered; 0 where there is no reading."""
        self.tone = _tone(self.frame.color)
        """(height, width, 3): lightness and two chromaticities, which shading leaves nearly alone."""

    @property
    def sharpest(self) -> Array:
        """The colour image at the highest resolution that was kept."""
        return self.frame.color if self.detail is None else self.detail

    @property
    def seconds(self) -> float:
        """The frame's timestamp, since the first frame of the recording."""
        return self.frame.time_ns / 1e9

    @property
    def lens(self) -> Floats:
        """fx, fy, cx, cy, and the noise, for compiled loops."""
        camera = self.camera
        return np.array([camera.fx, camera.fy, camera.cx, camera.cy, self.noise])

    def turned(self, turns: int) -> View:
        """Return the view of a camera that is rolled so that its picture turns as `np.rot90` turns it."""
        if turns % 4 == 0:
            return self
        pose = self.pose
        for _ in range(turns % 4):
            pose = pose[:, [1, 0, 2, 3]] * [1, -1, 1, 1]
        color, depth = np.rot90(self.frame.color, turns).copy(), np.rot90(self.frame.depth, turns).copy()
        detail = None if self.detail is None else np.rot90(self.detail, turns).copy()
        return View(
            replace(self.frame, color=color, depth=depth),
            self.camera.turned(turns),
            np.ascontiguousarray(pose),
            self.noise,
            detail,
        )

    def pitch(self, mask: Mask, depth: Floats | None = None) -> float:
        """Return the metres that a pixel of a mask spans; 0 if the mask has no depth."""
        readings = (self.depth if depth is None else depth)[mask]
        readings = readings[readings > 0][::3]
        return float(np.median(readings) / np.sqrt(self.camera.fx * self.camera.fy)) if len(readings) else 0.0

    def behind(self, mask: Mask, other: Mask, earlier: View | None = None) -> float:
        """Return the metres by which a mask is farther than another; 0 if either has no depth."""
        pixel_m, other_pixel_m = self.pitch(mask), (earlier or self).pitch(other)
        return (pixel_m - other_pixel_m) * self.camera.fx if pixel_m and other_pixel_m else 0.0

    def median_tone(self, mask: Mask) -> Floats:
        """Return the median tone of a mask."""
        return np.asarray(np.median(self.tone[mask], axis=0))

    def tolerance(self, depth: float) -> float:
        """Return the metres by which a reading may stray from a surface at this depth."""
        return tolerance(depth, self.noise)

    def cloud(self, depth: Floats | None = None) -> Floats:
        """Return (height, width, 3) world points. Where there is no depth, that is the camera's own place."""
        return _cloud(self.depth if depth is None else depth, self.lens, self.pose)

    def points(self, mask: Mask, depth: Floats | None = None) -> Floats:
        """Return (n, 3) world points for the pixels of a mask that have depth."""
        depth = self.depth if depth is None else depth
        places = np.flatnonzero(mask & (depth > 0))
        directions = rays(self.camera).reshape(-1, 3).take(places, axis=0)
        return transform_points(self.pose, directions * depth.take(places)[:, None])

    def project(self, points: Floats) -> Floats:
        """Return (n, 3) column, row and depth for world points."""
        x, y, z = ((points - self.pose[:3, 3]) @ self.pose[:3, :3]).T
        ahead, camera = np.maximum(z, MIN_DEPTH_M), self.camera
        return np.stack([camera.fx * x / ahead + camera.cx, camera.fy * y / ahead + camera.cy, z], axis=1)

    def pixels(self, points: Floats) -> tuple[Mask, tuple[Array, Array]]:
        """Return which world points are in the picture, and their rows and columns: 0 for the others."""
        columns, rows = np.rint(self.project(points).T[:2])
        inside = (columns >= 0) & (columns < self.camera.width) & (rows >= 0) & (rows < self.camera.height)
        return inside, ((rows * inside).astype(int), (columns * inside).astype(int))

    def reprojected(self, other: View, pixels: Array) -> tuple[Array, Floats]:
        """Return where another view's pixels are in this one, with -1 for outside, and how far away.

        Pixels are flat indices. One with no reading is taken to be as far as the others, and gets 0.
        """
        depth = other.depth.take(pixels)
        if np.allclose(other.pose, self.pose) or not depth.any():
            return pixels, depth
        guessed = np.where(depth > 0, depth, np.median(depth[depth > 0]))
        points = transform_points(other.pose, rays(other.camera).reshape(-1, 3)[pixels] * guessed[:, None])
        inside, (rows, columns) = self.pixels(points)
        expected = (self.project(points)[:, 2] * (depth > 0)).astype(np.float32)
        return np.where(inside, rows * self.camera.width + columns, -1), expected


@cache
def rays(camera: Camera) -> Floats:
    """Return (height, width, 3) directions in the optical frame, each with z = 1."""
    x = (np.arange(camera.width, dtype=np.float32) - camera.cx) / camera.fx
    y = (np.arange(camera.height, dtype=np.float32) - camera.cy) / camera.fy
    return np.stack(np.broadcast_arrays(x[None], y[:, None], np.float32(1)), axis=2)


@compiled
def tolerance(depth: float, noise: float) -> float:
    """Return the metres by which a reading at a depth may stray, given the spread at one metre."""
    return MIN_TOLERANCE_M + TOLERANCE_SIGMAS * noise * depth * depth


@compiled
def tone_distance(first: Array, second: Array) -> float:
    """Return how unlike two tones are: under 12 for one surface in changing light, over 30 for two paints."""
    light = LIGHTNESS_WEIGHT * (float(first[0]) - float(second[0]))
    red, blue = float(first[1]) - float(second[1]), float(first[2]) - float(second[2])
    return float(np.sqrt(light * light + red * red + blue * blue))


@compiled
def shadowless_tone_distance(first: Array, second: Array) -> float:
    """Return `tone_distance` of two (3,) tones, less the difference of lightness that a shadow explains."""
    bright, dark = max(float(first[0]), float(second[0])), min(float(first[0]), float(second[0]))
    light = LIGHTNESS_WEIGHT * max(SHADOW_LIGHTNESS * bright - dark, 0.0)
    red, blue = float(first[1]) - float(second[1]), float(first[2]) - float(second[2])
    return float(np.sqrt(light * light + red * red + blue * blue))


@compiled
def _tone(color: Array) -> Array:
    tone = np.empty_like(color)
    for y in range(color.shape[0]):
        for x in range(color.shape[1]):
            red, green, blue = (
                np.float32(color[y, x, 0]),
                np.float32(color[y, x, 1]),
                np.float32(color[y, x, 2]),
            )
            total = red + green + blue
            gain = np.float32(_CHROMA_GAIN) / (total + np.float32(_DARK_OFFSET))
            tone[y, x, 0] = np.sqrt(total * np.float32(_LIGHTNESS_GAIN))
            tone[y, x, 1] = min(max(128 + gain * (red - green), 0), 255)
            tone[y, x, 2] = min(max(128 + gain * ((red + green) / 2 - blue), 0), 255)
    return tone


@compiled
def _cloud(depth: Floats, lens: Floats, pose: Floats) -> Floats:
    cloud = np.empty((*depth.shape, 3), np.float32)
    for v in range(depth.shape[0]):
        for u in range(depth.shape[1]):
            z = depth[v, u]
            x, y = (u - lens[2]) / lens[0] * z, (v - lens[3]) / lens[1] * z
            for axis in range(3):
                cloud[v, u, axis] = pose[axis, 0] * x + pose[axis, 1] * y + pose[axis, 2] * z + pose[axis, 3]
    return cloud
