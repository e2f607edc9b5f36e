"""LeRobot data sets."""

import json
import sys
from dataclasses import replace

import numpy as np
import pytest

from affkg.errors import RecordingError
from affkg.ingest.recordings import ReadOptions, files_of, find_recordings, name_of, open_recording
from simulator.recordings.scene import CAMERA, assert_same, ball_overlap, clip
from simulator.recordings.writers import cam_k, save
from tests.recordings.episode_writers import write_frames, write_lerobot

GIVEN = ReadOptions(intrinsics="150,151,81.25,58.5")
COLOR_ERROR, HALF_A_CODE_M = 3.5, 0.001


def part(start, stop):
    whole = clip(12)
    return replace(whole, colors=whole.colors[start:stop], depths=whole.depths[start:stop])


def change_info(root, change):
    info = json.loads((root / "meta/info.json").read_text())
    change(info)
    save(root / "meta/info.json", json.dumps(info))


@pytest.mark.parametrize("storage", ["video", "image", "array"])
@pytest.mark.parametrize("version", ["v2.1", "v3.0"])
def test_each_episode_is_a_recording_with_its_task(tmp_path, version, storage):
    clips = {"push the ball": part(0, 3), "push it further": part(3, 12)}
    root = write_lerobot(tmp_path / "ball", {task: {"top": c} for task, c in clips.items()}, version, storage)
    calibration = save(root / "meta/cam_K.txt", cam_k(CAMERA))
    paths, digests = find_recordings(tmp_path), set()
    assert paths == find_recordings(root) == [root / "episode_000000", root / "episode_000001"]
    for path, (task, pairs) in zip(paths, clips.items(), strict=True):
        recording = open_recording(path)
        assert_same(recording, pairs, COLOR_ERROR, HALF_A_CODE_M)
        assert (recording.source.task, recording.camera, recording.warnings) == (task, CAMERA, [])
        assert recording.times_ns.tolist() == [index * 10**8 for index in range(len(pairs.colors))]
        assert recording.name == name_of(path) == f"ball-{path.name}"
        for frame in recording.frames([2, 0, 1]):
            assert ball_overlap(frame) > 0.95
            assert np.abs(frame.depth - pairs.depths[frame.index] / 1000).max() <= HALF_A_CODE_M
        assert calibration in files_of(path) and all(file.is_file() for file in files_of(path))
        digests.add(recording.digest)
    assert len(digests) == 2
    assert (files_of(paths[0]) == files_of(paths[1])) == (version == "v3.0")
    with pytest.raises(
        RecordingError, match=r"2 episodes: episode_000000, episode_000001.*ball/episode_000000"
    ):
        open_recording(root)


def test_cameras_are_named_and_chosen(tmp_path):
    clips = {"front": part(0, 3), "wrist": part(6, 9)}
    root = write_lerobot(tmp_path, {"push": clips}, storage="image")
    with pytest.raises(RecordingError, match=r"2 cameras: 'front', 'wrist'.*--camera"):
        open_recording(root, GIVEN)
    for camera, pairs in clips.items():
        assert_same(open_recording(root / "episode_0", replace(GIVEN, camera=camera)), pairs)
    assert_same(open_recording(root, replace(GIVEN, depth_key="wrist_depth")), clips["wrist"])
    with pytest.raises(RecordingError, match="--intrinsics"):
        open_recording(root, ReadOptions(camera="front"))
    for focal, camera in enumerate(clips, 150):
        save(root / f"meta/intrinsics_{camera}.txt", cam_k(replace(CAMERA, fx=focal)))
    assert [open_recording(root, ReadOptions(camera=camera)).camera.fx for camera in clips] == [150, 151]


def test_the_data_sets_own_intrinsics_and_quantisation_are_used(tmp_path):
    root, key = write_lerobot(tmp_path, {"push": {"top": clip(3)}}), "observation.images.top_depth"
    stated = {"video.depth_min": 0, "video.depth_max": 4.095, "video.use_log": False}
    change_info(root, lambda info: info["features"][key]["info"].update(stated))
    lens = {"intrinsics": {"fx": 150, "fy": 151, "cx": 81.25, "cy": 58.5}}
    change_info(root, lambda info: info["features"]["observation.images.top"]["info"].update(lens))
    lossless = {"x265-params": "lossless=1:log-level=none"}
    write_frames(
        root / f"videos/{key}/chunk-000/file-000.mp4", clip(3).depths, "libx265", "gray12le", **lossless
    )
    recording = open_recording(root)
    assert_same(recording, clip(3), COLOR_ERROR, 1e-6)
    assert recording.camera == CAMERA


def test_a_video_that_ends_early_loses_only_those_rows(tmp_path):
    root = write_lerobot(tmp_path, {"push": {"top": clip()}}, "v2.1")
    write_frames(root / "videos/chunk-000/observation.images.top/episode_000000.mp4", clip().colors[:4])
    assert_same(open_recording(root, GIVEN), part(0, 4), COLOR_ERROR, HALF_A_CODE_M)


DEPTH_VIDEO = "videos/observation.images.top_depth/chunk-000/file-000.mp4"
DAMAGE = {
    "8-bit video": lambda root: write_frames(root / DEPTH_VIDEO, clip(3).colors),
    r"file-000\.mp4 is missing": lambda root: (root / DEPTH_VIDEO).unlink(),
    "git lfs pull": lambda root: save(root / DEPTH_VIDEO, "version https://git-lfs.github.com/spec/v1"),
    "parquet is cut short": lambda root: save(root / "data/chunk-000/file-000.parquet", b"PAR1" + bytes(99)),
    "meta/ is not as LeRobot": lambda root: save(root / "meta/info.json", "{"),
    "outside the data set": lambda root: change_info(
        root, lambda info: info.update(data_path="../a.parquet")
    ),
    "no depth.*--tracks": lambda root: change_info(
        root, lambda i: i["features"].pop("observation.images.top_depth")
    ),
}


@pytest.mark.parametrize("cause", DAMAGE)
def test_a_broken_data_set_is_found_and_refused_with_the_cause(tmp_path, cause):
    DAMAGE[cause](write_lerobot(tmp_path / "ball", {"push": {"top": clip(3)}}))
    (path,) = find_recordings(tmp_path)
    assert files_of(path)[0].exists()
    with pytest.raises(RecordingError, match=cause):
        open_recording(path, GIVEN)


def test_without_its_library_the_extra_is_named(tmp_path, monkeypatch):
    root = write_lerobot(tmp_path, {"push": {"top": clip(3)}}, storage="image")
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    assert find_recordings(root) == [root]
    with pytest.raises(RecordingError, match=r"pip install 'affkg\[lerobot\]'"):
        open_recording(root)
