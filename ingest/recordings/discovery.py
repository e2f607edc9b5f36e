"""Finding everything under a folder that looks like a recording, whether or not it can be read."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from affkg.ingest.recordings import unreadable
from affkg.ingest.recordings.arrays import files as array_files
from affkg.ingest.recordings.bags import containers
from affkg.ingest.recordings.episode_sets import episode_path
from affkg.ingest.recordings.file_evidence import CAD120_TEXT, FEWEST_FRAMES, Evidence, file_evidence
from affkg.ingest.recordings.folders import cad120, plain
from affkg.ingest.recordings.folders.files import entries
from affkg.ingest.recordings.folders.streams import FileStream, find_streams
from affkg.ingest.recordings.layouts import folder_reader
from affkg.ingest.recordings.lerobot import dataset
from affkg.ingest.recordings.stream_keys import names_depth
from affkg.ingest.recordings.stream_names import role_of
from affkg.ingest.recordings.video_track import VIDEO_SUFFIX

_STREAM_FOLDER = re.compile(r"rgb(d|jpg)?|colou?r|depth|confidence", re.IGNORECASE)
_RESULTS_FOLDER = re.compile(
    r"(.*[\W_])?(masks?|seg(mentations?)?|labels?|annotations?|vis|overlays?|previews?|thumbnails?)([\W_].*)?",
    re.IGNORECASE,
)
_PREVIEW_ENDING = re.compile(r"[\W_](video|preview)$", re.IGNORECASE)


class RecordingCandidate(NamedTuple):
    """Something that looks like a recording."""

    path: Path
    evidence: Evidence


def find_recordings(path: Path, camera: str | None = None) -> list[Path]:
    """Return a recording itself, or those at any depth under a folder, in natural order.

    A file or data set of several episodes gives a path below its own for each. What looks like a recording
    counts even if it cannot be read, so that opening it reports the cause. A folder with a recording in
    each camera's sub-folder gives them all, unless a `camera` is to be chosen from it.
    """
    if not path.is_dir() or episode_path(path):
        return _episodes(path)
    found = [candidate.path for candidate in find_candidates(path, camera)]
    if not found and plain.has_color(path):
        return [path]
    return [each for one in found for each in _episodes(one)]


def find_candidates(folder: Path, camera: str | None = None) -> list[RecordingCandidate]:
    """Return what looks like a recording, or a set of episodes, in and under a folder."""
    found = _search(folder, camera, set())
    absolute = {candidate.path.absolute() for candidate in found}
    return [
        RecordingCandidate(path, evidence)
        for path, evidence in found
        if not (CAD120_TEXT.fullmatch(path.name) and cad120.image_folder(path.absolute()) in absolute)
    ]


def _episodes(path: Path) -> list[Path]:
    episodes = episode_path(path)
    return episodes.expanded() if episodes else [path]


def _search(folder: Path, camera: str | None, visited: set[Path]) -> list[RecordingCandidate]:
    real = folder.resolve()
    if real in visited:
        return []
    visited.add(real)
    try:
        if dataset.matches(folder):
            return [RecordingCandidate(folder, Evidence.WHOLE)]
        if array_files.is_zarr_folder(folder):
            return list(_file_candidate(folder))
        laid_out = folder_reader(real) is not None
        is_bag = not laid_out and bool(containers.ros2_parts(real) or containers.folder_bag(real))
        inner: list[RecordingCandidate] = []
        for path in entries(folder):
            if not path.is_dir():
                inner += () if is_bag and containers.SUFFIX.search(path.name) else _file_candidate(path)
            elif not (laid_out and _STREAM_FOLDER.fullmatch(path.name)):
                below = _search(path, camera, visited)
                inner += _without_loose(below) if _RESULTS_FOLDER.fullmatch(path.name) else below
        if laid_out or is_bag:
            return _with_recording(folder, inner, camera)
        return _with_incomplete(folder, _without_copies(inner))
    except OSError:  # opening it reports the fault
        return [RecordingCandidate(folder, Evidence.PARTIAL)]


def _with_recording(
    folder: Path, inner: list[RecordingCandidate], camera: str | None
) -> list[RecordingCandidate]:
    """Return a folder that is a recording with the others in it; or only those, if they are its cameras."""
    others = _without_loose(inner)
    streams = find_streams(folder) if others else []
    cameras = [one for one in others if any(one.path in stream.files[0].parents for stream in streams)]
    whole = [one for one in cameras if one.evidence is Evidence.WHOLE and camera is None]
    if whole and not _outside(streams, cameras):
        return _without_copies(inner)
    return [
        RecordingCandidate(folder, Evidence.WHOLE),
        *(one for one in others if one in whole or one not in cameras),
    ]


def _with_incomplete(folder: Path, inner: list[RecordingCandidate]) -> list[RecordingCandidate]:
    """Return what a folder holds, after the folder itself if it has frames that belong to none of that."""
    streams = list(filter(_is_footage, _outside(find_streams(folder), _without_loose(inner))))
    if not streams:
        return inner
    parts = {place for stream in streams for place in (stream.files[0].parent, *stream.files)}
    inner = [one for one in inner if one.path not in parts]
    if all(stream.files[0].parent == folder for stream in streams):
        return [RecordingCandidate(folder, Evidence.LOOSE), *inner]
    if any(stream.role == "depth" for stream in streams):  # then the other pictures are its misnamed colour
        inner = [one for one in inner if one.evidence is not Evidence.LOOSE or not one.path.is_dir()]
    return [RecordingCandidate(folder, Evidence.PARTIAL), *inner]


def _is_footage(stream: FileStream) -> bool:
    """Tell a camera's frames from screenshots, and from masks, which have one channel."""
    named = role_of(stream.name.rpartition("/")[0]) is not None
    if named or len(stream.files) < FEWEST_FRAMES:
        return named
    first = stream.files[0]
    if stream.role == "depth":
        return names_depth(first.name) or first.suffix.lower() == ".npz"
    try:
        with Image.open(first) as image:
            return image.mode.startswith("RGB") or image.format == "JPEG"
    except OSError, ValueError, Image.DecompressionBombError:
        return True


def _outside(streams: list[FileStream], candidates: list[RecordingCandidate]) -> list[FileStream]:
    paths = {candidate.path for candidate in candidates}
    return [stream for stream in streams if paths.isdisjoint([stream.files[0], *stream.files[0].parents])]


def _without_loose(candidates: list[RecordingCandidate]) -> list[RecordingCandidate]:
    return [candidate for candidate in candidates if candidate.evidence is not Evidence.LOOSE]


def _without_copies(candidates: list[RecordingCandidate]) -> list[RecordingCandidate]:
    """Leave out the video or the archive that is named after a recording beside it."""
    whole = {path if path.is_dir() else path.with_suffix("") for path, e in candidates if e is Evidence.WHOLE}
    unpacked = whole.union(*(path.parents for path in whole))

    def is_copy(path: Path) -> bool:
        if VIDEO_SUFFIX.search(path.name):
            return path.parent / _PREVIEW_ENDING.sub("", path.stem) in whole
        return bool(stem := unreadable.ARCHIVE_SUFFIX.sub("", path.name)) and path.parent / stem in unpacked

    return [one for one in candidates if not (one.evidence is Evidence.LOOSE and is_copy(one.path))]


def _file_candidate(path: Path) -> Iterator[RecordingCandidate]:
    if evidence := file_evidence(path):
        yield RecordingCandidate(path, evidence)
