"""Printing: answers go to standard output, notes and progress to standard error."""

import csv
import json
import shutil
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import timedelta
from enum import StrEnum
from typing import Annotated

import typer

from affkg.cells import csv_cell
from affkg.progress import Progress

Rows = Sequence[Mapping[str, object]]

_CONTROLS = {code: f"\\x{code:02x}" for code in [*range(32), *range(127, 160)] if code != ord("\n")}
_NUMBERS_SHOWN = 6
_strict_json = json.JSONEncoder(allow_nan=False, default=str).encode


class Format(StrEnum):
    """How rows are printed."""

    TABLE = "table"
    JSON = "json"
    CSV = "csv"


FormatOption = Annotated[Format, typer.Option("--format", help="How to print the rows.")]


def say(text: str = "") -> None:
    """Print to standard output, with control characters made harmless."""
    print(_clear_line(), end="", file=sys.stderr, flush=True)
    print(text.translate(_CONTROLS), flush=True)


def note(text: str) -> None:
    """Print to standard error, with control characters made harmless."""
    print(f"{_clear_line()}{text.translate(_CONTROLS)}", file=sys.stderr, flush=True)


def print_rows(rows: Rows, style: Format = Format.TABLE) -> None:
    """Print rows that share their keys."""
    if style is Format.JSON:
        print("[\n  " + ",\n  ".join(map(_json, rows)) + "\n]" if rows else "[]")
    elif not rows:
        note("No rows.")
    elif style is Format.CSV:
        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerow(map(csv_cell, rows[0]))
        writer.writerows(map(csv_cell, row.values()) for row in rows)
    else:
        columns = map(_column, zip(rows[0], *(row.values() for row in rows), strict=True))
        say("\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True)))
    sys.stdout.flush()  # left to Python's exit, a closed pipe or a full disk would be reported in its words


def _json(row: Mapping[str, object]) -> str:
    try:
        return _strict_json(row)
    except ValueError:  # JSON has no NaN or Infinity, so they become null
        return _strict_json(json.loads(json.dumps(row, default=str), parse_constant=lambda _: None))


def _column(values: Sequence[object]) -> list[str]:
    """Return a heading, a rule and the cells below, all of one width."""
    cells = [value if type(value) is str and value.isprintable() else _table_cell(value) for value in values]
    width = max(map(len, cells))
    cells.insert(1, "-" * width)
    return [cell.ljust(width) for cell in cells]


def _table_cell(value: object) -> str:
    match value:
        case None:
            return ""
        case int():
            return str(value)
        case float():
            return f"{value:.2g}" if 0 < abs(value) < 0.01 else str(round(value, 3))
        case [int() | float(), *_] if len(value) > _NUMBERS_SHOWN:
            return f"[{len(value)} numbers]"
        case list():
            return ", ".join(map(_table_cell, value))
        case dict():
            return "{" + ", ".join(f"{key}: {_table_cell(item)}" for key, item in value.items()) + "}"
    return str(value).translate(_CONTROLS).replace("\n", "\\n")


@contextmanager
def show_progress() -> Iterator[Progress]:
    """Yield a `Progress` that shows each task's rate and time left. A total of 0 shows the task alone."""
    try:
        yield _ProgressLine()
    finally:
        print(_clear_line(), end="", file=sys.stderr, flush=True)


def _clear_line() -> str:
    return "\r\x1b[K" if sys.stderr.isatty() else ""


class _ProgressLine:
    """One line that is redrawn in a terminal; in a log, a new line every few seconds."""

    def __init__(self) -> None:
        self._terminal = sys.stderr.isatty()
        self._interval = 0.1 if self._terminal else 5.0
        self._starts: dict[str, tuple[float, int]] = {}
        self._shown = time.monotonic()

    def __call__(self, task: str, done: int, total: int) -> None:
        now = time.monotonic()
        began, first = self._starts.setdefault(task, (now, done))
        if done >= total:
            del self._starts[task]
        if total and now - self._shown < self._interval:
            return
        self._shown = now
        line = f"{task}: {done}/{total}" if total else f"{task}..."
        if done > first and now > began:
            rate = (done - first) / (now - began)
            line += f", {rate:.1f}/s, {timedelta(seconds=round(max(total - done, 0) / rate))} left"
        if self._terminal:
            line = line.translate(_CONTROLS)[: shutil.get_terminal_size().columns - 1]
            print(f"{_clear_line()}{line}", end="", file=sys.stderr, flush=True)
        else:
            note(line)
