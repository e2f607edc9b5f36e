"""Stray Scanner's folder: `rgb.mp4`, `depth/`, `confidence/`, `odometry.csv` and `camera_matrix.csv`."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from affkg.errors import InputError, RecordingError
from affkg.ingest.frames import Camera
from affkg.ingest.read_options import ReadOptions
from affkg.ingest.recordings.folders.calibration_files import (
    find_calibration,
)
from affkg.ingest.recordings.folders.files import read_depth
from affkg.ingest.recordings.folders.names import frame_number
from affkg.ingest.recordings.folders.time_units import SECOND_NS
from affkg.ingest.recordings.images import decode_color
from affkg.ingest.recordings.iphone.confidence import confident_depth
from affkg.ingest.recordings.iphone.poses import with_poses
from affkg.ingest.recordings.lens import Floats, Lens
from affkg.ingest.recordings.pairing import unpaired_warnings
from affkg.ingest.recordings.source import Color, Depth, Fetch, Source
from affkg.ingest.recordings.stamp_repair import ascending_times
from affkg.ingest.recordings.video import read as read_video
from affkg.ingest.recordings.video_folder import depth_files, video_source
from affkg.ingest.recordings.video_track import VideoTrack, index_video
from affkg.tables import parse_number, read_lines, split_rows

_DEPTH_UNIT_M = 0.001
_COLUMNS = ["timestamp", "frame", "qx", "qy", "qz", "qw", "x", "y", "z", "fx", "fy", "cx", "cy"]
_TIME, _FRAME, _POSE, _INTRINSICS = 0, 1, slice(2, 9), slice(9, 13)
_EARLY_HEADER = ["x", "y", "z", "qx", "qy", "qz", "qw"]
"""The app's first versions wrote these columns, and no header."""


def matches(folder: Path) -> bool:
    """Tell whether a folder has the app's video and odometry."""
    return (folder / "rgb.mp4").is_file() and (folder / "odometry.csv").is_file()


def read(folder: Path, options: ReadOptions) -> Source:
    """Index the folder, with the odometry's times and poses."""
    files = depth_files(folder / "depth") if (folder / "depth").is_dir() else []
    if not files:
        return read_video(folder / "rgb.mp4", options)
    # The app gives its first frame a negative time, so players hide it, though it has depth and a pose.
    track = index_video(folder / "rgb.mp4", untrimmed=True)
    odometry = _read_odometry(folder / "odometry.csv")
    _check_frames(track, max(len(odometry), frame_number(files[-1]) + 1))
    pairs = [(number, path) for path in files if (number := frame_number(path)) < len(track)]
    if not pairs:
        raise RecordingError("No image in depth/ has the number of a frame of rgb.mp4. Export it again.")
    places = {row[_FRAME]: place for place, row in enumerate(odometry.tolist())}
    unknown = np.full((1, len(_COLUMNS)), np.nan)
    rows = np.vstack([odometry, unknown])[[places.get(number, -1) for number, _ in pairs]]
    source = video_source("Stray Scanner", track, pairs, partial(read_depth, unit=_DEPTH_UNIT_M))
    times_ns, warnings = ascending_times(rows[:, _TIME], SECOND_NS)
    source = replace(
        _with_confidence(source, [folder / "confidence" / f"{path.stem}.png" for _, path in pairs]),
        times_ns=source.times_ns if times_ns is None else times_ns,
        aligned=True,
        color_lens=_lens(folder, rows, options),
        warnings=unpaired_warnings(len(pairs), len(track), len(files)) + warnings,
    )
    return with_poses(source, rows[:, _POSE], np.eye(4), "odometry.csv")  # the app stores the optical frame


def _read_odometry(path: Path) -> Floats:
    """Return (frames, 13) values of `_COLUMNS`, with NaN for what the file lacks."""
    try:
        rows = [row.cells for row in split_rows(read_lines(path))]
    except (InputError, ValueError) as error:
        raise RecordingError(f"odometry.csv: {error}") from error
    header = [cell.lower() for cell in rows.pop(0)] if rows and "qw" in rows[0] else _EARLY_HEADER
    table = np.full((len(rows), len(_COLUMNS)), np.nan)
    table[:, _FRAME] = np.arange(len(rows))
    for values, cells in zip(table, rows, strict=True):
        for name, cell in zip(header, cells if len(cells) == len(header) else [], strict=False):
            if name in _COLUMNS:
                values[_COLUMNS.index(name)] = parse_number(cell)
    return table


def _check_frames(track: VideoTrack, recorded: int) -> None:
    """Refuse a video that has lost frames before its end, after which colour would meet earlier depth."""
    steps = np.diff(track.ticks)
    if len(track) < recorded and len(steps) and steps.max() > 1.5 * steps.min():
        raise RecordingError(
            f"rgb.mp4 has {len(track)} of the {recorded} frames recorded, with gaps, so they cannot be "
            "paired with depth. Give the video as the app wrote it."
        )


def _lens(folder: Path, rows: Floats, options: ReadOptions) -> Lens | None:
    """Return the median of the frames' intrinsics, which vary with focus, else `camera_matrix.csv`."""
    known = rows[np.isfinite(rows[:, _INTRINSICS]).all(axis=1), _INTRINSICS]
    if len(known) and not options.intrinsics:
        return Lens(Camera(0, 0, *np.median(known, axis=0).tolist()))
    return find_calibration(options, folder).lens


def _with_confidence(source: Source, maps: list[Path]) -> Source:
    @contextmanager
    def open_pairs() -> Iterator[Fetch]:
        with source.open() as fetch:

            def fetch_confident(index: int, shrink: int) -> tuple[Color, Depth | None]:
                color, depth = fetch(index, shrink)
                with suppress(OSError, RecordingError):  # phones without LiDAR write no maps
                    confidence = decode_color(maps[index].read_bytes())[..., 0]
                    depth = depth and Depth(confident_depth(depth.values, confidence), depth.unit)
                return color, depth

            yield fetch_confident

    return replace(source, open=open_pairs)
