"""What the name of a folder, file, column or calibration section says: which stream, and which camera."""

import re
from typing import Literal

Role = Literal["color", "depth"]
Words = frozenset[str]

_STREAM = r"rgbd|depth(?:16|s)?|colou?rs?|rgb(?:a|8|s)?|bgr8?"
_WORD = re.compile(rf"{_STREAM}|(?:(?!{_STREAM})[^\W\d_])+|\d+")
_COLOR = re.compile(r"rgb(?!d)|colou?r")
_CAMERA = re.compile(r"cam(era)?s?|views?|sensors?|devices?")
_COMMON = re.compile(
    rf"{_STREAM}|images?|imgs?|frames?|maps?|gr[ae]y|jpe?gs?|png|np[yz]|exr|tiff?|raw|data|mm|to|"
    r"rect(ified)?|undistort(ed)?|(un)?(aligned|registered)|transformed"
)
_PLACE = re.compile(
    r"left|right|front(al)?|back|rear|top|bottom|side|middle|cent(er|re)|upper|lower|high|low|wrist|hand|"
    r"gripper|head|chest|base|overhead|shoulder|ego|exo|ext(erior|ernal)?|agent(view)?|main|master"
)
_DEVICE = re.compile(r"kinect|realsense|rs|zed|oak|orbbec|femto|azure|xtion")
_REALSENSE_MODEL = re.compile(r"(?<![a-z])[dl][45]\d\di?(?!\d)", re.IGNORECASE)
_REALSENSE_SERIAL_DIGITS = 12


def words(name: str) -> list[str]:
    """Split `leftRGB_02` into `left`, `rgb` and `2`."""
    return [word.lstrip("0") or "0" for word in _WORD.findall(_lower(name))]


def role_of(name: str) -> Role | None:
    """Return the stream that a name mentions. `depth_to_color` is depth, and `color_to_depth` colour."""
    subject = re.sub(r"(?<![a-z])to_?depth", "", _lower(name))
    return "depth" if "depth" in subject else "color" if _COLOR.search(subject) else None


def camera_name(name: str) -> str:
    """Return what is left of a name without the words that any camera's has: `cam0/rgb_raw` gives `cam0`."""
    kept = _WORD.sub(lambda word: "_" if _COMMON.fullmatch(word[0]) else word[0], _lower(name))
    return "_".join(dict.fromkeys(re.findall(r"[^\W_]+", kept)))


def camera_words(name: str) -> Words:
    """Return the words that tell a camera from others, so that `cam0_rgb` equals `Depth/camera_00`."""
    return frozenset(word for word in words(name) if not (_COMMON.fullmatch(word) or _CAMERA.fullmatch(word)))


def mentions_camera(name: str) -> bool:
    """Tell whether a name has a word such as `cam` or `left`."""
    return any(_CAMERA.fullmatch(word) or _PLACE.fullmatch(word) for word in words(name))


def is_camera_word(word: str) -> bool:
    """Tell whether a word is `camera`, `cam`, `view` or the like, after which a number names a camera."""
    return bool(_CAMERA.fullmatch(word))


def names_only_a_camera(name: str) -> bool:
    """Tell `cam0`, `left_wrist`, `D435` or a serial number from the name of a take, such as `pour_left`."""
    letters = [word for word in words(_REALSENSE_MODEL.sub("_realsense_", name)) if not word.isdecimal()]
    if not letters:
        return name.isdecimal() and len(name) == _REALSENSE_SERIAL_DIGITS and not name.startswith("20")
    return all(any(kind.fullmatch(word) for kind in (_CAMERA, _PLACE, _DEVICE)) for word in letters)


def places(camera: Words) -> Words:
    """Return the words that say where a camera is, such as `left` or `wrist`."""
    return frozenset(filter(_PLACE.fullmatch, camera))


def different_cameras(one: Words, other: Words) -> bool:
    """Tell whether two names disagree on a place or a number, as `left` and `right`, or `cam0` and `cam1`."""
    only_one, only_other = one - other, other - one
    numbered = any(map(str.isdecimal, only_one)) and any(map(str.isdecimal, only_other))
    return numbered or bool(places(only_one) and places(only_other))


def best_matches[Item](named: list[tuple[Words, Item]], camera: Words) -> list[Item]:
    """Return the items whose names fit a camera's best: equal, else sharing most words, else unnamed."""
    scores = [
        (name == camera, len(name & camera), not name)
        if (name & camera or not (name and camera)) and not different_cameras(name, camera)
        else None
        for name, _ in named
    ]
    best = max(filter(None, scores), default=())
    return [item for (_, item), score in zip(named, scores, strict=True) if score == best]


def _lower(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower().replace("real_sense", "realsense")
