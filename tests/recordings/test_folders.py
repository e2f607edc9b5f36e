"""Folders as people save them."""

import json
from dataclasses import replace

import numpy as np
import pytest

from affkg.errors import RecordingError
from affkg.ingest.recordings import ReadOptions, find_recordings, open_recording
from simulator.recordings.scene import CAMERA, assert_same, clip, real
from simulator.recordings.writers import WRITERS, cam_k, save, write_bop, write_folder, write_tum

NAMES = [
    ("Color/{}.PNG", "Depth/{}.PNG"),
    ("images/img_{:03}.png", "depths/depth_{}.png"),
    ("color_images/cam2_{}.bmp", "depth_images/d16_{}.tiff"),
    ("colour/frame {}.ppm", "aligned_depth_to_color/frame {}.pgm"),
    ("color_{}.png", "depth_{}.png"),
    ("{:04}_rgb.png", "{:04}_depth.npy"),
    ("frame-{:06}.color.png", "frame-{:06}.depth.png"),
    ("frame{:06}.png", "depth{:06}.png"),
    ("{}.jpg", "{}.png"),
    ("{}.png", "{}.npy"),
    ("{}.png", "depth/{}.png"),
    ("rgb/{ns}.png", "depth/{ns}.png"),
    ("_Color_{s:.6f}.png", "_Depth_{s:.6f}.png"),
]


@pytest.mark.parametrize(("color", "depth"), NAMES)
def test_names_and_stray_files(tmp_path, color, depth):
    write_folder(tmp_path, clip(12), color, depth)
    for folder in {(tmp_path / name).parent for name in (color, depth)}:
        for stray in ("Thumbs.db", "._0.png", "notes.txt", "preview.png", "3 (copy).png", "3_mask.png"):
            save(folder / stray, b"stray")
    recording = open_recording(tmp_path)

    assert_same(recording, clip(12), 3 if color.endswith("jpg") else 0)
    fps = recording.clock and recording.clock.fps
    assert fps == (pytest.approx(10) if "s" in color.partition("{")[2] else None)
    assert find_recordings(tmp_path) == [tmp_path]


def test_aligned_depth_is_preferred_and_pictures_of_depth_are_not_taken(tmp_path):
    write_folder(tmp_path, clip(), depth="depth_aligned/{}.png")
    for index, (_, color, depth) in enumerate(clip()):
        save(tmp_path / f"depth/{index}.png", depth + 9)
        save(tmp_path / f"depth_colormap/{index}.png", 255 - color)
    assert_same(open_recording(tmp_path), clip())


def test_a_missing_file_shifts_no_later_pair(tmp_path):
    (write_folder(tmp_path, clip()) / "depth/2.png").unlink()
    recording, kept = open_recording(tmp_path, ReadOptions(fps=10)), [0, 1, 3, 4, 5]
    assert_same(
        recording,
        replace(clip(), colors=[clip().colors[n] for n in kept], depths=[clip().depths[n] for n in kept]),
    )
    assert recording.warnings == ["1 of 6 colour and 0 of 5 depth images have no partner."]


def test_no_rate_is_made_up(tmp_path):
    save(tmp_path / "truth.json", '{"fps": 10}')
    recording = open_recording(write_folder(tmp_path, clip()))
    with pytest.raises(RecordingError, match="--fps"):
        recording.require_clock()


def test_missing_or_broken_intrinsics_name_the_flag_that_then_works(tmp_path):
    file = write_folder(tmp_path, clip()) / "cam_K.txt"
    for spoil in (lambda: file.write_text("1 2 3"), file.unlink):
        spoil()
        with pytest.raises(RecordingError, match="--intrinsics"):
            open_recording(tmp_path)
        assert open_recording(tmp_path, ReadOptions(intrinsics="150 151 81.25 58.5")).camera == CAMERA


def test_intrinsics_that_cannot_be_these_images_are_refused(tmp_path):
    save(write_folder(tmp_path, clip()) / "cam_K.txt", cam_k(CAMERA.resized(320, 240)))
    with pytest.raises(RecordingError, match="do not suit 160x120"):
        open_recording(tmp_path)
    save(tmp_path / "K.txt", cam_k(CAMERA))
    with pytest.raises(RecordingError, match="different intrinsics"):
        open_recording(tmp_path)


def test_intrinsics_that_state_another_size_are_scaled(tmp_path):
    file = save(tmp_path / "large.json", json.dumps(vars(CAMERA.resized(320, 240))))
    recording = open_recording(write_folder(tmp_path / "a", clip()), ReadOptions(intrinsics=str(file)))
    assert recording.camera == CAMERA
    assert "scaled" in recording.warnings[0]


@pytest.mark.parametrize(
    ("name", "convert", "words"),
    [
        ("{}.png", lambda depth: (depth // 16).astype(np.uint8), "8-bit"),
        ("{}.npy", lambda depth: depth.astype(np.float32), r"median depth is 1\d{3} m.*--depth-scale"),
        ("{}.npy", lambda depth: np.array([depth, depth]), "not a depth image"),
        ("{}.npy", lambda depth: depth.astype(object), "unreadable"),
        ("{}.png", lambda depth: depth * 0, "no readings"),
        ("{}.png", lambda depth: depth[:, :120], "no calibration to align"),
    ],
)
def test_unusable_depth_is_refused(tmp_path, name, convert, words):
    with pytest.raises(RecordingError, match=words):
        open_recording(write_folder(tmp_path, clip(), depth=f"depth/{name}", convert=convert))


@pytest.mark.parametrize("scale", [0.00025, 4000])
def test_depth_scale_either_way_round(tmp_path, scale):
    write_folder(tmp_path, clip(), convert=lambda depth: depth * 4)
    assert_same(open_recording(tmp_path, ReadOptions(depth_scale=scale)), clip())


def test_a_tum_sequence_is_known_by_its_name(tmp_path):
    pairs = clip(2, CAMERA.resized(640, 480))
    folder = write_tum(tmp_path / "rgbd_dataset_freiburg2_desk", pairs)
    (folder / "cam_K.txt").unlink()
    recording = open_recording(folder)
    assert (recording.camera.fx, recording.camera.cy, recording.warnings) == (520.9, 249.7, [])
    assert_same(recording, pairs)
    with pytest.raises(RecordingError, match="--intrinsics"):
        open_recording(folder.rename(tmp_path / "mine"))


def test_bop_has_a_depth_scale_for_each_image(tmp_path):
    file = write_bop(tmp_path, clip()) / "scene_camera.json"
    cameras = json.loads(file.read_text())
    cameras["3"]["depth_scale"] = 1.0
    save(file, json.dumps(cameras))
    save(tmp_path / "depth/000003.png", clip().depths[3])
    assert_same(open_recording(tmp_path), clip())


def test_a_folder_of_recordings_gives_them_all_and_the_broken_ones(tmp_path):
    (tmp_path / "day").mkdir()
    kinds = {"color_test": "folder-png", "day/take2": "ros1", "day/take10": "ros2-mcap", "depth_test": "tum"}
    expected = [WRITERS[kind](tmp_path / name, clip(2)) for name, kind in kinds.items()]
    expected.append(save(tmp_path / "empty.bag", b""))
    for stray in ("notes.txt", "overlay.mp4", "activity.json", ".hidden/a.bag"):
        save(tmp_path / stray, b"stray")
    save(tmp_path / "color.png", clip().colors[0])
    save(tmp_path / "depth.png", clip().depths[0])
    (tmp_path / "day/loop").symlink_to(tmp_path)
    assert find_recordings(tmp_path) == expected


@pytest.mark.parametrize(
    ("name", "count", "width", "fx"),
    [
        ("bin", 40, 640, 574.05),
        ("pour", 54, 1280, 608.02),
        ("roll", 27, 640, 524.0),
        ("pencil-boxes", 30, 640, 457.11),
    ],
)
def test_real_clips(name, count, width, fx):
    recording = open_recording(real(f"clips/{name}"))
    assert (recording.frame_count, recording.camera.width) == (count, width)
    assert recording.camera.fx == pytest.approx(fx, abs=0.01)
