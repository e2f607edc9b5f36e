"""Folders that hold several cameras."""

import json

import pytest

from affkg.errors import RecordingError
from affkg.ingest.recordings import ReadOptions, find_recordings, open_recording
from affkg.ingest.recordings.folders.plain import files_above
from simulator.recordings.writers import save
from tests.recordings.marked_frames import INTRINSICS, moments_of, write_pairs, write_stream

LEFT_RIGHT, NUMBERED = ("left", "right"), ("cam0", "cam1")
LAYOUTS = [
    ("{camera}_{stream}/{{}}.png", ("front", "wrist")),
    ("{stream}_{camera}/{{}}.png", LEFT_RIGHT),
    ("{stream}{camera}/{{}}.png", ("1", "2")),
    ("{camera}{stream}/{{}}.png", ("alice", "bob")),
    ("{camera}/{stream}/{{}}.png", NUMBERED),
    ("{camera}/{stream}/{{}}.png", ("836612072676", "840412060917")),
    ("{stream}/{camera}/{{}}.png", NUMBERED),
    ("images/{camera}/{stream}/{{}}.png", ("cam_high", "cam_left_wrist")),
    ("{camera}/{stream}_{{}}.png", LEFT_RIGHT),
    ("{stream}/{camera}_{{}}.png", LEFT_RIGHT),
    ("{stream}/{camera}_{{:04}}.png", NUMBERED),
    ("{stream}/{{:04}}_{camera}.png", ("0", "1")),
    ("{stream}/{camera}.{{:04}}.png", NUMBERED),
    ("{stream}/{camera}_1700000000.{{}}5.png", ("0", "1")),
    ("{camera}_{stream}_{{}}.png", NUMBERED),
    ("{{:03}}_{stream}_{camera}.png", LEFT_RIGHT),
]


def write_camera(folder, pattern, camera, first_moment):
    for stream in ("rgb", "depth"):
        moments = range(first_moment, first_moment + 6)
        write_stream(folder, pattern.format(camera=camera, stream=stream), range(6), moments)


def focal_length(folder, **options):
    return open_recording(folder, ReadOptions(**options)).camera.fx


@pytest.mark.parametrize(("pattern", "cameras"), LAYOUTS)
def test_cameras_are_named_and_never_crossed(tmp_path, pattern, cameras):
    for place, camera in enumerate(cameras):
        write_camera(tmp_path, pattern, camera, 100 * place)
    (tmp_path / pattern.format(camera=cameras[0], stream="depth").format(5)).unlink()
    save(tmp_path / "K.txt", INTRINSICS)

    assert find_recordings(tmp_path, cameras[0]) == [tmp_path]
    with pytest.raises(RecordingError, match=f"'{cameras[0]}', '{cameras[1]}'.*--camera"):
        open_recording(tmp_path)
    for camera, expected in zip(cameras, (range(5), range(100, 106)), strict=True):
        recording = open_recording(tmp_path, ReadOptions(camera=camera))
        assert (recording.source.details["camera"], moments_of(recording)) == (camera, list(expected))


@pytest.mark.parametrize(("color", "depth"), [("front_rgb", "wrist_depth"), ("cam0/rgb", "cam1/depth")])
def test_the_only_depth_is_not_taken_from_another_camera(tmp_path, color, depth):
    write_stream(tmp_path, color + "/{}.png", range(3))
    write_stream(tmp_path, depth + "/{}.png", range(3))
    with pytest.raises(RecordingError, match="another camera's"):
        open_recording(tmp_path, ReadOptions(intrinsics=INTRINSICS))


@pytest.mark.parametrize("depth", ["depth_left", "depth"])
def test_a_camera_without_depth_is_passed_over_by_name(tmp_path, depth):
    for name, first in (("rgb_left", 0), (depth, 0), ("rgb_right", 50)):
        write_stream(tmp_path, name + "/{}.png", range(3), range(first, first + 3))
    recording = open_recording(tmp_path, ReadOptions(intrinsics=INTRINSICS))
    assert moments_of(recording) == [0, 1, 2]
    assert "'right'" in recording.warnings[0]
    with pytest.raises(RecordingError, match="'right' has no depth"):
        open_recording(tmp_path, ReadOptions(intrinsics=INTRINSICS, camera="right"))


@pytest.mark.parametrize("names", [("kinect", "left", "pour_left"), ("d1", "d2"), ("frames/a", "frames/b")])
def test_takes_are_not_cameras(tmp_path, names):
    takes = [write_pairs(tmp_path / name, range(2)) for name in names]
    assert find_recordings(tmp_path) == takes


def lens(fx):
    return {"fx": fx, "fy": 15, "cx": 8, "cy": 6}


CALIBRATIONS = [
    {"calibration.json": json.dumps({"left": lens(14), "right": lens(16)})},
    {
        "calibration.json": json.dumps(
            {"cameras": [{"name": "left"} | lens(14), {"name": "right"} | lens(16)]}
        )
    },
    {"intrinsics.json": '{"K_left": [14, 15, 8, 6], "rightIntrinsics": [16, 15, 8, 6]}'},
    {"intrinsics.yaml": "left: [14, 15, 8, 6]\nright:\n  color: [16, 15, 8, 6]\n  depth: [9, 9, 8, 6]"},
    {"intrinsics.csv": "camera,fx,fy,cx,cy\nleft,14,15,8,6\nright,16,15,8,6"},
    {"calib.txt": "Left camera:\n14 0 8\n0 15 6\n0 0 1\n\nRight camera:\n16 0 8\n0 15 6\n0 0 1"},
    {"calib.conf": "[LEFT_CAM]\nfx=14\nfy=15\ncx=8\ncy=6\n[RIGHT_CAM]\nfx=16\nfy=15\ncx=8\ncy=6"},
    {"left.yaml": "K: [14, 15, 8, 6]", "K.txt": "16 15 8 6", "right.csv": "x,y\n1,2"},
    {"K_left.txt": "14 15 8 6", "K_right.txt": "16 15 8 6"},
    {"intrinsics.txt": "14 15 8 6", "right_intrinsics.txt": "16 15 8 6"},
    {"calib/left.txt": "14 15 8 6", "calib/right.txt": "16 15 8 6"},
    {"rgb_left/K.txt": "14 15 8 6", "rgb_right/K.txt": "16 15 8 6", "K.txt": "9 9 8 6"},
]


@pytest.mark.parametrize("files", CALIBRATIONS, ids=lambda files: next(iter(files)))
def test_each_camera_has_its_own_calibration(tmp_path, files):
    for camera in LEFT_RIGHT:
        write_camera(tmp_path, "{stream}_{camera}/{{}}.png", camera, 0)
    paths = [save(tmp_path / name, text) for name, text in files.items()]
    assert [focal_length(tmp_path, camera=camera) for camera in LEFT_RIGHT] == [14, 16]
    if len(paths) == 1:
        given = paths[0].rename(tmp_path / f"given{paths[0].suffix}")
        assert focal_length(tmp_path, camera="right", intrinsics=str(given)) == 16


def test_a_cameras_own_folder_finds_its_part_of_the_calibration_above_it(tmp_path):
    for camera in LEFT_RIGHT:
        write_camera(tmp_path, "{camera}/{stream}/{{}}.png", camera, 0)
    file = save(tmp_path / "calibration.json", json.dumps({"left": lens(14), "right": lens(16)}))
    assert [focal_length(tmp_path / camera) for camera in LEFT_RIGHT] == [14, 16]
    assert focal_length(tmp_path / "right", intrinsics=str(file)) == 16
    assert files_above(tmp_path / "right") == [file]


def test_the_only_camera_takes_its_part_of_a_calibration(tmp_path):
    write_stream(tmp_path, "rgb_right/{}.png", range(2))
    write_stream(tmp_path, "depth/{}.png", range(2))
    file = save(tmp_path / "calibration.json", json.dumps({"left": lens(14), "right": lens(16)}))
    assert focal_length(tmp_path) == 16

    (tmp_path / "rgb_right").rename(tmp_path / "rgb")
    with pytest.raises(RecordingError, match=r"'left', 'right'.*--camera"):
        open_recording(tmp_path)
    assert focal_length(tmp_path, camera="left") == 14

    (tmp_path / "rgb").rename(tmp_path / "rgb_right")
    save(file, json.dumps({"left": lens(14)}))
    with pytest.raises(RecordingError, match="no camera 'right'"):
        open_recording(tmp_path)
