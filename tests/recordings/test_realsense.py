"""The RealSense SDK's own files, and its layout with other lenses and units."""

import json
import re

import cv2
import numpy as np
import pytest

from affkg.errors import RecordingError
from affkg.ingest.frames import Camera
from affkg.ingest.recordings import open_recording
from simulator.recordings import scene
from simulator.recordings.bag_writers import ros, write_ros1
from simulator.recordings.scene import Clip, assert_same, ball_overlap, clip, real
from simulator.recordings.writers import write_sdk_db3

SDK_FILES = {"sdk2.56_lz4.bag": 20, "sdk2.56_killed.bag": 39, "sdk2.58_zstd.db3": 20, "sdk2.59_png.db3": 20}


@pytest.mark.parametrize("name", SDK_FILES)
def test_aligned_depth_matches_the_true_scene(name):
    truth = json.loads(real("containers/sdk_truth.json").read_text())
    turn, shift = (np.array(truth["depth_to_colour"][key]) for key in "Rt")
    camera = Camera(*(truth["colour"][key] for key in ("width", "height", "fx", "fy", "ppx", "ppy")))
    normal = turn @ [0.1, 0, 1]
    recording = open_recording(real(f"containers/{name}"))

    assert (recording.frame_count, recording.fps) == (SDK_FILES[name], pytest.approx(30))
    assert all(ball_overlap(frame) >= 0.95 for frame in recording.frames())
    for frame in recording.frames([0] if "killed" in name else [0, 9, 19]):
        centre = turn @ truth["scene"]["sphere_centres_m"][frame.index] + shift
        color, depth = scene.trace(camera, centre, 0.1, (*normal, 1.5 + normal @ shift))
        ball = (color[..., 0] > 130).astype(np.uint8)
        wall = cv2.erode(1 - ball, np.ones((5, 5))).astype(bool) & (frame.depth > 0)
        error = np.abs(frame.depth - depth)
        assert wall.mean() > 0.9
        assert error[wall].max() < 0.002
        assert np.median(error[ball > 0]) < 0.002


def test_a_depth_unit_of_a_quarter_millimetre_puts_the_wall_at_one_and_a_half_metres():
    (frame,) = open_recording(real("containers/sdk2.56_lz4.bag")).frames([0])
    assert np.median(frame.depth) == pytest.approx(1.5, abs=0.02)


def test_a_killed_recorder_gives_its_pairs_and_a_warning_and_is_unchanged(caplog):
    path = real("containers/sdk2.56_killed.bag")
    before = path.read_bytes()
    assert len(list(open_recording(path).frames())) == 39
    assert "cut short" in caplog.text
    assert path.read_bytes() == before


def test_a_bag_whose_connections_lack_their_topic_gives_its_one_unaligned_pair():
    recording = open_recording(real("containers/d435_2018.bag"))
    (frame,) = recording.frames()
    assert recording.camera.fx == pytest.approx(613.2, abs=0.1)
    assert recording.source.depth_lens.camera.fx == pytest.approx(390, abs=1)
    assert (frame.depth > 0).mean() > 0.95
    assert "1 of 2 depth images have no partner" in " ".join(recording.warnings)


def test_the_sdk_bag_of_a_clip_equals_its_folder():
    bag, folder = open_recording(real("clips/bin.bag")), open_recording(real("clips/bin"))
    assert (bag.frame_count, bag.fps) == (40, 10)
    for one, other in zip(bag.frames(), folder.frames(), strict=True):
        assert np.abs(one.color.astype(int) - other.color).max() <= 2
        assert np.abs(one.depth - other.depth).max() < 1e-6


@pytest.mark.parametrize("option", [True, False], ids=["option", "trailer"])
def test_any_depth_unit(tmp_path, option):
    path = write_ros1(tmp_path / "a.db3", ros(True).sdk(clip(), 0.0001, option))
    assert_same(open_recording(path), clip())


def test_no_depth_unit_means_millimetres_with_a_warning(tmp_path):
    messages = (m for m in ros(True).sdk(clip()) if "Units" not in m[0])
    recording = open_recording(write_ros1(tmp_path / "a.bag", messages))
    assert_same(recording, clip())
    assert "--depth-scale" in recording.warnings[0]


@pytest.mark.parametrize(
    ("distortion", "straightened"),
    [
        ((-0.055, 0.065, -0.001, 0.001, -0.02), False),
        ((-0.25, 0.08, 0.004, -0.003, 0.0), True),
    ],
)
def test_distorted_lenses_line_up(tmp_path, distortion, straightened):
    camera, depth_camera = scene.CAMERA.resized(320, 240), scene.DEPTH_CAMERA.resized(636, 360)
    depth_distortion = (0.2, -0.05, 0.002, 0.001, 0.01)
    color, bent = scene.trace(camera, scene.ball_centre(11), distortion=distortion)
    pair = Clip(camera, [color], [scene.unaligned_depth(11, depth_camera, depth_distortion)])
    lenses = (camera, distortion), (depth_camera, depth_distortion)
    messages = ros(True).sdk(pair, lenses=lenses, pose=(scene.ROTATION, scene.SHIFT))
    recording = open_recording(write_ros1(tmp_path / "a.bag", messages))
    (frame,) = recording.frames()

    assert recording.undistorted == straightened
    assert ball_overlap(frame) > 0.97
    expected = scene.trace(camera, scene.ball_centre(11))[1] if straightened else bent
    assert np.percentile(np.abs(frame.depth - expected)[frame.depth > 0], 90) < 0.001

    def box(image):
        x, y, width, height = cv2.boundingRect((image[..., 0] > 130).astype(np.uint8))
        return x, y, x + width, y + height

    assert recording.recorded_box(box(frame.color)) == pytest.approx(box(color), abs=1)


@pytest.mark.parametrize(
    ("lost", "words"), [("Color", "no colour"), ("Depth_0", "no depth"), ("/tf/", "transform")]
)
def test_a_missing_topic_is_named(tmp_path, lost, words):
    path = write_ros1(tmp_path / "a.bag", (m for m in ros(True).sdk(clip()) if lost not in m[0]))
    with pytest.raises(RecordingError, match=words):
        open_recording(path)


def test_the_cameras_own_timestamps_may_wrap(tmp_path):
    path = write_sdk_db3(tmp_path / "a", clip(12), "plain")
    wrapped = re.sub(rb"timestamp=170000000(0[7-9]|1)", rb"timestamp=000000000\1", path.read_bytes())
    assert wrapped != path.read_bytes()
    path.write_bytes(wrapped)
    recording = open_recording(path)
    assert_same(recording, clip(12))
    assert recording.times_ns.tolist() == [n * 10**8 for n in range(12)]
