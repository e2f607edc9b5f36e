"""The attributes that come from the person and the other objects, read from the activity."""

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence

from affkg import context
from affkg.activity import Activity, Attribute, Entity
from affkg.attributes import JOINTS
from affkg.ingest.attributes.looks import measured

_SKELETON_S = 0.25
"""Skeletons are found in fewer frames than boxes, and one stands for the frames this near."""

Row = Sequence[float]
Place = Callable[[int], context.Point | None]
"""An object's centre in the optical frame, near a frame."""


def nearest(rows: Sequence[Row], frame: int, within: float = 0) -> Row | None:
    """Of ascending rows that start with their frame, return the rest of the one that is nearest in time."""
    after = bisect_left(rows, float(frame), key=lambda row: row[0])
    row = min(rows[max(after - 1, 0) : after + 1], key=lambda row: abs(row[0] - frame), default=None)
    return row[1:] if row is not None and abs(row[0] - frame) <= within else None


def setting(activity: Activity, entity: Entity, place: Place | None = None) -> dict[str, Attribute]:
    """Measure an object's context halfway through its longest time in a hand, or else in its picture."""
    frame, user = _moment(activity, entity)
    box = nearest(entity.track, frame, _SKELETON_S * activity.video.fps)
    found = {}
    if box is not None:
        others = (other for other in activity.entities if other.kind == "object" and other.id != entity.id)
        boxes = filter(None, (nearest(other.track, frame) for other in others))
        seen = (entity.attributes or {}).get("aspect_ratio")
        sureness = seen.confidence if seen else 0.5
        found = {name: measured(value, sureness) for name, value in context.surroundings(box, boxes).items()}
    skeletons = [
        joints
        for body in activity.entities
        if user in (None, body.id) and (joints := _joints(body, frame, _SKELETON_S * activity.video.fps))
    ]
    centre = place(frame) if place else None
    if centre is not None:
        skeletons.sort(key=lambda joints: min(math.dist(centre, joint) for joint in joints.values()))
    for joints in skeletons[:1]:
        measures = context.pose(joints) | ({} if centre is None else context.reach(centre, joints))
        found |= {name: measured(value, len(joints) / len(JOINTS)) for name, value in measures.items()}
    return found


def _moment(activity: Activity, entity: Entity) -> tuple[int, str | None]:
    """Return the frame, and the body whose hand is on the object in it."""
    hands = {hand.id: hand.person for hand in activity.entities if hand.kind == "hand"}
    holds = [
        episode
        for episode in activity.episodes
        if episode.relation == "C" and episode.object == entity.id and episode.subject in hands
    ]
    if longest := max(holds, key=lambda episode: episode.end_frame - episode.start_frame, default=None):
        middle = (longest.start_frame + longest.end_frame) // 2
        return min((row[0] for row in entity.track), key=lambda at: abs(at - middle)), hands[longest.subject]
    return entity.picture.frame if entity.picture else entity.track[0][0], None


def _joints(body: Entity, frame: int, within: float) -> dict[str, Row]:
    found = {name: nearest(rows, frame, within) for name, rows in (body.skeleton or {}).items()}
    return {name: joint for name, joint in found.items() if joint is not None and name in JOINTS}
