"""A calibration in a text file, as people and spreadsheets write it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from affkg.errors import RecordingError
from affkg.ingest.recordings.calibration_fields import field_of
from affkg.ingest.recordings.stream_names import names_only_a_camera, role_of
from affkg.tables import fold, number_text, split_rows

_SEPARATORS = re.compile(r"""[\s,;|:=\[\]()"']+|\b(?:np\.|numpy\.)?array\b""")
_COMMENT = re.compile(r"(^|\s)#.*")
_SECTION = re.compile(r"\[(?P<name>[a-z][^\]]*)\]|(?P<camera>cam(era)? ?\d+):?")
_PINHOLE = {"fx", "fy", "cx", "cy"}
_MOST_WORDS = 200


def text_document(text: str) -> dict[str, dict[str, Any]]:
    """Return the values under the names that stand before or above them, by section or camera.

    Bare numbers are listed under `""`. Comments and lines of other words, such as a title, are passed over.
    """
    document: dict[str, dict[str, Any]] = defaultdict(dict)
    section = list_name = header = ""
    for written in fold(text).splitlines():
        line = _COMMENT.sub("", written).strip(" ")
        words = _words(line)
        labels = [word for word in words if not number_text(word)]
        if heading := _SECTION.fullmatch(line):
            section, list_name = heading["name"] or heading["camera"], ""
        elif labels == words and {field_of(word)[0] for word in words} >= _PINHOLE:
            header = line
        elif header and labels != words:
            camera, fields = _table_row(header, line)
            for name, cell in fields.items():
                _assign(document[f"{section} {camera}"], name, cell)
        elif pairs := list(_labelled(words)):
            for name, value in pairs:
                _assign(document[" ".join([section, *filter(_is_camera, words[:1])])], name, value)
        elif words[: len(labels)] == labels and (not labels or _heads_a_list(labels)):
            if cameras := [*filter(_is_camera, labels)]:
                section, list_name = " ".join(cameras), ""
            if field := field_of(" ".join(labels), is_list=True)[0]:
                list_name = "" if field.endswith("matrix") else field.removeprefix("realsense_")
            values = words[len(labels) :]
            if len(values) > 1 or not labels:  # a title may end in a year
                document[section].setdefault(list_name, []).extend(values)
    return document


def _is_camera(word: str) -> bool:
    if word in ("camera", "cam"):
        return False
    return bool(role_of(word) or names_only_a_camera(word)) and not field_of(word)[0]


def _heads_a_list(labels: list[str]) -> bool:
    """Tell `K =`, `Distortion:` or `Left camera` from a title."""
    return len(labels) <= 3 and (any(map(_is_camera, labels)) or bool(field_of(" ".join(labels), True)[0]))


def _labelled(words: list[str]) -> Iterator[tuple[str, str]]:
    """Yield each number that follows a field's name of one or two words, and a depth unit such as `mm`."""
    for place, value in enumerate(words[1:], 1):
        name, two_words = words[place - 1], words[max(0, place - 2) : place]
        if two_words[0] in ("depth", "frame") and field_of(" ".join(two_words))[0]:
            name = " ".join(two_words)
        field = None if number_text(name) else field_of(name)[0]
        if (
            field == "depth_scale"
            and words[-1].endswith(("mm", "meters", "metres"))
            and len(words) <= place + 2
        ):
            yield name, " ".join(words[place:])
            return
        if field and number_text(value):
            yield name, value


def _table_row(header: str, line: str) -> tuple[str, dict[str, str]]:
    """Return the camera that a row names, if any, and its cells by heading."""
    try:
        (_, names), (_, cells) = split_rows([header, line])
    except ValueError as error:
        raise RecordingError(f"The row {line[:80]!r} cannot be read. Give each name one number.") from error
    if len(cells) < len(names) or any(cells[len(names) :]):
        raise RecordingError(f"The row {line[:80]!r} does not fit its header. Give each name one number.")
    row = dict(zip(names, cells, strict=False))
    for name, cell in row.items():
        if field_of(name)[0] in _PINHOLE and not number_text(cell):
            raise RecordingError(f"Its {name} is {cell!r}, not a number. Write it plainly, like 525.5.")
    camera = " ".join(cell for name, cell in row.items() if re.fullmatch(r"name|cam\w*|serial\w*|id|", name))
    return camera, {name: cell for name, cell in row.items() if field_of(name)[0]}


def _assign(fields: dict[str, Any], name: str, value: str) -> None:
    if fields.setdefault(name, value) != value:
        raise RecordingError(f"It gives {name} twice, as for several cameras. Keep the colour camera's.")


def _words(line: str) -> list[str]:
    """A comma is a decimal mark where something else separates the numbers and none has a point."""
    line = re.sub(r'"(-?\d+),(\d+)"', r"\1.\2", line)
    if "." not in line and re.search(r"[;\t=:]|\d +[-\d]", line) and not re.search(r",\d+,", line):
        line = re.sub(r"(?<=\d),(?=\d)", ".", line)
    words = [word for word in _SEPARATORS.split(line) if word]
    if len(words) > _MOST_WORDS:
        raise RecordingError(f"A line holds {len(words)} values, too many for a camera.")
    return words
