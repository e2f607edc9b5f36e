"""One scene in every container."""

from dataclasses import astuple

import numpy as np
import pytest

from affkg.ingest.recordings import ReadOptions, find_recordings, open_recording
from simulator.recordings.scene import CAMERA, assert_same, clip
from simulator.recordings.writers import WRITERS

WITHOUT_TIMES = {"bop", "folder-png", "folder-jpeg", "folder-npy"}


@pytest.fixture(scope="module", params=WRITERS)
def written(request, tmp_path_factory):
    return request.param, WRITERS[request.param](tmp_path_factory.mktemp("clip") / "scene", clip())


def test_every_container_gives_the_same_frames(written):
    name, path = written
    recording = open_recording(path, ReadOptions(fps=10 if name in WITHOUT_TIMES else None))

    assert_same(recording, clip(), 3 if "jpeg" in name else 0, 0.0003 if "32fc1-" in name else 0)
    assert astuple(recording.camera) == pytest.approx(astuple(CAMERA))
    assert recording.fps == pytest.approx(10)
    assert [round(frame.time_ns, -4) for frame in recording.frames()] == [n * 10**8 for n in range(6)]
    assert recording.name == "scene"
    assert len(recording.warnings) == (name == "tum")  # which names its depth unit


def test_every_container_is_found_as_one_recording(written):
    assert find_recordings(written[1]) == [written[1]]


def test_every_container_plays_chosen_frames_at_a_smaller_size(written):
    recording = open_recording(written[1])
    small = list(recording.frames([1, 4], CAMERA.resized(80, 60)))

    assert [frame.index for frame in small] == [1, 4]
    for frame in small:
        color, depth = clip().colors[frame.index], clip().depths[frame.index] / 1000
        assert np.abs(frame.color - color.reshape(60, 2, 80, 2, 3).mean(axis=(1, 3))).mean() < 3
        blocks = depth.reshape(60, 2, 80, 2) - frame.depth[:, None, :, None]
        assert np.abs(blocks).min(axis=(1, 3)).max() < 0.0003  # one of the four readings, never a blend
