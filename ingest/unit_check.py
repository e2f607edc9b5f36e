"""Checking a depth unit that the recording does not state against the sizes of hands, heads and things.

A part's thickness is the diameter of the widest circle inside its outline. Unlike its length or its area,
that hardly changes when it is turned, partly hidden or cut by the picture's edge.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from affkg.ingest.frames import Camera
from affkg.ingest.networks import Networks
from affkg.ingest.networks.body_parts import BODY, HAND, HEAD, THING, classify, resize_to_patches
from affkg.ingest.recordings import Playback
from affkg.ingest.recordings.checks import DEPTH_UNITS, TUM_UNIT, depth_scale_advice
from affkg.ingest.sampling import detail_camera

_USUAL_THICKNESS_M = {HAND: 0.07, HEAD: 0.18, THING: 0.13, BODY: 0.25}
_TELLING = HAND, HEAD
"""The parts whose size varies little, the more reliable first: a head may be on a poster."""
_NOUNS = {HAND: "hands", HEAD: "heads", THING: "things"}
_NORMAL = 0.5, 1.6
"""One hand or head of so many times the usual thickness confirms the unit."""
_POSSIBLE = 0.18, 2.5
"""The same, from a fingertip to a large gripper. The nearest wrong units make it 0.1 and 4."""
_SMALLEST_IN_TUM = 0.4
"""Replaces the lower bound where TUM's unit is assumed: people keep millimetres in that layout, at 0.2."""
_LARGEST_THING, _FARTHEST_THING_M = 3.0, 2.5
"""Things vary, so alone they refute a unit only if they are so many times too thick, and so far away too."""
_NEAREST_READING_M = 0.07
"""No depth camera reads nearer, so a scene of things alone that lies within this refutes a unit too."""
_PLACES = 0.5, 0.25, 0.75, 0.4, 0.6, 0.1, 0.9
"""The frames that are looked at, in order, as shares of the selection. Hands are mostly in its middle."""
_FIRST_LOOKS = 3
"""The look ends after so many frames if nothing in them has a suspect size."""
_MEASURING_PIXELS = 320 * 240
_LEAST_RADIUS_PX = 3.5
"""At that size, a thinner part is a single cell of the network's."""
_SURE_CHANCE, _SURE_SHARE = 0.9, 0.3
"""A part counts if the network is this sure of this share of it."""
_LIKELY_ERROR = 1.7
"""A unit is named if it makes the thickness usual to within this factor."""
_LEAST_LEVELS = 20
"""So many different readings are no multiples of one step by chance."""


class PartSize(NamedTuple):
    """One hand, head, body or thing in one frame, at the unit that is being checked."""

    part: int
    """Its class in `networks.body_parts`."""
    thickness_m: float
    distance_m: float

    @property
    def ratio(self) -> float:
        """Its thickness over the usual one."""
        return self.thickness_m / _USUAL_THICKNESS_M[self.part]


class MeasuredFrame(NamedTuple):
    """What is measured in one frame."""

    depth: NDArray[np.float32]
    """(height, width), metres."""
    sizes: list[PartSize]


def check_depth_unit(recording: Playback, networks: Networks) -> None:
    """Raise a `RecordingError` that names the likely `--depth-scale` if an assumed unit is refuted."""
    if recording.assumed_depth_unit is None:
        return
    selection, camera = recording.selection, detail_camera(recording.camera)
    indices = dict.fromkeys(selection[int(place * len(selection))] for place in _PLACES)
    samples = (
        measure(classify(networks.patches(resize_to_patches(frame.color))).chances, frame.depth, camera)
        for index in indices
        for frame in recording.frames([index], camera)
    )
    if objection := refute(samples, recording.assumed_depth_unit):
        raise recording.refusal(objection)


def measure(chances: NDArray[np.float32], depth: NDArray[np.float32], camera: Camera) -> MeasuredFrame:
    """Measure the parts in `BodyParts.chances`, given the depth in metres that `camera` has of them."""
    scale = math.sqrt(_MEASURING_PIXELS / depth.size)
    size = math.ceil(camera.width * scale), math.ceil(camera.height * scale)
    depth = np.asarray(cv2.resize(depth, size, interpolation=cv2.INTER_NEAREST_EXACT), np.float32)
    focal, sizes = math.sqrt(camera.fx * camera.fy) * scale, []
    for part in _USUAL_THICKNESS_M:
        chance = cv2.resize(np.ascontiguousarray(chances[..., part]), size)
        shown = (chance > 0.5).view(np.uint8)
        count, labels = cv2.connectedComponents(shown)
        inset = cv2.distanceTransform(np.pad(shown, 1), cv2.DIST_L2, 5)[1:-1, 1:-1]
        for mask in (labels == label for label in range(1, count)):
            radius = float(inset[mask].max())
            core = depth[mask & (inset >= radius / 2)]
            is_sure = np.mean(chance[mask] > _SURE_CHANCE) >= _SURE_SHARE
            if is_sure and radius >= _LEAST_RADIUS_PX and np.mean(core > 0) >= 0.5:
                distance = float(np.median(core[core > 0]))
                sizes.append(PartSize(part, 2 * radius * distance / focal, distance))
    return MeasuredFrame(depth, sizes)


def refute(samples: Iterable[MeasuredFrame], unit: float) -> str | None:
    """Return why `unit`, in metres, is wrong and what is likely, or None. It draws no frame needlessly."""
    seen: list[PartSize] = []
    count = 0
    for count, sample in enumerate(samples, 1):
        seen += sample.sizes
        if any(one.part in _TELLING and _NORMAL[0] <= one.ratio <= _NORMAL[1] for one in seen):
            return None
        if count == _FIRST_LOOKS and all(
            one.part not in _TELLING and one.ratio <= _NORMAL[1] for one in seen
        ):
            break
    smallest = _SMALLEST_IN_TUM if unit == TUM_UNIT else _POSSIBLE[0]
    if not seen or not (typical := _impossible(seen, smallest, least_seen=min(count, 2))):
        return None
    return (
        f"It states no depth unit, and at {unit:g} m a unit the {_NOUNS[typical.part]} in it would be "
        f"{typical.thickness_m:.3g} m across and {typical.distance_m:.3g} m away. "
        f"{depth_scale_advice(_likely_units(typical.ratio, sample.depth, unit))} "
        f"If they are that size, give --depth-scale {unit:g}."
    )


def _impossible(seen: list[PartSize], smallest: float, least_seen: int) -> PartSize | None:
    """Return the median of the most telling kind of part that was seen enough, if it cannot be that size."""
    hand, head, thing = (_median(seen, part, least_seen) for part in (HAND, HEAD, THING))
    if typical := hand or head:
        return None if smallest <= typical.ratio <= _POSSIBLE[1] else typical
    body = _median(seen, BODY, 1)
    if not thing or (body and _NORMAL[0] <= body.ratio <= _POSSIBLE[1]):  # a person may move furniture
        return None
    is_huge = thing.ratio > _LARGEST_THING and thing.distance_m > _FARTHEST_THING_M
    return thing if is_huge or thing.distance_m < _NEAREST_READING_M else None


def _median(seen: list[PartSize], part: int, least_seen: int) -> PartSize | None:
    sizes = [(one.thickness_m, one.distance_m) for one in seen if one.part == part]
    return PartSize(part, *np.median(sizes, axis=0).tolist()) if len(sizes) >= least_seen else None


def _likely_units(ratio: float, depth: NDArray[np.float32], unit: float) -> list[float]:
    """Return the known units that undo sizes of `ratio` times the usual, the likeliest first."""
    errors = {other: abs(math.log(ratio * other / unit)) for other in DEPTH_UNITS if other != unit}
    ranked = sorted(errors, key=errors.__getitem__)
    likely = [other for other in ranked if errors[other] < math.log(_LIKELY_ERROR)] or ranked[:1]
    # Sizes cannot tell 4 from 5, but millimetres that were saved in a finer unit are all its multiples.
    levels = np.unique(np.rint(depth / unit).astype(np.int64))
    step = int(np.gcd.reduce(levels)) if len(levels) >= _LEAST_LEVELS else 1
    exact = [other for other in errors if ratio > 1 and math.isclose(other * step, unit)]
    return exact or sorted(likely, key=lambda other: other == TUM_UNIT)  # TUM's own data are such multiples
