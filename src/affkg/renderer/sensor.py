"""The faults of a stereo RGB-D camera, laid over exact pictures."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numba import njit
from numpy.typing import NDArray

from affkg.ingest.frames import Camera
from affkg.renderer.motion import Motion
from affkg.renderer.render import RenderedFrame, Renderer

_DISPARITY_AT_1_M = 30.0
_DISPARITY_NOISE = 0.06
"""With the line above: 2 mm at 1 m and 8 mm at 2 m."""
_DISPARITY_STEP = 1 / 32
_RANGE = (0.2, 6.0)
_EDGE = 0.025
"""The relative step in depth between neighbours that makes an edge."""
_SHADOW_BASELINE = 0.015
_HOLE = 3.0
"""How far, in standard deviations, a smooth random field must rise to leave a hole."""
_COLOR_NOISE = 2.0
_SPARE = 64


@dataclass(frozen=True)
class Shot:
    """One frame as the sensor delivers it, beside the exact picture."""

    color: NDArray[np.uint8]
    """(height, width, 3), RGB."""
    depth: NDArray[np.uint16]
    """(height, width), millimetres; 0 where there is no reading."""
    exact: RenderedFrame


def film(motion: Motion, camera: Camera) -> Iterator[Shot]:
    """Yield each frame of a motion. The same motion always gives the same pixels."""
    renderer, random = Renderer(motion, camera), np.random.default_rng(motion.seed)
    size = camera.height + _SPARE, camera.width + _SPARE
    grain = np.rint(random.normal(0, _COLOR_NOISE, (*size, 3))).astype(np.int8)
    ripple = 0.9 * _field(random, size, camera.fx / 80) + 0.45 * random.standard_normal(size, np.float32)
    patches, holes = _field(random, size, camera.fx / 150), _field(random, size, camera.fx / 50)

    def window(image: NDArray[Any], play: int = _SPARE) -> NDArray[Any]:
        top, left = random.integers(play, size=2)
        return image[top : top + camera.height, left : left + camera.width]

    for index in range(len(motion)):
        exact = renderer.picture(index)
        color = cv2.add(cv2.GaussianBlur(exact.color, (3, 3), 0.6), window(grain), dtype=cv2.CV_8U)
        # Holes wander by only a few pixels, as those that a surface's finish causes do.
        fields = window(ripple), window(patches), window(holes, 6)
        depth = _measure(exact.depth, exact.seen, motion.shapes["has_depth"], camera.fx, *fields)
        yield Shot(np.asarray(color, np.uint8), depth, exact)


def _field(random: np.random.Generator, size: tuple[int, int], cell: float) -> NDArray[np.float32]:
    """Return smooth noise of unit variance whose bumps are `cell` pixels wide."""
    coarse = random.standard_normal([int(side / max(cell, 1)) + 2 for side in size], np.float32)
    field = np.asarray(cv2.resize(coarse, size[::-1], interpolation=cv2.INTER_CUBIC), np.float32)
    return np.asarray(field / field.std())


@njit(cache=True, error_model="numpy")
def _measure(
    depth: NDArray[np.float32],
    seen: NDArray[np.int16],
    has_depth: NDArray[np.bool_],
    focal: float,
    ripple: NDArray[np.float32],
    patches: NDArray[np.float32],
    holes: NDArray[np.float32],
) -> NDArray[np.uint16]:
    height, width = depth.shape
    measured = np.zeros((height, width), np.uint16)
    reach = max(round(focal / 300), 1)
    for row in range(height):
        above, below = depth[max(row - reach, 0)], depth[min(row + reach, height - 1)]
        horizon = np.inf
        for column in range(width - 1, -1, -1):
            z = depth[row, column]
            # The second eye cannot see what lies just left of something nearer.
            other = column - focal * _SHADOW_BASELINE / z
            horizon = min(horizon, other)
            if other > horizon + 0.5 or not has_depth[seen[row, column]] or holes[row, column] > _HOLE:
                continue
            left, right = depth[row, max(column - reach, 0)], depth[row, min(column + reach, width - 1)]
            nearest = min(left, right, above[column], below[column])
            if z - nearest > _EDGE * z:
                # Beside an edge the reading is lost, or is the nearer surface's, which so grows fat.
                if patches[row, column] > 0.5:
                    continue
                if patches[row, column] < 0:
                    z = nearest
            if _RANGE[0] < z < _RANGE[1]:
                steps = (_DISPARITY_AT_1_M / z + _DISPARITY_NOISE * ripple[row, column]) / _DISPARITY_STEP
                measured[row, column] = 1000 * _DISPARITY_AT_1_M / (int(steps + 0.5) * _DISPARITY_STEP) + 0.5
    return measured
