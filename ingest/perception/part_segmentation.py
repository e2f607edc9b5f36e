"""The body-part network on keyframes, and which of its answers are plausible."""

from collections.abc import Iterator

import cv2
import numpy as np

from affkg.ingest.config import CONFIG
from affkg.ingest.geometry.arrays import Array, Floats, Mask
from affkg.ingest.geometry.regions import (
    area_px,
    bounding_box,
    components_touching,
    covered_share,
    dilate,
    open_mask,
    split_by_depth,
)
from affkg.ingest.geometry.view import View
from affkg.ingest.networks import Networks
from affkg.ingest.networks.body_parts import (
    ACTOR,
    BODY,
    CELLS,
    HAND,
    BodyParts,
    classify,
    resize_to_patches,
)
from affkg.ingest.networks.weights import DINO_PATCH
from affkg.ingest.perception.flow import changed_pixels

_MIN_MOVING_SHARE = 0.2
"""A body part that holds nothing, and is joined to no trunk or edge, must have this share of foreground."""


def classified(view: View, networks: Networks, patches: int) -> BodyParts:
    """Return the network's answer for a whole view, which is cut into about so many patches."""
    return classify(networks.patches(resize_to_patches(view.sharpest, patches)))


def classify_keyframes(
    keyframes: list[View], networks: Networks, patches: int
) -> Iterator[tuple[View, Floats]]:
    """Yield each view with its (rows, columns, classes) probabilities, on the network's grid of cells.

    The network sees only what has changed, and now and then all.
    """
    probabilities: Floats = np.empty(0)
    for key, view in enumerate(keyframes):
        if key % CONFIG.refresh_keyframes == 0:
            probabilities = classified(view, networks, patches).chances
        elif (changed := _outdated(view, keyframes[key - 1], probabilities)).any():
            size, probabilities = probabilities.shape[1::-1], probabilities.copy()
            changed = cv2.resize(changed.astype(np.float32), size, interpolation=cv2.INTER_AREA) > 0
            pixels, cells = _crop_around(changed)
            fresh = classify(networks.patches(resize_to_patches(view.sharpest, patches)[pixels])).chances
            # The crop's edge lacks context, and there the old answer still holds.
            np.copyto(probabilities[cells], fresh, where=dilate(changed, 2 * CELLS)[cells][..., None])
        yield view, probabilities


def _outdated(view: View, before: View, probabilities: Floats) -> Mask:
    """Return where the colour has changed, or an actor has left a background of its own colour."""
    has_left = ((view.depth - before.depth > CONFIG.hand_m) | (view.depth == 0)) & (before.depth > 0)
    return changed_pixels(view, before) | open_mask(has_left & actor_mask(probabilities, view))


def _crop_around(cells: Mask) -> tuple[tuple[slice, ...], tuple[slice, ...]]:
    """Return the pixels and the cells of the patches around some cells.

    Its sides are whole fours of patches, since few distinct sizes let the runtime reuse its kernels.
    """
    (x0, y0, x1, y1), grid = np.divide(bounding_box(cells), CELLS), np.floor_divide(cells.shape, CELLS)
    size = np.minimum(4 * np.ceil((np.array([y1 - y0, x1 - x0]) + 2 * CONFIG.context_patches) / 4), grid)
    first = np.rint((np.array([y0 + y1, x0 + x1]) - size) / 2).clip(0, grid - size)
    ends = np.c_[first, first + size].astype(int)
    return tuple(slice(*end) for end in DINO_PATCH * ends), tuple(slice(*end) for end in CELLS * ends)


def enlarged(probabilities: Floats, view: View) -> Floats:
    """Return the probabilities of cells as (height, width, classes) for a view's pixels."""
    return np.asarray(cv2.resize(probabilities, (view.camera.width, view.camera.height)))


def actor_mask(probabilities: Floats, view: View) -> Mask:
    """Return the pixels that likelier show a body part than not, given the probabilities of cells."""
    return np.asarray(enlarged(probabilities, view)[..., ACTOR].sum(axis=2) > 0.5)


def plausible_parts(
    probabilities: Floats, view: View, things: Mask, ground: Mask, foreground: Mask, border: Mask
) -> Array:
    """Return each pixel's body part or 0, without the parts that neither move nor reach in from outside.

    `probabilities` is (height, width, classes), and the masks are as in `Observation`.
    """
    of_actors, sure = probabilities[..., ACTOR], probabilities[..., HAND] > CONFIG.sure_hand_probability
    near_hand = dilate(components_touching(probabilities[..., HAND] > 0.5, sure), CONFIG.fringe_px)
    threshold = np.where(foreground | near_hand, 0.5, CONFIG.static_actor_probability)
    likely, classes = (of_actors.sum(axis=2) > threshold) & ~ground, BODY + of_actors.argmax(axis=2)
    actors, anchors = np.zeros_like(likely), border.copy()
    for piece in split_by_depth(likely, view.depth, CONFIG.min_object_px // 2):
        pixel_m2 = view.pitch(piece) ** 2
        is_trunk = area_px(piece) * pixel_m2 > 2 * CONFIG.trunk_m**2
        if is_trunk or area_px(piece & sure) * pixel_m2 > CONFIG.min_hand_m2:
            anchors |= piece
        grips = (piece & sure).any() and (dilate(piece, CONFIG.fringe_px) & things).any()
        if grips or covered_share(foreground, piece) > _MIN_MOVING_SHARE or (piece & anchors).any():
            actors |= piece
    # A hand is on an arm, which comes from a trunk or from outside the picture.
    actors &= components_touching(dilate(actors | foreground | things, 2), anchors)
    hands = actors & (classes == HAND)
    classes[hands & ~components_touching(hands, sure)] = BODY
    return np.asarray(classes * actors, np.uint8)
