"""The frame that a video's positions are given in: the robot's, or a level one of the video's own."""

import hashlib
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from affkg.activity import Video
from affkg.ingest.geometry.arrays import UP, Array, Floats
from affkg.ingest.geometry.surfaces import Surface
from affkg.ingest.geometry.view import STEEP_SINE
from affkg.ingest.motion.trajectories import extent
from affkg.ingest.recordings.source import RobotFrame

MAX_TILT_DEGREES = 20
"""A robot's frame is level if its z is this near to the up that perception found, which may be rough."""
MOVED_M = 0.1
"""A camera has moved if a point a metre ahead of it has gone this far."""
_OPTICAL_TO_BODY = np.array([[0.0, 0, 1, 0], [-1, 0, 0, 0], [0, -1, 0, 0], [0, 0, 0, 1]])


class WorldFrame(NamedTuple):
    """A named frame."""

    name: str
    to_world: Floats
    """(samples, 4, 4), from perception's world to this frame."""

    @property
    def tilt_degrees(self) -> float:
        """How far its z usually is from perception's up."""
        return float(np.degrees(np.arccos(np.median(self.to_world[:, 2, 2]).clip(-1, 1))))


def frame_of_robot(robot: RobotFrame, frames: Array, cameras: Floats, is_chosen: bool) -> WorldFrame | None:
    """Return a robot's frame, given the camera's (samples, 4, 4) poses in perception's world.

    Unless the user has chosen it, return None for one that is not level, as a transform that was typed in
    may leave it, or that stays with a camera which moves.
    """
    poses, from_perception = robot.camera_poses(frames), np.linalg.inv(cameras)
    world = WorldFrame(robot.name, poses @ from_perception)
    if world.tilt_degrees > MAX_TILT_DEGREES and not robot.is_optical:
        turned = WorldFrame(robot.name, poses @ _OPTICAL_TO_BODY @ from_perception)
        world = turned if turned.tilt_degrees <= MAX_TILT_DEGREES else world
    is_carried = _travel(cameras) > MOVED_M and _travel(poses) < MOVED_M / 10
    return world if is_chosen or not (is_carried or world.tilt_degrees > MAX_TILT_DEGREES) else None


def _travel(cameras: Floats) -> float:
    return extent(cameras[:, :3, 2] + cameras[:, :3, 3])


def level_frame(video: Video, frames: Array, camera: Floats, surfaces: Iterable[Surface]) -> WorldFrame:
    """Return the frame with z up, x ahead of the camera's first 4x4 pose, and its origin below that.

    z is 0 on the first of the surfaces, or with none at the camera. No other video's frame has its name.
    """
    ahead = camera[:2, 2] if np.linalg.norm(camera[:2, 2]) > STEEP_SINE else -camera[:2, 1]
    x = np.r_[ahead / np.linalg.norm(ahead), 0]
    ground = next((corners(surface)[:, 2].mean() for surface in surfaces), camera[2, 3])
    to_world = np.eye(4)
    to_world[:3, :3] = x, np.cross(UP, x), UP
    to_world[:3, 3] = -to_world[:3, :3] @ np.r_[camera[:2, 3], ground]
    name = "level-" + hashlib.sha256(f"{video.digest} {frames[0]}".encode()).hexdigest()[:8]
    return WorldFrame(name, np.broadcast_to(to_world, (len(frames), 4, 4)))


def corners(surface: Surface) -> Floats:
    """Return the (n, 3) corners of a surface's outline, in perception's world."""
    flat, plane = surface.outline.corners.astype(float), surface.plane
    return np.column_stack([flat, (plane.offset - flat @ plane.normal[:2]) / plane.normal[2]])
