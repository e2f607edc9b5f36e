"""Who sits on what."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np

from affkg.ingest.geometry.arrays import Floats, Mask
from affkg.ingest.geometry.surfaces import Outline, Surface
from affkg.ingest.motion.courses import Course, bridged, duration
from affkg.ingest.motion.figures import Figures, Person
from affkg.ingest.stretches import runs

SEAT_M = 0.2, 0.7
SEATED_M = 0.5, 1.1
"""The least and the most height of a seat, and of a seated person's crown above it."""
SIT_S = 0.5
TRUNK_M = 0.09
"""The middle of a trunk is this far behind what shows of it."""


def sittings(
    courses: Mapping[str, Course], surfaces: Mapping[str, Surface], figures: Figures, seconds: Floats
) -> dict[tuple[str, str], Mask]:
    """Return the frames in which each person sits on each object or surface."""
    found: dict[tuple[str, str], Mask] = defaultdict(lambda: np.zeros(len(seconds), np.bool_))
    large = [
        course
        for course in courses.values()
        if any(_is_seat(own.top - own.bottom, own.outline) for own in course.stances)
    ]
    fixed = [(_owner(top, outline, large) or name, top, outline) for name, top, outline in _benches(surfaces)]
    for place, people in figures.people.items() if fixed or large else ():
        stances = [(course.name, course.at(place)) for course in large]
        seats = [
            (name, own.top, own.outline)
            for name, own in stances
            if _is_seat(own.top - own.bottom, own.outline)
        ]
        for body, person in people.items():
            if seat := next((name for name, top, edge in seats + fixed if _sits(person, top, edge)), None):
                found[body, seat][place] = True
    for frames in found.values():
        frames[:] = bridged(frames, seconds, SIT_S)
        for run in list(runs(frames)):
            frames[run] = duration(run, seconds) > SIT_S
    return found


def _is_seat(height: float, outline: Outline) -> bool:
    return SEAT_M[0] < height < SEAT_M[1] and outline.area > 0.04


def _benches(surfaces: Mapping[str, Surface]) -> Iterator[tuple[str, float, Outline]]:
    """Yield the surfaces that are as high above the lowest one as a seat is."""
    tops = {
        name: -float(own.plane.height(np.r_[own.outline.corners.mean(axis=0), 0]))
        for name, own in surfaces.items()
    }
    for name, top in tops.items():
        if SEAT_M[0] < top - min(tops.values()) < SEAT_M[1] - 0.1:
            yield name, top, surfaces[name].outline


def _owner(top: float, outline: Outline, seats: list[Course]) -> str | None:
    """Return the object whose top was taken for a surface."""
    for course in seats:
        stance = course.stances[0]
        if abs(stance.top - top) < 0.06 and outline.distance(stance.centre) < 0.05 and outline.area < 0.4:
            return course.name
    return None


def _sits(person: Person, top: float, outline: Outline) -> bool:
    """The hips are over the seat and down on it, and the legs go on below."""
    heights = person.points[:, 2] - top
    if not SEATED_M[0] < heights.max() < SEATED_M[1] or np.count_nonzero(heights < -0.1) < 5:
        return False
    waist = person.points[(heights > 0.15) & (heights < 0.35), :2]
    if len(waist) < 10:
        return False
    return bool(outline.distance(np.median(waist, axis=0) + TRUNK_M * person.sight) < 0.03)
