"""Clusters on simulated videos, from pixels, against the simulator's truth.

python -m benchmarks.simulated --seeds 200 201 --keep clips
python -m benchmarks.simulated_clusters clips
"""

import argparse
from collections.abc import Iterator
from itertools import product
from pathlib import Path

from affkg.activity import Activity
from affkg.cli.output import print_rows, say
from affkg.kg.evaluate.labels import Label
from benchmarks.clusters import table
from benchmarks.scoring import Truth, match
from simulator.script import run

_MEANINGS = {
    "supports": ("can-support", "supportable"),
    "contains": ("can-contain", "containable"),
    "touches": ("", "touched"),
}
"""The classes of a fact's subject and of its object. The truth does not tell holding from touching."""


def labels(activity: Activity, truth: Truth) -> Iterator[Label]:
    """Yield the true facts, about the entities that perception found for them."""
    names = match(activity, truth)
    for fact in truth.facts:
        ends = ([id_ for id_ in names if names[id_] == name] for name in (fact.subject, fact.object))
        for pair, frames in product(product(*ends), fact.holds):
            for side, affordance in enumerate(_MEANINGS[fact.relation]):
                if affordance:
                    yield Label(activity.video.name, pair[side], affordance, pair[1 - side], *frames)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.simulated_clusters", description=__doc__)
    parser.add_argument("folder", type=Path, help="what benchmarks.simulated kept")
    found = {path: Activity.load(path) for path in sorted(parser.parse_args().folder.glob("*.json"))}
    truth = [label for path, own in found.items() for label in labels(own, Truth.load(path.with_suffix("")))]
    say(f"{len(found)} simulated videos")
    print_rows(table(list(found.values()), truth))


if __name__ == "__main__":
    run(main)
