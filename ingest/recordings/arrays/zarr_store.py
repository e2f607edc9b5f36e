"""Zarr groups of version 2 or 3, in a folder or a zip file. Nothing is unpickled."""

import json
import warnings
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Literal

import numpy as np
import zarr
from numpy.typing import NDArray
from zarr.abc.store import Store
from zarr.errors import ZarrUserWarning
from zarr.storage import LocalStore, ZipStore

from affkg.errors import RecordingError
from affkg.ingest.recordings.arrays.store import StoredArray
from affkg.ingest.recordings.zip_files import ZIP_ERRORS, open_zip

_MAX_METADATA_BYTES = 2**24

# Advice to those who write arrays, such as that a codec is not yet in the specification.
warnings.filterwarnings("ignore", category=ZarrUserWarning)


class ZarrStore:
    """The `ArrayStore` of a Zarr group. It lists keys itself, so that one bad array hides no other."""

    format_name = "Zarr"

    def __init__(self, root: Path | zipfile.Path, store: Store, prefix: str) -> None:
        self._root, self._store, self._prefix = root, store, prefix

    def members(self, group: str) -> list[str]:
        if not group and self.array(""):
            raise RecordingError(
                "It is a single Zarr array. Save colour and depth as two arrays of one group."
            )
        folder = self._root / group if group else self._root
        return [path.name for path in folder.iterdir() if path.is_dir() and not path.name.startswith(".")]

    def array(self, key: str) -> StoredArray | None:
        try:
            document = self._document(key, "zarr.json") or self._document(key, ".zarray")
            if "shape" not in document:
                return None
            if 'pickle"' in json.dumps(document | {"attributes": None}):
                raise RecordingError("is pickled, which could run any code: save it as numbers")
            version: Literal[2, 3] = 3 if "node_type" in document else 2
            array = zarr.open_array(self._store, path=self._prefix + key, mode="r", zarr_format=version)
        except RecordingError:
            raise
        except Exception as error:  # each codec raises errors of its own
            raise RecordingError(f"cannot be opened ({error}): save it with Blosc or zstd") from error
        dtype = np.dtype(object) if array.dtype.kind == "T" else array.dtype
        return StoredArray(array.shape, dtype, lambda rows: _read(array, key, rows), array.chunks)

    def attributes(self, key: str) -> Mapping[str, Any]:
        with suppress(*ZIP_ERRORS, TypeError):
            return dict(self._document(key, "zarr.json").get("attributes") or self._document(key, ".zattrs"))
        return {}

    def _document(self, key: str, name: str) -> dict[str, Any]:
        path = self._root / key / name if key else self._root / name
        if not path.is_file():
            return {}
        with path.open("rb") as file:
            return dict(json.loads(file.read(_MAX_METADATA_BYTES)))


@contextmanager
def open_zarr(path: Path, prefix: str = "") -> Iterator[ZarrStore]:
    """Open a folder, or the group whose members' names start with `prefix` in a zip file."""
    if path.is_dir():
        yield ZarrStore(path, LocalStore(path, read_only=True), "")
        return
    with open_zip(path) as archive, ZipStore(path, mode="r") as store:
        yield ZarrStore(zipfile.Path(archive, prefix), store, prefix)


def _read(array: zarr.Array[Any], key: str, rows: slice) -> NDArray[Any]:
    try:
        return np.asarray(array[rows if array.shape else ()])
    except Exception as error:  # each codec raises errors of its own
        raise RecordingError(f"A chunk of {key} is damaged ({error}). Copy it again.") from error
