"""Where an object's centre is and how it is turned, from the side of it that the camera saw."""

import cv2
import numpy as np
from scipy.ndimage import median_filter
from scipy.spatial.transform import Rotation

from affkg.activity import Entity
from affkg.ingest.geometry.arrays import Array, Floats, Mask
from affkg.ingest.metric.placements import Placements
from affkg.ingest.motion.relation_lookup import RelationLookup
from affkg.ingest.motion.sizes import MIN_AREA_SHARE, SIDE_PERCENTILES, is_ball
from affkg.ingest.motion.trajectories import MAX_HESITATION_S, MIN_TRAVEL_M, ObjectPose, Trajectory, extent
from affkg.ingest.runs import runs

FACING_COSINE = 0.25
"""The far end of an axis is hidden if the axis points this well along the line of sight."""
MAX_DRIFT_DEGREES = 30
"""A resting object that seems to lean by less stands level: registration drifts while a hand hides it."""
MIN_VISIBILITY = 0.1
"""An object of which less shows is placed better by the hand or the container that has it."""
JITTER_S = 1.5
"""An object that nobody touches may seem displaced for this long, as when an arm hides a part of it."""


def place_object(
    entity: Entity, trajectory: Trajectory, relations: RelationLookup, to_world: Floats
) -> tuple[Placements, bool]:
    """Return an object's placements, and whether its rotations can be told.

    `to_world` is (samples, 4, 4), from perception's world to the video's.
    """
    resting = relations.any_subject(entity.id, "Sup") & trajectory.known
    touched = relations.any_subject(entity.id, "C")
    indices = trajectory.pose_indices(np.arange(len(resting)))
    reference = _reference_pose(trajectory.poses, indices[resting])
    axes = reference.rotation.T @ _upright_axes(reference.points)
    rotations = np.array([pose.rotation @ axes for pose in trajectory.poses])
    if len(rotations) > 1:
        rotations = _levelled(rotations, np.unique(indices[resting & ~touched]))
    centres = np.array(
        [_centre(*pair, entity.size) for pair in zip(trajectory.poses, rotations, strict=True)]
    )
    is_glimpsed = np.array([pose.visibility < MIN_VISIBILITY for pose in trajectory.poses])[indices]
    is_borne = (touched | relations.any_subject(entity.id, "Cont")) & ~resting
    measured = trajectory.known & relations.seen(entity.id) & ~(is_glimpsed & is_borne)
    placements = Placements.in_world(
        to_world, centres[indices], rotations[indices], measured if measured.any() else trajectory.known
    )
    standing = relations.any_subject(entity.id, "Sup", "surface") & ~touched
    moving = trajectory.moving.copy()
    for run in runs(moving):
        if standing[run].all() and _is_illusion(placements.positions, run, trajectory, entity.size):
            placements.positions[run], moving[run] = placements.positions[max(run.start - 1, 0)], False
    _steady(placements, ~moving & ~touched, trajectory)
    height = entity.size[2] if entity.size else reference.top - reference.bottom
    return placements, reference.has_depth and not is_ball(reference.points, height)


def _reference_pose(poses: list[ObjectPose], resting: Array) -> ObjectPose:
    """Return the first pose that shows most of an object, among those with the indices `resting` if any."""
    candidates = [poses[index] for index in np.unique(resting)] or poses
    areas = np.array([pose.outline.area * pose.has_depth for pose in candidates])
    return candidates[int(np.argmax(areas > MIN_AREA_SHARE * areas.max()))]


def _upright_axes(points: Floats) -> Floats:
    """Return the 3x3 rotation about z that lays x along the length of (n, 3) points."""
    _, (across, along), degrees = cv2.minAreaRect(np.ascontiguousarray(points[:, :2], np.float32))
    return np.asarray(Rotation.from_euler("z", degrees + 90 * (along > across), degrees=True).as_matrix())


def _levelled(rotations: Floats, resting: Array) -> Floats:
    """Return (poses, 3, 3) rotations in which the `resting` poses stand on a face.

    Each correction is spread over the poses since the rest before, in which the error arose.
    """
    if not len(resting):
        return rotations
    corrections, correction = [], Rotation.identity()
    for rotation in rotations[resting]:
        up = correction.inv().apply(rotation[2])
        axis = np.abs(up).argmax()
        if abs(up[axis]) > np.cos(np.radians(MAX_DRIFT_DEGREES)):
            correction *= Rotation.align_vectors(up, np.eye(3)[axis] * np.sign(up[axis]))[0]
        corrections.append(correction.as_rotvec())
    spread = [np.interp(np.arange(len(rotations)), resting, part) for part in np.transpose(corrections)]
    return np.asarray(rotations @ Rotation.from_rotvec(np.transpose(spread)).as_matrix())


def _centre(pose: ObjectPose, rotation: Floats, size: tuple[float, float, float] | None) -> Floats:
    """Return the middle of the box around a pose's points. What that lacks of `size` is on the far side."""
    low, high = np.percentile((pose.points - pose.centre) @ rotation, SIDE_PERCENTILES, axis=0)
    sight = (pose.centre - pose.camera_position) @ rotation
    away = np.clip(sight / np.linalg.norm(sight) / FACING_COSINE, -1, 1)
    lacking = np.maximum(np.subtract(size, high - low), 0) if size else 0
    return np.asarray(pose.centre + rotation @ (low + high + lacking * away) / 2)


def _is_illusion(
    positions: Floats, run: slice, trajectory: Trajectory, size: tuple[float, float, float] | None
) -> bool:
    """Say whether a movement of an untouched object on a surface is only that of the part of it that shows.

    Such a one stays within the object's own length, and gets nowhere, unless the video ends at once.
    """
    way = positions[max(run.start - 1, 0) : run.stop + 1]
    is_brief = trajectory.time.duration_s(run) <= MAX_HESITATION_S and run.stop == len(positions)
    later = np.median(way[len(way) // 2 :], axis=0)
    returns = np.linalg.norm(later - way[0]) < MIN_TRAVEL_M + trajectory.travel_noise_m
    return bool(size and extent(way) < max(size) and (is_brief or returns))


def _steady(placements: Placements, alone: Mask, trajectory: Trajectory) -> None:
    """Take the jitter out of each run of samples in which an object is left `alone`.

    A running median keeps a slow creep. If that goes nowhere, the whole run gets one place.
    """
    time = trajectory.time
    for run in runs(alone & trajectory.tracked, time.segments):
        if not len(shown := run.start + np.flatnonzero(placements.measured[run])):
            continue
        positions, window = placements.positions[shown], time.window(int(shown[0]), 0, JITTER_S)
        middle, half = np.median(positions, axis=0), min(window.stop - window.start, len(shown)) - 1
        steady = median_filter(positions, size=2 * half + 1, mode="mirror", axes=0)
        if np.linalg.norm(steady - middle, axis=1).max() > MIN_TRAVEL_M / 2 + trajectory.noise_m:
            placements.positions[shown] = steady
            continue
        typical = shown[np.linalg.norm(positions - middle, axis=1).argmin()]
        placements.positions[run], placements.rotations[run] = middle, placements.rotations[typical]
    trajectory.release()
