"""The edges of a colour image and the outlines in a depth image. Points and directions are `x + iy`."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from affkg.ingest.recordings.source import Color

Directions = NDArray[np.complex64]

_JUMP = 0.03
"""The least relative step in depth that is an object's outline, and not noise."""
_SHADOW_PX = 9
"""The widest gap without readings, beside an outline, that is closed with the background's depth."""
_HOLE_MARGIN_PX = 7
"""No outline is taken in a square of this side around a wider gap, whose rim need not be an object's."""
_BLUR_PX = 0.7
"""Lets an outline that is a pixel off still meet its edge."""
_FAINT_EDGE = 4.0
"""In grey levels a pixel: weaker colour edges count for little, since noise makes them too."""
_CONTRAST_PX = 9
"""A colour edge counts by how far it stands out in a square of this side, so that texture counts little."""


class DepthOutlines(NamedTuple):
    """The pixels on the near side of the jumps in a depth image."""

    points: Directions
    """(n,), in pixels from the image's centre."""
    normals: Directions
    """(n,), of length 1, towards the far side."""


def color_edges(color: Color, size: tuple[int, int]) -> Directions:
    """Return (height, width) at `size`: each pixel's squared edge normal, scaled by a strength below 1.

    Squaring doubles the angle, so an edge is the same whichever side is the brighter.
    """
    image = cv2.resize(color, size, interpolation=cv2.INTER_AREA).astype(np.float32)
    squared = (_gradient(cv2.GaussianBlur(image, (0, 0), _BLUR_PX)) ** 2).mean(axis=2)
    energy = np.abs(squared)
    around = cv2.blur(energy, (_CONTRAST_PX, _CONTRAST_PX))
    return np.asarray(squared / (energy + around / 2 + _FAINT_EDGE**2), np.complex64)


def depth_outlines(depth: NDArray[np.float32], size: tuple[int, int]) -> DepthOutlines:
    """Return the outlines of a depth image, in any unit and with 0 for no reading, resized to `size`."""
    small = cv2.resize(depth, size, interpolation=cv2.INTER_NEAREST_EXACT)
    small = cv2.medianBlur(np.where(small > 0, small, cv2.dilate(small, _square(_SHADOW_PX))), 3)
    near, far = cv2.erode(small, _square(3)), cv2.dilate(small, _square(3))
    # A slope has the same step on both sides of a pixel, and an outline has it on one alone.
    is_jump = (far + near - 2 * small > _JUMP * small) & (cv2.erode(small, _square(_HOLE_MARGIN_PX)) > 0)
    smooth = cv2.GaussianBlur(np.log(small, where=small > 0, out=np.zeros_like(small)), (0, 0), 1)
    rows, columns = np.nonzero(is_jump)
    points = columns + 1j * rows - complex(size[0] - 1, size[1] - 1) / 2
    return DepthOutlines(points.astype(np.complex64), np.exp(1j * np.angle(_gradient(smooth)[is_jump])))


def _gradient(image: cv2.typing.MatLike) -> Directions:
    across, down = cv2.Sobel(image, -1, 1, 0, scale=1 / 8), cv2.Sobel(image, -1, 0, 1, scale=1 / 8)
    return np.asarray(across + 1j * down, np.complex64)


def _square(side: int) -> NDArray[np.uint8]:
    return np.ones((side, side), np.uint8)
