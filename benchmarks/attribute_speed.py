"""What attributes cost, and how many objects a still gives: python -m benchmarks.attribute_speed CLIP DIR."""

import argparse
import time
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

from affkg.cli.output import say
from affkg.ingest.attributes import AttributeExtractor
from affkg.ingest.attributes.photo import read_photo
from affkg.ingest.attributes.segmentation import PhotoSegmenter
from affkg.ingest.attributes.still import read_still
from affkg.ingest.geometry.regions import bounding_box
from affkg.ingest.networks import shared_networks
from affkg.ingest.pipeline import extract
from benchmarks.attribute_objects import real_frames, tabletop
from benchmarks.timing import metering
from simulator.script import run


def share_of_extraction(clip: Path) -> None:
    """Time one extraction in this fresh process, so that loading the networks counts."""
    with metering(AttributeExtractor, time.process_time) as spent:
        extract(clip)
    whole, attributes_s = time.process_time(), sum(spent)
    added = attributes_s / (whole - attributes_s)
    say(f"{clip.name}: attributes are {attributes_s:.2f} of {whole:.2f} CPU seconds, and add {added:.1%}")


def stills() -> None:
    """Time simulated pictures of five objects, with the networks loaded."""
    costs: dict[str, list[tuple[float, float]]] = {}
    for table in map(tabletop, range(4)):
        boxes = [bounding_box(table.labels == label) for label in range(1, 6)]
        depth = {"depth": table.depth, "intrinsics": table.intrinsics}
        ways: dict[str, dict[str, Any]] = {"colour": {}, "colour, boxes": {"boxes": boxes}}
        for name, given in (ways | {"depth": depth, "depth, boxes": depth | {"boxes": boxes}}).items():
            cpu, wall = time.process_time(), time.perf_counter()
            read_still(table.color, **given)
            costs.setdefault(name, []).append((time.process_time() - cpu, time.perf_counter() - wall))
    for name, timings in costs.items():
        cpu, wall = map(median, zip(*timings[1:], strict=True))
        say(f"Five objects from {name}: {cpu:.2f} CPU seconds, {wall:.2f} s")


def found_by_colour(folder: Path) -> None:
    """Count the labelled objects of real tabletops that are found without depth."""
    hits, reported = [], 0
    for file, _, labels in real_frames(folder):
        masks = PhotoSegmenter(read_photo(file).color, shared_networks()).objects()
        reported += len(masks)
        for true in (labels == label for label in np.unique(labels) if label):
            hits.append(any(2 * np.sum(mask & true) >= 0.75 * (mask.sum() + true.sum()) for mask in masks))
    say(f"Without depth: {sum(hits)} of {len(hits)} objects at F >= 0.75, among {reported} reported")


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks.attribute_speed", description=__doc__)
    parser.add_argument("clip", type=Path, metavar="CLIP", help="a recording")
    parser.add_argument("folder", type=Path, nargs="?", metavar="DIR", help="the real tabletops")
    arguments = parser.parse_args()
    share_of_extraction(arguments.clip)
    stills()
    if arguments.folder:
        found_by_colour(arguments.folder)
    return 0


if __name__ == "__main__":
    run(main)
