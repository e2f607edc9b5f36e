"""Choosing one camera's colour and depth among the keys of arrays, features or videos."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from affkg.errors import RecordingError
from affkg.ingest.read_options import ReadOptions
from affkg.ingest.recordings.cameras import choose_camera
from affkg.ingest.recordings.source import require_depth
from affkg.ingest.recordings.stream_names import (
    Words,
    camera_name,
    camera_words,
    is_camera_word,
    role_of,
    words,
)

_PICTURE = re.compile(r"images?|imgs?|frames?|videos?|pixels|bgr")
_FILLER = re.compile(
    r"obs|observations?|videos?|pixels|arr|streams?|sensors?|cam(era)?s|linear|compressed|m|met(er|re)s"
)
"""Words that any camera's key may have, beyond those of file names."""
_DERIVED = re.compile(
    r"next|prev|goal|masks?|seg|segment(ations?|ed)|semantic|instances?|labels?|conf(idences?)?|ir|infra\w*|"
    r"thermal|flow|normals?|disparity|vis|viz|visuali[sz]\w+|preview|overlay|thumb\w*|i[sz]ed|heatmaps?|"
    r"weights?|kernel|wise|tactile|xyz|points?|pointcloud|pcd"
)
"""`ized` is what `words` leaves of `colorized`, and `wise` of a network's `depthwise`."""
_MOST_LISTED = 8


class CameraKeys(NamedTuple):
    """One camera's name, and the keys of its images."""

    camera: str
    color: str
    depth: str | None
    all_cameras: list[str]

    @property
    def details(self) -> dict[str, str | int]:
        """The choice, for `Source.details`."""
        chosen = {"camera": self.camera, "color_key": self.color, "depth_key": self.depth}
        return {name: key for name, key in chosen.items() if key}


def names_depth(key: str) -> bool:
    """Tell whether a key calls itself depth."""
    return role_of(key) == "depth"


def names_color(key: str, loosely: bool = False) -> bool:
    """Tell whether a key calls itself colour or, if `loosely`, any picture or camera."""
    return role_of(key) == "color" or (
        loosely and (_has(_PICTURE, key) or any(map(is_camera_word, words(key))))
    )


def is_derived(key: str) -> bool:
    """Tell whether a key names something other than what a camera saw then, such as a mask or a goal."""
    return _has(_DERIVED, key) or bool(re.search("colou?r_?(map|ed)", key.lower()))


def key_camera(key: str, ignored: re.Pattern[str] = _FILLER) -> Words:
    """Return the words that tell a key's camera from others: `wrist` for `obs/wrist_cam_depth`."""
    return frozenset(
        word for word in camera_words(key) if not (_FILLER.fullmatch(word) or ignored.fullmatch(word))
    )


def choose_streams(colors: Sequence[str], depths: Sequence[str], options: ReadOptions) -> CameraKeys:
    """Return the colour and the depth of one camera, of these keys or those that the options give.

    Keys that name different cameras are paired only if the user gives both.
    """
    depths = [options.depth_key] if options.depth_key else depths
    if options.color_key and options.depth_key:
        cameras = {_camera_name(options.color_key): ([options.color_key], list(depths))}
    else:
        cameras = _cameras(colors, depths, options.color_key)
    with_depth = {name: keys for name, keys in cameras.items() if keys[1]}
    if depths and not with_depth and (options.depth_key or not options.depth_optional):
        raise RecordingError(
            f"Its names do not tell which depth ({listed(depths)}) is of the same camera as which colour "
            f"({listed(colors)}). Give one camera's with --color-key and --depth-key."
        )
    if not depths:
        require_depth(options, f"It holds colour ({listed(colors)}) but no depth")
    offered = with_depth if with_depth and (options.depth_key or not options.camera) else cameras
    camera, (color_keys, depth_keys) = choose_camera(offered, options.camera)
    if not depth_keys:
        require_depth(options, f"Its camera {camera!r} has no depth")
    depth_keys = [key for key in depth_keys if {"aligned", "registered"} & {*words(key)}] or depth_keys
    depth = _only(depth_keys, "--depth-key") if depth_keys else None
    return CameraKeys(camera, _only(color_keys, "--color-key"), depth, [*map(_camera_name, colors)])


def given_key(wanted: str | None, keys: Iterable[str], flag: str) -> str | None:
    """Return the key that a flag names, whole or by its last parts. None if the flag was not given."""
    if wanted is None:
        return None
    known, plain = list(keys), wanted.strip().strip("/")
    found = [key for key in known if key in (wanted, plain)]
    found = found or [key for key in known if re.search(rf"(^|[/.]){re.escape(plain)}$", key, re.IGNORECASE)]
    if len(found) != 1:
        problem = "fits several arrays" if found else "names no array that can be read"
        raise RecordingError(f"{flag} {wanted!r} {problem}. Give one of {listed(found or known)}.")
    return found[0]


def listed(keys: Sequence[str]) -> str:
    """Return the first few keys, for a message."""
    more = len(keys) - _MOST_LISTED
    return (", ".join(keys[:_MOST_LISTED]) or "none") + (f" and {more} more" if more > 0 else "")


def _has(pattern: re.Pattern[str], key: str) -> bool:
    return any(map(pattern.fullmatch, words(key)))


def _cameras(
    colors: Sequence[str], depths: Sequence[str], color_key: str | None
) -> dict[str, tuple[list[str], list[str]]]:
    """Return the colour keys and the depth keys of each camera, or of that of `color_key`, by its name."""
    by_words: dict[Words, list[str]] = {}
    for key in dict.fromkeys([*colors, *filter(None, [color_key])]):
        by_words.setdefault(key_camera(key), []).append(key)
    sole_camera = len(by_words) == 1
    if color_key:
        by_words = {key_camera(color_key): [color_key]}
    cameras: dict[str, tuple[list[str], list[str]]] = {}
    for identity, keys in by_words.items():
        partners = [key for key in depths if key_camera(key) == identity]
        if sole_camera and not partners:
            partners = [key for key in depths if not key_camera(key)]
        name = _camera_name(keys[0])
        cameras[keys[0] if name in cameras else name] = keys, partners
    return cameras


def _camera_name(key: str) -> str:
    """Return a key without the words that any camera's has: `cam_high` for `observations/images/cam_high`."""
    parts = [part for part in camera_name(key).split("_") if not _FILLER.fullmatch(part)]
    return "_".join(parts) or re.split(r"[/.]", key)[-1]


def _only(keys: Sequence[str], flag: str) -> str:
    if len(keys) > 1:
        raise RecordingError(f"{listed(keys)} could each be the camera's. Choose one with {flag}.")
    return keys[0]
