"""What storing and each command over the whole graph cost as an archive grows.

    python -m benchmarks.graph [--videos 100 1000 10000] [--steps store learn ...] [--home FOLDER]

It runs a Neo4j of its own with the default heap, on generated activities. With --home the graph is kept
there, and a later run goes on from it.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from affkg.kg.database.graph import Graph
from affkg.kg.server.local import LocalServer
from affkg.kg.store.videos import remove, store
from benchmarks.archive import Cost, cost, generated, scratch_graph

SAMPLE = 400
"""Storing is timed on so many of the last videos, or on all if there are fewer."""
RUN_UP = 600
FEW = 10
COMMANDS = {
    "learn": ["learn"],
    "train": ["train"],
    "backup": ["db", "backup", "graph.backup", "--replace"],
    "restore": ["db", "restore", "graph.backup", "--replace"],
    "export": ["export", "graph.ttl"],
    "report": ["report", "-o", "report.html"],
}
STEPS = ["store", "learn", "train", "remove", "place", "export", "report", "backup", "restore"]


class Archive:
    """A graph of the generated videos 0, 1, 2, ..."""

    def __init__(self, graph: Graph, server: LocalServer, scratch: Path) -> None:
        self.graph, self.home, self.scratch = graph, server.home.parent, scratch
        self.server = server.start().pid

    def count(self) -> dict[str, int]:
        return self.graph.cypher(
            "RETURN COUNT { (:Video) } AS videos, COUNT { (:Graphlet) } AS graphlets, "
            "COUNT { (:Shape) } AS shapes, COUNT { () } AS nodes, COUNT { ()-->() } AS links"
        )[0]

    def measure(self, step: str, videos: int) -> Cost:
        """Return a step's cost: for each video with store, remove and place, or else in all."""
        few = range(videos, videos + FEW)
        if step == "store":
            return self._grow(videos)
        if step == "place":
            placing = self._store(few)
            self._remove(few)
            return placing
        if step == "remove":
            self._store(few)
            return self._remove(few)
        return cost(self._command(COMMANDS[step]), self.server)

    def _grow(self, videos: int) -> Cost:
        # Without a model, so that the cost at each size is that of storing alone.
        self.graph.cypher("MATCH (n:Model|AttributeModel|Classifier|Weights) DETACH DELETE n", write=True)
        if not self.count()["videos"]:  # the server's compiler needs a run-up
            self._store(range(RUN_UP))
            self._remove(range(RUN_UP))
        for seed in range(self.count()["videos"], videos - SAMPLE):
            store(self.graph, generated(seed))
        return self._store(range(self.count()["videos"], videos))

    def _store(self, seeds: range) -> Cost:
        activities = [generated(seed) for seed in seeds]
        return cost(lambda: [store(self.graph, activity) for activity in activities], self.server, len(seeds))

    def _remove(self, seeds: range) -> Cost:
        return cost(lambda: [remove(self.graph, f"chores-{seed}") for seed in seeds], self.server, len(seeds))

    def _command(self, arguments: list[str]) -> Callable[[], object]:
        variables = {name: value for name, value in os.environ.items() if not name.startswith("NEO4J_")}
        return lambda: subprocess.run(
            [sys.executable, "-m", "affkg.cli", *arguments],
            env=variables | {"AFFKG_HOME": str(self.home)},
            cwd=self.scratch,
            stdout=subprocess.DEVNULL,
            check=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--videos", type=int, nargs="+", default=[100, 1000])
    parser.add_argument("--steps", nargs="+", choices=STEPS, default=STEPS)
    parser.add_argument("--home", type=Path)
    options = parser.parse_args()
    with scratch_graph(options.home) as (graph, server), tempfile.TemporaryDirectory() as scratch:
        archive = Archive(graph, server, Path(scratch))
        for videos in options.videos:
            for step in options.steps:
                costs = {
                    name: round(value, 3) for name, value in archive.measure(step, videos)._asdict().items()
                }
                print(json.dumps({"step": step, **costs, **archive.count()}), flush=True)


if __name__ == "__main__":
    main()
