"""One video's folder in a data set."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from affkg.cells import csv_cell
from affkg.ingest.source_video import SourceVideo
from affkg.kg.database.graph import Row
from affkg.kg.export.poses import POSE_COLUMNS, pose_rows
from affkg.progress import Progress

_BOX_COLUMNS = ("x0", "y0", "x1", "y1")
_FARTHEST_MM = 2**16 - 1


def write_frames(
    folder: Path, source: SourceVideo, indices: Sequence[int], masks: bool, progress: Progress
) -> set[int]:
    """Write ascending frames with their boxes and poses, and return those that were not damaged."""
    video, written, boxes = source.activity.video, list[int](), list[Row]()
    task = f"Cutting {video.name}"
    folder.mkdir()
    for frame in source.frames(indices, masks=masks):
        progress(task, len(written), len(indices))
        millimetres = (frame.depth * 1000).round()
        images = {
            "rgb": cv2.cvtColor(frame.color, cv2.COLOR_RGB2BGR),
            "depth": np.where(millimetres > _FARTHEST_MM, 0, millimetres).astype(np.uint16)
            if source.recording.has_depth
            else None,
            "masks": frame.labels,
        }
        for stream, image in images.items():
            if image is not None:
                _write_png(folder / stream / f"{frame.index:06d}.png", image)
        for id_, box in frame.boxes.items():
            corners = {key: round(side, 1) for key, side in zip(_BOX_COLUMNS, box, strict=True)}
            boxes.append({"frame": frame.index, **_entity_columns(source, id_), **corners})
        written.append(frame.index)
    progress(task, len(indices), len(indices))
    camera = pose_rows(video.camera_path, video.camera_rotations, written) if video.camera_path else ()
    poses = {row["frame"]: row for row in camera}
    times = ({"frame": index, "time_s": video.seconds(index), **poses.get(index, {})} for index in written)
    _write_table(folder / "frames.csv", ("frame", "time_s", *POSE_COLUMNS), times)
    _write_table(folder / "boxes.csv", ("frame", "entity", "label", *_BOX_COLUMNS), boxes)
    _write_table(folder / "paths.csv", ("frame", "entity", "label", *POSE_COLUMNS), _paths(source, written))
    return set(written)


def _paths(source: SourceVideo, frames: Sequence[int]) -> Iterator[Row]:
    for entity in source.activity.entities:
        for row in pose_rows(entity.path, entity.rotations, frames) if entity.path else ():
            yield row | _entity_columns(source, entity.id)


def _entity_columns(source: SourceVideo, id_: str) -> Row:
    return {"entity": csv_cell(id_), "label": source.legend[id_].label}


def _write_png(path: Path, image: NDArray[Any]) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(cv2.imencode(".png", image)[1].tobytes())  # cv2.imwrite would keep a full disk to itself


def _write_table(path: Path, columns: Sequence[str], rows: Iterable[Row]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, columns)
        writer.writeheader()
        writer.writerows(rows)
