"""One box is enough."""

import json

import pytest

from affkg.activity import Activity
from affkg.errors import InputError
from affkg.ingest.geometry import room
from affkg.ingest.options import ExtractOptions
from affkg.ingest.perception.supplied.tracks import seeded_tracks
from affkg.ingest.pipeline import extract
from affkg.ingest.seeds import Seed
from tests.perception.clips import AT_TEN, bare_table
from tests.supplied.stage import record


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    """A block slides past a sticker, which affkg by itself takes for no object."""

    def paint(index, color, depth):
        left = 100 + 20 * index
        color[260:320, left : left + 70], depth[260:320, left : left + 70] = (200, 60, 30), 720
        color[100:150, 460:520] = 30, 30, 200

    return bare_table(tmp_path_factory.mktemp("table"), 9, paint)


def boxes(activity, name):
    (entity,) = [own for own in activity.entities if own.id == name]
    return {frame: box for frame, *box in entity.track}


def test_a_seed_is_tracked_beside_what_is_found(affkg, table, tmp_path):
    affkg(
        "extract", table, "--fps", 10, "--seed", "4:460,100,520,150=red sticker", "-o", tmp_path / "out.json"
    )
    activity = Activity.load(tmp_path / "out.json")
    assert [own.id for own in activity.entities if own.kind == "object"] == ["red sticker", "object-1"]
    assert boxes(activity, "red sticker") == dict.fromkeys(
        range(9), pytest.approx([460, 100, 520, 150], abs=5)
    )
    assert activity.video.settings["seeds"] == ["4:460,100,520,150=red sticker"]


def test_a_seed_in_a_later_window_reaches_back_and_is_found_only_once(table, monkeypatch):
    monkeypatch.setattr(room, "WINDOW", 5)
    activity = extract(table, ExtractOptions(AT_TEN, seeds=("7:240,260,310,320",)))
    assert [own.id for own in activity.entities if own.kind == "object"] == ["seed-1"]
    assert [box[0] for box in boxes(activity, "seed-1").values()] == pytest.approx(range(100, 280, 20), abs=8)


def test_a_lone_box_of_the_users_tracks_is_followed_both_ways(table, tmp_path):
    (tmp_path / "boxes.json").write_text(
        json.dumps([{"image_id": 5, "track_id": 1, "bbox": [180, 260, 70, 60]}])
    )
    activity = extract(table, ExtractOptions(AT_TEN, tracks=tmp_path / "boxes.json"))
    assert [box[0] for box in boxes(activity, "object-1").values()] == pytest.approx(
        range(100, 280, 20), abs=8
    )


def test_spaces_and_any_name_are_read():
    assert Seed.parse(" 3: 1, 2.5, 30, 40 = a=b, c ") == Seed(3, (1, 2.5, 30, 40), "a=b, c")
    assert Seed.parse("3:30,40=cup") == Seed(3, (30, 40, 30, 40), "cup")


@pytest.mark.parametrize(
    ("seeds", "message"),
    [
        (["1,2,30,40"], "Give FRAME:X0"),
        (["0:1,2,30,40="], "Give FRAME:X0"),
        (["0:50,50,20,20"], "not a width and a height"),
        (["3:1,2,30,40"], "are 0 to 2"),
        (["0:900,2,990,40"], "in pixels of the 160x120"),
        (["0:0.1,0.2,0.5,0.6"], "in pixels of the 160x120"),
        (["0:1,2,30,40=cup", "0:50,2,80,40=cup"], "its own name"),
    ],
)
def test_a_bad_seed_is_refused_with_its_remedy(tmp_path, seeds, message):
    with pytest.raises(InputError, match=message):
        seeded_tracks(seeds, record(tmp_path, 3))
