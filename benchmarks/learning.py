"""How fast learning is, against the usual libraries, and with the database.

    python -m benchmarks.learning ratio [--quick]     # without --quick: minutes, and 3 GB
    python -m benchmarks.learning database [--graphlets 20000]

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
from functools import cache, partial
from importlib import import_module
from itertools import count
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from affkg.activity import Activity
from affkg.cli.output import print_rows
from affkg.kg import spatial
from affkg.kg.database.graph import Graph
from affkg.kg.evaluate.scores import ClusterScore
from affkg.kg.graphlets import graphlets
from affkg.kg.learn.documents import three_layers
from affkg.kg.shapes import Shape
from affkg.kg.store.videos import store
from benchmarks.activities import chores
from benchmarks.archive import scratch_graph

GRAPHLETS = 20_000
_CUTS = (0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6)
_COPY = """MATCH (object)<-[:ABOUT]-(g:Affkg {id: $id})-[:HAS_SHAPE]->(shape), (g)-[:PARTNER]->(partner)
UNWIND range(1, $copies) AS n
CREATE (object)<-[:ABOUT]-(copy:Affkg:Graphlet)-[:HAS_SHAPE]->(shape), (copy)-[:PARTNER]->(partner)
SET copy = g {.*, id: g.id + n}"""

Clusterer = Callable[[list[str]], Callable[[], list[list[int]]]]
"""Clusters the graphlets' structures. What it returns gives their clusters at each cut, and is not timed."""


def structures(activity: Activity) -> Iterator[str]:
    kinds = {entity.id: entity.kind for entity in activity.entities}
    return (
        Shape.of(graphlet, kinds).structure for graphlet in graphlets(activity, spatial.relations(activity))
    )


def corpus(shapes: int) -> list[str]:
    """Return `GRAPHLETS` structures, with about so many shapes, some commoner than others."""
    seen: Counter[str] = Counter()
    seeds = count()
    while len(seen) < shapes:
        seen.update(structures(chores(next(seeds), moves=12)))
    return [*seen, *random.Random(0).choices(list(seen), list(seen.values()), k=GRAPHLETS - len(seen))]


def affkg_learn() -> Clusterer:
    """affkg's default preset."""
    import_module("affkg.kg.learn.training")  # so that loading gensim is left out, as for the libraries
    from affkg.kg.evaluate.baselines import cluster_with_preset

    def cluster(sample: list[str]) -> Callable[[], list[list[int]]]:
        counts = Counter(sample)
        found = cluster_with_preset(list(map(Shape.parse, counts)), list(counts.values()), "default")
        return lambda: [list(map(dict(zip(counts, found, strict=True)).__getitem__, sample))]

    return cluster


def libraries(depth: int, distinct: bool = False) -> Clusterer:
    """karateclub's Graph2Vec, as networkx and gensim with its settings; then scikit-learn's linkage."""
    import networkx as nx
    from gensim.models.doc2vec import Doc2Vec, TaggedDocument
    from scipy.cluster.hierarchy import fcluster
    from sklearn.cluster import AgglomerativeClustering

    def words(structure: str) -> list[str]:
        layers = three_layers(Shape.parse(structure))
        graph = nx.Graph({node: [end for _, end in edges] for node, edges in enumerate(layers.neighbours)})
        nx.set_node_attributes(graph, dict(enumerate(layers.labels)), "label")
        hashes = nx.weisfeiler_lehman_subgraph_hashes(graph, node_attr="label", iterations=depth)
        return layers.labels + [word for by_depth in hashes.values() for word in by_depth]

    def cluster(sample: list[str]) -> Callable[[], list[list[int]]]:
        items = list(dict.fromkeys(sample)) if distinct else sample
        documents = [TaggedDocument(words(structure), [tag]) for tag, structure in enumerate(items)]
        model = Doc2Vec(documents, vector_size=128, dm=0, workers=1, epochs=10, sample=1e-4, min_count=5)
        tree = AgglomerativeClustering(None, metric="cosine", linkage="average", distance_threshold=_CUTS[0])
        tree.fit(model.dv.vectors)
        merges = np.c_[tree.children_, tree.distances_.clip(0), np.zeros(len(items) - 1)]
        places = {structure: place for place, structure in enumerate(items)}
        rows = [places[structure] for structure in sample] if distinct else slice(None)
        return lambda: [fcluster(merges, cut, "distance")[rows].tolist() for cut in _CUTS]

    return cluster


CONTENDERS = {
    "affkg: distinct shapes, weighted subgraphs": affkg_learn,
    "libraries: distinct shapes, depth 2": partial(libraries, 2, distinct=True),
    "libraries: every graphlet, depth 2 (karateclub's default)": partial(libraries, 2),
    "libraries: every graphlet, depth 14 (the paper's)": partial(libraries, 14),
}
"""By what each does. affkg comes first, and the two slow ones last."""


def true_class(structure: str) -> str:
    """The generated activities have three uses, and two of them have two sides."""
    (pair,) = (strand for strand in Shape.parse(structure).strands if strand.is_partner)
    return next(f"{one.relation} {one.subject}" for one in pair.relations if not one.is_gap)


def measure(contender: Callable[[], Clusterer], sample: list[str]) -> dict[str, float]:
    """Imports count for the memory, and not for the time. The libraries are scored at their best cut."""
    cluster, start = contender(), time.process_time()
    cuts = cluster(sample)
    cpu_s, peak = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    classes = list(map(cache(true_class), sample))
    best = max(ClusterScore.of("", classes, found).v_measure for found in cuts())
    return {"cpu_s": cpu_s, "peak_mb": peak, "v_measure": best}


def ratio(quick: bool) -> None:
    """Print what each contender did, and its time as a multiple of affkg's."""
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    rows = []
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        pool.submit(measure, affkg_learn, list(structures(chores(0)))).result()  # numba compiles, and caches
        for sample in map(corpus, (300, 5000)):
            ways = list(CONTENDERS)[: -2 if quick else None]
            results = [pool.submit(measure, CONTENDERS[way], sample).result() for way in ways]
            rows += [
                {"shapes": len(set(sample)), "way": way, **result}
                | {"time_over_affkg": result["cpu_s"] / results[0]["cpu_s"]}
                for way, result in zip(ways, results, strict=True)
            ]
    print_rows(rows)


def database(wanted: int, shapes: int, graph: Graph, workspace: Path) -> None:
    """Store videos up to so many `shapes`, copy their graphlets up to `wanted`, and time whole commands."""
    seen: set[str] = set()
    for activity in map(partial(chores, moves=12), count()):
        if len(seen) >= shapes:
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
    parser.add_argument("--graphlets", type=int, default=GRAPHLETS, help="for database")
    parser.add_argument("--shapes", type=int, default=300, help="for database")
    parser.add_argument("--quick", action="store_true", help="for ratio: only on distinct shapes")
    args = parser.parse_args()
    if args.what == "ratio":
        ratio(args.quick)
    else:
        with scratch_graph(None) as (graph, server):
            database(args.graphlets, args.shapes, graph, server.home.parent)


if __name__ == "__main__":
    main()
