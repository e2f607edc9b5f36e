"""Which way is up, from what an accelerometer or a pose says. Doubtful data gives None."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from affkg.ingest.read_options import Vector, unit_vector
from affkg.ingest.recordings.lens import Floats

WINDOW_NS = 500_000_000
"""Readings this near a frame count for it: enough to average out tremor, and to bridge a stream's start."""

_GRAVITY_M_S2 = 9.81
_MAX_BIAS_M_S2 = 1.0
"""An uncalibrated D435i reads up to 0.6 off. More is another unit, a fall, or gravity already removed."""
_MAX_SPREAD_M_S2 = 1.0
"""RMS about the mean. A camera that turns 20 degrees within the readings spreads them this much."""
_MAX_DISAGREEMENT_DEG = 20.0
"""More than bias and a roughly measured mount explain, and far less than a swapped axis."""


class UpDirection(NamedTuple):
    """The direction against gravity, and what told it."""

    direction: Vector
    """A unit vector in the colour camera's optical frame."""
    source: str


def from_accelerations(readings: ArrayLike, imu_to_color: Floats, source: str) -> UpDirection | None:
    """Return the mean direction of an accelerometer's readings, if it was near rest.

    Args:
        readings: (n, 3), m/s2 in the IMU's frame. At rest an accelerometer reads +g upwards (REP 145).
        imu_to_color: 4x4, takes points in the IMU's frame to the colour camera's optical frame.
        source: Names the accelerometer.
    """
    with np.errstate(all="ignore"):  # damaged readings overflow, and then fail both comparisons
        samples = np.asarray(readings, np.float64)
        if not samples.size:
            return None
        mean, spread = samples.mean(axis=0), np.linalg.norm(samples.std(axis=0))
        at_rest = abs(np.linalg.norm(mean) - _GRAVITY_M_S2) <= _MAX_BIAS_M_S2 and spread <= _MAX_SPREAD_M_S2
    return UpDirection(unit_vector(imu_to_color[:3, :3] @ mean), source) if at_rest else None


def from_pose(color_to_level: Floats, source: str) -> UpDirection:
    """Return the z axis of a level frame, given the 4x4 pose of the colour camera's optical frame in it."""
    return UpDirection(unit_vector(color_to_level[2, :3]), source)


def within_angle(direction: Vector, other: ArrayLike, degrees: float) -> bool:
    """Tell whether two unit vectors are at most so far apart."""
    return bool(np.dot(direction, other) >= math.cos(math.radians(degrees)))


def consensus(estimates: list[UpDirection]) -> UpDirection | None:
    """Return the first estimate, unless another contradicts it."""
    agreed = all(
        within_angle(estimates[0].direction, up.direction, _MAX_DISAGREEMENT_DEG) for up in estimates
    )
    return estimates[0] if estimates and agreed else None
