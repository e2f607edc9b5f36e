"""Generated activities for a large graph, and what work on it costs."""

import random
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import psutil

from affkg.activity import Activity
from affkg.kg.server.local import LocalServer
from affkg.kg.store.graph import Graph, connect
from tests.kg.activities import chores

MOVES = 24
"""So many moves make about 100 graphlets."""
_OPEN = ("bowl", "box")


def generated(seed: int, moves: int = MOVES, things: int = 3, every: int = 100) -> Activity:
    """Return chores among things that have sizes, and a box in `every` so many frames."""
    rng = random.Random(seed)
    content = chores(seed, moves, things=things).model_dump()
    content["video"]["digest"] = f"generated-{seed}"
    for entity in content["entities"]:
        x, y = rng.uniform(0, 500), rng.uniform(0, 400)
        entity["track"] = [(at, x, y, x + 60, y + 60) for at in range(0, content["video"]["frames"], every)]
        if entity["kind"] == "object":
            hollow = entity["id"] in _OPEN
            width, length = sorted(rng.uniform(0.03, 0.4 if hollow else 0.15) for _ in range(2))
            entity |= {"convexity": "concave" if hollow else "convex", "size": (length, width, 0.1)}
            entity |= {"opening": (0.9 * length, 0.9 * width)} if hollow else {}
    return Activity.model_validate(content)


@contextmanager
def own_graph(home: Path | None) -> Iterator[tuple[Graph, LocalServer]]:
    """Yield the graph and the server of `home`, or of a scratch folder that goes afterwards."""
    with tempfile.TemporaryDirectory() as scratch:
        server = LocalServer(home or Path(scratch))
        try:
            with connect(server.home.parent) as graph:
                yield graph, server
        finally:
            if not home:
                server.stop()


class Cost(NamedTuple):
    """Seconds on the clock, and of processor time in affkg and Neo4j together."""

    wall_s: float
    cpu_s: float


def cost(work: Callable[[], object], server: int, times: int = 1) -> Cost:
    """Return what `work` costs, divided by the `times` that it does a thing. `server` is a process id."""

    def cpu() -> float:
        return sum(psutil.Process().cpu_times()[:4]) + sum(psutil.Process(server).cpu_times()[:2])

    start, used = time.perf_counter(), cpu()
    work()
    return Cost((time.perf_counter() - start) / times, (cpu() - used) / times)
