"""Drawing a motion's frames exactly, with no graphics driver."""

import itertools
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from affkg.ingest.frames import Camera
from affkg.renderer import rays
from affkg.renderer.motion import Form, Motion

_CORNERS = np.array(list(itertools.product((-1.0, 1.0), repeat=3)))
_EDGES = np.array([(a, a | bit) for a in range(8) for bit in (1, 2, 4) if not a & bit])
_NEAR = 0.02


@dataclass(frozen=True)
class RenderedFrame:
    """What a perfect camera sees."""

    color: NDArray[np.uint8]
    """(height, width, 3), RGB."""
    depth: NDArray[np.float32]
    """(height, width), metres along z; `rays.FAR` where there is nothing."""
    seen: NDArray[np.int16]
    """(height, width), the number of the shape; -1 where there is nothing."""

    def copy(self) -> RenderedFrame:
        return RenderedFrame(self.color.copy(), self.depth.copy(), self.seen.copy())

    def paint(self, values: NDArray[np.generic]) -> NDArray[np.generic]:
        """Return an image of one value per shape, with zero where there is none."""
        return np.append(values, np.zeros(1, values.dtype)).take(self.seen)


class Renderer:
    """Draws one motion. Whatever stays still in the image is drawn only once."""

    def __init__(self, motion: Motion, camera: Camera) -> None:
        self._motion, self._camera = motion, camera
        self._across = (np.arange(camera.width) - camera.cx) / camera.fx
        self._down = (np.arange(camera.height) - camera.cy) / camera.fy
        self._table = np.random.default_rng(motion.seed).random((256, 256), np.float32)
        self._corners = _half_extents(motion.shapes)[:, None] * _CORNERS
        still = (motion.poses == motion.poses[0]).all(axis=(0, 2))
        still &= (motion.viewpoints == motion.viewpoints[0]).all()
        self._moving = np.flatnonzero(~still)
        size = camera.height, camera.width
        self._background = RenderedFrame(
            np.zeros((*size, 3), np.uint8), np.full(size, rays.FAR, np.float32), np.full(size, -1, np.int16)
        )
        self._draw(0, np.flatnonzero(still), self._background)

    def picture(self, index: int) -> RenderedFrame:
        """Draw one frame."""
        picture = self._background.copy()
        self._draw(index, self._moving, picture)
        return picture

    def _draw(self, index: int, which: NDArray[np.intp], picture: RenderedFrame) -> None:
        motion = self._motion
        poses, viewpoint = motion.poses[index].astype(float), motion.viewpoints[index].astype(float)
        axes, camera_axes = (
            Rotation.from_quat(poses[:, 3:]).as_matrix(),
            Rotation.from_quat(viewpoint[3:]).as_matrix(),
        )
        views = np.empty((len(poses), 5, 3))
        views[:, :3], views[:, 3], views[:, 4] = camera_axes.T, viewpoint[:3] - poses[:, :3], motion.light
        views = views @ axes
        corners = (self._corners - views[:, 3:4]) @ views[:, :3].transpose(0, 2, 1)
        # Small shapes first: most of what they hide then needs no shading.
        which = which[np.argsort(self._corners[which, -1].max(axis=1), kind="stable")]
        targets = picture.color, picture.depth, picture.seen
        rays.draw(
            motion.shapes,
            which,
            views,
            self._bounds(corners),
            self._across,
            self._down,
            self._table,
            *targets,
        )

    def _bounds(self, corners: NDArray[np.float64]) -> NDArray[np.intp]:
        """Return the pixel ranges of boxes with (boxes, 8, 3) corners, less what lies behind the camera."""
        camera = self._camera
        start, end = corners[:, _EDGES[:, 0]], corners[:, _EDGES[:, 1]]
        share = np.clip((_NEAR - start[..., 2:]) / (end[..., 2:] - start[..., 2:] + 1e-12), 0, 1)
        points = np.concatenate([corners, start + share * (end - start)], axis=1)
        ahead = points[..., 2:] > _NEAR / 2
        pixels = points[..., :2] / np.where(ahead, points[..., 2:], 1) * (camera.fx, camera.fy)
        pixels += camera.cx, camera.cy
        low, high = np.where(ahead, pixels, np.inf).min(axis=1), np.where(ahead, pixels, -np.inf).max(axis=1)
        limits = (camera.width, camera.height) * 2
        return np.asarray(np.clip(np.hstack([low, high + 1]), 0, limits), np.intp)


def _half_extents(shapes: NDArray[np.void]) -> NDArray[np.float64]:
    half = shapes["size"].astype(float)
    round_ = shapes["form"] != Form.BOX
    half[round_, :2] = half[round_, :2].max(axis=1, keepdims=True)
    half[:, 2] += np.where(shapes["form"] == Form.CAPSULE, half[:, 0], 0)
    return half
