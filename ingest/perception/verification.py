"""What a new track turns out to be, once it has been followed: one frame can fool SAM and the detector."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from affkg.ingest.config import CONFIG
from affkg.ingest.geometry.arrays import Array, Mask
from affkg.ingest.geometry.regions import area_px, grown, painted
from affkg.ingest.geometry.shapes import object_pitch
from affkg.ingest.perception.observations import Observation
from affkg.ingest.sampling import spaced

_SAMPLES = 24


class _Glance(NamedTuple):
    """A track in one keyframe; or the means of these, when all are numbers."""

    is_actor: float
    is_thing: float
    is_ground: float
    is_at_edge: float
    changes: float
    """The share of its pixels that look otherwise at another time."""
    is_left: float
    """No actor meets it."""
    rests_apart: float
    """Nothing meets it, and it is where it was in the keyframe before."""
    is_down: float
    """It is where it was in the keyframe before, with a surface at its foot."""
    is_held: float
    area_m2: float


def verdict(
    pixels: list[Array], keyframes: list[Observation], known: Callable[[int], Mask], stands_at: int | None
) -> Literal["object", "limb"] | None:
    """Say whether a track is an object, a piece of an arm that the network missed, or nothing.

    An object stands on a surface, or is moved and left, or is in a hand. A small one must be seen by itself,
    since fingertips are small too.

    Args:
        pixels: The track's, in each keyframe.
        keyframes: A window's.
        known: Gives the pixels of the other tracks in a keyframe.
        stands_at: The keyframe in which it was found on a surface, if it was.
    """

    def glance(place: int) -> _Glance:
        own, seen = pixels[place], keyframes[place]
        mask, few = painted(own, seen.parts.shape), CONFIG.min_object_px / 2
        around = grown(mask, CONFIG.fringe_px) & ~grown(mask, 1)
        is_left = area_px(around & seen.reaching) < few
        before = abs(place - 1) % len(pixels)
        was, _ = seen.view.reprojected(keyframes[before].view, pixels[before])
        rests = area_px(mask.take(was[was >= 0])) > CONFIG.at_rest_share * len(own)
        changes, pitch = (
            float(np.mean(seen.changed.take(own))),
            object_pitch(seen.view, mask),
        )
        foot = (
            around & seen.ground & (np.abs(seen.view.depth - pitch * seen.view.camera.fx) < CONFIG.hand_m / 2)
        )
        return _Glance(
            area_px(seen.parts.take(own)) > len(own) / 2,
            float(np.mean(seen.things.take(own))),
            area_px(seen.ground.take(own)) > len(own) * CONFIG.most,
            area_px(seen.rim.take(own)) > few,
            changes,
            is_left,
            is_left and rests and changes > 0.5 and area_px(around & known(place)) < few,
            rests and area_px(foot) > few,
            area_px(seen.at_hand.take(own)) > few,
            len(own) * pitch**2,
        )

    shown = [place for place, own in enumerate(pixels) if len(own) >= CONFIG.min_object_px]
    if not shown:
        return None
    glances = [glance(place) for place in spaced(shown, _SAMPLES)]
    usual = _Glance(*np.mean(glances, axis=0))
    is_large = np.percentile([own.area_m2 for own in glances], 75) > CONFIG.min_held_m2
    is_thing = usual.is_thing > max(CONFIG.min_thing_share, 1.5 * usual.is_actor)
    # Depth flickers on shiny furniture, so what is no thing, and meets no one, must change the most.
    least_change = 0.3 if is_thing else 0.5 if usual.is_left < 1 else CONFIG.most
    moves = usual.changes > least_change and staying(pixels, keyframes) < CONFIG.most
    moves = moves and not _travel([(pixels[k], keyframes[k]) for k in shown]) < CONFIG.hand_m / 2
    if usual.is_actor > 0.8:
        return None
    # A patch of a gaudy sleeve passes for a held thing too, but not for long.
    seconds = np.array([seen.view.seconds for seen in keyframes])
    lasts = np.ptp(seconds[shown]) >= min(2 * CONFIG.glimpse_s, np.ptp(seconds) / 2)
    if lasts and min(usual.is_thing, usual.is_held - usual.is_left) > 0.5:
        return "object"
    if moves and usual.is_at_edge > CONFIG.most:
        return "limb"
    if (
        stands_at in shown
        and usual.is_ground < 0.3
        and (glance(stands_at or 0).is_left or (is_large and not moves))
    ):
        return "object"
    if (moves or (usual.is_held and is_thing)) and usual.rests_apart * len(glances) > 1:
        return "object"
    is_no_finger = usual.area_m2 > CONFIG.hand_m**2 / 2 and (moves or usual.is_down > 0.5)
    is_in_use = lasts and usual.is_held > 0.5 and (is_no_finger or is_thing)
    if (
        is_large
        and usual.is_actor < 0.5
        and (is_in_use or (moves and max(usual.is_down, usual.is_left) > 0.2))
    ):
        return "object"
    return "limb" if moves and max(usual.is_left, usual.is_thing) < 0.5 else None


def staying(pixels: list[Array], keyframes: list[Observation]) -> float:
    """Return the share of a track's pixels that are where it shows best, at its farthest from there."""
    shown = [(own, seen.view) for own, seen in zip(pixels, keyframes, strict=True) if len(own)]
    if not shown:
        return 1.0
    best, there = max(shown, key=lambda pair: len(pair[0]))
    inside, shares = painted(best, there.depth.shape), []
    for own, view in spaced(shown, _SAMPLES):
        places, now = there.reprojected(view, own)
        then = there.depth.take(places)
        is_level = (np.abs(now - then) < CONFIG.hand_m / 2) | (now * then == 0)
        shares.append(np.mean((places < 0) | (inside.take(places) & is_level)))
    return float(np.percentile(shares, 10))


def _travel(shown: list[tuple[Array, Observation]]) -> float:
    """Return the metres between the ends of a track's way, without strays. NaN without depth."""
    most = max(len(own) for own, _ in shown)
    clear = spaced([(own, seen) for own, seen in shown if len(own) > most / 3], _SAMPLES)
    clouds = (seen.view.points(painted(own, seen.parts.shape)) for own, seen in clear)
    centres = [np.median(points, axis=0) for points in clouds if len(points) > CONFIG.min_object_px / 2]
    return float(np.linalg.norm(np.subtract(*np.percentile(centres, [97, 3], axis=0)))) if centres else np.nan
