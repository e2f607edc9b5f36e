"""Boxes in every frame, from masks in the analysed ones."""

from array import array
from collections import defaultdict

import numpy as np

from affkg.ingest.geometry.arrays import Array, compiled
from affkg.ingest.recordings import Playback
from affkg.ingest.timeline import Timeline

Row = tuple[int, float, float, float, float]
"""A frame, and x0, y0, x1, y1 in pixels of the recorded colour image."""
_MIN_AREA_PX = 4
"""A smaller mask is a speck, and its entity counts as unseen."""


class BoxCollector:
    """Collects each label's box, in pixels of the recorded colour image."""

    def __init__(self, recording: Playback) -> None:
        self._camera, self._recorded_box = recording.camera, recording.recorded_box
        self._rows: dict[int, array[float]] = defaultdict(lambda: array("f"))

    def add(self, sample: int, labels: Array) -> dict[int, int]:
        """Take the (height, width) label image of the next sample, and return each label's pixel count."""
        zoom = np.tile([self._camera.width / labels.shape[1], self._camera.height / labels.shape[0]], 2)
        areas = {}
        for label, area, *box in _extents(labels).tolist():
            if area >= _MIN_AREA_PX:
                areas[label] = area
                self._rows[label].extend((sample, *self._recorded_box(tuple(box * zoom))))
        return areas

    def samples(self, label: int) -> Array:
        """Return the ascending samples that show a label."""
        return np.asarray(self._rows[label])[::5]

    def finish(self, timeline: Timeline) -> dict[int, list[Row]]:
        """Return each label's track, interpolated in time between consecutive samples but not over pauses."""
        (firsts, lasts), seconds = timeline.spans(), timeline.clock.seconds
        tracks = {}
        for label, values in self._rows.items():
            rows = np.reshape(values, (-1, 5))
            shown = rows[:, 0].astype(int)
            breaks = np.flatnonzero((np.diff(shown) > 1) | (np.diff(timeline.segments[shown]) > 0)) + 1
            tracks[label] = track = list[Row]()
            for samples, boxes in zip(np.split(shown, breaks), np.split(rows[:, 1:], breaks), strict=True):
                frames = np.arange(firsts[samples[0]], lasts[samples[-1]] + 1)
                sides = (np.interp(seconds[frames], timeline.seconds[samples], side) for side in boxes.T)
                track += zip(frames.tolist(), *(side.round().tolist() for side in sides), strict=True)
        return tracks


def union_track(track: list[Row], other: list[Row]) -> list[Row]:
    """Return the box around two tracks' boxes, in each frame that has either."""
    rows = {row[0]: row for row in other}
    for frame, x0, y0, x1, y1 in track:
        _, left, top, right, bottom = rows.get(frame, (frame, x0, y0, x1, y1))
        rows[frame] = frame, min(x0, left), min(y0, top), max(x1, right), max(y1, bottom)
    return sorted(rows.values())


@compiled
def _extents(labels: Array) -> Array:
    """Return (n, 6): label, area, x0, y0, x1, y1 for each label but 0, in pixels."""
    slots = np.zeros(2**16, np.uint16)
    table, count = np.empty((min(labels.size, 2**16) + 1, 6), np.int64), 0
    for y in range(labels.shape[0]):
        for x in range(labels.shape[1]):
            label = labels[y, x]
            if label == 0:
                continue
            if slots[label] == 0:
                count += 1
                slots[label] = count
                table[count] = np.array([label, 0, x, y, x, y], np.int64)
            row = slots[label]
            table[row, 1] += 1
            table[row, 2], table[row, 4] = min(table[row, 2], x), max(table[row, 4], x + 1)
            table[row, 5] = y + 1
    return table[1 : count + 1]
