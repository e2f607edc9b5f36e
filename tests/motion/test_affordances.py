"""Each affordance that motion shows, and what only looks like it: from solids in metres to the graph."""

import numpy as np
import pytest

from affkg.kg.learn.job import learn
from affkg.kg.store.graph import connect
from affkg.kg.store.videos import store
from affkg.kg.story import story
from tests.motion.puppets import BLOCK, BOWL, CUP, FRAMES, STICK, keyed, play

PLAIN = {"holdable", "supportable", "can-support", "containable", "can-contain"}
END, GRIP, AWAY = FRAMES - 1, np.array([0, 0.06, 0, 0]), (0, 0.6, 0.4)
LIFTED = [("table", "Sup", "it", 0, 9), ("hand", "C", "it", 6, 54), ("table", "Sup", "it", 50, END)]


def handled(size, rows, states, other=None, hollow=(), let_go=55, **people):
    """A hand has `it` until frame `let_go`. The other thing stands in the middle of the table."""
    hand, things = rows + GRIP, {"it": (size, rows)}
    hand[let_go:] = keyed((let_go - 1, *hand[let_go - 1, :3]), (let_go + 3, *AWAY))[let_go:]
    if other:
        things["other"] = other, keyed((0, 0, 0, other[2] / 2))
        states = [*states, ("table", "Sup", "other", 0, END)]
    return lambda name, seed=0: play(name, things, states, hollow, hand, seed=seed, **people)


def visit(height, x, z, degrees=0):
    home = -0.3, 0, height / 2
    stay = (22, x, 0, z), (28, x, 0, z, degrees), (36, x, 0, z, degrees), (41, x, 0, z)
    return keyed((9, *home), (14, -0.3, 0, z), *stay, (46, -0.3, 0, z), (50, *home))


def serve(x, degrees, hollow=("it", "other"), size=CUP):
    return handled(size, visit(size[2], x, 0.22, degrees), LIFTED, BOWL, hollow)


def wield(z, radius):
    rows, turns = visit(STICK[2], 0, z), np.arange(20) * 0.8
    rows[22:42, :2] += radius * np.c_[np.cos(turns), np.sin(turns)]
    return handled(STICK, rows, LIFTED + [("other", "Cont", "it", 20, 43)] * (z < 0.15), BOWL, ["other"])


def drag(y):
    states = [("table", "Sup", "it", 0, END), ("hand", "C", "it", 6, 54)]
    return handled(BLOCK, keyed((10, 0, 0, 0.025), (25, 0, y, 0.025)), states)


def coasting(speed, braking, x=-0.2, z=0.025):
    seconds = np.clip((np.arange(FRAMES) - 20) / 10, 0, speed / braking)
    rows = keyed((0, x, 0, z))
    rows[:, 0] += speed * seconds - braking * seconds**2 / 2
    return rows


def nudge(speed, braking):
    states = [("table", "Sup", "it", 0, END), ("hand", "C", "it", 17, 20)]
    return handled(BLOCK, coasting(speed, braking), states, let_go=21)


def toss(speed, let_go=31):
    rows = keyed((9, -0.3, 0, 0.025), (20, -0.3, 0, 0.3), (29, -0.3, 0, 0.3), (30, speed / 10 - 0.3, 0, 0.4))
    seconds = np.clip((np.arange(30, FRAMES) - 30) / 10, 0, 0.33)
    rows[30:, 0] += speed * seconds
    rows[30:, 2] += 0.5 * seconds - 4.9 * seconds**2
    states = [
        ("table", "Sup", "it", 0, 9),
        ("hand", "C", "it", 6, let_go - 1),
        ("table", "Sup", "it", 34, END),
    ]
    return handled(BLOCK, rows, states, let_go=let_go)


def set_down(size, other, x, z, hollow=()):
    rows = keyed((9, -0.3, 0, size[2] / 2), (15, -0.3, 0, 0.25), (25, x, 0, 0.25), (32, x, 0, z))
    rest = ("other" if z > size[2] else "table", "Sup", "it", 32, END)
    inside = [("it", "Cont", "other", 31, END)] * (x == 0 and z < size[2])
    return handled(size, rows, [LIFTED[0], ("hand", "C", "it", 6, 35), rest, *inside], other, hollow, 36)


def standing(x, y=0):
    return [keyed((0, x, y, z)) for z in (0.05, 0.9, 1.6)]


def raised(size, z, degrees, hollow=()):
    rows = keyed((9, -0.4, 0, 0.8), (20, -0.14, 0, z), (26, -0.14, 0, z, degrees), (40, -0.14, 0, z, degrees))
    return handled(
        size, rows, [LIFTED[0], ("hand", "C", "it", 6, END)], None, hollow, END, person=standing(0)
    )


def on_floor(size, rows, person):
    states = [("table", "Sup", "it", 0, END)]
    return lambda name, seed=0: play(name, {"it": (size, rows)}, states, person=person, seed=seed)


def crouch(x):
    hips, head = (keyed((10, x + 0.4, 0, z), (20, x, 0, z - 0.4)) for z in (0.9, 1.6))
    return on_floor((0.36, 0.36, 0.45), keyed((0, 0, 0, 0.225)), [keyed((0, x + 0.4, 0, 0.05)), hips, head])


def ball(speed, person):
    return on_floor((0.2, 0.2, 0.2), coasting(speed, 2.5, z=0.1), person)


POURED = {"it": {"pourable"}, "other": {"can-receive-pour"}}
COVERED = {"it": {"can-cover"}, "other": {"coverable"}}
CASES = {
    "pour": (serve(-0.08, 100), POURED),
    "pour from a bottle": (serve(-0.12, 100, ["other"], (0.07, 0.07, 0.2)), POURED),
    "upright over a bowl": (serve(0, 0), {}),
    "tilted away from a bowl": (serve(-0.15, -100), {}),
    "tilted over a closed box": (serve(-0.08, 100, ["it"]), {}),
    "a block tilted over a bowl": (serve(-0.05, 100, ["other"], BLOCK), {}),
    "stir": (wield(0.145, 0.04), {"it": {"can-stir"}, "other": {"stirrable"}}),
    "dip": (wield(0.145, 0), {}),
    "circles in the air": (wield(0.25, 0.04), {}),
    "push": (drag(-0.15), {"it": {"pushable"}}),
    "pull": (drag(0.15), {"it": {"pullable"}}),
    "jostle": (drag(0.02), {}),
    "lift and put back": (handled(BLOCK, visit(0.05, 0, 0.2), LIFTED), {}),
    "roll": (nudge(0.3, 0.1), {"it": {"rollable"}}),
    "slide on": (nudge(1.4, 2.5), {"it": {"pushable"}}),
    "throw": (toss(1.3), {"it": {"throwable"}}),
    "drop": (toss(0), {}),
    "swing": (toss(1.3, let_go=45), {}),
    "cover": (set_down(CUP, (0.04, 0.04, 0.04), 0, 0.05), COVERED),
    "set beside": (set_down(CUP, (0.04, 0.04, 0.04), 0.09, 0.05), {}),
    "lid": (set_down((0.09, 0.09, 0.02), CUP, 0, 0.11, ["other"]), COVERED),
    "stack": (set_down((0.09, 0.09, 0.02), CUP, 0, 0.11), {}),
    "drink": (raised((0.08, 0.08, 0.13), 1.5, 60), {"it": {"drinkable"}}),
    "sip": (raised(CUP, 1.5, 10, ["it"]), {"it": {"drinkable"}}),
    "tilted at the chest": (raised(CUP, 1.15, 60, ["it"]), {}),
    "a closed thing at the head": (raised(CUP, 1.5, 0), {}),
    "a phone at the head": (raised((0.07, 0.015, 0.14), 1.5, 60), {}),
    "sit": (crouch(0), {"it": {"sittable"}}),
    "squat beside": (crouch(0.5), {}),
    "kick": (ball(1.6, standing(-0.45)), {"it": {"kickable"}}),
    "stand by": (ball(0, standing(-0.45)), {}),
    "moves far from the feet": (ball(1.6, standing(-1.0)), {}),
}


@pytest.fixture(scope="module")
def graph(server, workspace):
    """Every case, stored once."""
    with connect(workspace) as connection:
        connection.cypher("MATCH (n) DETACH DELETE n", write=True)
        for case, (script, _) in CASES.items():
            store(connection, script(case))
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
    told = [
        {(own.relation, own.subject, own.object) for own in CASES[case][0](case, seed).episodes}
        for seed in range(3)
    ]
    assert told[0] == told[1] == told[2]


def test_cypher_reaches_the_hand_of_a_pour_and_the_story_tells_it(graph):
    video = store(graph, CASES["pour"][0]("pour")).video
    rows = graph.cypher(
        "MATCH (:Video {name: 'pour'})-->(about)<-[:ABOUT]-(g)-[:PARTNER]->(partner), (g)-[:THIRD]->(third) "
        "RETURN about.name AS about, partner.name AS partner, third.name AS third, "
        "g.affordances AS shows ORDER BY about"
    )
    assert [list(row.values()) for row in rows] == [
        ["it", "other", "hand", ["pourable"]],
        ["other", "it", "hand", ["can-receive-pour"]],
    ]
    told = "\n".join(story(graph, video))
    assert all(words in told for words in ("it is carried", "it is tilted", "it is above other", "pourable"))
    assert "moving" not in told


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
