"""Reading a file that lists frames' times: one a line, or a table with frame numbers or file names."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from affkg.errors import InputError, RecordingError
from affkg.ingest.recordings.folders import time_units
from affkg.ingest.recordings.folders.time_columns import CLOCK_TIME, TIME_WORD, TimeColumn
from affkg.ingest.recordings.images import mapped_array
from affkg.ingest.recordings.stream_names import words
from affkg.tables import TableRow, number_text, read_lines, split_rows

MAX_BYTES = 2**26
_SECONDS_DIGITS = 10


def read_columns(path: Path) -> list[TimeColumn]:
    """Read text, JSON or `.npy`, passing over titles and comments. Raises `RecordingError`."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ValueError(f"it is over {MAX_BYTES >> 20} MiB. Keep one row for each frame.")
        match path.suffix.lower():
            case ".npy":
                rows = _rows_of(mapped_array(path).tolist())
            case ".json":
                rows = _rows_of(json.loads("".join(read_lines(path)), parse_float=str))
            case _:
                rows = list(split_rows(read_lines(path)))
        return _join_seconds(_columns(rows))
    except (ValueError, OSError, RecursionError, InputError) as error:
        raise RecordingError(f"{path.name}: {error}") from error


def _rows_of(document: object, name: str = "") -> list[TableRow]:
    """Return JSON as rows: a list of times, of rows or of records; lists by name; or times by file name."""
    rows: list[Sequence[object]] = []
    if isinstance(document, dict):
        lists = {key: value for key, value in document.items() if isinstance(value, list) and value}
        if len(lists) == 1:
            key, value = lists.popitem()
            return _rows_of(value, key)
        rows = [list(lists), *zip(*lists.values(), strict=False)] if lists else list(document.items())
    elif isinstance(document, list) and document and all(isinstance(row, dict) for row in document):
        rows = [list(document[0]), *([row.get(key) for key in document[0]] for row in document)]
    elif isinstance(document, list):
        rows = [[name], *(row if isinstance(row, list) else [row] for row in document)]
    return [TableRow(line, [str(cell) for cell in row]) for line, row in enumerate(rows, 1)]


def _shape(cells: Sequence[str]) -> tuple[int, ...]:
    """Return the places of a row's numbers and clock times."""
    return tuple(place for place, cell in enumerate(cells) if number_text(cell) or CLOCK_TIME.fullmatch(cell))


def _columns(rows: Sequence[TableRow]) -> list[TimeColumn]:
    """Return the columns of the rows of the commonest shape, with the last header above them."""
    shapes = [() if "".join(cells).startswith("#") else _shape(cells) for _, cells in rows]
    if not any(shapes):
        return []
    shape = Counter(filter(None, reversed(shapes))).most_common(1)[0][0]
    body = [row for row, row_shape in zip(rows, shapes, strict=True) if row_shape == shape]
    for (line, cells), row_shape in zip(rows, shapes, strict=True):
        is_remark = "".join(cells).startswith("#") or not (
            row_shape or re.search(r"\d", cells[shape[0] % len(cells)])
        )
        if line > body[0].line and row_shape != shape and not is_remark:
            raise ValueError(f"line {line}, {' '.join(cells)[:60]!r}, is unlike the other rows. Correct it.")
    width = max(len(cells) for _, cells in body)
    above = [
        [cell.lstrip("# ") for cell in cells if cell != "#"] for line, cells in rows if line < body[0].line
    ]
    headers = [cells for cells in above if _is_header(cells, shape)]
    labels = [*(headers[-1] if headers else []), *[""] * width]
    cells_by_row = [[*cells, *[""] * width] for _, cells in body]
    return [TimeColumn(labels[place], [cells[place] for cells in cells_by_row]) for place in range(width)]


def _is_header(cells: Sequence[str], shape: tuple[int, ...]) -> bool:
    """Tell a header from a title: it has a name over each column of numbers, and one of them names times."""
    labels = [cells[place] for place in shape if place < len(cells)]
    timed = any(TIME_WORD.fullmatch(word) or time_units.unit_named(word) for word in words(" ".join(labels)))
    return timed and len(labels) == len(shape) and not _shape(cells)


def _join_seconds(columns: list[TimeColumn]) -> list[TimeColumn]:
    """Join whole seconds with the next column: nanoseconds, or the digits after a decimal comma."""
    for place, (seconds, fraction) in enumerate(pairwise(columns)):
        digits = all(
            cell.isdecimal() and len(cell) <= _SECONDS_DIGITS for cell in seconds.cells + fraction.cells
        )
        unit_ns = fraction.unit_ns if seconds.unit_ns == time_units.SECOND_NS else None
        repeats = not fraction.label and 2 * len(set(seconds.cells)) <= len(seconds.cells)
        if digits and (unit_ns or (repeats and place == len(columns) - 2)):
            whole = [*map(int, seconds.cells)]
            if unit_ns:
                times = [
                    s * time_units.SECOND_NS + int(f) * unit_ns
                    for s, f in zip(whole, fraction.cells, strict=True)
                ]
            elif max(whole) < 2**32:
                times = time_units.join_fractions(whole, fraction.cells, after_point=True).tolist()
            else:
                continue
            joined = TimeColumn("time_ns", [*map(str, times)])
            return [*columns[:place], joined, *columns[place + 2 :]]
    return columns
