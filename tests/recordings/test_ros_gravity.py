"""Which way is up in a ROS bag."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from affkg.ingest.recordings import ReadOptions, open_recording
from simulator.recordings.bag_writers import ros, write_ros1, write_ros2
from simulator.recordings.scene import CAMERA, clip

CLIP = clip(30, CAMERA.resized(32, 24))
LENS, ZERO, HIGH = "camera_color_optical_frame", (0, 0, 0), (0.2, 0, 1.0)
OPTICAL = np.array([[0, 0, 1], [-1, 0, 0], [0, -1, 0]])


def link(parent, child, degrees=0, shift=ZERO):
    """Return a link whose child is pitched down. A function of the pair's index puts it on `/tf`."""
    return parent, child, degrees, shift


def drifting(index):
    return 1 + 0.01 * index, 0.5, 0


def up_of(degrees):
    return np.array([0, -np.cos(np.radians(degrees)), -np.sin(np.radians(degrees))])


def write(folder, links, imu=None, frame=LENS, ros1=True, extra=()):
    r = ros(ros1)
    messages = [("/tf_static", 1, r.tf("camera_link", LENS, OPTICAL, (0, 0.015, 0))), *extra]
    for index, (time_ns, *_) in enumerate(CLIP):
        for parent, child, *pose in links:
            degrees, shift = (part(index) if callable(part) else part for part in pose)
            tf = r.tf(parent, child, Rotation.from_euler("y", degrees, degrees=True).as_matrix(), shift)
            if any(map(callable, pose)):
                messages.append(("/tf", time_ns, tf))
            elif index == 0:
                messages.append(("/tf_static", 1, tf))
        if imu:
            reading = Rotation.from_euler("y", -imu[1], degrees=True).apply([0, 0, 9.81])
            messages.append(("/imu", time_ns, r.imu(time_ns, imu[0], reading)))
    messages = sorted([*messages, *r.camera(CLIP, frame=frame)], key=lambda message: message[1])
    return write_ros1(folder / "a.bag", messages) if ros1 else write_ros2(folder / "a", messages)


MOUNT, PLACEHOLDER = link("base_link", "camera_link", 30, HIGH), link("base_link", "camera_link")
IMU = link("camera_link", "imu", 40)
TREES = {
    "robot": ([MOUNT], None, 30, "tf base_link"),
    "level mount": ([link("/r1/base_link", "camera_link", 0, HIGH)], None, 0, "tf r1/base_link"),
    "robot on a ramp": ([MOUNT, link("odom", "base_link", 10, drifting)], None, 40, "tf odom"),
    "overhead": ([link("world", "camera_link", 90, HIGH)], None, 90, "tf world"),
    "tilt alone": ([link("world", "camera_link", 30)], None, 30, "tf world"),
    "fixed on /tf": ([link("map", "camera_link", 30, lambda index: HIGH)], None, 30, "tf map"),
    "imu": ([IMU], ("imu", 70), 30, "IMU /imu"),
    "imu and placeholder": ([IMU, PLACEHOLDER], ("imu", 70), 30, "IMU /imu"),
    "imu and mount": ([IMU, MOUNT], ("imu", 75), 35, "IMU /imu"),
    "imu on the base": ([MOUNT], ("base_link", 5), 35, "IMU /imu"),
}
SILENT = {
    "camera alone": ([], None),
    "placeholder base": ([PLACEHOLDER], None),
    "placeholder map": ([link("map", "camera_link")], None),
    "raised placeholder": ([link("world", "camera_link", 0, HIGH)], None),
    "placeholder to the lens": ([link("base_link", LENS, 0, HIGH)], None),
    "visual odometry": ([link("map", "odom"), link("odom", "camera_link", 30, drifting)], None),
    "odometry of a placeholder": ([PLACEHOLDER, link("odom", "base_link", 30, drifting)], None),
    "another robot": ([link("map", "camera_link", 30, drifting), link("map", "base_link")], None),
    "broken link": ([link("base_link", "camera_link", 30, (np.nan, 0, 1))], None),
    "imu without tf": ([], ("imu", 70)),
    "imu beyond a placeholder": ([PLACEHOLDER], ("base_link", 0)),
    "imu against mount": ([IMU, MOUNT], ("imu", 160)),
    "oak": ([link("camera_link", "oak_imu_frame")], ("oak_imu_frame", 30)),
}


@pytest.mark.parametrize("ros1", [True, False])
@pytest.mark.parametrize("name", TREES)
def test_trees_that_tell(tmp_path, name, ros1):
    links, imu, degrees, source = TREES[name]
    recording = open_recording(write(tmp_path, links, imu, ros1=ros1))
    assert recording.up == pytest.approx(up_of(degrees), abs=1e-6)
    assert recording.up_source == source


@pytest.mark.parametrize("name", SILENT)
def test_trees_that_do_not(tmp_path, name):
    assert open_recording(write(tmp_path, *SILENT[name])).up is None


def test_images_in_a_body_frame_give_none(tmp_path):
    assert open_recording(write(tmp_path, [MOUNT], frame="camera_link")).up is None


def test_the_kinect_driver_has_an_optical_frame_by_another_name(tmp_path):
    links = [MOUNT, link(LENS, "depth_camera_link"), link("depth_camera_link", "rgb_camera_link")]
    assert open_recording(write(tmp_path, links, frame="rgb_camera_link")).up == pytest.approx(up_of(30))


def test_an_arm_is_read_at_the_start_of_the_selection_however_busy_tf_is(tmp_path):
    links = [link("world", "camera_link", lambda index: 20 + index, HIGH)]
    busy = [("/tf", 2, ros(True).tf("a", "b", np.eye(3), ZERO))] * 2100
    recording = open_recording(write(tmp_path, links, extra=busy), ReadOptions(start=2.5))
    assert recording.up == pytest.approx(up_of(45))


def test_damaged_messages_are_passed_over(tmp_path):
    r, (time_ns, *_) = ros(True), next(iter(CLIP))
    damaged = [
        ("/imu", time_ns, r.imu(time_ns, "imu", ZERO), b"junk"),
        ("/tf", time_ns, r.tf("map", "base_link", np.eye(3), HIGH), b"junk"),
    ]
    assert open_recording(write(tmp_path, [MOUNT], extra=damaged)).up == pytest.approx(up_of(30))
