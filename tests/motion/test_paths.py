"""Paths, rotations and grips in metres, from scripted scenes and from a simulated bag's pixels."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from affkg import ExtractOptions, ReadOptions, extract
from affkg.activity.paths import positions_at, rotations_at
from affkg.ingest.metric.thinning import path_rows, rotation_rows
from benchmarks.metres import MetricTruth, Scorer
from benchmarks.scoring import Truth
from simulator.clip import write_clip
from simulator.puppets import BLOCK, BOWL, FRAMES, PuppetScript, keyed, play
from simulator.recordings.bag_writers import ros, write_ros2
from simulator.recordings.scene import Clip
from simulator.take import shoot
from tests.motion.scripts import CASES, END, handled

EVERY = np.arange(FRAMES)


def by_id(activity):
    return {entity.id: entity for entity in activity.entities}


def from_start(positions):
    """Return a script's movement in the level frame, whose x is the script's y."""
    return (positions[:, :3] - positions[0, :3])[:, [1, 0, 2]] * (1, -1, 1)


@pytest.mark.parametrize("seed", range(5))
def test_thinned_rows_give_back_every_sample(seed):
    random = np.random.default_rng(seed)
    frames = np.cumsum(random.integers(1, 4, 2000))
    swings = np.sin(frames[:, None] * random.uniform(0.02, 0.3, 3)) * (frames // 500 % 2)[:, None]
    rows = path_rows(frames, 0.1 * swings, 0.003)
    assert np.linalg.norm(positions_at(rows, frames) - 0.1 * swings, axis=1).max() < 0.004
    turns = Rotation.from_rotvec(swings) * Rotation.from_euler("z", frames[:, None] / 20)
    turned = rotations_at(rotation_rows(frames, turns.as_matrix(), 3), frames)
    assert np.degrees((turned * turns.inv()).magnitude()).max() < 4


def test_rows_grow_with_the_movement_and_not_with_the_frames():
    def rows(count):
        frames = np.arange(count)
        positions = np.outer(np.interp(frames, [20, 30, 40], [0, 0.3, 0]), (1, 0, 0))
        return path_rows(frames, positions, 0.003)

    assert [row[:2] for row in rows(100)] == [(0, 0), (20, 0), (30, 0.3), (40, 0)]
    assert len(rows(100_000)) == 4


def test_a_pour_keeps_its_way_and_its_tilt_and_the_bowl_has_one_row():
    script = CASES["pour"][0]
    entities, true = by_id(play(script, paths=True)), script.things["it"][1]
    moved = positions_at(entities["it"].path, EVERY)
    assert moved - moved[0] == pytest.approx(from_start(true), abs=0.012)
    ups = rotations_at(entities["it"].rotations, EVERY).apply((0, 0, 1))
    assert np.degrees(np.arccos(ups[:, 2].clip(-1, 1))) == pytest.approx(true[:, 3], abs=10)
    assert len(entities["other"].path) == len(entities["other"].rotations) == 1


def test_what_is_hidden_in_a_container_goes_with_it():
    carried = keyed((9, 0, 0, 0.04), (20, 0, 0, 0.2), (40, 0.3, 0, 0.2), (50, 0.3, 0, 0.04))
    relations = [("it", "Cont", "other", 0, END), ("hand", "C", "it", 6, 54)]
    script = handled(BOWL, carried, relations, hollow=["it"])
    things = {**script.things, "other": (BLOCK, keyed((0, 0.02, 0, 0.03)))}
    entities = by_id(play(replace(script, things=things, hidden={"other": range(5, FRAMES)}), paths=True))
    moved = positions_at(entities["other"].path, EVERY)
    assert moved - moved[0] == pytest.approx(from_start(carried), abs=0.012)


@pytest.mark.parametrize(("end_m", "most_rows"), [(0, 1), (0.06, 6)])
def test_an_untouched_thing_that_only_seems_to_move_keeps_its_place(end_m, most_rows):
    seeming = keyed((20, 0, 0, 0.04), (23, 0.06, 0, 0.04), (24, 0.06, 0, 0.04), (27, end_m, 0, 0.04))
    script = PuppetScript({"it": (BOWL, seeming)}, [("table", "Sup", "it", 0, END)])
    path = by_id(play(script, paths=True))["it"].path
    assert len(path) <= most_rows
    assert np.linalg.norm(np.subtract(path[-1][1:], path[0][1:])) == pytest.approx(end_m, abs=0.005)


@pytest.mark.slow
def test_a_bag_with_a_moving_camera_is_measured_in_its_map(tmp_path):
    folder, take, fps, lens = tmp_path / "clip", shoot("moving-camera", 3), 5, "color_optical_frame"
    write_clip(take, folder, fps, (320, 240))
    truth, metric = Truth.load(folder), MetricTruth.model_validate_json((folder / "truth.json").read_bytes())
    colors = [cv2.imread(file, cv2.IMREAD_COLOR_RGB) for file in sorted(folder.glob("rgb/*"))]
    depths = [cv2.imread(file, cv2.IMREAD_UNCHANGED) for file in sorted(folder.glob("depth/*"))]
    clip, r = Clip(take.motion(fps).camera(320, 240), colors, depths, fps), ros(False)
    messages = [("/tf_static", 1, r.tf("map", "odom", np.eye(3), (5, -3, 0.7))), *r.camera(clip, frame=lens)]
    for (time_ns, *_), pose in zip(clip, metric.camera, strict=True):
        messages.append(
            ("/tf", time_ns, r.tf("odom", lens, Rotation.from_quat(pose[3:]).as_matrix(), pose[:3]))
        )
    bag = write_ros2(tmp_path / "bag", sorted(messages, key=lambda message: message[1]))

    activity = extract(bag, ExtractOptions(ReadOptions(frame="map"), masks=folder / "masks"))

    assert activity.video.world_frame == "map"
    entities = by_id(activity)
    for name in truth.objects:
        last = np.add(metric.poses[name][-1][:3], (5, -3, 0.7))
        assert entities[name].path[-1][1:] == pytest.approx(last, abs=0.02), name
    assert entities["surface"].path[0][3] == pytest.approx(0.7, abs=0.01)
    assert entities["surface"].normal == pytest.approx((0, 0, 1), abs=0.02)
    errors = Scorer(activity, truth, metric).errors
    assert max(errors["drift of a still object, cm"]) == 0
    assert np.median(errors["object in view, moving, cm"]) < 2
    assert max(errors["grip, cm"]) < 3
