import random
import stat

import pytest

from affkg.errors import DatabaseError, InputError
from affkg.kg.backup import file, saving
from affkg.kg.backup.restoring import restore
from affkg.kg.backup.saving import backup
from affkg.kg.database import staging
from affkg.kg.learn.job import learn
from affkg.kg.store.names import annotate
from affkg.kg.store.videos import store
from tests.kg.activities import PUT_IN, STACK, activity, chores, everything

WIPE = "MATCH (n) DETACH DELETE n"
ODD = r"""MATCH (toy:Entity {name: 'duck'})
SET toy:`My ``odd`` \u005Cu0060 label`
CREATE (toy)-[:`é }) //` {at: datetime('2024-10-27T02:30:00.123456789+01:00[Europe/Berlin]')}]->
(:Affkg:Novel {
  bytes: $bytes, none: [], big: 9223372036854775807, floats: [1.0, 0.1, 1 / 0.0], flag: false,
  day: date('2020-02-29'), times: [localtime('10:00:00.000000001')], time: time('10:00-03:30'),
  local: localdatetime('2001-01-01T01:01'), utc: datetime('2020-01-01T00:00Z'),
  long: duration('P1Y2DT0.000000005S'), back: duration('PT-0.5S'),
  places: [point({x: 1, y: 2, z: 3})], home: point({latitude: 53.8, longitude: -1.5})
})"""
CUP = "MATCH (c:Cup)<-[:REFERS_TO]-(e) RETURN c, e.name AS name"


@pytest.fixture
def saved(graph, tmp_path):
    """A backup of a graph with labels, and with links to and from a robot's nodes."""
    store(graph, activity(PUT_IN))
    graph.cypher("CREATE (:Cup {serial: 7, x: 1}), (:Cup {serial: 8, x: 1})", write=True)
    annotate(
        graph, "toy", "duck", iri="urn:duck", node="Cup:serial=7", affords=["floats"], not_affords=["cuts"]
    )
    graph.cypher(
        "MATCH (e:Entity {name: 'bin'}) CREATE (:Entity {id: e.id})-[:IS {sure: true}]->(e)<-[:NEAR]-()",
        write=True,
    )
    backup(graph, tmp_path / "graph.backup")
    return tmp_path / "graph.backup"


def test_everything_comes_back_in_an_empty_database_and_over_another_graph(graph, saved, monkeypatch):
    monkeypatch.setattr(saving, "BATCH", 40)
    monkeypatch.setattr(staging, "BATCH", 20)
    monkeypatch.setattr(staging, "_HUB_LINKS", 10)
    learn(graph)
    graph.cypher(ODD, {"bytes": bytes(range(256))}, write=True)
    typed = "MATCH (n:Novel)<-[r]-() RETURN [k IN keys(n) | k + valueType(n[k])] + toString(r.at) AS types"
    expected, types = everything(graph), sorted(graph.cypher(typed)[0]["types"])
    contents = backup(graph, saved, replace=True)
    assert graph.cypher("RETURN COUNT { (:Affkg&!Store) } AS nodes, COUNT { ()-->() } AS links") == [
        {"nodes": contents.nodes, "links": contents.links}
    ]
    store(graph, chores(0))
    annotate(graph, "duck", "goose", node="Cup:serial=8")
    assert restore(graph, saved, replace=True).recreated == 0
    assert everything(graph) == expected

    graph.cypher(WIPE, write=True)
    graph.cypher("CREATE (:Cup {serial: 8, x: 1})", write=True)
    assert restore(graph, saved).recreated == 3
    assert everything(graph) == expected
    assert sorted(graph.cypher(typed)[0]["types"]) == types
    assert store(graph, chores(1)).placed


def test_a_robots_node_is_found_again_by_its_key_and_left_as_it_is_now(graph, saved):
    graph.cypher(WIPE, write=True)
    graph.cypher("CREATE (:Cup {serial: 8, x: 1}), (:Cup {serial: 7, x: 2})", write=True)
    restore(graph, saved)
    assert graph.cypher(CUP) == [{"c": {"serial": 7, "x": 2}, "name": "duck"}]


def test_a_link_that_a_robot_made_since_the_backup_stays(graph, saved):
    graph.cypher("MATCH (e:Entity {name: 'duck'}) CREATE (:Plan)-[:FETCHES {n: 1}]->(e)", write=True)
    expected = everything(graph)
    restore(graph, saved, replace=True)
    assert everything(graph) == expected


def test_only_its_owner_can_read_a_backup_even_as_it_is_written(saved):
    with file.writing(saved.with_name("next")):
        (draft,) = saved.parent.glob(".*/*")
        assert {stat.S_IMODE(path.stat().st_mode) for path in (saved, draft)} == {0o600}


def test_nothing_is_overwritten_unasked(graph, saved):
    store(graph, activity(STACK))
    before, content = everything(graph), saved.read_bytes()
    with pytest.raises(InputError, match=r"videos: 2.*--replace"):
        restore(graph, saved)
    assert everything(graph) == before
    with pytest.raises(InputError, match=r"exists.*--replace"):
        backup(graph, saved)
    graph.cypher(WIPE, write=True)
    with pytest.raises(InputError, match="nothing to back up"):
        backup(graph, saved, replace=True)
    assert saved.read_bytes() == content


def test_damaged_foreign_and_newer_files_are_refused_before_the_database_is_used(saved, tmp_path):
    whole, bad, rng = saved.read_bytes(), tmp_path / "bad", random.Random(0)
    cases = [(whole[:end], "damaged") for end in (15, 20, len(whole) // 2, len(whole) - 1)]
    for at in rng.sample(range(24, len(whole)), 200):
        cases.append((whole[:at] + bytes([whole[at] ^ 0xFF]) + whole[at + 1 :], "damaged"))
    cases += [(whole + b"more", "damaged"), (b"", "not a backup"), (b'{"format": 1}', "not a backup")]
    for content, message in [*cases, (whole.replace(b"/1\n", b"/2\n", 1), "format 2.*Upgrade affkg")]:
        bad.write_bytes(content)
        with pytest.raises(InputError, match=message):
            restore(None, bad, replace=True)
    for record, message in [
        (["graph", 2, {}], "graph of format 2.*Upgrade affkg"),
        (["nodes", ["Robot"], [1], [file.pack({})]], "damaged"),
    ]:
        with file.writing(bad) as add:
            add(record)
        with pytest.raises(InputError, match=message):
            restore(None, bad, replace=True)


def test_a_restore_that_the_server_refuses_midway_leaves_the_earlier_graph(graph, saved):
    graph.cypher("MATCH (g:Graphlet) DETACH DELETE g", write=True)
    before = everything(graph)
    graph.cypher("CREATE CONSTRAINT trap FOR (g:Graphlet) REQUIRE g.start_frame IS UNIQUE", write=True)
    try:
        with pytest.raises(DatabaseError, match="already exists"):
            restore(graph, saved, replace=True)
    finally:
        graph.cypher("DROP CONSTRAINT trap", write=True)
    assert everything(graph) == before


def test_a_restore_that_stops_after_any_step_leaves_one_graph_or_the_other(graph, saved, monkeypatch):
    restored = everything(graph)
    store(graph, activity(STACK))
    earlier, step, outcomes = everything(graph), graph.step, []
    while restored not in outcomes:
        steps = iter(range(3 * len(outcomes) + 1))

        def stopping(lock, steps=steps):
            if next(steps, None) is None:
                raise SystemExit
            return step(lock)

        with monkeypatch.context() as patch, pytest.raises(SystemExit):
            patch.setattr(graph, "step", stopping)
            restore(graph, saved, replace=True)
        outcomes.append(everything(graph))
    assert len(outcomes) > 5
    assert outcomes == [earlier] * (len(outcomes) - 1) + [restored]


def test_the_commands_work_on_a_server_of_ones_own(graph, server, saved, affkg, tmp_path):
    home = tmp_path / "home"
    variables = {"AFFKG_HOME": home, "NEO4J_URI": graph.uri, "NEO4J_PASSWORD": server.password()}
    expected = everything(graph)
    assert "Videos: 1." in affkg("db", "backup", saved, "--replace", **variables).stdout
    graph.cypher("MATCH (n:Affkg|Entity) DETACH DELETE n", write=True)
    assert "now has copies of: 1" in affkg("db", "restore", saved, **variables).stdout
    assert everything(graph) == expected
    assert "not a backup" in affkg("db", "restore", __file__, status=1, AFFKG_HOME=home).stderr
    assert not home.exists()
