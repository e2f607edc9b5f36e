"""Finding a folder's sequences of colour and of depth files, in it or in its sub-folders."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from affkg.errors import RecordingError
from affkg.ingest.recordings.folders import names
from affkg.ingest.recordings.folders.files import entries, read_depth
from affkg.ingest.recordings.stream_names import Role, mentions_camera, names_only_a_camera, role_of

_PICTURES = re.compile(r"(images?|imgs?|frames|gr[ae]y|jpe?gs?)(_raw|_?\d)?", re.IGNORECASE)
_DERIVED = re.compile(
    r"(?<![a-z])(vis|viz|ir|jet|seg|gt|copy)(?![a-z])|visual|preview|colou?r_?(map|i[sz]ed|ed)|mask|label"
    r"|conf|infra|normal|thumb|dispar",
    re.IGNORECASE,
)
_CONTAINER = re.compile(r"\.(bag|db3|mcap|mkv|h5|hdf5|zarr|r3d|svo2?)\b", re.IGNORECASE)
_DEEPEST_LEVEL = 3
"""As in `images/cam0/rgb/`."""


class FileStream(NamedTuple):
    """One camera's colour or depth files."""

    role: Role
    name: str
    """The sub-folders and the part of the file names that may name the camera, such as `rgb/left_`."""
    files: list[Path]


def find_streams(folder: Path) -> list[FileStream]:
    """Return the streams of one recording. Sub-folders that are recordings of their own are left out."""
    streams = list(_streams(folder, "", None, 0))
    paired = {stream.role for stream in streams if stream.name.count("/") == 1}
    if paired == {"color", "depth"}:  # loose files beside rgb/ and depth/ are previews or results
        return [stream for stream in streams if "/" in stream.name]
    return streams


def holds_other_recordings(folder: Path, streams: list[FileStream]) -> bool:
    """Tell whether the folder is an archive, in which the streams are screenshots or takes named `left`."""
    longest = [
        max((len(s.files) for s in streams if s.role == role), default=0) for role in ("color", "depth")
    ]
    in_camera_folders = all(map(_in_camera_folder, streams))
    if min(longest) > 1 and not in_camera_folders:
        return False
    used = {stream.name.partition("/")[0] for stream in streams}
    others = [path for path in entries(folder) if path.name not in used]
    if any(_CONTAINER.search(path.name) for path in others):
        return True
    folders = [path for path in others if path.is_dir()]
    if not in_camera_folders:
        return bool(folders)
    return any(
        inner.is_dir() or _CONTAINER.search(inner.name) or role_of(inner.name)
        for path in folders
        if not (_DERIVED.search(path.name) or re.search("calib|intrinsic", path.name.lower()))
        for inner in entries(path)
    )


def role_by_content(path: Path) -> Role | None:
    """Return `depth` for a file that reads as a depth image, and `color` for any other picture."""
    if path.suffix.lower() not in (".jpg", ".jpeg"):
        with suppress(RecordingError, OSError, ValueError):
            read_depth(path)
            return "depth"
    return None if path.suffix.lower() in names.DEPTH_ONLY_SUFFIXES else "color"


def _in_camera_folder(stream: FileStream) -> bool:
    return "/" in stream.name and names_only_a_camera(stream.name.partition("/")[0])


def _streams(folder: Path, prefix: str, role: Role | None, level: int) -> Iterator[FileStream]:
    """Yield the streams in and under a folder, whose path from the recording, `prefix`, may give a role."""
    listed = entries(folder)
    files = [path for path in listed if path.suffix.lower() in names.FRAME_SUFFIXES]
    folders = [
        path
        for path in listed
        if level < _DEEPEST_LEVEL
        and path.suffix.lower() not in names.FRAME_SUFFIXES
        and not _DERIVED.search(path.name)
        and path.is_dir()
    ]
    inside = [*folders, *files] if role == "color" else folders
    if role and {role_of(path.name) for path in inside} >= {"color", "depth"}:
        return  # a take named like `color_test`
    yield from _streams_of_role(files, prefix, role) if role else _loose_streams(files, prefix)
    for path in folders:
        inner_role = "depth" if role == "depth" else role_of(path.name) or role
        with suppress(PermissionError):
            if inner_role or _PICTURES.fullmatch(path.name) or names_only_a_camera(path.name):
                yield from _streams(path, f"{prefix}{path.name}/", inner_role, level + 1)
            elif level and _PICTURES.fullmatch(folder.name):  # `images/alice/`, unless it is a whole take
                inner = list(_loose_streams(names.image_files(path), f"{prefix}{path.name}/"))
                yield from inner if all(stream.role == "color" for stream in inner) else ()


def _streams_of_role(files: list[Path], prefix: str, role: Role) -> Iterator[FileStream]:
    """Yield the sequences of a folder such as `rgb/`: the longest, and any other camera's."""
    if role == "color":
        files = [path for path in files if path.suffix.lower() not in names.DEPTH_ONLY_SUFFIXES]
    if files and not any(map(names.numbers, files)):
        yield FileStream(role, prefix, names.main_sequence(files))
        return
    found = names.sequences(names.one_per_stem(files))
    found = [each for each in found if not _DERIVED.search(each.name)] or found[:1]
    found = [
        each
        for each in found
        if each is found[0] or 2 * len(each.files) > len(found[0].files) > 1 or _is_another_camera(each)
    ]
    for name, sequence in found:
        yield FileStream(role, prefix + name * (len(found) > 1 or mentions_camera(name)), sequence)


def _is_another_camera(sequence: names.FileSequence) -> bool:
    numbered = bool(names.numbers_in(sequence.name)) and "(" not in sequence.name
    return len(sequence.files) > 1 and (numbered or mentions_camera(sequence.name))


def _loose_streams(files: list[Path], prefix: str) -> Iterator[FileStream]:
    """Yield the sequences of a folder whose name gives no role, so that their names or contents must."""
    for suffix in dict.fromkeys(path.suffix.lower() for path in files):
        for name, sequence in names.sequences(path for path in files if path.suffix.lower() == suffix):
            role = role_of(name) or (role_by_content(sequence[0]) if names.numbers(sequence[0]) else None)
            if (
                role
                and not _DERIVED.search(name)
                and (role == "depth" or suffix not in names.DEPTH_ONLY_SUFFIXES)
            ):
                yield FileStream(role, prefix + name, sequence)
    if _PICTURES.fullmatch(Path(prefix).name) and files and not any(map(names.numbers, files)):
        yield from _streams_of_role(files, prefix, "color")
