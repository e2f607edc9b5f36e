"""Boxes in every frame, from masks in the analysed ones."""

from array import array
from collections import defaultdict

import numpy as np

from affkg.ingest.episodes import Timeline
from affkg.ingest.geometry.arrays import Array, compiled
from affkg.ingest.recordings import Playback

Row = tuple[int, float, float, float, float]
_LEAST_PIXELS = 4


class Tracks:
    """Collects each label's box, in pixels of the original colour image."""

    def __init__(self, recording: Playback) -> None:
        self._camera, self._recorded_box = recording.camera, recording.recorded_box
        self._rows: dict[int, array[float]] = defaultdict(lambda: array("f"))

    def add(self, place: int, labels: Array) -> dict[int, int]:
        """Take the label image of the analysed frame at `place`, and return the area of each label."""
        zoom = np.tile([self._camera.width / labels.shape[1], self._camera.height / labels.shape[0]], 2)
        areas = {}
        for label, area, *box in _extents(labels).tolist():
            if area >= _LEAST_PIXELS:
                areas[label] = area
                self._rows[label].extend((place, *self._recorded_box(tuple(box * zoom))))
        return areas

    def places(self, label: int) -> Array:
        """Return the places of the analysed frames that show a label."""
        return np.asarray(self._rows[label])[::5]

    def finish(self, timeline: Timeline) -> dict[int, list[Row]]:
        """Return each label's track. Frames between two analysed ones get boxes between theirs."""
        firsts, lasts = timeline.spans()
        tracks = {}
        for label, values in self._rows.items():
            rows = np.reshape(values, (-1, 5))
            tracks[label] = track = list[Row]()
            for stretch in np.split(rows, np.flatnonzero(np.diff(rows[:, 0]) > 1) + 1):
                places = stretch[:, 0].astype(int)
                frames = np.arange(firsts[places[0]], lasts[places[-1]] + 1)
                sides = (np.interp(frames, timeline.indices[places], side).round() for side in stretch.T[1:])
                track += zip(frames.tolist(), *(side.tolist() for side in sides), strict=True)
        return tracks


def united(track: list[Row], other: list[Row]) -> list[Row]:
    """Return the box around two tracks' boxes, in each frame that has either."""
    rows = {row[0]: row for row in other}
    for frame, x0, y0, x1, y1 in track:
        _, left, top, right, bottom = rows.get(frame, (frame, x0, y0, x1, y1))
        rows[frame] = frame, min(x0, left), min(y0, top), max(x1, right), max(y1, bottom)
    return sorted(rows.values())


@compiled
def _extents(labels: Array) -> Array:
    """Return label, area, x0, y0, x1, y1 for each label but 0."""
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
