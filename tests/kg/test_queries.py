import random
from collections import Counter

import numpy as np
import pytest

from affkg.errors import DatabaseError, InputError
from affkg.kg.allen import allen
from affkg.kg.learn.job import learn
from affkg.kg.store.videos import store
from affkg.queries.catalogue import find_query, queries
from tests.kg.activities import PUT_IN, STACK, activity, chores

EXAMPLES = {"video": "bin", "object": "toy", "affordance": "holdable", "other": "stack"}


@pytest.fixture
def ask(graph):
    store(graph, activity(PUT_IN, "bin"))
    store(graph, activity(STACK, "stack"))
    learn(graph)

    def columns(name, wanted, **values):
        return [tuple(row[key] for key in wanted.split()) for row in find_query(name).run(graph, **values)]

    return columns


def test_videos_and_their_entities(ask):
    assert ask("videos", "video entities graphlets") == [("bin", 4, 7), ("stack", 4, 7)]
    assert ask("entities", "entity kind affordances", video="stack") == [
        ("book", "object", ["can-support", "supportable"]),
        ("cup", "object", ["holdable", "supportable"]),
        ("hand", "hand", []),
        ("table", "surface", ["can-support"]),
    ]


def test_objects_with_an_affordance_come_with_the_time_of_the_evidence(ask):
    assert ask("objects", "object video start_s end_s", affordance="holdable") == [
        ("toy", "bin", 0.8, 3.9),
        ("cup", "stack", 1.0, 3.0),
    ]


def test_an_objects_affordances(ask):
    assert ask("affordances", "affordance with start_s", object="cup") == [
        ("holdable", "hand", 1.0),
        ("supportable", "table", 0.0),
        ("supportable", "book", 2.5),
    ]
    assert ask("affordances", "with", object="table", video="bin") in (
        [("bin",), ("toy",)],
        [("toy",), ("bin",)],
    )


def test_a_timeline_with_and_without_gaps(ask):
    found = ask("timeline", "subject relation object start_frame end_frame", video="bin")
    assert found == sorted(PUT_IN, key=lambda episode: episode[3:])
    assert ("NI", 22, 39) in ask("timeline", "relation start_frame end_frame", video="bin", gaps=True)


def test_clusters_with_examples(ask):
    found = ask("clusters", "name size examples")
    assert ("can-contain", 1, ["bin with toy in bin"]) in found
    assert sum(size for _, size, _ in found) == 14


def test_similar_interactions_are_those_of_an_exact_search(ask, graph):
    assert ask("similar", "object partner", object="toy", limit=1, all=True) == [("cup", "hand")]
    for seed in range(8):
        store(graph, chores(seed))
    learn(graph)
    vectors = {
        row["id"]: row["v"] for row in graph.cypher("MATCH (g:Graphlet) RETURN g.id AS id, g.embedding AS v")
    }
    for id_ in sorted(vectors)[::15]:
        exact = sorted(
            (np.dot(vectors[id_], v) for other, v in vectors.items() if other != id_), reverse=True
        )
        assert [row[0] for row in ask("similar", "similarity", object=id_)] == pytest.approx(
            exact[:10], abs=2e-4
        )


def test_a_large_cluster_is_listed_in_the_order_of_a_small_one(ask, graph):
    gathered = ask("interactions", "id", cluster="supportable", limit=4)
    graph.cypher("MATCH (cluster:Cluster) SET cluster.size = 1000000", write=True)
    assert ask("interactions", "id", cluster="supportable", limit=4) == gathered
    assert len(gathered) == 4


def test_before_after_names_all_thirteen_allen_relations_as_the_temporal_layer_does(graph):
    inverses = {"before": "after", "meets": "met-by", "overlaps": "overlapped-by", "starts": "started-by"}
    inverses |= {"during": "contains", "finishes": "finished-by"}
    spans = [(start, stop) for start in range(9) for stop in range(start + 1, 10)]
    episodes = [("toy", f"{span}", None, span[0], span[1] - 1) for span in spans]
    store(graph, activity([("bin", "Cont", "toy", 3, 5), *episodes]))
    rows = find_query("before-after").run(graph, affordance="containable", limit=100)
    expected = {f"{span}": allen(span, (3, 6)) or inverses[allen((3, 6), span)] for span in spans}
    assert {row["relation"]: row["when"] for row in rows} == expected
    assert len(set(expected.values())) == 13


def test_links_in_every_direction_and_a_denial_anywhere_hold_for_the_whole_object(graph):
    rng = random.Random(0)
    for n in range(12):
        store(graph, activity(rng.choice([PUT_IN, PUT_IN[:3]]) if n else PUT_IN, f"day-{n:02}"))
    graph.cypher(
        "MATCH (a:Entity {name: 'toy'}), (b:Entity {name: 'toy'}) WHERE a.id < b.id "
        "CREATE (a)-[:SAME_AS]->(b)",
        write=True,
    )
    rows = find_query("affordances").run(graph, object="toy", video="day-05")
    assert Counter(row["affordance"] for row in rows)["holdable"] == 12
    graph.cypher(
        "MATCH (:Video {name: 'day-07'})-->(toy {name: 'toy'})-[:AFFORDS]->(a {name: 'holdable'}) "
        "CREATE (toy)-[:DOES_NOT_AFFORD]->(a)",
        write=True,
    )
    assert find_query("objects").run(graph, affordance="holdable") == []
    (toy,) = (row for row in find_query("versatile").run(graph) if row["object"] == "toy")
    assert (toy["observed"], toy["sightings"]) == (["containable", "supportable"], 12)


@pytest.mark.parametrize("query", queries().values(), ids=list(queries()))
def test_every_query_has_advice_for_an_empty_graph(graph, query):
    values = {
        parameter.name: EXAMPLES[parameter.name] for parameter in query.parameters if parameter.required
    }
    assert query.answer(graph, **values).rows == []
    assert query.title
    assert query.if_empty


@pytest.mark.parametrize(
    ("name", "values", "message"),
    [
        ("timelin", {}, "did you mean 'timeline'"),
        ("timeline", {}, "needs --video"),
        ("timeline", {"vidoe": "x"}, "did you mean 'video'"),
        ("timeline", {"video": "x", "gaps": "maybe"}, "true or false"),
        ("clusters", {"examples": "-1"}, "whole number from 1"),
        ("where", {"object": "x", "time": "-1"}, "seconds from 0"),
        ("where", {"object": "x", "time": "nan"}, "seconds from 0"),
        ("placements", {"relation": "insde"}, "did you mean 'inside'"),
    ],
)
def test_a_bad_question_is_explained(name, values, message):
    with pytest.raises(InputError, match=message):
        find_query(name).bind(**values)


@pytest.mark.parametrize(
    "text", ["CREATE (:X)", "CREATE INDEX x FOR (n:X) ON n.x", "CALL db.createLabel('X')"]
)
def test_cypher_is_read_only_unless_asked(graph, text):
    with pytest.raises(InputError, match="--write"):
        graph.cypher(text)


def test_cypher_gives_plain_values_and_clear_errors(graph):
    assert graph.cypher(
        "CREATE p = ({a: $a})-[:R {b: date('2020-01-02')}]->() RETURN p", {"a": 1}, write=True
    ) == [{"p": [{"a": 1}, {"type": "R", "b": "2020-01-02"}, {}]}]
    with pytest.raises(DatabaseError, match="line 1, column 1"):
        graph.cypher("MATC (n)")


def test_an_object_in_many_videos_neither_crowds_out_others_nor_floods_an_answer(graph):
    store(graph, activity(PUT_IN, "here"))
    store(graph, activity([("crate", "Cont", "ball", 0, 9)], "once"))
    graph.cypher(
        """MATCH (toy {name: 'toy'}), (crate {name: 'crate'})-[:AFFORDS]->(contains {name: 'can-contain'})
        SET toy.size = [0.1, 0.1, 0.1], crate.opening = [0.5, 0.5]
        FOREACH (day IN range(1, 80) |
          CREATE (:Affkg:Video {id: 'day' + day, name: 'day' + day})-[:HAS_ENTITY]->
            (:Affkg:Entity {id: 'day' + day + '/pot', name: 'pot', day: day, opening: [0.2, 0.2]})
            -[:AFFORDS {source: 'observed'}]->(contains))
        WITH contains MATCH (later {name: 'pot'}), (earlier {name: 'pot'}) WHERE earlier.day = later.day / 2
        CREATE (later)-[:SAME_AS]->(earlier)
        WITH later WHERE later.day = 9 MATCH (held {name: 'holdable'})
        CREATE (later)-[:AFFORDS {source: 'user'}]->(held)""",
        write=True,
    )

    def column(query, key, **values):
        return [row[key] for row in find_query(query).run(graph, **values)]

    assert column("fits", "container", object="toy") == ["bin", "pot", "crate"]
    assert sorted(column("substitutes", "substitute", object="bin")) == ["crate", "pot"]
    assert ("pot", 80) in zip(column("versatile", "object"), column("versatile", "sightings"), strict=True)
    for videos, shown in [(None, 21), (3, 4), (10_000, 80)]:
        found = column("affordances", "affordance", object="pot", video="day40", videos=videos)
        assert Counter(found) == {"can-contain": shown, "holdable": 1}
