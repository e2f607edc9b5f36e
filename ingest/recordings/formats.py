"""Telling which reader a path needs, and finding the recordings under a folder."""

import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from affkg.errors import RecordingError
from affkg.ingest.read_options import ReadOptions
from affkg.ingest.recordings.bags import containers, realsense, ros
from affkg.ingest.recordings.bags.bag import Bag
from affkg.ingest.recordings.folders import bop, cad120, plain, tum, watch_n_patch
from affkg.ingest.recordings.folders.files import entries
from affkg.ingest.recordings.source import Source

_LAYOUTS: list[tuple[Callable[[Path], bool], Callable[[Path, ReadOptions], Source]]] = [
    (layout.matches, layout.read) for layout in (watch_n_patch, cad120, bop, tum, plain)
]
_VIDEOS = {"matroska": rb"\x1a\x45\xdf\xa3", "mov": rb"....(ftyp|moov)", "avi": rb"RIFF....AVI "}
_MKV = re.compile(r"\.mkv$", re.IGNORECASE)
_CAD120_TEXT = re.compile(r"\d{10}" + re.escape(cad120.TEXT_ENDING))


def name_of(path: Path) -> str:
    """Return what a recording is called."""
    if path.is_dir():
        return path.name
    name = containers.SUFFIX.sub("", path.name.removesuffix(cad120.TEXT_ENDING))
    return name if name and name != path.name else path.stem


def read_source(path: Path, options: ReadOptions) -> Source:
    """Index a file, told by its first bytes, or a folder, told by what it holds."""
    if path.is_dir():
        return _read_folder(path, options)
    if not path.is_file():
        raise RecordingError("There is no such file or folder. Check the path.")
    start = containers.first_bytes(path)
    if not start:
        raise RecordingError("The file is empty. Copy or record it again.")
    if start.startswith(containers.MAGICS):
        return _read_bag(containers.open_bag([path]), options)
    if path.name == "metadata.yaml":
        return _read_folder(path.parent, options)
    if path.name.endswith(cad120.TEXT_ENDING):
        return cad120.read(path, options)
    for container_format, pattern in _VIDEOS.items():
        if re.match(pattern, start, re.DOTALL):
            from affkg.ingest.recordings import video  # PyAV is slow to load

            return video.read(path, container_format, options)
    if start.startswith(b"version https://"):
        raise RecordingError("It is a Git LFS pointer, not the recording. Run `git lfs pull`.")
    raise RecordingError(
        "It is not a recording. Give a RealSense .bag or .db3, a ROS bag, an MCAP file, "
        "an Azure Kinect .mkv, or a folder of colour and depth images; unpack an archive first."
    )


def files_of(path: Path) -> list[Path]:
    """Return the files and folders that a recording is read from, without opening any."""
    path = path.resolve()
    if path.name.endswith(cad120.TEXT_ENDING) or (path.is_dir() and cad120.matches(path)):
        return [path, *cad120.files_of(path)]
    return [path.parent if path.name == "metadata.yaml" else path]


def find_recordings(path: Path) -> list[Path]:
    """Return a recording itself, or those at any depth under a folder, in natural order.

    A file that is named like a recording counts even if it is broken, so that opening it reports the fault.
    """
    if not path.is_dir():
        return [path]
    found: list[Path] = []
    _collect(path, found, set())
    if not found and plain.has_color(path):
        return [path]
    images = {path.absolute() for path in found}
    return [
        p
        for p in found
        if not (_CAD120_TEXT.fullmatch(p.name) and cad120.image_folder(p.absolute()) in images)
    ]


def _collect(folder: Path, found: list[Path], visited: set[Path]) -> None:
    real = folder.resolve()
    if real in visited:
        return
    visited.add(real)
    with suppress(OSError):  # a folder that cannot be listed is reported when it is opened
        if not _is_recording(real):
            for path in entries(folder):
                if path.is_dir():
                    _collect(path, found, visited)
                elif any(pattern.search(path.name) for pattern in (containers.SUFFIX, _MKV, _CAD120_TEXT)):
                    found.append(path)
            return
    found.append(folder)


def _is_recording(folder: Path) -> bool:
    laid_out = any(matches(folder) for matches, _ in _LAYOUTS)
    return bool(laid_out or containers.ros2_parts(folder) or containers.folder_bag(folder))


def _read_folder(folder: Path, options: ReadOptions) -> Source:
    for matches, read in _LAYOUTS:
        if matches(folder):
            return read(folder, options)
    if bag := containers.folder_bag(folder):
        return _read_bag(bag, options)
    inside = find_recordings(folder)
    if len(inside) == 1 and inside != [folder]:
        return read_source(inside[0], options)
    if len(inside) > 1:
        raise RecordingError(f"The folder holds {len(inside)} recordings. Name one, such as {inside[0]}.")
    return plain.read(folder, options)


def _read_bag(bag: Bag, options: ReadOptions) -> Source:
    try:
        return realsense.read(bag, options) if realsense.matches(bag) else ros.read(bag, options)
    except RecordingError as error:
        raise RecordingError(" ".join([*bag.warnings, str(error)])) from error
