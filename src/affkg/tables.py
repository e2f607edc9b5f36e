"""Tables and numbers as people and spreadsheets write them: any usual separator, titles, empty rows.

`read_sheet` reads a table whose header is required, and `split_rows` one that may have none.
"""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from affkg.errors import InputError

MARKS = "\t;|,"
"""The separators, in order of preference. A comma is last, since it may also be a decimal mark."""
NUMBER = r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]{1,3})?"
"""The regular expression of a number with a decimal point. It captures no group."""

_NUMBER = re.compile(NUMBER)
_THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2},[0-9]{3}")
_TO_ASCII = {ord("\N{MINUS SIGN}"): ord("-")} | {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)}
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 100, 1000
_FULL_ROW = 3
"""A row that starts with # and fills this many cells is data, not a comment."""


class TableRow(NamedTuple):
    """A line that is not empty."""

    line: int
    """Counted from 1."""
    cells: list[str]


@dataclass(frozen=True)
class Sheet:
    """A table with a header."""

    header: list[str]
    """The columns' names, as `term` spells them."""
    rows: dict[int, dict[str, str]]
    """By line number and column name, the cells that are not empty."""


def number_text(cell: str) -> str | None:
    """Return a cell's number as `float` and `Decimal` take it, or None. A comma is a decimal mark."""
    text = (cell if cell.isascii() else cell.translate(_TO_ASCII)).replace(",", ".")
    return text if _NUMBER.fullmatch(text) and not cell.endswith(",") else None


def parse_number(cell: str) -> float | None:
    """Return a cell's number, or None. A comma is a decimal mark: see `ambiguous_commas`."""
    text = number_text(cell)
    return None if text is None else float(text)


def ambiguous_commas(cells: Iterable[str]) -> list[str]:
    """Return a column's cells such as `1,234`, unless another of its numbers shows a decimal comma."""
    with_comma = [cell for cell in cells if "," in cell and number_text(cell)]
    return with_comma if all(map(_THOUSANDS.fullmatch, with_comma)) else []


def read_lines(path: Path) -> list[str]:
    """Return the lines of a UTF-8 file, with their line ends. Raises `InputError`."""
    try:
        return io.StringIO(path.read_text(encoding="utf-8-sig")).readlines()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as CSV UTF-8.") from error


def split_rows(lines: Sequence[str]) -> Iterator[TableRow]:
    """Yield the stripped cells of each line that has any, also of titles, headers and comments.

    The separator, one of `MARKS` or white space, is the one that yields the most numbers. Raises
    `ValueError`, naming the line, if a cell is too long.
    """
    sample = [line[:_SAMPLE_CHARACTERS] for line in islice(filter(str.strip, lines), _SAMPLE_LINES)]
    separator = _sniff(sample, f"{MARKS} ", lambda cells: sum(bool(number_text(cell)) for cell in cells))
    for number, line in enumerate(lines, 1):
        try:
            cells = _split(line, separator or ",")
        except csv.Error as error:
            raise ValueError(f"line {number} cannot be read ({error}). Check its quotes.") from error
        if any(cells):
            yield TableRow(number, cells)


def read_sheet(path: Path, is_header: Callable[[list[str]], bool], example: str) -> Sheet:
    """Read the table below the first line whose terms pass `is_header`. `example` is such a line."""
    lines = read_lines(path)
    for first, line in enumerate(lines):
        sample = [line[: csv.field_size_limit()]]
        if separator := _sniff(sample, MARKS, lambda cells: len(cells) * is_header([*map(term, cells)])):
            header = [*map(term, _split(sample[0], separator))]
            return Sheet(header, dict(_rows(path, lines, first, separator, header)))
    raise InputError(f"{path}: no line names the columns. Start with the header {example}.")


@contextmanager
def at_line(path: Path, line: int | None = None) -> Iterator[None]:
    """Turn a `ValueError`, which says what is wrong with the file or one line, into an `InputError`."""
    try:
        yield
    except ValueError as error:
        raise InputError(f"{path}: {f'line {line} ' if line else ''}{error}") from error


def term(text: str) -> str:
    """Return a name in lower case, with a hyphen between its words."""
    return re.sub(r"[\s_-]+", "-", fold(text))


def fold(text: str) -> str:
    """Return a text without what tells letter cases and forms of one character apart."""
    return unicodedata.normalize("NFKC", text).casefold()


def _sniff(lines: Sequence[str], separators: str, score: Callable[[list[str]], int]) -> str | None:
    """Return the first separator under which the lines' cells score highest, or None if all score 0."""
    scores = {mark: sum(score(_split(line, mark)) for line in lines) for mark in separators}
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] else None


def _split(line: str, separator: str) -> list[str]:
    text = " ".join(line.split()) if separator == " " else line.rstrip("\r\n").replace("\r", " ")
    return [cell.strip() for cell in next(csv.reader([text], delimiter=separator, skipinitialspace=True))]


def _rows(
    path: Path, lines: list[str], first: int, separator: str, header: list[str]
) -> Iterator[tuple[int, dict[str, str]]]:
    rows = csv.reader(lines[first:], delimiter=separator, skipinitialspace=True, strict=True)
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
