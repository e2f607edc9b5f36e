"""The label file: a table that says which object affords what, and optionally with whom and when."""

import re
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from affkg.errors import InputError
from affkg.tables import MARKS, at_line, fold, read_sheet, term

NONE = "none"
"""The affordance of an object or an interaction that shows none."""
_REQUIRED = ("video", "object", "affordance")
_COLUMNS = (*_REQUIRED, "partner", "start-frame", "end-frame")
_MISSPELLING = 0.8
"""A column whose name is this like a known one, by difflib's ratio, is taken for a slip."""
_LAST_FRAME = 2**31
_FRAME = re.compile(r"([0-9]{1,9})(?:[.,]0{1,2})?")  # three zeros could be a thousand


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
    sheet = read_sheet(path, set(_REQUIRED).issubset, ",".join(_REQUIRED))
    with at_line(path):
        _check_columns(sheet.header)
    labels = []
    for line, row in sheet.rows.items():
        with at_line(path, line):
            labels.append(_label(row))
    if not labels:
        raise InputError(
            f"{path} has no labels below its header. Add a row for each affordance of an object."
        )
    return list(dict.fromkeys(labels))


def _check_columns(names: list[str]) -> None:
    for name in names:
        if name in _COLUMNS and names.count(name) > 1:
            raise ValueError(f"two columns are named {name!r}. Keep one.")
        meant = get_close_matches(name, set(_COLUMNS) - set(names), cutoff=_MISSPELLING)
        timed = re.match(r"(start|end)\b", name) and not {"start-frame", "end-frame"} & set(names)
        if name not in _COLUMNS and (meant or timed):  # passing over it would change the scores
            known = ", ".join(_COLUMNS).replace("-", "_")
            raise ValueError(f"the column {name.replace('-', '_')!r} is not one of {known}. Rename it.")


def _label(row: dict[str, str]) -> Label:
    for name in _REQUIRED:
        if name not in row:
            raise ValueError(f"has no {name}. Fill it in, or delete the line.")
    if set(MARKS) & set(row["affordance"]):
        raise ValueError(f"has several affordances, {row['affordance']!r}. Give each its own line.")
    start, end = _frame(row.get("start-frame"), 0), _frame(row.get("end-frame"), _LAST_FRAME)
    if end < start:
        raise ValueError(f"ends in frame {end}, before it starts in {start}. Correct the frames.")
    return Label(row["video"], row["object"], term(row["affordance"]), row.get("partner", ""), start, end)


def _frame(cell: str | None, default: int) -> int:
    if cell is None:
        return default
    if not (number := _FRAME.fullmatch(fold(cell))):
        raise ValueError(f"has the frame {cell!r}. Write a whole number from 0, in digits alone.")
    return int(number[1])
