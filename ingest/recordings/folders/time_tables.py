"""Reading a file that lists frames' times: one a line, or a table with frame numbers or file names."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise, takewhile
from pathlib import Path

from affkg.errors import InputError, RecordingError
from affkg.ingest.recordings.folders import time_units
from affkg.ingest.recordings.folders.time_columns import CLOCK_TIME, TIME_WORD, TimeColumn
from affkg.ingest.recordings.images import mapped_array
from affkg.ingest.recordings.stream_names import words
from affkg.tables import TableRow, number_text, read_lines, split_rows

MAX_BYTES = 2**26
_SPREADSHEET_ERROR = re.compile(r"#(N/A|[A-Z/0]+[!?])")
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
    shapes = {line: () if _is_comment(cells) else _shape(cells) for line, cells in rows}
    if not any(shapes.values()):
        return []
    shape = Counter(filter(None, reversed(shapes.values()))).most_common(1)[0][0]
    body = [row for row in rows if shapes[row.line] == shape]
    width = max(len(cells) for _, cells in body)
    start, labels = body[0].line, []
    for line, cells in takewhile(lambda row: row.line < body[0].line, rows):
        names = [cell.lstrip("# ") for cell in cells if cell != "#"]
        if _is_header(names, shape, width):
            start, labels = line, names
    for line, cells in rows:
        has_values = not _is_comment(cells) and re.search(r"\d", "".join(cells))
        if line > start and shapes[line] != shape and has_values and cells != labels:
            raise ValueError(f"line {line}, {' '.join(cells)[:60]!r}, is unlike the other rows. Correct it.")
    labels, *table = ([*cells, *[""] * width] for cells in (labels, *(row.cells for row in body)))
    return [TimeColumn(labels[place], [cells[place] for cells in table]) for place in range(width)]


def _is_comment(cells: Sequence[str]) -> bool:
    return "".join(cells).startswith("#") and not _SPREADSHEET_ERROR.fullmatch(cells[0])


def _is_header(cells: Sequence[str], shape: tuple[int, ...], width: int) -> bool:
    """Tell a header from a title: it has a name over each column of numbers, and one that names times."""
    timed = any(TIME_WORD.fullmatch(word) or time_units.unit_named(word) for word in words(" ".join(cells)))
    return timed and shape[-1] < len(cells) and not any(cells[width:]) and not _shape(cells)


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
