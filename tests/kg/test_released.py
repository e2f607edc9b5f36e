"""What the first release stored opens whole.

The files in `released/` were written by that release from generated activities, and must never be
regenerated. `graph-1.json.gz` holds every node and link of its database, its answers to some queries, and
one more activity. `graph-1.backup` is that graph in the first format of backups.
`graph-1-model-2.backup` is from version 0.2.0: two simulated recordings, with a model of every kind.
`graph-1-model-3.backup` has generated activities, and a learned model with a motion vocabulary.
"""

import base64
import gzip
import json
from pathlib import Path

import pytest

from affkg.activity import Activity
from affkg.errors import DatabaseError, InputError
from affkg.kg import ids
from affkg.kg.backup.restoring import restore
from affkg.kg.database.transaction import filled
from affkg.kg.export.activities import activities
from affkg.kg.export.selection import select
from affkg.kg.learn.job import learn
from affkg.kg.store.graph import connect
from affkg.kg.store.videos import remove, store
from affkg.queries.catalogue import find_query
from affkg.queries.derive import derive
from tests.kg.activities import PUT_IN, WRONG_SIZES, activity, document, snapshot

FOLDER = Path(__file__).with_name("released")
RELEASED = json.loads(
    gzip.decompress((FOLDER / "graph-1.json.gz").read_bytes()),
    object_hook=lambda values: base64.b64decode(values["base64"]) if "base64" in values else values,
)
OUTSIDE_LINKS = "MATCH (:!Affkg)-[link]-(e:Affkg) RETURN type(link) AS link, e.name AS name ORDER BY link"


@pytest.fixture
def released(graph):
    with graph._transaction() as tx:
        create = "CREATE (n:`Labels`) SET n = $values RETURN elementId(n) AS id"
        nodes = [
            tx.run(filled(create, Labels=labels), values=values)[0]["id"]
            for labels, values in RELEASED["nodes"]
        ]
        for kind in {link[1] for link in RELEASED["links"]}:
            tx.run(
                "UNWIND $rows AS row MATCH (a) WHERE elementId(a) = row[0] "
                f"MATCH (b) WHERE elementId(b) = row[1] CREATE (a)-[link:{kind}]->(b) SET link = row[2]",
                rows=[
                    [nodes[a], nodes[b], values] for a, name, b, values in RELEASED["links"] if name == kind
                ],
            )
    return graph


def test_activity_files_keep_their_content_ids_and_fingerprints():
    stored = {
        values["id"]: values["fingerprint"] for labels, values in RELEASED["nodes"] if "Video" in labels
    }
    for name, video in RELEASED["videos"].items():
        loaded = Activity.load(FOLDER / name)
        assert (ids.video_id(loaded), ids.fingerprint(loaded)) == (video, stored[video])
    whole = FOLDER / "activity-1.json"
    assert Activity.load(whole).model_dump_json() == whole.read_text()


def test_queries_give_the_answers_that_they_gave(released, workspace):
    released.cypher("DROP INDEX affkg_videos IF EXISTS", write=True)
    with connect(workspace) as graph:
        assert graph.cypher("SHOW INDEXES YIELD name, state WHERE name = 'affkg_videos' RETURN state") == [
            {"state": "ONLINE"}
        ]
        for name, values, then in RELEASED["answers"]:
            now = find_query(name).run(graph, **values)
            assert len(now) == len(then), name
            for old, new in zip(then, now, strict=True):
                assert {key: new[key] for key in old} == {
                    key: pytest.approx(value, abs=0.01) if isinstance(value, float) else value
                    for key, value in old.items()
                }, name


def test_episodes_with_no_confidence_are_sure(released):
    for video in RELEASED["videos"].values():
        assert {row["confidence"] for row in find_query("timeline").run(released, video=video)} <= {1}
    with select(released) as selection:
        assert {episode.confidence for seen in activities(selection) for episode in seen.episodes} == {1}
    observed = (
        "MATCH (e)-[link:AFFORDS {source: 'observed'}]->(a) RETURN e.id, a.id, link ORDER BY e.id, a.id"
    )
    before = released.cypher(observed)
    assert derive(released).found["holdable"]
    after = released.cypher(observed)
    assert [row for row in before if row not in after] == []


def test_derive_gives_the_steps_of_a_new_ingest(released):
    assert find_query("steps").run(released) == []
    derive(released)
    read = "MATCH (s:Step)-[link]->(to) RETURN s, type(link) AS link, to.id AS to ORDER BY s.id, link, to"
    derived = released.cypher(read)
    for name, video in RELEASED["videos"].items():
        remove(released, video)
        store(released, Activity.load(FOLDER / name))
    assert released.cypher(read) == derived != []


def test_the_same_files_are_already_stored(released):
    for name, video in RELEASED["videos"].items():
        stored = store(released, Activity.load(FOLDER / name))
        assert (stored.video, stored.change) == (video, "unchanged")


def test_a_new_video_comes_and_goes_without_a_trace(released):
    before = snapshot(released)
    stored = store(released, Activity.model_validate(RELEASED["later"]["activity"]))
    assert stored.change == "added"
    remove(released, stored.video)
    assert snapshot(released) == before


def test_names_and_links_last_through_learning_and_a_new_analysis(released):
    links = released.cypher(OUTSIDE_LINKS)
    assert len(links) == 2
    learn(released)
    earlier = Activity.load(FOLDER / "activity-1.json")
    stored = store(released, earlier.model_copy(update={"episodes": earlier.episodes[:4]}))
    assert (stored.change, stored.lost_names) == ("replaced", [])
    named = find_query("interactions").run(released, cluster="fits-in")
    assert [(row["object"], row["name"]) for row in named] == [("rubber duck", "tidying")]
    assert released.cypher(OUTSIDE_LINKS) == links
    assert released.cypher(WRONG_SIZES) == []


def test_the_first_format_of_backups_gives_that_graph(released):
    expected = snapshot(released)
    released.cypher("MATCH (n) DETACH DELETE n", write=True)
    restore(released, FOLDER / "graph-1.backup")
    assert snapshot(released) == expected


def test_the_second_releases_models_still_place_classify_and_predict(graph):
    restore(graph, FOLDER / "graph-1-model-2.backup")
    with select(graph, ["put-in-700"]) as selection:
        (seen,) = activities(selection)
    assert ids.fingerprint(seen) == "aa240ef31c7d2ea9"
    unlabelled = [entity.model_copy(update={"labels": None}) for entity in seen.entities]
    video = seen.video.model_copy(update={"name": "later", "digest": "later"})
    later = store(graph, seen.model_copy(update={"video": video, "entities": unlabelled, "episodes": []}))
    things = graph.cypher(
        "MATCH (:Video {id: $video})-->(e {kind: 'object'}) "
        "RETURN e.shape AS shape, e.convexity AS convexity, "
        "[(e)-[:AFFORDS {source: 'predicted'}]->(a) | a.name] AS predicted",
        {"video": later.video},
    )
    assert {thing["shape"] for thing in things} <= {"boxy", "round"}
    assert [thing["convexity"] for thing in things if "can-contain" in thing["predicted"]] == ["concave"]
    assert store(graph, activity(PUT_IN)).placed


@pytest.mark.parametrize("sample", ["graph-1-model-2.backup", "graph-1-model-3.backup"])
def test_a_stored_model_puts_a_known_use_in_its_cluster_and_a_new_one_in_none(graph, sample):
    restore(graph, FOLDER / sample)
    store(graph, activity([*PUT_IN, ("hand", "C", "toy", 1, 3), ("head", "C", "bin", 5, 9)], "later"))
    rows = find_query("interactions").run(graph, video="later")
    placed = {(row["object"], row["partner"]): (row["cluster"], row["novel"]) for row in rows}
    assert placed["toy", "table"] == ("supportable", False)
    assert placed["bin", "head"] == (None, True)
    assert graph.cypher(WRONG_SIZES) == []


def test_a_newer_activity_file_is_refused(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps(document(PUT_IN) | {"format": "affkg-activity/2"}))
    with pytest.raises(InputError, match=r"affkg-activity/2.*Upgrade affkg"):
        Activity.load(tmp_path / "a.json")


@pytest.mark.parametrize("label", ["Store", "Model"])
def test_nothing_is_written_to_a_graph_or_with_a_model_that_is_newer(released, label):
    released.cypher(f"MATCH (n:{label} {{format: 1}}) SET n.format = 99", write=True)
    try:
        before = snapshot(released)
        with pytest.raises((DatabaseError, InputError), match=r"format 99.*Upgrade affkg"):
            store(released, activity(PUT_IN))
        assert snapshot(released) == before
    finally:
        released.cypher("MATCH (n:Store) DELETE n", write=True)
