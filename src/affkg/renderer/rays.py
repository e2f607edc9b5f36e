"""Compiled kernels that cast rays at primitives and shade what they hit.

A ray is `origin + depth * direction` in the shape's own frame. Directions have a z of 1 in the camera's
frame, so the ray's parameter is the depth along the optical axis.
"""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

from affkg.renderer.motion import WALL, Form, Pattern

Vector = tuple[float, float, float]
Hit = tuple[float, float, float, float]
"""The depth, and a normal of any length and either sign."""

FAR = 1e9
_MISS = (FAR, 0.0, 0.0, 1.0)
_AMBIENT = 0.62


@njit(cache=True, inline="always")
def _nearer(one: Hit, other: Hit) -> Hit:
    return other if 0 < other[0] < one[0] else one


@njit(cache=True, error_model="numpy", inline="always")
def _box(o: Vector, d: Vector, size: Vector) -> Hit:
    ix, iy, iz = 1 / (d[0] + 1e-12), 1 / (d[1] + 1e-12), 1 / (d[2] + 1e-12)
    mx, my, mz = -o[0] * ix, -o[1] * iy, -o[2] * iz
    sx, sy, sz = size[0] * abs(ix), size[1] * abs(iy), size[2] * abs(iz)
    enter = max(mx - sx, my - sy, mz - sz)
    if enter <= 0 or enter > min(mx + sx, my + sy, mz + sz):
        return _MISS
    if enter == mz - sz:
        return enter, 0.0, 0.0, 1.0
    return (enter, 1.0, 0.0, 0.0) if enter == mx - sx else (enter, 0.0, 1.0, 0.0)


@njit(cache=True, error_model="numpy", inline="always")
def _sphere(o: Vector, d: Vector, radius: float, height: float) -> Hit:
    z = o[2] - height
    a = d[0] ** 2 + d[1] ** 2 + d[2] ** 2
    b = o[0] * d[0] + o[1] * d[1] + z * d[2]
    square = b * b - a * (o[0] ** 2 + o[1] ** 2 + z * z - radius**2)
    if square < 0 or b > 0:
        return _MISS
    t = (-b - math.sqrt(square)) / a
    return t, o[0] + t * d[0], o[1] + t * d[1], z + t * d[2]


@njit(cache=True, error_model="numpy", inline="always")
def _side(o: Vector, d: Vector, radius: float, slope: float, half: float) -> Hit:
    """Hit the wall of a cone, from within or without, whose radius is `radius + slope * z`."""
    r, dr = radius + slope * o[2], slope * d[2]
    a = d[0] ** 2 + d[1] ** 2 - dr * dr
    b = o[0] * d[0] + o[1] * d[1] - r * dr
    square = b * b - a * (o[0] ** 2 + o[1] ** 2 - r * r)
    best = _MISS
    if square >= 0:
        for root in (-math.sqrt(square), math.sqrt(square)):
            t = (root - b) / a
            if abs(o[2] + t * d[2]) <= half:
                best = _nearer(best, (t, o[0] + t * d[0], o[1] + t * d[1], -slope * (r + t * dr)))
    return best


@njit(cache=True, error_model="numpy", inline="always")
def _ring(o: Vector, d: Vector, height: float, inner: float, outer: float) -> Hit:
    t = (height - o[2]) / d[2]
    square = (o[0] + t * d[0]) ** 2 + (o[1] + t * d[1]) ** 2
    return (t, 0.0, 0.0, 1.0) if inner**2 <= square <= outer**2 else _MISS


@njit(cache=True, error_model="numpy")
def _hit(form: int, size: Vector, o: Vector, d: Vector) -> Hit:
    if form == Form.BOX:
        return _box(o, d, size)
    bottom, top, half = size
    if form == Form.SPHERE:
        return _sphere(o, d, top, 0.0)
    radius, slope = (bottom + top) / 2, (top - bottom) / (2 * half)
    best = _side(o, d, radius, slope, half)
    if form == Form.CAPSULE:
        return _nearer(_nearer(best, _sphere(o, d, top, half)), _sphere(o, d, top, -half))
    best = _nearer(best, _ring(o, d, -half, 0.0, bottom))
    if form == Form.CYLINDER:
        return _nearer(best, _ring(o, d, half, 0.0, top))
    best = _nearer(best, _ring(o, d, half, top - WALL, top))
    best = _nearer(best, _ring(o, d, WALL - half, 0.0, bottom + slope * WALL - WALL))
    return _nearer(best, _side(o, d, radius - WALL, slope, half))


@njit(cache=True, inline="always")
def _noise(table: NDArray[np.float32], x: float, y: float, z: float) -> float:
    """Return smooth noise from 0 to 1, read from a 256 x 256 table on a slanted plane."""
    u, v = x + 0.61 * z + 4096, y + 0.79 * z + 0.17 * x + 4096
    i, j = int(u), int(v)
    u, v = u - i, v - j
    low = table[i & 255, j & 255] * (1 - v) + table[i & 255, (j + 1) & 255] * v
    high = table[(i + 1) & 255, j & 255] * (1 - v) + table[(i + 1) & 255, (j + 1) & 255] * v
    return float(low * (1 - u) + high * u)


@njit(cache=True, inline="always")
def _mix(pattern: int, table: NDArray[np.float32], x: float, y: float, z: float) -> float:
    """Return the share of the second colour at a point, given in periods of the pattern."""
    if pattern == Pattern.STRIPES:
        return float(math.floor(z + 0.3 * x) & 1)
    if pattern == Pattern.CHECKS:
        return float((math.floor(x + 0.37) + math.floor(y + 0.37) + math.floor(z + 0.37)) & 1)
    if pattern == Pattern.GRAIN:
        return _noise(table, 0.15 * x, 3 * y, z)
    if pattern == Pattern.BLOTCHES:
        return _noise(table, x, y, z)
    if pattern == Pattern.PRINT:
        return 1.0 if _noise(table, x, y, z) > 0.6 else 0.0
    return 0.0


@njit(cache=True, error_model="numpy")
def draw(
    shapes: NDArray[np.void],
    which: NDArray[np.intp],
    views: NDArray[np.float64],
    bounds: NDArray[np.intp],
    across: NDArray[np.float64],
    down: NDArray[np.float64],
    table: NDArray[np.float32],
    color: NDArray[np.uint8],
    depth: NDArray[np.float32],
    seen: NDArray[np.int16],
) -> None:
    """Draw the shapes numbered `which` over `color`, `depth` and `seen` (the shape at each pixel).

    `views[n]` is (5, 3), in shape n's frame: the camera's three axes, its position, and the way to the lamp.
    `bounds[n]` is the x0, y0, x1, y1 that holds the shape. `across` and `down` give each pixel's ray.
    """
    for n in which:
        shape, (right, below, ahead, eye, lamp) = shapes[n], views[n]
        form, pattern, colors, scale = shape["form"], shape["pattern"], shape["colors"], 1 / shape["period"]
        size = (float(shape["size"][0]), float(shape["size"][1]), float(shape["size"][2]))
        o = (eye[0], eye[1], eye[2])
        for row in range(bounds[n, 1], bounds[n, 3]):
            v = down[row]
            for column in range(bounds[n, 0], bounds[n, 2]):
                u = across[column]
                d = (
                    u * right[0] + v * below[0] + ahead[0],
                    u * right[1] + v * below[1] + ahead[1],
                    u * right[2] + v * below[2] + ahead[2],
                )
                t, nx, ny, nz = _hit(form, size, o, d)
                if t >= depth[row, column]:
                    continue
                depth[row, column], seen[row, column] = t, n
                lit = (nx * lamp[0] + ny * lamp[1] + nz * lamp[2]) / math.sqrt(nx * nx + ny * ny + nz * nz)
                if nx * d[0] + ny * d[1] + nz * d[2] > 0:
                    lit = -lit
                x, y, z = o[0] + t * d[0], o[1] + t * d[1], o[2] + t * d[2]
                speckle = 0.94 + 0.12 * _noise(table, 170 * x, 170 * y, 170 * z)
                shade = 255 * speckle * (_AMBIENT + 0.12 * lit + 0.33 * max(lit, 0.0))
                share = _mix(pattern, table, x * scale, y * scale, z * scale)
                for c in range(3):
                    color[row, column, c] = min(
                        shade * (colors[0, c] * (1 - share) + colors[1, c] * share), 255
                    )
