"""What naming adds to an extraction, and how right its answers are on real tabletops.

    python -m benchmarks.naming cost RECORDING [--fps 10]
    python -m benchmarks.naming accuracy TABLETOPS

`cost` extracts once, and counts loading SigLIP 2 and every view as naming. It leaves out the start of Python
and the storing, so the share of an ingest is less. The exit status is 1 past the target.
"""

import argparse
import sys
import time
from collections import defaultdict
from pathlib import Path
from unittest.mock import patch

import numpy as np

import affkg
from affkg.categories import MIN_CONFIDENCE, attribute_vocabulary, default_vocabulary
from affkg.cli.output import print_rows
from affkg.ingest import attributes
from affkg.kg.predict.scores import calibration_error
from benchmarks.attribute_objects import real

MOST_ADDED = 0.15
_RIGHT = dict.fromkeys(["muesli", "cereal", "red box", "tea", "yellow box"], ("box", "carton")) | {
    "grey box": ("box", "block"),
    "crisps": ("can", "tube"),
    "biscuits": ("can", "box", "container"),
    "flowered tin": ("can", "jar", "container"),
    "dark tin": ("can", "jar", "container"),
    "pot": ("pot", "container", "cup", "bowl"),
    "bowl": ("bowl",),
    "printed mug": ("mug", "cup"),
    "plain mug": ("mug", "cup"),
}
"""Model-labelled: the categories that fit each object of the tabletops."""


def cost(recording: Path, fps: float | None) -> int:
    """Print the seconds of naming beside those of the rest, by the clock and in CPU time."""
    spent, embed = [], attributes.embed_object

    def now() -> np.ndarray:
        return np.array([time.perf_counter(), time.process_time()])

    def timed(*arguments: object) -> object:
        start, vector = now(), embed(*arguments)
        spent.append(now() - start)
        return vector

    with patch.object(attributes, "embed_object", timed):
        start = now()
        affkg.extract(recording, affkg.ExtractOptions(affkg.ReadOptions(fps=fps)))
        naming = np.sum([np.zeros(2), *spent], axis=0)
        rest = now() - start - naming
    print_rows(
        [
            {"time": kind, "views": len(spent), "naming_s": own, "rest_s": other, "added": own / other}
            for kind, own, other in zip(("wall", "CPU"), naming, rest, strict=True)
        ]
    )
    return int(naming[0] > MOST_ADDED * rest[0])


def accuracy(folder: Path) -> int:
    """Print how many single views get an answer, how many of those are right, and the calibration error."""
    judged = defaultdict(list)
    for one in real(folder):
        embedding, size = one.entity.image_embedding, one.entity.size
        found = default_vocabulary().likeliest(embedding, size and max(size))
        judged["category"].append((found.confidence, found.value in _RIGHT[one.name]))
        for name, truth in (("material", one.material), ("shape", one.shape)):
            found = attribute_vocabulary(name).likeliest(embedding)
            judged[name] += [(found.confidence, found.value == truth)] if truth else []
    rows = []
    for name, pairs in judged.items():
        confidence, right = map(np.array, zip(*pairs, strict=True))
        sure = confidence >= MIN_CONFIDENCE
        rows.append(
            {"what": name, "views": len(pairs), "answered": int(sure.sum()), "right": int(right[sure].sum())}
            | {
                "confidence": confidence[sure].mean(),
                "calibration_error": calibration_error(confidence, right),
            }
        )
    print_rows(rows)
    return 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=["cost", "accuracy"])
    parser.add_argument("path", type=Path)
    parser.add_argument("--fps", type=float)
    arguments = parser.parse_args()
    return cost(arguments.path, arguments.fps) if arguments.what == "cost" else accuracy(arguments.path)


if __name__ == "__main__":
    sys.exit(main())
