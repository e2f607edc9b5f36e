"""What a body part does to an object beyond touching it: kicks, pushes, pulls, and having it at the face."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from affkg.ingest.geometry.arrays import Mask
from affkg.ingest.motion.classifier import MotionClassifier
from affkg.ingest.motion.context import ObjectContext
from affkg.ingest.motion.people import cloud_distance, heading
from affkg.ingest.runs import runs

# Kicks
MIN_KICK_M, MIN_KICK_M_S = 0.12, 0.3
"""The least distance and starting speed of a kicked object. A brushing foot gives less."""
FOOT_REACH_M, KICK_SEARCH_S = 0.12, 0.25
"""Ten samples a second miss the blow, and show the foot only this near, within this time of the start."""
KICK_EPISODE_S = 0.15, 0.25
"""A kick is stored as lasting so long before and after the object starts: the leg's swing."""
SHIN_M = 0.3
"""A foot or a shin is within this of the floor."""
STRIDE_M, BELOW_FLOOR_M = 0.8, 0.1
"""What shows of a person is legs if it is no wider than this, and goes no further below the object."""
OUT_OF_REACH_M = 1.25
"""With the head this far above a thing, no hand gets down to it."""

# Pushes and pulls
MIN_PUSH_M = 0.05
"""A shorter slide is a nudge."""
FLICK_REACH_M, FLICK_SEARCH_S = 0.06, 0.15
"""A flick shows no contact: only a hand this near, within this time of the start."""
LEADING_M, LEADING_WEIGHT = 0.05, 0.5
"""A hand this far ahead of the object speaks for a pull, with this weight beside the arm's direction."""

# At the face
MOUTH_BELOW_M, MOUTH_BEHIND_M = 0.17, 0.03
"""The mouth is this far below the crown, and this much farther from the camera than the scalp that shows."""
FACE_M, FACE_SEARCH_M = 0.17, 0.5
"""An object is near the head within the first of the mouth. With its centre beyond the second, none is."""


def find_actions(motion: MotionClassifier) -> dict[tuple[str, str], Mask]:
    """Return the samples of each action on the object, by relation and the body part's id."""
    context, masks, trajectory = motion.context, motion.masks, motion.context.trajectory
    actions: dict[tuple[str, str], Mask] = defaultdict(context.relations.empty_mask)
    touches = {
        name: mask
        for name, mask in context.relations.by_subject(trajectory.name, "C").items()
        if context.relations.entities[name].kind == "hand"
    }
    for run in runs(masks["moving"]):
        if body := _kicker(context, run):
            actions["kicks", body][trajectory.time.window(run.start, *KICK_EPISODE_S)] = True
        # A thing often seems to slide a little as it is picked up or set down.
        elif not (masks["carried"][run] | masks["tilted"][run]).any():
            for part in runs(masks["sliding"][run]):
                slide = slice(run.start + part.start, run.start + part.stop)
                is_far = np.linalg.norm(trajectory.displacement(slide)) > MIN_PUSH_M
                if is_far and (hand := _pusher(context, slide, touches)):
                    actions["pulls" if _is_pull(context, slide, hand) else "pushes", hand][slide] = True
    for sample in np.flatnonzero(masks["carried"] & trajectory.known).tolist():
        for head in _heads_near(context, sample):
            actions["near", head][sample] = True
    return actions


def _kicker(context: ObjectContext, run: slice) -> str | None:
    """Return the person whose foot is at an object on the floor as it starts off."""
    trajectory, before = context.trajectory, context.trajectory.time.with_origin(run).start
    start = trajectory.time.window(run.start, KICK_SEARCH_S, KICK_SEARCH_S)
    speed = np.linalg.norm(trajectory.velocity[start], axis=1).max()
    distance = np.linalg.norm(trajectory.displacement(run))
    if not context.grounded[before] or distance < MIN_KICK_M or speed < MIN_KICK_M_S:
        return None
    floor = trajectory.at(before).bottom
    for sample in range(start.start, start.stop):
        for name, person in context.people.persons.get(sample, {}).items():
            heights = person.points[:, 2] - floor
            shins = person.points[np.abs(heights) < SHIN_M]
            if cloud_distance(shins, trajectory.at(sample).points) > FOOT_REACH_M + trajectory.travel_noise_m:
                continue
            is_legs = (
                person.crown is None
                and np.ptp(person.points[:, :2], axis=0).max() < STRIDE_M
                and heights.min() > -BELOW_FLOOR_M
                and not context.touched[start].any()
                and context.is_released(sample)
            )
            if is_legs or heights.max() > OUT_OF_REACH_M:
                return name
    return None


def _pusher(context: ObjectContext, slide: slice, touches: dict[str, Mask]) -> str | None:
    """Return the hand that touches a sliding object longest, or else one that is near as it starts."""
    trajectory = context.trajectory
    shares = {name: trajectory.time.share(mask, slide) for name, mask in touches.items()}
    if any(shares.values()):
        return max(shares, key=shares.__getitem__)
    start = trajectory.time.window(slide.start, FLICK_SEARCH_S, FLICK_SEARCH_S)
    distance, hand = min(
        context.people.nearest_hand(sample, trajectory.at(sample).points)
        for sample in range(start.start, start.stop)
    )
    return hand if distance < FLICK_REACH_M else None


def _is_pull(context: ObjectContext, slide: slice, name: str) -> bool:
    """A slide towards the arm is a pull. Sideways, it is one if the hand goes ahead of the object."""
    direction, votes = heading(context.trajectory.displacement(slide)), 0.0
    for sample in range(slide.start, slide.stop):
        if hand := context.people.hands.get(sample, {}).get(name):
            ahead = (hand.points.mean(axis=0) - context.trajectory.path[sample])[:2] @ direction
            votes += hand.arm_direction @ direction + LEADING_WEIGHT * np.clip(ahead / LEADING_M, -1, 1)
    return bool(votes > 0)


def _heads_near(context: ObjectContext, sample: int) -> Iterator[str]:
    """Yield the id of each head whose face the object is at."""
    trajectory, people = context.trajectory, context.people
    for name, person in people.persons.get(sample, {}).items():
        if person.crown is not None and people.heads[name]:
            mouth = person.crown + np.r_[MOUTH_BEHIND_M * person.view_direction, -MOUTH_BELOW_M]
            if (
                np.linalg.norm(trajectory.path[sample] - mouth) < FACE_SEARCH_M
                and cloud_distance(trajectory.at(sample).points, mouth[None]) < FACE_M
            ):
                yield people.heads[name].most_common(1)[0][0]
