"""Telling which reader a path needs, what its recording is called, and which files it is read from."""

import os
from pathlib import Path

from affkg.errors import RecordingError
from affkg.ingest.read_options import ReadOptions
from affkg.ingest.recordings import unreadable, video
from affkg.ingest.recordings.arrays.files import ARRAY_SUFFIX
from affkg.ingest.recordings.bags import containers, realsense, ros
from affkg.ingest.recordings.bags.bag import Bag
from affkg.ingest.recordings.discovery import find_candidates
from affkg.ingest.recordings.episode_sets import episode_path
from affkg.ingest.recordings.file_evidence import Evidence
from affkg.ingest.recordings.folders import cad120, plain, tum
from affkg.ingest.recordings.iphone import record3d
from affkg.ingest.recordings.layouts import folder_reader
from affkg.ingest.recordings.source import Source
from affkg.ingest.recordings.video_track import container_format
from affkg.ingest.recordings.zip_files import ZIP_MAGIC


def name_of(path: Path) -> str:
    """Return what a recording is called: its file's name without a suffix, then any episode's name."""
    if episodes := episode_path(path):
        container = ARRAY_SUFFIX.sub("", episodes.container.name) or episodes.container.name
        return "/".join(filter(None, (container, episodes.episode))).replace("/", "-")
    if path.is_dir():
        return path.name
    name = containers.SUFFIX.sub("", path.name.removesuffix(cad120.TEXT_ENDING))
    return name if name and name != path.name else path.stem


def files_of(path: Path) -> list[Path]:
    """Return the real files and folders that a recording is read from. No image is read."""
    if episodes := episode_path(Path(os.path.normpath(path.absolute()))):
        return [file.resolve() for file in episodes.files()]
    path = path.resolve()
    if path.name.endswith(cad120.TEXT_ENDING) or (path.is_dir() and cad120.matches(path)):
        return [path, *cad120.files_of(path)]
    if path.is_dir():
        return [path, *plain.files_above(path), *tum.files_outside(path)]
    return [path.parent if path.name == "metadata.yaml" else path]


def read_source(path: Path, options: ReadOptions) -> Source:
    """Index a file, told by its first bytes; a folder, told by what it holds; or an episode of either."""
    if episodes := episode_path(path):
        return episodes.read(options)
    if path.is_dir():
        return _read_folder(path, options)
    if not path.is_file():
        raise RecordingError("There is no such file or folder. Check the path.")
    start = containers.first_bytes(path)
    if not start:
        raise RecordingError("The file is empty. Copy or record it again.")
    if start.startswith(containers.MAGICS) and not unreadable.ARCHIVE_SUFFIX.search(path.name):
        return _read_bag(containers.open_bag([path]), options)
    if path.name == "metadata.yaml":
        return _read_folder(path.parent, options)
    if path.name.endswith(cad120.TEXT_ENDING):
        return cad120.read(path, options)
    if container_format(path):
        return video.read(path, options)
    if start.startswith(ZIP_MAGIC) and (record3d.matches(path) or path.suffix.lower() == ".r3d"):
        return record3d.read(path, options)
    raise RecordingError(unreadable.refusal(path, start))


def _read_folder(folder: Path, options: ReadOptions) -> Source:
    if read := folder_reader(folder):
        return read(folder, options)
    if bag := containers.folder_bag(folder):
        return _read_bag(bag, options)
    candidates = find_candidates(folder, options.camera)
    inside = [path for path, _ in candidates]
    whole = [path for path, evidence in candidates if evidence is Evidence.WHOLE]
    if not inside or (folder in inside and not whole) or (folder, Evidence.PARTIAL) in candidates:
        if folder in inside and not plain.has_color(folder) and (bundle := next(folder.glob("*.npz"), None)):
            raise RecordingError(
                f"It has a file for each frame, such as {bundle.name}, and no colour images. Stack a frame "
                "to a row in one .npz, or save the colour in rgb/ and the depth in depth/."
            )
        return plain.read(folder, options)
    if len(inside := whole or inside) > 1:
        raise RecordingError(f"The folder holds {len(inside)} recordings. Name one, such as {inside[0]}.")
    try:
        return read_source(inside[0], options)
    except RecordingError as error:
        raise RecordingError(f"{inside[0].relative_to(folder)}: {error}") from error


def _read_bag(bag: Bag, options: ReadOptions) -> Source:
    try:
        return realsense.read(bag, options) if realsense.matches(bag) else ros.read(bag, options)
    except RecordingError as error:
        raise RecordingError(" ".join([*bag.warnings, str(error)])) from error
