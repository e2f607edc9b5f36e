"""A ball before a slanted wall, traced exactly for any camera, and the real data that tests read."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import pytest

from affkg.ingest.frames import Camera

DATA = Path(__file__).parents[3] / "shared" / "data"
CAMERA = Camera(160, 120, 150.0, 151.0, 81.25, 58.5)
DEPTH_CAMERA = Camera(212, 120, 106.0, 105.5, 104.5, 60.25)
BALL, WALL = (220, 30, 20), (40, 90, 160)
ROTATION, SHIFT = cv2.Rodrigues(np.array([0.02, -0.035, 0.05]))[0], np.array([0.035, -0.004, 0.002])
"""From the depth camera's frame to the colour camera's."""


def real(name):
    """Return a path in the shared data, or skip the test."""
    if not (DATA / name).exists():
        pytest.skip(f"{name} is not in ../shared/data")
    return DATA / name


def matrix(camera):
    return np.array([[camera.fx, 0, camera.cx], [0, camera.fy, camera.cy], [0, 0, 1]])


def trace(camera, centre, radius=0.15, wall=(0.1, 0, 1, 1.5), distortion=(), fisheye=False):
    """Return colour, and depth in metres. `wall` is a, b, c, d of ax + by + cz = d."""
    pixels = np.dstack(np.meshgrid(np.arange(camera.width), np.arange(camera.height))).reshape(-1, 1, 2) * 1.0
    if fisheye:
        flat = cv2.fisheye.undistortPoints(pixels, matrix(camera), np.array(distortion))
    else:
        undistort = getattr(cv2, "undistortPointsIter", cv2.undistortPoints)
        coefficients = np.array(distortion or [0.0] * 4)
        flat = undistort(pixels, matrix(camera), coefficients, R=None, P=None, criteria=(1, 40, 0))
    rays = np.dstack([flat.reshape(camera.height, camera.width, 2), np.ones((camera.height, camera.width))])
    a, b = (rays**2).sum(axis=2), rays @ centre
    reach = b**2 - a * (np.dot(centre, centre) - radius**2)
    depth = np.where(reach > 0, (b - np.sqrt(np.abs(reach))) / a, wall[3] / (rays @ wall[:3]))
    return np.where(reach[..., None] > 0, BALL, WALL).astype(np.uint8), depth


def ball_centre(index):
    return np.array([-0.1 + 0.02 * (index % 12), 0.03, 0.8])


def millimetres(depth):
    return np.rint(depth * 1000).astype(np.uint16)


def unaligned_depth(index, camera=DEPTH_CAMERA, distortion=()):
    """Return the same scene in millimetres, as the depth camera sees it."""
    normal = np.array([0.1, 0, 1])
    wall = (*(ROTATION.T @ normal), 1.5 - normal @ SHIFT)
    centre = ROTATION.T @ (ball_centre(index) - SHIFT)
    return millimetres(trace(camera, centre, wall=wall, distortion=distortion)[1])


@dataclass(frozen=True)
class Clip:
    """Aligned pairs, with depth in millimetres."""

    camera: Camera
    colors: list
    depths: list
    fps: float = 10.0

    def __iter__(self):
        for index, pair in enumerate(zip(self.colors, self.depths, strict=True)):
            yield 1_700_000_000 * 10**9 + round(index * 1e9 / self.fps), *pair


@cache
def clip(count=6, camera=CAMERA):
    colors, depths = zip(*(trace(camera, ball_centre(index)) for index in range(count)), strict=True)
    depths = [millimetres(depth) for depth in depths]
    for depth in depths:
        depth[:5, :9] = 0
    return Clip(camera, list(colors), depths)


def assert_same(recording, expected, color_error=0.0, depth_error=0.0):
    """Assert that a recording plays a clip's pairs, all of them and in order."""
    frames = list(recording.frames())
    assert [frame.index for frame in frames] == list(range(len(expected.colors)))
    for frame, (_, color, depth) in zip(frames, expected, strict=True):
        assert (frame.color.dtype, frame.depth.dtype) == (np.uint8, np.float32)
        assert np.abs(frame.color.astype(int) - color).mean() <= color_error
        assert np.abs(frame.depth - (depth / 1000).astype(np.float32)).max() <= depth_error


def ball_overlap(frame):
    """Return the IoU of the ball in the colour image with the ball in the depth image."""
    red, near = frame.color[..., 0] > 130, (frame.depth > 0) & (frame.depth < 1.1)
    return (red & near).sum() / (red | near).sum()
