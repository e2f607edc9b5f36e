"""Objects in a photograph, by colour alone: DETR names some, and SAM is asked at points for the rest."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import cv2
import numpy as np
from numpy.typing import ArrayLike

from affkg.ingest.geometry.arrays import Array, Floats, Mask
from affkg.ingest.geometry.regions import grown, share
from affkg.ingest.networks import Embedding, Networks

MOST_OBJECTS = 20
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

    @property
    def cut(self) -> float:
        """How much of its edge is the picture's."""
        edge = self.mask & ~grown(np.pad(self.mask, 1), -1)[1:-1, 1:-1]
        return 1 - np.count_nonzero(edge[1:-1, 1:-1]) / max(np.count_nonzero(edge), 1)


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
        """Return the masks of the things that show whole, or that DETR knows."""
        people = np.any([np.zeros((128, 128), np.bool_), *(one.mask for one in self._people)], axis=0)
        named = [self._ask(box)[0] for box, score in self._detections[1] if score > _SURE]
        kept: list[_Outline] = []
        taken = np.zeros_like(people)
        for outline in sorted(named, key=lambda outline: outline.area):
            if share(taken, outline.mask) < 0.5 and outline.quality > 0.6:
                kept.append(outline)
                taken |= outline.mask
        taken |= people
        # Wholes come before their parts.
        for outline in sorted(self._unnamed(taken), key=lambda outline: -outline.area):
            if share(taken, outline.mask) < 0.2:
                kept.append(outline)
                taken |= outline.mask
        masks = [self._enlarged(outline) for outline in sorted(kept, key=lambda outline: -outline.area)]
        return [mask for mask in masks if mask.any()][:MOST_OBJECTS]

    def subject(self) -> Mask:
        """Return the one thing that an example shows, or all of the picture if nothing stands out in it."""
        spots = [(0.5, 0.5), (0.5, 0.3), (0.5, 0.7), (0.3, 0.5), (0.7, 0.5)]
        outlines = self._ask(np.multiply([0.04, 0.04, 0.96, 0.96], self._size * 2))
        outlines += [one for spot in spots for one in self._ask(point=np.multiply(spot, self._size))]
        whole = [one for one in outlines if one.quality > 0.75 and one.area > 0.04 and one.cut < 0.25]
        if not whole:
            return np.ones(self._color.shape[:2], np.bool_)
        return self._enlarged(max(whole, key=lambda outline: outline.area))

    def _unnamed(self, taken: Mask) -> Iterator[_Outline]:
        answered = taken.copy()
        for x, y in product((np.arange(_GRID) + 0.5) / _GRID, repeat=2):
            if answered[int(128 * y), int(128 * x)]:
                continue
            for outline in self._ask(point=np.multiply((x, y), self._size))[1:]:
                if outline.quality < _SURE or outline.area < 0.002:
                    continue
                if outline.cut < 0.02 and outline.area < 0.3:
                    yield outline
                elif outline.cut >= 0.02 and outline.quality > 0.9:
                    # The table or a wall: asking elsewhere on it would give the same.
                    answered |= grown(outline.mask, -2) & (outline is self._finest)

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
        logits, scores = self._networks.segment(self._embedding, box, point)
        found = [
            _Outline(logit, float(score * np.sqrt(share(logit > 1, logit > -1))))
            for logit, score in zip(logits, scores, strict=True)
        ]
        self._finest = min(found[1:], key=lambda outline: outline.area)
        return found

    def _enlarged(self, outline: _Outline) -> Mask:
        return np.asarray(cv2.resize(outline.logits, self._size) > 0)

    def _closely(self, box: Floats) -> Mask:
        margin = 0.6 * np.max(box[2:] - box[:2]) + 8
        x0, y0, x1, y1 = np.clip(box + margin * np.array([-1, -1, 1, 1]), 0, self._size * 2).astype(int)
        closer, mask = Finder(self._color[y0:y1, x0:x1], self._networks), np.zeros(self._size[::-1], np.bool_)
        mask[y0:y1, x0:x1] = closer._enlarged(closer._ask(box - [x0, y0, x0, y0])[0])
        return mask
