"""Where an object is while it is out of sight."""

from collections.abc import Callable

import numpy as np

from affkg.activity import Entity
from affkg.ingest.geometry.arrays import Floats
from affkg.ingest.metric.placements import Placements
from affkg.ingest.motion.relation_lookup import RelationLookup
from affkg.ingest.motion.timing import TimeAxis
from affkg.ingest.motion.trajectories import MAX_LOST_S
from affkg.ingest.runs import runs


def fill_hidden(
    entity: Entity,
    own: Placements,
    place: Callable[[str], Placements | None],
    relations: RelationLookup,
    time: TimeAxis,
) -> None:
    """Write into `own` where an object is in the samples that do not show it.

    It goes with its container, else with the object under it, else with the hand that has it. With none,
    it stays, unless it is found again at once. `place` gives another entity's placements.
    """
    hidden = ~own.measured & (np.arange(len(time)) > own.first)
    if not hidden.any():
        return
    carriers, chosen = [("", "")], np.zeros(len(time), int)
    is_supported = relations.any_subject(entity.id, "Sup")
    for relation, kind in (("C", "hand"), ("Sup", "object"), ("Cont", "object")):
        for name, holds in relations.by_subject(entity.id, relation).items():
            if relations.entities[name].kind == kind:
                chosen[holds & ~(is_supported & (relation == "C"))] = len(carriers)
                carriers.append((relation, name))
    for gap in runs(hidden):
        if gap.stop < len(time) and np.ptp(seconds := time.seconds[[gap.start - 1, gap.stop]]) <= MAX_LOST_S:
            ends = own.positions[[gap.start - 1, gap.stop]].T
            own.positions[gap] = np.transpose([np.interp(time.seconds[gap], seconds, axis) for axis in ends])
            continue
        for run in runs(chosen[gap] + 1):
            start, stop = gap.start + run.start, gap.start + run.stop
            own.positions[start:stop], own.rotations[start:stop] = (
                own.positions[start - 1],
                own.rotations[start - 1],
            )
            relation, name = carriers[chosen[start]]
            if name and (carrier := place(name)):
                room = _room(entity, relations.entities[name]) if relation == "Cont" else np.inf
                _follow(own, carrier, slice(start, stop), room)


def _room(content: Entity, container: Entity) -> Floats | float:
    """Return (3,) how far a content's centre can be from its container's, along the container's axes."""
    if not container.size:
        return np.inf
    return np.asarray(np.maximum(np.subtract(container.size, min(content.size or [0])), 0) / 2)


def _follow(own: Placements, carrier: Placements, run: slice, room: Floats | float) -> None:
    """Move an object rigidly with its carrier, from where it was just before a run but within `room`."""
    before = run.start - 1
    to_carrier = carrier.rotations[before].T
    offset = np.clip(to_carrier @ (own.positions[before] - carrier.positions[before]), -room, room)
    own.positions[run] = carrier.positions[run] + carrier.rotations[run] @ offset
    own.rotations[run] = carrier.rotations[run] @ to_carrier @ own.rotations[before]
