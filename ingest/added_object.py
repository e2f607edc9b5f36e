"""Tracking one more object through a recording that has been analysed, beside the objects that it has."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import get_args

import numpy as np

from affkg.activity import Activity, Entity
from affkg.errors import InputError
from affkg.ingest import pipeline
from affkg.ingest.masks import EntityInfo
from affkg.ingest.options import ExtractOptions, Relations
from affkg.ingest.perception.supplied.tracks import SuppliedTrack, seeded_tracks
from affkg.ingest.recordings import Playback
from affkg.ingest.sampling import analysed_frames
from affkg.ingest.seeds import Seed
from affkg.ingest.timeline import FrameClock
from affkg.iou import box_iou
from affkg.progress import Progress

_PROMPT_S = 2.0
"""The known objects' boxes are given to SAM this often. Each time costs a pass over the whole picture."""
_SAME_IOU = 0.8
"""A box that overlaps a known object's this much shows that object."""


def track_object(
    activity: Activity,
    recording: Playback,
    seed: Seed,
    names: Mapping[str, str],
    options: ExtractOptions,
    progress: Progress,
) -> Activity:
    """Analyse the recording of an activity again, with its objects' boxes and one seed, and no search.

    The seed's name is the id of the new entity. `names` are the user's, by entity id. Raises `InputError`.
    """
    if not recording.has_depth:
        raise InputError(
            f"{recording.name} has no depth, and affkg tracks no object without it. "
            "Add the object's boxes to the file of --tracks, and ingest the recording again."
        )
    if seed.frame not in range(recording.selection[0], recording.selection[-1] + 1):
        first, last = recording.selection[0], recording.selection[-1]
        raise InputError(f"Only frames {first} to {last} were analysed. Show the object in one of those.")
    seeded = seeded_tracks([seed], recording)
    objects = [entity for entity in activity.entities if entity.kind == "object" and entity.track]
    _refuse_known(seed.frame, seed.box, objects, names)
    relations = activity.video.settings.get("relations")
    options = replace(
        options, relations=next((one for one in get_args(Relations) if one == relations), "default")
    )
    clock = FrameClock(recording.times_ns)
    prompted = _prompted_frames(seed, recording, clock)
    known = [_supplied(entity, prompted, clock) for entity in objects]
    tracked = pipeline.extract(recording, options, progress, tracks=known + seeded)
    rows = [row for entity in tracked.entities if entity.id == seed.name for row in entity.track]
    if not rows:
        raise InputError(
            f"No object of its own could be outlined there in frame {seed.frame}. "
            "Give a tight box, in a frame in which the object shows well."
        )
    frame, *box = min(rows, key=lambda row: abs(row[0] - seed.frame))
    _refuse_known(int(frame), box, objects, names)
    return tracked


def _supplied(entity: Entity, prompted: set[int], clock: FrameClock) -> SuppliedTrack:
    """Return an object's boxes in the `prompted` frames, or else in its middle one, for SAM to follow."""
    every = sorted(entity.track)
    rows = np.array([row for row in every if row[0] in prompted] or [every[len(every) // 2]])
    identity = EntityInfo(entity.id, entity.kind)
    return SuppliedTrack(identity, rows[:, 0].astype(np.int64), rows[:, 1:], clock, 0, is_sparse=True)


def _prompted_frames(seed: Seed, recording: Playback, clock: FrameClock) -> set[int]:
    """Return the seed's frame, and analysed ones about `_PROMPT_S` apart."""
    by_slot = {
        round((clock.seconds[frame] - clock.seconds[seed.frame]) // _PROMPT_S): frame
        for frame in reversed(analysed_frames(recording))
    }
    return {*(by_slot | {0: seed.frame}).values()}


def _refuse_known(frame: int, box: Sequence[float], objects: list[Entity], names: Mapping[str, str]) -> None:
    for entity in objects:
        if any(row[0] == frame and box_iou(row[1:], box) >= _SAME_IOU for row in entity.track):
            raise InputError(
                f"That is {names[entity.id]}, which the video has already. "
                "To have it tracked anew, delete it first. For a part of it, give the part's box."
            )
