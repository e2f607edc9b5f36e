"""The TUM RGB-D benchmark's layout (Sturm et al.): lists of timed files, 5000 depth units a metre."""

import re
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from functools import partial
from pathlib import Path

import numpy as np

from affkg.errors import RecordingError
from affkg.ingest.frames import Camera
from affkg.ingest.read_options import ReadOptions
from affkg.ingest.recordings import gravity
from affkg.ingest.recordings.folders import plain
from affkg.ingest.recordings.folders.files import child, find_calibration, text_lines
from affkg.ingest.recordings.lens import Lens, rigid
from affkg.ingest.recordings.source import Source, Times

_UNIT = 1 / 5000
_CAMERAS = {
    "1": Camera(640, 480, 517.3, 516.5, 318.6, 255.3),
    "2": Camera(640, 480, 520.9, 521.0, 325.1, 249.7),
    "3": Camera(640, 480, 535.4, 539.2, 320.1, 247.6),
}
_SITE = re.compile(r"freiburg_?([123])|\bfr([123])(?!\d)", re.IGNORECASE)
_ROW = re.compile(r"\s*(\d{1,10}(?:\.\d+)?)[\s,;]+(.*\S)\s*")
_POSE_GAP_S = 0.1
"""Poses come at 100 Hz or more. Across a longer dropout the hand-held camera has turned."""
_IDENTITY_DEG = 1.0
"""A camera this close to facing straight up has the pose that a placeholder or odometry starts with."""


def matches(folder: Path) -> bool:
    """Tell whether the folder has the two lists, or the name of one of the benchmark's sequences."""
    listed = child(folder, "rgb.txt") and child(folder, "depth.txt")
    return bool(listed or ("freiburg" in folder.name.lower() and plain.matches(folder)))


def read(folder: Path, options: ReadOptions) -> Source:
    """Index the folder."""
    color_list, depth_list = child(folder, "rgb.txt"), child(folder, "depth.txt")
    names = folder.name
    if color_list and depth_list:
        (colors, color_ns, lost), (depths, depth_ns, more) = _listed(color_list), _listed(depth_list)
        source = plain.pair_files(folder, colors, depths, color_ns, depth_ns, options, _UNIT)
        source.warnings.extend(lost + more)
        names += " ".join(["", *(line for line in text_lines(color_list) if line.startswith("#"))])
    else:
        source = plain.read(folder, options, _UNIT)
    if site := _SITE.search(names):
        lens = source.color_lens or Lens(_CAMERAS[site[1] or site[2]])
        return replace(source, format="TUM", color_lens=lens, up=partial(_up, folder, source.times_ns))
    calibration = find_calibration(options, folder)
    if not (options.depth_scale or (calibration and calibration.depth_unit)):
        source.warnings.append(
            "Its layout is TUM's, so depth is read as 5000 to the metre. --depth-scale sets another."
        )
    return replace(source, format="TUM")


def _up(folder: Path, times_ns: Times | None, index: int) -> gravity.Up | None:
    """Return the z axis of the benchmark's motion capture. Other data sets in its layout have other axes."""
    path = child(folder, "groundtruth.txt")
    if path is None or times_ns is None:
        return None
    rows = [(float(row[1]), row[2]) for row in map(_ROW.fullmatch, text_lines(path)) if row]
    gap_s, nearest = min(((abs(s - times_ns[index] / 1e9), pose) for s, pose in rows), default=(np.inf, ""))
    if gap_s > _POSE_GAP_S:
        return None
    with suppress(ValueError):
        first, now = (_pose_up(pose, path.name) for pose in (rows[0][1], nearest))
        return None if gravity.within(first.direction, (0, 0, 1), _IDENTITY_DEG) else now
    return None


def _pose_up(pose: str, source: str) -> gravity.Up:
    tx, ty, tz, qx, qy, qz, qw = map(float, pose.split())
    return gravity.from_pose(rigid([qx, qy, qz, qw], [tx, ty, tz]), source)


def _listed(path: Path) -> tuple[list[Path], Times, list[str]]:
    """Return the listed files that exist, their times, and a warning about the others."""
    rows = [_ROW.fullmatch(line) for line in text_lines(path) if line.strip() and not line.startswith("#")]
    files = {
        path.parent / row[2].replace("\\", "/"): Decimal(row[1]) for row in rows if row and len(row[2]) < 200
    }
    present = {file: time for file, time in files.items() if time < 9e9 and file.is_file()}
    if not present:
        raise RecordingError(
            f"{path.name} lists no image that exists. Each line must be: seconds, then a file."
        )
    missing = len(rows) - len(present)
    warnings = (
        [f"{missing} of the {len(rows)} lines of {path.name} name no image that exists."] if missing else []
    )
    return list(present), np.array([int(time * 10**9) for time in present.values()], np.int64), warnings
