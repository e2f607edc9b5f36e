"""How fast learning is, against the usual libraries on every graphlet, and with the database.

    python -m benchmarks.learning ratio       # minutes, and 3 GB for the usual libraries
    python -m benchmarks.learning database [--graphlets 18072]

The graphlets come from generated activities. Each contender runs on one thread, in a process of its own.
"""

import argparse
import os
import random
import resource
import subprocess
import sys
import time
import timeit
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from importlib import import_module
from itertools import count
from multiprocessing import get_context
from pathlib import Path

from affkg.activity import Activity
from affkg.cli.output import print_rows
from affkg.kg import spatial
from affkg.kg.database.graph import Graph
from affkg.kg.graphlets import graphlets
from affkg.kg.learn.documents import three_layers
from affkg.kg.learn.options import PRESETS
from affkg.kg.shapes import Shape
from affkg.kg.store.videos import store
from benchmarks.archive import own_graph
from tests.kg.activities import chores

PAPER_GRAPHLETS = 18_072
_COPY = """MATCH (object)<-[:ABOUT]-(g:Affkg {id: $id})-[:HAS_SHAPE]->(shape), (g)-[:PARTNER]->(partner)
UNWIND range(1, $copies) AS n
CREATE (object)<-[:ABOUT]-(copy:Affkg:Graphlet)-[:HAS_SHAPE]->(shape), (copy)-[:PARTNER]->(partner)
SET copy = g {.*, id: g.id + n}"""

Clusterer = Callable[[list[str]], int]
"""From each graphlet's structure to the number of clusters."""


def structures(activity: Activity) -> Iterator[str]:
    kinds = {entity.id: entity.kind for entity in activity.entities}
    return (Shape.of(own, kinds).structure for own in graphlets(activity, spatial.relations(activity)))


def corpus(shapes: int) -> list[str]:
    """Return the paper's number of graphlets, with about so many shapes, some commoner than others."""
    seen: Counter[str] = Counter()
    seeds = count()
    while len(seen) < shapes:
        seen.update(structures(chores(next(seeds), moves=12)))
    return [*seen, *random.Random(0).choices(list(seen), list(seen.values()), k=PAPER_GRAPHLETS - len(seen))]


def ours() -> Clusterer:
    import_module("affkg.kg.learn.training")  # so that loading gensim is left out, as it is for `usual`
    from affkg.kg.evaluate.baselines import learned

    def cluster(every: list[str]) -> int:
        counts = Counter(every)
        return len(set(learned(list(map(Shape.parse, counts)), list(counts.values()), "default")))

    return cluster


def usual() -> Clusterer:
    """networkx, then gensim for 10 epochs, then scikit-learn."""
    import networkx as nx
    from gensim.models.doc2vec import Doc2Vec, TaggedDocument
    from sklearn.cluster import AgglomerativeClustering

    paper = PRESETS["paper"]

    def words(structure: str) -> list[str]:
        layers = three_layers(Shape.parse(structure))
        graph = nx.Graph({node: [other for _, other in own] for node, own in enumerate(layers.neighbours)})
        nx.set_node_attributes(graph, dict(enumerate(layers.labels)), "label")
        hashes = nx.weisfeiler_lehman_subgraph_hashes(graph, node_attr="label", iterations=paper.depth)
        return layers.labels + [word for own in hashes.values() for word in own]

    def cluster(every: list[str]) -> int:
        documents = [TaggedDocument(words(own), [place]) for place, own in enumerate(every)]
        vectors = Doc2Vec(documents, vector_size=128, dm=0, epochs=10, workers=1).dv.vectors
        tree = AgglomerativeClustering(None, metric="cosine", linkage="average", distance_threshold=paper.cut)
        return int(tree.fit(vectors).n_clusters_)

    return cluster


def measure(contender: Callable[[], Clusterer], every: list[str]) -> dict[str, float]:
    """Imports count for the memory, and not for the time."""
    cluster, start = contender(), time.process_time()
    clusters = cluster(every)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    return {"cpu_s": time.process_time() - start, "peak_mb": peak, "clusters": clusters}


def ratio() -> None:
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    rows = []
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        pool.submit(measure, ours, list(structures(chores(0)))).result()  # compiles, once for an installation
        for every in map(corpus, (300, 5000)):
            results = {own.__name__: pool.submit(measure, own, every).result() for own in (usual, ours)}
            rows += [
                {
                    "shapes": len(set(every)),
                    "way": way,
                    **own,
                    "speed": results["usual"]["cpu_s"] / own["cpu_s"],
                }
                for way, own in results.items()
            ]
    print_rows(rows)


def database(wanted: int, graph: Graph, workspace: Path) -> None:
    """Store videos up to about 300 shapes, copy their graphlets up to `wanted`, and time whole commands."""
    seen: set[str] = set()
    for activity in map(partial(chores, moves=12), count()):
        if len(seen) >= 300:
            break
        seen.update(structures(activity))
        store(graph, activity)
    stored = graph.cypher("MATCH (g:Graphlet) RETURN g.id AS id")
    for place, row in enumerate(stored):
        graph.cypher(_COPY, row | {"copies": len(range(place, wanted, len(stored))) - 1}, write=True)
    (sizes,) = graph.cypher("RETURN COUNT { (:Graphlet) } AS graphlets, COUNT { (:Shape) } AS shapes")
    variables = {name: value for name, value in os.environ.items() if not name.startswith("NEO4J_")}
    run = partial(subprocess.run, env=variables | {"AFFKG_HOME": str(workspace)}, stdout=subprocess.DEVNULL)
    rows = []
    for command in ("learn", "learn --seed 1", "learn --no-train --cut 0.05"):
        wall = timeit.timeit(
            partial(run, [sys.executable, "-m", "affkg.cli", *command.split()], check=True), number=1
        )
        peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024
        rows.append({**sizes, "command": command, "wall_s": wall, "peak_mb_so_far": peak})
    print_rows(rows)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.learning", description=__doc__)
    parser.add_argument("what", choices=["ratio", "database"])
    parser.add_argument("--graphlets", type=int, default=PAPER_GRAPHLETS, help="for database")
    args = parser.parse_args()
    if args.what == "ratio":
        ratio()
    else:
        with own_graph(None) as (graph, server):
            database(args.graphlets, graph, server.home.parent)


if __name__ == "__main__":
    main()
