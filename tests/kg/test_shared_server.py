"""A server that is not the workspace's alone: colleagues, clusters, read-only logins and newer versions."""

import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import neo4j
import pytest

import affkg.kg
import affkg.queries
from affkg.errors import DatabaseError, InputError
from affkg.kg.backup.restoring import restore
from affkg.kg.backup.saving import backup
from affkg.kg.database import errors
from affkg.kg.database import graph as graph_module
from affkg.kg.database.graph import Graph, Transaction, statement
from affkg.kg.database.transaction import CYPHER_VERSION
from affkg.kg.learn.job import learn
from affkg.kg.store.names import annotate
from affkg.kg.store.videos import remove, store
from affkg.kg.story import story
from affkg.queries.catalogue import built_in_queries, find_query
from affkg.queries.derive import derive
from affkg.queries.observed import combined_searches
from tests.kg.activities import PUT_IN, STACK, activity, affordances

ON = """MATCH (:Affkg {id: $video})-[:HAS_ENTITY]->({kind: '%s'})-[:SUBJECT_OF]->(episode {relation: 'Sup'})
-[:HAS_OBJECT]->(thing) RETURN thing.id AS entity, episode.id AS evidence"""


@pytest.fixture
def login(server):
    return server.username, server.password()


@pytest.fixture
def colleagues(graph, login, tmp_path):
    """Two connections with workspaces of their own, to a graph with one video."""

    def colleague(name):
        (tmp_path / name / "queries/affordances").mkdir(parents=True)
        return type("Colleague", (Graph,), {"workspace": tmp_path / name})(graph.uri, login)

    store(graph, activity(STACK))
    with colleague("ann") as ann, colleague("bob") as bob:
        yield ann, bob


def pattern_file(colleague):
    return colleague.workspace / "queries/affordances/stackable.cypher"


def stackable(graph):
    return {name for name, found in affordances(graph).items() if "stackable" in found}


def test_derive_takes_out_only_what_no_colleagues_file_found(colleagues):
    ann, bob = colleagues
    pattern_file(ann).write_text(ON % "object")
    derive(ann)
    assert (derive(bob).dropped, stackable(bob)) == ([], {"cup"})
    pattern_file(bob).write_text(ON % "object")
    derive(bob)
    pattern_file(ann).unlink()
    assert (derive(ann).dropped, stackable(bob)) == ([], {"cup"})
    pattern_file(bob).unlink()
    assert (derive(bob).dropped, stackable(bob)) == (["stackable"], set())


def test_a_colleagues_pattern_of_the_same_name_is_replaced_only_when_asked(colleagues):
    ann, bob = colleagues
    pattern_file(ann).write_text(ON % "object")
    pattern_file(bob).write_text(ON % "surface")
    derive(ann)
    (problem,) = derive(bob).problems
    assert ("--drop stackable" in problem, stackable(bob)) == (True, {"cup"})
    with pytest.raises(InputError, match="did you mean 'stackable'"):
        derive(bob, drop=["stackabel"])
    assert (derive(bob, drop=["stackable"]).problems, stackable(bob)) == ([], {"cup", "book"})


def test_a_shared_pattern_changes_once_everyone_has_the_new_one(colleagues):
    for kind, conflicts in (("object", [0, 0]), ("surface", [1, 0])):
        for colleague, expected in zip(colleagues, conflicts, strict=True):
            pattern_file(colleague).write_text(ON % kind)
            assert len(derive(colleague).problems) == expected
    assert stackable(colleagues[0]) == {"cup", "book"}


def test_every_session_waits_for_what_the_connection_has_stored(graph, login):
    with Graph(graph.uri.replace("bolt:", "neo4j:"), login) as routed:
        at_first = routed._bookmarks.get_bookmarks()
        store(routed, activity(PUT_IN))
        with routed._session(neo4j.READ_ACCESS) as session:
            assert session._bookmark_manager.get_bookmarks() not in (set(), at_first)
        assert len(find_query("videos").run(routed)) == 1


def test_a_video_is_stored_through_an_election(graph, login, monkeypatch):
    """Neo4j Community has no cluster, so the driver's error for a lost leadership is raised in mid-write."""
    run, refusals = Transaction.run, [1, 2]

    def refusing(tx, cypher, /, **parameters):
        if "shapes" in parameters and refusals:
            refusals.pop()
            raise neo4j.exceptions.Neo4jError._hydrate_neo4j(
                code="Neo.ClientError.Cluster.NotALeader", message="No"
            )
        return run(tx, cypher, **parameters)

    monkeypatch.setattr(Transaction, "run", refusing)
    with Graph(graph.uri.replace("bolt:", "neo4j:"), login) as routed:
        assert (store(routed, activity(PUT_IN)).change, refusals) == ("added", [])


def test_a_login_that_may_not_write_waits_for_a_run_of_learning(graph, login, monkeypatch):
    """Neo4j Community has no roles, so the server's refusal of a write in a read session stands for one."""

    class ReadOnly(Graph):
        def _session(self, mode, fetch_size=1000):
            return super()._session(neo4j.READ_ACCESS, fetch_size)

    def begin_a_run():
        graph._run(statement("mark"), {"mark": {"begun": "running", "ended": None}}, neo4j.WRITE_ACCESS)

    monkeypatch.setattr(errors, "_MAY_NOT_WRITE", ("AccessMode",))
    store(graph, activity(PUT_IN))
    with ReadOnly(graph.uri, login) as reader, ThreadPoolExecutor(1) as pool:
        begin_a_run()
        answer = pool.submit(find_query("videos").run, reader)
        with pytest.raises(TimeoutError):
            answer.result(0.3)
        graph.recover()
        assert len(answer.result(60)) == 1

        monkeypatch.setattr(graph_module, "LONGEST_STALL_S", 0)
        begin_a_run()
        with pytest.raises(DatabaseError, match=r"unfinished.*a login that may write"):
            reader.cypher("RETURN 1")


def test_every_statement_names_its_version_of_cypher(graph, monkeypatch, tmp_path):
    sent = []
    for runner in (neo4j.Session, neo4j.Transaction):

        def recording(self, query, *arguments, run=runner.run, **keywords):
            sent.append(getattr(query, "text", query))
            return run(self, query, *arguments, **keywords)

        monkeypatch.setattr(runner, "run", recording)
    story(graph, store(graph, activity(PUT_IN, digest="d")).video)
    learn(graph)
    annotate(graph, "toy", "duck")
    store(graph, activity(STACK, digest="d"))
    backup(graph, tmp_path / "graph.backup")
    remove(graph, "clip")
    restore(graph, tmp_path / "graph.backup")
    sent += [query.cypher for query in built_in_queries().values()]
    assert len(set(sent)) > 60
    assert [text for text in sent if not re.match(r"(//.*\n)*CYPHER 5\s", text)] == []


@pytest.mark.slow
def test_no_statement_is_deprecated(graph, login):
    store(graph, activity(PUT_IN))
    files = [
        *Path(affkg.kg.__file__).parent.rglob("*.cypher"),
        *Path(affkg.queries.__file__).parent.glob("cypher/*"),
    ]
    texts = [CYPHER_VERSION + part for path in files for part in re.split(r";\n", path.read_text())]
    texts += [query.cypher for query in built_in_queries().values()]
    texts += [search for _, search in combined_searches().values()]
    deprecated = "MATCH (n) RETURN id(n)"
    warned = {}
    with neo4j.GraphDatabase.driver(graph.uri, auth=login) as driver, driver.session() as session:
        for text in [*texts, deprecated]:
            for status in session.run(f"EXPLAIN {text}").consume().gql_status_objects:
                if status.raw_classification == "DEPRECATION":
                    warned[text] = status.status_description
    assert list(warned) == [deprecated], warned
