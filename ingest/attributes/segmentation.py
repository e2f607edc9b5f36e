"""Objects in a photograph, by colour alone: DETR names some, and SAM is asked at points for the rest."""

from collections.abc import Sequence
from functools import cached_property
from itertools import product

import cv2
import numpy as np
from numpy.typing import ArrayLike
from scipy.ndimage import binary_fill_holes

from affkg.ingest.attributes.pictures import Box
from affkg.ingest.attributes.proposals import MASK_SHAPE, Proposal, colour_edges, salience
from affkg.ingest.geometry.arrays import Array, Floats, Mask
from affkg.ingest.geometry.regions import bounding_box, covered_share, dilate, open_mask, split_by_depth
from affkg.ingest.networks import Networks
from affkg.ingest.networks.sam import Embedding
from affkg.iou import iou

MAX_OBJECTS = 12
"""A crowded table's worth."""
MIN_SALIENCE_SHARE = 0.3
"""The least salience of an object, as a share of the most salient one's."""

# What DETR names
PERSON_SCORE, THING_SCORE = 0.8, 0.7
"""The least score of a person, whose pixels are ruled out, and of a thing."""
NAMED_RANK = 2
"""Above any quality, so named things go first. Smaller ones lead, since they stand on the larger."""

# What SAM finds on a grid of points
GRID_POINTS, GRID_MARGIN_CELLS = 12, 2
"""So many points across and down, but none that has only background within so many cells."""
GUESS_AREA_WEIGHT, RANK_AREA_WEIGHT = 0.2, 0.04
"""Times the logarithm of the area, added to the quality, so that a whole beats its parts."""
MAX_BOXES_TESTED, DUPLICATE_IOU = 40, 0.8
"""Each box costs a run of the decoder, and boxes that overlap this much give the same mask."""
MIN_HOLE_CELLS, HOLE_EXPLAINED_SHARE = 12, 0.2
"""A hole in the background is tried too if it is this large, and no mask covers this share of it."""
MAX_TAKEN_SHARE = 0.25
"""A mask with more of itself in better ones is a part or a group of those."""
TABLE_AREA, TABLE_LOAD = 0.08, 0.03
"""An unnamed mask on this share of the picture, with objects on this share of its hull, is a table."""

# Given boxes
CLOSEUPS, CLOSEUP_SIDE = 5, 0.2
"""So many of the smallest boxes, under this share of the picture's side, get an encoding of their own."""
CLOSEUP_MARGIN, CLOSEUP_MARGIN_PX = 0.6, 8
"""Such a crop reaches this share of the box's side, and so many pixels, beyond it."""
MIN_FILL = 0.02
"""A mask that fills less of its box is a miss."""

# An example's subject
SUBJECT_POINTS = (0.5, 0.5), (0.5, 0.3), (0.5, 0.7), (0.3, 0.5), (0.7, 0.5)
SUBJECT_BOX = 0.04, 0.04, 0.96, 0.96
"""The prompts, as shares of the width and the height: a subject is near the middle, or fills the picture."""
TEXTURE_RGB_DISTANCE, TEXTURE_BOX_AREA = 25, 0.8
"""In a texture SAM hands back the box: a mask this like the rest in mean colour, with a box this large."""


class PhotoSegmenter:
    """Segments one RGB picture into masks of its size. Each network sees it only when needed."""

    def __init__(self, color: Array, networks: Networks) -> None:
        self._color, self._networks = color, networks
        self._size = color.shape[1], color.shape[0]

    def people(self) -> list[Mask]:
        """Return the pixels of each person or bare arm."""
        return [self._full_size(proposal) for proposal in self._people]

    def in_boxes(self, boxes: Sequence[Floats]) -> list[Mask]:
        """Return the mask of the thing in each box x0, y0, x1, y1, or the box where SAM sees nothing."""
        spans = [np.max((box[2:] - box[:2]) / self._size) for box in boxes]
        close = [index for index in np.argsort(spans)[:CLOSEUPS] if spans[index] < CLOSEUP_SIDE]
        masks = []
        for index, box in enumerate(boxes):
            found = self._segment_close_up(box) if index in close else self._full_size(self._segment(box)[0])
            x0, y0, x1, y1 = np.r_[np.floor(box[:2]), np.ceil(box[2:])].astype(int)
            window = np.zeros_like(found)
            window[y0:y1, x0:x1] = True
            masks.append(found & window if covered_share(found, window) > MIN_FILL else window)
        return masks

    def objects(self) -> list[Mask]:
        """Return the masks of the things that stand out, the most salient first."""
        people = np.any([np.zeros(MASK_SHAPE, np.bool_), *(found.mask for found in self._people)], axis=0)
        boxes, background = self._grid_search(people)
        named = [self._segment(box)[0] for box, score in self._detections[1] if score > THING_SCORE]
        # A point seldom gives all of a printed box. The box around SAM's guess does, and tests the guess.
        tested = [
            self._segment(np.multiply(box, self._size * 2) / MASK_SHAPE[0])[0]
            for box in boxes[:MAX_BOXES_TESTED]
        ]
        ranks = {found: NAMED_RANK - found.area for found in named if found.confirms_detection()}
        for found in tested:
            if found.is_object(background):
                ranks[found] = found.quality + RANK_AREA_WEIGHT * np.log(found.area)
        taken, kept, edges = people.copy(), {}, colour_edges(self._color)
        for found in sorted(ranks, key=lambda found: -ranks[found]):
            is_table = (
                found not in named
                and found.area > TABLE_AREA
                and covered_share(taken & ~people, found.hull) > TABLE_LOAD
            )
            if covered_share(taken, found.mask) < MAX_TAKEN_SHARE and not is_table:
                kept[found] = salience(found, edges, background)
                taken |= found.filled
        best = sorted(kept, key=lambda found: -kept[found])[:MAX_OBJECTS]
        return [self._full_size(found) for found in best if kept[found] > MIN_SALIENCE_SHARE * kept[best[0]]]

    def subject(self) -> Mask:
        """Return the one thing that an example shows, or all of the picture if nothing stands out in it."""
        proposals = self._segment(np.multiply(SUBJECT_BOX, self._size * 2))
        proposals += [
            found for point in SUBJECT_POINTS for found in self._segment(point=np.multiply(point, self._size))
        ]
        if whole := [found for found in proposals if found.is_subject()]:
            mask = self._full_size(max(whole, key=lambda proposal: proposal.area))
            x0, y0, x1, y1 = bounding_box(mask)
            contrast = np.linalg.norm(self._color[mask].mean(axis=0) - self._color[~mask].mean(axis=0))
            if not (contrast < TEXTURE_RGB_DISTANCE and (x1 - x0) * (y1 - y0) > TEXTURE_BOX_AREA * mask.size):
                return mask
        return np.ones(self._color.shape[:2], np.bool_)

    def _grid_search(self, people: Mask) -> tuple[list[Box], Mask]:
        """Prompt on a grid. Return boxes that may hold a thing, best first, and the background."""
        background, guesses, margin = np.zeros_like(people), [], GRID_MARGIN_CELLS
        for point in product((np.arange(GRID_POINTS) + 0.5) / GRID_POINTS, repeat=2):
            x, y = np.multiply(point, MASK_SHAPE).astype(int)
            if (
                people[y, x]
                or background[max(y - margin, 0) : y + margin + 1, max(x - margin, 0) : x + margin + 1].all()
            ):
                continue
            proposals = self._segment(point=np.multiply(point, self._size))[1:]
            if backgrounds := [found for found in proposals if found.is_background()]:
                # The larger ones take in what stands on the table.
                background |= min(backgrounds, key=lambda found: found.area).mask
            guesses += [found for found in proposals if found.is_guess()]
        boxes: list[Box] = []
        guesses.sort(key=lambda found: -found.quality - GUESS_AREA_WEIGHT * np.log(found.area))
        for found in guesses:
            box = bounding_box(open_mask(found.mask))
            is_duplicate = bool(boxes) and iou(box, boxes).max() > DUPLICATE_IOU
            if box[2] and found.stands_out(background) and not is_duplicate:
                boxes.append(box)
        # A thing that falls between the points still leaves a hole in the background.
        holes = split_by_depth(
            binary_fill_holes(background) & ~background & ~people,
            np.ones(MASK_SHAPE, np.float32),
            MIN_HOLE_CELLS,
        )
        missed = [
            hole
            for hole in holes
            if all(covered_share(found.mask, hole) < HOLE_EXPLAINED_SHARE for found in guesses)
        ]
        return [bounding_box(dilate(hole, 1)) for hole in missed[:MAX_OBJECTS]] + boxes, background

    @cached_property
    def _embedding(self) -> Embedding:
        return self._networks.encode(self._color)

    @cached_property
    def _detections(self) -> tuple[list[tuple[Floats, float]], list[tuple[Floats, float]]]:
        people, things = self._networks.people_and_things(self._color)
        return list(people), list(things)

    @cached_property
    def _people(self) -> list[Proposal]:
        return [self._segment(box)[0] for box, score in self._detections[0] if score > PERSON_SCORE]

    def _segment(self, box: ArrayLike | None = None, point: ArrayLike | None = None) -> list[Proposal]:
        masks = self._networks.sam.segment(self._embedding, box, point)
        return [Proposal(mask.logits, mask.quality) for mask in masks]

    def _full_size(self, proposal: Proposal) -> Mask:
        return np.asarray(cv2.resize(proposal.logits, self._size) > 0)

    def _segment_close_up(self, box: Floats) -> Mask:
        margin = CLOSEUP_MARGIN * np.max(box[2:] - box[:2]) + CLOSEUP_MARGIN_PX
        x0, y0, x1, y1 = np.clip(box + margin * np.array([-1, -1, 1, 1]), 0, self._size * 2).astype(int)
        closer, mask = (
            PhotoSegmenter(self._color[y0:y1, x0:x1], self._networks),
            np.zeros(self._size[::-1], np.bool_),
        )
        mask[y0:y1, x0:x1] = closer._full_size(closer._segment(box - [x0, y0, x0, y0])[0])
        return mask
