"""Which of SAM's overlapping masks are whole objects."""

from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import combinations

import numpy as np

from affkg.ingest.config import CONFIG
from affkg.ingest.geometry.arrays import Mask
from affkg.ingest.geometry.regions import area_px, covered_share, dilate
from affkg.ingest.geometry.surfaces import Footprint
from affkg.ingest.geometry.view import View
from affkg.ingest.networks.sam import SamMask

_INNER_SHARE = 0.8
"""A mask lies within another that covers this share of it."""
_AROUND_SHARE = 0.3
"""A container's mask covers this share of its content, or more."""
_PIECE_SHARES = 0.05, 0.8
"""Of a whole's area, for a piece that may move by itself: less is a speck, and more is the whole again."""
_MORE_FOREGROUND = 0.25
"""Such a piece's share of foreground exceeds that of the rest by this."""


@dataclass(frozen=True, eq=False)
class Candidate:
    """One of SAM's masks that may be an object."""

    prediction: SamMask
    mask: Mask
    score: float
    """SAM's quality times the share of the outline at which the object ends."""
    point_agreement: float
    """How well a single point brings out the same mask. A box makes SAM outline even two things as one."""
    stands: bool
    """Whether it is on a surface, or on something that is."""
    is_convex: bool
    """Whether it is a convex solid, as opposed to a sheet, a hollow or a branching shape."""
    is_hollow: bool
    has_foot: bool
    """Whether it meets a surface itself."""
    is_held: bool
    """Whether it is at a hand."""
    is_ground: bool
    """Whether much of it is level with a surface, as a shadow or a reflection is."""
    is_separate: bool = False
    """Whether it was told from something that it lies in or on."""
    moving_piece: Candidate | None = None
    """A piece of it that seems to move while the rest stays."""

    @property
    def is_freestanding(self) -> bool:
        """Whether it could be all of an object. What shows beyond a hand is often only the end of one."""
        return self.is_distinct if self.is_held else self.has_foot or (self.stands and self.is_convex)

    @property
    def is_distinct(self) -> bool:
        """Whether it is beyond doubt one whole object."""
        return self.has_foot and min(self.score, self.point_agreement) > CONFIG.distinct_score

    def piece(self, prediction: SamMask) -> Candidate:
        """Return one of the objects that it turns out to be a stack of."""
        mask = prediction.mask(self.mask.shape)
        return replace(self, prediction=prediction, mask=mask, moving_piece=None, is_separate=True)

    def without(self, other: Mask) -> Candidate:
        """Return what is left of it beside another mask."""
        if not (other & self.mask).any():
            return self
        prediction = self.prediction.within(~other)
        return replace(self, prediction=prediction, mask=prediction.mask(other.shape))

    @cached_property
    def area(self) -> int:
        """In pixels."""
        return area_px(self.mask)


def select_objects(
    candidates: list[Candidate], view: View, known: Mask, feet: Mask, foreground: Mask
) -> list[Candidate]:
    """Return the candidates that are whole objects, the largest first, with no pixel in two of them.

    `known` has the pixels of tracked objects, and `feet` those at which something meets a surface.
    """
    candidates = [candidate for candidate in candidates if not _is_group(candidate, candidates)]
    kept = _with_unions(_non_maximum_suppression(candidates, known), candidates, feet)
    for content in sorted(candidates, key=lambda candidate: -candidate.area):
        around = [other for other in kept if covered_share(other.mask, content.mask) > _AROUND_SHARE]
        if len(around) == 1 and _lies_in(content, around[0], view):
            kept.append(replace(content, is_separate=True))
    kept.sort(key=lambda candidate: -candidate.area)
    carved = [
        reduce(Candidate.without, (smaller.mask for smaller in kept[rank + 1 :]), candidate)
        for rank, candidate in enumerate(kept)
    ]
    return [
        replace(whole, moving_piece=_moving_piece(whole, candidates, foreground))
        for whole in carved
        if whole.area
    ]


def _is_group(whole: Candidate, candidates: list[Candidate]) -> bool:
    """Say whether a mask consists of two that each stand, and that a point brings out much better."""
    least = max(CONFIG.min_neighbour_score, whole.point_agreement / CONFIG.most)
    inner = [
        one.mask
        for one in candidates
        if one.has_foot
        and min(one.score, one.point_agreement) > least
        and covered_share(whole.mask, one.mask) > _INNER_SHARE
    ]
    return any(
        covered_share(one | other, whole.mask) > _INNER_SHARE and area_px(one & other) < CONFIG.min_object_px
        for one, other in combinations(inner, 2)
    )


def _non_maximum_suppression(candidates: list[Candidate], known: Mask) -> list[Candidate]:
    """Keep the best of the masks that overlap, and no weak or small one beside another object."""
    kept: list[Candidate] = []
    for candidate in sorted(
        candidates, key=lambda c: -c.score * (c.area * c.point_agreement) ** CONFIG.area_exponent
    ):
        mask, taken = candidate.mask, np.any([known, *(other.mask for other in kept)], axis=0)
        is_slight = candidate.score < CONFIG.min_neighbour_score or candidate.area < 3 * CONFIG.min_object_px
        is_scrap = is_slight and (dilate(mask, 2) & taken).any()
        overlap = max([covered_share(taken, mask), *(covered_share(mask, other.mask) for other in kept)])
        if not is_scrap and overlap < CONFIG.same_mask_share:
            kept.append(candidate)
    return kept


def _with_unions(kept: list[Candidate], candidates: list[Candidate], feet: Mask) -> list[Candidate]:
    """Replace masks with a good one around them, if all but the largest have no foot, as a lid has none."""
    for union in sorted(candidates, key=lambda candidate: candidate.area):
        inner = [candidate for candidate in kept if covered_share(union.mask, candidate.mask) > _INNER_SHARE]
        if union.score > CONFIG.min_neighbour_score and len(inner) > 1 and union not in inner:
            largest = max(inner, key=lambda candidate: candidate.area)
            rest = union.mask & ~dilate(largest.mask, 2)
            is_slight = area_px(rest) < largest.area / 2 or union.point_agreement > 0.5
            if is_slight and area_px(rest & feet) <= area_px(largest.mask & feet) * (1 - CONFIG.most):
                kept = [candidate for candidate in kept if candidate not in inner] + [union]
    return kept


def _lies_in(content: Candidate, container: Candidate, view: View) -> bool:
    """Say whether a mask is clearly a solid of its own, with a hollow one all around it."""
    is_likely = content.score * content.point_agreement**CONFIG.area_exponent > CONFIG.min_neighbour_score
    is_clear = content.is_convex and (is_likely or content.score > CONFIG.distinct_score)
    if not (is_clear and container.is_hollow):
        return False
    if covered_share(container.mask, dilate(content.mask, 3) & ~content.mask) <= CONFIG.most:
        return False
    # The picture alone would take a label or a print on the container's near wall for its content.
    inner, outer = view.points(content.mask), view.points(container.mask & ~content.mask)
    return bool(len(inner) and len(outer) and np.median(Footprint(outer).distance(inner)) < -CONFIG.sunk_m)


def _moving_piece(whole: Candidate, candidates: list[Candidate], foreground: Mask) -> Candidate | None:
    """Return the best mask within a whole that has more foreground than the rest of it."""
    pieces = [
        piece
        for piece in candidates
        if _PIECE_SHARES[0] * whole.area < piece.area < _PIECE_SHARES[1] * whole.area
        and covered_share(whole.mask, piece.mask) > CONFIG.same_mask_share
        and covered_share(foreground, piece.mask)
        > _MORE_FOREGROUND + covered_share(foreground, whole.mask & ~piece.mask)
    ]
    return max(
        pieces,
        key=lambda piece: piece.score * area_px(piece.mask & foreground) * piece.area**CONFIG.area_exponent,
        default=None,
    )
