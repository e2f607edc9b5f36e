import json
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest

from affkg.ingest.read_options import ReadOptions
from affkg.ingest.recordings import open_recording
from benchmarks.scoring import Truth
from simulator.clip import write_clip
from simulator.physics import RATE
from simulator.take import shoot


def simulator(*arguments):
    command = [sys.executable, "-m", "simulator", *map(str, arguments)]
    return subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)


def frames(ranges):
    return [frame for first, last in ranges for frame in range(first, last + 1)]


def test_the_command_writes_a_clip_that_affkg_reads_with_true_boxes_and_masks(tmp_path):
    clip = tmp_path / "clip"
    assert simulator("put-in", "--seed", 1, "--fps", 4, "--size", "320x240", "-o", clip).returncode == 0
    truth, labels = Truth.load(clip), json.loads((clip / "truth.json").read_text())["masks"]
    recording = open_recording(clip, ReadOptions(fps=truth.fps))
    assert (recording.frame_count, recording.camera.width) == (truth.frames, 320)
    for name, label in truth.objects.items():
        for frame, *box in label.track:
            mask = cv2.imread(clip / "masks" / f"{frame:06}.png", cv2.IMREAD_UNCHANGED) == labels[name]
            x, y, width, height = cv2.boundingRect(mask.astype(np.uint8))
            assert box == [x, y, x + width, y + height]
    (contains,) = (fact for fact in truth.facts if fact.relation == "contains")
    assert (truth.objects[contains.subject].concave, truth.objects[contains.object].concave) == (True, False)
    (supports,) = (
        fact for fact in truth.facts if (fact.relation, fact.subject) == ("supports", contains.subject)
    )
    assert not supports.holds
    assert set(frames(contains.holds)) <= set(frames(supports.unsure))


def test_the_command_writes_a_bag_of_any_size(tmp_path):
    assert simulator("nobody", "--fps", 2, "--size", "160x90", "-o", tmp_path / "wide.bag").returncode == 0
    recording = open_recording(tmp_path / "wide.bag")
    assert (recording.frame_count, recording.camera.width, recording.camera.height) == (8, 160, 90)


@pytest.mark.parametrize("fps", [10, 30])
def test_only_frames_within_a_tenth_of_a_second_of_a_change_are_unscored(tmp_path, fps):
    take = shoot("stack", 0)
    write_clip(take, tmp_path, fps, (64, 48))
    facts = Truth.load(tmp_path).facts
    assert any(fact.unsure for fact in facts)
    for fact in facts:
        holds = take.courses[fact.relation, fact.subject, fact.object].holds
        changes = (np.flatnonzero(np.diff(holds)) + 0.5) / RATE
        assert all(abs(changes - frame / fps).min() < 0.1 for frame in frames(fact.unsure))
        assert set(np.flatnonzero(holds[:: RATE // fps])) - set(frames(fact.unsure)) == set(
            frames(fact.holds)
        )


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["juggle"], "Choose from: pick-and-place"),
        (["stack", "--fps", "0"], "from 1 to 120"),
        (["stack", "--seed", "-1"], "whole number from 0"),
        (["stack", "--size", "big"], "WIDTHxHEIGHT"),
    ],
)
def test_bad_arguments_are_explained_and_leave_nothing(tmp_path, arguments, advice):
    result = simulator(*arguments, "-o", tmp_path / "clip")
    assert result.returncode != 0
    assert advice in result.stderr
    assert "Traceback" not in result.stderr
    assert not list(tmp_path.iterdir())


def test_a_folder_in_use_is_left_alone(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    assert "already exists" in simulator("nobody", "-o", tmp_path).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_an_interrupted_clip_leaves_nothing(tmp_path):
    def interrupt(*_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_clip(shoot("nobody", 0), tmp_path / "clip", progress=interrupt)
    assert not list(tmp_path.iterdir())
