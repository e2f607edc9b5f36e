"""What a new track turns out to be, once it has been followed: one frame can fool SAM and the detector."""

from collections.abc import Callable
from typing import Literal

import numpy as np

from affkg.ingest.config import CONFIG
from affkg.ingest.geometry.arrays import Array, Mask
from affkg.ingest.geometry.regions import grown, painted
from affkg.ingest.geometry.view import repainting
from affkg.ingest.networks.body_parts import HAND
from affkg.ingest.perception.observations import Observation
from affkg.ingest.sampling import spaced

_SAMPLES = 24


def _travel(pixels: list[Array], keyframes: list[Observation]) -> float:
    """Return the metres between the ends of a track's way, whatever one stray frame says. NaN without depth."""
    shown = [(own, seen) for own, seen in zip(pixels, keyframes, strict=True) if len(own) > max(map(len, pixels)) / 3]
    clouds = (seen.view.points(painted(own, seen.parts.shape)) for own, seen in (spaced(shown, _SAMPLES) if shown else []))
    centres = [np.median(points, axis=0) for points in clouds if len(points) > CONFIG.least_object_px / 2]
    return float(np.linalg.norm(np.subtract(*np.percentile(centres, [97, 3], axis=0)))) if centres else np.nan


def _is_no_finger(mask: Mask, area_m2: float, seen: Observation) -> bool:
    """The network misses fingertips, and SAM outlines them. They are small, and have the hand's colour."""
    hand = grown(mask, 4 * CONFIG.fringe_px) & (seen.parts == HAND)
    if area_m2 < CONFIG.least_hand_m2 or not hand.any():
        return False
    tones = (np.median(seen.view.tone[own], axis=0) for own in (mask, hand))
    return area_m2 > CONFIG.hand_m**2 / 2 or repainting(*tones) > CONFIG.recoloured


def verdict(pixels: list[Array], keyframes: list[Observation], stands: bool, known: Callable[[int], Mask]) -> Literal["object", "limb"] | None:
    """Say whether a track is an object, a piece of an arm that the network missed, or nothing.

    An object `stands` on a surface, or moves and is at some time apart from all else, or is in a hand.
    `known` gives the pixels of the other tracks in a keyframe.
    """
    shown, rows = [place for place, own in enumerate(pixels) if len(own) >= CONFIG.least_object_px], []
    for place in spaced(shown, _SAMPLES) if shown else []:
        own, seen = pixels[place], keyframes[place]
        mask = painted(own, seen.parts.shape)
        around = grown(mask, CONFIG.fringe_px) & ~grown(mask, 1)
        area = len(own) * (seen.view.pitch(mask) or seen.view.pitch(around)) ** 2
        rows.append(
            (
                np.mean(seen.parts.take(own) > 0) < 0.5,
                np.mean((seen.mobile | seen.recoloured).take(own)),
                np.count_nonzero(around & seen.reaching) < CONFIG.least_object_px / 2,
                np.count_nonzero(around & (seen.reaching | known(place))) < CONFIG.least_object_px / 2,
                np.count_nonzero(seen.at_hand.take(own)) > CONFIG.least_object_px / 2 and _is_no_finger(mask, area, seen),
            )
        )
    is_no_actor, changes, is_left, is_apart, is_held = np.mean(rows, axis=0) if rows else np.zeros(5)
    moves = changes > 0.3 and not _travel(pixels, keyframes) < CONFIG.hand_m / 2
    if is_no_actor < 0.2:
        return None
    if (stands and not moves) or (moves and is_apart > 0.1) or (is_held > 0.6 and is_no_actor > 0.5) or (stands and is_left):
        return "object"
    return "limb" if moves else None
