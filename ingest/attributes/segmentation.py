"""Objects in a photograph, by colour alone: DETR names some, and SAM is asked wherever a thing shows."""

from collections.abc import Sequence
from functools import cached_property
from itertools import combinations

import cv2
import numpy as np
from numpy.typing import ArrayLike

from affkg.ingest.attributes.proposals import INSIDE_SHARE, MASK_SHAPE, Proposal, whole_objects
from affkg.ingest.geometry.arrays import Array, Floats, Mask
from affkg.ingest.geometry.regions import bounding_box, covered_share, dilate, innermost_pixel, open_mask
from affkg.ingest.networks import Networks
from affkg.ingest.networks.body_parts import PATCHES, THING, classify, resize_to_patches
from affkg.ingest.networks.sam import Embedding

MAX_OBJECTS = 12
"""A crowded table's worth."""

# What DETR names
PERSON_SCORE, THING_SCORE = 0.8, 0.7
"""The least score of a person, whose pixels are ruled out, and of a thing."""

# What the body-part network takes for a thing
THING_PATCHES, THING_PROBABILITY = PATCHES // 2, 0.4
"""It sees so many patches, as only the place matters here, and SAM gives the outline."""
MAX_POINTS, MIN_INSET_CELLS = 2 * MAX_OBJECTS, 1.5
"""SAM is asked at so many points, each at least this far inside what is still unexplained."""
PATCH_GAP_CELLS, PATCHES_SHARE = 8, 0.85
"""Patches of one thing lie this near to each other, and fill less than this share of it."""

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
        patches = self._networks.patches(resize_to_patches(self._color, THING_PATCHES))
        things = cv2.resize(classify(patches).chances[..., THING], MASK_SHAPE[::-1]) > THING_PROBABILITY
        named = [self._segment(box)[0] for box, score in self._detections[1] if score > THING_SCORE]
        named = [found for found in named if found.confirms_detection()]
        unnamed = self._at_points(things & ~people)
        found = self._joined(whole_objects(named, unnamed, things, people, self._color), named, things)
        return [self._full_size(proposal) for proposal in found[:MAX_OBJECTS]]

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

    def _at_points(self, things: Mask) -> list[Proposal]:
        """Return SAM's good masks of things, for points in the thick of those not yet outlined."""
        todo, cell, found = things.copy(), np.divide(self._size, MASK_SHAPE[::-1]), []
        for _ in range(MAX_POINTS):
            x, y, inset = innermost_pixel(todo)
            if inset < MIN_INSET_CELLS:
                break
            answers = self._segment(point=(np.array([x, y]) + 0.5) * cell)[1:]
            guesses = [answer for answer in answers if answer.is_thing(things)]
            good = [guess for guess in guesses if guess.is_object(things)]
            # A point seldom gives all of a printed box. The box around SAM's guess does, and tests the guess.
            if guesses and (widest := max(guesses, key=lambda guess: guess.area)) not in good:
                boxed = self._segment_cells(open_mask(widest.mask))
                good += [boxed] if boxed.is_object(things) else []
            found += good
            cv2.circle(todo.view(np.uint8), (x, y), int(inset) + 1, 0, -1)
            if good:
                todo &= ~dilate(max(good, key=lambda proposal: proposal.quality).filled, 2)
        return found

    def _joined(self, objects: list[Proposal], named: list[Proposal], things: Mask) -> list[Proposal]:
        """Join a handle to its vessel, and patches of one printed thing, where SAM outlines them as one.

        It outlines two whole things as one too. Patches leave a part of that outline to no object.
        """
        wholes = {found: found for found in objects}
        for larger, smaller in combinations(sorted(objects, key=lambda found: -found.area)[:MAX_OBJECTS], 2):
            if not {larger, smaller} <= wholes.keys():
                continue
            whole, is_handle = wholes[larger], smaller.may_be_handle_of(larger, smaller in named)
            is_near = (dilate(smaller.mask, PATCH_GAP_CELLS) & whole.mask).any()
            if not (is_handle or (is_near and smaller.is_thing(things))):
                continue
            joined = self._segment_cells(smaller.mask | whole.mask)
            inside = {one for one in wholes if covered_share(joined.mask, wholes[one].mask) > INSIDE_SHARE}
            explained = np.any([found.filled for found in wholes.values()], axis=0)
            are_patches = joined.is_object(things) and covered_share(explained, joined.mask) < PATCHES_SHARE
            if inside == {larger, smaller} and (is_handle or are_patches):
                wholes[larger] = joined
                del wholes[smaller]
        return list(wholes.values())

    def _segment_cells(self, cells: Mask) -> Proposal:
        """Return SAM's mask for the box around some cells."""
        return self._segment(np.multiply(bounding_box(cells), self._size * 2) / (MASK_SHAPE[::-1] * 2))[0]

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
