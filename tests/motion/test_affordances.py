"""Each affordance that motion shows, and what only looks like it: from solids in metres to the graph."""

from dataclasses import replace

import pytest

from affkg.kg.learn.job import learn
from affkg.kg.store.graph import connect
from affkg.kg.store.videos import remove, store
from affkg.kg.story import story
from affkg.queries.catalogue import find_query
from simulator.puppets import play
from tests.motion.scripts import CASES

PLAIN = {"holdable", "supportable", "can-support", "containable", "can-contain"}


@pytest.fixture(scope="module")
def graph(server, workspace):
    """Every case, stored once."""
    with connect(workspace) as connection:
        connection.cypher("MATCH (n) DETACH DELETE n", write=True)
        for case, (script, _) in CASES.items():
            store(connection, play(script, case, paths=True))
        yield connection


@pytest.mark.parametrize("case", CASES)
def test_a_use_shows_its_affordances_and_a_near_miss_none(graph, case):
    rows = graph.cypher(
        "MATCH (:Video {name: $case})-[:HAS_ENTITY]->(entity)-[:AFFORDS]->(shown) "
        "WHERE NOT shown.name IN $plain RETURN entity.name AS name, collect(shown.name) AS shown",
        {"case": case, "plain": [*PLAIN]},
    )
    assert {row["name"]: {*row["shown"]} for row in rows} == CASES[case][1]


@pytest.mark.parametrize(
    ("case", "verbs"),
    [
        ("pour", "pick pour place"),
        ("upright over a bowl", "pick place"),
        ("stir", "pick put-in stir take-out place"),
        ("pull", "push"),
        ("jostle", ""),
        ("throw", "pick"),
        ("lid", "pick close place"),
        ("drink", "pick drink"),
        ("wipe a table", "wipe"),
        ("wipe a wall", "pick wipe place"),
        ("open a drawer", "open"),
        ("shut a drawer", "close"),
        ("kick", ""),
    ],
)
def test_steps(graph, case, verbs):
    assert [row["verb"] for row in find_query("steps").run(graph, video=case)] == verbs.split()


def test_a_thing_that_rises_is_held_though_the_touch_was_missed(graph):
    script = CASES["pour"][0]
    untouched = replace(script, relations=[one for one in script.relations if one[1] != "C"])
    video = store(graph, play(untouched, "untouched")).video
    steps = find_query("steps").run(graph, video=video)
    held = find_query("objects").run(graph, video=video, affordance="holdable")
    remove(graph, video)
    assert [(row["verb"], row["by"]) for row in steps] == [("pick", None), ("pour", None), ("place", None)]
    assert [row["object"] for row in held] == ["it"]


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
    video = store(graph, play(CASES["pour"][0], "pour", paths=True)).video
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
    assert "picks it up, pours it into other, puts it down on table" in results
    assert "pourable" in results
    assert "moving" not in results


def test_a_use_gets_one_cluster_and_a_distinct_one_its_name(graph):
    learn(graph)
    rows = graph.cypher(
        "MATCH (g:Graphlet)-[:IN_CLUSTER]->(cluster) UNWIND g.affordances AS shown "
        "RETURN shown, collect(DISTINCT cluster.name) AS names, count(DISTINCT cluster) AS clusters"
    )
    found = {row["shown"]: (row["names"], row["clusters"]) for row in rows if row["shown"] not in PLAIN}
    assert len(found) == 14
    assert {shown for shown, (_, clusters) in found.items() if clusters > 1} <= {"pushable"}
    # The others share their clusters here with near misses, or with holding.
    named = {"pullable", "rollable", "can-cover", "coverable", "sittable", "kickable"}
    assert {shown: found[shown][0] for shown in named} == {shown: [shown] for shown in named}
    passing = "MATCH (:Video {name: 'upright over a bowl'})-->()<-[:ABOUT]-(g)-[:THIRD]->() "
    assert (
        graph.cypher(passing + "MATCH (g)-[:IN_CLUSTER]->(c) RETURN c.name AS name") == [{"name": None}] * 2
    )
