"""CSV files as people and spreadsheets save them: any usual separator, title rows, empty rows, comments."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from affkg.errors import InputError

MARKS = ",;\t|"
"""The separators."""
_FULL_ROW = 3


@dataclass(frozen=True)
class Sheet:
    """A table's content."""

    header: list[str]
    """The columns' names, as terms."""
    rows: dict[int, dict[str, str]]
    """By line number, the cells that are not empty."""


def read_sheet(path: Path, is_header: Callable[[list[str]], bool], example: str) -> Sheet:
    """Read the table below the first line whose terms pass `is_header`. `example` is such a line."""
    try:
        lines = io.StringIO(path.read_text(encoding="utf-8-sig")).readlines()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as CSV UTF-8.") from error
    for first, line in enumerate(lines):
        splits = {mark: [term(cell.strip().strip('"')) for cell in line.split(mark)] for mark in MARKS}
        if marks := [mark for mark, names in splits.items() if is_header(names)]:
            mark = max(marks, key=lambda own: len(splits[own]))
            return Sheet(splits[mark], dict(_rows(path, lines, first, mark, splits[mark])))
    raise InputError(f"{path}: no line names the columns. Start with the header {example}.")


@contextmanager
def at_line(path: Path, line: int | None = None) -> Iterator[None]:
    """Turn a `ValueError`, which says what is wrong with the file or one line, into an `InputError`."""
    try:
        yield
    except ValueError as error:
        raise InputError(f"{path}: {f'line {line} ' if line else ''}{error}") from error


def _rows(
    path: Path, lines: list[str], first: int, mark: str, header: list[str]
) -> Iterator[tuple[int, dict[str, str]]]:
    rows = csv.reader(lines[first:], delimiter=mark, skipinitialspace=True, strict=True)
    try:
        for row in rows:
            cells, line = [cell.strip() for cell in row], first + rows.line_num
            comment = any(cells) and cells[0].startswith("#") and sum(map(bool, cells)) < _FULL_ROW
            if not any(cells) or comment or list(map(term, cells)) == header:
                continue
            if any(cells[len(header) :]):
                raise InputError(
                    f"{path}: line {line} has more cells than the header. "
                    "Put quotes around text that holds the separator."
                )
            yield line, {name: cell for name, cell in zip(header, cells, strict=False) if cell}
    except csv.Error as error:
        raise InputError(
            f"{path}: line {first + rows.line_num} is not CSV ({error}). Check its quotes."
        ) from error


def term(text: str) -> str:
    """Return a name in lower case, with a hyphen between its words."""
    return re.sub(r"[\s_-]+", "-", fold(text))


def fold(text: str) -> str:
    """Return a text without what tells letter cases and forms of one character apart."""
    return unicodedata.normalize("NFKC", text).casefold()
