"""A labelled table: a row for each example, with its affordances and its attributes or its picture."""

import re
from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass
from pathlib import Path

from affkg.attributes import CHOICES, LEARNED, MEASURED
from affkg.errors import InputError
from affkg.kg.predict.examples import AffordanceLabel, Example, Value
from affkg.kg.predict.options import check_affordances
from affkg.tables import MARKS, Sheet, ambiguous_commas, at_line, parse_number, read_sheet, term

MOST_ROWS = 100_000
_MAX_NUMBER = 1e100
"""Its square must stay finite."""
_LABELS = ("affordances", "affordance")
_BOX = ("x0", "y0", "x1", "y1")
_GROUPS = ("group", "object", "video", "image")
_OTHERS = ("", "id", "name", "note", "notes", "comment", "depth")
_UNKNOWN = {"?", "-", "n/a", "na", "#n/a", "nan", "null", "unknown"}
_SPELLINGS = {"color": "colour", "gray": "grey", "3d-boxy": "boxy"}
_WORDS = {*CHOICES, *LEARNED, "convexity"}
_NUMBERS = {*MEASURED, "length", "width", *_BOX} - _WORDS


@dataclass(frozen=True)
class LabelledRow:
    """One row of a labelled table."""

    line: int
    example: Example
    image: Path | None
    """A picture in which to measure the attributes that the row does not give."""
    depth: Path | None
    box: tuple[float, ...] | None


def read_labelled_table(path: Path) -> list[LabelledRow]:
    """Read a labelled table. Raises `InputError`, naming the line of the first fault."""
    sheet = read_sheet(path, _is_header, "object,affordances,height,material")
    if not 0 < len(sheet.rows) <= MOST_ROWS:
        raise InputError(f"{path} has {len(sheet.rows):,} rows below its header. Give 1 to {MOST_ROWS:,}.")
    names = [_SPELLINGS.get(name, name) for name in sheet.header]
    if repeated := [name for name in names if name and names.count(name) > 1]:
        raise InputError(f"{path}: two columns are named {repeated[0]!r}. Keep one.")
    columns = {
        name.replace("-", "_"): _column(path, sheet, given, name.replace("-", "_"))
        for given, name in zip(sheet.header, names, strict=True)
        if name not in (*_LABELS, *_GROUPS, *_OTHERS)
    }
    if not columns and "image" not in names:
        raise InputError(
            f"{path} has no attributes to learn from. Add columns such as height and material, or the column "
            "image. For objects in the graph, use `affkg label OBJECT --affords NAME` and leave out --table."
        )
    objects = {
        line: (row.get("video"), row["object"]) if "object" in row else line
        for line, row in sheet.rows.items()
    }
    affords: dict[object, set[str]] = defaultdict(set)
    for line, row in sheet.rows.items():
        with at_line(path, line):
            affords[objects[line]] |= _affordances(row)
    every, entries = set().union(*affords.values()), []
    check_affordances(len(every))  # now, since every row gets an answer for each
    for line, row in sheet.rows.items():
        values = {name: cells[line] for name, cells in columns.items() if line in cells}
        box = tuple(side for name in _BOX if isinstance(side := values.pop(name, None), float))
        if len(box) not in (0, len(_BOX)):
            raise InputError(f"{path}: line {line} has a part of a box. Give all of {', '.join(_BOX)}.")
        answers = {
            name: AffordanceLabel.YES if name in affords[objects[line]] else AffordanceLabel.NO
            for name in every
        }
        group = next((f"{name} {row[name]}" for name in _GROUPS if name in row), f"line {line}")
        image, depth = (path.parent / row[name] if name in row else None for name in ("image", "depth"))
        entries.append(LabelledRow(line, Example(values, answers, group), image, depth, box or None))
    return entries


def _is_header(names: list[str]) -> bool:
    return sum(map(bool, names)) > 1 and any(name in names for name in _LABELS)


def _affordances(row: dict[str, str]) -> set[str]:
    cells = [row[name] for name in _LABELS if name in row]
    if not cells:
        raise ValueError("has no affordances. Fill them in, or write none.")
    return {term(name.strip()) for cell in cells for name in re.split(f"[{MARKS}\n]", cell)} - {"", "none"}


def _column(path: Path, sheet: Sheet, given: str, name: str) -> dict[int, Value]:
    """Return a column's known values by line: numbers if most of them are, and otherwise words."""
    cells = {n: row[given] for n, row in sheet.rows.items() if term(row.get(given, "?")) not in _UNKNOWN}
    numeric = sum(parse_number(cell) is not None for cell in cells.values()) > len(cells) / 2
    ambiguous = set(ambiguous_commas(cells.values()))
    values: dict[int, Value] = {}
    for line, cell in cells.items():
        with at_line(path, line):
            if name in _NUMBERS or (numeric and name not in _WORDS):
                values[line] = _number(name, cell, ambiguous)
                continue
            word = " ".join(cell.lower().split()) if name in LEARNED else term(cell)
            values[line] = word = _SPELLINGS.get(word, word)
            if word not in CHOICES.get(name, [word]):
                raise ValueError(f"has the {name} {cell!r}. Choose from: {', '.join(CHOICES[name])}.")
    return values


def _number(name: str, cell: str, ambiguous: Container[str]) -> float:
    number = parse_number(cell)
    if number is None or not abs(number) < _MAX_NUMBER:
        raise ValueError(
            f"has the {name} {cell!r}. Write a plain number, with lengths in metres, or nothing."
        )
    if cell in ambiguous:
        raise ValueError(
            f"has the {name} {cell!r}, whose comma is ambiguous. Write a point, or no separator."
        )
    return number
