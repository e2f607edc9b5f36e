"""Storing, against a statement for each node; and how it grows with the length of one recording.

    python -m benchmarks.storing [--home FOLDER]

It runs a Neo4j of its own, in a scratch folder or else in --home, whose graph it ERASES.
"""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path

from affkg.activity import Activity
from affkg.cli.output import print_rows
from affkg.kg import ids
from affkg.kg.store.graph import Graph
from affkg.kg.store.rows import layers
from affkg.kg.store.videos import remove, store
from benchmarks.archive import Cost, cost, generated, own_graph

MOVES_AN_HOUR = 820
_ENTITY = """MATCH (video:Affkg {id: $video})
CREATE (video)-[:HAS_ENTITY]->(n:Affkg:Entity {id: $id, name: $name})-[:HAS_TRACK]->(t:Affkg:Track)
SET n += $properties, t = $track"""
_SPATIAL = """MATCH (subject:Affkg {id: $subject}) MATCH (object:Affkg {id: $object})
CREATE (subject)-[:SUBJECT_OF]->(n:Affkg:SpatialRelation)-[:HAS_OBJECT]->(object) SET n = $properties"""
_TEMPORAL = """MATCH (subject:Affkg {id: $subject}) MATCH (object:Affkg {id: $object})
CREATE (subject)-[:SUBJECT_OF]->(:Affkg:TemporalRelation {relation: $relation})-[:HAS_OBJECT]->(object)"""
_SHAPE = "MERGE (n:Affkg {id: $id}) ON CREATE SET n:Shape, n.structure = $structure, n.summary = $summary"
_GRAPHLET = """MATCH (about:Affkg {id: $about}) MATCH (partner:Affkg {id: $partner})
MATCH (s:Affkg {id: $shape})
CREATE (about)<-[:ABOUT]-(n:Affkg:Graphlet)-[:PARTNER]->(partner), (n)-[:HAS_SHAPE]->(s) SET n = $properties
WITH n UNWIND $includes AS id MATCH (spatial:Affkg {id: id}) CREATE (n)-[:INCLUDES]->(spatial)"""


def node_by_node(run: Callable[..., object], activity: Activity) -> None:
    """Write each node with its links in a statement of its own. Unlike `store`, look for no affordances."""
    video = ids.video_id(activity)
    rows = layers(activity, video)
    run("CREATE (:Affkg:Video {id: $video})", video=video)
    for cypher, nodes in [
        (_ENTITY, [row | {"video": video} for row in rows.entities]),
        (_SPATIAL, rows.spatial),
        (_TEMPORAL, rows.temporal),
        (_SHAPE, rows.shapes),
        (_GRAPHLET, rows.graphlets),
    ]:
        for row in nodes:
            run(cypher, **row)


def committing_each(graph: Graph, activity: Activity) -> None:
    with graph._driver.session(database="neo4j") as session:
        node_by_node(lambda cypher, **values: session.run(cypher, values).consume(), activity)


def in_one_transaction(graph: Graph, activity: Activity) -> None:
    with graph.writing() as tx:
        node_by_node(tx.run, activity)


def rivals(graph: Graph, server: int) -> None:
    seeds = iter(range(10**6))

    def each_video(way: Callable[[Graph, Activity], object], videos: int) -> Cost:
        activities = [generated(next(seeds)) for _ in range(videos)]
        return cost(lambda: [way(graph, activity) for activity in activities], server, videos)

    videos = {store: 100, committing_each: 8, in_one_transaction: 8}
    for _ in range(2):  # the first round is a run-up for the server's compiler
        costs = {way.__name__: each_video(way, count) for way, count in videos.items()}
    ours = costs["store"]
    print_rows(
        [
            {"way": way, **own._asdict(), "x wall": own.wall_s / ours.wall_s, "x cpu": own.cpu_s / ours.cpu_s}
            for way, own in costs.items()
        ]
    )


def lengths(graph: Graph, server: int) -> None:
    rows = []
    for things, share in [(3, 10), (3, 1), (45, 10), (45, 1)]:  # with five places to put them
        activity = generated(-1, MOVES_AN_HOUR // share, things, every=1)
        count = partial(graph.cypher, "RETURN COUNT { (:Affkg&!Shape) } AS nodes")
        before = count()[0]["nodes"]
        storing = cost(partial(store, graph, activity), server)
        nodes = count()[0]["nodes"] - before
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
    with own_graph(options.home) as (graph, server):
        graph.cypher("MATCH (n) CALL { WITH n DETACH DELETE n } IN TRANSACTIONS", write=True)
        for part in (rivals, lengths):
            if options.only in (None, part.__name__):
                part(graph, server.start().pid)


if __name__ == "__main__":
    main()
