"""How fast learning is, against the usual libraries, and with the database.

    python -m benchmarks.learning ratio [--quick]     # without --quick: minutes, and 3 GB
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
from benchmarks.activities import chores
from benchmarks.archive import scratch_graph

PAPER_GRAPHLETS = 18_072
_COPY = """MATCH (object)<-[:ABOUT]-(g:Affkg {id: $id})-[:HAS_SHAPE]->(shape), (g)-[:PARTNER]->(partner)
UNWIND range(1, $copies) AS n
CREATE (object)<-[:ABOUT]-(copy:Affkg:Graphlet)-[:HAS_SHAPE]->(shape), (copy)-[:PARTNER]->(partner)
SET copy = g {.*, id: g.id + n}"""

Clusterer = Callable[[list[str]], int]
"""From each graphlet's structure to the number of clusters."""


def structures(activity: Activity) -> Iterator[str]:
    kinds = {entity.id: entity.kind for entity in activity.entities}
    return (
        Shape.of(graphlet, kinds).structure for graphlet in graphlets(activity, spatial.relations(activity))
    )


def corpus(shapes: int) -> list[str]:
    """Return the paper's number of graphlets, with about so many shapes, some commoner than others."""
    seen: Counter[str] = Counter()
    seeds = count()
    while len(seen) < shapes:
        seen.update(structures(chores(next(seeds), moves=12)))
    return [*seen, *random.Random(0).choices(list(seen), list(seen.values()), k=PAPER_GRAPHLETS - len(seen))]


def affkg_learn() -> Clusterer:
    """affkg's default preset."""
    import_module("affkg.kg.learn.training")  # so that loading gensim is left out, as for the libraries
    from affkg.kg.evaluate.baselines import cluster_with_preset

    def cluster(sample: list[str]) -> int:
        counts = Counter(sample)
        return len(set(cluster_with_preset(list(map(Shape.parse, counts)), list(counts.values()), "default")))

    return cluster


def libraries(like_for_like: bool) -> Clusterer:
    """networkx, gensim and scikit-learn: on affkg's shapes, depth and epochs, or else as in the paper."""
    import networkx as nx
    from gensim.models.doc2vec import Doc2Vec, TaggedDocument
    from sklearn.cluster import AgglomerativeClustering

    from affkg.kg.learn.graph2vec import training_epochs

    preset = PRESETS["default" if like_for_like else "paper"]

    def words(structure: str) -> list[str]:
        layers = three_layers(Shape.parse(structure))
        graph = nx.Graph({node: [end for _, end in edges] for node, edges in enumerate(layers.neighbours)})
        nx.set_node_attributes(graph, dict(enumerate(layers.labels)), "label")
        hashes = nx.weisfeiler_lehman_subgraph_hashes(graph, node_attr="label", iterations=preset.depth)
        document = layers.labels + [word for by_depth in hashes.values() for word in by_depth]
        return document if preset.repeats else sorted(set(document))

    def cluster(sample: list[str]) -> int:
        items = dict.fromkeys(sample) if like_for_like else sample
        documents = [TaggedDocument(words(structure), [tag]) for tag, structure in enumerate(items)]
        settings = {"epochs": 10}
        if like_for_like:
            epochs = training_epochs(sum(len(document.words) for document in documents), preset.epochs)
            settings = {"epochs": epochs, "sample": 0, "min_count": 1}
        vectors = Doc2Vec(documents, vector_size=128, dm=0, workers=1, **settings).dv.vectors
        tree = AgglomerativeClustering(
            None, metric="cosine", linkage="average", distance_threshold=preset.cut
        )
        return int(tree.fit(vectors).n_clusters_)

    return cluster


CONTENDERS = {
    "affkg: distinct shapes, depth 1": affkg_learn,
    "libraries: distinct shapes, depth 1, as many epochs": partial(libraries, like_for_like=True),
    "libraries: every graphlet, depth 14, 10 epochs": partial(libraries, like_for_like=False),
}
"""By what each does. affkg comes first, and the slow one last."""


def measure(contender: Callable[[], Clusterer], sample: list[str]) -> dict[str, float]:
    """Imports count for the memory, and not for the time."""
    cluster, start = contender(), time.process_time()
    clusters = cluster(sample)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    return {"cpu_s": time.process_time() - start, "peak_mb": peak, "clusters": clusters}


def ratio(quick: bool) -> None:
    """Print what each contender did, and its time as a multiple of affkg's."""
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    rows = []
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        pool.submit(measure, affkg_learn, list(structures(chores(0)))).result()  # numba compiles, and caches
        for sample in map(corpus, (300, 5000)):
            ways = list(CONTENDERS)[: -1 if quick else None]
            results = [pool.submit(measure, CONTENDERS[way], sample).result() for way in ways]
            rows += [
                {"shapes": len(set(sample)), "way": way, **result}
                | {"time_over_affkg": result["cpu_s"] / results[0]["cpu_s"]}
                for way, result in zip(ways, results, strict=True)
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
    parser.add_argument("--quick", action="store_true", help="for ratio: only the like-for-like comparison")
    args = parser.parse_args()
    if args.what == "ratio":
        ratio(args.quick)
    else:
        with scratch_graph(None) as (graph, server):
            database(args.graphlets, graph, server.home.parent)


if __name__ == "__main__":
    main()
