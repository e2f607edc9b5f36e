"""What an activity's video says of its recording: times, date, source, settings and identity."""

import hashlib
import os
import shutil
import time
from contextlib import nullcontext
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from affkg.activity import Video
from affkg.errors import RecordingError
from affkg.ingest.metadata import video_of
from affkg.ingest.options import ExtractOptions
from affkg.ingest.pipeline import extract
from affkg.ingest.recordings import Playback, ReadOptions, describe, open_recording
from affkg.ingest.recordings.lens import Lens
from affkg.ingest.recordings.source import Depth, Source
from affkg.progress import no_progress
from simulator.recordings.scene import CAMERA, clip
from simulator.recordings.writers import WRITERS, write_folder

quick = settings(derandomize=True, deadline=None, max_examples=40)
COLOR, DEPTH = np.zeros((6, 8, 3), np.uint8), np.full((6, 8), 900, np.uint16)
NOON = datetime(2024, 5, 1, 12, tzinfo=UTC)


def source(count, fetch=lambda index, shrink: (COLOR, Depth(DEPTH)), **stated):
    return Source("test", count, lambda: nullcontext(fetch), color_lens=Lens(CAMERA.resized(8, 6)), **stated)


def timed(seconds, options=None, **stated):
    times_ns = np.rint(np.asarray(seconds) * 1e9).astype(np.int64)
    return Playback("a", source(len(seconds), times_ns=times_ns, **stated), options or ReadOptions())


@quick
@given(st.sampled_from([6, 29.97, 30, 90]), st.floats(0, 0.25), st.floats(0, 600), st.integers(0, 2**32))
def test_times_are_true_and_the_rate_usual_through_jitter_drops_pauses_and_cuts(fps, lost, pause_s, seed):
    random = np.random.default_rng(seed)
    slots = np.flatnonzero(random.random(300) >= lost)
    seconds = 77 + (slots + random.uniform(-0.05, 0.05, len(slots))) / fps + (pause_s + 1) * (slots > 100)
    video = video_of(timed(seconds, ReadOptions(start=0.5, every=2)))
    assert video.fps == pytest.approx(fps, rel=0.005)
    assert [*map(video.seconds, range(video.frames))] == pytest.approx(seconds - seconds[0], abs=0.002)


def test_even_frames_need_no_list_of_times():
    video = video_of(timed(np.arange(3000) / 29.97))
    assert (video.fps, video.times) == (29.97, None)


def test_pairs_that_arrive_in_bursts_have_the_cameras_rate():
    assert timed(np.arange(90) // 3 / 10 + np.arange(90) % 3 / 1000).fps == pytest.approx(30, rel=0.03)


def test_a_rate_times_the_frames_that_were_dropped_too():
    recording = Playback("a", source(4, frame_slots=np.array([5, 6, 9, 10])), ReadOptions(fps=10))
    assert video_of(recording).times == [0, 0.1, 0.4, 0.5]


def test_inspect_gives_the_date_the_task_the_camera_and_the_true_duration():
    stated = {"started": NOON, "task": "pour the tea", "details": {"camera": "wrist"}}
    recording = timed([0, 0.1, 0.2, 60.2, 60.3], ReadOptions(camera="wrist"), **stated)
    facts, video = describe(recording), video_of(recording)
    shown = [facts[name] for name in ("fps", "duration_s", "started", "task", "camera")]
    assert shown == [10, 60.4, "2024-05-01T12:00:00+00:00", "pour the tea", "wrist"]
    assert (video.started, video.task) == (NOON, "pour the tea")


def test_no_rate_is_made_up(tmp_path):
    folder = write_folder(tmp_path / "a", clip())
    assert describe(open_recording(folder))["fps"] is None
    for needs_times in (extract, lambda path: open_recording(path, ReadOptions(start=0.2))):
        with pytest.raises(RecordingError, match=rf"^{folder}: .*--fps.*intrinsics\.json"):
            needs_times(folder)
    assert video_of(open_recording(folder, ReadOptions(fps=25))).fps == 25


def test_times_that_no_camera_has_ask_for_the_rate():
    with pytest.raises(RecordingError, match=r"1e\+09 pairs a second.*--fps"):
        video_of(timed(np.arange(5) / 1e9))


@pytest.mark.parametrize("option", ["camera", "color_key", "depth_key", "time_key"])
def test_a_choice_that_the_recording_does_not_offer_is_refused(option):
    with pytest.raises(RecordingError, match=f"Leave out --{option.replace('_', '-')}"):
        timed([0, 1], ReadOptions(**{option: "left"}))


def test_settings_hold_only_what_was_chosen(tmp_path):
    assert video_of(timed([0, 1])).settings == {}
    options = ExtractOptions(ReadOptions(start=0, aligned=True), tracks=tmp_path / "a.csv", first_class=0)
    expected = {"start": 0, "aligned": True, "tracks": "a.csv", "first_class": 0}
    assert video_of(timed([0, 1]), options).settings == expected


def test_the_source_is_absolute_and_any_name_can_be_stored(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name = os.fsdecode(b"caf\xe9")
    write_folder(tmp_path / "a", clip()).rename(name)
    video = video_of(open_recording(name, ReadOptions(fps=10)))
    assert Video.model_validate_json(video.model_dump_json()).source == f"{tmp_path}/caf\\xe9"


@pytest.mark.parametrize("kind", ["ros1-lz4", "ros2-mcap", "folder-png"])
def test_one_pixel_of_one_pair_makes_another_recording_and_options_do_not(kind, tmp_path):
    pairs = clip(12)
    path = WRITERS[kind](tmp_path / "a", pairs)
    recording, copy = open_recording(path), tmp_path / f"copy{path.suffix}"
    (shutil.copytree if path.is_dir() else shutil.copy)(path, copy)
    options = ReadOptions(fps=7, start=0.3, every=2, depth_scale=0.002, intrinsics="99,99,80,60", up="left")
    assert open_recording(copy, options).digest == recording.digest
    for field in ("colors", "depths"):
        images = [image.copy() for image in getattr(pairs, field)]
        images[1][60, 80] += 1
        other = open_recording(WRITERS[kind](tmp_path / field, replace(pairs, **{field: images})))
        assert (other.sample_digest, other.digest != recording.digest) == (recording.sample_digest, True)


def test_the_sample_digest_is_the_one_that_was_released(tmp_path):
    pairs = clip(12)
    sampled = (pairs.colors[index].tobytes() + pairs.depths[index].tobytes() for index in (0, 2, 5, 8, 11))
    expected = hashlib.sha256(b"12" + b"".join(sampled)).hexdigest()
    assert open_recording(write_folder(tmp_path, pairs)).sample_digest == expected


def test_inspect_reads_a_few_pairs_and_a_failure_does_not_wait_for_the_digest():
    asked = []

    def fetch(index, shrink):
        asked.append(index)
        time.sleep(0.001)
        return COLOR, Depth(DEPTH)

    recording = Playback("a", source(100_000, fetch), ReadOptions())
    describe(recording)
    assert len(set(asked)) == 5
    with pytest.raises(KeyboardInterrupt), recording.digesting(no_progress):
        raise KeyboardInterrupt
    assert len(asked) < 5000


def test_the_digest_is_the_same_on_another_thread():
    recording = timed([0, 1, 3])
    with recording.digesting(no_progress):
        assert len(list(recording.frames())) == 3
    assert recording.digest == timed([0, 1, 3]).digest
