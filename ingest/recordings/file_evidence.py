"""Judging whether a file looks like a recording."""

import re
from enum import Enum, auto
from pathlib import Path

from affkg.errors import RecordingError
from affkg.ingest.recordings import unreadable, video
from affkg.ingest.recordings.arrays import files as array_files
from affkg.ingest.recordings.arrays.reader import looks_recorded
from affkg.ingest.recordings.bags import containers
from affkg.ingest.recordings.folders import cad120
from affkg.ingest.recordings.iphone import record3d
from affkg.ingest.recordings.video_track import VIDEO_SUFFIX
from affkg.ingest.recordings.zip_files import zip_names

CAD120_TEXT = re.compile(r"\d{10}" + re.escape(cad120.TEXT_ENDING))
_FRAME_FILE = re.compile(r"\d.*\.(png|jpe?g|tiff?|p[gp]m|exr)$", re.IGNORECASE)
FEWEST_FRAMES = 3
"""Fewer pictures are screenshots."""


class Evidence(Enum):
    """How surely a path is a recording."""

    WHOLE = auto()
    """It is named or laid out as one that affkg reads."""
    PARTIAL = auto()
    """It is meant as one, but lacks a part or is in a format that affkg does not read."""
    LOOSE = auto()
    """A video, an archive or a folder of pictures, which inside a recording is one of its files."""


def file_evidence(path: Path) -> Evidence | None:
    """Judge a file, or a Zarr folder, by its name and, where other things have such names, its contents."""
    name, suffix = path.name, path.suffix.lower()
    if containers.SUFFIX.search(name) or CAD120_TEXT.fullmatch(name) or suffix == ".r3d":
        return Evidence.WHOLE
    if unreadable.refusal_by_name(path):
        return Evidence.PARTIAL
    if suffix == ".mkv" and video.is_kinect(path):
        return Evidence.WHOLE
    if VIDEO_SUFFIX.search(name):
        return None if "overlay" in name.lower() or video.is_overlay(path) else Evidence.LOOSE
    try:
        if path.is_dir() or array_files.ARRAY_SUFFIX.search(name) or suffix == ".zip":
            if (path.is_dir() or path.is_file()) and array_files.matches(path):
                return Evidence.WHOLE if looks_recorded(path) else None
            if suffix != ".zip":
                return Evidence.LOOSE if suffix == ".npz" else Evidence.PARTIAL
            if path.is_file() and record3d.matches(path):
                return Evidence.WHOLE
            if path.is_file() and not _may_hold_recording(zip_names(path)):
                return None
    except RecordingError, OSError:
        return Evidence.LOOSE if suffix in (".npz", ".zip") else Evidence.PARTIAL
    return Evidence.LOOSE if unreadable.ARCHIVE_SUFFIX.search(name) else None


def _may_hold_recording(members: list[str]) -> bool:
    suffixes = (containers.SUFFIX, VIDEO_SUFFIX, array_files.ARRAY_SUFFIX, unreadable.ARCHIVE_SUFFIX)
    return sum(bool(_FRAME_FILE.search(name)) for name in members) >= FEWEST_FRAMES or any(
        name.endswith((".r3d", ".parquet", ".zgroup", "zarr.json"))
        or any(suffix.search(name) for suffix in suffixes)
        or unreadable.refusal_by_name(Path(name))
        for name in members
    )
