"""Which way is up: the flag, and the formats other than ROS bags."""

import json

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from affkg.batch.ingest_log import _note
from affkg.errors import InputError
from affkg.ingest.metadata import video_of
from affkg.ingest.options import ExtractOptions
from affkg.ingest.recordings import ReadOptions, open_recording
from simulator.recordings.bag_writers import ros, write_ros1
from simulator.recordings.scene import CAMERA, ROTATION, SHIFT, clip, real
from simulator.recordings.writers import WRITERS, save, write_kinect, write_tum
from tests.recordings.test_inspect import inspect

CLIP = clip(30, CAMERA.resized(32, 24))
UP, LATER_UP = np.array([0, -0.8, -0.6]), np.array([0.6, -0.8, 0])
TO_IMU = Rotation.from_rotvec([0.3, -1.1, 0.7]).as_matrix()
ACCEL = "/device_0/sensor_2/Accel_0"


@pytest.mark.parametrize(
    ("given", "up"),
    [
        ("top", (0, -1, 0)),
        ("Bottom", (0, 1, 0)),
        ("left", (-1, 0, 0)),
        ("right", (1, 0, 0)),
        ("camera", (0, 0, -1)),
        ("0, -4, -3", UP),
    ],
)
def test_the_flag_overrides_the_recording(tmp_path, given, up):
    path = write_kinect(tmp_path / "a.mkv", CLIP, [9.81 * LATER_UP] * 30, np.eye(3))
    assert open_recording(path, ReadOptions(up=given)).up == pytest.approx(up)


@pytest.mark.parametrize("given", ["", "sky", "1,2", "1,2,3,4", "0,0,0", "nan,1,0", "inf,0,0", (0, 1, 0)])
def test_a_bad_flag_is_refused(given):
    with pytest.raises(InputError, match=r"--up cannot be .* top, bottom"):
        ReadOptions(up=given)


def test_inspect_shows_the_direction_and_its_source(tmp_path):
    path = WRITERS["ros1"](tmp_path / "a", CLIP)
    for flags, shown in (([], (None, None)), (["--up", "-2,0,0"], ([-1, 0, 0], "--up"))):
        facts = json.loads(inspect(path, "--json", *flags).stdout)
        assert (facts["up"], facts["up_source"]) == shown


def test_the_flag_is_a_setting_only_when_given(tmp_path):
    path = WRITERS["ros1"](tmp_path / "a", CLIP)
    choices = [ExtractOptions(ReadOptions(up=up)) for up in (None, "top", "left")]
    settings = [video_of(open_recording(path), options).settings for options in choices]
    assert [chosen.get("up", "absent") for chosen in settings] == ["absent", "top", "left"]
    assert len({_note(path, options)["id"] for options in choices}) == 3


def sdk_bag(path, reading, group="0", trailer=b""):
    r = ros(True)
    messages = [*r.sdk(CLIP, pose=(ROTATION, SHIFT)), (f"{ACCEL}/tf/{group}", 1, r.transform(TO_IMU, SHIFT))]
    for index, (time_ns, *_) in enumerate(CLIP):
        imu = r.imu(time_ns, "1", TO_IMU @ ROTATION.T @ reading(index))
        messages.append((f"{ACCEL}/imu/data", time_ns, imu, trailer))
    return write_ros1(path / "a.bag", sorted(messages, key=lambda message: message[1]))


def tipping(index):
    return 9.81 * (UP if index < 15 else LATER_UP)


@pytest.mark.parametrize("kind", ["realsense", "kinect"])
@pytest.mark.parametrize(("start", "up"), [(None, UP), (1.5, None), (2.5, LATER_UP)])
def test_an_accelerometer_is_read_at_the_start_of_the_selection(tmp_path, kind, start, up):
    if kind == "kinect":
        path = write_kinect(tmp_path / "a.mkv", CLIP, [TO_IMU @ tipping(n) for n in range(30)], TO_IMU)
    else:
        path = sdk_bag(tmp_path, tipping)
    assert open_recording(path, ReadOptions(start=start)).up == pytest.approx(up, abs=1e-6)


@pytest.mark.parametrize("scale", [0, 1, 15, 1e300, np.nan])
def test_what_is_not_gravity_gives_none(tmp_path, scale):
    assert open_recording(sdk_bag(tmp_path, lambda index: scale * UP)).up is None


@pytest.mark.parametrize("fault", [{"group": "1"}, {"group": "0/lost"}, {"trailer": b"junk"}])
def test_an_uncalibrated_or_damaged_accelerometer_leaves_the_frames(tmp_path, fault):
    recording = open_recording(sdk_bag(tmp_path, tipping, **fault))
    assert (recording.up, len(list(recording.frames()))) == (None, 30)


@pytest.mark.parametrize("rotation", [None, np.zeros(9), "text"])
def test_a_kinect_without_its_imu_calibration_gives_none(tmp_path, rotation):
    assert open_recording(write_kinect(tmp_path / "a.mkv", CLIP, [9.81 * UP] * 30, rotation)).up is None


def test_a_real_kinect_that_looks_up_from_a_desk():
    """The desk in its depth image is level within 0.3 degrees by this direction."""
    recording = open_recording(real("containers/azure_kinect.mkv"))
    assert recording.up == pytest.approx((0.021, -0.962, 0.271), abs=0.002)


DESK = "1.3563 0.6305 1.6380 0.6132 0.5962 -0.3311 -0.3986"
"""The first pose of TUM's freiburg1_xyz, which looks down at a desk."""


@pytest.mark.parametrize(
    ("name", "row", "up"),
    [
        ("freiburg1_xyz", f"1700000000.01 {DESK}", (0.069, -0.884, -0.463)),
        ("freiburg1_xyz", f"1700000001.00 {DESK}", None),
        ("freiburg1_xyz", f"1699999999.00 0 0 0 0 0 0 1\n1700000000.01 {DESK}", None),
        ("freiburg1_xyz", "1700000000.01 1 2 x", None),
        ("freiburg1_xyz", "1700000000.01 1 2 3 0 0 0 0", None),
        ("freiburg1_xyz", "", None),
        ("living_room", f"1700000000.01 {DESK}", None),
    ],
)
def test_tum_ground_truth(tmp_path, name, row, up):
    folder = write_tum(tmp_path / name, clip())
    save(folder / "groundtruth.txt", f"# timestamp tx ty tz qx qy qz qw\n{row}\n")
    assert open_recording(folder).up == pytest.approx(up, abs=1e-3)
