"""The main job on a real RealSense recording, with every default."""

import json

from affkg.iou import box_iou
from tests.kg.browser import THREE_LAYERS, draw

ENTITIES = """MATCH (:Video {name: 'bin'})-[:HAS_ENTITY]->(e:Entity)-[:HAS_TRACK]->(track)
RETURN e.kind AS kind, track.frames AS frames, track.boxes AS boxes,
       [(e)-[:AFFORDS]->(a:Affordance) | a.name] AS affordances"""
LAYERS = """RETURN
COUNT { (:Entity)-[:SUBJECT_OF]->(:SpatialRelation)-[:SUBJECT_OF]->(:TemporalRelation) } AS paths,
COUNT { (:Graphlet) } AS graphlets,
COUNT { (g:Graphlet)-[:IN_CLUSTER]->(c) WHERE size(g.embedding) = 128 AND g.cluster = c.id } AS learned"""


def overlap(entity, label):
    """Return the intersection over union of a labelled box and the entity's box in the nearest frame."""
    row = min(range(len(entity["frames"])), key=lambda row: abs(entity["frames"][row] - label["frame"]))
    return box_iou(entity["boxes"][4 * row : 4 * row + 4], label["box"])


def test_a_bag_becomes_a_graph_that_knows_what_the_bin_and_the_toy_afford(
    graph, server, affkg, clips, tmp_path
):
    def ask(text):
        return json.loads(affkg("cypher", text, "--format", "json").stdout)

    affkg("ingest", clips / "bin.bag")
    affkg("learn")

    entities = ask(ENTITIES)
    found = {}
    for name, label in json.loads((clips / "bin/truth.json").read_text())["objects"].items():
        entity = max(
            (own for own in entities if own["kind"] == "object"), key=lambda own: overlap(own, label)
        )
        assert overlap(entity, label) > 0.5, name
        found[name] = set(entity["affordances"])
    assert "can-contain" in found["bin"]
    assert found["toy"] >= {"containable", "holdable", "supportable"}
    assert "can-contain" not in found["toy"]
    assert any(own["kind"] == "surface" and "can-support" in own["affordances"] for own in entities)

    (counts,) = ask(LAYERS)
    assert counts["paths"] > 0
    assert counts["graphlets"] == counts["learned"] > 0
    assert draw(server, THREE_LAYERS, tmp_path / "browser.png")[0] > len(entities)
