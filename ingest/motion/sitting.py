"""Who sits on what."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np

from affkg.ingest.geometry.arrays import Mask
from affkg.ingest.geometry.surfaces import Footprint, Surface
from affkg.ingest.motion.people import PeopleHistory, PersonPoints
from affkg.ingest.motion.timing import TimeAxis, fill_gaps
from affkg.ingest.motion.trajectories import ObjectPose, Trajectory
from affkg.ingest.runs import runs

MIN_SEAT_M, MAX_SEAT_M, MAX_BENCH_M = 0.2, 0.7, 0.6
"""A seat's least and most height. A surface must be lower than an object, or it is a table."""
MIN_SEAT_M2 = 0.04
"""A small stool's top."""
SEAT_TOP_M, SEAT_ASIDE_M, MAX_SEAT_TOP_M2 = 0.06, 0.05, 0.4
"""A surface is an object's top if it is this near to it in height and aside, and no larger than a chair."""
SEATED_HEIGHT_M = 0.5, 1.1
"""The range of a seated person's crown above the seat."""
LEGS_BELOW_M, MIN_LEG_POINTS = 0.1, 5
"""So many of a seated person's points are this far below the seat."""
WAIST_M, MIN_WAIST_POINTS = (0.15, 0.35), 10
"""The waist is in this range above the seat, over the thighs, and so many points locate it."""
TRUNK_RADIUS_M, OVERHANG_M = 0.09, 0.03
"""The middle of a trunk is this far behind what shows of it, and at most this far outside the seat."""
MIN_SIT_S = 0.5
"""Someone who is at a seat for less is passing it, and someone who leaves it for less has not got up."""

Seat = tuple[str, float, Footprint]
"""An entity's id, the z of its top in metres, and its outline."""


def find_sitting(
    trajectories: Mapping[str, Trajectory],
    surfaces: Mapping[str, Surface],
    people: PeopleHistory,
    time: TimeAxis,
) -> dict[tuple[str, str], Mask]:
    """Return the samples in which a person sits on an object or a surface, by their two ids."""
    sitting: dict[tuple[str, str], Mask] = defaultdict(lambda: np.zeros(len(time), np.bool_))
    chairs = [trajectory for trajectory in trajectories.values() if any(map(_is_seat, trajectory.poses))]
    benches = [(_chair_under(top, edge, chairs) or name, top, edge) for name, top, edge in _benches(surfaces)]
    for sample, persons in people.persons.items() if benches or chairs else ():
        poses = [(chair.name, chair.at(sample)) for chair in chairs]
        seats = [(name, pose.top, pose.outline) for name, pose in poses if _is_seat(pose)] + benches
        for body, person in persons.items():
            if seat := next((name for name, top, edge in seats if _sits(person, top, edge)), None):
                sitting[body, seat][sample] = True
    for mask in sitting.values():
        mask[:] = fill_gaps(mask, time.seconds, MIN_SIT_S)
        for run in list(runs(mask)):
            mask[run] = time.duration_s(run) > MIN_SIT_S
    return sitting


def _is_seat(pose: ObjectPose) -> bool:
    return MIN_SEAT_M < pose.top - pose.bottom < MAX_SEAT_M and pose.outline.area > MIN_SEAT_M2


def _benches(surfaces: Mapping[str, Surface]) -> Iterator[Seat]:
    """Yield the surfaces that are as high above the lowest one as a seat is."""
    tops = {
        name: -float(surface.plane.height(np.r_[surface.outline.corners.mean(axis=0), 0]))
        for name, surface in surfaces.items()
    }
    for name, top in tops.items():
        if MIN_SEAT_M < top - min(tops.values()) < MAX_BENCH_M:
            yield name, top, surfaces[name].outline


def _chair_under(top: float, outline: Footprint, chairs: list[Trajectory]) -> str | None:
    """Return the id of the object whose top was taken for a surface, if any."""
    for chair in chairs if outline.area < MAX_SEAT_TOP_M2 else ():
        pose = chair.poses[0]
        if abs(pose.top - top) < SEAT_TOP_M and outline.distance(pose.centre) < SEAT_ASIDE_M:
            return chair.name
    return None


def _sits(person: PersonPoints, top: float, outline: Footprint) -> bool:
    """The hips are over the seat and down on it, and the legs go on below."""
    heights = person.points[:, 2] - top
    waist = person.points[(heights > WAIST_M[0]) & (heights < WAIST_M[1]), :2]
    return bool(
        SEATED_HEIGHT_M[0] < heights.max() < SEATED_HEIGHT_M[1]
        and np.count_nonzero(heights < -LEGS_BELOW_M) >= MIN_LEG_POINTS
        and len(waist) >= MIN_WAIST_POINTS
        and outline.distance(np.median(waist, axis=0) + TRUNK_RADIUS_M * person.view_direction) < OVERHANG_M
    )
