"""The TUM RGB-D benchmark's layout (Sturm et al.): lists of timed files, 5000 depth units a metre."""

import re
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from affkg.errors import RecordingError
from affkg.ingest.frames import Camera
from affkg.ingest.read_options import ReadOptions
from affkg.ingest.recordings import gravity
from affkg.ingest.recordings.folders import plain
from affkg.ingest.recordings.folders.calibration_files import find_calibration
from affkg.ingest.recordings.folders.counters import counters_in
from affkg.ingest.recordings.folders.files import child, text_lines
from affkg.ingest.recordings.folders.frame_files import FrameFiles
from affkg.ingest.recordings.folders.paired_source import paired_source
from affkg.ingest.recordings.folders.time_columns import column_times, time_columns
from affkg.ingest.recordings.folders.time_tables import read_columns
from affkg.ingest.recordings.folders.time_units import SECOND_NS, typical_step
from affkg.ingest.recordings.lens import Lens, rigid
from affkg.ingest.recordings.source import Source, Times
from affkg.ingest.recordings.timing import date_of
from affkg.tables import parse_number, split_rows

_DEPTH_UNIT_M = 1 / 5000
_CAMERAS = {
    "1": Camera(640, 480, 517.3, 516.5, 318.6, 255.3),
    "2": Camera(640, 480, 520.9, 521.0, 325.1, 249.7),
    "3": Camera(640, 480, 535.4, 539.2, 320.1, 247.6),
}
_SITE = re.compile(r"freiburg_?([123])|\bfr([123])(?!\d)", re.IGNORECASE)
_LISTS = ("rgb.txt", "depth.txt")
_LONGEST_NAME = 200
_POSE_GAP_S = 0.1
"""Poses come at 100 Hz or more. Across a longer dropout the hand-held camera has turned."""
_IDENTITY_DEG = 1.0
"""A camera this close to facing straight up has the pose that a placeholder or odometry starts with."""


def matches(folder: Path) -> bool:
    """Tell whether the folder has the two lists, or the name of one of the benchmark's sequences."""
    listed = child(folder, "rgb.txt") and child(folder, "depth.txt")
    return bool(listed or ("freiburg" in folder.name.lower() and plain.matches(folder)))


def files_outside(folder: Path) -> list[Path]:
    """Return the images outside a resolved folder that its two lists name."""
    lists, files = [path for name in _LISTS if (path := child(folder, name))], list[Path]()
    for path in lists:
        with suppress(RecordingError):
            files += [file.resolve() for file in listed[0].files] if (listed := _listed(path)) else []
    return [file for file in files if not file.is_relative_to(folder)]


def read(folder: Path, options: ReadOptions) -> Source:
    """Index the files that the two lists name; without lists, those that the folder holds."""
    lists = [path for name in _LISTS if (path := child(folder, name))]
    comments = [line for path in lists[:1] for line in text_lines(path) if line.startswith("#")]
    site = _SITE.search(" ".join([folder.name, *comments]))
    listed = [*filter(None, map(_listed, lists))]
    if len(listed) == 2:
        calibration = find_calibration(options, folder, listed[0][0].files[0].parent)
        unit = calibration.depth_unit
        source = paired_source(
            [each for each, _ in listed], calibration._replace(depth_unit=unit or _DEPTH_UNIT_M), options
        )
        source.warnings.extend(warning for _, warnings in listed for warning in warnings)
        source = replace(source, unit_assumed=not (site or unit))
        if source.unit_assumed and not options.depth_scale:
            source.warnings.append(
                "Its layout is TUM's, so depth is read as 5000 to the metre. --depth-scale sets another."
            )
    elif "freiburg" in folder.name.lower():
        source = plain.read(folder, options, _DEPTH_UNIT_M)
    else:
        return plain.read(folder, options)
    if site:
        lens = source.color_lens or Lens(_CAMERAS[site[1] or site[2]])
        source = replace(source, color_lens=lens, up=partial(_up, folder, source.times_ns))
    return replace(source, format="TUM")


def _up(folder: Path, times_ns: Times | None, index: int) -> gravity.UpDirection | None:
    """Return the z axis of the benchmark's motion capture. Other data sets in its layout have other axes."""
    path = child(folder, "groundtruth.txt")
    if path is None or times_ns is None:
        return None
    with suppress(ValueError):
        rows = [
            (s, cells[1:])
            for _, cells in split_rows(text_lines(path))
            if (s := parse_number(cells[0])) is not None
        ]
        gap_s, nearest = min((abs(s - times_ns[index] / 1e9), pose) for s, pose in rows)
        first, now = (_pose_up(pose, path.name) for pose in (rows[0][1], nearest))
        if gap_s <= _POSE_GAP_S and not gravity.within_angle(first.direction, (0, 0, 1), _IDENTITY_DEG):
            return now
    return None


def _pose_up(pose: list[str], source: str) -> gravity.UpDirection:
    tx, ty, tz, qx, qy, qz, qw = map(float, pose)
    return gravity.from_pose(rigid([qx, qy, qz, qw], [tx, ty, tz]), source)


def _listed(path: Path) -> tuple[FrameFiles, list[str]] | None:
    """Return the listed files that exist with their times, and a warning; None unless it lists both."""
    columns = read_columns(path)
    times = time_columns(columns)
    names = [column for column in columns if not column.numbers and any(column.cells)]
    if not (times and names):
        return None
    rows = (" ".join(filter(None, cells)) for cells in zip(*(column.cells for column in names), strict=True))
    files = [path.parent / name[:_LONGEST_NAME].replace("\\", "/") for name in rows]
    present = np.flatnonzero([file.is_file() for file in files])
    if not len(present):
        raise RecordingError(
            f"{path.name} lists no image that exists. Each line must be: seconds, then a file."
        )
    missing = len(files) - len(present)
    warning = f"{missing} of the {len(files)} lines of {path.name} name no image that exists."
    counters = counters_in(times[0].cells) if all(map(str.isdecimal, times[0].cells)) else None
    if counters is not None and typical_step(counters) == 1 and not date_of(int(counters[0]) * SECOND_NS):
        frames = FrameFiles(files, counters)  # frame numbers stand in for times
    else:
        frames = FrameFiles(files, None, column_times(times[0], path, SECOND_NS))
    return frames.take(present), [warning] if missing else []
