"""What a body part does to an object, beyond touching it."""

from collections import Counter, defaultdict
from collections.abc import Mapping

import numpy as np

from affkg.ingest.geometry.arrays import Mask
from affkg.ingest.motion.courses import Course, around
from affkg.ingest.motion.figures import Figures, gap, level
from affkg.ingest.motion.manners import Manners
from affkg.ingest.motion.states import States
from affkg.ingest.stretches import runs

PUSH_M = 0.05
"""The least way of a push or a pull."""
STRIKE_M = 0.12
"""Ten frames a second miss a blow itself, and show the hand or the foot only this near."""
KICK_M = 0.12
OUT_OF_REACH_M = 1.25
"""With the head this far above a thing, no hand gets down to it."""
MOUTH_M, FACE_M = 0.17, 0.17
"""The mouth is this far below the crown, and an object is near the head within this of that point."""

_Found = dict[tuple[str, str], Mask]


def actions(mover: Manners, states: States, figures: Figures) -> _Found:
    """Return the frames of each action of each body part on an object that travels."""
    found: _Found = defaultdict(states.never)
    course, frames = mover.course, mover.frames
    touches = {
        name: own for name, own in states.of(mover.name, "C").items() if states.entities[name].kind == "hand"
    }
    for run in runs(frames["moving"]):
        blow = slice(run.start, run.start + 1)
        if body := _kicker(mover, run, figures):
            found["kicks", body][around(blow, course.seconds, 0.15, 0.25)] = True
            continue
        # A thing often seems to slide a little as it is picked up or set down.
        for slide in (
            () if (frames["carried"][run] | frames["tilted"][run]).any() else runs(frames["sliding"][run])
        ):
            slide = slice(run.start + slide.start, run.start + slide.stop)
            if np.linalg.norm(course.shift(slide)) > PUSH_M and (
                hand := _pusher(mover, slide, touches, figures)
            ):
                found[_way(course, slide, hand, figures), hand][slide] = True
    for place in np.flatnonzero(frames["carried"] & course.known).tolist():
        for name, person in figures.people.get(place, {}).items():
            if person.crown is not None and figures.heads[name]:
                face = person.crown + np.r_[0.03 * person.sight, -MOUTH_M]
                if (
                    np.linalg.norm(course.path[place] - face) < 0.5
                    and gap(course.at(place).points, face[None]) < FACE_M
                ):
                    found["near", figures.heads[name].most_common(1)[0][0]][place] = True
    return found


def _kicker(mover: Manners, run: slice, figures: Figures) -> str | None:
    """Return the person whose foot is at an object on the floor as it starts off."""
    course, before = mover.course, max(run.start - 1, 0)
    start = around(slice(run.start, run.start + 1), course.seconds, 0.25, 0.25)
    speed = np.linalg.norm(course.velocity[start], axis=1).max()
    if not mover.grounded[before] or np.linalg.norm(course.shift(run)) < KICK_M or speed < 0.3:
        return None
    floor = course.at(before).bottom
    for place in range(start.start, start.stop):
        for name, person in figures.people.get(place, {}).items():
            heights = person.points[:, 2] - floor
            shins = person.points[np.abs(heights) < 0.3]
            if gap(shins, course.at(place).points) > STRIKE_M + 2 * course.slack:
                continue
            is_legs = person.crown is None and bool(np.ptp(person.points[:, :2], axis=0).max() < 0.8)
            is_legs &= bool(heights.min() > -0.1) and not mover.touched[start].any() and mover.is_free(place)
            if is_legs or heights.max() > OUT_OF_REACH_M:
                return name
    return None


def _pusher(mover: Manners, slide: slice, touches: Mapping[str, Mask], figures: Figures) -> str | None:
    touching = Counter({name: int(frames[slide].sum()) for name, frames in touches.items()})
    if touching.total():
        return touching.most_common(1)[0][0]
    start = around(slice(slide.start, slide.start + 1), mover.course.seconds, 0.15, 0.15)
    reach, hand = min(
        figures.nearest_hand(at, mover.course.at(at).points) for at in range(start.start, start.stop)
    )
    return hand if reach < STRIKE_M / 2 else None


def _way(course: Course, slide: slice, name: str, figures: Figures) -> str:
    """Towards the arm is a pull. Sideways, it is one if the hand goes ahead of the object."""
    heading, votes = level(course.shift(slide)), [0.0]
    for place in range(slide.start, slide.stop):
        if hand := figures.hands.get(place, {}).get(name):
            ahead = (hand.points.mean(axis=0) - course.path[place])[:2] @ heading
            votes.append(hand.arm @ heading + 0.5 * np.clip(ahead / 0.05, -1, 1))
    return "pulls" if sum(votes) > 0 else "pushes"
