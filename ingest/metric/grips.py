"""Where on an object a hand took hold, and from which side it came."""

from typing import NamedTuple

import numpy as np

from affkg.activity import Grip
from affkg.activity.entity import ELONGATION
from affkg.ingest.geometry.arrays import UP, Array, Floats
from affkg.ingest.metric.body_parts import FINGERTIP_M
from affkg.ingest.metric.placements import Placements
from affkg.ingest.metric.thinning import rounded
from affkg.ingest.motion.timing import TimeAxis

SETTLING_S = 1.0
"""A grip is measured for this long after the first touch, in which the fingers close."""
APPROACH_M, APPROACH_S = 0.05, 1.5
"""A hand comes along its last so many metres before the touch, if it covers them in this time."""
HAND_SPAN_M = 0.11
"""Thumb and fingers close around no more than this. What is wider is held by a rim, a handle or two hands."""
_MIN_SINE = 0.1
"""An approach that is nearer to vertical has no left and right."""


class Touch(NamedTuple):
    """One contact between a hand and an object."""

    samples: slice
    palm: Placements
    """The hand's centre."""
    tips: Placements
    """The part of the hand that is nearest to the object."""
    thing: Placements
    size: tuple[float, float, float] | None
    """The object's length, width and height in metres."""
    is_lifted: bool


def find_grip(touch: Touch, time: TimeAxis, frames: Array) -> Grip | None:
    """Return a contact's grip, or None if the hand and the object never show together in it.

    `frames` are the samples'. A hand that was not seen to come is taken to have come the way that it points.
    """
    thing, contact = touch.thing, touch.samples
    shown = contact.start + np.flatnonzero(touch.tips.measured[contact] & thing.measured[contact])
    if not len(shown):
        return None
    first, samples = int(shown[0]), shown[time.seconds[shown] <= time.seconds[shown[0]] + SETTLING_S]

    def on_object(part: Placements) -> Floats:
        offsets = part.positions[samples] - thing.positions[samples]
        return np.asarray(np.median(np.einsum("ni,nij->nj", offsets, thing.rotations[samples]), axis=0))

    to_world, offset = thing.rotations[first], on_object(touch.tips)
    travel = _last_travel(touch.palm, contact.start, time)
    way = offset - on_object(touch.palm) if travel is None else travel @ to_world
    approach = way / (np.linalg.norm(way) or 1)
    offset = offset + approach * FINGERTIP_M / 2  # from the middle of the fingertips to their ends
    if touch.size:
        offset = _within(touch.size, offset, approach, touch.is_lifted)
    return Grip(
        frame=int(frames[first]),
        point=rounded(thing.positions[first] + to_world @ offset),
        approach=rounded(to_world @ approach) if approach.any() else None,
    )


def _within(size: tuple[float, float, float], offset: Floats, approach: Floats, is_lifted: bool) -> Floats:
    """Return a point of an object's own frame within its box, and between the fingers if those enclose it.

    The camera sees the fingers on one side only, and what is lifted has others opposite them.
    """
    length, width, _ = size
    offset = np.clip(offset, -np.divide(size, 2), np.divide(size, 2))
    if not is_lifted or width > HAND_SPAN_M:
        return offset
    closing = np.cross(approach, UP)
    if length > ELONGATION * width or np.linalg.norm(closing) < _MIN_SINE:
        closing = np.array([0.0, 1, 0])
    return np.asarray(offset - closing * (closing @ offset) / (closing @ closing))


def _last_travel(hand: Placements, touch: int, time: TimeAxis) -> Floats | None:
    """Return (3,) how a hand moved just before the sample of its touch, if it was seen to."""
    window = time.window(touch, APPROACH_S, 0)
    positions = hand.positions[window][hand.measured[window]]
    steps = positions[-1:] - positions
    far = np.flatnonzero(np.linalg.norm(steps, axis=1) > APPROACH_M)
    return steps[far[-1]] if len(far) else None
