"""Identities for boxes that come with none."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from affkg.errors import InputError
from affkg.ingest.perception.supplied.boxes import Detection
from affkg.ingest.timeline import Seconds
from affkg.iou import iou, matches

MIN_SCORE = 0.3
"""A detector's boxes of a lower score are mostly false, and start or continue no track."""
MAX_BOXES_IN_A_FRAME = 200
_MIN_IOU = 0.1
"""Low, since a thing in a hand moves most of its own width between two frames."""


def link(detections: Sequence[Detection], seconds: Seconds, max_lost_s: float, first: int) -> list[Detection]:
    """Continue each box from the one of its class that it overlaps most, seen within `max_lost_s`.

    `seconds` has the time of each frame of the recording.

    A class that never has two boxes in one frame is one thing, however far it jumps. Tracks are numbered
    from `first`.
    """
    confident = sorted(
        (d for d in detections if d.score >= MIN_SCORE), key=lambda d: (d.name, d.frame, d.box)
    )
    linked = []
    count = first
    for name, boxes in groupby(confident, lambda detection: detection.name):
        frames = [list(group) for _, group in groupby(boxes, lambda detection: detection.frame)]
        most = max(map(len, frames))
        if most > MAX_BOXES_IN_A_FRAME:
            raise InputError(
                f"a frame has over {MAX_BOXES_IN_A_FRAME} boxes of one class. Keep the best ones."
            )
        if name and most == 1:
            linked += [current[0]._replace(track=str(count)) for current in frames]
            count += 1
            continue
        latest: dict[str, Detection] = {}
        for current in frames:
            now_s = seconds[current[0].frame]
            latest = {track: d for track, d in latest.items() if now_s - seconds[d.frame] <= max_lost_s}
            tracks = list(latest)
            overlaps = iou(np.array([d.box for d in latest.values()]), np.array([d.box for d in current]))
            continued = matches(overlaps, _MIN_IOU)
            for column, detection in enumerate(current):
                track = tracks[continued[column]] if column in continued else str(count)
                count += column not in continued
                latest[track] = detection
                linked.append(detection._replace(track=track))
    return linked
