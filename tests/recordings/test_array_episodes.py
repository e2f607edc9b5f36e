"""Episodes in HDF5, Zarr and .npz."""

import json
import pickle
import random
import tracemalloc
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import cv2
import h5py
import numpy as np
import pytest

from affkg.errors import RecordingError
from affkg.ingest.recordings import ReadOptions, files_of, find_recordings, name_of, open_recording
from affkg.ingest.recordings.stamp_repair import ascending_times
from simulator.recordings.bag_writers import encoded
from simulator.recordings.scene import CAMERA, assert_same, clip, matrix
from simulator.recordings.writers import cam_k, save
from tests.recordings.episode_writers import STORES, arrays_of, write_store

K = {"intrinsics": matrix(CAMERA)}
SECONDS = np.array([0, 0.1, 0.2, 0.3, 1.5, 1.6])


def part(start, stop):
    whole = clip(12)
    return replace(whole, colors=whole.colors[start:stop], depths=whole.depths[start:stop])


@pytest.mark.parametrize("name", STORES)
def test_an_episode_gives_its_pairs_times_intrinsics_unit_and_task(tmp_path, name):
    arrays = {"rgb": clip().colors, "depth": np.array(clip().depths) * 4, "timestamp": 1.7e9 + SECONDS, **K}
    path = write_store(tmp_path / name, arrays, {"depth_scale": 0.00025, "task": "roll the ball"})
    recording = open_recording(path)
    assert_same(recording, clip())
    assert (recording.camera, recording.source.task, recording.warnings) == (CAMERA, "roll the ball", [])
    assert recording.times_ns / 1e9 == pytest.approx(SECONDS)
    assert recording.source.started == datetime.fromtimestamp(1.7e9, UTC)
    assert find_recordings(tmp_path) == [path]
    assert recording.name == name.partition(".")[0]
    for frame in recording.frames([5, 0, 3, 3, 1]):
        assert np.array_equal(frame.color, clip().colors[frame.index])


LAYOUTS = {
    "channels first": lambda c, d: {"image": c.transpose(0, 3, 1, 2), "depth": d[:, None]},
    "floats to 1": lambda c, d: {"color": c / np.float32(255), "depth": d[..., None] / np.float32(1000)},
    "floats to 255": lambda c, d: {"images": c.astype("f2"), "depths": d.astype(">u2")},
    "bgr": lambda c, d: {"bgr": c[..., ::-1], "depth_mm": d.astype("f4")},
    "alpha": lambda c, d: {"rgba": np.concatenate([c, c[..., :1]], 3), "depth": d.astype("i2")},
    "a trajectory": lambda c, d: {"rgb": c, "depth": d, "trajectory_0": d[:, 0]},
    "no names": lambda c, d: {"arr_0": d, "arr_1": c},
    "with others": lambda c, d: {"rgb": c, "depth": d, "mask": d, "depth_colormap": c, "goal_image": c[:1]},
    "fortran": lambda c, d: {"rgb": c, "depth": np.asfortranarray(d)},
    "png strings": lambda c, d: {
        "rgb": [encoded(x, ".png") for x in c],
        "depth": [encoded(x, ".png") for x in d],
    },
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_arrays_are_found_by_shape_and_name(tmp_path, layout):
    arrays = LAYOUTS[layout](*arrays_of(clip()).values())
    assert_same(open_recording(write_store(tmp_path / "packed.npz", arrays | K)), clip())


def test_aloha_rows_of_padded_jpegs_keep_their_colours(tmp_path):
    rows = [cv2.imencode(".jpg", color)[1] for color in clip().colors]
    lengths = [len(row) for row in rows]
    padded = [np.pad(row, (0, max(lengths) - len(row))) for row in rows]
    arrays = {"observations/images/cam_high": padded, "observations/images_depth/cam_high": clip().depths}
    path = write_store(tmp_path / "episode_0.hdf5", arrays | {"compress_len": [lengths]})
    save(tmp_path / "cam_K.txt", cam_k(CAMERA))
    recording = open_recording(path)
    assert_same(recording, clip(), 2)
    assert (recording.source.details["camera"], recording.clock) == ("cam_high", None)
    assert files_of(path) == [path, tmp_path / "cam_K.txt"]


def test_rows_of_any_length_are_decoded(tmp_path):
    with h5py.File(write_store(tmp_path / "a.h5", K), "a") as file:
        for key, images in arrays_of(clip()).items():
            rows = file.create_dataset(key, (6,), h5py.vlen_dtype(np.uint8))
            for index, image in enumerate(images):
                rows[index] = np.frombuffer(encoded(image, ".png"), np.uint8)
    assert_same(open_recording(tmp_path / "a.h5"), clip())


@pytest.mark.parametrize("name", ["demos.hdf5", "demos.zarr"])
def test_robomimic_gives_a_path_for_each_demonstration(tmp_path, name):
    arrays, attributes = (
        {"mask/train": [1]},
        {"data/env_args": json.dumps({"env_kwargs": {"control_freq": 20}})},
    )
    clips = {"demo_2": part(0, 3), "demo_10": part(3, 7), "retake": part(1, 3)}
    for demo, pairs in clips.items():
        arrays |= arrays_of(pairs, f"data/{demo}/obs/agentview_image", f"data/{demo}/obs/agentview_depth")
        arrays |= arrays_of(
            part(8, 11), f"data/{demo}/next_obs/agentview_image", f"data/{demo}/next_obs/agentview_depth"
        )
        arrays[f"data/{demo}/obs/robot0_eye_in_hand_image"] = part(8, 11).colors
        lenses = {"robot0_eye_in_hand": matrix(CAMERA) * [[2], [2], [1]], "agentview": matrix(CAMERA)}
        info = {camera: {"intrinsics": lens.tolist()} for camera, lens in lenses.items()}
        attributes |= {
            f"data/{demo}/camera_info": json.dumps(info),
            f"data/{demo}/ep_meta": json.dumps({"lang": demo}),
        }
    path = write_store(tmp_path / name, arrays, attributes)
    assert find_recordings(tmp_path) == find_recordings(path) == [path / demo for demo in clips]
    for demo, pairs in clips.items():
        recording = open_recording(path / demo)
        assert_same(recording, pairs)
        assert (recording.camera, recording.fps, recording.source.task) == (CAMERA, 20, demo)
        assert (name_of(path / demo), files_of(path / demo)) == (f"demos-{demo}", [path])
    keys = ReadOptions(color_key="/data/demo_2/obs/agentview_image", depth_key="obs/agentview_depth")
    assert_same(open_recording(path / "data/demo_2", keys), clips["demo_2"])
    with pytest.raises(RecordingError, match=rf"3 episodes: demo_2, demo_10.*{name}/demo_2"):
        open_recording(path)
    with pytest.raises(RecordingError, match="no episode 'demo_3'"):
        open_recording(path / "demo_3")


@pytest.mark.parametrize("name", ["a2.zarr", "a.zarr.zip", "packed.npz"])
def test_episode_ends_cut_the_arrays(tmp_path, name):
    arrays = arrays_of(clip(12), "data/camera0_rgb", "data/camera0_depth")
    arrays |= {"data/timestamp": np.r_[SECONDS[:5], np.arange(7) / 5], "meta/episode_ends": [5, 12, 20]}
    path = write_store(tmp_path / name, arrays | K | {"meta/task": ["push", "pull", "lift"]})
    first, second, unwritten = find_recordings(tmp_path)
    assert_same(open_recording(first), part(0, 5))
    assert_same(recording := open_recording(second), part(5, 12))
    assert (second, recording.fps, recording.source.task) == (path / "episode_1", 5, "pull")
    with pytest.raises(RecordingError, match="rows 12 to 20 of 12"):
        open_recording(unwritten)


@pytest.mark.parametrize(
    "pattern",
    [
        "{camera}_{role}",
        "{role}/{camera}",
        "obs/sensor_data/{camera}/{role}",
        "{role}_{camera}_raw",
        "cams/{camera}/{role}",
    ],
)
@pytest.mark.parametrize("cameras", [("wrist", "front"), ("cam1", "cam11"), ("left", "left_wrist")])
def test_cameras_are_never_crossed(tmp_path, pattern, cameras):
    clips, arrays = dict(zip(cameras, (part(0, 3), part(6, 9)), strict=True)), {}
    for focal, (camera, pairs) in enumerate(clips.items(), 150):
        color, depth, lens, times = (
            pattern.format(camera=camera, role=r) for r in ("rgb", "depth", "intrinsics", "timestamps")
        )
        arrays |= arrays_of(pairs, color, depth) | {
            lens: [focal, 150, 80, 60],
            times: np.arange(3) * 10 / focal,
        }
    path = write_store(tmp_path / "a.npz", arrays)
    with pytest.raises(RecordingError, match=r"2 cameras.*--camera"):
        open_recording(path)
    for focal, (camera, pairs) in enumerate(clips.items(), 150):
        recording = open_recording(path, ReadOptions(camera=camera))
        assert_same(recording, pairs)
        assert (recording.camera.fx, recording.fps) == (focal, pytest.approx(focal / 10))


@pytest.mark.parametrize(
    "keys", [("front_rgb", "wrist_depth"), ("image", "wrist_depth"), ("rgb_0", "depth_1")]
)
def test_another_cameras_depth_is_taken_only_by_flag(tmp_path, keys):
    path = write_store(tmp_path / "a.npz", arrays_of(clip(), *keys) | K)
    with pytest.raises(RecordingError, match="--color-key and --depth-key"):
        open_recording(path)
    assert_same(open_recording(path, ReadOptions(color_key=keys[0], depth_key=keys[1])), clip())


@pytest.mark.parametrize(
    ("key", "stamps"),
    [
        ("t", SECONDS + 812),
        ("timestamps", (SECONDS * 1e3 + 5e4).round().astype(int)),
        ("stamp", 1_700_000_000 * 10**9 + (SECONDS * 1e9).round().astype(int)),
        ("time_us", SECONDS[:, None] * 1e6),
        ("clock", SECONDS.astype("f4")),
    ],
)
def test_timestamps_are_read_in_any_unit(tmp_path, key, stamps):
    path = write_store(tmp_path / "a.npz", arrays_of(clip()) | K | {key: stamps})
    recording = open_recording(path, ReadOptions(time_key="clock" if key == "clock" else None))
    assert recording.times_ns / 1e9 == pytest.approx(SECONDS, abs=1e-6)


@pytest.mark.parametrize("name", ["a.h5", "a.zarr"])
def test_times_and_intrinsics_may_be_attributes(tmp_path, name):
    attributes = {"timestamps": SECONDS.tolist(), "rgb/K": matrix(CAMERA).tolist(), "depth/unit": "0.5 mm"}
    arrays = {"rgb": clip().colors, "depth": np.array(clip().depths) * 2}
    assert_same(recording := open_recording(write_store(tmp_path / name, arrays, attributes)), clip())
    assert (recording.camera, recording.times_ns / 1e9) == (CAMERA, pytest.approx(SECONDS))


def test_frame_numbers_make_no_rate(tmp_path):
    path = write_store(tmp_path / "a.npz", arrays_of(clip()) | K | {"timestamp": np.arange(6)})
    assert open_recording(path).clock is None


def test_streams_with_their_own_times_are_paired_by_them(tmp_path):
    arrays = {"rgb": clip().colors, "depth": clip().depths[2:], **K}
    with pytest.raises(RecordingError, match="6 frames and depth has 4"):
        open_recording(write_store(tmp_path / "a.npz", arrays))
    arrays |= {"rgb_timestamps": SECONDS, "depth_timestamps": SECONDS[2:] + 0.004}
    assert_same(open_recording(write_store(tmp_path / "a.npz", arrays)), part(2, 6))


@pytest.mark.parametrize("seed", range(20))
def test_unset_repeated_and_reset_stamps_keep_the_frames_in_step(seed):
    chance, stamps = random.Random(seed), 1.7e9 + np.arange(30) / 10
    stamps[chance.randrange(20, 28) :] -= 100
    stamps[chance.randrange(8)] = chance.choice([0, np.nan])
    late = chance.randrange(10, 18)
    stamps[late] = stamps[late - 1]
    times_ns, warnings = ascending_times(stamps, None)
    assert (np.diff(times_ns) / 1e9 == pytest.approx(0.1, abs=1e-5), len(warnings)) == (True, 1)


class _Trap:
    """Leaves a file behind if it is unpickled."""

    def __init__(self, mark):
        self.mark = mark

    def __reduce__(self):
        return Path.touch, (self.mark,)


def test_pickled_arrays_are_refused_unread(tmp_path):
    trap, arrays = np.array([_Trap(tmp_path / "mark")] * 6), {"rgb": clip().colors, **K}
    npz, folder = (
        write_store(tmp_path / "a.npz", arrays | {"depth": trap}),
        write_store(tmp_path / "a2.zarr", arrays),
    )
    layout = {"zarr_format": 2, "shape": [6], "chunks": [6], "dtype": "|O", "order": "C", "fill_value": None}
    save(folder / "depth/.zarray", json.dumps(layout | {"compressor": None, "filters": [{"id": "pickle"}]}))
    save(folder / "depth/0", pickle.dumps(trap))
    for path in (npz, folder):
        for options in (ReadOptions(), ReadOptions(depth_key="depth")):
            with pytest.raises(RecordingError, match="depth is pickled"):
                open_recording(path, options)
    assert not (tmp_path / "mark").exists()


@pytest.mark.parametrize("kind", ["external link", "soft link", "virtual", "raw file"])
def test_nothing_outside_an_hdf5_file_is_read(tmp_path, kind):
    depths = np.array(clip().depths)
    other, raw = (
        write_store(tmp_path / "other.h5", {"depth": depths}),
        save(tmp_path / "raw", depths.tobytes()),
    )
    with h5py.File(write_store(tmp_path / "a.h5", {"rgb": clip().colors, **K}), "a") as file:
        if kind == "external link":
            file["depth"] = h5py.ExternalLink(other, "depth")
        elif kind == "soft link":
            file["other"], file["depth"] = h5py.ExternalLink(other, "/"), h5py.SoftLink("/other/depth")
        elif kind == "virtual":
            layout = h5py.VirtualLayout(depths.shape, depths.dtype)
            layout[:] = h5py.VirtualSource(other, "depth", depths.shape)
            file.create_virtual_dataset("depth", layout)
        else:
            file.create_dataset("depth", depths.shape, depths.dtype, external=[(raw, 0, depths.nbytes)])
    with pytest.raises(RecordingError, match=r"depth is (a link|stored in other files)"):
        open_recording(tmp_path / "a.h5")


@pytest.mark.parametrize(
    ("change", "attributes", "cause"),
    [
        ({"depth": np.full((6, 120, 160), 9, "u1")}, {}, "8-bit"),
        ({"depth": np.zeros((6, 7))}, {}, "no depth.*--depth-key"),
        ({"rgb": np.zeros((6, 7))}, {}, "colour images.*--color-key"),
        ({"rgb": np.full((6, 120, 160, 3), -1.7, "f4")}, {}, "normalised"),
        (
            {"depth": np.linspace(0.97, 0.99, 6 * 120 * 160).reshape(6, 120, 160)},
            {"env_args": "{}"},
            "z-buffer",
        ),
        ({"intrinsics": [1]}, {}, "--intrinsics"),
    ],
)
def test_a_refusal_names_the_cause(tmp_path, change, attributes, cause):
    with pytest.raises(RecordingError, match=cause):
        open_recording(write_store(tmp_path / "a.h5", arrays_of(clip()) | K | change, attributes))


def test_rows_that_were_never_written_are_left_out(tmp_path):
    arrays = {key: np.concatenate([rows, 0 * rows[:2]]) for key, rows in arrays_of(clip()).items()}
    recording = open_recording(write_store(tmp_path / "a.zarr", arrays | K))
    assert_same(recording, clip())
    assert "last 2" in recording.warnings[0]


@pytest.mark.parametrize("name", ["a.h5", "a.zarr.zip", "a.npz", "packed.npz"])
def test_damage_gives_a_recording_error_or_frames(tmp_path, name):
    path, chance = write_store(tmp_path / name, arrays_of(clip(3)) | K), random.Random(1)
    content = path.read_bytes()
    save(path, content[: len(content) // 2])
    assert find_recordings(tmp_path) == [path]
    with pytest.raises(RecordingError, match="cut short"):
        open_recording(path)
    for _ in range(15):
        damaged = bytearray(content)
        for place in chance.sample([*range(2000), *range(-400, 0)], 8):
            damaged[place] = chance.randrange(256)
        with suppress(RecordingError):
            assert list(open_recording(save(path, bytes(damaged))).frames())


def test_a_compressed_npz_plays_in_flat_memory(tmp_path):
    peaks = []
    for repeats in (1, 5, 50):  # the first loads the libraries
        arrays = {key: np.concatenate([rows] * repeats) for key, rows in arrays_of(clip()).items()}
        path = write_store(tmp_path / f"packed{repeats}.npz", arrays | K)
        tracemalloc.start()
        assert sum(1 for _ in open_recording(path).frames()) == 6 * repeats
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] - peaks[1] < 2**23 < arrays["rgb"].nbytes / 2
