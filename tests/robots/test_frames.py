import array
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pytest

import affkg
from affkg.errors import RecordingError
from affkg.ingest.metadata import video_of
from affkg.ingest.recordings import open_recording
from simulator.recordings.scene import CAMERA, assert_same, clip, matrix
from simulator.recordings.writers import write_folder
from tests.robots.messages import camera_info, image

NUMBERS = (CAMERA.fx, CAMERA.fy, CAMERA.cx, CAMERA.cy)
COLOR, DEPTH = clip().colors[0], clip().depths[0]


@pytest.mark.parametrize("intrinsics", [NUMBERS, matrix(CAMERA), matrix(CAMERA).ravel().tolist()])
def test_frames_are_the_recording_that_their_files_would_be(intrinsics, tmp_path):
    frames, buffer = affkg.Frames(intrinsics), np.empty_like(COLOR)
    for time_ns, color, depth in clip():
        buffer[:] = color  # as a driver reuses its buffer
        frames.add(buffer, depth, time_ns / 1e9)
    recording = frames.recording()
    assert affkg.inspect(frames, affkg.ReadOptions(start=0.2))["selected_frames"] == 4
    frames.clear()
    assert_same(recording, clip())
    assert (recording.fps, recording.camera) == (10, CAMERA)
    assert recording.sample_digest == open_recording(write_folder(tmp_path, clip())).sample_digest


def test_frames_keep_their_times_their_date_and_an_identity_of_their_own():
    def video(times_s, odd=None):
        frames = affkg.Frames(NUMBERS)
        for index, time_s in enumerate(times_s):
            frames.add(COLOR, DEPTH + (index == odd), time_s)
        return video_of(frames.recording())

    seconds = np.r_[np.arange(8), 600 + np.arange(8)] / 10
    dated, undated = video(1.7e9 + seconds), video(5 + seconds)
    assert (dated.fps, dated.source, dated.times) == (10, None, pytest.approx(seconds, abs=1e-5))
    assert (dated.started, undated.started) == (datetime(2023, 11, 14, 22, 13, 20, tzinfo=UTC), None)
    assert video(1.7e9 + seconds).digest == dated.digest
    others = undated, video(1.8e9 + seconds), video(1.7e9 + 2 * seconds), video(1.7e9 + seconds, odd=1)
    assert len({other.digest for other in (dated, *others)}) == 5


@pytest.mark.parametrize("buffer", [bytes, lambda data: array.array("B", data.tobytes()), np.asarray])
def test_ros_messages_in_each_client_librarys_buffer(buffer):
    frames = affkg.Frames(camera_info(CAMERA))
    for time_ns, color, depth in clip():
        pair = image(color[..., ::-1], "bgr8", time_ns), image(depth.astype("f4") / 1000, "32FC1", time_ns)
        frames.add_messages(*(replace(message, data=buffer(message.data)) for message in pair))
    assert_same(frames.recording(), clip(), depth_error=1e-6)


def test_only_the_last_seconds_are_kept():
    frames = affkg.Frames(NUMBERS, fps=10, last_s=0.25)
    for _, color, depth in clip():
        frames.add(color, depth)
    assert_same(frames.recording(), replace(clip(), colors=clip().colors[3:], depths=clip().depths[3:]))


@pytest.mark.parametrize(
    ("pair", "message"),
    [
        ((COLOR / 255, DEPTH, 2), "uint8, not"),
        ((DEPTH, COLOR, 2), "Colour must be"),
        ((COLOR, DEPTH.astype("u1"), 2), "16 bits"),
        ((COLOR[::2], DEPTH[::2], 2), "size of the last"),
        ((COLOR, DEPTH, 1), "order of time"),
        ((COLOR, DEPTH, 1.7e18), "in seconds"),
        ((COLOR, DEPTH), "no time"),
    ],
)
def test_a_bad_pair_is_refused_and_the_rest_kept(pair, message):
    frames = affkg.Frames(NUMBERS)
    with pytest.raises(RecordingError, match="no frames yet"):
        frames.recording()
    frames.add(COLOR, DEPTH, 1)
    with pytest.raises(RecordingError, match=message):
        frames.add(*pair)
    assert len(frames) == 1


@pytest.mark.parametrize("intrinsics", [(1, 2, 3), None, {"fx": 1}, (0, 0, 0, 0)])
def test_bad_intrinsics_are_refused_at_once(intrinsics):
    with pytest.raises(RecordingError):
        affkg.Frames(intrinsics)
