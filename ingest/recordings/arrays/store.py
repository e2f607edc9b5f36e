"""What HDF5, Zarr and `.npz` have in common: a tree of groups and arrays, with attributes."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from affkg.errors import RecordingError

_MAX_CHUNK_BYTES = 2**29
"""A library unpacks a whole chunk to give any part of it."""
_MAX_BLOCK_BYTES = 2**27
"""What is kept of the frames that share chunks."""


@dataclass(frozen=True)
class StoredArray:
    """An array that has not been read."""

    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    """`object` stands for rows of text or bytes of any length."""
    read: Callable[[slice], NDArray[Any]]
    """Reads some rows, or a scalar whatever the slice. Raises `RecordingError` if they are damaged."""
    chunks: tuple[int, ...] | None = None
    """The shape of the pieces that are compressed together."""

    def __post_init__(self) -> None:
        if self.chunks and math.prod(self.chunks) * self.dtype.itemsize > _MAX_CHUNK_BYTES:
            raise RecordingError(f"has chunks of over {_MAX_CHUNK_BYTES >> 20} MiB: save a chunk a frame")

    @property
    def rows(self) -> int:
        """The length of the first axis, or 0 for a scalar."""
        return self.shape[0] if self.shape else 0

    def row_reader(self) -> Callable[[int], Any]:
        """Return a function that reads one row. It keeps its neighbours, so a chunk is unpacked once."""
        row_bytes = max(1, math.prod(self.shape[1:]) * self.dtype.itemsize)
        chunk_rows = max(1, self.chunks[0]) if self.chunks else 1
        block_rows = 1 if self.dtype.kind == "O" else max(1, min(chunk_rows, _MAX_BLOCK_BYTES // row_bytes))
        kept: dict[int, NDArray[Any]] = {}

        def row_at(index: int) -> Any:
            start = index - index % block_rows
            if start not in kept:
                kept.clear()
                kept[start] = self.read(slice(start, min(start + block_rows, self.rows)))
            return kept[start][index - start]

        return row_at


class ArrayStore(Protocol):
    """An open file. A key is a path with slashes, and the root's is empty."""

    format_name: str

    def members(self, group: str) -> list[str]:
        """Return the names in a group."""

    def array(self, key: str) -> StoredArray | None:
        """Return the array at a key, or None for a group.

        For what cannot be read safely, raises a `RecordingError` whose text follows the key in a sentence.
        """

    def attributes(self, key: str) -> Mapping[str, Any]:
        """Return the attributes of a group or an array."""


def join(group: str, name: str) -> str:
    """Return the key of a group's member."""
    return f"{group}/{name}" if group else name
