"""Learning as a job that is run again and again: later videos, names, ids, the cut, and readers."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from affkg.activity import Activity
from affkg.errors import DatabaseError, InputError
from affkg.kg.database.graph import statement
from affkg.kg.learn import job
from affkg.kg.learn.job import learn, recut
from affkg.kg.learn.options import LearnOptions
from affkg.kg.store.names import label
from affkg.kg.store.videos import remove, store
from affkg.queries.catalogue import find_query
from tests.kg.activities import PUT_IN, WRONG_SIZES, activity, chores, document, snapshot

SIP = [("table", "Sup", "cup", 0, 39), ("head", "C", "cup", 5, 9)]
EMBEDDINGS = "MATCH (g:Graphlet) RETURN g.id AS id, g.embedding AS embedding ORDER BY id"


@pytest.fixture
def learned(graph):
    for seed in range(3):
        store(graph, chores(seed))
    learn(graph)
    return graph


def clusters(graph):
    return {row["id"]: row["name"] for row in find_query("clusters").run(graph)}


def interactions(graph, **values):
    return find_query("interactions").run(graph, **values)


def test_a_later_video_is_placed_at_once_and_repeatably(learned):
    before = snapshot(learned)
    assert store(learned, chores(7, moves=6)).placed
    rows = learned.cypher(
        "MATCH (g:Graphlet) OPTIONAL MATCH (g)-[:IN_CLUSTER]->(c {id: g.cluster}) "
        "RETURN DISTINCT c.name AS name, g.affordances AS shown, g.novel AS novel, size(g.embedding) AS size"
    )
    assert all(row["name"] and row["shown"] in ([row["name"]], []) for row in rows)
    assert {(row["novel"], row["size"]) for row in rows} == {(False, 128)}
    assert learned.cypher(WRONG_SIZES) == []
    after = snapshot(learned)
    remove(learned, "chores-7")
    assert snapshot(learned) == before
    remove(learned, "chores-0")
    store(learned, chores(7, moves=6))
    store(learned, chores(0))
    assert snapshot(learned) == after


def test_a_new_use_is_marked_until_it_is_learned(learned):
    store(learned, activity(SIP, "sip"))
    assert [(row["partner"], row["cluster"]) for row in interactions(learned, novel=True)] == [("head", None)]
    assert recut(learned).clusters == 6
    assert interactions(learned, novel=True) == []


def test_a_model_of_a_newer_format_is_refused_until_it_is_replaced(learned):
    learned.cypher("MATCH (model:Model) SET model.format = 99", write=True)
    for work in (lambda: store(learned, activity(PUT_IN)), lambda: recut(learned)):
        with pytest.raises(DatabaseError, match=r"format 99.*Upgrade affkg"):
            work()
    learn(learned)
    assert store(learned, activity(PUT_IN)).placed
    assert learned.cypher(WRONG_SIZES) == []


def test_ids_and_names_stay_through_more_data_and_other_cuts(learned):
    held = label(learned, "holdable", "graspable").id
    before = clusters(learned)
    assert before[held] == "graspable"
    for seed in range(3, 8):
        store(learned, chores(seed))
    learn(learned, LearnOptions(seed=3))
    assert clusters(learned) == before

    embeddings = learned.cypher(EMBEDDINGS)
    assert recut(learned, 2).dormant == ["graspable"]
    fine = recut(learned, 0)
    assert (fine.clusters, fine.dormant) == (fine.shapes, [])
    assert {row["partner"] for row in interactions(learned, cluster="graspable")} == {"hand-1", "hand-2"}
    recut(learned)
    assert sorted(clusters(learned).values()) == sorted(before.values())
    assert learned.cypher(EMBEDDINGS) == embeddings
    assert learned.cypher(WRONG_SIZES) == []
    held = label(learned, "graspable", None).id
    assert clusters(learned)[held] == "holdable"


def test_a_named_cluster_is_an_affordance_in_later_videos_too_until_the_name_goes(learned):
    def having(name):
        return {(row["video"], row["object"]) for row in find_query("objects").run(learned, affordance=name)}

    before = snapshot(learned)
    label(learned, "containable", "Fits in")
    assert having("fits-in") == having("containable") != set()
    store(learned, activity(PUT_IN, "later"))
    assert ("later", "toy") in having("fits-in")
    learn(learned, LearnOptions(seed=1))
    assert having("fits-in") == having("containable")
    label(learned, "Fits in", "containable")
    assert len(find_query("objects").run(learned, affordance="containable")) == len(having("containable"))
    label(learned, "containable", None)
    remove(learned, "later")
    learn(learned)
    assert snapshot(learned) == before


def test_names_follow_their_things_into_another_analysis(graph):
    def analysis(toy, bin_, episodes):
        names = {"toy": toy, "bin": bin_}
        content = document([[names.get(value, value) for value in row] for row in episodes], digest="d")
        for entity in content["entities"]:
            entity["track"] = [[0, 100, 20, 130, 40]] if entity["id"] == toy else entity["track"]
        return Activity.model_validate(content)

    store(graph, analysis("object-1", "object-2", PUT_IN))
    learn(graph)
    odd = "x'}) $name é"
    label(graph, "object-1", odd, video="clip")
    label(graph, "containable", "fits-in")
    label(graph, interactions(graph, cluster="fits-in")[0]["id"], "tidying")
    label(graph, interactions(graph, cluster="holdable")[0]["id"], "lifting")

    stored = store(graph, analysis("object-2", "object-1", [*PUT_IN[:2], ("bin", "Cont", "toy", 30, 39)]))
    assert stored.lost_names == ["lifting"]
    (row,) = interactions(graph, cluster="fits-in")
    assert (row["object"], row["partner"], row["name"]) == (odd, "object-1", "tidying")
    assert graph.cypher(WRONG_SIZES) == []
    label(graph, odd, None)
    label(graph, "fits-in", None)
    learn(graph)
    assert [row["object"] for row in interactions(graph, cluster="tidying")] == ["object-2"]


def test_a_label_needs_one_target_and_a_name(learned):
    (root,) = learned.cypher("MATCH (model:Model) RETURN model.root AS id")
    for target, name, message in [
        ("toy", "x", "3 things are named 'toy'. Add --video"),
        ("chores-0", "x", "No object, graphlet or cluster"),
        (root["id"], "x", "above the cut"),
        ("holdable", " ", "1 to 255 characters"),
    ]:
        with pytest.raises(InputError, match=message):
            label(learned, target, name)


def test_a_read_that_a_run_overtakes_sees_only_that_run(learned):
    count, runs = "MATCH (c:Cluster {leaf: true}) RETURN count(c) AS n", [2]

    def read(run):
        first = run(count, None)
        if runs:
            recut(learned, runs.pop())
        return first + run(count, None)

    assert learned.reading(read) == [{"n": 1}, {"n": 1}]


@pytest.mark.parametrize("largest_commit", [1000, 0])
def test_readers_never_see_half_a_run(learned, monkeypatch, largest_commit):
    monkeypatch.setattr(job, "LARGEST_COMMIT", largest_commit)
    whole = (
        "MATCH (c:Cluster {leaf: true}) RETURN sum(c.size) AS sizes, COUNT { ()-[:IN_CLUSTER]->() } AS links"
    )
    seen = learned.cypher(whole)
    with ThreadPoolExecutor(1) as pool:
        runs = pool.submit(lambda: [recut(learned, cut) for cut in (0, 2) * 3])
        while not runs.done():
            seen += learned.cypher(whole)
    assert runs.result()
    assert all(row == seen[0] for row in seen)


def test_a_run_in_batches_gives_the_same_graph(learned, monkeypatch):
    expected = snapshot(learned)
    monkeypatch.setattr(job, "LARGEST_COMMIT", 0)
    assert learn(learned, LearnOptions(cut=2, seed=1)).clusters == 1
    assert learned.cypher(WRONG_SIZES) == []
    learn(learned)
    assert snapshot(learned) == expected


def test_the_next_reader_finishes_a_run_that_was_killed_after_its_commit(learned):
    expected = snapshot(learned)
    learned.cypher(
        "MATCH (g:Graphlet)-[link:IN_CLUSTER]->() DELETE link REMOVE g.cluster, g.embedding", write=True
    )
    learned.cypher(statement("mark"), {"mark": {"begun": "killed"}}, write=True)
    assert snapshot(learned) == expected
