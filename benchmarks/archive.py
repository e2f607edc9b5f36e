"""Generated activities for a large graph, and what work on it costs."""

import io
import math
import random
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil
from PIL import Image

from affkg.activity import APPEARANCE_LENGTH, PALETTE_LENGTH, Activity
from affkg.attributes import COLOURS, GEOMETRY
from affkg.kg.database.graph import Graph
from affkg.kg.server.local import LocalServer
from affkg.kg.store.graph import connect
from benchmarks.activities import chores

MOVES = 24
"""So many moves make about 100 graphlets."""
STOCK = 2000
"""The lab has so many of each sort of object. The nth is used about 1/n times as often as the first."""
_OPEN = ("bowl", "box")


def generated(seed: int, moves: int = MOVES, things: int = 3, every: int = 100) -> Activity:
    """Return chores with all that an extraction adds, and a box in `every` so many frames."""
    rng = random.Random(seed)
    content = chores(seed, moves, things=things).model_dump()
    content["video"]["digest"] = f"generated-{seed}"
    for entity in content["entities"]:
        x, y = rng.uniform(0, 500), rng.uniform(0, 400)
        entity["track"] = [(at, x, y, x + 60, y + 60) for at in range(0, content["video"]["frames"], every)]
        if entity["kind"] == "object":
            entity |= _sighting(entity["id"], int(STOCK ** rng.random()), rng)
    content["episodes"] += _carrying(content["episodes"])
    _add_metres(content, random.Random(f"metres {seed}"))
    return Activity.model_validate(content)


def _sighting(sort: str, number: int, rng: random.Random) -> dict[str, object]:
    """Return what is measured of one of the lab's objects, which differs a little each time."""
    thing, noise = (
        np.random.default_rng(one.getrandbits(64)) for one in (random.Random(f"{sort}{number}"), rng)
    )
    hollow = sort in _OPEN
    sides = thing.uniform(0.03, 0.4 if hollow else 0.15, 2) * noise.normal(1, 0.01, 2)
    width, length = np.sort(sides).round(3).tolist()
    look = thing.normal(size=APPEARANCE_LENGTH) + noise.normal(0, 0.25, APPEARANCE_LENGTH)
    picture = io.BytesIO()
    Image.fromarray(noise.integers(256, size=(32, 32, 3), dtype=np.uint8)).save(picture, "png")
    measured = {name: float(thing.random()) for name in ("aspect_ratio", "box_height", "height", *GEOMETRY)}
    measured |= {"hollowness": (hollow + thing.random()) / 2, "colour": str(thing.choice(COLOURS[3:]))}
    return {
        "convexity": "concave" if hollow else "convex",
        "size": (length, width, 0.1),
        "opening": (0.9 * length, 0.9 * width) if hollow else None,
        "appearance": (look / np.linalg.norm(look)).round(4).tolist(),
        "palette": thing.dirichlet([0.1] * PALETTE_LENGTH).round(3).tolist(),
        "picture": {"frame": 0, "box": (0, 0, 32, 32), "media_type": "image/png", "data": picture.getvalue()},
        "attributes": {name: {"value": value} for name, value in measured.items()},
    }


def _carrying(episodes: list[dict]) -> list[dict]:
    """Return a motion for each time between two rests of a thing."""
    rests = sorted(
        (rest["object"], rest["start_frame"], rest["end_frame"])
        for rest in episodes
        if rest["calculus"] == "DiSR"
    )
    return [
        {"calculus": "motion", "relation": "carried", "subject": thing, "object": None}
        | {"start_frame": lifted + 1, "end_frame": landed - 1}
        for (thing, _, lifted), (same, landed, _) in pairwise(rests)
        if thing == same
    ]


def _add_metres(content: dict, rng: random.Random) -> None:
    """Give each entity a path with rows through each time that it is carried, and each contact a grip."""
    content["video"]["world_frame"] = "map"
    for entity in content["entities"]:
        frames = {0}
        for episode in content["episodes"]:
            if (episode["relation"], episode["subject"]) == ("carried", entity["id"]):
                frames.update(range(episode["start_frame"], episode["end_frame"] + 1, 2))
        entity["path"] = [(at, rng.random(), rng.random(), rng.random()) for at in sorted(frames)]
        entity["rotations"] = [(at, 0, 0, math.sin(at), math.cos(at)) for at in sorted(frames)]
    for episode in content["episodes"]:
        if episode["relation"] == "C":
            approach = rng.choice([(1, 0, 0), (0, 1, 0), (0, 0, -1)])
            episode["grip"] = {
                "frame": episode["start_frame"],
                "point": (0.5, 0.5, 0.5),
                "approach": approach,
            }


@contextmanager
def scratch_graph(home: Path | None) -> Iterator[tuple[Graph, LocalServer]]:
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
