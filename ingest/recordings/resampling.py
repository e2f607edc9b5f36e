"""Turning stored images into frames of one size."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from affkg.ingest.frames import Camera
from affkg.ingest.recordings.lens import Floats, Lens
from affkg.ingest.recordings.source import Color

_FARTHEST_M = 1e6
"""Drivers write the largest float, or infinity, where they have no reading."""


def metres(values: NDArray[Any], unit: float) -> NDArray[np.float32]:
    """Return stored depth in metres, with 0 for whatever is not a reading."""
    # Dividing rounds exactly, so one distance gives the same bits in whatever unit it was stored.
    per_metre = float(f"{1 / unit:.6g}")
    with np.errstate(all="ignore"):
        scaled: NDArray[np.float32] = np.divide(values, np.float32(per_metre), dtype=np.float32, order="C")
        if values.dtype.kind != "u":
            scaled[~((scaled > 0) & (scaled < _FARTHEST_M))] = 0
    return scaled


class FrameResampler:
    """Resizes, undistorts and aligns stored images. Its tables are made once, for one size of frame.

    Args:
        camera: The pinhole camera of the frames that it makes.
        color: The lens of the stored colour images.
        undistort: Whether to remove that lens's distortion.
        depth: The lens of the stored depth images, or None if they are aligned to colour.
        depth_to_color: 4x4, takes points in the depth camera's frame to the colour camera's, in metres.
    """

    def __init__(
        self, camera: Camera, color: Lens, undistort: bool, depth: Lens | None, depth_to_color: Floats
    ) -> None:
        self._size = camera.width, camera.height
        self.shrink = max(1, min(color.camera.width // camera.width, color.camera.height // camera.height))
        lens = color.resized(*self._size)
        self._map = None
        if undistort:
            pixels = np.meshgrid(np.arange(camera.width), np.arange(camera.height))
            x, y = Lens(camera).rays(*pixels)
            self._map = np.where(np.hypot(x, y) < lens.reach, lens.project(x, y), -1).astype(np.float32)
        self._align = None
        if depth is not None:
            from affkg.ingest.recordings.align import Aligner  # numba is slow to load

            self._align = Aligner(depth, Lens(camera) if undistort else lens, depth_to_color)

    def color(self, image: Color) -> Color:
        """Return a stored RGB image, of any size, as the frame's (height, width, 3)."""
        while image.shape[1] >= 2 * self._size[0] and image.shape[0] >= 2 * self._size[1]:
            # Halving is the one fast case of area averaging, and what remains is too little to alias.
            image = _resized(image, (image.shape[1] // 2, image.shape[0] // 2), cv2.INTER_AREA)
        image = self._undistorted(_resized(image, self._size, cv2.INTER_LINEAR), cv2.INTER_LINEAR)
        return np.require(image, requirements=["C", "W"])

    def depth(self, values: NDArray[Any], unit: float) -> NDArray[np.float32]:
        """Return stored depth, of `unit` metres a value, as the frame's (height, width) in metres."""
        if self._align:
            return self._align(metres(values, unit))
        depth = _resized(metres(values, unit), self._size, cv2.INTER_NEAREST_EXACT)
        return self._undistorted(depth, cv2.INTER_NEAREST)

    def _undistorted(self, image: NDArray[Any], interpolation: int) -> NDArray[Any]:
        return image if self._map is None else cv2.remap(image, self._map[0], self._map[1], interpolation)


def _resized(image: NDArray[Any], size: tuple[int, int], interpolation: int) -> NDArray[Any]:
    return image if image.shape[1::-1] == size else cv2.resize(image, size, interpolation=interpolation)
