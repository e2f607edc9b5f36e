"""Telling HDF5, Zarr and `.npz` apart, and opening each as an `ArrayStore`."""

import re
from contextlib import AbstractContextManager
from pathlib import Path

from affkg.ingest.recordings.arrays.npz import open_npz
from affkg.ingest.recordings.arrays.store import ArrayStore
from affkg.ingest.recordings.zip_files import ZIP_MAGIC, zip_names

ARRAY_SUFFIX = re.compile(r"\.(h5|hdf5?|npz|zarr(\.zip)?)$", re.IGNORECASE)

_HDF5_MAGIC = b"\x89HDF\r\n\x1a\n"
_HDF5_OFFSETS = (0, 512, 1024, 2048, 4096)
"""A block of the writer's own may come first."""
_ZARR_MARKERS = ("zarr.json", ".zgroup")


def is_zarr_folder(folder: Path) -> bool:
    """Tell whether a folder is a Zarr group or array."""
    return any((folder / name).is_file() for name in (*_ZARR_MARKERS, ".zarray"))


def matches(path: Path) -> bool:
    """Tell whether a path holds arrays. Raises `RecordingError` for a zip file that cannot be listed."""
    if path.is_dir():
        return is_zarr_folder(path)
    if _is_hdf5(path):
        return True
    with path.open("rb") as file:
        members = zip_names(path) if file.read(len(ZIP_MAGIC)) == ZIP_MAGIC else []
    is_npz = bool(members) and all(name.endswith(".npy") for name in members)
    return is_npz or _zarr_prefix(members) is not None


def open_store(path: Path) -> AbstractContextManager[ArrayStore]:
    """Open a path that `matches`, loading only its own library."""
    if path.is_file() and _is_hdf5(path):
        from affkg.ingest.recordings.arrays.hdf5 import open_hdf5

        return open_hdf5(path)
    prefix = "" if path.is_dir() else _zarr_prefix(zip_names(path))
    if prefix is None:
        return open_npz(path)
    from affkg.ingest.recordings.arrays.zarr_store import open_zarr

    return open_zarr(path, prefix)


def _is_hdf5(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(_HDF5_OFFSETS[-1] + len(_HDF5_MAGIC))
    return not start.startswith(ZIP_MAGIC) and any(start.startswith(_HDF5_MAGIC, at) for at in _HDF5_OFFSETS)


def _zarr_prefix(members: list[str]) -> str | None:
    """Return the folder, with its slash, of the one Zarr group that holds all others in a zip file."""
    groups = [name[: name.rfind("/") + 1] for name in members if name.rpartition("/")[2] in _ZARR_MARKERS]
    root = min(groups, key=len, default="")
    return root if groups and all(group.startswith(root) for group in groups) else None
