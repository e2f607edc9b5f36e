"""Wiping: a hand rubs a tool to and fro on something flat, whether that is level or a wall."""

import numpy as np

from affkg.ingest.geometry.arrays import Array, Floats, Mask, subsample
from affkg.ingest.geometry.planes import Plane
from affkg.ingest.motion.circling import MAX_CONTACT_GAP_S
from affkg.ingest.motion.context import ObjectContext
from affkg.ingest.motion.people import HandPoints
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
PLANE_M, MIN_PLANE_SHARE = 0.01, 0.4
"""This share of what is around the hand lies so near the plane, beyond the noise. The rest may be the arm."""
_PLANE_POINTS, _PLANE_TRIALS = 600, 60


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
    plane = _plane(np.vstack([hand.surroundings for hand in hands.values()]), trajectory.noise_m)
    if plane is None:
        return []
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
    gaps = np.array([np.abs(plane.height(trajectory.at(sample).points)).min() for sample in shown])
    return not len(gaps) or bool(np.mean(gaps < TOOL_GAP_M + trajectory.noise_m) > MIN_SHARE)


def _plane(points: Floats, noise_m: float) -> Plane | None:
    """Return the plane that much of (n, 3) points lie in, by RANSAC with a fixed seed."""
    points = subsample(points, _PLANE_POINTS).astype(float)
    if len(points) < _PLANE_TRIALS:
        return None
    first, second, third = np.random.default_rng(0).choice(points, (3, _PLANE_TRIALS))
    normals = np.cross(second - first, third - first)
    limits = (PLANE_M + noise_m) * np.linalg.norm(normals, axis=1, keepdims=True)
    votes = np.abs(normals @ points.T - np.einsum("ij,ij->i", normals, first)[:, None]) < limits
    best = votes.sum(axis=1).argmax()
    return Plane.through(points[votes[best]], normals[best]) if votes[best].mean() > MIN_PLANE_SHARE else None
