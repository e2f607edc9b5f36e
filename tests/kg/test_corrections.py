"""Corrections: what follows from them, their undoing, and how they outlast analyses, exports and backups."""

import json
import random
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from typer.testing import CliRunner

from affkg import Activity, KnowledgeBase
from affkg.activity.paths import positions_at
from affkg.cli.main import app
from affkg.errors import InputError
from affkg.kg import spatial
from affkg.kg.corrections.making import EditMaker, EpisodeTimes
from affkg.kg.corrections.replay import observed_activity, replay
from tests.kg.activities import PUT_IN, affordances, chores, document, snapshot
from tests.perception.clips import bare_table

PLACES = {"table": 0, "bin": 100, "toy": 200, "hand": 300, "ghost": 400, "toy-again": 200}
SPLIT = [
    ("table", "Sup", "bin", 0, 39),
    ("table", "Sup", "toy", 0, 15),
    ("hand", "C", "toy", 8, 19),
    ("hand", "C", "toy-again", 20, 39),
    ("bin", "Cont", "toy-again", 36, 39),
    ("ghost", "Sup", "bin", 2, 5),
]
POOR = [
    *SPLIT[1:4],
    ("table", "Sup", "toy-again", 37, 39),
    ("ghost", "Adj", "toy", 2, 5),
    ("toy", "tilted", None, 3, 9),
]
"""An analysis that has missed the bin."""
SEEN = {"toy": range(20), "toy-again": range(20, 40)}


def analysis(episodes, ids=None, seen=None, shift=0):
    """Return an analysis of one recording, where each thing has its own place, and maybe another id."""
    content, ids = document(episodes, "bin", digest="recording"), ids or {}
    for entity in content["entities"]:
        left = PLACES[entity["id"]] + shift
        frames = (seen or {}).get(entity["id"], range(40))
        entity["track"] = [[frame, left, 10, left + 50, 60] for frame in frames]
        entity["id"] = ids.get(entity["id"], entity["id"])
    for episode in content["episodes"]:
        episode |= {end: ids.get(episode[end], episode[end]) for end in ("subject", "object")}
    return Activity.model_validate(content)


def said(activity):
    return {(e.subject, e.relation, e.object, e.start_frame, e.end_frame) for e in activity.episodes}


@pytest.fixture
def kb(graph, workspace):
    with KnowledgeBase(workspace) as opened:
        yield opened


def correct_split(kb):
    kb.ingest(analysis(SPLIT, seen=SEEN))
    return [
        kb.merge_entities("bin", "toy", "toy-again"),
        kb.delete_entities("bin", "ghost"),
        kb.change_episode("bin", ("table", "supports", "toy"), end_s=2.1),
    ]


def test_a_corrected_video_is_what_a_right_analysis_would_give(kb, graph):
    def but_corrections():
        return [node for node in snapshot(graph) if "Correction" not in node and "'Video'" not in node]

    kb.ingest(analysis(PUT_IN))
    right = but_corrections()
    _, deleted, _ = correct_split(kb)
    assert but_corrections() == right
    assert deleted.lost == ["ghost: can-support"]


def test_affordances_and_steps_follow_an_episode(kb, graph):
    kb.ingest(analysis(PUT_IN[:3]))
    added = kb.add_episode("bin", "toy", "in", "bin", start_s=3.6)
    assert {"bin: can-contain", "toy: containable", "step put-in toy -> bin"} <= set(added.gained)
    assert added.correction.summary == "add bin contains toy, 3.6 to 3.9 s"
    changed = kb.change_episode("bin", added.episode, relation="Sup")
    assert "can-support" in affordances(graph)["bin"]
    assert "bin: can-contain" in changed.lost
    kb.delete_episode("bin", changed.episode)
    assert said(*kb.activities()) == set(PUT_IN[:3])


def test_corrections_are_undone_in_any_order_and_labels_come_back(kb, graph):
    kb.ingest(analysis(SPLIT, seen=SEEN))
    kb.label("toy-again", "duck", material="rubber")
    kb.label("ghost", "shadow")
    (observed,), before = kb.activities(), snapshot(graph)
    made = [
        kb.merge_entities("bin", "toy", "duck"),
        kb.delete_entities("bin", "shadow"),
        kb.delete_episode("bin", ("hand", "touches", "duck")),
    ]
    assert kb.activities()[0].labels["toy"].name == "duck"
    assert said(kb.observed_activity("bin")) == said(observed)
    for done in made[1], made[0]:
        kb.undo_correction("bin", done.correction.id)
    assert not kb.cypher("MATCH (r {relation: 'C'}) RETURN r")  # on both pieces of what it was made on
    kb.undo_correction("bin")
    assert (kb.corrections(), snapshot(graph)) == ([], before)


def test_corrections_follow_things_whose_ids_are_swapped(kb):
    correct_split(kb)
    ids = {"toy": "ghost", "ghost": "bin", "bin": "toy-again", "toy-again": "toy"}
    (outcome,) = kb.ingest(analysis(SPLIT, ids, SEEN, shift=3))
    assert [one.state for one in outcome.stored.corrections] == ["applied"] * 3
    assert said(*kb.activities()) == said(analysis(PUT_IN, ids))


def test_a_correction_that_does_not_fit_is_reported_and_waits(kb, tmp_path):
    correct_split(kb)
    analysis(PUT_IN[:1], shift=2).save(tmp_path / "poor.json")
    printed = CliRunner().invoke(app, ["ingest", str(tmp_path / "poor.json")]).stderr
    assert (
        "(merge toy-again into toy) no longer fits: the analysis has nothing in the place of toy" in printed
    )
    assert [one.state for one in kb.corrections("bin")] == ["unfit", "redundant", "unfit"]
    kb.ingest(analysis(SPLIT, seen=SEEN, shift=1))
    assert said(*kb.activities()) == set(PUT_IN)


def test_an_export_and_a_backup_carry_the_list_and_what_was_observed(kb, graph, tmp_path):
    correct_split(kb)
    corrected, listed = snapshot(graph), kb.corrections()
    kb.export(tmp_path / "bin.json")
    kb.backup(tmp_path / "backup")
    assert said(Activity.load(tmp_path / "bin.json")) == set(PUT_IN)
    assert [one.verdict for one in kb.ingest(Activity.load(tmp_path / "bin.json"))] == ["unchanged"]
    kb.remove("bin")
    assert snapshot(graph) == []
    kb.ingest(Activity.load(tmp_path / "bin.json"))
    assert (snapshot(graph), kb.corrections()) == (corrected, listed)
    assert [one.verdict for one in kb.ingest(analysis(SPLIT, seen=SEEN))] == ["unchanged"]
    kb.undo_correction("bin")
    kb.restore(tmp_path / "backup", replace=True)
    assert (said(kb.observed_activity("bin")), kb.corrections()) == (set(SPLIT), listed)


def test_writers_at_once_lose_no_correction(kb):
    kb.ingest(analysis(PUT_IN))

    def write(frame):
        if frame == 4:
            return kb.ingest(analysis(PUT_IN, shift=1))
        return kb.add_episode("bin", "toy", "tilted", start_frame=frame, end_frame=frame)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, range(0, 10, 2)))
    assert said(*kb.activities()) == {*PUT_IN, *(("toy", "tilted", None, at, at) for at in (0, 2, 6, 8))}


def test_a_bad_correction_is_refused_and_changes_nothing(kb, graph):
    kb.ingest(analysis([*PUT_IN, ("table", "Sup", "toy", 25, 27)]))
    before = snapshot(graph)
    for message, call in {
        "did you mean 'toy'": lambda: kb.delete_entities("bin", "bin", "toi"),
        "two different": lambda: kb.merge_entities("bin", "toy", "toy"),
        "both hand and object": lambda: kb.merge_entities("bin", "toy", "hand"),
        "between objects and surfaces": lambda: kb.add_episode("bin", "hand", "contains", "toy"),
        "did you mean 'contains'": lambda: kb.add_episode("bin", "bin", "containz", "toy"),
        "give the object": lambda: kb.add_episode("bin", "bin", "contains"),
        "no frame 40": lambda: kb.add_episode("bin", "toy", "tilted", end_frame=40),
        "from 0 to 3.9 s": lambda: kb.add_episode("bin", "toy", "tilted", start_s=float("nan")),
        "before it starts": lambda: kb.change_episode("bin", ("bin", "Cont", "toy"), end_s=1),
        "2 episodes match": lambda: kb.delete_episode("bin", ("table", "Sup", "toy")),
        "has no episode": lambda: kb.delete_episode("bin", ("table", "Sup", "toy"), at_s=2.3),
        "no correction 'abc'": lambda: kb.undo_correction("bin", "abc"),
        "either a box": lambda: kb.add_object("bin", frame=0, point=(1, 2, 3)),
        "knows no recording": lambda: kb.add_object("bin", frame=0, point=(9, 9)),
    }.items():
        with pytest.raises(InputError, match=message):
            call()
    assert snapshot(graph) == before


def test_the_commands_correct_list_and_undo(kb):
    def run(line):
        return CliRunner().invoke(app, ["correct", *line.split()], catch_exceptions=False).stdout

    kb.ingest(analysis(SPLIT, seen=SEEN))
    run("merge bin toy toy-again")
    assert "Lost ghost: can-support" in run("delete bin ghost")
    run("delete-episode bin table supports toy --at 1")
    run("add-episode bin table supports toy --end 3")
    run("change-episode bin toy on table --end-frame 21")
    assert said(*kb.activities()) == set(PUT_IN)
    listed = json.loads(run("list --format json"))
    assert "delete ghost" in run(f"undo bin {listed[1]['id']}")
    assert len(kb.corrections("bin")) == 4


def test_the_failed_condition_is_named_until_a_correction_meets_it(kb):
    kb.ingest(analysis(PUT_IN[:3]))
    missing = kb.explain("bin", "Put in")
    assert not missing.found
    assert next(one.text for one in missing.conditions if one.met is False) in missing.summary
    assert [one.met for one in kb.explain("bin", "can-contain", "bin").conditions] == [False, None]
    kb.add_episode("bin", "bin", "contains", "toy", start_frame=36)
    found = kb.explain("bin", "put-in")
    assert (found.found, found.conditions[-1].entities) == (True, ["toy"])
    printed = CliRunner().invoke(app, ["explain", "bin", "can-contain", "toy"]).stdout
    assert "can-contain was not found for toy in bin. This condition failed:" in printed
    with pytest.raises(InputError, match="did you mean 'pourable'"):
        kb.explain("bin", "porable")


def test_an_object_is_tracked_from_one_point(kb, graph, tmp_path):
    def paint(index, color, depth):
        left = 200 + 20 * index
        color[260:320, left : left + 70], depth[260:320, left : left + 70] = (200, 60, 30), 742

    content = document([], "block", 5, source=str(bare_table(tmp_path, 5, paint)), settings={"fps": 10})
    content["entities"] = [
        {"id": "table", "kind": "surface", "track": [[at, 0, 0, 640, 480] for at in range(5)]}
    ]
    kb.ingest(Activity.model_validate(content))
    added = kb.add_object("block", time_s=0.2, point=(270, 290), name="block")
    (activity,) = kb.activities()
    assert [row[1] for row in activity.entities[0].track] == pytest.approx(range(200, 300, 20), abs=8)
    assert added.entity.endswith("/block")
    assert "table: can-support" in added.gained
    with pytest.raises(InputError, match="That is block"):
        kb.add_object("block", frame=2, box=(240, 260, 310, 320))
    with pytest.raises(InputError, match="in pixels of the 640x480"):
        kb.add_object("block", frame=2, point=(640, 100))
    kb.undo_correction("block")
    assert affordances(graph) == {}


def test_the_first_format_of_corrections_opens_whole(kb):
    kb.ingest(Path(__file__).with_name("released") / "activity-1-corrected.json")
    assert len({one.kind for one in kb.corrections() if one.state == "applied"}) == 6
    assert said(*kb.activities()) == set(PUT_IN)
    for _ in range(6):
        kb.undo_correction("bin")
    assert said(*kb.activities()) == set(POOR)


def edited(observed, *makes):
    """Return the edits that each of `makes` gives of an activity as those before it have left it."""
    edits = []
    for make in makes:
        activity = replay(observed, edits).activity
        rows = [{"id": f"video/{one.id}", "name": one.id, "category": None} for one in activity.entities]
        edits.append(make(EditMaker("video", activity, rows)))
    return edits


def add_bin(maker):
    """Add the bin as a tracker that numbers things differently would have seen it."""
    return maker.add_object(
        analysis(PUT_IN, {"toy": "object-1", "table": "surface-1"}, shift=1), "bin", "here"
    )


def test_an_added_object_takes_over_what_it_holds_and_is_not_doubled_when_it_is_found():
    missed = [*PUT_IN[1:3], ("table", "Sup", "toy", 34, 39)]
    edits = edited(analysis(missed), add_bin)
    assert said(replay(analysis(missed), edits).activity) == {*PUT_IN, ("table", "Sup", "toy", 34, 35)}
    found = replay(analysis(PUT_IN, {"bin": "object-2"}, shift=3), edits)
    assert (found.effects[0].state, said(found.activity)) == ("redundant", set(PUT_IN))
    alone = replay(analysis([("table", "Sup", "bin", 0, 39)], {"bin": "other"}, {"bin": [0]}), edits)
    assert alone.effects[0].note == "1 of its 2 episodes are with things that the analysis lacks"


def test_deleting_a_duplicate_never_deletes_the_thing_itself():
    edits = edited(analysis(SPLIT), lambda maker: maker.delete(["toy-again"]))
    replayed = replay(analysis(PUT_IN, {"toy": "toy-again"}, shift=2), edits)
    assert (replayed.effects[0].state, len(replayed.activity.episodes)) == ("unfit", 4)


def test_a_deleted_episode_goes_though_its_ends_have_moved_and_a_doubtful_one_can_be_confirmed():
    edits = edited(
        analysis(PUT_IN),
        lambda maker: maker.delete_episode(maker.find_episode(("hand", "C", "toy"), None)),
        lambda maker: maker.add_episode("bin", "contains", "toy", EpisodeTimes(37, 39)),
    )
    later = analysis(
        [("hand", "C", "toy", 6, 38), ("bin", "Cont", "toy", 20, 38), ("bin", "Adj", "toy", 39, 39)]
    )
    doubtful = [episode.model_copy(update={"confidence": 0.5}) for episode in later.episodes]
    (episode,) = replay(later.model_copy(update={"episodes": doubtful}), edits).activity.episodes
    assert (episode.relation, episode.start_frame, episode.end_frame, episode.confidence) == (
        "Cont",
        20,
        39,
        1,
    )


def test_paths_and_grips_outlast_a_merge_and_a_change():
    content = analysis(SPLIT, seen=SEEN).model_dump()
    for entity in content["entities"]:
        entity["path"] = {"toy": [(0, 0, 0, 0), (10, 1, 0, 0)], "toy-again": [(20, 2, 0, 0)]}.get(
            entity["id"]
        )
    content["episodes"][2]["grip"] = {"frame": 9, "point": (1, 0, 0)}
    observed = Activity.model_validate(content)
    edits = edited(
        observed,
        lambda maker: maker.merge("toy-again", ["toy"]),
        lambda maker: maker.change_episode(
            maker.find_episode(("hand", "C", "toy-again"), None), None, None, None, EpisodeTimes(9, 30)
        ),
    )
    activity = replay(observed, edits).activity
    (toy,) = (entity for entity in activity.entities if entity.path)
    assert positions_at(toy.path, [5, 19, 20, 39])[:, 0].tolist() == [0.5, 1, 2, 2]
    assert [(one.start_frame, one.grip.frame) for one in activity.episodes if one.grip] == [(9, 9)]


@pytest.mark.parametrize("seed", range(20))
def test_any_edits_leave_a_valid_file_from_which_the_observed_comes_back(seed):
    rng, observed = random.Random(seed), chores(seed, moves=6, things=6)

    def make(maker):
        things = [one.id for one in maker.activity.entities if one.kind == "object"]
        episode, (one, other) = rng.choice(maker.activity.episodes), rng.sample(things, 2)
        times = EpisodeTimes(*sorted(rng.sample(range(observed.video.frames), 2)))
        return rng.choice(
            [
                maker.merge(one, [other]),
                maker.delete([one]),
                maker.delete_episode(episode),
                maker.change_episode(episode, None, None, None, times),
                maker.add_episode(one, rng.choice(["Sup", "Conti", "Adj", "above"]), other, times),
            ]
        )

    edits = edited(observed, *[make] * 6)
    for some in (edits, rng.sample(edits, 3)):
        saved = Activity.model_validate_json(replay(observed, some).activity.model_dump_json())
        back = observed_activity(saved)
        assert back.entities == sorted(observed.entities, key=lambda entity: entity.id)
        assert list(spatial.relations(back)) == list(spatial.relations(observed))
        assert replay(back, saved.corrections.edits).activity == saved
