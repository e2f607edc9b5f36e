"""Rolling and sliding, which are the ways to move along a surface."""

import numpy as np

from affkg.ingest.geometry.arrays import Mask
from affkg.ingest.motion.context import ObjectContext
from affkg.ingest.motion.timing import MIN_STEP_S
from affkg.ingest.motion.trajectories import Trajectory, extent
from affkg.ingest.runs import runs

MIN_ROLL_M, MIN_ROLL_S = 0.06, 0.35
"""What is let go must keep going this far, beyond the noise, and this long for its braking to be measured."""
MAX_BRAKING_M_S2 = 1.1
"""What rolls loses speed more slowly than this. Sliding friction takes 2 m/s in a second, or more."""
MAX_SPEED_UP = 1.3
"""What ends faster than it began by this factor is driven by something."""
MIN_SEEN_SHARE = 0.6
"""Speeds mean little unless the object shows for this share of the time."""
RELEASE_CHECKS, MIN_RELEASED_SHARE = 7, 0.7
"""No hand may be at it in this share of so many samples. One that follows it comes near now and then."""
MIN_SLIDE_M = 0.035
"""An object seems to slide by less, beyond the noise, when a hand comes to hide a part of it."""


def find_rolling(context: ObjectContext, moving: Mask) -> Mask:
    """Return the samples of `moving` in which an object rolls.

    Its turning seldom shows, so this goes by how slowly it loses speed once it is let go.
    """
    rolling = np.zeros_like(moving)
    for run in runs(moving & ~context.touched):
        first = next(filter(context.is_released, range(run.start, run.stop)), run.stop)
        rolling[run] = run.stop - first > 1 and _coasts(context, slice(first, run.stop))
    return rolling


def find_sliding(trajectory: Trajectory, moving: Mask) -> Mask:
    """Return the runs of `moving` that take an object far enough along its surface to be a slide."""
    sliding = np.zeros_like(moving)
    for run in runs(moving):
        distance = extent(trajectory.path[trajectory.time.with_origin(run), :2])
        sliding[run] = distance > MIN_SLIDE_M + trajectory.travel_noise_m
    return sliding


def _coasts(context: ObjectContext, run: slice) -> bool:
    """Compare the speeds in the two halves of a run of two samples or more."""
    trajectory, time = context.trajectory, context.trajectory.time
    if time.duration_s(run) < MIN_ROLL_S:
        return False
    middle = (run.start + run.stop) // 2
    halves = slice(run.start, middle), slice(middle, run.stop)
    distances = np.array([np.linalg.norm(trajectory.displacement(half)) for half in halves])
    early, late = distances / [max(time.duration_s(half), MIN_STEP_S) for half in halves]
    checks = np.linspace(run.start, run.stop - 1, RELEASE_CHECKS, dtype=int)
    return bool(
        distances.sum() > MIN_ROLL_M + trajectory.travel_noise_m
        and late < MAX_SPEED_UP * early
        and (early - late) / (time.duration_s(run) / 2) < MAX_BRAKING_M_S2
        and time.share(context.seen, run) > MIN_SEEN_SHARE
        and np.mean([context.is_released(sample) for sample in checks]) > MIN_RELEASED_SHARE
    )
