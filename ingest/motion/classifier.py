"""How one object moves: the relations of the `motion` calculus, for each sample."""

from collections.abc import Mapping

import numpy as np

from affkg.ingest.geometry.arrays import Mask
from affkg.ingest.motion.circling import find_circling
from affkg.ingest.motion.context import ObjectContext
from affkg.ingest.motion.falling import find_falls
from affkg.ingest.motion.rolling import find_rolling, find_sliding
from affkg.ingest.motion.tilt import TILTED_DEGREES, UPRIGHT_DEGREES, measure_tilt, turning_unseen
from affkg.ingest.motion.timing import fill_gaps
from affkg.ingest.motion.trajectories import MIN_TRAVEL_M, Trajectory, extent
from affkg.ingest.motion.wiping import find_wiping
from affkg.ingest.runs import neighbours, runs

MIN_SEEN_SHARE = 0.3
"""A movement that shows for less of its time is the tracker's guess."""
PUSH_OFF_S = 0.3
"""A hand that touched an object this shortly before it moves may have set it off."""
ODOMETRY_DRIFT = 0.5
"""What nobody touches may seem to move by this share of the way that the camera goes."""
MIN_AIRBORNE_S, MIN_RISE_M = 0.5, 0.04
"""What moves so long without falling, and so far above its rest beyond the noise, is in a hand."""
UNATTENDED_S = 5.0
"""What hangs still for longer than this, with no hand seen on it, rests on something that was not found."""


class MotionClassifier:
    """Classifies the motion of an object that travels. `trajectories` has every object's, by id."""

    def __init__(self, context: ObjectContext, trajectories: Mapping[str, Trajectory]) -> None:
        self.context, trajectory, time = context, context.trajectory, context.trajectory.time
        touched, resting_place = context.touched, context.grounded | context.contained
        moving = _moving(context)
        independent = moving & ~_riding(context, trajectories)
        falling, flying = find_falls(context, independent)
        aloft = trajectory.tracked & ~resting_place & ~falling & ~flying
        attended = fill_gaps(touched | moving, time.seconds, UNATTENDED_S)
        handed = touched | _lifted_unseen(context, aloft & independent, resting_place)
        carried = time.runs_with(time.runs_with(aloft & attended, handed), independent)
        # Without depth its distance is a guess, which wanders as if it slid.
        on_ground = independent & context.grounded & trajectory.poses[0].has_depth
        rolling = find_rolling(context, on_ground & ~context.contained)
        at_rest = resting_place & ~moving & trajectory.known
        # A hand may tip what rests. But until it is first left alone, no surer way up is known.
        is_left = np.maximum.accumulate(at_rest & ~touched)
        degrees, tops = measure_tilt(trajectory, at_rest & ~(touched & is_left))
        self.top_centres = tops
        """(samples, 3): where a tilted object's opening is, and otherwise its centre."""
        handled = (carried | touched) & trajectory.tracked
        leaning = handled & (degrees > UPRIGHT_DEGREES)
        unseen = turning_unseen(trajectory, leaning & carried)
        tilted = time.runs_with(leaning, unseen | context.seen & (degrees > TILTED_DEGREES))
        self.hiding_hands = {
            sample: hand.points
            for name, touches in context.relations.by_subject(trajectory.name, "C").items()
            for sample in np.flatnonzero(unseen & touches).tolist()
            if (hand := context.people.hands.get(sample, {}).get(name))
        }
        """By sample, (n, 3) points of the hand behind which a tilted object's opening has vanished."""
        self.masks: dict[str, Mask] = {
            "moving": moving,
            "carried": carried,
            "tilted": tilted,
            "falling": falling,
            "flying": flying,
            "rolling": rolling,
            "sliding": find_sliding(trajectory, on_ground & ~rolling),
            "circling": find_circling(context, independent & handled),
            "wiping": find_wiping(context, independent),
        }
        """The samples in which each relation holds."""


def _lifted_unseen(context: ObjectContext, travels_aloft: Mask, resting: Mask) -> Mask:
    """Return where a hand that was missed must have the object: it rises from a rest, or comes down to one.

    What leaves a container may only be tipped out of it.
    """
    trajectory, time = context.trajectory, context.trajectory.time
    lifted, height = np.zeros_like(resting), trajectory.path[:, 2]
    for run in runs(~resting & trajectory.tracked):
        rests = [height[end] for end in neighbours(run, len(resting)) if resting[end]]
        rises = rests and height[run].max() - min(rests) > MIN_RISE_M + trajectory.travel_noise_m
        is_spilt = run.start > 0 and context.contained[run.start - 1]
        if rises and not is_spilt and time.share(travels_aloft, run) * time.duration_s(run) >= MIN_AIRBORNE_S:
            lifted[run] = travels_aloft[run]
    return lifted


def _moving(context: ObjectContext) -> Mask:
    """Return the movements that show, and that the camera's own does not explain."""
    trajectory, time = context.trajectory, context.trajectory.time
    moving = time.runs_with(trajectory.moving, context.seen, MIN_SEEN_SHARE)
    for run in list(runs(moving)):
        if not context.touched[time.window(run, PUSH_OFF_S, 0)].any():
            whole = time.with_origin(run)
            cameras = [trajectory.at(sample).camera_position for sample in range(whole.start, whole.stop)]
            drift = ODOMETRY_DRIFT * extent(np.array(cameras))
            moving[run] = extent(trajectory.path[whole]) > MIN_TRAVEL_M + drift
    return moving


def _riding(context: ObjectContext, trajectories: Mapping[str, Trajectory]) -> Mask:
    """Return the samples in which it is on or in another object that moves."""
    riding = context.relations.empty_mask()
    for relation in ("Sup", "Cont"):
        for carrier, mask in context.relations.by_subject(context.trajectory.name, relation).items():
            if carrier in trajectories:
                riding |= mask & trajectories[carrier].moving
    return riding
