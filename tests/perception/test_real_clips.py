"""From pixels to facts, on real recordings. `benchmarks.robustness` runs every variant of every clip."""

import json

import pytest

from affkg.activity import Activity
from affkg.ingest.options import ExtractOptions
from affkg.ingest.pipeline import extract
from affkg.ingest.read_options import ReadOptions
from benchmarks import robustness, tabletops
from benchmarks.scoring import Truth, match, score


@pytest.mark.parametrize(
    "clip",
    [
        "bin",
        "pour",
        *(
            pytest.param(clip, marks=pytest.mark.slow)
            for clip in ("roll", "pencil-boxes", "mug-turn", "zipper", "laptop-close", "wipe")
        ),
    ],
)
def test_a_clip_gives_its_labelled_facts_and_no_others(clips, extracted, clip):
    assert score(Activity.load(extracted(clip)), Truth.load(clips / clip)).faults == []


@pytest.mark.parametrize(
    ("clip", "variant"),
    [
        ("bin", "mirrored"),
        ("bin", "noisy"),
        ("bin", "turned-90"),
        ("pour", "half-size"),
        pytest.param(
            "roll",
            "backwards",
            marks=pytest.mark.xfail(run=False, reason="What starts in a closed box is missed."),
        ),
        ("pencil-boxes", "half-rate"),
    ],
)
@pytest.mark.slow
def test_an_altered_clip_gives_the_same_facts(clips, clip, variant):
    assert robustness.judge(clips / clip, variant).faults == []


@pytest.mark.slow
def test_the_spatula_can_stir(affkg, graph, clips, tmp_path):
    affkg("ingest", clips / "stir", "--fps", 5)
    affkg("learn")
    (row,) = json.loads(affkg("query", "objects", "--affordance", "can-stir", "--format", "json").stdout)
    affkg("export", tmp_path / "stir.json", "--video", "stir")
    assert (
        match(Activity.load(tmp_path / "stir.json"), Truth.load(clips / "stir"))[row["object"]] == "spatula"
    )


@pytest.mark.slow
def test_a_laptops_lid_is_part_of_it(clips, extracted):
    activity = Activity.load(extracted("laptop-close"))
    (lid,) = [entity for entity in activity.entities if entity.part_of]
    assert match(activity, Truth.load(clips / "laptop-close"))[lid.part_of] == "laptop"
    assert sum(entity.kind == "hand" for entity in activity.entities) == 2


@pytest.mark.slow
def test_a_wall_is_no_surface_and_what_is_inferred_is_less_sure(extracted):
    activity = Activity.load(extracted("wipe"))
    (ledge,) = [entity for entity in activity.entities if entity.kind == "surface"]
    assert max(y1 - y0 for *_, y0, _, y1 in ledge.track) < 5
    assert 0.7 < max(own.confidence for own in activity.episodes if own.relation == "Sup") < 0.9
    assert activity.doubts[0].startswith("No table")


@pytest.mark.slow
def test_a_person_in_a_kitchen_has_parts_and_the_recorded_skeleton(clips, extracted):
    activity = Activity.load(extracted("kitchen"))
    result = score(activity, Truth.load(clips / "kitchen"))
    assert min(result.f1["supports"], result.f1["touches"]) > 0.9
    body = max((e for e in activity.entities if e.kind == "body"), key=lambda entity: len(entity.track))
    assert {entity.kind for entity in activity.entities if entity.person == body.id} == {"hand", "head"}
    assert len(body.skeleton["head"]) > 100


@pytest.mark.slow
def test_a_toy_that_is_never_put_down_is_found_in_the_hand(clips):
    activity = extract(clips / "bin.bag", ExtractOptions(ReadOptions(start=2.25, end=3.65)))
    (touch,) = [e for e in activity.episodes if e.relation == "C" and e.subject.startswith("hand")]
    assert touch.end_frame - touch.start_frame > 10
    assert touch.object not in {
        e.object for e in activity.episodes if e.relation == "Sup" and e.end_frame > 26
    }


def test_a_reflection_is_no_second_person(extracted):
    activity = Activity.load(extracted("bin"))
    assert all(x0 > 200 for e in activity.entities if e.kind in ("body", "head") for _, x0, *_ in e.track)
    assert sum(entity.kind == "body" for entity in activity.entities) == 1


@pytest.mark.parametrize(
    "stacked",
    [
        {"learn3": 0, "learn17": 1, "learn20": 1, "learn33": 0, "learn42": 1},
        pytest.param(
            {"learn23": 2}, marks=pytest.mark.xfail(run=False, reason="One of its three boxes is missed.")
        ),
    ],
)
@pytest.mark.slow
def test_stacked_boxes_are_told_apart_and_support_each_other(clips, stacked):
    results = tabletops.judge(clips.parent / "tabletops", list(stacked))
    assert {name: result.stacked for name, result in results.items()} == stacked
    assert min(min(result.objects_f) for result in results.values()) > 0.75


def test_extract_writes_a_cut_of_a_recording_and_its_overlay(affkg, clips, tmp_path):
    out, film = tmp_path / "out.json", tmp_path / "out.mp4"
    affkg("extract", clips / "bin.bag", "-o", out, "--overlay", film, "--start", "0.95", "--end", "1.85")
    activity = Activity.load(out)
    frames = {row[0] for entity in activity.entities for row in entity.track}
    assert (activity.video.frames, min(frames), max(frames)) == (40, 10, 18)
    assert json.loads(out.read_text())["video"]["settings"]["start"] == 0.95
    assert sorted(file.name for file in tmp_path.iterdir()) == ["out.json", "out.mp4"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["-o", "{}/out.txt"], "FILE.json"),
        (["-o", "{}/out.json", "--overlay", "{}/out.avi"], "FILE.mp4"),
        (["-o", "{}/out.json", "--weights", "{}/w.pth"], "--perception paper"),
        (["-o", "{}/out.json", "--masks", "{}", "--tracks", "{}/t.csv"], "Give one"),
        (["-o", "{}/out.json", "--models", "{}"], "dinov2-small"),
    ],
)
def test_a_bad_request_names_the_remedy_and_writes_nothing(affkg, clips, tmp_path, flags, message):
    done = affkg("extract", clips / "bin.bag", *(flag.format(tmp_path) for flag in flags), status=1)
    assert message in done.stderr
    assert list(tmp_path.iterdir()) == []
