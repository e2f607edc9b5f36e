"""What holds an object up at each sample: a surface, a container, a hand or nothing."""

import numpy as np

from affkg.ingest.geometry.arrays import Mask
from affkg.ingest.motion.history import MotionHistory
from affkg.ingest.motion.relation_lookup import RelationLookup
from affkg.ingest.motion.trajectories import Trajectory
from affkg.ingest.runs import neighbours, runs

MIN_LIFT_M, LIFT_NOISES, LIFT_PERCENTILE = 0.01, 1.5, 80
"""An object has not been lifted if, for this percentage of the time, it is within this of the height at which
it rests, plus so many times the noise."""
HELD_SHARE, HELD_S = 0.5, 1.0
"""What is touched for this share of a longer time without support is held, whatever its height: a bottle
that is tipped in the hand has its middle no higher than it stood."""
HAND_REACH_M = 0.045
"""A hand that is farther from an object, beyond the noise, has no hold of it: fingers that do not show."""


class ObjectContext:
    """An object's trajectory, with masks over the samples of how it relates to the rest of the scene."""

    def __init__(self, trajectory: Trajectory, relations: RelationLookup, history: MotionHistory) -> None:
        self.trajectory, self.relations, self.people = trajectory, relations, history.people
        self.seen: Mask = relations.seen(trajectory.name)
        self.touched: Mask = relations.any_subject(trajectory.name, "C", "hand")
        self.contained: Mask = relations.any_subject(trajectory.name, "Cont")
        self.grounded = self._grounded(relations.any_subject(trajectory.name, "Sup"))
        """Supported, or at the height at which it was just before or after."""

    def is_released(self, sample: int) -> bool:
        """Say whether no hand is near enough to have hold of it."""
        distance, _ = self.people.nearest_hand(sample, self.trajectory.at(sample).points)
        return distance > HAND_REACH_M + self.trajectory.noise_m

    def _grounded(self, supported: Mask) -> Mask:
        trajectory, time = self.trajectory, self.trajectory.time
        grounded, height = supported.copy(), trajectory.path[:, 2]
        for run in runs(~supported & ~self.contained & trajectory.tracked):
            if time.share(self.touched, run) > HELD_SHARE and time.duration_s(run) > HELD_S:
                continue
            for end in (end for end in neighbours(run, len(supported)) if supported[end]):
                rise = np.percentile(np.abs(height[run] - height[end]), LIFT_PERCENTILE)
                grounded[run] |= rise < MIN_LIFT_M + LIFT_NOISES * trajectory.noise_m
        return grounded
