"""What motion costs: python -m benchmarks.motion [RECORDING].

First on scripted solids, as the recording and the number of objects grow. Then as a share of an extraction.
"""

import sys
import time
from collections.abc import Callable
from functools import partial

import numpy as np

from affkg.cli.output import print_rows, say
from affkg.ingest.motion import MotionExtractor
from affkg.ingest.pipeline import extract
from benchmarks.timing import cpu_ms, metering
from simulator import puppets


def timed(job: Callable[[], object]) -> tuple[float, float]:
    """Return the CPU seconds of a job, and those of them that `MotionExtractor` took."""
    with metering(MotionExtractor, time.thread_time) as spent:
        (whole,) = cpu_ms(job, 1)
    return whole / 1000, sum(spent)


def tidying(objects: int, frames: int) -> object:
    """A hand lifts the objects in turn, for three seconds each, and puts them back."""
    homes = np.c_[
        np.arange(objects) % 10 * 0.1 - 0.45, np.arange(objects) // 10 * 0.1, np.full(objects, 0.025)
    ]
    rows = np.zeros((objects, frames, 4))
    rows[..., :3] = homes[:, None]
    hand, relations, since = np.zeros((frames, 4)), [], [0] * objects
    arc = np.sin(np.linspace(0, np.pi, 20))[:, None] * (0.1, 0, 0.15, 0)
    for turn, start in enumerate(range(0, frames - 29, 30)):
        n = turn % objects
        rows[n, start + 5 : start + 25] += arc
        hand[start : start + 30] = rows[n, start : start + 30] + (0, 0.06, 0, 0)
        relations += [("hand", "C", f"thing-{n}", start + 2, start + 27)]
        relations += [("table", "Sup", f"thing-{n}", since[n], start + 5)]
        since[n] = start + 24
    relations += [("table", "Sup", f"thing-{n}", first, frames - 1) for n, first in enumerate(since)]
    things = {f"thing-{n}": (puppets.BLOCK, path) for n, path in enumerate(rows)}
    return puppets.play(puppets.PuppetScript(things, relations, hand=hand))


def main() -> None:
    tidying(2, 60)  # loads the compiled loops
    rows = []
    for objects, frames in (5, 600), (5, 6000), (50, 600), (50, 6000):
        _, seconds = timed(partial(tidying, objects, frames))
        rows.append({"objects": objects, "analysed_frames": frames, "ms_a_frame": 1000 * seconds / frames})
    print_rows(rows)
    for recording in sys.argv[1:]:
        whole, seconds = timed(partial(extract, recording))
        say(f"{recording}: {seconds:.3f} of {whole:.1f} CPU seconds, {seconds / whole:.1%}")


if __name__ == "__main__":
    main()
