"""The paper's relations: their speed, and their agreement with real labels.

python -m benchmarks.relations [--truth ../shared/data/cad120/annotations.tar.gz] [--clips CLIP...]
"""

import argparse
import csv
import io
import time
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter1d

from affkg.activity import Activity, Entity, Video
from affkg.cli.output import print_rows, say
from affkg.ingest.options import ExtractOptions
from affkg.ingest.recordings import ReadOptions
from affkg.ingest.relations.pairs import EntitySamples, box_episodes
from affkg.ingest.relations.rcc import RCC5, rcc5
from affkg.ingest.timeline import FrameClock, Timeline
from affkg.kg import spatial
from affkg.kg.graphlets import graphlets
from benchmarks.rivals import each_relations
from benchmarks.scoring import Score, Truth, score
from benchmarks.tars import members
from simulator.script import run

_FPS = 30
_AS_DISR = {"PP": "Conti", "PPi": "Cont", "On": "Supi", "Oni": "Sup"}
"""What RCC5 with On is taken to claim, when it is scored against support and containment."""


def wandering(count: int, frames: int, jitter: float) -> list[EntitySamples]:
    """Return two hands and other boxes that never rest, with `jitter` pixels of noise on each side."""
    random = np.random.default_rng(0)
    paths = gaussian_filter1d(random.normal(size=(count, frames, 2)), _FPS, axis=1)
    centres, halves = [320, 240] + paths / paths.std() * [130, 100], random.uniform(15, 70, (count, 1, 2))
    boxes = np.dstack([centres - halves, centres + halves]) + random.normal(0, jitter, (count, frames, 4))
    return [
        EntitySamples(str(k), "hand" if k < 2 else "object", np.arange(frames), boxes[k])
        for k in range(count)
    ]


def speed(count: int, frames: int, jitter: float) -> dict[str, object]:
    """Return the least CPU seconds of five runs from boxes to graphlets, with the activity's checks."""
    seen, times = wandering(count, frames, jitter), []
    video = Video(name="wandering", frames=frames, fps=_FPS, width=640, height=480)
    entities = [Entity(id=samples.id, kind=samples.kind, track=[]) for samples in seen]
    for _ in range(5):
        start = time.process_time()
        found = box_episodes(
            Timeline(np.arange(frames), FrameClock(np.arange(frames) * 1e9 / _FPS)), seen, with_on=True
        )
        activity = Activity(video=video, entities=entities, episodes=found)
        middle = time.process_time()
        cut = len(graphlets(activity, spatial.relations(activity)))
        times.append((time.process_time() - start, middle - start))
    total, first = min(times)
    sizes = {"boxes": count, "frames": frames, "jitter_px": jitter, "episodes": len(found), "graphlets": cut}
    return sizes | {"to_episodes_s": round(first, 3), "to_graphlets_s": round(total, 3)}


def agreement(archive: Path) -> Counter[tuple[str, str]]:
    """Count Toumpa's RCC5 label and ours, for each labelled pair of CAD-120 boxes that are both there."""
    counts = Counter[tuple[str, str]]()
    for _, file in members(archive, "cad120-qsr-gt/Subject*"):
        for row in csv.DictReader(io.StringIO(file.read().decode()), delimiter=";"):
            for key in (key for key in row if key.startswith("RCC") and row[key] in RCC5):
                boxes = np.array([[row[f"{side}_{n}"] for side in "XYWH"] for n in key.split("_")[1:]], float)
                boxes[:, 2:] += boxes[:, :2]
                if boxes.any(axis=1).all():
                    counts[row[key], RCC5[rcc5(boxes[0], boxes[1])]] += 1
    return counts


def scores(clips: list[Path]) -> dict[str, Score]:
    """Score each of `--relations` on labelled clips."""
    totals: dict[str, Score] = defaultdict(Score)
    for clip in filter(Path.is_dir, clips):
        truth = Truth.load(clip)
        for name, activity in each_relations(clip, ExtractOptions(ReadOptions(fps=truth.fps))).items():
            claims = [
                episode.model_copy(update={"relation": _AS_DISR.get(episode.relation, episode.relation)})
                for episode in activity.episodes
            ]
            totals[name] += score(activity.model_copy(update={"episodes": claims}), truth)
    return totals


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.relations", description=__doc__)
    parser.add_argument("--truth", type=Path, help="a tar file that holds the folder cad120-qsr-gt")
    parser.add_argument("--clips", type=Path, nargs="+", default=[], help="folders with a truth.json")
    args = parser.parse_args()
    print_rows([speed(12, 5000, 0), speed(12, 5000, 2), speed(12, 50_000, 2)])
    if args.truth:
        counts = agreement(args.truth)
        print_rows([{"truth": true, "ours": ours, "pairs": n} for (true, ours), n in sorted(counts.items())])
        say(f"{sum(counts[name, name] for name in RCC5)} of {counts.total()} agree")
    for name, total in scores(args.clips).items():
        say(f"{name:9}{total}")


if __name__ == "__main__":
    run(main)
