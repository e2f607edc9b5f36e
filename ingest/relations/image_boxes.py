"""Entities and episodes from boxes alone, for a recording with no depth."""

import logging
from collections.abc import Sequence

import numpy as np

from affkg.activity import Entity, Episode
from affkg.errors import InputError
from affkg.ingest.options import Relations
from affkg.ingest.perception.supplied.tracks import SuppliedTrack
from affkg.ingest.recordings import Playback
from affkg.ingest.relations.box_motion import box_motion
from affkg.ingest.relations.pairs import EntitySamples, box_episodes
from affkg.ingest.timeline import FrameClock, Timeline

log = logging.getLogger(__name__)


def relate_boxes(
    recording: Playback, tracks: Sequence[SuppliedTrack], relations: Relations = "default"
) -> tuple[list[Entity], list[Episode]]:
    """Relate the boxes in each frame of the selection by RCC5 and RCC2, and find how they move.

    `rcc5`, the paper's baseline, has `On` in the place of motion.
    """
    if relations == "paper":
        raise InputError(
            f"--relations paper needs depth, and {recording.name} has none. "
            "Use --relations rcc5, the paper's baseline for boxes alone."
        )
    timeline = Timeline(np.array(recording.selection), FrameClock(recording.times_ns))
    entities, tracked = [], []
    for track in tracks:
        boxes, identity = track.at(timeline.indices), track.identity
        samples = np.flatnonzero(np.isfinite(boxes[:, 0]))
        if len(samples):
            rows = np.c_[timeline.indices[samples], boxes[samples].round(1)].tolist()
            entities.append(Entity(id=identity.id, kind=identity.kind, track=rows))
            tracked.append(EntitySamples(identity.id, identity.kind, samples, boxes[samples]))
    if not entities:
        raise InputError(
            "The tracks have no box in the part of the recording chosen. Widen --start and --end."
        )
    if all(entity.kind != "hand" for entity in entities):
        log.warning("No track is a hand, so no contact is found. Name a class 'hand', or record depth.")
    motion = box_motion(timeline, tracked) if relations == "default" else []
    return entities, box_episodes(timeline, tracked, with_on=relations == "rcc5") + motion
