"""What perception could not make out, in plain sentences."""

from collections.abc import Iterator

import numpy as np

from affkg.ingest.config import CONFIG
from affkg.ingest.geometry.arrays import Floats, Mask
from affkg.ingest.relations.history import History
from affkg.ingest.relations.placement import Placing
from affkg.ingest.stretches import runs

NO_SURFACE = (
    "No table, shelf or floor was made out. If the camera looks down on one, say so with --up camera."
)


def of_hand(name: str, is_laden: Mask, seconds: Floats) -> Iterator[str]:
    """`is_laden` is where something moves with the hand while it touches no object."""
    if when := _longest(is_laden, seconds):
        yield f"{name} seems to hold something {when} that could not be outlined. Point it out with --seed."


def of_object(name: str, history: History, placing: Placing, touched: Floats) -> Iterator[str]:
    """`touched` is the chance that any body part is on the object."""
    unexplained = np.maximum(placing.borne, touched) < 0.5
    if when := _longest(history.seen & unexplained, history.seconds):
        yield f"Nothing was seen to hold or support {name} {when}."
    lost = ~history.known & unexplained & np.maximum.accumulate(touched > 0.5)
    if when := _longest(lost, history.seconds):
        yield f"{name} was lost from sight {when}, after it was handled."


def _longest(frames: Mask, seconds: Floats) -> str | None:
    stretches = [(seconds[run.start], seconds[run.stop - 1]) for run in runs(frames)]
    first, last = max(stretches, key=lambda ends: ends[1] - ends[0], default=(0, 0))
    return f"from {first:.1f} to {last:.1f} s" if last - first > 2 * CONFIG.glimpse_s else None
