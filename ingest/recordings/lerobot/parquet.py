"""Reading Parquet files: small columns whole, and images a row at a time."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from affkg.errors import RecordingError
from affkg.ingest.recordings.extras import import_extra

_BUFFER_BYTES = 2**16
"""With a buffer, Arrow reads a page at a time. Without one it reads a row group's whole column."""


def read_columns(path: Path, names: re.Pattern[str]) -> Any:
    """Return the `pyarrow.Table` of the columns whose names fit."""
    with _damage_reported(path), _open(path) as file:
        return file.read(columns=[name for name in file.schema_arrow.names if names.fullmatch(name)])


@contextmanager
def column_reader(path: Path, column: str) -> Iterator[Callable[[int], Any]]:
    """Give a function that reads a row's cell: an image file's bytes, or nested lists as a NumPy array."""
    with _damage_reported(path):
        file = _open(path)
    with file:
        if column not in file.schema_arrow.names:
            raise RecordingError(f"{path.name} has no column {column}. Copy the data set again.")
        starts = np.cumsum([0, *(file.metadata.row_group(n).num_rows for n in range(file.num_row_groups))])
        batches: Iterator[tuple[int, Any]] = iter(())
        last: tuple[int, int] | None = None

        def cell_at(row: int) -> Any:
            nonlocal batches, last
            group = int(np.searchsorted(starts, row, side="right")) - 1
            previous, last = last, None
            with _damage_reported(path):
                if previous is None or previous[0] != group or previous[1] >= row:
                    stream = file.iter_batches(1, [group], [column], use_threads=False)
                    batches = enumerate(stream, starts[group])
                cell = _value(next(batch for place, batch in batches if place == row).column(0))
            last = group, row
            return cell

        yield cell_at


def _open(path: Path) -> Any:
    parquet = import_extra("pyarrow.parquet", "lerobot")
    return parquet.ParquetFile(path, buffer_size=_BUFFER_BYTES, pre_buffer=False)


@contextmanager
def _damage_reported(path: Path) -> Iterator[None]:
    arrow = import_extra("pyarrow", "lerobot")
    try:
        yield
    except (arrow.ArrowException, OSError, ValueError, KeyError, StopIteration) as error:
        problem = f"is cut short or damaged ({error})" if path.exists() else "is missing"
        raise RecordingError(
            f"{path.parent.name}/{path.name} {problem}. Copy it again; in a Git clone, run `git lfs pull`."
        ) from error


def _value(cells: Any) -> Any:
    """Return the value of an Arrow array of length 1."""
    cells, lengths = getattr(cells, "storage", cells), []
    if not hasattr(cells.type, "value_type"):
        value = cells[0].as_py()
        return value["bytes"] if isinstance(value, dict) else value
    while hasattr(cells.type, "value_type"):
        inner = cells.flatten()
        lengths.append(len(inner) // max(1, len(cells)))
        cells = inner
    return cells.to_numpy(zero_copy_only=False).reshape(lengths)
