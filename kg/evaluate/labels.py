"""The label file: a table that says which object affords what, and optionally with whom and when."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from affkg.errors import InputError

NONE = "none"
"""The affordance of an object or an interaction that shows none."""
_REQUIRED = ("video", "object", "affordance")
_COLUMNS = (*_REQUIRED, "partner", "start-frame", "end-frame")
_LAST_FRAME = 2**31
_FRAME = re.compile(r"([0-9]{1,9})(?:[.,]0{1,2})?")  # three zeros could be a thousand
_MARKS = ",;\t|"


@dataclass(frozen=True)
class Label:
    """An object shows an affordance in a video, within these frames, both included."""

    video: str
    object: str
    affordance: str
    partner: str = ""
    """The other entity in the interaction. Empty for any."""
    start_frame: int = 0
    end_frame: int = _LAST_FRAME


def read_labels(path: Path) -> list[Label]:
    """Read a label file. Raises `InputError`, naming the line of the first fault."""
    try:
        labels = list(dict.fromkeys(_labels(path.read_text(encoding="utf-8-sig"))))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as CSV UTF-8.") from error
    except ValueError as error:
        raise InputError(f"{path}: {error}") from error
    if not labels:
        raise InputError(
            f"{path} has no labels below its header. Add a row for each affordance of an object."
        )
    return labels


def _labels(text: str) -> Iterator[Label]:
    lines = io.StringIO(text).readlines()
    first, mark, header = _header(lines)
    rows = csv.reader(lines[first:], delimiter=mark, skipinitialspace=True, strict=True)
    try:
        for row in rows:
            cells = [cell.strip() for cell in row]
            if any(cells) and list(map(_term, cells)) != header and not _is_comment(cells):
                yield _label(header, cells)
    except csv.Error as error:
        raise ValueError(f"line {first + rows.line_num} is not CSV ({error}). Check its quotes.") from error
    except ValueError as error:
        raise ValueError(f"line {first + rows.line_num} {error}") from error


def _header(lines: list[str]) -> tuple[int, str, list[str]]:
    """Return the header's line, separator and names. Whatever is above it is a title."""
    for place, line in enumerate(lines):
        for mark in _MARKS:
            names = [_term(cell.strip().strip('"')) for cell in line.split(mark)]
            if set(_REQUIRED) <= set(names):
                _check_columns(names)
                return place, mark, names
    raise ValueError("no line names the columns. Start with the header video,object,affordance.")


def _check_columns(names: list[str]) -> None:
    for name in names:
        if name in _COLUMNS and names.count(name) > 1:
            raise ValueError(f"two columns are named {name!r}. Keep one.")
        meant = get_close_matches(name, set(_COLUMNS) - set(names), cutoff=0.8)
        timed = re.match(r"(start|end)\b", name) and not {"start-frame", "end-frame"} & set(names)
        if name not in _COLUMNS and (meant or timed):  # passing over it would change the scores
            known = ", ".join(_COLUMNS).replace("-", "_")
            raise ValueError(f"the column {name.replace('-', '_')!r} is not one of {known}. Rename it.")


def _is_comment(cells: list[str]) -> bool:
    return cells[0].startswith("#") and sum(map(bool, cells)) < len(_REQUIRED)


def _label(header: list[str], cells: list[str]) -> Label:
    if any(cells[len(header) :]):
        raise ValueError("has more cells than the header. Put quotes around text that holds the separator.")
    row = {name: cell for name, cell in zip(header, cells, strict=False) if cell}
    for name in _REQUIRED:
        if name not in row:
            raise ValueError(f"has no {name}. Fill it in, or delete the line.")
    if set(_MARKS) & set(row["affordance"]):
        raise ValueError(f"has several affordances, {row['affordance']!r}. Give each its own line.")
    start, end = _frame(row.get("start-frame"), 0), _frame(row.get("end-frame"), _LAST_FRAME)
    if end < start:
        raise ValueError(f"ends in frame {end}, before it starts in {start}. Correct the frames.")
    return Label(row["video"], row["object"], _term(row["affordance"]), row.get("partner", ""), start, end)


def _frame(cell: str | None, default: int) -> int:
    if cell is None:
        return default
    if not (number := _FRAME.fullmatch(fold(cell))):
        raise ValueError(f"has the frame {cell!r}. Write a whole number from 0, in digits alone.")
    return int(number[1])


def _term(text: str) -> str:
    return re.sub(r"[\s_-]+", "-", fold(text))


def fold(text: str) -> str:
    """Return a text without what tells letter cases and forms of one character apart."""
    return unicodedata.normalize("NFKC", text).casefold()
