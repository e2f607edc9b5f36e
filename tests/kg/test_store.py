from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from affkg.activity import Activity
from affkg.errors import DatabaseError, InputError
from affkg.kg import store as package
from affkg.kg.database.graph import statement
from affkg.kg.learn.job import learn
from affkg.kg.store.graph import connect
from affkg.kg.store.videos import remove, store
from affkg.queries.observed import combined_searches
from tests.kg.activities import PUT_IN, STACK, activity, affordances, chores, document, snapshot


def test_the_three_layers_and_the_affordances_are_stored(graph):
    store(graph, activity(PUT_IN))
    assert affordances(graph) == {
        "bin": {"can-contain", "supportable"},
        "table": {"can-support"},
        "toy": {"containable", "holdable", "supportable"},
    }
    assert graph.cypher(
        "MATCH (:Video {name: 'clip'})-[:HAS_ENTITY]->(:Entity {name: 'table'})"
        "-[:SUBJECT_OF]->(s:SpatialRelation {relation: 'Sup'})-[:SUBJECT_OF]->(t:TemporalRelation)"
        "-[:HAS_OBJECT]->(:SpatialRelation {relation: 'C'})-[:HAS_OBJECT]->(:Entity {name: 'toy'}) "
        "RETURN t.relation AS allen, [s.start_frame, s.end_frame, s.start_s, s.end_s] AS times"
    ) == [{"allen": "overlaps", "times": [0, 21, 0.0, 2.1]}]
    assert graph.cypher("MATCH (n) WHERE NOT n:Affkg RETURN n") == []


@pytest.mark.parametrize(
    ("episodes", "holdable"),
    [
        ([("hand", "C", "toy", 5, 20)], True),
        ([("hand", "C", "toy", 5, 20), ("table", "Sup", "toy", 0, 9), ("table", "Sup", "toy", 18, 39)], True),
        ([("hand", "C", "toy", 5, 20), ("toy", "Cont", "pea", 0, 39)], True),
        ([("hand", "C", "toy", 5, 20), ("table", "Sup", "toy", 0, 39)], False),
        ([("hand", "C", "toy", 5, 20), ("bin", "Cont", "toy", 0, 39)], False),
        ([("head", "C", "toy", 5, 20)], False),
        ([("hand", "C", "table", 5, 20)], False),
    ],
)
def test_holding_is_more_than_touching(graph, episodes, holdable):
    store(graph, activity(episodes))
    assert any("holdable" in found for found in affordances(graph).values()) == holdable


def test_tracks_skeletons_and_people_are_stored(graph):
    content = document([("hand", "C", "toy", 0, 5), ("body", "C", "toy", 0, 5)])
    content["entities"][0] |= {"person": "body", "track": [[7, 5, 6, 7, 8], [2, 1, 2, 3, 4]]}
    content["entities"][2] |= {"skeleton": {"neck": [[0, 0.1, 0.2, 1.5], [1, 0.1, 0.3, 1.5]]}}
    store(graph, Activity.model_validate(content))
    assert graph.cypher(
        "MATCH (track)<-[:HAS_TRACK]-(:Entity {name: 'hand'})-[:BELONGS_TO]->()-[:HAS_JOINT]->(joint) "
        "RETURN track, joint"
    ) == [
        {
            "track": {"frames": [2, 7], "boxes": [1, 2, 3, 4, 5, 6, 7, 8]},
            "joint": {"name": "neck", "frames": [0, 1], "points": [0.1, 0.2, 1.5, 0.1, 0.3, 1.5]},
        }
    ]


def test_storing_again_changes_nothing_even_under_another_name(graph):
    store(graph, activity(PUT_IN, digest="d"))
    learn(graph)
    before = snapshot(graph)
    again = store(graph, activity(PUT_IN, "copy", digest="d"))
    assert (again.change, again.name) == ("unchanged", "clip")
    assert snapshot(graph) == before


def test_other_settings_leave_the_graph_that_they_alone_would_give(graph):
    newer = activity(STACK, digest="d", settings={"every": 2})
    video = store(graph, newer).video
    expected = snapshot(graph)
    remove(graph, video)
    store(graph, activity(PUT_IN, digest="d"))
    assert store(graph, newer).change == "replaced"
    assert snapshot(graph) == expected


def test_namesakes_and_cuts_are_all_kept_and_removed_only_by_id(graph):
    first = store(graph, activity(PUT_IN, digest="d"))
    assert store(graph, activity(PUT_IN, digest="e")).namesakes == [first.video]
    assert store(graph, activity(PUT_IN, digest="d", settings={"start": 1.0})).change == "added"
    with pytest.raises(InputError, match=f"3 videos are named 'clip'.*{first.video}"):
        remove(graph, "clip")
    assert remove(graph, first.video) == (first.video, "clip")
    with pytest.raises(InputError, match="did you mean 'clip'"):
        remove(graph, "clp")
    assert graph.cypher("MATCH (v:Video) RETURN count(v) AS n") == [{"n": 2}]


@pytest.mark.parametrize("seed", range(3))
def test_removing_undoes_storing(graph, seed):
    store(graph, chores(seed))
    before = snapshot(graph)
    remove(graph, store(graph, chores(seed + 10, moves=8)).video)
    assert snapshot(graph) == before
    learn(graph)
    remove(graph, f"chores-{seed}")
    assert snapshot(graph) == []


def test_a_failure_midway_leaves_the_earlier_video_whole(graph):
    store(graph, activity([("hand", "C", "toy", 0, 5)], digest="d"))
    before = snapshot(graph)
    graph.cypher("CREATE CONSTRAINT trap FOR (g:Graphlet) REQUIRE g.start_frame IS UNIQUE", write=True)
    try:
        with pytest.raises(DatabaseError, match="already exists"):
            store(graph, activity(PUT_IN, digest="d"))
    finally:
        graph.cypher("DROP CONSTRAINT trap", write=True)
    assert snapshot(graph) == before


def test_writers_of_one_video_take_turns(graph):
    with ThreadPoolExecutor(3) as pool:
        changes = sorted(pool.map(lambda _: store(graph, chores(1)).change, range(3)))
    assert changes == ["added", "unchanged", "unchanged"]


def test_other_peoples_nodes_and_links_are_left_alone(graph):
    video = store(graph, activity(PUT_IN, digest="d")).video
    graph.cypher(
        "MATCH (toy:Entity {name: 'toy'}) "
        "CREATE (:Video {id: $video, name: 'clip'})-[:HAS_ENTITY]->(:Entity {id: toy.id})-[:SAME_AS]->(toy), "
        "(:Shape {id: 'shape:1'}), (:Cluster {id: 'cluster:1'}), (:Affordance {name: 'holdable'})",
        {"video": video},
        write=True,
    )
    store(graph, activity(PUT_IN[1:], digest="d"))
    learn(graph)
    assert graph.cypher("MATCH ()-[:SAME_AS]->(toy) RETURN toy.name AS name") == [{"name": "toy"}]
    remove(graph, "clip")
    assert len(snapshot(graph)) == 5


def test_names_stay_text(graph):
    name = 'x\'}) DETACH DELETE n // `$video` "é"\n'
    store(graph, activity([(name, "Cont", "toy", 0, 5)], name))
    assert affordances(graph)[name] == {"can-contain"}
    assert remove(graph, name)[1] == name


def test_a_newer_graph_is_refused(graph, workspace):
    store(graph, activity(PUT_IN))
    graph.cypher("MATCH (store:Store) SET store.format = 2", write=True)
    try:
        with pytest.raises(DatabaseError, match=r"has format 2.*Upgrade affkg"):
            connect(workspace)
    finally:
        graph.cypher("MATCH (store:Store) DELETE store", write=True)


def test_no_write_scans_the_graph(graph):
    def operators(plan):
        return [
            plan["operatorType"],
            *(name for part in plan.get("children", []) for name in operators(part)),
        ]

    # Statistics from an empty graph, which a first ingest plans with, make a scan look free.
    store(graph, chores(0))
    remove(graph, "chores-0")
    graph.cypher("CALL db.prepareForReplanning()", write=True)
    store(graph, chores(0))
    graph.cypher("CALL db.clearQueryCaches()", write=True)
    kg = Path(package.__file__).parents[1]
    whole = {"schema", "indexes", "video_names", "read_entities", "find_node"}
    whole |= {"label_sets", "relabel", "hubs", "delete_labelled", "embedded_ids"}
    paths = [
        path for name in ("store", "annotations", "database", "learn") for path in kg.glob(f"{name}/cypher/*")
    ]
    texts = {path: path.read_text() for path in paths if path.stem not in whole}
    texts |= {name: statement(name, "affkg.kg.backup") for name in ("create_links", "nodes")}
    texts |= {
        name: statement(name, "affkg.queries")
        for name in ("affords", "set_stamps", "read_histories", "write_steps", "delete_steps", "read_acts")
    }
    texts |= {names[0]: search for names, search in combined_searches().values()}
    with graph._driver.session() as session:
        for name, text in texts.items():
            plan = session.run(f"EXPLAIN {text}", video="v", name="n").consume().plan
            assert [operator for operator in operators(plan) if "Scan" in operator] == [], name
