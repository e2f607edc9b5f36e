"""The user's own queries and affordances, and bringing stored videos up to date."""

import json
import re
import shutil
from pathlib import Path

import pytest

from affkg import connect
from affkg.errors import InputError
from affkg.kg.store.videos import remove, store
from affkg.queries.catalogue import find_query, queries, user_queries
from affkg.queries.derive import count_outdated_videos, derive
from tests.kg.activities import PUT_IN, STACK, activity, affordances, snapshot

MANUAL = (Path(__file__).resolve().parents[2] / "docs/asking.md").read_text()
LONG, STACKABLE, *_ = re.findall(r"```cypher\n(.*?)```", MANUAL, re.DOTALL)
FIND = "MATCH (:Affkg {id: $video})-[:HAS_ENTITY]->(thing)-[:SUBJECT_OF]->(episode) "


@pytest.fixture
def save(workspace):
    """Write a file of the user's, and take all of them away afterwards."""

    def write(name, content):
        path = workspace / "queries" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    yield write
    shutil.rmtree(workspace / "queries", ignore_errors=True)


def test_the_manuals_query_runs_in_the_command_beside_a_bad_file(graph, save, affkg):
    store(graph, activity(PUT_IN, "bin"))
    save("long.cypher", LONG)
    save("bad.cypher", "RETURN $x")
    rows = json.loads(affkg("query", "long", "--video", "bin", "--least", "3.5", "--format", "json").stdout)
    assert [(row["subject"], row["object"]) for row in rows] == [("table", "bin")]
    listed = affkg("query")
    assert "--video VIDEO [--least SECONDS]" in listed.stdout
    assert "bad.cypher: $x is declared nowhere" in listed.stderr


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("long.cypher", "\ufeff" + LONG.replace("\n", "\r\n")),
        ("Long.CQL", "\n\n" + LONG.rstrip() + ";\n\n"),
        ("long.cypher.txt", LONG.replace("// ", "//").replace(" - ", " \N{EN DASH} ", 2)),
        (
            "long.cyp",
            LONG.replace("// @param video: video", "  // @Param $video : Video").replace(" = 2", "=2"),
        ),
    ],
)
def test_a_query_as_editors_save_it(graph, save, name, content):
    store(graph, activity(PUT_IN, "bin"))
    save(name, content)
    save("._long.cypher", b"\0\5\xff")
    query = find_query("long")
    assert (query.title, query.usage) == ("Episodes that last long", "--video VIDEO [--least SECONDS]")
    assert [row["relation"] for row in query.run(graph, video="bin")] == ["Sup", "C", "Sup"]
    assert user_queries().bad == {}


def test_defaults_may_be_quoted_and_quoted_text_is_no_code(graph, save):
    save(
        "a.cypher",
        "// @param a: text = 'red - mug' - one\n// @param b: string = \"it's\"\n// @param c: int = -3\n"
        "RETURN $a AS a, $b AS b, $c AS c, 'http://x; $d' AS d // $e; too",
    )
    assert find_query("a").run(graph) == [{"a": "red - mug", "b": "it's", "c": -3, "d": "http://x; $d"}]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no Cypher"),
        ("RETURN 1".encode("utf-16"), "Save it as UTF-8"),
        ("RETURN 1; RETURN 2", "more than one statement"),
        (":param x => 1\nRETURN $x", "only Browser knows"),
        ("// @param x text\nRETURN $x", "is not of the form"),
        ("// @param x: txet\nRETURN $x", "did you mean 'text'"),
        ("// @param x: count = many\nRETURN $x", "whole number"),
        ("// @param x: text\n// @param x: text\nRETURN $x", "declared twice"),
        ("// @param format: text\nRETURN $format", "belongs to the command"),
        ("RETURN 1" + " " * 2**20, "larger than 1 MiB"),
        ("// Title\nRETRUN 1", "line 2, column 1"),
        ("CREATE (:Thing)", "may only read"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_query_file_is_named_and_spoils_no_other(graph, save, content, message):
    path = save("mine.cypher", content)
    with pytest.raises(InputError, match=f"{re.escape(str(path))}.*{message}") as refusal:
        find_query("mine").run(graph)
    assert "--write" not in str(refusal.value)
    assert queries()["videos"].run(graph) == []


def test_a_users_file_cannot_replace_one_of_affkgs(graph, save):
    save("videos.cypher", "RETURN 1")
    assert find_query("videos").run(graph) == []
    assert "Rename the file" in user_queries().bad["videos"]


def test_the_api_reads_the_files_of_the_workspace_that_it_opens(
    graph, save, workspace, tmp_path, monkeypatch
):
    save("long.cypher", LONG)
    save("affordances/stackable.cypher", STACKABLE)
    (tmp_path / "queries").mkdir()
    (tmp_path / "queries/other.cypher").write_text("RETURN 1")
    monkeypatch.setenv("AFFKG_HOME", str(tmp_path))
    with connect(workspace) as kb:
        assert {"long", "other"} & set(kb.queries()) == {"long"}
        assert kb.query("objects", affordance="stackable") == []
        kb.ingest(activity(STACK, "stack"))
        assert kb.derive().dropped == []
        assert [row["object"] for row in kb.query("objects", affordance="stackable")] == ["cup"]
        assert kb.query("long", video="stack")
        with pytest.raises(InputError, match="did you mean 'can-contain'"):
            kb.query("objects", affordance="can_contain")


def test_an_affordance_reaches_stored_videos_and_follows_its_file(graph, save, affkg):
    store(graph, activity(STACK, "stack"))
    before = snapshot(graph)
    path = save("affordances/Stackable.cypher", STACKABLE)
    assert "Run: affkg derive" in affkg("query", "objects", "--affordance", "stackable").stderr
    assert json.loads(affkg("derive", "--format", "json").stdout) == [
        {"affordance": "stackable", "videos_searched": 1, "entities_found": 1}
    ]
    (row,) = find_query("objects").run(graph, affordance="stackable")
    assert (row["object"], row["start_s"], row["source"], count_outdated_videos(graph)) == (
        "cup",
        2.5,
        "observed",
        0,
    )
    derived = snapshot(graph)

    path.write_text("// Only the comment is new.\n" + STACKABLE)
    assert not derive(graph).videos
    remove(graph, "stack")
    store(graph, activity(STACK, "stack"))
    assert snapshot(graph) == derived

    path.write_text(STACKABLE.replace("'object'", "'surface'"))
    assert derive(graph).found == {"stackable": 2}
    path.write_text("")
    assert derive(graph).dropped == []  # a file that is being mended keeps its results
    path.unlink()
    assert derive(graph).dropped == ["stackable"]
    assert snapshot(graph) == before


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("MATCH (n) RETURN n.id AS entity", "only parameter is $video"),
        (FIND + "DETACH DELETE thing RETURN 1", "may only read"),
        (FIND + "RETRUN thing", "Invalid input"),
        (FIND + "RETURN thing.id AS entity", "no id as its evidence"),
        (FIND + "RETURN thing.name AS entity, episode AS evidence", "not the id of an entity"),
        (FIND + "RETURN thing AS entity, thing AS evidence", "not the id of a spatial relation"),
    ],
)
def test_a_bad_affordance_is_reported_and_the_video_stored(graph, save, content, message):
    path = save("affordances/bad.cypher", content)
    save("affordances/stackable.cypher", STACKABLE)
    (problem,) = store(graph, activity(STACK)).problems
    assert str(path) in problem
    assert message in problem
    assert affordances(graph)["cup"] == {"holdable", "stackable", "supportable"}


def test_an_affordance_that_never_ends_is_stopped(graph, save, monkeypatch):
    monkeypatch.setattr("affkg.queries.derive.LONGEST_SEARCH_S", 0.2)
    save("affordances/slow.cypher", FIND + "UNWIND range(1, 2000000000) AS n RETURN sum(n % 7) AS entity")
    (problem,) = store(graph, activity(STACK)).problems
    assert re.search(r"slow\.cypher.*time limit", problem)
    assert "holdable" in affordances(graph)["cup"]


def test_a_video_of_an_earlier_release_gains_the_affordances_that_its_episodes_allow(graph):
    store(graph, activity(PUT_IN))
    whole = snapshot(graph)
    for statement in (
        "MATCH (video:Video) REMOVE video.patterns",
        "MATCH (a:Affordance {name: 'holdable'}) DETACH DELETE a",
        "MATCH (g:Graphlet) SET g.affordances = [name IN g.affordances WHERE name <> 'holdable']",
    ):
        graph.cypher(statement, write=True)
    assert count_outdated_videos(graph) == 1
    assert derive(graph).found["holdable"] == 1
    assert (snapshot(graph), count_outdated_videos(graph)) == (whole, 0)
