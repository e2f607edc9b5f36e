"""Moving depth from its own camera into the colour camera."""

import numba
import numpy as np
from numpy.typing import NDArray

from affkg.ingest.recordings.lens import Floats, Lens

Singles = NDArray[np.float32]

_OVERLAP = 1.2
"""Footprints are this much larger than a pixel, which closes the cracks that noise and slant would open."""
_LARGEST_FOOTPRINT = 32.0
"""Half a footprint's side in colour pixels, at the most: distortion models explode at their rims."""


class Aligner:
    """Draws each depth pixel's footprint in the colour image, the nearest surface on top.

    Values are never blended, and are z in the colour camera's frame.
    """

    def __init__(self, depth: Lens, color: Lens, depth_to_color: Floats) -> None:
        source, target = depth.camera, color.camera
        x, y = depth.rays(*np.meshgrid(np.arange(source.width), np.arange(source.height)))
        rays = np.einsum("ij,jhw->ihw", depth_to_color[:3, :3], np.stack([x, y, np.ones_like(x)]))
        with np.errstate(all="ignore"):
            pixels = color.project(rays[0] / rays[2], rays[1] / rays[2])
            halves = [0.5 * _OVERLAP * sum(map(np.abs, np.gradient(axis))) for axis in pixels]
        table = np.stack([*rays, *np.minimum(halves, _LARGEST_FOOTPRINT)], axis=1)
        self._table = np.where(np.isfinite(table).all(axis=1, keepdims=True), table, 0).astype(np.float32)
        self._shift = depth_to_color[:3, 3].astype(np.float32)
        self._lens = np.array(
            [target.fx, target.fy, target.cx, target.cy, *color.coefficients, color.reach**2], np.float32
        )
        self._shape = target.height, target.width

    def __call__(self, metres: Singles) -> Singles:
        """Return a depth image, in which 0 is no reading, as the colour camera would have taken it."""
        aligned = np.empty(self._shape, np.float32)
        _draw(metres, self._table, self._shift, self._lens, aligned)
        return aligned


@numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract", "arcp", "nsz"})
def _draw(metres: Singles, table: Singles, shift: Singles, lens: Singles, aligned: Singles) -> None:
    """Fill `aligned`. `table` is (rows, 5, columns): each depth pixel's rotated ray, and half footprint."""
    zero, one, two, far = np.float32(0), np.float32(1), np.float32(2), np.float32(np.inf)
    fx, fy, cx, cy, k1, k2, p1, p2, k3, k4, k5, k6, reach = lens
    tx, ty, tz = shift
    height, width = np.float32(aligned.shape[0]), np.float32(aligned.shape[1])
    columns = metres.shape[1]
    boxes, depths = np.empty((4, columns), np.uint32), np.empty(columns, np.float32)
    aligned[:] = far
    for row in range(metres.shape[0]):
        for i in range(columns):  # no branches and no scattered writes, so that it vectorises
            d = metres[row, i]
            z = table[row, 2, i] * d + tz
            x, y = (table[row, 0, i] * d + tx) / z, (table[row, 1, i] * d + ty) / z
            r2 = x * x + y * y
            gain = (one + r2 * (k1 + r2 * (k2 + r2 * k3))) / (one + r2 * (k4 + r2 * (k5 + r2 * k6)))
            u = (x * gain + two * p1 * x * y + p2 * (r2 + two * x * x)) * fx + cx
            v = (y * gain + two * p2 * x * y + p1 * (r2 + two * y * y)) * fy + cy
            seen = (d > zero) & (z > zero) & (r2 < reach) & (abs(u) < far) & (abs(v) < far)
            u, v = (u if seen else -far) + one, (v if seen else -far) + one
            across, down = table[row, 3, i], table[row, 4, i]
            boxes[0, i] = np.int32(min(max(u - across, zero), width))
            boxes[1, i] = np.int32(min(max(u + across, zero), width))
            boxes[2, i] = np.int32(min(max(v - down, zero), height))
            boxes[3, i] = np.int32(min(max(v + down, zero), height))
            depths[i] = z
        for i in range(columns):
            for line in range(boxes[2, i], boxes[3, i]):
                for column in range(boxes[0, i], boxes[1, i]):
                    aligned[line, column] = min(aligned[line, column], depths[i])
    flat = aligned.ravel()
    for i in range(flat.size):
        flat[i] = flat[i] if flat[i] < far else zero
