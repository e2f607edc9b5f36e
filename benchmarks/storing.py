"""Storing, against a statement for each node; and how it grows with the length of one recording.

    python -m benchmarks.storing [--home FOLDER]

It runs a Neo4j of its own, in a scratch folder or else in --home, whose graph it ERASES.
"""

import argparse
from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path

from affkg.activity import Activity
from affkg.cli.output import print_rows
from affkg.kg import ids
from affkg.kg.database.graph import Graph
from affkg.kg.store.rows import layers
from affkg.kg.store.videos import remove, store
from benchmarks.archive import cost, generated, scratch_graph

MOVES_AN_HOUR = 820
_ENTITY = """MATCH (video:Affkg {id: $video})
CREATE (video)-[:HAS_ENTITY]->(n:Affkg:Entity {id: $id, name: $name})-[:HAS_TRACK]->(t:Affkg:Track)
SET n += $properties, t = $track"""
_PICTURE = """MATCH (owner:Affkg {id: $owner})
CREATE (owner)-[:HAS_PICTURE]->(n:Affkg:Picture) SET n = $properties"""
_SPATIAL = """MATCH (subject:Affkg {id: $subject})
CREATE (subject)-[:SUBJECT_OF]->(n:Affkg:SpatialRelation) SET n = $properties
WITH n MATCH (object:Affkg {id: $object}) CREATE (n)-[:HAS_OBJECT]->(object)"""
_TEMPORAL = """MATCH (subject:Affkg {id: $subject}) MATCH (object:Affkg {id: $object})
CREATE (subject)-[:SUBJECT_OF]->(:Affkg:TemporalRelation {relation: $relation})-[:HAS_OBJECT]->(object)"""
_SHAPE = "MERGE (n:Affkg {id: $id}) ON CREATE SET n:Shape, n.structure = $structure, n.summary = $summary"
_GRAPHLET = """MATCH (about:Affkg {id: $about}) MATCH (partner:Affkg {id: $partner})
MATCH (s:Affkg {id: $shape})
CREATE (about)<-[:ABOUT]-(n:Affkg:Graphlet)-[:PARTNER]->(partner), (n)-[:HAS_SHAPE]->(s) SET n = $properties
WITH n UNWIND $includes AS id MATCH (spatial:Affkg {id: id}) CREATE (n)-[:INCLUDES]->(spatial)"""


def node_by_node(run: Callable[..., object], activity: Activity) -> None:
    """Write each node with its links in a statement of its own. Unlike `store`, infer nothing."""
    video = ids.video_id(activity)
    rows = layers(activity, video)
    entities = {place: row["id"] for place, row in enumerate(rows.entities)}
    spatial = [row["properties"]["id"] for row in rows.spatial]
    run("CREATE (:Affkg:Video {id: $video})", video=video)
    for row in rows.entities:
        run(_ENTITY, video=video, **row)
    for row in rows.pictures:
        run(_PICTURE, **row)
    for row in rows.spatial:
        run(_SPATIAL, **row | {end: entities.get(row[end]) for end in ("subject", "object")})
    for subject, relation, target in rows.temporal:
        run(_TEMPORAL, subject=spatial[subject], relation=relation, object=spatial[target])
    for row in rows.shapes:
        run(_SHAPE, **row)
    for row in rows.graphlets:
        ends = {end: entities[row[end]] for end in ("about", "partner")}
        includes = [spatial[place] for place in row["includes"]]
        run(_GRAPHLET, **row | ends | {"shape": rows.shapes[row["shape"]]["id"], "includes": includes})


def committing_each(graph: Graph, activity: Activity) -> None:
    with graph._driver.session(database="neo4j") as session:
        node_by_node(lambda cypher, **values: session.run(cypher, values).consume(), activity)


def in_one_transaction(graph: Graph, activity: Activity) -> None:
    with graph.writing() as tx:
        node_by_node(tx.run, activity)


def without_looks(activity: Activity) -> Activity:
    """Return an activity as a robot's own perception might give it, with nothing to tell objects by."""
    bare = dict.fromkeys(("appearance", "palette", "picture", "attributes"))
    return activity.model_copy(
        update={"entities": [entity.model_copy(update=bare) for entity in activity.entities]}
    )


def rivals(graph: Graph, server: int) -> None:
    seeds, rows = count(), []
    videos = {store: 100, committing_each: 8, in_one_transaction: 8}
    kinds = {"with looks": generated, "without": lambda seed: without_looks(generated(seed))}
    for kind in [*kinds] * 2:
        costs = {}
        for way, number in videos.items():
            activities = [kinds[kind](next(seeds)) for _ in range(number)]
            costs[way] = cost(partial(_each, way, graph, activities), server, number)
        ours = costs[store]
        rows += [
            {"activities": kind, "way": way.__name__, **spent._asdict()}
            | {"x wall": spent.wall_s / ours.wall_s, "x cpu": spent.cpu_s / ours.cpu_s}
            for way, spent in costs.items()
        ]
    print_rows(rows[len(rows) // 2 :])  # the first round is a run-up for the server's compiler


def _each(way: Callable[[Graph, Activity], object], graph: Graph, activities: list[Activity]) -> None:
    for activity in activities:
        way(graph, activity)


def lengths(graph: Graph, server: int) -> None:
    rows = []
    for things, share in [(3, 10), (3, 1), (45, 10), (45, 1)]:  # with five places to put them
        activity = generated(-1, MOVES_AN_HOUR // share, things, every=1)
        size = partial(graph.cypher, "RETURN COUNT { (:Affkg&!Shape) } AS nodes")
        before = size()[0]["nodes"]
        storing = cost(partial(store, graph, activity), server)
        nodes = size()[0]["nodes"] - before
        removing = cost(partial(remove, graph, activity.video.name), server)
        rows.append(
            {
                "objects": sum(entity.kind != "hand" for entity in activity.entities),
                "minutes": round(activity.video.frames / activity.video.fps / 60),
                "boxes": sum(len(entity.track) for entity in activity.entities),
                "nodes": nodes,
                **{f"store_{name}": value for name, value in storing._asdict().items()},
                **{f"remove_{name}": value for name, value in removing._asdict().items()},
            }
        )
    print_rows(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--home", type=Path)
    parser.add_argument("--only", choices=["rivals", "lengths"])
    options = parser.parse_args()
    with scratch_graph(options.home) as (graph, server):
        graph.cypher("MATCH (n) CALL (n) { DETACH DELETE n } IN TRANSACTIONS", write=True)
        for part in (rivals, lengths):
            if options.only in (None, part.__name__):
                part(graph, server.start().pid)


if __name__ == "__main__":
    main()
