"""Which pixels of an earlier view still show the same, judged by depth and colour with no network."""

from collections.abc import Iterable

import numpy as np

from affkg.ingest.config import CONFIG
from affkg.ingest.geometry.arrays import Array, Mask, compiled
from affkg.ingest.geometry.view import View, shadowless_tone_distance, tolerance, tone_distance
from affkg.ingest.networks.body_parts import HAND
from affkg.ingest.perception.observations import Observation

SAME, CHANGED, HIDDEN, GRIPPED = range(4)
"""The states of a pixel. A gripped one is hidden by a hand that is close in front of it."""
_HIDING_TOLERANCES, _HIDING_PART_TOLERANCES, _HIDING_RECOLOURED_TOLERANCES = 3, 2, 1.5
"""A reading that is nearer by so many of the sensor's tolerances hides a pixel: by itself, where a body part
shows, and where the colour has changed too."""
_MAX_TOLERANCES = 4
"""A larger step in depth says no more, so that some change of colour is always needed too."""


def pixel_states(before: View, observation: Observation, pixels: Array) -> tuple[Array, Array]:
    """Return the state of each of (n,) flat pixel indices of an earlier view, and where each is now."""
    now_at, depth = observation.view.reprojected(before, pixels)
    then = depth, before.tone.reshape(-1, 3)[pixels]
    now = observation.view.depth.ravel(), observation.view.tone.reshape(-1, 3)
    parts = observation.body_parts.ravel()
    return _states(now_at, then, now, parts, before.noise, CONFIG.color_change, CONFIG.hand_m), now_at


def is_unchanged(view: View, mask: Mask, keyframes: Iterable[Observation]) -> bool:
    """Say whether most of what a view's mask shows is there, or hidden, in most keyframes."""
    changed = [
        np.mean(pixel_states(view, keyframe, np.flatnonzero(mask))[0] == CHANGED) for keyframe in keyframes
    ]
    return bool(np.percentile(changed, 100 * CONFIG.most) < 0.5)


@compiled
def _states(
    now_at: Array,
    then: tuple[Array, ...],
    now: tuple[Array, ...],
    parts: Array,
    noise: float,
    color_change: float,
    hand_m: float,
) -> Array:
    """`then` has the depth and the tone of each of the pixels, and `now` of the whole flat image."""
    states = np.zeros(len(now_at), np.uint8)
    for k, pixel in enumerate(now_at):
        old, new = then[0][k], now[0][pixel]
        nearer = (old - new) / tolerance(old, noise) if old > 0 and new > 0 else 0.0
        difference = tone_distance(then[1][k], now[1][pixel]) / color_change
        if pixel < 0:
            states[k] = HIDDEN
        elif (
            nearer > _HIDING_TOLERANCES
            or (difference > 1 and nearer > _HIDING_RECOLOURED_TOLERANCES)
            or (parts[pixel] and (difference > 0.5 or nearer > _HIDING_PART_TOLERANCES))
        ):
            states[k] = GRIPPED if parts[pixel] == HAND and old - new < hand_m else HIDDEN
        elif (
            shadowless_tone_distance(then[1][k], now[1][pixel]) > color_change
            or difference * min(abs(nearer), _MAX_TOLERANCES) > 1
        ):
            states[k] = CHANGED
    return states
