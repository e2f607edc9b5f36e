"""Objects in a photograph, by colour alone: DETR names some, and SAM is asked at points for the rest."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import cv2
import numpy as np
from numpy.typing import ArrayLike
from scipy.ndimage import binary_fill_holes

from affkg.ingest.attributes.pictures import Box
from affkg.ingest.geometry.arrays import Array, Floats, Mask
from affkg.ingest.geometry.regions import bounds, grown, opened, pieces, share
from affkg.ingest.networks import Networks
from affkg.ingest.networks.sam import Embedding
from affkg.ingest.perception.supplied.boxes import iou

MOST_OBJECTS = 12
_MASK = (128, 128)
_MOST_LEADS = 40
_LEAST = 0.001
_STRIKING = 0.3
"""The least salience of an object, as a share of the most salient one's."""
_GRID = 12
_CLOSEUPS = 5
"""How many of the smallest objects get a look of their own, at the cost of encoding each."""
_SMALL = 0.2
_SURE = 0.8


@dataclass(frozen=True, eq=False)
class _Outline:
    logits: Floats
    """Stretched over the whole picture."""
    quality: float

    @cached_property
    def mask(self) -> Mask:
        return np.asarray(self.logits > 0)

    @cached_property
    def area(self) -> float:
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
    def cut(self) -> float:
        """How much of its edge is the picture's."""
        edge = self.mask & ~grown(np.pad(self.mask, 1), -1)[1:-1, 1:-1]
        return 1 - share(np.pad(edge[1:-1, 1:-1], 1), edge)


class Finder:
    """Outlines things in one RGB picture. Each network sees it only when needed."""

    def __init__(self, color: Array, networks: Networks) -> None:
        self._color, self._networks = color, networks
        self._size = color.shape[1], color.shape[0]

    def people(self) -> list[Mask]:
        """Return the pixels of each person or bare arm."""
        return [self._enlarged(outline) for outline in self._people]

    def within(self, boxes: Sequence[Floats]) -> list[Mask]:
        """Return the mask of the thing in each box, or the box itself where SAM sees nothing."""
        spans = [np.max((box[2:] - box[:2]) / self._size) for box in boxes]
        close = [place for place in np.argsort(spans)[:_CLOSEUPS] if spans[place] < _SMALL]
        masks = []
        for place, box in enumerate(boxes):
            found = self._closely(box) if place in close else self._enlarged(self._ask(box)[0])
            x0, y0, x1, y1 = np.r_[np.floor(box[:2]), np.ceil(box[2:])].astype(int)
            window = np.zeros_like(found)
            window[y0:y1, x0:x1] = True
            masks.append(found & window if share(found, window) > 0.02 else window)
        return masks

    def objects(self) -> list[Mask]:
        """Return the masks of the things that stand out, the most striking first."""
        people = np.any([np.zeros(_MASK, np.bool_), *(one.mask for one in self._people)], axis=0)
        leads, ground = self._survey(people)
        named = [self._ask(box)[0] for box, score in self._detections[1] if score > 0.7]
        # A point seldom gives all of a printed box. The box around SAM's guess does, and tests the guess.
        tested = [self._ask(np.multiply(box, self._size * 2) / _MASK[0])[0] for box in leads[:_MOST_LEADS]]
        ranks = {one: 2 - one.area for one in named if one.quality > 0.5 and one.area and one.cut < 0.25}
        for one in tested:
            is_whole = one.area > _LEAST and one.cut < 0.02 and share(one.mask, one.hull) > 0.55
            if is_whole and one.quality > _SURE and share(ground, one.mask) < 0.6:
                ranks[one] = one.quality + 0.04 * np.log(one.area)
        taken, kept = people.copy(), {}
        for one in sorted(ranks, key=lambda one: -ranks[one]):
            is_table = one not in named and one.area > 0.08 and share(taken & ~people, one.hull) > 0.03
            if share(taken, one.mask) < 0.25 and not is_table:
                kept[one] = self._salience(one) * (1 + share(ground, grown(one.mask, 3) & ~one.mask) ** 2)
                taken |= one.filled
        best = sorted(kept, key=lambda one: -kept[one])[:MOST_OBJECTS]
        return [self._enlarged(one) for one in best if kept[one] > _STRIKING * kept[best[0]]]

    def subject(self) -> Mask:
        """Return the one thing that an example shows, or all of the picture if nothing stands out in it."""
        spots = [(0.5, 0.5), (0.5, 0.3), (0.5, 0.7), (0.3, 0.5), (0.7, 0.5)]
        outlines = self._ask(np.multiply([0.04, 0.04, 0.96, 0.96], self._size * 2))
        outlines += [one for spot in spots for one in self._ask(point=np.multiply(spot, self._size))]
        whole = [one for one in outlines if one.quality > 0.75 and 0.04 < one.area < 0.85 and one.cut < 0.25]
        if whole:
            mask = self._enlarged(max(whole, key=lambda outline: outline.area))
            x0, y0, x1, y1 = bounds(mask)
            # In a texture, SAM hands back the box that it was asked with.
            alike = np.linalg.norm(self._color[mask].mean(axis=0) - self._color[~mask].mean(axis=0)) < 25
            if not (alike and (x1 - x0) * (y1 - y0) > 0.8 * mask.size):
                return mask
        return np.ones(self._color.shape[:2], np.bool_)

    def _survey(self, people: Mask) -> tuple[list[Box], Mask]:
        """Point all over the picture. Return boxes that may hold a thing, best first, and the background."""
        ground, guesses = np.zeros_like(people), []
        for spot in product((np.arange(_GRID) + 0.5) / _GRID, repeat=2):
            x, y = np.multiply(spot, _MASK).astype(int)
            if people[y, x] or ground[max(y - 2, 0) : y + 3, max(x - 2, 0) : x + 3].all():
                continue
            outlines = self._ask(point=np.multiply(spot, self._size))[1:]
            grounds = [one for one in outlines if one.quality > _SURE and one.cut > 0.1 and one.area > 0.04]
            if grounds:
                # The larger ones take in what stands on the table.
                ground |= min(grounds, key=lambda one: one.area).mask
            guesses += [one for one in outlines if one.area > _LEAST and one.cut < 0.05]
        leads: list[Box] = []
        for one in sorted(guesses, key=lambda one: -one.quality - 0.2 * np.log(one.area)):
            box = bounds(opened(one.mask))
            if box[2] and share(ground, one.mask) < 0.6 and not (leads and iou(box, leads).max() > 0.8):
                leads.append(box)
        # A thing that falls between the points still leaves a hole in the background.
        holes = pieces(binary_fill_holes(ground) & ~ground & ~people, np.ones(_MASK, np.float32), 12)
        missed = [hole for hole in holes if all(share(one.mask, hole) < 0.2 for one in guesses)]
        return [bounds(grown(hole, 1)) for hole in missed[:MOST_OBJECTS]] + leads, ground

    def _salience(self, outline: _Outline) -> float:
        """Grows with size, nearness to the middle, and contrast at the edge."""
        mask = outline.mask
        edge = grown(mask, 1) & ~grown(mask, -1)
        contrast = float(np.median(self._edges[edge]))
        off_centre = np.linalg.norm(np.argwhere(mask).mean(axis=0) / _MASK - [0.55, 0.5])
        return float(
            min(outline.area, 0.04) ** 0.4 * min(contrast / 25, 1) * np.exp(-((off_centre / 0.45) ** 2))
        )

    @cached_property
    def _edges(self) -> Floats:
        """How much the colour changes around each pixel of a mask, in CIELAB."""
        small = cv2.resize(self._color, _MASK, interpolation=cv2.INTER_AREA).astype(np.float32) / 255
        lab = cv2.cvtColor(small, cv2.COLOR_RGB2Lab)
        return np.asarray(np.linalg.norm(cv2.morphologyEx(lab, cv2.MORPH_GRADIENT, np.ones((3, 3))), axis=2))

    @cached_property
    def _embedding(self) -> Embedding:
        return self._networks.encode(self._color)

    @cached_property
    def _detections(self) -> tuple[list[tuple[Floats, float]], list[tuple[Floats, float]]]:
        people, things = self._networks.people_and_things(self._color)
        return list(people), list(things)

    @cached_property
    def _people(self) -> list[_Outline]:
        return [self._ask(box)[0] for box, score in self._detections[0] if score > _SURE]

    def _ask(self, box: ArrayLike | None = None, point: ArrayLike | None = None) -> list[_Outline]:
        masks = self._networks.sam.segment(self._embedding, box, point)
        return [_Outline(own.logits, own.quality) for own in masks]

    def _enlarged(self, outline: _Outline) -> Mask:
        return np.asarray(cv2.resize(outline.logits, self._size) > 0)

    def _closely(self, box: Floats) -> Mask:
        margin = 0.6 * np.max(box[2:] - box[:2]) + 8
        x0, y0, x1, y1 = np.clip(box + margin * np.array([-1, -1, 1, 1]), 0, self._size * 2).astype(int)
        closer, mask = Finder(self._color[y0:y1, x0:x1], self._networks), np.zeros(self._size[::-1], np.bool_)
        mask[y0:y1, x0:x1] = closer._enlarged(closer._ask(box - [x0, y0, x0, y0])[0])
        return mask
