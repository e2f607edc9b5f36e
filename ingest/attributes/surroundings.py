"""The attributes that come from the person and the other objects, read from the activity."""

import math
from bisect import bisect_left
from collections.abc import Sequence

from affkg import context
from affkg.activity import Activity, Attribute, Entity
from affkg.attributes import JOINTS
from affkg.ingest.attributes.appearance import make_attribute
from affkg.ingest.timeline import TIME_TOLERANCE_S, FrameClock

SAME_MOMENT_S = 0.25
"""Frames this near show the same scene. Skeletons are found in fewer frames than boxes, about that apart."""
UNKNOWN_VISIBILITY = 0.5
"""The confidence in the box of an object that has no picture to judge it by."""

Row = Sequence[float]
"""A frame's index, and then a box or a point."""


def context_attributes(
    activity: Activity, entity: Entity, clock: FrameClock, centres: Sequence[Row] = ()
) -> dict[str, Attribute]:
    """Measure an object's context halfway through its longest time in a hand, or else in its picture.

    `centres` has ascending rows of frame, x, y and z: the object in the optical frame, in metres.
    """
    frame, user = _moment_of_use(activity, entity, clock)
    measures = {}
    if (box := _nearest(entity.track, frame, clock)) is not None:
        others = (other for other in activity.entities if other.kind == "object" and other.id != entity.id)
        boxes = filter(None, (_nearest(other.track, frame, clock, within_s=0) for other in others))
        aspect_ratio = (entity.attributes or {}).get("aspect_ratio")
        confidence = aspect_ratio.confidence if aspect_ratio else UNKNOWN_VISIBILITY
        measures = {name: (value, confidence) for name, value in context.surroundings(box, boxes).items()}
    skeletons = [
        joints
        for body in activity.entities
        if user in (None, body.id) and (joints := _joints(body, frame, clock))
    ]
    if (centre := _nearest(centres, frame, clock)) is not None:
        skeletons.sort(key=lambda joints: min(math.dist(centre, joint) for joint in joints.values()))
    for joints in skeletons[:1]:
        values = context.pose(joints) | ({} if centre is None else context.reach(centre, joints))
        measures |= {name: (value, len(joints) / len(JOINTS)) for name, value in values.items()}
    return {name: make_attribute(*measure) for name, measure in measures.items()}


def _moment_of_use(activity: Activity, entity: Entity, clock: FrameClock) -> tuple[int, str | None]:
    """Return the frame, and the id of the body whose hand is on the object in it."""
    hands = {hand.id: hand.person for hand in activity.entities if hand.kind == "hand"}
    holds = [
        episode
        for episode in activity.episodes
        if episode.relation == "C" and episode.object == entity.id and episode.subject in hands
    ]
    if not holds:
        return entity.picture.frame if entity.picture else entity.track[0][0], None
    longest = max(holds, key=lambda episode: clock.duration_s(episode.start_frame, episode.end_frame))
    during = clock.running_s[longest.start_frame : longest.end_frame + 1]
    halfway = during.searchsorted((during[0] + during[-1]) / 2 + TIME_TOLERANCE_S, "right") - 1
    row = _nearest_row(entity.track, longest.start_frame + int(halfway), clock)
    return int(row[0]), hands[longest.subject]


def _joints(body: Entity, frame: int, clock: FrameClock) -> dict[str, Row]:
    joints = {name: _nearest(rows, frame, clock) for name, rows in (body.skeleton or {}).items()}
    return {name: joint for name, joint in joints.items() if joint is not None and name in JOINTS}


def _nearest(
    rows: Sequence[Row], frame: int, clock: FrameClock, within_s: float = SAME_MOMENT_S
) -> Row | None:
    """Return the box or point of the row that is nearest in time to a frame, if it is near enough."""
    if not rows:
        return None
    row = _nearest_row(rows, frame, clock)
    is_near = abs(clock.seconds[int(row[0])] - clock.seconds[frame]) <= within_s + TIME_TOLERANCE_S
    return row[1:] if is_near else None


def _nearest_row(rows: Sequence[Row], frame: int, clock: FrameClock) -> Row:
    """Of ascending rows, return the nearest in time to a frame: the earlier, if two are as near."""
    index = bisect_left(rows, float(frame), key=lambda row: row[0])
    before, after = rows[max(index - 1, 0)], rows[min(index, len(rows) - 1)]
    since, until = abs(clock.seconds[[int(before[0]), int(after[0])]] - clock.seconds[frame])
    return before if since <= until + TIME_TOLERANCE_S and after[0] != frame else after
