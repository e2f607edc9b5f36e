"""A mask that may be an object in a photograph, and which of many are whole objects."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import cv2
import numpy as np
from scipy.ndimage import binary_fill_holes

from affkg.ingest.geometry.arrays import Array, Floats, Mask
from affkg.ingest.geometry.regions import area_px, covered_share, dilate, innermost_pixel
from affkg.ingest.networks.weights import SAM_SIZE

MASK_SHAPE = SAM_SIZE[1] // 4, SAM_SIZE[0] // 4
"""The cells of SAM's masks, stretched over the picture."""
GOOD_QUALITY, MIN_AREA = 0.8, 0.001
"""What a mask needs if nothing else speaks for it. SAM's masks are unreliable below 16 of their cells."""
DETECTED_QUALITY, MAX_BORDER = 0.5, 0.25
"""DETR's word makes up for a poorer mask. No object has more of its edge on the picture's than that."""
MIN_THING_SHARE = 0.5
"""A mask is of something that a hand could take up if the body-part network says so of this much of it."""
SUBJECT_QUALITY, SUBJECT_AREA = 0.75, (0.04, 0.85)
"""The least quality of an example's subject, and its area: more than a detail, and less than everything."""

FULL_AREA, AREA_POWER = 0.04, 0.4
"""Salience grows with this power of the area, up to this share of the picture."""
FULL_CONTRAST = 25
"""An edge with this difference in CIELAB is as clear as any."""
FOCUS, FOCUS_RADIUS = (0.55, 0.5), 0.45
"""People aim at things just below the middle. That point and the spread, as shares of the picture."""
MIN_SALIENCE_SHARE = 0.6
"""The least salience of furniture, as a share of the most salient object's."""

HANDLE_SHARE, HANDLE_GAP_CELLS = 0.5, 4
"""A handle has under this share of its vessel's area and width, and lies this near to it."""
HANDLE_ASPECT, HANDLE_ROOT_SHARE = 2, 0.2
"""It is so many times as long as thick. One that sticks out has less than this share of itself that near."""
MEMBER_SHARE = 0.3
"""Less of a mask than this may be a part of it, however sure SAM is of its outline."""
MAX_TAKEN_SHARE = 0.25
"""A mask with more of itself in other objects is a part or a group of those."""
INSIDE_SHARE, DISTINCT_SHARE = 0.8, 0.3
"""A mask lies inside another that covers so much of it. Two whose shares in each other add up to
less than the second are two things."""


@dataclass(frozen=True, eq=False)
class Proposal:
    """One of SAM's masks, at `MASK_SHAPE`."""

    logits: Floats
    """Stretched over the whole picture."""
    quality: float
    """SAM's estimate of its IoU, lowered where its edge is vague."""

    @cached_property
    def mask(self) -> Mask:
        return np.asarray(self.logits > 0)

    @cached_property
    def area(self) -> float:
        """As a share of the picture."""
        return float(self.mask.mean())

    @cached_property
    def filled(self) -> Mask:
        return np.asarray(binary_fill_holes(self.mask))

    @cached_property
    def border_share(self) -> float:
        """How much of its edge is the picture's."""
        edge = self.mask & ~dilate(np.pad(self.mask, 1), -1)[1:-1, 1:-1]
        return 1 - covered_share(np.pad(edge[1:-1, 1:-1], 1), edge)

    def is_thing(self, things: Mask) -> bool:
        return covered_share(things, self.mask) > MIN_THING_SHARE

    def is_object(self, things: Mask) -> bool:
        """Say whether it may be an object though DETR names none there."""
        is_good = self.quality > GOOD_QUALITY and self.area > MIN_AREA
        return is_good and self.border_share < MAX_BORDER and self.is_thing(things)

    def confirms_detection(self) -> bool:
        """Say whether it is good enough for a thing that DETR has found."""
        return self.quality > DETECTED_QUALITY and self.area > 0 and self.border_share < MAX_BORDER

    def may_be_handle_of(self, other: Proposal, is_named: bool) -> bool:
        """Say whether it touches another mask that is much larger and wider.

        DETR takes a pan's handle for a knife. That sticks out, unlike a spoon in a cup or beside a plate.
        """
        width = min(cv2.minAreaRect(np.argwhere(other.mask).astype(np.int32))[1])
        thickness = 2 * innermost_pixel(self.mask)[2]
        is_long = area_px(self.mask) > HANDLE_ASPECT * thickness**2
        is_slight = is_long and self.area < HANDLE_SHARE * other.area and thickness < HANDLE_SHARE * width
        near = covered_share(dilate(other.filled, HANDLE_GAP_CELLS), self.mask)
        return is_slight and near > 0 and (near < HANDLE_ROOT_SHARE or not is_named)

    def is_subject(self) -> bool:
        """Say whether it may be what an example picture was taken of."""
        is_sized = SUBJECT_AREA[0] < self.area < SUBJECT_AREA[1]
        return is_sized and self.quality > SUBJECT_QUALITY and self.border_share < MAX_BORDER


def whole_objects(
    named: list[Proposal], unnamed: list[Proposal], things: Mask, people: Mask, color: Array
) -> list[Proposal]:
    """Return one mask for each object, the most salient first, with no part of one and no group of several.

    `named` are the masks of DETR's boxes. A whole goes before its parts, and furniture after what is on it.
    """
    small = [found for found in named if found.is_thing(things)]
    furniture = sorted((found for found in named if found not in small), key=lambda found: found.area)
    wholes = sorted(small + unnamed, key=lambda found: -found.area)
    kept: list[Proposal] = []
    taken, outlined = people.copy(), people.copy()
    for found in [*(whole for whole in wholes if not _is_group(whole, small, wholes)), *furniture]:
        # Within an outline lie a mug's print and its coffee, but also a named apple in a bowl.
        is_part = found not in named and covered_share(outlined, found.mask) > INSIDE_SHARE
        if not is_part and covered_share(taken, found.mask) < MAX_TAKEN_SHARE:
            kept.append(found)
            taken |= found.mask
            outlined |= found.filled
    edges = _colour_edges(color)
    saliences = {found: _salience(found, edges) for found in kept}
    least = MIN_SALIENCE_SHARE * max(saliences.values(), default=0)
    kept = [found for found in kept if found not in furniture or saliences[found] > least]
    return sorted(kept, key=lambda found: -saliences[found])


def _is_group(whole: Proposal, named: list[Proposal], proposals: list[Proposal]) -> bool:
    """Say whether a mask takes in two things that DETR tells apart, or two large, surer masks."""
    surer = [
        found
        for found in proposals
        if found.quality > whole.quality and found.area > MEMBER_SHARE * whole.area
    ]
    for members in (named, surer):
        inside = [found.mask for found in members if covered_share(whole.mask, found.mask) > INSIDE_SHARE]
        if any(
            covered_share(a, b) + covered_share(b, a) < DISTINCT_SHARE for a, b in combinations(inside, 2)
        ):
            return True
    return False


def _colour_edges(color: Array) -> Floats:
    """Return how much an RGB picture's colour changes around each cell of a mask, in CIELAB."""
    small = cv2.resize(color, MASK_SHAPE[::-1], interpolation=cv2.INTER_AREA).astype(np.float32) / 255
    lab = cv2.cvtColor(small, cv2.COLOR_RGB2Lab)
    return np.asarray(np.linalg.norm(cv2.morphologyEx(lab, cv2.MORPH_GRADIENT, np.ones((3, 3))), axis=2))


def _salience(proposal: Proposal, edges: Floats) -> float:
    """Return a score that grows with size, contrast at the edge and nearness to the middle."""
    mask = proposal.mask
    size = min(proposal.area, FULL_AREA) ** AREA_POWER
    contrast = min(float(np.median(edges[dilate(mask, 1) & ~dilate(mask, -1)])) / FULL_CONTRAST, 1)
    off_centre = np.linalg.norm(np.argwhere(mask).mean(axis=0) / MASK_SHAPE - FOCUS)
    return float(size * contrast * np.exp(-((off_centre / FOCUS_RADIUS) ** 2)))
