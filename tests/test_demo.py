import json
import re

from affkg.kg.server.local import LocalServer
from affkg.kg.store.graph import connect

PUT_IN = ["simulated-put-in", "simulated-robot-put-in"]


def test_the_demo_answers_from_a_graph_of_its_own(affkg, graph, server, tmp_path):
    own = {"AFFKG_HOME": tmp_path, "NEO4J_URI": graph.uri, "NEO4J_PASSWORD": server.password()}
    demo = LocalServer(tmp_path / "demo")

    def videos_with(affordance):
        asked = affkg(
            "query", "objects", "--affordance", affordance, "--format", "json", AFFKG_HOME=tmp_path / "demo"
        )
        return [row["video"] for row in json.loads(asked.stdout)]

    try:
        printed = affkg("demo", **own).stdout
        assert "recordings are simulated" in printed
        assert f"AFFKG_HOME={tmp_path / 'demo'} affkg db browser" in printed
        assert re.search(r"What can contain things\?.+(\n.+)+simulated-robot-put-in", printed)
        assert graph.cypher("MATCH (n) RETURN n") == []
        assert not (tmp_path / "neo4j").exists()

        assert sorted(videos_with("can-contain")) == PUT_IN
        assert sorted(videos_with("holdable")) == [*PUT_IN, "simulated-stack"]
        with connect(tmp_path / "demo") as stored:
            stacked = "MATCH (:Entity {kind: 'object'})-[:SUBJECT_OF]->(r {relation: 'Sup'}) RETURN r"
            assert stored.cypher(stacked)
            learned = stored.cypher("MATCH (g:Graphlet) RETURN DISTINCT size(g.embedding) AS size")
            assert learned == [{"size": 128}]

        assert "Stopped" in affkg("demo", "--stop", **own).stdout
        assert (demo.status(), bool(server.status())) == (None, True)
    finally:
        demo.stop()


def test_an_unwritable_workspace_is_explained(affkg, tmp_path):
    (tmp_path / "demo").write_text("a file in the way")
    assert "Choose a writable place" in affkg("demo", status=1, AFFKG_HOME=tmp_path).stderr
