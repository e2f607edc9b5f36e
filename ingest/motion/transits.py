"""The `transit` calculus: an object that travels is above another, or comes to cover it."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from affkg.ingest.geometry.arrays import Array, Mask
from affkg.ingest.motion.classifier import MotionClassifier
from affkg.ingest.motion.context import ObjectContext
from affkg.ingest.motion.trajectories import ObjectPose, Trajectory
from affkg.ingest.runs import runs

MAX_APART_M = 0.6
"""No object is so wide that it is above another whose centre is farther aside."""
ABOVE_ASIDE_M = 0.025
"""How far beside another object's outline something is still above it, beyond the noise."""
ABOVE_RANGE_M = -0.02, 0.4
"""From the other's top: a spout may dip into it, and nobody pours from higher."""

MIN_STAY_S = 0.25
"""An object that stops for a shorter time has not been set down."""
COVER_ASIDE_M = 0.1
"""A cover's centre is within this of the outline of what it covers."""
UNCOVERED_S = 1.5
"""What is covered shows within this time before the cover is set down, or after it is lifted."""
CLEAR_VIEW_PARTS = 3
"""Its pose is taken at the end of the first of so many parts of those views, before the cover hides any."""
MAX_MOVING_SHARE, MAX_TOUCHED_SHARE = 0.5, 0.7
"""What moves or is touched for more of that time is being put in, and not covered."""
MAX_SEEN_SHARE = 0.7
"""What shows for more of the cover's stay is not under it."""
MIN_ENCLOSED_SHARE, ENCLOSED_BELOW_M = 0.7, 0.02
"""A cover's outline has this share of a thing's points, whose bottom is at most this far above its own."""
RIM_BAND_M = 0.01
"""A container's rim is its points this near to its top."""
LID_GAP_M, LID_ASIDE_M, MIN_CLOSED_SHARE = 0.025, 0.008, 0.85
"""A lid's bottom is this near to the rim's height, and its outline this near to this share of the rim."""


def find_transits(
    motion: MotionClassifier, trajectories: Mapping[str, Trajectory]
) -> dict[tuple[str, str], Mask]:
    """Return the samples in which the object is above or covers others, by relation and the other's id."""
    trajectory, relations, masks = motion.context.trajectory, motion.context.relations, motion.masks
    transits: dict[tuple[str, str], Mask] = defaultdict(relations.empty_mask)
    aloft = np.flatnonzero((masks["carried"] | masks["falling"] | masks["tilted"]) & trajectory.known)
    still = runs(trajectory.known & ~trajectory.moving & ~masks["carried"], trajectory.relocations())
    stays = [stay for stay in still if trajectory.time.duration_s(stay) > MIN_STAY_S]
    middles = np.array([_middle(stay) for stay in stays], int)
    period = trajectory.time.window(trajectory.lifetime, UNCOVERED_S, UNCOVERED_S)
    for name, other in trajectories.items():
        if other is trajectory or not (
            _overlap(period, other.lifetime) or _overlap(period, relations.in_view[name])
        ):
            continue
        for sample in aloft[_is_near(trajectory, other, aloft) & other.known[aloft]]:
            upper, lower = trajectory.at(sample), other.at(sample)
            is_tilted = masks["tilted"][sample]
            point = motion.top_centres[sample] if is_tilted else np.r_[upper.centre[:2], upper.bottom]
            points = motion.hiding_hands.get(int(sample), point[None])
            if (
                ABOVE_RANGE_M[0] < np.median(points[:, 2]) - lower.top < ABOVE_RANGE_M[1]
                and lower.outline.distance(points).min() < ABOVE_ASIDE_M + other.noise_m
            ):
                transits["above", name][sample] = True
        for index in np.flatnonzero(_is_near(trajectory, other, middles)):
            if _covers(motion.context, stays[index], other):
                transits["covers", name][stays[index]] = True
    return transits


def _middle(run: slice) -> int:
    return int(run.start + run.stop) // 2


def _overlap(one: slice, other: slice) -> bool:
    return bool(one.start < other.stop and other.start < one.stop)


def _is_near(trajectory: Trajectory, other: Trajectory, samples: Array) -> Mask:
    apart = trajectory.path[samples, :2] - other.centres[other.pose_indices(samples), :2]
    return np.asarray(np.linalg.norm(apart, axis=1) < MAX_APART_M)


def _covers(cover: ObjectContext, stay: slice, other: Trajectory) -> bool:
    """Say whether an object covers another during a stay, going by how the stay begins or ends."""
    time, relations, upper = other.time, cover.relations, cover.trajectory.at(_middle(stay))
    if other.at(_middle(stay)).outline.distance(upper.centre) > COVER_ASIDE_M or not cover.seen[stay].any():
        return False
    seen, touched = relations.seen(other.name), relations.any_subject(other.name, "C", "hand")
    is_hidden = (
        time.share(seen, stay) < MAX_SEEN_SHARE or relations.any_subject(other.name, "Cont")[stay].any()
    )
    is_open, is_hollow = (
        relations.entities[one.name].convexity == "concave" for one in (other, cover.trajectory)
    )
    arrival, departure = time.window(stay.start, UNCOVERED_S, 0), time.window(stay.stop - 1, 0, UNCOVERED_S)
    for window, order in ((arrival, 1), (departure, -1)):
        views = (np.flatnonzero(seen[window]) + window.start)[::order]
        if (
            not len(views)
            or not cover.trajectory.moving[window].any()
            or time.share(other.moving, window) > MAX_MOVING_SHARE
            or time.share(touched, window) > MAX_TOUCHED_SHARE
        ):
            continue
        lower = other.at(views[len(views) // CLEAR_VIEW_PARTS])
        if is_hidden and _encloses(upper, lower, other.noise_m):
            return True
        if is_open and not is_hollow and _is_lid(upper, lower, other.noise_m):
            return True
    return False


def _encloses(upper: ObjectPose, lower: ObjectPose, noise_m: float) -> bool:
    """Two solids cannot be in one place, so the larger is hollow."""
    return bool(
        lower.outline.area < upper.outline.area
        and np.mean(upper.outline.distance(lower.points) < noise_m) > MIN_ENCLOSED_SHARE
        and lower.top < upper.top + noise_m
        and upper.bottom < (lower.bottom + lower.top) / 2 + noise_m
        and lower.bottom < upper.bottom + ENCLOSED_BELOW_M + noise_m
    )


def _is_lid(upper: ObjectPose, lower: ObjectPose, noise_m: float) -> bool:
    points = lower.points
    rim = points[points[:, 2] > lower.top - RIM_BAND_M]
    return bool(
        abs(upper.bottom - lower.top) < LID_GAP_M + noise_m
        and upper.top > lower.top - noise_m
        and np.mean(upper.outline.distance(rim) < LID_ASIDE_M + noise_m) > MIN_CLOSED_SHARE
    )
