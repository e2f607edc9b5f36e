"""Keeping the best few views of an object while a recording goes by."""

from dataclasses import dataclass

from affkg.ingest.attributes.crops import ObjectCrop
from affkg.ingest.attributes.naming import CONTEXTS
from affkg.ingest.geometry.arrays import Floats
from affkg.ingest.geometry.view import View

MIN_SCORE_GAIN = 1.1
"""How much better a later view must be. Objects then share frames, and fewer are decoded again."""
VIEW_GAP_NS = 10**9
"""An object's kept views are so far apart, so that they may differ."""


@dataclass(eq=False)
class KeptView:
    """A view of an object, and what the networks have made of it so far."""

    score: float
    crop: ObjectCrop
    view: View
    """Of the crop's window."""
    appearance: dict[str, object] | None = None
    """The entity's fields that `with_appearance` sets."""
    embedding: Floats | None = None


def keep_if_better(kept: list[KeptView], score: float, crop: ObjectCrop, view: View) -> None:
    """Put a view into a list, best first, in place of a clearly worse one: of that moment, or the last."""
    same_moment = [one for one in kept if view.frame.time_ns - one.view.frame.time_ns < VIEW_GAP_NS]
    rivals = same_moment or kept[len(CONTEXTS) - 1 :]
    if all(score > MIN_SCORE_GAIN * one.score for one in rivals):
        kept[:] = [one for one in kept if one not in rivals]
        place = sum(MIN_SCORE_GAIN * one.score >= score for one in kept)
        kept.insert(place, KeptView(score, crop, crop.view_of(view)))
