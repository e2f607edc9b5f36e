"""Each affordance that motion shows, and what only looks like it: from solids in metres to the graph."""

import pytest

from affkg.kg.learn.job import learn
from affkg.kg.store.graph import connect
from affkg.kg.store.videos import store
from affkg.kg.story import story
from simulator.puppets import play
from tests.motion.scripts import CASES

PLAIN = {"holdable", "supportable", "can-support", "containable", "can-contain"}


@pytest.fixture(scope="module")
def graph(server, workspace):
    """Every case, stored once."""
    with connect(workspace) as connection:
        connection.cypher("MATCH (n) DETACH DELETE n", write=True)
        for case, (script, _) in CASES.items():
            store(connection, play(script, case))
        yield connection


@pytest.mark.parametrize("case", CASES)
def test_a_use_shows_its_affordances_and_a_near_miss_none(graph, case):
    rows = graph.cypher(
        "MATCH (:Video {name: $case})-[:HAS_ENTITY]->(entity)-[:AFFORDS]->(shown) "
        "WHERE NOT shown.name IN $plain RETURN entity.name AS name, collect(shown.name) AS shown",
        {"case": case, "plain": [*PLAIN]},
    )
    assert {row["name"]: {*row["shown"]} for row in rows} == CASES[case][1]


@pytest.mark.parametrize("case", ["pour", "stir", "throw", "roll", "jostle"])
def test_noise_changes_no_relation(case):
    results = [
        {
            (episode.relation, episode.subject, episode.object)
            for episode in play(CASES[case][0], case, seed).episodes
        }
        for seed in range(3)
    ]
    assert results[0] == results[1] == results[2]


def test_cypher_reaches_the_hand_of_a_pour_and_the_story_tells_it(graph):
    video = store(graph, play(CASES["pour"][0], "pour")).video
    rows = graph.cypher(
        "MATCH (:Video {name: 'pour'})-->(about)<-[:ABOUT]-(g)-[:PARTNER]->(partner), (g)-[:THIRD]->(third) "
        "RETURN about.name AS about, partner.name AS partner, third.name AS third, "
        "g.affordances AS shows ORDER BY about"
    )
    assert [list(row.values()) for row in rows] == [
        ["it", "other", "hand", ["pourable"]],
        ["other", "it", "hand", ["can-receive-pour"]],
    ]
    results = "\n".join(story(graph, video))
    assert all(
        words in results for words in ("it is carried", "it is tilted", "it is above other", "pourable")
    )
    assert "moving" not in results


def test_each_use_gets_one_cluster_and_its_name(graph):
    learn(graph)
    rows = graph.cypher(
        "MATCH (g:Graphlet)-[:IN_CLUSTER]->(cluster) UNWIND g.affordances AS shown "
        "RETURN shown, collect(DISTINCT cluster.name) AS names, count(DISTINCT cluster) AS clusters"
    )
    found = {row["shown"]: (row["names"], row["clusters"]) for row in rows if row["shown"] not in PLAIN}
    assert len(found) == 13
    # Half of what is tilted above something here, or held at a head, is a near miss.
    unnamed = {"pourable", "can-receive-pour", "drinkable"}
    assert found == {shown: ([] if shown in unnamed else [shown], 1) for shown in found}
    passing = "MATCH (:Video {name: 'upright over a bowl'})-->()<-[:ABOUT]-(g)-[:THIRD]->() "
    assert (
        graph.cypher(passing + "MATCH (g)-[:IN_CLUSTER]->(c) RETURN c.name AS name") == [{"name": None}] * 2
    )
