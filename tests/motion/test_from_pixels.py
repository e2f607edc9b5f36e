"""Motion, sizes and affordances from real and simulated recordings."""

import json

import pytest

from affkg.activity import Activity
from affkg.ingest.options import ExtractOptions
from affkg.ingest.pipeline import extract
from affkg.ingest.read_options import ReadOptions
from affkg.kg.store.videos import store
from benchmarks.scoring import Truth, match
from simulator.clip import write_clip
from simulator.take import shoot
from simulator.uses import SPECIAL
from tests.kg.activities import affordances


def watched(graph, clip, file=None):
    truth = Truth.load(clip)
    activity = Activity.load(file) if file else extract(clip, ExtractOptions(ReadOptions(fps=truth.fps)))
    store(graph, activity)
    names = match(activity, truth)
    shown = {(names[id_], name) for id_, own in affordances(graph).items() for name in own if name in SPECIAL}
    return {names[entity.id]: entity for entity in activity.entities}, shown


@pytest.mark.parametrize(
    ("clip", "expected"),
    [
        ("pour", {("mug", "pourable"), ("bowl", "can-receive-pour")}),
        ("bin", set()),
        pytest.param("pencil-boxes", set(), marks=pytest.mark.slow),
    ],
)
def test_a_real_clip_shows_its_affordances_and_no_others(graph, clips, extracted, clip, expected):
    assert watched(graph, clips / clip, extracted(clip))[1] == expected


@pytest.mark.slow
def test_the_cup_in_the_kitchen_is_drinkable(graph, clips, extracted):
    _, shown = watched(graph, clips / "kitchen", extracted("kitchen"))
    # The bottle is really poured into the cup, whose opening the camera does not see.
    assert shown - {("orange_bottle", "pourable"), ("cup", "can-receive-pour")} == {("cup", "drinkable")}


@pytest.mark.slow
def test_a_simulated_throw_is_found_and_its_things_are_measured(graph, tmp_path):
    write_clip(shoot("throw", 0), tmp_path / "throw")
    entities, shown = watched(graph, tmp_path / "throw")
    assert [name for _, name in shown] == ["throwable"]
    for name, true in json.loads((tmp_path / "throw" / "truth.json").read_text())["objects"].items():
        assert entities[name].size == pytest.approx(true["size"], abs=0.015)
        assert entities[name].opening == (true.get("opening") and pytest.approx(true["opening"], abs=0.015))
