"""Steps: how they are found and laid out, users' verbs, the story, and comparing two takes."""

import json
import random
from itertools import pairwise

import numpy as np
import pytest

from affkg import connect
from affkg.activity import Activity
from affkg.errors import InputError
from affkg.kg import spatial
from affkg.kg.history import History, StoredEntity, StoredEpisode
from affkg.kg.holds import find_holds
from affkg.kg.store.videos import remove, store
from affkg.kg.story import story
from affkg.queries.catalogue import find_query
from affkg.queries.comparison import compare
from affkg.queries.conditions import check_conditions
from affkg.queries.derive import derive
from affkg.queries.patterns import patterns, verb_patterns
from benchmarks.cad120_steps import with_motion
from benchmarks.steps import flicker
from tests.kg.activities import PUT_IN, STACK, activity, chores, document, snapshot
from tests.kg.test_own_files import save  # noqa: F401

HAND_OVER = """// A thing passes from one hand to another.
// @says hands {object} over[ to {target}]
MATCH (:Affkg {id: $video})-[:HAS_ENTITY]->()-[:SUBJECT_OF]->(first {relation: 'C'})-[:HAS_OBJECT]->(thing)
MATCH (taker)-[:SUBJECT_OF]->(second {relation: 'C'})-[:HAS_OBJECT]->(thing)
// @condition the second hand takes it before the first lets go
WHERE first.start_frame < second.start_frame <= first.end_frame < second.end_frame
RETURN thing.id AS entity, taker.id AS target, [first.id, second.id] AS evidence,
       second.start_frame AS start_frame, first.end_frame AS end_frame
"""
PASSED = [
    ("table", "Sup", "cup", 0, 9),
    ("hand-1", "C", "cup", 7, 22),
    ("hand-2", "C", "cup", 18, 33),
    ("shelf", "Sup", "cup", 30, 39),
]


def steps(graph, columns="verb object target", **values):
    return [tuple(row[key] for key in columns.split()) for row in find_query("steps").run(graph, **values)]


def holds(seen):
    """Return an activity's holds, found with no database."""
    entities = [
        StoredEntity(
            one.id, one.kind, one.part_of, [row[0] for row in one.track], [*np.array(one.track)[:, 1:].flat]
        )
        for one in seen.entities
    ]
    episodes = [
        StoredEpisode(one.start, one.stop - 1, str(one), one.relation, one.subject, one.object or None, sure)
        for one, sure in spatial.relations(seen).items()
    ]
    return find_holds(History(entities, episodes, seen.video.fps))


def moves(seen):
    return [
        (hold.thing, *(rest and rest.subject for rest in (hold.origin, hold.destination)))
        for hold in holds(seen)
    ]


def with_entities(episodes, name="clip", **properties):
    content = document(episodes, name)
    content["entities"] = [
        entity | properties.get(entity["id"].replace("-", "_"), {}) for entity in content["entities"]
    ]
    return Activity.model_validate(content)


def test_a_step_has_its_times_hand_preconditions_effects_and_evidence(graph):
    store(graph, activity(STACK))
    assert steps(graph, "index verb object target by start_s end_s confidence") == [
        (0, "pick", "cup", None, "hand", 0.5, 2.0, 1),
        (1, "place", "cup", "book", "hand", 2.1, 3.0, 1),
    ]
    assert steps(graph, "preconditions effects evidence") == [
        (["table Sup cup"], ["+hand C cup", "-table Sup cup"], ["hand C cup", "table Sup cup"]),
        (["hand C cup"], ["+book Sup cup", "-hand C cup"], ["book Sup cup", "hand C cup"]),
    ]
    chain = "MATCH (:Video)-[:HAS_STEP]->(a:Affkg:Step)-[:NEXT]->(b:Step) RETURN a.verb AS a, b.verb AS b"
    assert graph.cypher(chain) == [{"a": "pick", "b": "place"}]
    remove(graph, "clip")
    assert snapshot(graph) == []


def test_steps_by_video_verb_and_object(graph):
    store(graph, activity(PUT_IN, "a"))
    store(graph, with_entities(STACK, "b", cup={"category": "mug"}))
    assert steps(graph, video="a") == [("pick", "toy", None), ("put-in", "toy", "bin")]
    assert steps(graph, "video", verb="Pick") == [("a",), ("b",)]
    assert steps(graph, "verb", object="bin") == [("put-in",)]
    assert steps(graph, "verb category", object="mug", verb="place") == [("place", "mug")]
    assert steps(graph, "video index", limit=3) == [("a", 0), ("a", 1), ("b", 0)]
    with pytest.raises(InputError, match="did you mean 'put-in'"):
        steps(graph, verb="putin")


def test_long_tasks_are_in_order_and_each_step_starts_where_the_last_left_off(graph):
    store(graph, chores(1, moves=30))
    rows = find_query("steps").run(graph)
    assert [row["index"] for row in rows] == list(range(len(rows)))
    assert len(rows) > 50
    assert all(one["start_s"] <= later["start_s"] for one, later in pairwise(rows))
    for thing in {row["object"] for row in rows}:
        own = [row for row in rows if row["object"] == thing]
        assert all((row["verb"] in ("pick", "take-out")) == (n % 2 == 0) for n, row in enumerate(own))
        for down, up in zip(own[1::2], own[2::2], strict=False):
            (rest,) = (effect[1:] for effect in down["effects"] if effect[0] == "+" and " C " not in effect)
            assert rest in up["preconditions"]


@pytest.mark.parametrize("seed", range(15))
def test_flicker_and_regrips_change_no_hold(seed):
    seen = chores(seed, moves=8)
    assert len(moves(seen)) == 8
    for relations, gap_s in ((["C"], 0.8), (["Sup", "Cont"], 0.3)):
        episodes = flicker(seen, random.Random(seed), relations, gap_s)
        assert moves(seen.model_copy(update={"episodes": episodes})) == moves(seen)


LYING = [(frame, 0, 0, 20, 20) for frame in range(40)]


@pytest.mark.parametrize(
    ("episodes", "expected"),
    [
        ([("hand", "C", "cup", 0, 39), ("cup", "carried", None, 0, 39)], [(False, False)]),
        ([("hand", "C", "cup", 8, 30), ("cup", "carried", None, 10, 30)], [(True, True)]),  # no surface
        ([("hand", "C", "cup", 0, 20), ("table", "Sup", "cup", 0, 39)], []),
        (
            [("hand", "C", "cup", 5, 30), ("table", "Sup", "cup", 0, 9), ("table", "Sup", "cup", 25, 39)],
            [],
        ),  # it stays put
        ([("cup", "carried", None, 10, 39)], [(False, False)]),  # a sleeve
        (
            [("table", "Sup", "cup", 0, 9), ("cup", "moving", None, 10, 29), ("tray", "Sup", "cup", 30, 39)],
            [(True, True)],
        ),
        (
            [("mug", "Cont", "cup", 0, 9), ("cup", "moving", None, 10, 29), ("bowl", "Cont", "cup", 30, 39)],
            [],
        ),  # poured
        ([("table", "Sup", "cup", 0, 9), ("tray", "Sup", "cup", 10, 39), ("hand", "C", "cup", 5, 15)], []),
    ],
)
def test_a_thing_is_taken_and_left_only_where_it_was_at_rest(episodes, expected):
    found = holds(with_entities(episodes, cup={"track": LYING}))
    assert [(bool(hold.taken), bool(hold.left)) for hold in found] == expected


def test_boxes_alone_give_steps(graph):
    def track(size, *keys):
        x, y = (np.interp(range(120), *np.array(keys).T[[0, axis]]) for axis in (1, 2))
        jitter = np.random.default_rng(size).normal(0, 0.5, (120, 4))
        return np.c_[range(120), np.c_[x, y, x + size, y + size] + jitter].tolist()

    way = (20, 300, 400), (35, 320, 130), (60, 320, 130), (75, 200, 400)
    content = document([], frames=120)
    content["entities"] = [
        {"id": "cup", "kind": "object", "track": track(50, *way)},
        {"id": "plate", "kind": "object", "track": track(80, (0, 240, 240))},  # the hand passes in front
        {
            "id": "hand",
            "kind": "hand",
            "track": track(40, (5, 500, 300), *way, (85, 200, 400), (95, 500, 300)),
        },
        {"id": "head", "kind": "head", "track": track(90, (0, 300, 50))},
    ]
    seen = with_motion(Activity.model_validate(content))
    assert {one.subject for one in seen.episodes if one.relation == "moving"} == {"cup"}
    store(graph, seen)
    assert steps(graph, "verb object by") == [(verb, "cup", "hand") for verb in ("pick", "drink", "place")]
    assert steps(graph, "verb", least=0.7) == [("pick",), ("place",)]


def test_a_users_verb_takes_its_place_among_the_steps_and_follows_its_file(graph, save, workspace):  # noqa: F811
    video = store(graph, activity(PASSED)).video
    graph.cypher("MATCH (step:Step {verb: 'place'}) CREATE (:Skill)-[:LEARNED_FROM]->(step)", write=True)
    before = snapshot(graph)
    path = save("verbs/Hand over.cypher", HAND_OVER)
    with connect(workspace) as kb:
        assert "changed verb: 1. Run: affkg derive" in kb.answer("steps", verb="hand-over").notes[0]
    assert derive(graph).found == {"verbs/hand-over": 1}
    assert steps(graph, "index verb by") == [
        (0, "pick", "hand-1"),
        (1, "hand-over", "hand-1"),
        (2, "place", "hand-2"),
    ]
    assert "picks up cup, hands it over to hand-2, puts it down on shelf" in "\n".join(story(graph, video))
    assert derive(graph, drop=["hand-over"]).dropped == ["verbs/hand-over"]
    path.unlink()
    assert derive(graph).dropped == ["verbs/hand-over"]
    assert snapshot(graph) == before


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("taker.id AS", "taker.name AS", "target 'hand-2' is not the id of an entity"),
        ("second.start_frame AS", "second.start_s AS", "start_frame is 1.8"),
        ("second.id]", "thing.id]", "not the id of a spatial relation"),
        ("// @says", "// @extends por\n// @says", "did you mean 'pour'"),
    ],
)
def test_a_bad_verb_is_reported_and_the_other_steps_stored(graph, save, old, new, message):  # noqa: F811
    save("verbs/bad.cypher", HAND_OVER.replace(old, new))
    (problem,) = store(graph, activity(PASSED)).problems
    assert message in problem
    assert steps(graph, "verb") == [("pick",), ("place",)]


def test_a_pattern_says_which_of_its_conditions_fails(graph):
    content = document(PUT_IN)
    content["episodes"][-1]["confidence"] = 0.6
    video = store(graph, Activity.model_validate(content)).video

    def met(pattern, thing):
        return [result.met for result in check_conditions(graph, pattern, video, f"{video}/{thing}")]

    assert met(verb_patterns()["put-in"], "toy") == [True, True, True]
    assert met(verb_patterns()["place"], "toy") == [True, True, False, None, None]
    assert met(verb_patterns()["place"], "bin") == [False, None, None, None, None]
    assert met(patterns()["can-contain"], "bin") == [True, False]


def test_the_story_prefers_names_to_categories_and_tells_two_mugs_apart(graph):
    episodes = [
        *(("surface-1", "Sup", f"object-{n}", 0, last) for n, last in ((1, 9), (2, 39), (3, 39))),
        ("hand", "C", "object-1", 7, 22),
        ("object-3", "Cont", "object-1", 20, 39),
    ]
    mug, surface = {"category": "mug"}, {"kind": "surface"}
    seen = with_entities(
        episodes, surface_1=surface, object_1=mug, object_2=mug, object_3={"category": "bowl"}
    )
    video = store(graph, seen).video
    assert "0.2-2.2 s: picks up the mug (object-1), puts it into the bowl" in story(graph, video)
    named = {"labels": {"object-2": {"name": "spare"}, "object-3": {"name": "Ann's {object}"}}}
    store(graph, Activity.model_validate(seen.model_dump() | named))
    assert "0.2-2.2 s: picks up the mug, puts it into Ann's {object}" in story(graph, video)


def task(name, *moved):
    """Return a take in which a hand moves things from the table, each `(thing, relation, place)` in 4 s."""
    episodes, frames = [], 40 * len(moved)
    for start, (thing, relation, place) in zip(range(0, frames, 40), moved, strict=True):
        episodes += [("table", "Sup", thing, 0, start + 9), ("hand", "C", thing, start + 7, start + 27)]
        episodes.append((place, relation, thing, start + 25, frames - 1))
    return activity(episodes, name, frames)


def test_two_takes_are_aligned(graph, affkg):
    egg, cup, lid = ("egg", "Cont", "pan"), ("cup", "Sup", "tray"), ("lid", "Sup", "pan")
    store(graph, task("first", egg, cup, lid))
    store(graph, task("reordered", cup, lid, egg))
    store(graph, task("other", ("egg", "Cont", "bowl"), ("jug", "Sup", "tray")))

    def changes(video, other):
        return [(row["verb"], row["change"]) for row in compare(graph, video, other)]

    assert {change for _, change in changes("first", "first")} == {"same"}
    assert [change for _, change in changes("first", "reordered")] == ["moved"] * 2 + ["same"] * 4
    assert changes("first", "other") == [
        ("pick", "same"),
        ("put-in", "other target"),
        ("pick", "other object"),
        ("place", "other object"),
        ("pick", "missing"),
        ("place", "missing"),
    ]
    rows = json.loads(affkg("compare", "other", "first", "--format", "json").stdout)
    assert [(row["change"], row["other_object"]) for row in rows[-2:]] == [("extra", "lid")] * 2
    with pytest.raises(InputError, match="did you mean 'first'"):
        compare(graph, "frist", "other")
