"""How long each catalogue query takes on the workspace's graph, and how exact similarity search is.

    AFFKG_HOME=FOLDER python -m benchmarks.questions [--runs 100] [QUERY ...]

It only reads. Times are those of `Query.answer` on an open connection, after a few uncounted calls.
Each call is about another object, video or cluster, drawn with a fixed seed.
"""

import argparse
import random
import time
from collections.abc import Iterator
from functools import cache

import numpy as np
import psutil

from affkg.cli.output import print_rows
from affkg.kg.database.graph import Graph
from affkg.kg.server.local import LocalServer
from affkg.kg.store.graph import connect
from affkg.queries.catalogue import Query, find_query

ONE_MS, ALL_MS = 50, 1000
ABOUT_ONE = [
    "entities video",
    "timeline video",
    "layers video",
    "objects affordance video",
    "affordances id",
    "affordances object video",
    "placements video",
    "placements object video",
    "versatile video",
    "substitutes object video",
    "fits object video",
    "before-after affordance object video",
    "before-after affordance video",
    "where object video",
    "where object video time",
    "grasps object video",
    "similar graphlet",
    "similar object video",
    "similar object video elsewhere",
    "interactions video",
    "interactions cluster",
    "differences video other",
    "steps video",
    "steps id",
    "steps object video",
]
ACROSS_ALL = [
    "videos",
    "objects affordance",
    "objects affordance limit",
    "placements",
    "versatile",
    "before-after affordance",
    "interactions",
    "interactions novel",
    "clusters",
    "unnamed",
    "steps verb limit",
]
DRAW = """
MATCH (video:Affkg {id: $video})-[:HAS_ENTITY]->(object {kind: 'object'})<-[:ABOUT]-(graphlet)
RETURN video.name AS video, object.name AS object, object.id AS id, graphlet.id AS graphlet,
       graphlet.start_s AS time
ORDER BY graphlet
"""
_WARM_UP = 5
_TIE = 2e-4
"""Similarities are rounded to four places."""


def scans(graph: Graph, query: Query, values: dict[str, object]) -> list[str]:
    """Return the steps of a query's plan that read all nodes, or all of a label or an index."""

    def steps(plan: dict) -> Iterator[str]:
        yield plan["operatorType"]
        for part in plan.get("children", []):
            yield from steps(part)

    with graph._driver.session() as session:
        plan = session.run(f"CYPHER replan=force EXPLAIN {query.cypher}", query.bind(**values)).consume().plan
    # `versatile` reads every SAME_AS and DOES_NOT_AFFORD, which are few, through the index of their type.
    return [step for step in steps(plan) if "Scan" in step and "RelationshipType" not in step]


def draws(graph: Graph, count: int, seed: int) -> list[dict[str, object]]:
    """Return values for every parameter. Affordances and clusters take turns, the commonest first."""
    rng = random.Random(seed)
    videos = graph.cypher("MATCH (v:Affkg:Video) RETURN v.id AS id, v.name AS name ORDER BY id")
    affordances = graph.cypher(
        "MATCH (a:Affkg:Affordance) RETURN a.name AS name ORDER BY COUNT { (a)<-[:AFFORDS]-() } DESC"
    )
    clusters = graph.cypher("MATCH (c:Affkg:Cluster {leaf: true}) RETURN c.id AS id ORDER BY c.size DESC")
    if not clusters:
        raise SystemExit("This needs a graph with videos, on which `affkg learn` has been run.")
    found = []
    while len(found) < count:
        if rows := graph.cypher(DRAW, {"video": rng.choice(videos)["id"]}):
            shared = {
                "affordance": affordances[len(found) % len(affordances)]["name"],
                "cluster": clusters[len(found) % len(clusters)]["id"],
                "other": rng.choice(videos)["name"],
            }
            found.append(
                rng.choice(rows) | shared | {"elsewhere": True, "novel": True, "verb": "put-in", "limit": 100}
            )
    return found


@cache
def _processes() -> list[psutil.Process]:
    running = LocalServer().status()
    return [psutil.Process(), *([psutil.Process(running.pid)] if running else [])]


def cpu_seconds() -> float:
    """Return the CPU time of this process and the workspace's server, which other work does not inflate."""
    return sum(sum(process.cpu_times()[:2]) for process in _processes())


def measure(graph: Graph, case: str, drawn: list[dict[str, object]], warm_up: int, target: int) -> dict:
    name, *keys = case.split()
    query = find_query(name)
    times, most, spent = [], 0, 0.0
    for draw in drawn:
        if len(times) == warm_up:
            spent = -cpu_seconds()
        values = {"object" if key in ("id", "graphlet") else key: draw[key] for key in keys}
        start = time.perf_counter()
        most = max(most, len(query.answer(graph, **values).rows))
        times.append(1000 * (time.perf_counter() - start))
    spent += cpu_seconds()
    median, p95 = np.percentile(times[warm_up:], [50, 95])
    return {
        "query": case,
        "most_rows": most,
        "median_ms": round(median),
        "p95_ms": round(p95),
        "mean_cpu_ms": round(1000 * spent / len(times[warm_up:])),
        "target_ms": target,
        "met": "yes" if p95 <= target else "NO",
        "scans": scans(graph, query, values),
    }


def agreement(graph: Graph, count: int) -> dict[str, object]:
    """Compare the ten similarities that `similar` gives with those of an exact search over all shapes.

    Half of the graphlets are drawn as they come. Most of those have ten equals and need no search, so the
    other half are of the rarest shapes.
    """
    shapes = graph.cypher(
        "MATCH (s:Affkg) WHERE s.id STARTS WITH 'shape:' AND s.vector IS NOT NULL RETURN s.vector AS vector, "
        "COUNT { (s)<-[:HAS_SHAPE]-() } AS members, "
        "COLLECT { MATCH (s)<-[:HAS_SHAPE]-(g) RETURN g.id LIMIT 1 }[0] AS example ORDER BY s.id"
    )
    vectors = np.array([shape["vector"] for shape in shapes])
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    members = np.array([shape["members"] for shape in shapes])
    rng = np.random.default_rng(0)
    rarest = np.argsort(members + rng.random(len(shapes)))[: count // 2]
    agreed = {}
    for kind, chosen in (
        ("any", rng.choice(len(shapes), count // 2, p=members / members.sum())),
        ("rare", rarest),
    ):
        right = 0
        for place in chosen:
            cosines = vectors @ vectors[place]
            best = np.argsort(-cosines)[:11]
            exact = np.repeat(cosines[best], np.minimum(members[best] - (best == place), 10))[:10]
            found = [
                row["similarity"] for row in find_query("similar").run(graph, object=shapes[place]["example"])
            ]
            right += len(found) == len(exact) and np.allclose(found, exact, atol=_TIE, rtol=0)
        agreed[f"exact_for_{kind}"] = f"{right} of {len(chosen)}"
    return {"shapes": len(shapes), **agreed}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("only", nargs="*", metavar="QUERY")
    parser.add_argument("--runs", type=int, default=100, help="calls of each query about one thing")
    options = parser.parse_args()

    def wanted(cases: list[str]) -> list[str]:
        return [case for case in cases if not options.only or case.split()[0] in options.only]

    with connect() as graph:
        print_rows(graph.cypher("RETURN COUNT { (:Video) } AS videos, COUNT { (:Graphlet) } AS graphlets"))
        rows = [
            measure(graph, case, draws(graph, options.runs + _WARM_UP, seed), _WARM_UP, ONE_MS)
            for seed, case in enumerate(wanted(ABOUT_ONE))
        ]
        commonest = draws(graph, 1, 0) * 21
        rows += [measure(graph, case, commonest, 1, ALL_MS) for case in wanted(ACROSS_ALL)]
        print_rows(rows)
        if wanted(["similar"]):
            print_rows([agreement(graph, 4 * options.runs)])


if __name__ == "__main__":
    main()
