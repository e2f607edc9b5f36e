"""Wiping: a hand rubs a tool to and fro on something flat, whether that is level or a wall."""

import numpy as np

from affkg.ingest.geometry.arrays import Array, Mask
from affkg.ingest.geometry.planes import Plane
from affkg.ingest.motion.circling import MAX_CONTACT_GAP_S
from affkg.ingest.motion.context import ObjectContext
from affkg.ingest.motion.flatness import dominant_plane
from affkg.ingest.motion.people import SURROUNDING_POINTS, HandPoints
from affkg.ingest.motion.strokes import turning_points
from affkg.ingest.motion.timing import fill_gaps
from affkg.ingest.runs import runs

MIN_STROKE_M, MAX_STROKE_S, MIN_REVERSALS = 0.05, 2.0, 3
"""Wiping turns back so often, after strokes longer than this beyond the noise, and no slower than this."""
STROKE_DEGREES = 0, 45, 90, 135
"""Strokes are looked for along these directions of the plane."""
HAND_GAP_M = 0.12
"""The middle of a hand that presses a tool to a plane is within this of it."""
TOOL_GAP_M = 0.02
"""The tool itself is within this, beyond the noise."""
MIN_SHARE = 0.6
"""It is so near for this share of its sightings, and stays still in no more than the rest of the time."""
MIN_PLANE_SHARE = 0.3
"""The plane fills this share of the picture around the hand. A forearm or a long tool fills less."""


def find_wiping(context: ObjectContext, moving: Mask) -> Mask:
    """Return the samples in which an object wipes, given those in which it moves.

    A hand hides most of a sponge, so the strokes are the hand's.
    """
    trajectory, relations, time = context.trajectory, context.relations, context.trajectory.time
    wiping = relations.empty_mask()
    if relations.entities[trajectory.name].convexity == "concave":
        return wiping
    for name, touches in relations.by_subject(trajectory.name, "C").items():
        held = fill_gaps(touches, time.seconds, MAX_CONTACT_GAP_S) & ~context.contained
        for run in runs(held, time.segments):
            hands = {
                sample: hand
                for sample in range(run.start, run.stop)
                if (hand := context.people.hands.get(sample, {}).get(name))
            }
            if len(hands) > MIN_REVERSALS + 1 and moving[run].any():
                for rubbing in _rubbings(context, hands):
                    is_still = trajectory.known & context.seen & ~moving
                    wiping[rubbing] |= time.share(~is_still, rubbing) > MIN_SHARE
    return wiping


def _rubbings(context: ObjectContext, hands: dict[int, HandPoints]) -> list[slice]:
    """Return the runs in which a hand, given by sample, goes to and fro with the tool on a plane."""
    trajectory, samples = context.trajectory, np.array(list(hands))
    centres = np.array([np.median(hand.points, axis=0) for hand in hands.values()], float)
    fit = dominant_plane(np.vstack([hand.surroundings for hand in hands.values()]), trajectory.noise_m)
    if fit is None or fit[1].sum() < MIN_PLANE_SHARE * SURROUNDING_POINTS * len(hands):
        return []
    plane = fit[0]
    across = np.linalg.svd(plane.normal[None])[2][1:]
    is_near = np.abs(plane.height(centres)) < HAND_GAP_M + trajectory.noise_m
    found = []
    for near in runs(is_near):
        for angle in np.radians(STROKE_DEGREES):
            along = centres[near] @ ([np.cos(angle), np.sin(angle)] @ across)
            turns = samples[near][turning_points(along, MIN_STROKE_M + trajectory.noise_m)][1:-1]
            for quick in _split(turns, np.diff(trajectory.time.seconds[turns]) > MAX_STROKE_S):
                if len(quick) >= MIN_REVERSALS and _lies_on(
                    context, plane, run := slice(quick[0], quick[-1] + 1)
                ):
                    found.append(run)
    return found


def _split(turns: Array, is_slow: Mask) -> list[Array]:
    return np.split(turns, np.flatnonzero(is_slow) + 1)


def _lies_on(context: ObjectContext, plane: Plane, run: slice) -> bool:
    """Say whether the tool is on a plane during a run, as far as it shows."""
    trajectory = context.trajectory
    shown = np.flatnonzero((trajectory.known & context.seen)[run]) + run.start
    poses = (pose for pose in map(trajectory.at, shown) if not pose.is_glimpsed)
    gaps = np.array([np.abs(plane.height(pose.points)).min() for pose in poses])
    return not len(gaps) or bool(np.mean(gaps < TOOL_GAP_M + trajectory.travel_noise_m) > MIN_SHARE)
