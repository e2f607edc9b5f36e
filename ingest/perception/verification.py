"""What a new track turns out to be, once it has been followed: one frame can fool SAM and the detector."""

from typing import Literal

import numpy as np

from affkg.ingest.config import CONFIG
from affkg.ingest.geometry.arrays import Array
from affkg.ingest.geometry.regions import grown, painted
from affkg.ingest.perception.observations import Observation
from affkg.ingest.sampling import spaced

_SAMPLES = 24


def verdict(pixels: list[Array], keyframes: list[Observation], stands: bool) -> Literal["object", "limb"] | None:
    """Say whether a track is an object, a piece of an arm that the network missed, or nothing.

    An object `stands` on a surface, or moves and is at some time apart from all actors, or is in a hand.
    """
    shown = [(own, seen) for own, seen in zip(pixels, keyframes, strict=True) if len(own) >= CONFIG.least_object_px]
    rows, centres = [], []
    for own, seen in spaced(shown, _SAMPLES) if shown else []:
        mask = painted(own, seen.parts.shape)
        around, points = grown(mask, CONFIG.fringe_px) & ~grown(mask, 1), seen.view.points(mask)
        centres += [np.median(points, axis=0)] if len(points) > len(own) / 10 else []
        area = len(own) * (seen.view.pitch(mask) or seen.view.pitch(around)) ** 2
        rows.append(
            (
                np.mean(seen.parts.take(own) > 0) < 0.5,
                np.mean((seen.mobile | seen.recoloured).take(own)),
                np.count_nonzero(around & seen.reaching) < CONFIG.least_object_px / 2,
                np.count_nonzero(seen.at_hand.take(own)) > CONFIG.least_object_px / 2 and area > CONFIG.least_hand_m2,
            )
        )
    is_no_actor, changes, is_apart, is_held = np.mean(rows, axis=0) if rows else np.zeros(4)
    moves = changes > 0.3 and (not centres or np.linalg.norm(np.ptp(centres, axis=0)) > CONFIG.hand_m / 2)
    if is_no_actor < 0.2:
        return None
    if (stands and not moves) or (moves and is_apart > 0.1) or is_held > 0.6 or (stands and is_apart):
        return "object"
    return "limb" if moves else None
