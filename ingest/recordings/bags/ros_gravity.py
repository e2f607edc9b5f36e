"""Which way is up in a ROS bag: from its IMUs, and from tf's level frames (REP 105)."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from affkg.ingest.recordings import gravity
from affkg.ingest.recordings.bags.bag import Bag, ReadMessage, intact_messages
from affkg.ingest.recordings.bags.calibration import TransformTree, frame_of
from affkg.ingest.recordings.bags.imu import imu_up
from affkg.ingest.recordings.gravity import UpDirection

_WORLD_FRAMES = ("map", "odom", "world")
_BASE_FRAMES = ("base_footprint", "base_link")
LEVEL_FRAMES = _WORLD_FRAMES + _BASE_FRAMES
"""In order of preference: a base tilts with its robot."""
_CAMERA_BODY_M = 0.15
"""A frame this near the lens is part of the camera, as is the `base_link` of a driver's own model."""
_CAMERA_BODY_SKEW_DEG = 8.0
"""How far a camera's own frames lie off square to each other: 6 degrees in an Azure Kinect."""
_OAK_PREFIX = "oak"
"""The OAK driver's models give several devices an IMU frame that is a quarter turn off."""


def up_at(bag: Bag, frame: str, arrival_ns: int) -> UpDirection | None:
    """Return up in the colour image's `frame` at a time of arrival, if all that tell it agree."""
    with bag.open() as read_message:
        tree = TransformTree(bag, read_message, arrival_ns)
        if not _is_optical(tree, frame):
            return None
        level = _level_up(tree, frame)
        measured = list(_imu_ups(bag, read_message, tree, frame, arrival_ns, mounted=level is not None))
    return gravity.consensus([*measured, level] if level else measured)


def _is_optical(tree: TransformTree, frame: str) -> bool:
    """Some publishers stamp images with a body frame (x ahead, z up). The Azure Kinect's has no suffix."""
    kinect_depth = frame.removesuffix("rgb_camera_link") + "depth_camera_link"
    return "optical" in frame or kinect_depth in tree.paths(frame)


def bare_name(frame: str) -> str:
    """Return a frame's name without its robot's prefix."""
    return frame.rpartition("/")[2]


def _level_up(tree: TransformTree, frame: str) -> UpDirection | None:
    """Return the z axis of the best level frame that is tied to the camera by a real measurement."""
    trusted: dict[str, UpDirection] = {}
    for level, path in tree.paths(frame).items():  # nearest first, so a base comes before its world
        if bare_name(level) not in LEVEL_FRAMES:
            continue
        pose = tree.along(path)
        up = gravity.from_pose(pose, f"tf {level}")
        passed = [step for step in path[:-1] if bare_name(step) in LEVEL_FRAMES]
        is_world = bare_name(level) in _WORLD_FRAMES
        if not is_world and any(bare_name(step) in _WORLD_FRAMES for step in passed):
            continue  # another robot's base
        on_robot = any(step in trusted and bare_name(step) in _BASE_FRAMES for step in passed)
        bare_world = is_world and not on_robot
        # Visual odometry starts at the camera's pose of some moment, which may precede the bag.
        odometry = bare_world and any(tree.may_translate(*link) for link in pairwise(path))
        if not (odometry or _is_placeholder(up, float(np.linalg.norm(pose[:3, 3])), bare_world)):
            trusted[level] = up
    best = min(trusted, key=lambda level: LEVEL_FRAMES.index(bare_name(level)), default=None)
    return trusted[best] if best else None


def _is_placeholder(up: UpDirection, distance_m: float, bare_world: bool) -> bool:
    """Tell whether a pose is what a transform typed in without measuring would give."""
    axes = [(0, 0, 1)]  # no rotation to the optical frame
    if bare_world:
        axes.append((0, -1, 0))  # none to the camera's link, which on a robot is a real, level mount
    if distance_m < _CAMERA_BODY_M:
        axes += [(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0), (0, 0, -1)]
    return any(gravity.within_angle(up.direction, axis, _CAMERA_BODY_SKEW_DEG) for axis in axes)


def _imu_ups(
    bag: Bag, read_message: ReadMessage, tree: TransformTree, frame: str, arrival_ns: int, mounted: bool
) -> Iterator[UpDirection]:
    """Yield what each IMU says. One beyond a level frame counts only if the camera is `mounted` in one."""
    paths = tree.paths(frame)
    for topic in bag.of_type("Imu"):
        first = next(intact_messages(read_message, topic, topic.around(arrival_ns, gravity.WINDOW_NS)), None)
        path = paths.get(frame_of(first)) if first else None
        if path is None or bare_name(path[-1]).startswith(_OAK_PREFIX):
            continue
        tied = mounted or not any(bare_name(step) in LEVEL_FRAMES for step in path)
        if tied and (up := imu_up(read_message, topic, arrival_ns, tree.along(path[::-1]))):
            yield up
