"""Playing, cutting, pairing and aligning, whatever the format."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from affkg.errors import InputError, RecordingError
from affkg.ingest.recordings import Playback, ReadOptions, open_recording
from affkg.ingest.recordings.align import Aligner
from affkg.ingest.recordings.lens import Lens, rigid
from affkg.ingest.recordings.pairing import pair_by_time
from simulator.recordings.scene import CAMERA, DEPTH_CAMERA, assert_same, clip, matrix, real
from simulator.recordings.writers import WRITERS

quick = settings(derandomize=True, deadline=None, max_examples=40)


@pytest.fixture(scope="module")
def bag(tmp_path_factory):
    return WRITERS["ros1-lz4"](tmp_path_factory.mktemp("bag") / "a", clip(12))


def test_a_consumer_that_keeps_every_frame_gets_them_all_on_every_run():
    recording = open_recording(real("clips/bin.bag"))
    paused = recording.frames()
    kept = [next(paused) for _ in range(35)]
    again = list(recording.frames())  # a whole run passes while the first consumer dawdles
    kept += paused
    assert [frame.index for frame in kept] == list(range(40))
    assert all(
        np.array_equal(a.color, b.color) and np.array_equal(a.depth, b.depth)
        for a, b in zip(kept, again, strict=True)
    )


@pytest.mark.parametrize("kind", ["ros1-lz4", "ros2-sqlite"])
def test_threads_play_one_recording_at_once_and_may_draw_on_frames(tmp_path, kind):
    recording = open_recording(WRITERS[kind](tmp_path / "a", clip()))
    for frame in recording.frames():
        frame.color[:], frame.depth[:] = 0, 0
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda _: assert_same(recording, clip()), range(3)))


def test_a_cut_keeps_the_whole_recordings_numbers_and_times(bag):
    recording = open_recording(bag, ReadOptions(start=0.3, end=0.9, every=3))
    assert (recording.frame_count, recording.fps) == (12, 10)
    assert [(frame.index, frame.time_ns) for frame in recording.frames()] == [
        (n, n * 10**8) for n in (3, 6, 9)
    ]
    assert np.array_equal(next(recording.frames()).color, clip(12).colors[3])
    with pytest.raises(RecordingError, match=r"leave no frame.*1\.10 s"):
        open_recording(bag, ReadOptions(start=30))


def test_fps_replaces_the_recordings_times(bag):
    assert next(open_recording(bag, ReadOptions(fps=2, start=1)).frames()).index == 2


def test_skipped_frames_are_not_decoded(bag):
    source, asked = open_recording(bag).source, []

    class Counting:
        def __enter__(self):
            self.opened = source.open()
            fetch = self.opened.__enter__()
            return lambda index, shrink: asked.append(index) or fetch(index, shrink)

        def __exit__(self, *error):
            self.opened.__exit__(*error)

    recording = Playback("a", replace(source, open=Counting), ReadOptions(every=5))
    asked.clear()
    assert [frame.index for frame in recording.frames()] == asked == [0, 5, 10]


def test_the_digest_follows_the_content_and_not_the_name_or_the_cut(bag, tmp_path):
    digest = open_recording(bag).digest
    assert open_recording(shutil.copy(bag, tmp_path / "b.bag"), ReadOptions(every=2)).digest == digest
    other = replace(clip(12), depths=[*clip(12).depths[:-1], clip(12).depths[0]])
    assert open_recording(WRITERS["ros1-lz4"](tmp_path / "c", other)).digest != digest


@pytest.mark.parametrize(
    "values",
    [
        {"fps": 0},
        {"fps": float("nan")},
        {"depth_scale": -1},
        {"every": 0},
        {"start": -1},
        {"end": 1, "start": 2},
    ],
    ids=str,
)
def test_senseless_options_name_their_flag(values):
    with pytest.raises(InputError, match="--" + next(iter(values)).replace("_", "-")):
        ReadOptions(**values)


@quick
@given(st.floats(-0.5, 0.5), st.integers(0, 2**32))
def test_streams_of_one_rate_pair_fully_at_any_offset(offset, seed):
    jitter = np.random.default_rng(seed).uniform(-0.02, 0.02, (2, 60))
    color, depth = ((np.arange(60) + jitter + [[0], [offset]]) * 1e9 / 30).astype(np.int64)
    colors, depths, _ = pair_by_time(color, depth)
    assert len(colors) >= 59
    assert len(set(depths - colors)) == 1
    assert np.abs(color[colors] - depth[depths]).max() <= 0.6e9 / 30


@quick
@given(
    st.tuples(*[st.floats(-0.08, 0.08)] * 3),
    st.floats(-0.06, 0.06),
    st.sampled_from([80, 160, 480]),
    st.integers(0, 99),
)
def test_aligning_leaves_no_pinhole_and_never_blends(turn, baseline, width, seed):
    rotation, camera = cv2.Rodrigues(np.array(turn))[0], CAMERA.resized(width, width * 3 // 4)
    align = Aligner(Lens(DEPTH_CAMERA), Lens(camera), rigid(rotation, [baseline, 0, 0]))
    depth = np.full((120, 212), 2, np.float32)
    depth[35:85, 80:130] = 1
    aligned = align(depth + np.random.default_rng(seed).normal(0, 0.005, depth.shape).astype(np.float32))

    near, far = np.abs(aligned - 1) < 0.1, np.abs(aligned - 2) < 0.3
    assert (near | far | (aligned == 0)).all()
    assert cv2.connectedComponents((~near).astype(np.uint8), connectivity=4)[0] == 2  # nothing shows through
    x, y, z = rotation @ [0, -0.007, 1] + [baseline, 0, 0]
    centre = np.argwhere(near).mean(axis=0)
    assert centre == pytest.approx(
        [y / z * camera.fy + camera.cy, x / z * camera.fx + camera.cx], abs=width / 80
    )


@quick
@given(st.floats(-0.2, 0.5), st.floats(0, 0.1), st.floats(-0.005, 0.005), st.floats(0, 0.2))
def test_a_lens_agrees_with_opencv_and_its_own_inverse(k1, k2, p, k4):
    lens = Lens(CAMERA, (k1, k2, p, -p / 2, 0.01, k4, 0.0, 0.0))
    x, y = np.random.default_rng(0).uniform(-0.5, 0.5, (2, 50))
    points, still = np.c_[x, y, np.ones(50)], np.zeros(3)
    u, v = cv2.projectPoints(points, still, still, matrix(CAMERA), np.array(lens.distortion))[0][:, 0].T
    assert np.allclose(lens.project(x, y), (u, v), atol=1e-6)
    assert np.allclose(lens.rays(u, v), (x, y), atol=1e-4)
