"""How the graph side grows with its input, and how long the commands take to answer.

    python -m benchmarks.graph

It runs a Neo4j of its own in a scratch folder, on generated activities.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from affkg.cli.output import print_rows
from affkg.kg.learn.job import learn
from affkg.kg.server.local import LocalServer
from affkg.kg.store.graph import Graph, connect
from affkg.kg.store.videos import remove, store
from tests.kg.activities import chores

COMMANDS = ["--help", "query objects --affordance holdable", "query similar --object toy --video chores-3"]


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def cycle(graph: Graph, videos: int, moves: int) -> dict[str, float]:
    """Store, learn from and remove some videos."""
    activities = [chores(seed, moves) for seed in range(videos)]
    times = {"store_s": seconds(lambda: [store(graph, activity) for activity in activities])}
    (sizes,) = graph.cypher("RETURN COUNT { () } AS nodes, COUNT { (:Shape) } AS shapes")
    times["learn_s"] = seconds(lambda: learn(graph))
    times["remove_s"] = seconds(lambda: [remove(graph, activity.video.name) for activity in activities])
    return {"videos": videos, "moves_each": moves, **sizes, **times}


def growth(graph: Graph) -> None:
    cycle(graph, 100, 3)  # the server's compiler needs a run-up
    rows: list[dict[str, object]] = []
    for small, large in [((1, 100), (1, 1000)), ((50, 3), (500, 3))]:
        before, after = cycle(graph, *small), cycle(graph, *large)
        rows += [dict(before), dict(after), {key: f"x{after[key] / before[key]:.1f}" for key in before}]
    print_rows(rows)


def answers(graph: Graph, workspace: Path) -> None:
    for seed in range(100):
        store(graph, chores(seed))
    learn(graph)
    variables = {name: value for name, value in os.environ.items() if not name.startswith("NEO4J_")}
    run = partial(
        subprocess.run, env=variables | {"AFFKG_HOME": str(workspace)}, capture_output=True, check=True
    )
    rows = []
    for command in COMMANDS:
        times = [
            seconds(partial(run, [sys.executable, "-m", "affkg.cli", *command.split()])) for _ in range(7)
        ]
        rows.append({"command": command, "first_s": times[0], "median_s": statistics.median(times)})
    print_rows(rows)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        try:
            with connect(Path(folder)) as graph:
                growth(graph)
                answers(graph, Path(folder))
        finally:
            LocalServer(Path(folder)).stop()


if __name__ == "__main__":
    main()
