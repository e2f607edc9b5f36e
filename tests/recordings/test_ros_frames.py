"""The robot's frame, from a ROS bag's /tf and /tf_static."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from affkg.errors import RecordingError
from affkg.ingest.metric.world import frame_of_robot
from affkg.ingest.recordings import ReadOptions, open_recording
from simulator.recordings.bag_writers import ros, write_ros1
from tests.recordings.test_ros_gravity import CLIP, LENS, MOUNT, OPTICAL, PLACEHOLDER, drifting, link, write

COUNT = len(list(CLIP))
FRAMES = np.arange(COUNT)
DRIVING = [MOUNT, link("odom", "base_link", 0, drifting), link("map", "odom", 0, (10, 0, 0))]


def on_base(degrees=30):
    pose = np.eye(4)
    pose[:3, :3] = Rotation.from_euler("y", degrees, degrees=True).as_matrix() @ OPTICAL
    pose[:3, 3] = 0.2, 0.015, 1
    return pose


def driven(shift):
    poses = np.tile(on_base(), (COUNT, 1, 1))
    poses[:, :3, 3] += [shift(index) for index in FRAMES]
    return poses


@pytest.mark.parametrize("ros1", [True, False])
def test_the_camera_is_placed_in_any_frame_of_the_tree(tmp_path, ros1):
    bag = write(tmp_path, [*DRIVING, link("map", "table", 0, (0, 2, 0))], ros1=ros1)
    for wanted, (name, shift) in {
        None: ("map", lambda index: np.add(drifting(index), (10, 0, 0))),
        "/odom": ("odom", drifting),
        "base_link": ("base_link", lambda index: (0, 0, 0)),
        "table": ("table", lambda index: np.add(drifting(index), (10, -2, 0))),
    }.items():
        robot = open_recording(bag, ReadOptions(frame=wanted)).robot_frame
        assert robot.name == name
        assert robot.camera_poses(FRAMES) == pytest.approx(driven(shift))


@pytest.mark.parametrize("stamp_offset_s", [0, 1000])
def test_a_slow_link_is_interpolated_by_its_stamps_if_they_are_on_the_images_clock(tmp_path, stamp_offset_s):
    r, late_ns, messages = ros(True), 0 if stamp_offset_s else 200_000_000, []
    for index in (0, 10, COUNT - 1):
        message, time_ns = r.tf("odom", "base_link", np.eye(3), drifting(index)), list(CLIP)[index][0]
        message.transforms[0].header = r.header(time_ns + stamp_offset_s * 10**9, "odom")
        messages.append(("/tf", time_ns + late_ns, message))
    robot = open_recording(write(tmp_path, [MOUNT], extra=messages)).robot_frame
    assert robot.camera_poses(FRAMES) == pytest.approx(driven(drifting), abs=1e-6)


@pytest.mark.parametrize(
    ("wanted", "lens", "message"),
    [
        ("mop", LENS, r"no frame 'mop' \(did you mean 'map'\?\). Give --frame one of map, odom, base_link, "),
        ("dock", LENS, f"No transform leads from the camera's frame '{LENS}' to 'dock'"),
        ("map", "rgb", "do not mention the camera's frame 'rgb', only base_link, "),
    ],
)
def test_a_frame_that_cannot_be_used_is_refused_with_those_there_are(tmp_path, wanted, lens, message):
    bag = write(tmp_path, [*DRIVING, link("garage", "dock")], frame=lens)
    with pytest.raises(RecordingError, match=message):
        open_recording(bag, ReadOptions(frame=wanted))


def test_a_bag_with_no_transforms_has_no_frame(tmp_path):
    bag = write_ros1(tmp_path / "a.bag", ros(True).camera(CLIP))
    assert open_recording(bag).robot_frame is None
    with pytest.raises(RecordingError, match="no transforms for --frame map"):
        open_recording(bag, ReadOptions(frame="map"))


@pytest.mark.parametrize(
    ("links", "lens", "speed", "is_taken"),
    [
        ([MOUNT], LENS, 0, True),
        ([MOUNT], "camera_link", 0, True),
        (DRIVING, LENS, 0.01, True),
        ([MOUNT], LENS, 0.01, False),
        ([PLACEHOLDER], LENS, 0, False),
    ],
)
def test_unasked_a_frame_must_be_level_and_stay_with_the_room(tmp_path, links, lens, speed, is_taken):
    robot = open_recording(write(tmp_path, links, frame=lens)).robot_frame
    perceived = driven(lambda index: (speed * index, 0, 0))
    world = frame_of_robot(robot, FRAMES, perceived, is_chosen=False)
    assert (world is not None) == is_taken
    assert not world or world.to_world[:, :3, :3] == pytest.approx(np.tile(np.eye(3), (COUNT, 1, 1)))
    assert frame_of_robot(robot, FRAMES, perceived, is_chosen=True).name == robot.name
