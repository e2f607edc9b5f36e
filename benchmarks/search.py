"""How long `search` takes on an archive, and how many of the truly nearest objects the index finds.

    AFFKG_HOME=EMPTY_FOLDER python -m benchmarks.search [--videos 10000] [--runs 40]

The first run fills the workspace with only the nodes that a search touches: videos, their objects, and steps.
An object's vector is made from the text vectors of a category and a colour, and noise, so it is no picture's.
Times are those of `KnowledgeBase.search` on an open connection. The exit status is 1 past the target.
"""

import argparse
import sys
import time
from collections.abc import Callable

import numpy as np
import psutil

import affkg
from affkg.attributes import COLOURS
from affkg.categories import default_vocabulary, shipped_vectors
from affkg.cli.output import print_rows
from affkg.kg.search.ranking import FURTHER_BY_LOOKS
from benchmarks.questions import ONE_MS

OBJECTS_A_VIDEO, CATEGORIES = 3, 100
_VERBS = ("pick", "place", "pour", "stir", "put-in", "push")
_BATCH, _WARM_UP = 200, 5
_PROPOSE = """
CALL db.index.vector.queryNodes('affkg_image_embeddings', $count, $vector) YIELD node RETURN node.id AS id
"""
_CREATE = """
UNWIND $videos AS row
CREATE (video:Affkg:Video {id: row.id, name: 'take-' + row.id, task: row.task, fps: 10.0})
FOREACH (thing IN row.objects |
  CREATE (video)-[:HAS_ENTITY]->(entity:Affkg:Entity {kind: 'object', first_frame: 0, last_frame: 99})
  SET entity += thing
  FOREACH (index IN [0, 1] |
    CREATE (video)-[:HAS_STEP]->(:Affkg:Step {id: 'step:' + thing.id + index, index: index,
      verb: row.verbs[index], start_s: 2.0 * index, end_s: 2.0 * index + 1})-[:ACTS_ON]->(entity)))
"""


def generated_objects(count: int) -> tuple[list[str], np.ndarray]:
    """Return so many objects' categories and unit vectors. Like pictures', those lie apart from texts'."""
    random, vectors = np.random.default_rng(0), shipped_vectors()
    texts = np.array(list(vectors.values()), np.float32)
    centre, apart = texts.mean(axis=0), np.linalg.eigh(texts.T @ texts)[1][:, 0]
    names = np.array(default_vocabulary().names[1 : CATEGORIES + 1])
    colours = np.array(
        [vectors[next(p for p in vectors if p.startswith(c[:3]) and "object" in p)] for c in COLOURS]
    )
    chosen = random.integers(len(names), size=count)
    rows = np.array([vectors[name] for name in names])[chosen] + random.choice(colours, count) - 2 * centre
    rows = 0.5 * rows + apart + 0.015 * random.standard_normal(rows.shape, np.float32)
    return names[chosen].tolist(), rows / np.linalg.norm(rows, axis=1, keepdims=True)


def _object_id(number: int) -> str:
    return f"{number // OBJECTS_A_VIDEO}/object-{number % OBJECTS_A_VIDEO}"


def fill(kb: affkg.KnowledgeBase, categories: list[str], vectors: np.ndarray) -> None:
    """Store the objects, a few to a video."""
    with kb.graph.writing():  # It makes the indexes.
        pass
    count = len(categories) // OBJECTS_A_VIDEO
    for first in range(0, count, _BATCH):
        videos = [
            {
                "id": str(video),
                "task": f"put the {categories[video]} away",
                "verbs": [_VERBS[video % 2], _VERBS[video % len(_VERBS)]],
                "objects": [
                    {
                        "id": _object_id(at),
                        "name": _object_id(at).partition("/")[2],
                        "category": categories[at],
                    }
                    | {"image_embedding": vectors[at].astype(float).round(4).tolist()}
                    for at in range(video * OBJECTS_A_VIDEO, (video + 1) * OBJECTS_A_VIDEO)
                ],
            }
            for video in range(first, min(first + _BATCH, count))
        ]
        kb.cypher(_CREATE, write=True, videos=videos)


def _milliseconds(search: Callable[[str], object], texts: list[str]) -> dict[str, float]:
    """Return the times by the clock, and the mean CPU time of this process and of the server."""
    server = psutil.Process(affkg.LocalServer().status().pid)
    spent, own, served = [], time.process_time(), sum(server.cpu_times()[:2])
    for text in texts:
        start = time.perf_counter()
        search(text)
        spent.append(1000 * (time.perf_counter() - start))
    cpu = {"own_cpu_ms": time.process_time() - own, "server_cpu_ms": sum(server.cpu_times()[:2]) - served}
    return {name: round(1000 * total / len(texts), 1) for name, total in cpu.items()} | dict(
        zip(("least_ms", "median_ms", "p95_ms"), np.percentile(spent, [0, 50, 95]).round(1), strict=True)
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--videos", type=int, default=10_000)
    parser.add_argument("--runs", type=int, default=40)
    arguments = parser.parse_args()
    categories, vectors = generated_objects(arguments.videos * OBJECTS_A_VIDEO)
    nouns = list(dict.fromkeys(categories))[: arguments.runs]
    phrases = [f"{COLOURS[at % len(COLOURS)]} {noun} being picked" for at, noun in enumerate(nouns)]
    with affkg.connect() as kb:
        if not kb.cypher("MATCH (video:Video) RETURN video.id LIMIT 1"):
            fill(kb, categories, vectors)
        for text in ["loads the text tower", *nouns * _WARM_UP]:
            kb.search(text)
        cases = {
            "a word of the vocabulary": _milliseconds(kb.search, nouns),
            "new words": _milliseconds(kb.search, phrases),
            "the same words again": _milliseconds(kb.search, phrases),
            "again, in one video": _milliseconds(lambda text: kb.search(text, video="7"), phrases),
        }
        found = []
        for noun in nouns:
            nearest = np.argsort(-(vectors @ shipped_vectors()[noun].astype(np.float32)))[:10]
            given = {
                row["id"]
                for row in kb.cypher(
                    _PROPOSE, count=10 + FURTHER_BY_LOOKS, vector=shipped_vectors()[noun].tolist()
                )
            }
            found += [_object_id(at) in given for at in nearest.tolist()]
    print_rows([{"search": name} | times for name, times in cases.items()])
    print(f"Of the 10 nearest objects, {np.mean(found):.0%} are proposed by the index.")
    return int(any(times["median_ms"] > ONE_MS for times in cases.values()))


if __name__ == "__main__":
    sys.exit(main())
