"""The plane that most of a few points lie in."""

import numpy as np

from affkg.ingest.geometry.arrays import Floats, Mask, subsample
from affkg.ingest.geometry.planes import Plane

PLANE_M = 0.01
"""A point of a plane is within this of it, beyond the noise."""
_VOTERS, _TRIALS = 600, 60
"""So many triples find a plane that has 40% of the points 98 times in 100."""


def dominant_plane(points: Floats, noise_m: float) -> tuple[Plane, Mask] | None:
    """Return the best plane for (n, 3) points by RANSAC with a fixed seed, and which of them lie in it."""
    voters = subsample(points, _VOTERS).astype(float)
    if len(voters) < 3:
        return None
    first, second, third = np.random.default_rng(0).choice(voters, (3, _TRIALS))
    normals = np.cross(second - first, third - first)
    limits = (PLANE_M + noise_m) * np.linalg.norm(normals, axis=1, keepdims=True)
    votes = np.abs(normals @ voters.T - np.einsum("ij,ij->i", normals, first)[:, None]) < limits
    best = votes.sum(axis=1).argmax()
    if not votes[best].any():
        return None
    plane = Plane.through(voters[votes[best]], normals[best])
    return plane, np.abs(plane.height(points.astype(float))) < PLANE_M + noise_m
