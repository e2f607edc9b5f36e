"""Grouping a folder's streams by camera, so that colour is never paired with another camera's depth."""

import re
from collections import defaultdict
from typing import NamedTuple

from affkg.ingest.recordings.cameras import choose_camera
from affkg.ingest.recordings.folders.names import DEPTH_ONLY_SUFFIXES
from affkg.ingest.recordings.folders.streams import FileStream
from affkg.ingest.recordings.stream_names import (
    Words,
    camera_name,
    camera_words,
    different_cameras,
    places,
    role_of,
)

UNNAMED = "default"

_ALIGNED = re.compile(r"(?<!un)(?<!not_)(aligned|registered)|to_?(colou?r|rgb)|transformed", re.IGNORECASE)


class FolderCamera(NamedTuple):
    """The streams of one camera."""

    name: str
    color: FileStream
    depth: FileStream | None


def select_camera(cameras: dict[str, FolderCamera], wanted: str | None) -> FolderCamera:
    """Return the camera that `--camera` names; else the only one with depth, or the only one."""
    with_depth = {name: camera for name, camera in cameras.items() if camera.depth}
    return choose_camera(cameras if wanted else with_depth or cameras, wanted)[1]


def find_cameras(streams: list[FileStream]) -> dict[str, FolderCamera]:
    """Return the cameras that have colour, by name, each with the depth that is named like it."""
    colors, depths = (_by_words([s for s in streams if s.role == role]) for role in ("color", "depth"))
    spare = {words: stream for words, stream in depths.items() if words not in colors}
    cameras = []
    for words, color in colors.items():
        if fitting := [stream for name, stream in depths.items() if _is_version(name, words, name in spare)]:
            cameras.append(_camera(color, max(fitting, key=_preference)))
            spare = {name: stream for name, stream in spare.items() if stream not in fitting}
    complete = [camera.color for camera in cameras]
    for words, color in colors.items():
        if color not in complete:
            cameras += [_camera(color, depth) for depth in _spare_depths(words, spare, list(colors))]
    return {camera.name: camera for camera in sorted(cameras, key=lambda camera: camera.name)}


def _by_words(streams: list[FileStream]) -> dict[Words, FileStream]:
    """Return the best stream of each camera name, without single files where there are sequences."""
    groups = defaultdict(list)
    for stream in [stream for stream in streams if len(stream.files) > 1] or streams:
        groups[camera_words(stream.name)].append(stream)
    return {words: max(group, key=_preference) for words, group in groups.items()}


def _is_version(depth: Words, color: Words, is_spare: bool) -> bool:
    """Tell whether depth has the colour's name, perhaps with a word that names no camera, as `filled`."""
    extra = depth - color
    return depth == color or (
        is_spare and color < depth and not places(extra) and not any(map(str.isdecimal, extra))
    )


def _spare_depths(
    color: Words, spare: dict[Words, FileStream], colors: list[Words]
) -> list[FileStream | None]:
    """Return the depth streams with no colour of their name that may be this camera's, or `[None]`."""
    is_second_eye = "right" in color and color - {"right"} | {"left"} in colors  # stereo depth is the left's
    fitting = [
        stream
        for words, stream in spare.items()
        if not different_cameras(words, color)
        and (len(colors) == 1 or (words < color and not is_second_eye) or color < words)
    ]
    return [*fitting] or [None]


def _camera(color: FileStream, depth: FileStream | None) -> FolderCamera:
    names = [camera_name(color.name)]
    if depth and not _is_version(camera_words(depth.name), camera_words(color.name), True):
        names.append(camera_name(depth.name))
    return FolderCamera(camera_name("_".join(names)) or UNNAMED, color, depth)


def _preference(stream: FileStream) -> tuple[int, ...]:
    return (
        stream.role == "depth" and bool(_ALIGNED.search(stream.name)),
        -len(camera_words(stream.name)),
        len(stream.files),
        bool(role_of(stream.name)),
        stream.files[0].suffix.lower() in DEPTH_ONLY_SUFFIXES,
        -len(stream.name),
    )
