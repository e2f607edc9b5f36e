"""Clusters on CAD-120's real box tracks (Koppula et al.), against the relations that Zhuo et al. labelled.

    python -m benchmarks.cad120_clusters ../shared/data/cad120/annotations.tar.gz --subjects 4 5

The input is the boxes, and which of them are hands and heads. Relation labels are used only to score.
"""

import argparse
import json
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from affkg.activity import Activity
from affkg.cli.output import print_rows, say
from affkg.ingest.relations.pairs import from_boxes
from affkg.kg.evaluate.labels import Label
from benchmarks.clusters import table
from benchmarks.tars import CAD120_VIDEOS, members
from simulator.script import run

_MEANINGS = {
    ("hand", "holding"): ("", "holdable"),
    ("head", "contacting"): ("", "head-contact"),
    ("microwave", "containing"): ("can-contain", "containable"),
}
"""The affordances of a relation's first and second entity."""


def _class(entity: str) -> str:
    return entity.rpartition("_")[0]


def activity(video: str, locations: list[dict[str, Any]]) -> Activity:
    """Return what follows from the boxes alone."""
    entities = [
        {
            "id": location["obj_id"],
            "kind": _class(location["obj_id"])
            if _class(location["obj_id"]) in ("hand", "head")
            else "object",
            "track": [
                (at, x, y, x + w, y + h) for at, (x, y, w, h) in enumerate(location["loc_list"]) if w > 0 < h
            ],
        }
        for location in locations
    ]
    size = {"frames": len(locations[0]["loc_list"]), "fps": 30, "width": 640, "height": 480}
    content = {"video": {"name": video, **size}, "entities": entities, "episodes": []}
    return from_boxes(Activity.model_validate(content))


def labels(video: str, relations: list[dict[str, Any]]) -> Iterator[Label]:
    """Yield a label for each run of holding, containing or head contact."""
    for relation in relations:
        pair, start = relation["obj_ids"], 0
        for name, frames in groupby(relation["rel_list"]):
            stop = start + len(list(frames))
            for side, affordance in enumerate(_MEANINGS.get((_class(pair[0]), name), ())):
                if affordance:
                    yield Label(video, pair[side], affordance, pair[1 - side], start, stop - 1)
            start = stop


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.cad120_clusters", description=__doc__)
    parser.add_argument("archive", type=Path, help="a tar file that holds the folder cad120-evar")
    parser.add_argument("--subjects", nargs="+", choices=list("1345"), default=list("1345"))
    args = parser.parse_args()
    annotations = (json.load(file) for _, file in members(args.archive, CAD120_VIDEOS))
    videos = [video for video in annotations if video["person_id"][-1] in args.subjects]
    videos.sort(key=lambda video: video["video_id"])
    truth = [label for video in videos for label in labels(video["video_id"], video["relations"])]
    say(f"{len(videos)} videos")
    print_rows(table([activity(video["video_id"], video["locations"]) for video in videos], truth))


if __name__ == "__main__":
    run(main)
