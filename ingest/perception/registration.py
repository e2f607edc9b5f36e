"""Rigid registration of an object's points to a view, by iterative closest points (ICP)."""

import numpy as np

from affkg.ingest.geometry.arrays import Array, Floats, Mask, compiled

_ITERATIONS = 10
"""Enough, since the first shift is nearly right."""


@compiled
def in_free_space(points: Floats, pose: Floats, lens: Floats, depth: Floats, margin_m: float) -> Mask:
    """Say of (n, 3) world points whether all the readings around their pixels lie `margin_m` behind them.

    `pose`, `lens` and `depth` are a `View`'s.
    """
    free, (height, width) = np.zeros(len(points), np.bool_), depth.shape
    optical = (points - pose[:3, 3]) @ np.ascontiguousarray(pose[:3, :3])
    for k in range(len(points)):
        x, y, z = optical[k]
        u, v = (
            int(x / max(z, 1e-3) * lens[0] + lens[2] + 0.5),
            int(y / max(z, 1e-3) * lens[1] + lens[3] + 0.5),
        )
        if 0 < v < height - 1 and 0 < u < width - 1:
            free[k] = depth[v - 1 : v + 2, u - 1 : u + 2].min() > z + margin_m
    return free


@compiled
def icp(
    model: Floats,
    sample: Floats,
    shift: Floats,
    pose: Floats,
    lens: Floats,
    depth: Floats,
    margin_m: float,
    may_turn: bool,
) -> tuple[Floats, Floats]:
    """Return the 3x3 rotation and shift that move (n, 3) `model` onto (m, 3) `sample`, from a first shift.

    Points of the model that are `in_free_space` are drawn to the sample too.
    """
    turn = np.eye(3)
    for _ in range(_ITERATIONS):
        now = model @ turn.T + shift
        astray = np.flatnonzero(in_free_space(now, pose, lens, depth, margin_m))
        sources = model[np.concatenate((nearest_indices(sample, now), astray))]
        targets = np.concatenate((sample, sample[nearest_indices(now[astray], sample)]))
        source, target = sources.sum(axis=0) / len(sources), targets.sum(axis=0) / len(targets)
        if may_turn:  # A scrap of an object fits it at any angle.
            left, _, right = np.linalg.svd((targets - target).T @ (sources - source))
            left[:, 2] *= np.sign(np.linalg.det(left @ right))
            turn = left @ right
        shift = target - turn @ source
    return turn, shift


@compiled
def nearest_indices(points: Floats, others: Floats) -> Array:
    """Return, for each of (n, 3) points, the index of the nearest of (m, 3) others."""
    found = np.zeros(len(points), np.intp)
    for k in range(len(points)):
        least = np.inf
        for n in range(len(others)):
            x, y, z = points[k, 0] - others[n, 0], points[k, 1] - others[n, 1], points[k, 2] - others[n, 2]
            if x * x + y * y + z * z < least:
                least, found[k] = x * x + y * y + z * z, n
    return found
