"""Stray Scanner, Record3D, and any video beside depth images."""

import json
import shutil
from dataclasses import replace

import liblzfse
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from affkg.errors import RecordingError
from affkg.ingest.recordings import ReadOptions, find_recordings, open_recording
from simulator.recordings.scene import CAMERA, assert_same, ball_overlap, clip
from simulator.recordings.writers import cam_k, save
from tests.recordings.episode_writers import write_frames, write_record3d, write_stray

SECONDS = np.array([0, 0.1, 0.2, 0.3, 1.5, 1.6])
COLOR_ERROR = 3.5
ARKIT = Rotation.from_euler("x", -30, degrees=True)
"""A phone that looks along the world's -z, 30 degrees downwards."""
UP = (0, -(3**0.5) / 2, -0.5)
POSITIONS = [[0.01 * index, 1.2, 0] for index in range(6)]
STRAY_POSES = [[*place, *(ARKIT * Rotation.from_quat([1, 0, 0, 0])).as_quat()] for place in POSITIONS]
RECORD3D_POSES = [[*ARKIT.as_quat(), *place] for place in POSITIONS]


def assert_times_and_poses(recording):
    assert recording.times_ns / 1e9 == pytest.approx(SECONDS)
    assert (recording.camera, recording.up) == (CAMERA, pytest.approx(UP))
    for frame, (x, y, z) in zip(recording.frames(), POSITIONS, strict=True):
        assert frame.pose @ [0, 0, 2, 1] == pytest.approx([x, y - 1, z - 3**0.5, 1])
        assert ball_overlap(frame) > 0.9


def test_stray_scanner_keeps_its_hidden_first_frame_with_its_own_depth(tmp_path):
    folder = write_stray(tmp_path / "71de12f9", clip(), 5000 + SECONDS, STRAY_POSES)
    assert open_recording(folder / "rgb.mp4", ReadOptions(depth_optional=True)).frame_count == 5
    recording = open_recording(folder)
    assert_same(recording, clip(), COLOR_ERROR)
    assert_times_and_poses(recording)
    assert (find_recordings(tmp_path), recording.warnings) == ([folder], [])
    with pytest.raises(RecordingError, match="Give the folder"):
        open_recording(folder / "rgb.mp4")


def test_stray_scanner_with_small_missing_and_doubtful_depth(tmp_path):
    folder = write_stray(tmp_path, clip(), SECONDS, [["nan"] * 7] * 6, depth_step=2)
    (folder / "depth/000002.png").unlink()
    save(folder / "confidence/000000.png", np.repeat(np.uint8([0, 1]), 30 * 80).reshape(60, 80))
    recording = open_recording(folder)
    first, *others = recording.frames()
    assert (first.depth[:60].any(), first.depth[60:].all(), first.pose, recording.up) == (
        False,
        True,
        None,
        None,
    )
    assert min(map(ball_overlap, others)) > 0.9
    assert recording.times_ns / 1e9 == pytest.approx(np.delete(SECONDS, 2))


def test_stray_scanner_takes_the_frames_intrinsics_and_survives_a_cut_line(tmp_path):
    odometry = write_stray(tmp_path, clip(), SECONDS, STRAY_POSES) / "odometry.csv"
    header, *lines = odometry.read_text().splitlines()
    lines = [f"{line}, {focal}, 151, 80, 60, , " for focal, line in enumerate(lines, 140)]
    header += ", fx, fy, cx, cy, distortion_center_x, distortion_center_y"
    save(odometry, "\n".join([header, *lines[:5], lines[5][:12]]))
    recording = open_recording(tmp_path)
    assert (recording.camera.fx, recording.times_ns / 1e9) == (142, pytest.approx(SECONDS))


@pytest.mark.parametrize("name", ["a.r3d", "unpacked", "exr", "exr.zip"])
def test_record3d_gives_its_pairs_times_and_poses(tmp_path, name):
    fields = {"poses": RECORD3D_POSES, "frameTimestamps": SECONDS.tolist()}
    path = write_record3d(tmp_path / name.removesuffix(".zip"), clip(), "exr" in name, **fields)
    if name.endswith(".zip"):
        shutil.make_archive(path, "zip", tmp_path, path.name)
        shutil.rmtree(path)
    recording = open_recording(tmp_path / name)
    assert_same(recording, clip(), COLOR_ERROR)
    assert_times_and_poses(recording)
    assert (find_recordings(tmp_path), recording.warnings) == ([tmp_path / name], [])


def test_record3d_of_the_front_camera_with_a_lost_and_a_damaged_frame(tmp_path):
    write_record3d(tmp_path, clip(), poses=[[0, 0, 0, 1, 0, 0, 0]] * 6)
    (tmp_path / "rgbd/1.jpg").unlink()
    save(tmp_path / "rgbd/3.depth", (tmp_path / "rgbd/3.depth").read_bytes()[:99])
    save(tmp_path / "rgbd/0.conf", liblzfse.compress(np.repeat(np.uint8([0, 2]), 60 * 160).tobytes()))
    recording = open_recording(tmp_path)
    frames = list(recording.frames())
    assert [frame.time_ns // 10**8 for frame in frames] == [0, 2, 4, 5]
    assert (frames[0].depth[:60].any(), frames[0].depth[60:].all()) == (False, True)
    assert (recording.up, frames[0].pose) == (None, None)


def test_what_record3d_cannot_give_is_named(tmp_path):
    hues = write_frames(tmp_path / "a.mp4", clip().colors)
    save(hues, hues.read_bytes() + json.dumps({"intrinsicMatrix": [1] * 9}).encode())
    cut = write_record3d(tmp_path / "b.r3d", clip())
    save(cut, cut.read_bytes()[:9000])
    folder = save(write_record3d(tmp_path / "c", clip()) / "metadata", "{").parent
    assert find_recordings(tmp_path) == [hues, cut, folder]
    for path, cause in {hues: "hues.*r3d", cut: "cut short", folder: "metadata is not"}.items():
        with pytest.raises(RecordingError, match=cause):
            open_recording(path)


def write_video_folder(folder, pairs, numbers, video="color.mp4", depth="depth", first=0):
    write_frames(folder / video, pairs.colors, g="4")
    for number in numbers:
        save(folder / f"{depth}/{number + first}.png", pairs.depths[number])
    return save(folder / "cam_K.txt", cam_k(CAMERA)).parent


@pytest.mark.parametrize("video", ["color.mp4", "take.mkv", "rgb.avi"])
@pytest.mark.parametrize(
    ("numbers", "first"),
    [(range(12), 1), (range(11), 0), ([0, 1, 5, 6, 11], 700)],
    ids=["all", "short", "gaps"],
)
def test_a_video_beside_depth_images_is_paired_by_number(tmp_path, video, numbers, first):
    folder = write_video_folder(tmp_path / "take", clip(12), numbers, video, first=first)
    recording = open_recording(folder)
    assert (find_recordings(tmp_path), recording.frame_count) == ([folder], len(numbers))
    for frame in recording.frames([4, 0, 3, 1, 2, len(numbers) - 1]):
        assert (frame.time_ns, ball_overlap(frame) > 0.95) == (numbers[frame.index] * 10**8, True)


def test_depth_of_another_length_is_paired_only_by_flag(tmp_path):
    write_video_folder(tmp_path, clip(12), range(4, 9), first=1)
    with pytest.raises(RecordingError, match=r"12 frames and depth/ has 5.*--depth-offset"):
        open_recording(tmp_path)
    assert min(map(ball_overlap, open_recording(tmp_path, ReadOptions(depth_offset=1)).frames())) > 0.95


def test_videos_of_two_cameras_are_not_crossed(tmp_path):
    clips = {"left": clip(), "right": replace(clip(), colors=clip().colors[::-1], depths=clip().depths[::-1])}
    for camera, pairs in clips.items():
        write_video_folder(tmp_path, pairs, range(6), f"{camera}.mp4", f"depth_{camera}")
    with pytest.raises(RecordingError, match="2 cameras"):
        open_recording(tmp_path)
    for camera, pairs in clips.items():
        assert_same(open_recording(tmp_path, ReadOptions(camera=camera)), pairs, COLOR_ERROR)
