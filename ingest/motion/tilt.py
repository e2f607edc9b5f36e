"""How far an object has tilted from the way that it last stood."""

import numpy as np

from affkg.ingest.geometry.arrays import Floats, Mask
from affkg.ingest.motion.sizes import is_ball
from affkg.ingest.motion.trajectories import Trajectory
from affkg.ingest.runs import runs

TILTED_DEGREES, UPRIGHT_DEGREES = 30, 22
"""An object is tilted if it passes the first, for as long as it is beyond the second. Carrying sways less."""
MIN_UNSEEN_S = 1.0
"""A thing that leans, and then shows too little for so long, has been turned further and not just passed."""
TOP_PERCENTILE = 85
"""An object's top is its points above this percentile of height, as it last stood."""


def turning_unseen(trajectory: Trajectory, leaning: Mask) -> Mask:
    """Return those of the `leaning` samples in which so little shows that its rotation is only a lower bound.

    A bottle that is tipped towards the camera vanishes behind its neck and the hand.
    """
    glimpsed = np.array([pose.is_glimpsed for pose in trajectory.poses])
    unseen = leaning & glimpsed[trajectory.pose_indices(np.arange(len(leaning)))]
    for run in list(runs(unseen)):
        unseen[run] = trajectory.time.duration_s(run) >= MIN_UNSEEN_S
    return np.asarray(unseen)


def measure_tilt(trajectory: Trajectory, at_rest: Mask) -> tuple[Floats, Floats]:
    """Return (samples,) the tilt in degrees, and (samples, 3) the middle of what was the object's top.

    While it is upright, the second is its centre.
    """
    indices = trajectory.pose_indices(np.arange(len(at_rest)))
    resting = set(indices[at_rest].tolist())
    degrees, tops = np.zeros(len(trajectory.poses)), trajectory.centres.copy()
    first = trajectory.poses[min(resting, default=0)]
    if is_ball(first.points, first.top - first.bottom + first.noise_m):
        return degrees[indices], tops[indices]  # Any rotation fits a ball.
    up = first.rotation[2]
    for index, pose in enumerate(trajectory.poses):
        if index in resting:
            up = pose.rotation[2]
        degrees[index] = np.degrees(np.arccos(np.clip(pose.rotation[2] @ up, -1, 1))) * pose.has_depth
        if degrees[index] > UPRIGHT_DEGREES:
            offsets = pose.model - pose.model.mean(axis=0)
            heights = offsets @ up
            top = offsets[heights >= np.percentile(heights, TOP_PERCENTILE)]
            tops[index] += pose.rotation @ top.mean(axis=0)
    return degrees[indices], tops[indices]
