"""Falls, and the flights of things that are thrown."""

import numpy as np

from affkg.ingest.geometry.arrays import Mask
from affkg.ingest.motion.context import ObjectContext
from affkg.ingest.motion.timing import MIN_STEP_S
from affkg.ingest.runs import runs

GRAVITY_M_S2 = 9.8
DESCENT_M_S = 0.1
"""An object that sinks faster than this is going down, and not wavering."""
MIN_FALL_M, MIN_FALL_M_S = 0.04, 0.6
"""The least drop of a fall, beyond the noise, and the speed that it reaches: that after falling 2 cm."""
MIN_VISIBILITY = 0.5
"""The centre of an object jumps as a hand hides it, so this share must show at some time in a fall."""
LANDING_S = 0.25
"""A hand may swing a thing down as fast as it would fall, but is then on it this soon after the bottom."""
MIN_SIGHTINGS, SETTLING_S = 3, 0.7
"""A fall is seen in so many samples, or else the object lies somewhere this soon after landing."""
FALL_TIME_MARGIN_S = 0.35
"""What takes this much longer than a free fall from that height is held. It allows for sampling."""
MIN_FLIGHT_M, MIN_FLIGHT_M_S = 0.1, 0.5
"""The least horizontal distance and speed of a fall that is a flight."""
AIRBORNE_M_S2 = -4
"""What accelerates downwards faster than this has left the hand, even if it seems touched."""


def find_falls(context: ObjectContext, moving: Mask) -> tuple[Mask, Mask]:
    """Return the samples in which an object falls, and those in which it flies, among those of `moving`."""
    trajectory, time = context.trajectory, context.trajectory.time
    falling, flying = np.zeros_like(moving), np.zeros_like(moving)
    climb, ground_speed = trajectory.velocity[:, 2], np.linalg.norm(trajectory.velocity[:, :2], axis=1)
    acceleration = np.diff(climb) / time.steps_s
    for run in runs(moving & (climb < -DESCENT_M_S)):
        if not _is_free_fall(context, run):
            continue
        # The release and the impact lie between samples, so each takes one more.
        falling[time.window(run, MIN_STEP_S, MIN_STEP_S)], first = True, run.start
        while (
            first > 1
            and ground_speed[first - 1] > MIN_FLIGHT_M_S
            and (acceleration[first - 2] < AIRBORNE_M_S2 or not context.touched[first - 1])
        ):
            first -= 1
        flight = slice(first, run.stop)
        is_far = np.linalg.norm(trajectory.displacement(flight)) > MIN_FLIGHT_M + trajectory.noise_m
        if is_far and np.median(ground_speed[flight]) > MIN_FLIGHT_M_S:
            flying[time.window(flight, MIN_STEP_S, MIN_STEP_S)] = True
    return falling, flying


def _is_free_fall(context: ObjectContext, descent: slice) -> bool:
    trajectory, time, last = context.trajectory, context.trajectory.time, descent.stop - 1
    drop = trajectory.path[time.with_origin(descent).start, 2] - trajectory.path[last, 2]
    landing = time.window(last, 0, LANDING_S)
    settling = time.window(landing, 0, SETTLING_S)
    return bool(
        trajectory.velocity[descent, 2].min() <= -MIN_FALL_M_S
        and drop >= MIN_FALL_M + trajectory.travel_noise_m
        and trajectory.at(last).has_depth
        and any(trajectory.at(at).visibility >= MIN_VISIBILITY for at in range(descent.start, descent.stop))
        and not context.touched[landing].any()
        and context.is_released(last)
        and (
            context.seen[descent].sum() >= MIN_SIGHTINGS
            or (context.grounded[settling] | context.contained[settling]).any()
        )
        and time.duration_s(descent) <= np.sqrt(2 * drop / GRAVITY_M_S2) + FALL_TIME_MARGIN_S
    )
