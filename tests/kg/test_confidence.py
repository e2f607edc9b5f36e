"""Confidence, parts and doubts, from the activity file through a real Neo4j to the user."""

import csv
import json

import pytest
import rdflib

from affkg import connect
from affkg.activity import DOUBTFUL, LONGEST_DOUBT, MOST_DOUBTS, Activity
from affkg.errors import InputError
from affkg.kg import ids, spatial
from affkg.kg.learn.job import learn
from affkg.kg.store.videos import remove, store
from affkg.kg.story import story
from affkg.queries.catalogue import built_in_queries, find_query
from affkg.queries.derive import derive
from tests.kg.activities import PUT_IN, activity, affordances, document, snapshot
from tests.kg.test_own_files import STACKABLE, save  # noqa: F401
from tests.kg.test_report import MARKUP, chromium, opened, tab, texts  # noqa: F401

CALCULI = {"above": "transit", "near": "action"}
DOUBTS = ["The toy was hidden from 2 s on.", f"=1+1 '}}) {MARKUP}"]


def content(episodes, **video):
    """Return an activity file's content. An episode may end with its confidence."""
    whole = document([episode[:5] for episode in episodes], **video)
    for given, episode in zip(episodes, whole["episodes"], strict=True):
        episode["calculus"] = CALCULI.get(episode["relation"], episode["calculus"])
        episode["confidence"] = given[5] if len(given) > 5 else 1
    for entity in whole["entities"]:
        entity["convexity"] = "concave" if entity["id"] in ("jug", "bowl") else None
    return whole


def rated(episodes):
    return Activity.model_validate(content(episodes))


def unsure():
    whole = content(
        [(*PUT_IN[0], 0.9), *PUT_IN[1:3], ("toy", "Conti", "bin", 36, 39, 0.4)],
        digest="one",
        source="/clip.bag",
    )
    whole["entities"].append({"id": "lid", "kind": "object", "track": [], "part_of": "bin"})
    return Activity.model_validate(whole | {"doubts": DOUBTS})


def confidence(graph, affordance):
    rows = find_query("objects").run(graph, affordance=affordance)
    return max((row["confidence"] for row in rows), default=None)


def test_keys_that_say_nothing_are_not_written_and_the_others_count_in_the_fingerprint():
    plain = activity(PUT_IN)
    spelt = Activity.model_validate(content(PUT_IN) | {"doubts": []})
    assert spelt.model_dump_json() == plain.model_dump_json()
    assert not any(key in plain.model_dump_json() for key in ("confidence", "part_of", "doubts"))
    assert ids.fingerprint(plain.model_copy(update={"doubts": DOUBTS})) != ids.fingerprint(plain)


@pytest.mark.parametrize(
    ("wholes", "more", "message"),
    [
        ({"toy": "bim"}, {}, "did you mean 'bin'"),
        ({"toy": "toy"}, {}, "part of itself"),
        ({"toy": "bin", "bin": "table", "table": "toy"}, {}, "in a circle"),
        ({"toy": "hand"}, {}, "between objects and surfaces"),
        ({}, {"doubts": [""]}, r"doubts\[0\]"),
        ({}, {"doubts": ["x" * (LONGEST_DOUBT + 1)]}, r"doubts\[0\]"),
        ({}, {"doubts": ["x"] * (MOST_DOUBTS + 1)}, "at most"),
        ({}, {"episodes": content([(*PUT_IN[0], 1.5)])["episodes"]}, r"episodes\[0\].confidence"),
    ],
)
def test_bad_values_are_refused(tmp_path, wholes, more, message):
    whole = document(PUT_IN) | more
    for entity in whole["entities"]:
        entity["part_of"] = wholes.get(entity["id"])
    (tmp_path / "a.json").write_text(json.dumps(whole))
    with pytest.raises(InputError, match=message):
        Activity.load(tmp_path / "a.json")


def test_merged_episodes_have_the_mean_confidence_by_length():
    joined = [("bin", "Cont", "toy", 0, 29, 0.8), ("toy", "Conti", "bin", 30, 35, 0.2)]
    equal = [("hand", "C", "toy", 0, 2, DOUBTFUL), ("toy", "C", "hand", 0, 2, DOUBTFUL)]
    found = spatial.relations(rated([*joined, *equal, ("bin", "Cont", "toy", 38, 39)]))
    assert list(found.values()) == [DOUBTFUL, pytest.approx(0.7), 1]


@pytest.mark.parametrize(
    ("affordance", "episodes"),
    [
        ("can-contain", [("bowl", "Cont", "toy", 5, 20)]),
        ("pourable", [("jug", "above", "bowl", 5, 25), ("jug", "tilted", None, 8, 20)]),
        ("can-receive-pour", [("jug", "above", "bowl", 5, 25), ("jug", "tilted", None, 8, 20)]),
        ("drinkable", [("head", "near", "jug", 5, 14), ("jug", "tilted", None, 5, 20)]),
        ("can-stir", [("bowl", "Cont", "spoon", 5, 30), ("spoon", "circling", None, 8, 25)]),
        ("stirrable", [("bowl", "Cont", "spoon", 5, 30), ("spoon", "circling", None, 8, 25)]),
        ("throwable", [("hand", "C", "toy", 5, 15), ("toy", "flying", None, 15, 25)]),
        ("holdable", [("hand", "C", "toy", 5, 25), ("table", "Sup", "toy", 0, 9)]),
    ],
)
def test_an_affordance_is_as_sure_as_the_least_sure_episode_that_it_needs(graph, affordance, episodes):
    for weakest in range(len(episodes)):
        for given, expected in ((DOUBTFUL, DOUBTFUL), (0.69, None)):
            weak = [(*episode, given if at == weakest else 0.9) for at, episode in enumerate(episodes)]
            video = store(graph, rated(weak)).video
            shown = graph.cypher("MATCH (g:Graphlet) UNWIND g.affordances AS name RETURN name")
            found = graph.cypher(
                "MATCH ()-[link:AFFORDS]->({name: $name}) RETURN link.confidence AS it", {"name": affordance}
            )
            assert [row["it"] for row in found] == ([expected] if expected else [])
            assert expected or {"name": affordance} not in shown
            remove(graph, video)


def test_the_surest_evidence_counts_and_the_doubtful_is_left_out(graph):
    store(
        graph, rated([("bin", "Cont", "toy", 10 * n, 10 * n + 5, c) for n, c in enumerate((0.3, 0.8, 0.9))])
    )
    (row,) = find_query("objects").run(graph, affordance="can-contain")
    assert (row["confidence"], row["times"], row["start_s"]) == (0.9, 2, 1.0)


@pytest.mark.parametrize(
    ("others", "holdable"),
    [
        ([("table", "Sup", "toy", 0, 39, 0.2)], False),
        ([("table", "Sup", "toy", 0, 8, 0.5)], False),
        ([("table", "Sup", "toy", 0, 14), ("table", "Sup", "toy", 16, 39, 0.5)], False),
        ([("table", "Sup", "toy", 0, 14, 0.5), ("toy", "carried", None, 15, 25, 0.5)], False),
        ([("table", "Sup", "toy", 0, 14, 0.5), ("toy", "carried", None, 15, 25)], True),
        ([("toy", "Cont", "pea", 0, 14, 0.5)], True),
    ],
)
def test_losing_sight_of_a_support_is_not_holding(graph, others, holdable):
    store(graph, rated([("hand", "C", "toy", 10, 30), *others]))
    assert ("holdable" in affordances(graph).get("toy", ())) == holdable


def test_the_users_patterns_pass_over_doubtful_episodes_too(graph, save):  # noqa: F811
    store(graph, rated([("book", "Sup", "cup", 0, 9, 0.5), ("book", "Sup", "pen", 0, 9, 0.9)]))
    for name, value in (("capped", "0.8"), ("unsure", "0.1"), ("wrong", "'high'")):
        save(f"affordances/{name}.cypher", f"{STACKABLE}, {value} AS confidence")
    save("affordances/stackable.cypher", STACKABLE)
    done = derive(graph)
    assert +done.found == {"stackable": 1, "capped": 1}
    assert ["A row's confidence is 'high'" in problem for problem in done.problems] == [True]
    assert (confidence(graph, "stackable"), confidence(graph, "capped")) == (0.9, 0.8)
    assert "cup" not in affordances(graph)
    assert graph.cypher("MATCH (a:Affordance {name: 'unsure'}) RETURN a") == []


def test_ingest_tells_of_them(graph, affkg, tmp_path):
    unsure().save(tmp_path / "a.json")
    lines = [line.strip() for line in affkg("ingest", tmp_path / "a.json").stdout.splitlines()]
    assert {
        "lid is part of bin.",
        "0.3-3.9 s: picks up toy",
        "3.6-3.9 s: bin contains toy (doubtful)",
        "Doubtful episodes, which name no affordance: 1 of 4.",
        *(f"Doubt: {doubt}" for doubt in DOUBTS),
    } <= set(lines)
    assert [row["confidence"] for row in find_query("timeline").run(graph, video="clip")] == [1, 0.9, 1, 0.4]


def test_doubts_are_told_when_nothing_was_seen(graph):
    video = store(graph, Activity.model_validate(document([]) | {"doubts": ["It is\ndark."]})).video
    assert story(graph, video) == ["Saw no objects and no hands.", "Doubt: It is dark."]


def test_a_new_analysis_and_removing_take_them_away(graph):
    plain = activity(PUT_IN, digest="one", source="/clip.bag")
    lid = unsure().entities[-1].model_copy(update={"part_of": None})
    plain = plain.model_copy(update={"entities": [*plain.entities, lid]})
    store(graph, plain)
    before = snapshot(graph)
    assert store(graph, unsure()).change == "replaced"
    store(graph, plain)
    assert snapshot(graph) == before
    remove(graph, store(graph, unsure()).video)
    assert snapshot(graph) == []


def test_exports_and_backups_carry_them(graph, workspace, tmp_path):
    def table(name):
        kb.export(tmp_path / "table.csv", table=name)
        return list(csv.DictReader((tmp_path / "table.csv").read_text().splitlines()))

    video = store(graph, unsure()).video
    before = snapshot(graph)
    with connect(workspace) as kb:
        assert {row["confidence"] for row in table("episodes") if row["relation"] == "Cont"} == {"0.4"}
        assert {row["name"]: row["part_of"] for row in table("entities") if row["part_of"]} == {"lid": "bin"}
        assert json.loads(table("videos")[0]["doubts"]) == DOUBTS
        assert kb.networkx()[f"{video}/lid"][f"{video}/bin"][0] == {"type": "PART_OF"}
        for name in ("a.ttl", "a.rdf", "a.jsonld"):
            triples, terms = rdflib.Graph().parse(kb.export(tmp_path / name).path), "urn:affkg:terms#"
            facts = {
                key: list(triples.objects(None, rdflib.URIRef(terms + key)))
                for key in ("doubts", "partOf", "confidence")
            }
            assert [json.loads(text) for text in facts["doubts"]] == [DOUBTS]
            assert [whole.endswith("_bin") for whole in facts["partOf"]] == [True]
            assert 0.4 in map(float, facts["confidence"])
        kb.export(tmp_path / "a.json")
        kb.backup(tmp_path / "a.backup")
        assert kb.ingest(tmp_path / "a.json")[0].verdict == "unchanged"
        for again in (lambda: kb.ingest(tmp_path / "a.json"), lambda: kb.restore(tmp_path / "a.backup")):
            kb.remove(video)
            again()
            assert snapshot(graph) == before


def test_the_report_shows_them(graph, workspace, chromium, tmp_path):  # noqa: F811
    store(graph, unsure())
    with connect(workspace) as kb, opened(chromium, kb.report(tmp_path / "r.html").path) as page:
        tab(page, "Objects")
        assert "part of bin" in texts(page, ".thing p")
        assert "supportable90%" in texts(page, ".chip.observed")
        tab(page, "Videos")
        assert texts(page, ".doubts p") == DOUBTS
        assert "bin contains toy (doubtful)" in texts(page, ".label")
        assert page.locator(".bar.doubtful").get_attribute("title").endswith("confidence 40%")


def test_no_answer_gives_a_doubtful_episode_as_fact(graph):
    def ask(query, columns, **values):
        return [tuple(row[key] for key in columns.split()) for row in find_query(query).run(graph, **values)]

    store(graph, unsure())
    store(graph, activity(PUT_IN, "sure"))
    learn(graph)
    toy = {"object": "toy", "video": "clip"}
    assert ask("where", "inside touched_by doubtful", **toy) == [([], ["hand"], ["inside bin"])]
    assert ask("where", "inside doubtful", **toy, sure=0.4) == [(["bin"], [])]
    assert ask("fits", "container evidence", **toy) == [("bin", "doubtful")]
    assert ask("fits", "evidence", object="toy", video="sure") == [("seen inside",)]
    for video, counted in [("clip", False), ("sure", True)]:
        assert (("Cont",) in ask("before-after", "relation", affordance="holdable", video=video)) == counted
    differences = ask("differences", "aspect what in_video in_other", video="clip", other="sure")
    assert [row for row in differences if row[0].endswith("episodes")] == [
        ("doubtful episodes", "bin Cont toy", 1, 0),
        ("episodes", "bin Cont toy", 0, 1),
    ]
    assert {(row[0], *row[2:]) for row in differences if row[0].endswith("clusters")} == {
        ("doubtful clusters", 1, 0),
        ("clusters", 0, 1),
    }


def test_the_queries_doubt_what_the_rest_of_affkg_does():
    parameters = [parameter for query in built_in_queries().values() for parameter in query.parameters]
    assert {parameter.default for parameter in parameters if parameter.name == "sure"} == {DOUBTFUL}
