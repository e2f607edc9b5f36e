import csv
import json
from datetime import datetime
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
import rdflib

from affkg import KnowledgeBase, batch
from affkg.activity import Activity, Entity, Episode, Labels, Video
from affkg.errors import InputError
from affkg.kg.backup.restoring import restore
from affkg.kg.export import job, selection
from affkg.kg.export.job import export
from affkg.kg.export.networks import to_networkx
from affkg.kg.export.tables import TABLES
from affkg.kg.learn.job import learn
from affkg.kg.store.names import annotate
from affkg.kg.store.videos import store
from tests.kg.activities import PUT_IN, STACK, activity, chores, snapshot
from tests.robots.conftest import IRI, ODD, full_activity

PICTURES = "MATCH (p:Picture) RETURN p.id AS id, p.data AS data ORDER BY id"
PAUSED = {
    "times": [frame / 10 + 60 * (frame >= 20) for frame in range(40)],
    "started": "2026-03-01T10:30:00.25+01:00",
    "source": "/data/kitchen/put-in.bag",
    "task": "put the toy <away>",
    "sample_digest": "0123abcd",
}
"""A recording that stops for a minute halfway."""
FILES = ["a.ttl", "a.owl", "a.jsonld", "a.graphml", "a.csv", "a.npz", "a.npy", "a.json"]


def table(graph, folder, name, *videos):
    with export(graph, folder / "table.csv", videos, table=name).path.open(
        newline="", encoding="utf-8"
    ) as file:
        return list(csv.DictReader(file))


def test_the_full_activity_has_every_key_of_the_format():
    """A key that is added to the format must come back from the graph too, which the next test checks."""
    full = full_activity()
    for kind, records in {
        Activity: [full],
        Video: [full.video, activity(PUT_IN, **PAUSED).video],
        Entity: full.entities,
        Episode: full.episodes,
    }.items():
        used = {key for record in records for key, value in record if value is not None}
        assert set(kind.model_fields) - used <= {"digest", "origin", "labels", "corrections"}


def test_activity_files_ingest_back_to_the_same_graph(graph, tmp_path):
    for one in (
        full_activity(),
        activity(STACK, "../stack", digest="abc", settings={"start": 1}, **PAUSED),
        chores(1),
    ):
        video = one.video.model_copy(
            update={"source": "/data/a.bag"}
        )  # or the export would become its source
        store(graph, one.model_copy(update={"video": video}))
    annotate(
        graph,
        "bin",
        "crate",
        iri=IRI,
        affords=["can-store"],
        not_affords=["holdable"],
        material="metal",
        shape="boxy",
    )
    before = snapshot(graph), graph.cypher(PICTURES)
    export(graph, tmp_path / "out")
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    assert [outcome.verdict for outcome in batch.ingest(graph, [tmp_path / "out"])] == ["unchanged"] * 3
    graph.cypher("MATCH (n) DETACH DELETE n", write=True)
    assert [outcome.verdict for outcome in batch.ingest(graph, [tmp_path / "out"])] == ["added"] * 3
    assert (snapshot(graph), graph.cypher(PICTURES)) == before
    assert store(graph, full_activity()).change == "unchanged"


def test_an_edited_export_is_new_and_its_labels_yield_to_the_users(graph, tmp_path):
    first = store(graph, full_activity())
    annotate(graph, "bin", "crate")
    exported = Activity.load(export(graph, tmp_path / "one.json").path)
    store(graph, exported.model_copy(update={"labels": {"bin": Labels(name="tub", iri=IRI)}}))
    assert graph.cypher("MATCH (e {iri: $iri}) RETURN e.name AS name", {"iri": IRI}) == [{"name": "crate"}]
    assert store(graph, exported.model_copy(update={"episodes": exported.episodes[1:]})).video != first.video


def test_graphml_and_networkx_hold_the_graph(known, tmp_path, monkeypatch):
    whole = export(known, tmp_path / "whole.graphml").path
    monkeypatch.setattr(selection, "_VIDEOS_PER_PAGE", 2)
    assert export(known, tmp_path / "paged.graphml").path.read_bytes() == whole.read_bytes()
    with selection.select(known) as chosen:
        network = to_networkx(chosen)
    labels = "|".join(selection.KNOWLEDGE)
    nodes = known.cypher(f"MATCH (n:{labels}) RETURN [l IN labels(n) WHERE l <> 'Affkg'][0] AS type")
    edges = known.cypher(f"MATCH (:{labels})-[link]->(:{labels}) RETURN type(link) AS type")
    read = nx.read_graphml(whole, force_multigraph=True)
    for copy in (network, read):
        assert sorted(kind for _, kind in copy.nodes(data="type")) == sorted(row["type"] for row in nodes)
        assert sorted(kind for *_, kind in copy.edges(data="type")) == sorted(row["type"] for row in edges)
        assert ODD in dict(copy.nodes(data="name")).values()
    (crate,) = (id_ for id_, iri in read.nodes(data="iri") if iri == IRI)
    assert json.loads(read.nodes[crate]["size"]) == network.nodes[crate]["size"] == [0.3, 0.2, 0.1]


def test_exports_keep_the_times_the_date_the_source_and_the_task(graph, tmp_path):
    paused = activity(PUT_IN, **PAUSED)
    video = store(graph, paused).video
    learn(graph)
    assert Activity.load(export(graph, tmp_path / "a.json").path).video == paused.video
    rows = {name: table(graph, tmp_path, name) for name in TABLES}
    (contains,) = (row for row in rows["episodes"] if row["relation"] == "Cont")
    assert (float(contains["start_s"]), float(contains["end_s"])) == pytest.approx((63.6, 63.9))
    node = nx.read_graphml(export(graph, tmp_path / "a.graphml").path).nodes[video]
    arrays = np.load(export(graph, tmp_path / "a.npz").path)
    keys = ("started", "source", "task")
    found = [[row[key] for key in keys] for row in (node, *rows.pop("videos"))]
    found += [[row[f"video_{key}"] for key in keys] for some in rows.values() for row in some]
    found.append([arrays[name].item() for name in ("video_started", "video_sources", "video_tasks")])
    for started, source, task in found:
        assert datetime.fromisoformat(started) == paused.video.started
        assert (source, task) == (PAUSED["source"], PAUSED["task"])


def test_an_export_replaces_an_earlier_one_and_nothing_else(graph, tmp_path):
    store(graph, activity(PUT_IN))
    learn(graph)
    rdflib.Graph().add((rdflib.URIRef("urn:map"), rdflib.RDF.type, rdflib.OWL.Ontology)).serialize(
        tmp_path / "a.owl", "xml"
    )
    (tmp_path / "a.ttl").write_text("@prefix affkg: <urn:affkg:terms#> .\n<urn:cup> a affkg:Entity .\n")
    (tmp_path / "a.jsonld").write_text('{"@context": {}, "@graph": []}')
    nx.write_graphml(nx.path_graph(3), tmp_path / "a.graphml")
    (tmp_path / "a.csv").write_text("video,object,affordance\nclip,bin,can-contain\n")
    np.savez(tmp_path / "a.npz", embeddings=np.ones((3, 128), np.float32))
    np.save(tmp_path / "a.npy", np.ones((3, 128), np.float32))
    activity(PUT_IN).save(tmp_path / "a.json")
    for name in FILES:
        users = (tmp_path / name).read_bytes()
        for path in (tmp_path / name, tmp_path / "new" / ".." / name):
            with pytest.raises(InputError, match="add --replace"):
                export(graph, path)
        assert (tmp_path / name).read_bytes() == users
        written = export(graph, tmp_path / name, replace=True).path.read_bytes()
        assert written != users
        if name not in ("a.npy", "a.json"):
            export(graph, tmp_path / name)
    assert sorted(path.name for path in tmp_path.iterdir()) == sorted(FILES)


def test_no_export_replaces_a_recording_by_any_link(graph, tmp_path):
    (recording := tmp_path / "episode.npz").write_bytes(b"frames")
    (tmp_path / "link").symlink_to(tmp_path)
    store(graph, activity(PUT_IN, source=str(recording)))
    learn(graph)
    with pytest.raises(InputError, match="would replace its input"):
        export(graph, tmp_path / "link" / "episode.npz", replace=True)
    for folder in (tmp_path / "link", tmp_path / "new" / ".." / "link"):
        with pytest.raises(InputError, match="not an empty folder"):
            export(graph, folder, replace=True)
    assert recording.read_bytes() == b"frames"


def test_a_graph_too_large_for_memory_is_sent_to_turtle(graph, tmp_path, monkeypatch):
    store(graph, activity(PUT_IN))
    (count,) = graph.cypher("MATCH (episode:SpatialRelation) RETURN count(episode) AS n")
    monkeypatch.setattr(job, "MAX_EPISODES_IN_MEMORY", 3)
    for name in ("a.owl", "a.jsonld", "a.graphml"):
        with pytest.raises(InputError, match=rf"there are {count['n']}\. .*write \.ttl"):
            export(graph, tmp_path / name)
    assert [export(graph, tmp_path / "a.ttl").path] == list(tmp_path.iterdir())


def test_a_part_has_no_loose_ends(known, tmp_path):
    known.cypher(
        "MATCH (a {name: 'book'}), (b {name: 'crate'}) CREATE (a)-[:SAME_AS {confidence: 1}]->(b)", write=True
    )
    part = nx.read_graphml(export(known, tmp_path / "part.graphml", ["stack"]).path)
    assert all(kind for _, kind in part.nodes(data="type"))
    assert [data["name"] for _, data in part.nodes(data=True) if data["type"] == "Video"] == ["stack"]


def test_corrections_are_in_every_export(graph, workspace, tmp_path):
    store(graph, activity(PUT_IN))
    with KnowledgeBase(workspace) as kb:
        summary = kb.delete_episode("clip", ("bin", "Cont", "toy")).correction.summary
    assert [(row["summary"], row["state"]) for row in table(graph, tmp_path, "corrections")] == [
        (summary, "applied")
    ]
    assert "Cont" not in {row["relation"] for row in table(graph, tmp_path, "episodes")}
    network = nx.read_graphml(export(graph, tmp_path / "a.graphml").path)
    (node,) = (end for _, end, kind in network.edges(data="type") if kind == "HAS_CORRECTION")
    assert network.nodes[node]["summary"] == summary
    rdf = rdflib.Graph().parse(export(graph, tmp_path / "a.ttl").path)
    found = rdf.query("SELECT ?text { [a soma:Episode] affkg:hasCorrection/affkg:summary ?text }")
    assert [str(text) for (text,) in found] == [summary]


def test_tables_and_embeddings(known, tmp_path):
    counts = {
        "affordances": "()-[n:AFFORDS|DOES_NOT_AFFORD]->()",
        "entities": "(n:Entity)",
        "videos": "(n:Video)",
    }
    counts |= {"episodes": "(n:SpatialRelation)", "graphlets": "(n:Graphlet)"}
    counts |= {"steps": "(n:Step)", "grips": "(n:Grip)", "corrections": "(n:Correction)"}
    for name in TABLES.keys() - {"paths"}:
        assert [{"n": len(table(known, tmp_path, name))}] == known.cypher(
            f"MATCH {counts[name]} RETURN count(n) AS n"
        )
    crate = [row for row in table(known, tmp_path, "affordances") if row["iri"] == IRI]
    said = {(row["affordance"], row["affords"], row["source"]) for row in crate}
    assert said >= {
        ("can-contain", "True", "observed"),
        ("can-store", "True", "user"),
        ("supportable", "False", "user"),
    }
    assert (crate[0]["video"], crate[0]["object_category"]) == (f"'{ODD}", "box")
    paths = [(row["entity"], row["frame"], row["x"], row["qw"]) for row in table(known, tmp_path, "paths")]
    assert paths == [
        ("", "0", "0.0", "0.0"),
        ("toy", "0", "0.5", "1.0"),
        ("toy", "21", "0.5", "0.90025"),
        ("toy", "30", "-0.4", "0.8"),
        ("toy", "36", "-1.0", "0.8"),
    ]
    episodes = {row["id"]: row["relation"] for row in table(known, tmp_path, "episodes")}
    pick, put_in = table(known, tmp_path, "steps", ODD)
    assert [put_in[key] for key in ("verb", "object", "target", "by")] == ["put-in", "toy", "crate", "hand"]
    for step, column, relation in (
        (pick, "preconditions", "Sup"),
        (pick, "deletes", "Sup"),
        (put_in, "adds", "Cont"),
    ):
        assert [episodes[id_] for id_ in json.loads(step[column])] == [relation]

    arrays = np.load(export(known, tmp_path / "vectors.npz").path)
    stored = {
        row["id"]: row for row in known.cypher("MATCH (g:Graphlet) RETURN g.id AS id, g.embedding, g.cluster")
    }
    assert list(arrays["ids"]) == [row["id"] for row in table(known, tmp_path, "graphlets")]
    assert list(arrays["clusters"]) == [stored[id_]["g.cluster"] for id_ in arrays["ids"]]
    assert np.array_equal(arrays["embeddings"], [stored[id_]["g.embedding"] for id_ in arrays["ids"]])
    assert np.array_equal(np.load(export(known, tmp_path / "vectors.NPY").path), arrays["embeddings"])


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("old.tll", {}, "did you mean '.ttl'"),
        ("old.ttl", {"videos": ["clop"]}, "did you mean 'clip'"),
        ("old.ttl", {"table": "videos"}, "what a CSV file holds"),
        ("old.csv", {"table": "episode"}, "did you mean 'episodes'"),
        ("old.npz", {}, "affkg learn"),
        ("old.json", {}, "holds one video"),
        ("old", {}, "not an empty folder"),
    ],
)
def test_a_refused_export_leaves_the_earlier_file(graph, tmp_path, name, options, message):
    for one in (activity(PUT_IN), activity(STACK, "stack")):
        store(graph, one)
    (tmp_path / name).write_text("earlier")
    with pytest.raises(InputError, match=message):
        export(graph, tmp_path / name, replace=True, **options)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


@pytest.mark.parametrize("name", ["graph.ttl", "graph.graphml", "folder"])
def test_an_interrupted_export_leaves_nothing(graph, tmp_path, name):
    def interrupt(*_):
        raise KeyboardInterrupt

    store(graph, activity(PUT_IN))
    with pytest.raises(KeyboardInterrupt):
        export(graph, tmp_path / name, progress=interrupt)
    assert list(tmp_path.iterdir()) == []


def test_the_command(graph, affkg, tmp_path):
    assert "affkg ingest" in affkg("export", tmp_path / "graph.ttl", status=1).stderr
    for one in (activity(PUT_IN), activity(STACK, "stack")):
        store(graph, one)
    assert (
        "1 video as CSV"
        in affkg("export", tmp_path / "a.csv", "--video", "stack", "--table", "videos").stderr
    )
    assert (tmp_path / "a.csv").read_text().splitlines()[1].startswith("stack,40,10.0,")


def test_the_first_releases_graph_exports(graph, tmp_path):
    restore(graph, Path(__file__).parents[1] / "kg/released/graph-1.backup")
    for name in ("graph.owl", "graph.npz", "activities"):
        export(graph, tmp_path / name)
    outcomes = batch.ingest(graph, [tmp_path / "activities"])
    assert [outcome.verdict for outcome in outcomes] == ["unchanged"] * len(
        graph.cypher("MATCH (v:Video) RETURN v")
    )
