"""Identities for boxes that come with none."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from affkg.errors import InputError
from affkg.ingest.perception.supplied.boxes import Detection, iou, matches

MIN_SCORE = 0.3
MOST_IN_A_FRAME = 200
_LEAST_OVERLAP = 0.1


def link(detections: Sequence[Detection], patience: float, first: int = 1) -> list[Detection]:
    """Continue each box from the one of its class that it overlaps most, seen within `patience` frames.

    A class that never has two boxes in one frame is one thing, however far it jumps. Tracks are numbered
    from `first`.
    """
    sure = sorted((d for d in detections if d.score >= MIN_SCORE), key=lambda d: (d.name, d.frame, d.box))
    linked = []
    count = first
    for name, boxes in groupby(sure, lambda detection: detection.name):
        frames = [list(group) for _, group in groupby(boxes, lambda detection: detection.frame)]
        most = max(map(len, frames))
        if most > MOST_IN_A_FRAME:
            raise InputError(f"a frame has over {MOST_IN_A_FRAME} boxes of one class. Keep the best ones.")
        if name and most == 1:
            linked += [seen[0]._replace(track=str(count)) for seen in frames]
            count += 1
            continue
        latest: dict[str, Detection] = {}
        for seen in frames:
            latest = {track: d for track, d in latest.items() if seen[0].frame - d.frame <= patience}
            tracks = list(latest)
            overlaps = iou(np.array([d.box for d in latest.values()]), np.array([d.box for d in seen]))
            continued = matches(overlaps, _LEAST_OVERLAP)
            for place, detection in enumerate(seen):
                track = tracks[continued[place]] if place in continued else str(count)
                count += place not in continued
                latest[track] = detection
                linked.append(detection._replace(track=track))
    return linked
