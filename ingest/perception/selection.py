"""Which of SAM's overlapping masks are whole objects."""

from dataclasses import dataclass, replace
from functools import cached_property, reduce

import numpy as np

from affkg.ingest.config import CONFIG
from affkg.ingest.geometry.arrays import Mask
from affkg.ingest.geometry.regions import area_px, grown, share
from affkg.ingest.networks.sam import Prediction


@dataclass(frozen=True, eq=False)
class Candidate:
    """One of SAM's masks that may be an object."""

    prediction: Prediction
    mask: Mask
    score: float
    """SAM's quality times the share of the outline at which the object ends."""
    likeness: float
    """How well a single point brings out the same mask. A box makes SAM outline even two things as one."""
    stands: bool
    """Whether it is on a surface, or on something that is."""
    is_lump: bool
    """Whether it is a convex solid, as opposed to a sheet, a hollow or a branching shape."""
    is_hollow: bool
    has_foot: bool
    """Whether it meets a surface itself."""
    is_held: bool
    is_ground: bool
    """Whether much of it is level with a surface, as a shadow or a reflection is."""
    is_separate: bool = False
    """Whether it was told from something that it lies in or on."""
    mover: Candidate | None = None
    """A piece of it that seems to move while the rest stays."""

    @property
    def is_freestanding(self) -> bool:
        """Whether it could be all of an object. What shows beyond a hand is often only the end of one."""
        return self.is_distinct if self.is_held else self.has_foot or (self.stands and self.is_lump)

    @property
    def is_distinct(self) -> bool:
        """Whether it is beyond doubt one whole object."""
        return self.has_foot and min(self.score, self.likeness) > CONFIG.distinct_score

    def piece(self, prediction: Prediction) -> Candidate:
        """Return one of the objects that it turns out to be a stack of."""
        mask = prediction.mask(self.mask.shape)
        return replace(self, prediction=prediction, mask=mask, mover=None, is_separate=True)

    def without(self, other: Mask) -> Candidate:
        """Return what is left of it beside another mask."""
        if not (other & self.mask).any():
            return self
        prediction = self.prediction.within(~other)
        return replace(self, prediction=prediction, mask=prediction.mask(other.shape))

    @cached_property
    def area(self) -> int:
        return area_px(self.mask)


def wholes(candidates: list[Candidate], known: Mask, feet: Mask, mobile: Mask) -> list[Candidate]:
    """Return the objects. `feet` are the pixels at which something meets a surface."""
    kept: list[Candidate] = []
    for own in sorted(
        candidates, key=lambda own: -own.score * (own.area * own.likeness) ** CONFIG.area_exponent
    ):
        taken = np.any([known, *(other.mask for other in kept)], axis=0)
        is_slight = own.score < CONFIG.min_neighbour_score or own.area < 3 * CONFIG.min_object_px
        is_scrap = is_slight and (grown(own.mask, 2) & taken).any()
        if (
            not is_scrap
            and max(share(taken, own.mask), *(share(own.mask, other.mask) for other in kept), 0) < 0.7
        ):
            kept.append(own)
    for union in sorted(candidates, key=lambda own: own.area):
        inner = sorted((own for own in kept if share(union.mask, own.mask) > 0.8), key=lambda own: -own.area)
        if union.score > CONFIG.min_neighbour_score and len(inner) > 1 and union not in inner:
            # What has no foot of its own is a handle or a lid of the largest.
            rest = union.mask & ~grown(inner[0].mask, 2)
            is_slight = area_px(rest) < inner[0].area / 2 or union.likeness > 0.5
            if is_slight and area_px(rest & feet) <= area_px(inner[0].mask & feet) / 4:
                kept = [own for own in kept if own not in inner] + [union]
    for own in sorted(candidates, key=lambda own: -own.area):
        around = [other for other in kept if share(other.mask, own.mask) > 0.3]
        if len(around) == 1 and _lies_in(own, around[0]):
            kept.append(replace(own, is_separate=True))
    kept.sort(key=lambda own: -own.area)
    carved = [
        reduce(Candidate.without, (smaller.mask for smaller in kept[place + 1 :]), own)
        for place, own in enumerate(kept)
    ]
    return [replace(own, mover=_mover(own, candidates, mobile)) for own in carved if own.area]


def _lies_in(own: Candidate, other: Candidate) -> bool:
    is_likely = own.score * own.likeness**CONFIG.area_exponent > CONFIG.min_neighbour_score
    is_clear = own.is_lump and (is_likely or own.score > CONFIG.distinct_score)
    return is_clear and other.is_hollow and share(other.mask, grown(own.mask, 3) & ~own.mask) > CONFIG.most


def _mover(whole: Candidate, candidates: list[Candidate], mobile: Mask) -> Candidate | None:
    pieces = [
        own
        for own in candidates
        if whole.area / 20 < own.area < 0.8 * whole.area
        and share(whole.mask, own.mask) > 0.7
        and share(mobile, own.mask) > 0.25 + share(mobile, whole.mask & ~own.mask)
    ]
    return max(
        pieces,
        key=lambda own: own.score * area_px(own.mask & mobile) * own.area**CONFIG.area_exponent,
        default=None,
    )
