import numpy as np
import pytest

from affkg.errors import DatabaseError, InputError
from affkg.kg.learn.job import learn
from affkg.kg.store.videos import store
from affkg.queries.catalogue import find_query, queries
from tests.kg.activities import PUT_IN, STACK, activity, chores

EXAMPLES = {"video": "bin", "object": "toy", "affordance": "holdable"}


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
    assert ask("similar", "object partner", object="toy", limit=1) == [("cup", "hand")]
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


@pytest.mark.parametrize("query", queries().values(), ids=list(queries()))
def test_every_query_has_advice_for_an_empty_graph(graph, query):
    assert (
        query.run(graph, **{own.name: EXAMPLES[own.name] for own in query.parameters if own.required}) == []
    )
    assert query.title
    assert query.if_empty


@pytest.mark.parametrize(
    ("name", "values", "message"),
    [
        ("timelin", {}, "did you mean 'timeline'"),
        ("timeline", {}, "needs --video"),
        ("timeline", {"vidoe": "x"}, "did you mean 'video'"),
        ("timeline", {"video": "x", "gaps": "maybe"}, "true or false"),
        ("objects", {"affordance": "can_contain"}, "did you mean 'can-contain'"),
        ("clusters", {"examples": "-1"}, "whole number from 1"),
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
