"""The fields of a calibration document under plain names, for each camera that it describes."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import Any

from affkg.ingest.recordings.stream_names import Words, is_camera_word, names_only_a_camera, role_of, words

Fields = dict[str, Any]
Sections = dict[Words, Fields]
"""By the words that qualify them: `left: {fx: 1}`, `left_fx: 1` and `Left.fx: 1` are all under `{left}`."""

_SPELLINGS = {
    "fx": "fx flx focalx focallengthx",
    "fy": "fy fly focaly focallengthy",
    "cx": "cx ppx principalpointx",
    "cy": "cy ppy principalpointy",
    "width": "width w imagewidth",
    "height": "height h imageheight",
    "fps": "fps framerate framespersecond",
    "depth_scale": "depthscale depthunit depthunits depthscalefactor depthmapfactor depthfactor depthshift "
    "depthdivisor depthmultiplier metersperunit metresperunit unitspermeter unitspermetre",
    "depth_scale_mm": "depthscalemm depthunitmm depthunitsmm",
    "scale": "scale scalefactor factor unit units",
    "distortion_model": "distortionmodel",
    "model": "model",
    **{name: name for name in ("k1", "k2", "k3", "p1", "p2")},
}
_LIST_SPELLINGS = {
    "matrix": "intrinsicmatrix cameramatrix k intrinsics intrinsic intr mtx",
    "bop_matrix": "camk",
    "distortion": "distortioncoefficients distortioncoeffs distcoeffs distortion dist d",
    "realsense_distortion": "coeffs",
    "resolution": "resolution imagesize",
}
_FIELD, _LIST_FIELD = (
    {spelling: field for field, spellings in table.items() for spelling in spellings.split()}
    for table in (_SPELLINGS, _LIST_SPELLINGS)
)
_UNIT_FIELDS = ("depth_scale", "depth_scale_mm", "scale")
"""These keep a list of every value, as a file may give both a unit and a scale."""
GENERAL_WORD = re.compile(
    r"k|intrinsics?|calib(ration)?s?|param(eter)?s?|info|matrix|config|settings|meta(data)?|distortion|"
    r"resolution|size|streams?|images?|png"
)
"""Words in a calibration's name or keys that do not tell one camera from another."""
_NOT_A_LENS = re.compile(r"extrinsic|pose|rotation|transform", re.IGNORECASE)
_NAME_KEYS = ("name", "camera", "camera_name", "serial", "serial_number", "id")
_DEEPEST_LEVEL, _MOST_VALUES, _LONGEST_KEY = 5, 5000, 80


def sections_of(document: Any, camera: Words) -> Sections:
    """Return the known fields of parsed JSON, YAML or text. `camera` is the one wanted, if it has a name."""
    sections: Sections = defaultdict(dict)
    for name, key, value in islice(_values(document, frozenset(), "", 0), _MOST_VALUES):
        if isinstance(value, dict) or value in (None, ""):
            continue
        field, rest = field_of(key, isinstance(value, list))
        if not field and isinstance(value, list) and _names_a_matrix(key, camera):
            field, rest = "matrix", _qualifiers(key)
        if field and not _NOT_A_LENS.search(" ".join([*name, key])):
            if field in _UNIT_FIELDS:
                sections[name | rest].setdefault(field, []).append(str(value))
            else:
                sections[name | rest].setdefault(field, value)
    return sections


def field_of(key: str, is_list: bool = False) -> tuple[str | None, Words]:
    """Return the field that a key names, if any, and its other words: `fx` and `{color}` for `fx_rgb`."""
    parts, known = words(key[:_LONGEST_KEY]), _LIST_FIELD if is_list else _FIELD
    for length in range(len(parts), 0, -1):
        for start in range(len(parts) - length, -1, -1):
            if field := known.get("".join(parts[start : start + length])):
                return field, _qualifiers(" ".join(parts[:start] + parts[start + length :]))
    return None, frozenset()


def _qualifiers(key: str) -> Words:
    kept = (word for word in words(key) if not (GENERAL_WORD.fullmatch(word) or is_camera_word(word)))
    return frozenset(role_of(word) or word for word in kept)


def _names_a_matrix(key: str, camera: Words) -> bool:
    """Tell whether a key is only a camera's name, as in `left: [[...]]` or `rgb_matrix`."""
    rest = _qualifiers(key) - camera - {"color", "depth"}
    return not key or (not rest and bool(_qualifiers(key))) or names_only_a_camera(" ".join(rest))


def _values(value: Any, name: Words, key: str, level: int) -> Iterator[tuple[Words, str, Any]]:
    """Yield every value with its key, and the qualifying words of the keys above it."""
    if isinstance(value, dict) and isinstance(value.get("data"), list):
        value = value["data"]  # ROS and OpenCV wrap their matrices
    is_records = isinstance(value, list) and bool(value) and isinstance(value[0], dict)
    yield name, key, None if is_records else value
    if level < _DEEPEST_LEVEL and isinstance(value, dict):
        name |= _qualifiers(key[:_LONGEST_KEY])
        for inner_key, inner in value.items():
            yield from _values(inner, name, str(inner_key), level + 1)
    elif level < _DEEPEST_LEVEL and is_records:
        for place, record in enumerate(value):
            names = (record.get(label) for label in _NAME_KEYS if isinstance(record, dict))
            label = next((text for text in names if isinstance(text, str | int)), place)
            yield from _values(record, name, f"{key} {label}" if len(value) > 1 else key, level + 1)
