"""From pixels to facts, on simulated recordings."""

import json
import re
import shutil
from functools import cache

import cv2
import numpy as np
import pytest

from affkg.ingest.geometry import room
from affkg.ingest.options import ExtractOptions
from affkg.ingest.pipeline import extract
from simulator.clip import write_clip
from simulator.take import shoot
from tests.perception.clips import AT_TEN, bare_table, scored


@pytest.fixture(scope="module")
def simulated(tmp_path_factory):
    """Return the folder of a scene, which is rendered once. A test that changes it takes a copy."""

    @cache
    def folder(scene, seed=0):
        write_clip(shoot(scene, seed), clip := tmp_path_factory.mktemp("simulated") / scene)
        return clip

    return folder


@pytest.mark.parametrize(
    "scene",
    [
        "hand-in-front",
        "nobody",
        *(
            pytest.param(scene, marks=pytest.mark.slow)
            for scene in (
                "stack",
                "throw",
                "behind-container",
                "in-hand",
                "enters-late",
                "floor",
                "held-throughout",
                "two-people",
            )
        ),
    ],
)
@pytest.mark.slow
def test_a_scene_gives_its_facts_and_no_others(simulated, scene):
    result = scored(simulated(scene))
    assert result.faults == []
    assert result.macro_f1 > 0.9


@pytest.mark.parametrize("scene", ["leaves-and-returns", "moving-camera"])
@pytest.mark.slow
def test_fingers_that_are_open_around_a_thing_touch_it_only_a_moment_too_long(simulated, scene):
    result = scored(simulated(scene))
    assert all(re.match(r"invented hand touches tin in [345] frames", fault) for fault in result.faults)
    assert result.macro_f1 > 0.9


@pytest.mark.slow
def test_what_a_carried_container_holds_stays_in_it_untouched(simulated):
    result = scored(simulated("carry-full", 1))
    assert result.faults == []
    assert result.f1["contains"] == 1


@pytest.mark.slow
def test_an_object_with_no_depth_is_followed_and_found_only_once(simulated):
    assert scored(simulated("black-object", 400)).faults == []


@pytest.mark.slow
def test_a_ball_that_a_hand_hides_is_held_until_it_is_in_the_pot(simulated):
    assert scored(simulated("moving-camera", 401)).faults == []


@pytest.mark.slow
def test_a_moving_camera_does_not_make_a_ball_one_with_the_pot_beside_it(simulated):
    assert scored(simulated("moving-camera", 9002)).f1["contains"] > 0.8


@pytest.mark.slow
def test_an_arm_too_near_for_the_sensor_is_no_object(simulated):
    assert scored(simulated("unstack", 501)).faults == []


@pytest.mark.slow
def test_identities_last_from_one_window_to_the_next(simulated, monkeypatch):
    monkeypatch.setattr(room, "WINDOW", 25)
    result = scored(simulated("stack"))
    assert result.faults == []
    assert result.macro_f1 > 0.9


@pytest.mark.slow
def test_the_same_recording_gives_the_same_activity(simulated):
    clip = simulated("put-in")
    assert extract(clip, ExtractOptions(AT_TEN)) == extract(clip, ExtractOptions(AT_TEN))


@pytest.mark.slow
def test_a_card_that_moves_is_an_object_and_a_sticker_is_not(tmp_path):
    def paint(index, color, depth):
        left = 120 + 15 * np.clip(index - 10, 0, 12)
        color[260:320, left : left + 90] = 200, 60, 30
        cv2.circle(color, (500, 150), 30, (30, 30, 200), -1)

    activity = extract(bare_table(tmp_path, 32, paint), ExtractOptions(AT_TEN))
    (card,) = [entity for entity in activity.entities if entity.kind == "object"]
    assert np.allclose(
        [card.track[0], card.track[-1]], [[0, 120, 260, 210, 320], [31, 300, 260, 390, 320]], atol=8
    )
    assert [(e.relation, e.object, e.start_frame, e.end_frame) for e in activity.episodes[:2]] == [
        ("Sup", card.id, 0, 31),
        ("moving", None, pytest.approx(11, abs=1), 22),
    ]


@pytest.mark.slow
def test_an_empty_table_is_one_surface(tmp_path):
    activity = extract(bare_table(tmp_path, 5), ExtractOptions(AT_TEN))
    assert ([entity.kind for entity in activity.entities], activity.episodes) == (["surface"], [])


@pytest.mark.parametrize("blank", [[0, 1], [20, 21], range(1, 45)])
@pytest.mark.slow
def test_frames_with_no_readings_invent_nothing(simulated, tmp_path, blank):
    clip = shutil.copytree(simulated("nobody"), tmp_path / "clip")
    for file in sorted((clip / "depth").iterdir()):
        if int(file.stem) in blank:
            cv2.imwrite(str(file), np.zeros((480, 640), np.uint16))
    activity = extract(clip, ExtractOptions(AT_TEN))
    assert {entity.kind for entity in activity.entities} == {"object", "surface"}


@pytest.mark.slow
def test_a_scene_with_no_surface_is_no_error(tmp_path):
    def wall(index, color, depth):
        depth[:] = np.random.default_rng(index).integers(500, 3000, depth.shape)

    assert extract(bare_table(tmp_path, 3, wall), ExtractOptions(AT_TEN)).episodes == []


@pytest.mark.parametrize("with_hands", [True, False])
def test_the_users_own_masks_give_the_facts(simulated, tmp_path, with_hands):
    clip = simulated("put-in")
    truth = json.loads((clip / "truth.json").read_text())
    masks = shutil.copytree(clip / "masks", tmp_path / "own")
    names = {label: name if name in truth["objects"] else "ignore" for name, label in truth["masks"].items()}
    names |= {label: name for name, label in truth["masks"].items() if with_hands and name.startswith("hand")}
    (masks / "labels.json").write_text(json.dumps({k: names.get(k, "ignore") for k in range(1, 256)}))
    result = scored(clip, masks=masks)
    assert min(result.f1.values()) > 0.8


@pytest.mark.slow
def test_hands_are_found_until_the_window_in_which_the_users_first_show(tmp_path, monkeypatch):
    def arm(index, color, depth):
        depth[200:260, : 80 * index], color[200:260, : 80 * index] = 600, (120, 150, 210)

    monkeypatch.setattr(room, "WINDOW", 5)
    clip, masks = bare_table(tmp_path / "clip", 6, arm), tmp_path / "masks"
    masks.mkdir()
    (masks / "labels.json").write_text(json.dumps({"1": "gripper"}))
    for index in range(6):
        cv2.imwrite(str(masks / f"{index}.png"), np.full((48, 64), index == 5, np.uint8))
    scenes = []
    extract(clip, ExtractOptions(AT_TEN, masks=masks), on_scene=scenes.append)
    shown = [{one.masked.identities[n].id for n in np.unique(one.masked.labels) if n} for one in scenes[4:]]
    assert shown == [{"hand-1", "surface-1"}, {"gripper"}]


@pytest.mark.slow
def test_the_users_own_boxes_give_the_facts(simulated, tmp_path):
    clip = simulated("stack")
    truth = json.loads((clip / "truth.json").read_text())
    rows = [
        f"{frame},{number},{x0},{y0},{x1 - x0},{y1 - y0}"
        for number, label in enumerate(truth["objects"].values(), 1)
        for frame, x0, y0, x1, y1 in label["track"]
    ]
    (tmp_path / "boxes.csv").write_text("\n".join(rows))
    assert min(scored(clip, tracks=tmp_path / "boxes.csv").f1.values()) > 0.8


def test_a_hand_that_holds_what_is_no_entity_is_a_doubt(simulated, tmp_path):
    clip = simulated("held-throughout")
    masks = shutil.copytree(clip / "masks", tmp_path / "own")
    (masks / "labels.json").write_text(json.dumps(dict.fromkeys(range(1, 256), "ignore") | {1: "table"}))
    (doubt,) = extract(clip, ExtractOptions(AT_TEN, masks=masks)).doubts
    assert doubt.startswith("hand-1 seems to hold something from")
