"""The attribute model on things that it never saw.

python -m benchmarks.prediction shapes --keep DIR                 # simulated shapes left out of training
python -m benchmarks.prediction across ../shared/data --keep DIR  # simulated videos, then real pictures
"""

import argparse
import json
import tempfile
import time
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from statistics import fmean

import numpy as np

from affkg.activity import Activity
from affkg.api.prediction import predict
from affkg.cli.output import print_rows, say
from affkg.ingest.attributes.still import read_still
from affkg.ingest.recordings import ReadOptions, open_recording
from affkg.kg.database.graph import Graph
from affkg.kg.predict.answers import entity_evidence
from affkg.kg.predict.examples import AffordanceLabel, Example
from affkg.kg.predict.job import train_graph
from affkg.kg.predict.options import LIKELY, METHODS, TrainOptions
from affkg.kg.predict.scores import PredictionScore, calibration_error
from affkg.kg.predict.training import train
from affkg.kg.store.videos import store
from benchmarks import still_lifes, takes
from benchmarks.archive import scratch_graph
from benchmarks.still_lifes import SHAPES, Sighting, cached, matched
from simulator.script import run

_FLAT = ("appearance", "colour", "aspect_ratio", "box_height")
_CLIPS = {"bin": ("bin", "toy"), "pour": ("mug", "bowl"), "roll": ("roll",)}


def shapes(sightings: list[Sighting], method: str) -> dict[str, object]:
    """Leave each family of shapes out in turn. A thing that was not found is predicted to afford nothing."""
    names = sorted(sightings[0].affords)
    truth = np.array([[sighting.affords[name] for name in names] for sighting in sightings])
    whole, flat = np.zeros(truth.shape), np.zeros(truth.shape)
    found = {
        row: entity_evidence(sighting.entity) for row, sighting in enumerate(sightings) if sighting.entity
    }
    for shape in SHAPES:
        held = [row for row in found if sightings[row].shape == shape]
        examples = [
            Example(
                found[row],
                {
                    name: AffordanceLabel.YES if yes else AffordanceLabel.NO
                    for name, yes in sightings[row].affords.items()
                },
                sightings[row].thing,
            )
            for row in found
            if row not in held
        ]
        model = train(examples, TrainOptions(method)).model
        whole[held] = model.probabilities([found[row] for row in held])
        flat[held] = model.probabilities([{name: found[row].get(name) for name in _FLAT} for row in held])
    answers = np.where(truth, AffordanceLabel.YES, AffordanceLabel.NO)
    each, each_flat = (
        {
            name: PredictionScore.of(name, probabilities[:, n], answers[:, n]).f1
            for n, name in enumerate(names)
        }
        for probabilities in (whole, flat)
    )
    return {"method": method, **each} | {
        "macro F1": fmean(each.values()),
        "calibration error": calibration_error(whole, truth),
        "no depth: F1": fmean(each_flat.values()),
        "no depth: error": calibration_error(flat, truth),
    }


def clips(folder: Path, depth: bool) -> Iterator[Sighting]:
    """Yield the labelled things in the first frame of some real clips. Without depth, boxes are given."""
    for clip, names in _CLIPS.items():
        truth = json.loads((folder / clip / "truth.json").read_text(encoding="utf-8"))["objects"]
        recording, boxes = (
            open_recording(folder / clip, ReadOptions(fps=10)),
            [truth[name]["box"] for name in names],
        )
        (frame,), camera = recording.frames([0]), recording.camera
        lens = f"{camera.fx},{camera.fy},{camera.cx},{camera.cy}"
        still = (
            read_still(frame.color, frame.depth, intrinsics=lens)
            if depth
            else read_still(frame.color, boxes=boxes)
        )
        for name, entity in zip(names, matched(boxes, still.objects), strict=True):
            thing = f"{name} of {clip}"
            yield Sighting(thing, thing, clip, {"can-contain": truth[name]["concave"]}, entity)


def real(data: Path, keep: Path, depth: bool = True) -> list[Sighting]:
    """Return the things of the real clips and tabletops."""
    kind = "" if depth else "-flat"
    return cached(keep / f"clips{kind}.json", lambda: clips(data / "clips", depth)) + cached(
        keep / f"tabletops{kind}.json", lambda: still_lifes.tabletops(data / "tabletops", depth)
    )


def speed(graph: Graph, folder: Path) -> Iterator[dict[str, object]]:
    """Time `predict` on a tabletop, as the better of two runs after a first."""
    image, depth = (folder / kind / "learn33.png" for kind in ("rgb", "depth"))
    boxes = [prediction.box for prediction in predict(graph, image, depth).objects]
    for given, with_depth, with_boxes in (
        ("depth", depth, []),
        ("boxes", None, boxes),
        ("neither", None, []),
    ):
        runs = []
        for _ in range(3):
            wall, used = time.perf_counter(), time.process_time()
            found = predict(graph, image, with_depth, boxes=with_boxes).objects
            runs.append((time.perf_counter() - wall, time.process_time() - used))
        wall, used = np.min(runs[1:], axis=0).tolist()
        yield {"given": given, "objects": len(found), "wall s": wall, "CPU s": used}


def across(videos: list[Activity], data: Path, keep: Path, method: str) -> None:
    """Learn from what simulated videos show, with no labels, and predict `can-contain` of real things."""
    with scratch_graph(None) as (graph, _):
        for activity in videos:
            store(graph, activity)
        with graph.writing() as tx:
            trained = train_graph(tx, TrainOptions(method))[0]
        timings = list(speed(graph, data / "tabletops"))
    say(f"Simulated: {len(videos)} videos with {trained.examples} objects. Held out:")
    print_rows([asdict(score) for score in trained.scores])
    say("\nA real picture of five objects, with the models loaded:")
    print_rows(timings)
    for depth in (True, False):
        found: dict[tuple[str, bool], list[float | None]] = {}
        for sighting in real(data, keep, depth):
            probabilities = (
                sighting.entity and trained.model.probabilities([entity_evidence(sighting.entity)])[0]
            )
            probability = (
                None
                if probabilities is None
                else float(probabilities[trained.model.affordances.index("can-contain")])
            )
            sort = (
                sighting.shape.rpartition(" ")[2]
                if sighting.shape.endswith(("box", "tin", "mug"))
                else sighting.shape
            )
            found.setdefault((sort, sighting.affords["can-contain"]), []).append(probability)
        say(f"\nReal, {'as found with depth' if depth else 'in given boxes without depth'}:")
        print_rows(
            [
                {"thing": sort, "open": is_open, "shown": len(probabilities), "found": len(known)}
                | {"can-contain": sum(value >= LIKELY for value in known)}
                | {"least": min(known, default=None), "most": max(known, default=None)}
                for (sort, is_open), probabilities in sorted(found.items(), key=lambda item: not item[0][1])
                for known in [[value for value in probabilities if value is not None]]
            ]
        )


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.prediction", description=__doc__)
    parser.add_argument("test", choices=("shapes", "across"))
    parser.add_argument("data", type=Path, nargs="?", help="for across: the folder of clips/ and tabletops/")
    takes.add_options(parser, "all")
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS[:1])
    parser.add_argument("--stills", type=int, default=1, help="their seed; 0 was used in development")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        keep = args.keep or Path(scratch)
        if args.test == "shapes":
            sightings = cached(
                keep / f"still-lifes-{args.stills}.json", lambda: still_lifes.simulated(args.stills)
            )
            say(f"Simulated: {len(sightings)} views, {sum(not view.entity for view in sightings)} not found")
            print_rows([shapes(sightings, method) for method in args.methods])
        elif not args.data:
            parser.error("across needs the folder of real data")
        else:
            videos = [seen.activity for seen in takes.watch_all(args)]
            for method in args.methods:
                across(videos, args.data, keep, method)


if __name__ == "__main__":
    run(main)
