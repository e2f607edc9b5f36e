"""Real things, each source left out in turn: python -m benchmarks.real_prediction DATA --keep DIR.

The model learns from what the other sources' clips show, with no labels. DIR keeps the measurements, and the
clips' activities as CLIP.json.
"""

import argparse
import random
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import fmean

import numpy as np
from sklearn.metrics import average_precision_score, roc_auc_score

from affkg import ExtractOptions, ReadOptions, extract
from affkg.activity import Activity
from affkg.cli.output import print_rows, say
from affkg.ingest.attributes.still import read_still
from affkg.kg.ids import entity_id
from affkg.kg.predict.answers import entity_evidence
from affkg.kg.predict.examples import Floats
from affkg.kg.predict.job import examples_of
from affkg.kg.predict.joint import JointModel
from affkg.kg.predict.stored import StoredObject, read_objects
from affkg.kg.predict.training import TooLittleError, train
from affkg.kg.store.videos import store
from benchmarks.archive import scratch_graph
from benchmarks.real_things import AFFORDANCES, SOURCES, affords, pictures
from benchmarks.scoring import Truth
from benchmarks.still_lifes import Sighting, cached, matched
from simulator.script import run

_FEWEST_THINGS = 3
"""An affordance is scored if so many different things have it, and so many lack it."""
_VIDEO_COUNTS = (0, 1, 3, 6, 13)
_INSIDE_SHARE = 0.8
FOUND, BOXED, PART = "found", "boxed", "part"


def measured(data: Path, depth: bool) -> Iterator[Sighting]:
    """Yield each labelled thing as `predict` finds it, or else in its box; and each needless part of one.

    A sighting's `shape` says which of those it is, and its `picture` is the source.
    """
    for picture in pictures(data):
        given = {"depth": picture.depth, "intrinsics": picture.intrinsics} if depth else {}
        read = partial(read_still, picture.color, aligned=True, **given)  # type: ignore[arg-type]
        objects, boxes = read().objects, list(picture.boxes.values())
        found = matched(boxes, objects)
        missed = [box for box, entity in zip(boxes, found, strict=True) if entity is None]
        boxed = iter(matched(missed, read(boxes=missed).objects) if missed else ())
        for thing, entity in zip(picture.boxes, found, strict=True):
            yield Sighting(
                thing, FOUND if entity else BOXED, picture.source, affords(thing), entity or next(boxed)
            )
        for spare in (entity for entity in objects if entity.id not in {one.id for one in found if one}):
            for thing, box in picture.boxes.items():
                if _share_inside(spare.track[0][1:], box) > _INSIDE_SHARE:
                    yield Sighting(thing, PART, picture.source, {}, None)
                    break


def _share_inside(box: tuple[float, ...], other: tuple[float, ...]) -> float:
    common = np.minimum(box[2:], other[2:]) - np.maximum(box[:2], other[:2])
    return float(common.clip(0).prod() / np.subtract(box[2:], box[:2]).prod())


def watched(data: Path, keep: Path) -> dict[str, list[StoredObject]]:
    """Return each clip's objects, with the affordances that the graph finds in it."""
    objects = {}
    with scratch_graph(None) as (graph, _):
        for clip in (clip for clips in SOURCES.values() for clip in clips):
            if not (file := keep / f"{clip}.json").exists():
                folder = data / "clips" / clip
                extract(folder, ExtractOptions(ReadOptions(fps=Truth.load(folder).fps))).save(file)
            video = store(graph, Activity.load(file)).video
            with graph.writing() as tx:
                objects[clip] = read_objects(tx, entity_id(video, ""))
    return objects


def left_out(videos: dict[str, list[StoredObject]], count: int) -> dict[str, JointModel]:
    """Return for each source a model of up to `count` clips from the others."""
    models = {}
    for source in (*SOURCES, "tabletops"):
        others = [clip for clip in videos if clip not in SOURCES.get(source, ())]
        random.Random(source).shuffle(others)
        try:
            model = train(examples_of([one for clip in others[:count] for one in videos[clip]])).model
        except TooLittleError:
            model = None
        models[source] = JointModel(model)
    return models


def probabilities(models: dict[str, JointModel], sightings: list[Sighting], prior: bool = True) -> Floats:
    """Return (sightings, `AFFORDANCES`), with 0 for what a model has never heard of."""
    found = np.zeros((len(sightings), len(AFFORDANCES)))
    for source, model in models.items():
        rows = [row for row, sighting in enumerate(sightings) if sighting.picture == source]
        objects = [entity_evidence(entity) if (entity := sightings[row].entity) else {} for row in rows]
        believed = model.beliefs(objects, model.shares(objects) * prior).probabilities
        for column, name in enumerate(AFFORDANCES):
            found[rows, column] = (
                believed[:, model.affordances.index(name)] if name in model.affordances else 0
            )
    return found


def scores(sightings: list[Sighting], predicted: Floats) -> dict[str, float]:
    """Return the containers' AUC, the mean average precision and base rate, and each average precision."""
    precisions, base_rates, auc = {}, [], 0.0
    for name, column in zip(AFFORDANCES, predicted.T, strict=True):
        rows = [row for row, sighting in enumerate(sightings) if name in sighting.affords]
        truth = [sightings[row].affords[name] for row in rows]
        things = Counter(
            yes for _, yes in {(one.thing, one.affords[name]) for one in sightings if name in one.affords}
        )
        if min(things[True], things[False]) >= _FEWEST_THINGS:
            precisions[name] = float(average_precision_score(truth, column[rows]))
            base_rates.append(fmean(truth))
        if name == "can-contain":
            auc = float(roc_auc_score(truth, column[rows]))
    return {
        "container AUC": auc,
        "mAP": fmean(precisions.values()),
        "base rate": fmean(base_rates),
    } | precisions


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.real_prediction", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of clips/ and tabletops/")
    parser.add_argument("--keep", type=Path, required=True, metavar="DIR")
    args = parser.parse_args()
    args.keep.mkdir(parents=True, exist_ok=True)
    videos = watched(args.data, args.keep)
    curve = {count: left_out(videos, count) for count in _VIDEO_COUNTS}
    for depth, title in ((True, "with-depth"), (False, "without-depth")):
        sightings = cached(args.keep / f"things-{title}.json", partial(measured, args.data, depth))
        say(f"\n{title}: {dict(Counter(sighting.shape for sighting in sightings))}")
        sightings = [sighting for sighting in sightings if sighting.shape != PART]
        rows = {f"up to {count}": probabilities(models, sightings) for count, models in curve.items()}
        rows["all, no prior"] = probabilities(curve[_VIDEO_COUNTS[-1]], sightings, prior=False)
        print_rows([{"videos": name} | scores(sightings, predicted) for name, predicted in rows.items()])


if __name__ == "__main__":
    run(main)
