"""A mask that may be an object in a photograph, and how much it stands out."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from scipy.ndimage import binary_fill_holes

from affkg.ingest.geometry.arrays import Array, Floats, Mask
from affkg.ingest.geometry.regions import covered_share, dilate
from affkg.ingest.networks.weights import SAM_SIZE

MASK_SHAPE = SAM_SIZE[1] // 4, SAM_SIZE[0] // 4
"""The cells of SAM's masks, stretched over the picture."""
GOOD_QUALITY, MIN_AREA = 0.8, 0.001
"""What a mask needs if nothing else speaks for it. SAM's masks are unreliable below 16 of their cells."""
DETECTED_QUALITY, MAX_BORDER = 0.5, 0.25
"""DETR's word makes up for a poorer mask. That, or an example's subject, may have this border share."""
BACKGROUND_BORDER, BACKGROUND_AREA = 0.1, 0.04
"""A good mask that runs out of the picture by more than this, and is larger than this, is background."""
GUESS_BORDER, WHOLE_BORDER = 0.05, 0.02
"""An unnamed object lies within the picture: roughly in a point's mask, and strictly in its box's."""
MAX_BACKGROUND_SHARE, MIN_SOLIDITY = 0.6, 0.55
"""An unnamed object has less of itself in the background than this, and fills this much of its hull."""
SUBJECT_QUALITY, SUBJECT_AREA = 0.75, (0.04, 0.85)
"""The least quality of an example's subject, and its area: more than a detail, and less than everything."""

FULL_AREA, AREA_POWER = 0.04, 0.4
"""Salience grows with this power of the area, up to this share of the picture."""
FULL_CONTRAST = 25
"""An edge with this difference in CIELAB is as clear as any."""
FOCUS, FOCUS_RADIUS = (0.55, 0.5), 0.45
"""People aim at things just below the middle. That point and the spread, as shares of the picture."""
SURROUND_CELLS = 3
"""What has only background this far around it stands alone, and is twice as salient."""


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
    def hull(self) -> Mask:
        hull = np.zeros(self.mask.shape, np.uint8)
        cv2.fillConvexPoly(hull, cv2.convexHull(np.argwhere(self.mask.T).astype(np.int32)), 1)
        return hull.view(np.bool_)

    @cached_property
    def border_share(self) -> float:
        """How much of its edge is the picture's."""
        edge = self.mask & ~dilate(np.pad(self.mask, 1), -1)[1:-1, 1:-1]
        return 1 - covered_share(np.pad(edge[1:-1, 1:-1], 1), edge)

    def is_background(self) -> bool:
        is_good = self.quality > GOOD_QUALITY
        return is_good and self.border_share > BACKGROUND_BORDER and self.area > BACKGROUND_AREA

    def is_guess(self) -> bool:
        """Say whether a point's mask is worth asking about again with its box."""
        return self.area > MIN_AREA and self.border_share < GUESS_BORDER

    def stands_out(self, background: Mask) -> bool:
        return covered_share(background, self.mask) < MAX_BACKGROUND_SHARE

    def is_object(self, background: Mask) -> bool:
        """Say whether it is a whole object on SAM's word alone."""
        return (
            self.area > MIN_AREA
            and self.border_share < WHOLE_BORDER
            and covered_share(self.mask, self.hull) > MIN_SOLIDITY
            and self.quality > GOOD_QUALITY
            and self.stands_out(background)
        )

    def confirms_detection(self) -> bool:
        """Say whether it is good enough for a thing that DETR has found."""
        return self.quality > DETECTED_QUALITY and self.area > 0 and self.border_share < MAX_BORDER

    def is_subject(self) -> bool:
        """Say whether it may be what an example picture was taken of."""
        is_sized = SUBJECT_AREA[0] < self.area < SUBJECT_AREA[1]
        return is_sized and self.quality > SUBJECT_QUALITY and self.border_share < MAX_BORDER


def colour_edges(color: Array) -> Floats:
    """Return how much an RGB picture's colour changes around each cell of a mask, in CIELAB."""
    small = cv2.resize(color, MASK_SHAPE[::-1], interpolation=cv2.INTER_AREA).astype(np.float32) / 255
    lab = cv2.cvtColor(small, cv2.COLOR_RGB2Lab)
    return np.asarray(np.linalg.norm(cv2.morphologyEx(lab, cv2.MORPH_GRADIENT, np.ones((3, 3))), axis=2))


def salience(proposal: Proposal, edges: Floats, background: Mask) -> float:
    """Return a score that grows with size, contrast at the edge, nearness to the middle and isolation."""
    mask = proposal.mask
    size = min(proposal.area, FULL_AREA) ** AREA_POWER
    contrast = min(float(np.median(edges[dilate(mask, 1) & ~dilate(mask, -1)])) / FULL_CONTRAST, 1)
    off_centre = np.linalg.norm(np.argwhere(mask).mean(axis=0) / MASK_SHAPE - FOCUS)
    isolation = covered_share(background, dilate(mask, SURROUND_CELLS) & ~mask)
    return float(size * contrast * np.exp(-((off_centre / FOCUS_RADIUS) ** 2)) * (1 + isolation**2))
