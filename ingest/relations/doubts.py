"""What perception could not make out, in plain sentences."""

from collections.abc import Iterator

import numpy as np

from affkg.ingest.geometry.arrays import Floats, Mask
from affkg.ingest.relations.history import ObjectHistory
from affkg.ingest.relations.support import Support
from affkg.ingest.runs import runs
from affkg.ingest.timeline import Timeline

NO_SURFACE = (
    "No table, shelf or floor was made out. If the camera looks down on one, say so with --up camera."
)
_MIN_DOUBT_S = 1.0
"""What is unexplained for no longer is the usual moment of a grasp, and not worth a user's look."""


def of_hand(name: str, is_loaded: Mask, timeline: Timeline) -> Iterator[str]:
    """Yield the doubts about a hand. `is_loaded` has the samples in which it carries what is no entity."""
    if when := _longest(is_loaded, timeline):
        yield f"{name} seems to hold something {when} that could not be outlined. Point it out with --seed."


def of_object(name: str, history: ObjectHistory, support: Support, touched: Floats) -> Iterator[str]:
    """Yield the doubts about an object. `touched` is the (rows,) probability that a body part is on it."""
    unexplained = np.maximum(support.borne, touched) < 0.5
    if when := _longest(history.seen & unexplained, history.timeline):
        yield f"Nothing was seen to hold or support {name} {when}."
    lost = ~history.known & unexplained & np.maximum.accumulate(touched > 0.5)
    if when := _longest(lost, history.timeline):
        yield f"{name} was lost from sight {when}, after it was handled."


def _longest(samples: Mask, timeline: Timeline) -> str | None:
    """Return the times of the longest run of some samples, in words, or None if it is brief."""
    seconds = timeline.seconds
    intervals = [(seconds[run.start], seconds[run.stop - 1]) for run in runs(samples, timeline.segments)]
    first, last = max(intervals, key=lambda ends: ends[1] - ends[0], default=(0, 0))
    return f"from {first:.1f} to {last:.1f} s" if last - first > _MIN_DOUBT_S else None
