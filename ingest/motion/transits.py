"""What an object on the move does to another: it is above it, or comes to cover it."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from affkg.ingest.geometry.arrays import Array, Mask
from affkg.ingest.motion.courses import Course, Stance, around, duration
from affkg.ingest.motion.manners import Manners
from affkg.ingest.motion.states import States
from affkg.ingest.stretches import runs

ASIDE_M = 0.025
"""How far beside another object's outline something is still above it, beyond the slack."""
OVERHEAD_M = 0.4
_WIDEST_M = 0.6
_BEFORE_COVER_S = 1.5
"""What is covered shows within this time before the cover is set down, or after it is lifted."""


def transits(mover: Manners, courses: Mapping[str, Course], states: States) -> dict[tuple[str, str], Mask]:
    """Return the frames of each relation of the mover to each other object."""
    found: dict[tuple[str, str], Mask] = defaultdict(states.never)
    course, tilted = mover.course, mover.frames["tilted"]
    aloft = np.flatnonzero((mover.frames["carried"] | mover.frames["falling"] | tilted) & course.known)
    stays = list(runs(course.known & ~course.moving & ~mover.frames["carried"]))
    stays = [stay for stay in stays if duration(stay, course.seconds) > 0.25]
    middles = np.array([(stay.start + stay.stop) // 2 for stay in stays], int)
    time = around(course.life, course.seconds, _BEFORE_COVER_S, _BEFORE_COVER_S)
    for name, other in courses.items():
        if other is course or not (_overlap(time, other.life) or _overlap(time, states.shown[name])):
            continue
        for place in aloft[_is_near(course, other, aloft) & other.known[aloft]]:
            upper, lower = course.at(place), other.at(place)
            foot = mover.mouth[place] if tilted[place] else np.r_[upper.centre[:2], upper.bottom]
            if (
                -0.02 < foot[2] - lower.top < OVERHEAD_M
                and lower.outline.distance(foot) < ASIDE_M + other.slack
            ):
                found["above", name][place] = True
        for index in np.flatnonzero(_is_near(course, other, middles)):
            if _covers(mover, stays[index], other, states):
                found["covers", name][stays[index]] = True
    return found


def _overlap(one: slice, other: slice) -> bool:
    return bool(one.start < other.stop and other.start < one.stop)


def _is_near(course: Course, other: Course, places: Array) -> Mask:
    apart = course.path[places, :2] - other.centres[other.rows(places), :2]
    return np.asarray(np.linalg.norm(apart, axis=1) < _WIDEST_M)


def _covers(mover: Manners, stay: slice, other: Course, states: States) -> bool:
    seconds, middle = other.seconds, (stay.start + stay.stop) // 2
    upper = mover.course.at(middle)
    if other.at(middle).outline.distance(upper.centre) > 0.1 or not mover.seen[stay].any():
        return False
    seen = states.seen(other.name)
    for end, step in ((stay.start, 1), (stay.stop - 1, -1)):
        window = around(
            slice(end, end + 1), seconds, _BEFORE_COVER_S * (step > 0), _BEFORE_COVER_S * (step < 0)
        )
        shown = (np.flatnonzero(seen[window]) + window.start)[::step]
        if not len(shown) or not mover.course.moving[window].any():
            continue
        lower = other.at(shown[len(shown) // 3])
        if other.moving[window].mean() > 0.5 or states.ever(other.name, "C", "hand")[window].mean() > 0.7:
            continue
        if _encloses(upper, lower, other.slack) and (
            seen[stay].mean() < 0.7 or states.ever(other.name, "Cont")[stay].any()
        ):
            return True
        is_open = states.entities[other.name].convexity == "concave"
        if (
            is_open
            and states.entities[mover.name].convexity != "concave"
            and _closes(upper, lower, other.slack)
        ):
            return True
    return False


def _encloses(upper: Stance, lower: Stance, slack: float) -> bool:
    """Two solids cannot be in one place, so the larger is hollow."""
    return bool(
        lower.outline.area < upper.outline.area
        and np.mean(upper.outline.distance(lower.points) < slack) > 0.7
        and lower.top < upper.top + slack
        and upper.bottom < (lower.bottom + lower.top) / 2 + slack
        and lower.bottom < upper.bottom + 0.02 + slack
    )


def _closes(upper: Stance, lower: Stance, slack: float) -> bool:
    points = lower.points
    rim = points[points[:, 2] > lower.top - 0.01]
    return bool(
        abs(upper.bottom - lower.top) < 0.025 + slack
        and upper.top > lower.top - slack
        and np.mean(upper.outline.distance(rim) < 0.008 + slack) > 0.85
    )
