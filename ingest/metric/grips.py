"""Where on an object a hand took hold, and from which side it came."""

from collections.abc import Callable

import numpy as np

from affkg.activity import Grip
from affkg.ingest.geometry.arrays import Array, Floats, nearest_distances
from affkg.ingest.metric.placements import Placements
from affkg.ingest.metric.thinning import rounded
from affkg.ingest.motion.timing import TimeAxis

SETTLING_S = 1.0
"""A grip is measured for this long after the first touch, in which the fingers close."""
FINGERTIP_M = 0.02
"""The hand's points that touch are those within this of its nearest."""
APPROACH_M, APPROACH_S = 0.05, 1.5
"""A hand comes along its last so many metres before the touch, if it covers them in this time."""


def find_grip(
    contact: slice,
    hand: Placements,
    thing: Placements,
    clouds: Callable[[int], tuple[Floats, Floats]],
    time: TimeAxis,
    frames: Array,
) -> Grip | None:
    """Return the grip of a contact, or None if the hand and the object never show together in it.

    Args:
        contact: Its samples.
        hand: The hand's placements.
        thing: The object's.
        clouds: Gives the (n, 3) world points of the hand and of the object in a sample that shows both.
        time: The samples' times.
        frames: (samples,) their frames.
    """
    shown = contact.start + np.flatnonzero(hand.measured[contact] & thing.measured[contact])
    if not len(shown):
        return None
    samples = shown[time.seconds[shown] <= time.seconds[shown[0]] + SETTLING_S]
    offsets = [
        (_touching(*clouds(sample)) - thing.positions[sample]) @ thing.rotations[sample] for sample in samples
    ]
    first = int(shown[0])
    point = thing.positions[first] + thing.rotations[first] @ np.median(offsets, axis=0)
    approach = _approach(hand, contact.start, time)
    return Grip(
        frame=int(frames[first]),
        point=rounded(point),
        approach=None if approach is None else rounded(approach),
    )


def _touching(hand: Floats, thing: Floats) -> Floats:
    """Return (3,) the middle of the object's points that are nearest to the hand."""
    distances = nearest_distances(thing, hand)
    return np.asarray(thing[distances < distances.min() + FINGERTIP_M].mean(axis=0))


def _approach(hand: Placements, touch: int, time: TimeAxis) -> Floats | None:
    """Return the (3,) unit vector along which a hand moved just before the sample of its touch."""
    window = time.window(touch, APPROACH_S, 0)
    positions = hand.positions[window][hand.measured[window]]
    steps = positions[-1:] - positions
    lengths = np.linalg.norm(steps, axis=1)
    far = np.flatnonzero(lengths > APPROACH_M)
    return steps[far[-1]] / lengths[far[-1]] if len(far) else None
