"""Which columns of a table hold times, and what times they hold."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np

from affkg.errors import RecordingError
from affkg.ingest.recordings.folders import time_units
from affkg.ingest.recordings.folders.stamps import find_stamps
from affkg.ingest.recordings.source import Times
from affkg.ingest.recordings.stream_names import words
from affkg.tables import ambiguous_commas, number_text

TIME_WORD = re.compile(r"(frame)?(times?|(time)?stamps?)|ts?|secs?|seconds|(date)?time")

CLOCK_TIME = re.compile(r"[-\d/.T ]*\d:\d\d:\d\d[-+\d.,:Z]*|\d+(\.\d+)? ?[mun]?s")
_LEAST_ASCENDING = 0.9
"""The share of rows in which a column with no name must grow to be taken for times."""


@dataclass(frozen=True)
class TimeColumn:
    """One column of a table of times."""

    label: str
    """Its heading, or nothing."""
    cells: list[str]

    @cached_property
    def numbers(self) -> list[Decimal] | None:
        """The cells' values, if all are numbers."""
        texts = [*map(number_text, self.cells)]
        return [Decimal(text) for text in texts if text] if all(texts) else None

    @property
    def unit_ns(self) -> int | None:
        """The nanoseconds in the unit that the heading names, unless it is of an exposure or a delay."""
        return (
            None if re.search("expos|durat|laten", self.label.lower()) else time_units.unit_named(self.label)
        )

    @property
    def is_clock(self) -> bool:
        """Whether it holds dates, times of day, or numbers with a unit."""
        return all(map(CLOCK_TIME.fullmatch, self.cells))


def time_columns(columns: Sequence[TimeColumn]) -> list[TimeColumn]:
    """Return the columns headed as times; with no headings, the one that looks most like them."""
    usable = [column for column in columns if column.is_clock or column.numbers]
    if any(column.label for column in columns):
        return [c for c in usable if any(map(TIME_WORD.fullmatch, words(c.label))) or c.is_clock or c.unit_ns]
    return [max(usable, key=_likeness)] if usable else []


def column_times(column: TimeColumn, path: Path, usual_unit_ns: int | None = None) -> Times:
    """Return a column in nanoseconds. Raises `RecordingError` if its unit is in doubt or it is too coarse.

    `usual_unit_ns` is that of the file's format, for where neither a name nor the values tell one.
    """
    values = column.numbers
    if values is None:
        stamps = find_stamps(column.cells)
        times_ns = stamps.times_ns if stamps else None
    else:
        grouped = ambiguous_commas(cell.replace(".", ",") for cell in column.cells)
        if grouped and values != sorted(values) and any(cell.isdecimal() for cell in column.cells):
            raise RecordingError(
                f"{path.name} may separate thousands, as in {grouped[0]}. Write digits alone."
            )
        times_ns = time_units.to_nanoseconds(values, column.unit_ns or time_units.unit_named(path.stem))
        if times_ns is None and usual_unit_ns:
            times_ns = time_units.to_nanoseconds(values, usual_unit_ns)
    if 2 * len(set(column.cells)) <= len(column.cells) or (values is None and times_ns is None):
        raise RecordingError(f"{path.name} gives many frames one time. Save it with all digits of the times.")
    if times_ns is None:
        raise RecordingError(
            f"{path.name} has the times {', '.join(column.cells[:3])}, whose unit is unclear. "
            "Head the column time_s, time_ms, time_us or time_ns."
        )
    return times_ns


def _likeness(column: TimeColumn) -> tuple[bool | Decimal, ...]:
    """Rank a column with no heading. Of several that are alike, as in a list of pairs, the first wins."""
    if (values := column.numbers) is None:
        return True, True, True
    ascending = np.mean([later > earlier for earlier, later in pairwise(values)] or 1) >= _LEAST_ASCENDING
    fractional = any(value != int(value) for value in values)
    return (
        bool(ascending) or values[0] > 10**9,
        values[0] > 10**9,
        fractional,
        fractional or max(values) - min(values),
    )
