"""What the name of an image topic says: which camera, and which of its streams."""

import re
from itertools import takewhile

from affkg.errors import RecordingError
from affkg.ingest.recordings.bags.bag import Topic

_TRANSPORT = re.compile(r"/(compressed|compressedDepth|ffmpeg|foxglove|zstd|h26[45])$")
_NOT_A_WORD = re.compile(r"h26[45]|camera_info$|compressedDepth", re.IGNORECASE)
_COLOR_WORDS = frozenset({"color", "colour", "rgb", "bgr"})
_STREAM_WORDS = _COLOR_WORDS | {
    *("depth", "rgbd", "stereo", "mono", "gray", "grey", "image", "images", "img", "video", "preview"),
    *("raw", "rect", "rectified", "undistorted", "aligned", "align", "registered", "to", "sw", "hw"),
    *("hd", "qhd", "sd", "compressed", "encoded", "ffmpeg", "foxglove", "zstd", "hevc", "info"),
}
"""These tell a camera's streams apart. The other words of a name tell cameras apart."""
_MOUNT = re.compile(
    r"\d+|[a-z]|(front|rear|back|left|right|top|bottom|upper|lower|side|head|wrist|hand|arm|gripper|chest"
    r"|torso|overhead)+"
)


def words(name: str) -> list[str]:
    """Return the words and numbers of a topic's name in lower case, without its codec."""
    return re.findall(r"[^\W\d_]+|\d+", _NOT_A_WORD.sub("", name).lower())


def without_transport(name: str) -> str:
    """Return a topic's name without an ending such as `/compressed`."""
    return _TRANSPORT.sub("", name)


def camera_words(name: str) -> tuple[str, ...]:
    """Return the words that tell a topic's camera: `/left_color/image_raw` gives `("left",)`."""
    return tuple(word for word in words(name) if word not in _STREAM_WORDS)


def is_mount_word(word: str) -> bool:
    """Tell whether a word is one by which a rig's cameras are told apart, such as `wrist` or `2`."""
    return bool(_MOUNT.fullmatch(word))


def camera_name(color: str, depth: str) -> str:
    """Return what a camera with these topics is called: what both names say, less words for a stream."""

    def names_camera(part: str) -> bool:
        return not set(camera_words(part)).isdisjoint(camera_words(depth))

    levels = [
        level if level in depth.split("/") else "_".join(filter(names_camera, level.split("_")))
        for level in color.split("/")
        if names_camera(level)
    ]
    return "/".join(filter(None, levels)) or "default"


def says_depth(name: str) -> bool:
    """Tell whether a topic is named as depth. `/depth_camera/image_raw` and `/rgb_to_depth` are colour."""
    said = words(re.sub(r"depth_?(cam|sensor)|_to_[a-z]+", "", name.lower()))
    roles = [word for word in said if word == "depth" or word in _COLOR_WORDS]
    return roles[-1:] == ["depth"]


def says_color(name: str) -> bool:
    """Tell whether a topic's name has a word for colour."""
    return not _COLOR_WORDS.isdisjoint(words(name))


def shared_levels(one: str, other: str) -> int:
    """Return how many levels two topics' names begin with in common."""
    levels = zip(one.split("/")[1:], other.split("/")[1:], strict=False)
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], levels))


def topic_named(topics: list[Topic], name: str, flag: str) -> Topic:
    """Return the topic that a flag names, with or without its first slash and its transport."""
    wanted = "/" + name.strip("/")
    found = sorted((t for t in topics if wanted in (t.name, without_transport(t.name))), key=lambda t: t.name)
    if not found:
        raise RecordingError(f"{flag} {name} is not one of its image topics: {listing(topics)}.")
    return found[-1] if found[0].name != wanted else found[0]


def listing(topics: list[Topic]) -> str:
    """Return topics' names for a message."""
    return ", ".join(topic.name for topic in topics) or "none"
