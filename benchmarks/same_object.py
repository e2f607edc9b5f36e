"""Precision and recall of SAME_AS: python -m benchmarks.same_object ../shared/data --keep DIR.

Each picture counts as a video. Simulated things stand in two rooms each, among others of their sort and
look-alikes that differ only in hue or in size.
"""

import argparse
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression

from affkg.activity import Activity, Video
from affkg.cli.output import print_rows, say
from affkg.kg import ids
from affkg.kg.database.graph import Graph
from affkg.kg.matching import same_as
from affkg.kg.server.local import LocalServer
from affkg.kg.store.graph import connect
from affkg.kg.store.videos import store
from benchmarks import still_lifes
from benchmarks.prediction import real
from benchmarks.still_lifes import Sighting, cached
from simulator.script import run


def pairs(sightings: list[Sighting]) -> Iterator[tuple[bool, float, dict[str, Any], dict[str, Any]]]:
    """Yield, for each two things in different pictures, whether they are one, and what is compared."""
    known = [
        (sighting, dict(sighting.entity))
        for sighting in sightings
        if sighting.entity and sighting.entity.appearance
    ]
    for (one, first), (other, second) in combinations(known, 2):
        if one.picture != other.picture:
            yield (
                one.thing == other.thing,
                float(np.dot(first["appearance"], second["appearance"])),
                first,
                second,
            )


def fit(sightings: list[Sighting]) -> None:
    """Print the weights for `same_as.py`."""
    rows = [(same, same_as.differences(*compared)) for same, *compared in pairs(sightings)]
    same, apart = zip(*(row for row in rows if row[1]), strict=True)
    line = LogisticRegression(alpha=0.01, max_iter=1000).fit(apart, same)
    say(f"_WEIGHTS = {tuple(line.coef_[0].round(1).tolist())}\n_BIAS = {line.intercept_[0]:.1f}")


def linked(graph: Graph, name: str, sightings: list[Sighting]) -> dict[str, object]:
    """Store each picture as a video, and score the pairs that are joined by any path of links."""
    graph.cypher("MATCH (node:Affkg) DETACH DELETE node", write=True)
    pictures: dict[str, list[Sighting]] = defaultdict(list)
    for sighting in sightings:
        pictures[sighting.picture] += [sighting] * bool(sighting.entity)
    things = {}
    for picture, shown in pictures.items():
        video = Video(name=f"{name} {picture}", frames=1, fps=1, width=4096, height=4096)
        stored = store(
            graph, Activity(video=video, entities=[sighting.entity for sighting in shown], episodes=[])
        )
        things |= {
            ids.entity_id(stored.video, sighting.entity.id): sighting.thing
            for sighting in shown
            if sighting.entity
        }
    links = graph.cypher("MATCH (a:Affkg)-[:SAME_AS]->(b) RETURN a.id AS a, b.id AS b")
    joined = graph.cypher(
        "MATCH (a:Affkg)-[:SAME_AS*]-(b) WHERE a.id < b.id RETURN DISTINCT a.id AS a, b.id AS b"
    )
    right_links, right = (
        sum(things[row["a"]] == things[row["b"]] for row in rows) for rows in (links, joined)
    )
    true = sum(a == b for a, b in combinations(things.values(), 2))
    return {"set": name, "sightings": len(things), "things": len(set(things.values()))} | {
        "links": len(links),
        "right": right_links,
        "pairs joined": len(joined),
        "precision": right / len(joined) if joined else None,
        "recall": right / true,
    }


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.same_object", description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", help="the folder of the real clips/ and tabletops/")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep what is measured here, and reuse it")
    parser.add_argument("--stills", type=int, default=1, help="their seed; 0 was used in development")
    parser.add_argument("--fit", action="store_true", help="fit the weights to the still lifes of seed 0")
    args = parser.parse_args()
    seed = 0 if args.fit else args.stills
    with tempfile.TemporaryDirectory() as scratch:
        keep = args.keep or Path(scratch)
        sets = {"simulated": cached(keep / f"still-lifes-{seed}.json", lambda: still_lifes.simulated(seed))}
        if args.fit:
            fit(sets["simulated"])
            return
        if args.data:
            sets["real"] = [sighting for sighting in real(args.data, keep) if sighting.thing != "hidden box"]
        try:
            with connect(Path(scratch) / "home") as graph:
                print_rows([linked(graph, name, sightings) for name, sightings in sets.items()])
        finally:
            LocalServer(Path(scratch) / "home").stop()


if __name__ == "__main__":
    run(main)
