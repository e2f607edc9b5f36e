"""HDF5 files. Nothing outside the file is read."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from affkg.errors import RecordingError
from affkg.ingest.recordings.arrays.store import StoredArray

_ERRORS = (OSError, KeyError, RuntimeError, ValueError, TypeError, OverflowError, MemoryError)
"""What h5py makes of the C library's errors."""


class Hdf5Store:
    """The `ArrayStore` of an HDF5 file."""

    format_name = "HDF5"

    def __init__(self, file: h5py.File) -> None:
        self._file = file

    def members(self, group: str) -> list[str]:
        try:
            return [name for name in self._file[group or "/"] if isinstance(name, str)]
        except _ERRORS as error:
            raise _damaged(error) from error

    def array(self, key: str) -> StoredArray | None:
        try:
            # A soft link may lead through an external one. What it names inside the file is found anyway.
            if not isinstance(self._file.get(key, getlink=True), h5py.HardLink):
                raise RecordingError("is a link, which is not followed: copy the array into the file")
            if isinstance(node := self._file[key], h5py.Group):
                return None
            if not isinstance(node, h5py.Dataset) or node.shape is None:
                raise RecordingError("holds no values")
            if node.is_virtual or node.external:
                raise RecordingError("is stored in other files, which are not read: copy it into the file")
            return StoredArray(node.shape, node.dtype, lambda rows: _read(node, rows), node.chunks)
        except _ERRORS as error:
            raise RecordingError(f"is damaged ({error})") from error

    def attributes(self, key: str) -> Mapping[str, Any]:
        found = {}
        with suppress(*_ERRORS):
            attributes = self._file[key or "/"].attrs
            for name in attributes:
                with suppress(*_ERRORS):
                    found[str(name)] = attributes[name]
        return found


@contextmanager
def open_hdf5(path: Path) -> Iterator[Hdf5Store]:
    """Open a file to read. It takes no lock, which read-only and network disks may refuse."""
    try:
        file = h5py.File(path, "r", locking=False)
    except PermissionError:
        raise
    except _ERRORS as error:
        raise _damaged(error) from error
    with file:
        yield Hdf5Store(file)


def _read(dataset: h5py.Dataset, rows: slice) -> NDArray[Any]:
    try:
        return np.asarray(dataset[rows if dataset.shape else ()])
    except _ERRORS as error:
        if not all(map(h5py.h5z.filter_avail, dataset.filter_ids)):
            raise RecordingError(
                f"{dataset.name} is compressed by an HDF5 plugin ({', '.join(dataset.filter_names)}). "
                "Save it with gzip or lzf, or set HDF5_PLUGIN_PATH."
            ) from error
        raise _damaged(error) from error


def _damaged(error: Exception) -> RecordingError:
    return RecordingError(f"The HDF5 file is cut short or damaged ({error}). Copy it again.")
