"""CAD-120's boxes, skeletons and labels, which number frames from 1."""

import math
import re
from collections.abc import Iterator, Mapping
from itertools import dropwhile
from operator import not_
from pathlib import Path

from affkg.ingest.frames import Camera, Skeleton
from affkg.ingest.recordings.folders.files import entries, text_lines
from affkg.ingest.recordings.source import Annotations, Segment
from affkg.tables import at_line, parse_number, split_rows

CAMERA = Camera(640, 480, 574.1, 575.8, 320.0, 240.0)

# Where a joint's x, y, z and confidence start: eleven joints each follow ten numbers of orientation.
_ORIENTED = ("head", "neck", "torso", "left_shoulder", "left_elbow", "right_shoulder", "right_elbow")
_COLUMNS = {name: 11 + 14 * n for n, name in enumerate(_ORIENTED)} | {"left_hand": 155, "right_hand": 159}
_SKELETON_COLUMNS = 171


def _rows(path: Path) -> Iterator[list[str]]:
    if path.is_file():
        with at_line(path):
            for _, cells in split_rows(text_lines(path)):
                yield list(dropwhile(not_, reversed(cells)))[::-1]  # rows end in a separator


def _numeric_rows(path: Path, columns: int) -> Iterator[list[float]]:
    for row in _rows(path):
        values = [value for value in map(parse_number, row[:columns]) if value is not None]
        if len(values) == columns and all(map(math.isfinite, values)):
            yield values


def read_skeletons(folder: Path, video: str) -> dict[int, Skeleton]:
    """Return the skeleton by frame number. The file is in millimetres with y up."""
    return {
        int(row[0]): {
            name: (row[at] / 1000, -row[at + 1] / 1000, row[at + 2] / 1000)
            for name, at in _COLUMNS.items()
            if row[at + 3] > 0 and row[at + 2] > 0
        }
        for row in _numeric_rows(folder / f"{video}.txt", _SKELETON_COLUMNS)
    }


def read_annotations(folder: Path, video: str, index_of: Mapping[int, int]) -> Annotations:
    """Return the boxes, classes and labels, with frame numbers turned into indices by `index_of`."""
    boxes = {}
    for path in entries(folder):
        if match := re.fullmatch(rf"{re.escape(video)}_obj(\d+)\.txt", path.name):
            rows = (row for row in _numeric_rows(path, 6) if row[0] in index_of)
            found = {index_of[int(row[0])]: _clipped(*row[2:]) for row in rows}
            boxes[match[1]] = [(frame, *box) for frame, box in sorted(found.items()) if box]
    classes = {
        cell.partition(":")[0]: cell.partition(":")[2]
        for row in _rows(folder / "activityLabel.txt")
        for cell in row[3:]
        if row[0] == video
    }
    segments = []
    for row in _rows(folder / "labeling.txt"):
        if row[0] == video and len(row) >= 4 and re.fullmatch(r"[0-9]{1,9},[0-9]{1,9}", ",".join(row[1:3])):
            frames = [index for number, index in index_of.items() if int(row[1]) <= number <= int(row[2])]
            affordances = {str(n): name for n, name in enumerate(row[4:], 1)}
            segments += [Segment(min(frames), max(frames), row[3], affordances)] if frames else []
    return Annotations(boxes, classes, segments)


def _clipped(x0: float, y0: float, x1: float, y1: float) -> tuple[float, float, float, float] | None:
    """Boxes may leave the image, and are all zero while the object is hidden."""
    x0, y0, x1, y1 = max(x0, 0.0), max(y0, 0.0), min(x1, CAMERA.width), min(y1, CAMERA.height)
    return (x0, y0, x1, y1) if x0 < x1 and y0 < y1 else None
