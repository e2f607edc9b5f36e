"""Circling, as in stirring and wiping: a path that keeps bending one way, as seen from above."""

import numpy as np
from scipy.ndimage import median_filter

from affkg.ingest.geometry.arrays import Floats, Mask
from affkg.ingest.motion.context import ObjectContext
from affkg.ingest.motion.timing import fill_gaps
from affkg.ingest.motion.trajectories import MAX_HESITATION_S, Trajectory
from affkg.ingest.runs import runs

MIN_TURNS, MIN_DIAMETER_M = 1.0, 0.012
"""Circling takes more than so many full turns, wider than this beyond the noise."""
MIN_STEPS = 6
"""A polygon with fewer sides cannot be told from a zigzag."""
BEND_TURNS = 0.02, 0.4
"""A step bends if it turns by a share of a full turn in this range. Less is straight, and more a reversal."""
MIN_STEP_M, STEP_NOISES = 0.002, 0.5
"""A step shorter than this, plus this share of the noise, points anywhere."""
SMOOTHING_STEPS = 3
"""A median over so many bends removes one outlier, however far apart in time they are."""
MAX_CONTACT_GAP_S = 2.0
"""A thin tool may not show in the hand for this long."""


def find_circling(context: ObjectContext, moving: Mask) -> Mask:
    """Return the samples in which an object circles, given those in which it is moved by hand.

    A thin tool shows poorly, so the hand's path counts too while it has the tool.
    """
    trajectory, time = context.trajectory, context.trajectory.time
    circling = _circles(trajectory, trajectory.path[:, :2], moving)
    for name, touches in context.relations.by_subject(trajectory.name, "C").items():
        path = np.full((len(moving), 2), np.nan)
        held = time.runs_with(fill_gaps(touches, time.seconds, MAX_CONTACT_GAP_S), moving)
        for sample in np.flatnonzero(held).tolist():
            if hand := context.people.hands.get(sample, {}).get(name):
                path[sample] = hand.points[:, :2].mean(axis=0)
        circling |= _circles(trajectory, path, ~np.isnan(path[:, 0]))
    return circling


def _circles(trajectory: Trajectory, path: Floats, valid: Mask) -> Mask:
    """Return the valid samples in which a path (samples, 2), the object's or a hand's, goes round."""
    time, noise_m, circling = trajectory.time, trajectory.noise_m, np.zeros_like(valid)
    for run in (run for run in runs(valid, time.segments) if run.stop - run.start >= MIN_STEPS):
        steps = np.nan_to_num(np.diff(path[run], axis=0, prepend=path[time.with_origin(run)][:1])) @ [1, 1j]
        turns = np.angle(steps * np.conj(np.roll(steps, 1))) / (2 * np.pi)
        usable = (np.abs(turns) < BEND_TURNS[1]) & (np.abs(steps) > MIN_STEP_M + STEP_NOISES * noise_m)
        for direction in (1, -1):
            bends = (median_filter(direction * turns, SMOOTHING_STEPS) > BEND_TURNS[0]) & usable
            for arc in runs(fill_gaps(bends, time.seconds[run], MAX_HESITATION_S)):
                is_wide = np.ptp(path[run][arc], axis=0).min() > MIN_DIAMETER_M + noise_m
                circling[run][arc] |= is_wide and direction * turns[arc][bends[arc]].sum() > MIN_TURNS
    return circling
