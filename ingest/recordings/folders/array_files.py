"""Reading one array from a NumPy or MATLAB file. Nothing is unpickled."""

import math
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.typing import NDArray

from affkg.errors import RecordingError
from affkg.ingest.recordings.images import MAX_SIDE, mapped_array

ARRAY_SUFFIXES = (".npy", ".npz", ".mat")

_MAX_VALUES = MAX_SIDE**2
_BYTES_PER_VALUE = 8
_MAT_HDF5_MAGIC = b"MATLAB 7.3"
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    LookupError,
    TypeError,
    RuntimeError,
    MemoryError,
    TokenError,
)


def load_array(path: Path, keys: Sequence[str]) -> NDArray[Any]:
    """Return a file's only array, or else the first that has one of the lower-case `keys` as its name.

    Raises `ValueError` or `OSError` for a damaged file.
    """
    try:
        match path.suffix.lower():
            case ".npy":
                return mapped_array(path)
            case ".npz":
                return _load_npz(path, keys)
        with path.open("rb") as file:
            is_hdf5 = file.read(len(_MAT_HDF5_MAGIC)) == _MAT_HDF5_MAGIC
        return _load_mat_hdf5(path, keys) if is_hdf5 else _load_mat(path, keys)
    except _DAMAGE as error:
        raise ValueError(str(error) or "it is cut short") from error


def _choose(sizes: Mapping[str, int], keys: Sequence[str]) -> str:
    """Return the name of the array to load, given the number of values in each."""
    names = [name for key in keys for name in sizes if name.lower() == key]
    if not names and len(sizes) != 1:
        raise RecordingError(
            f"It holds the arrays {list(sizes)!s:.200}, and none is named {keys[0]}. Save it under that name."
        )
    name = (names or list(sizes))[0]
    if sizes[name] > _MAX_VALUES:
        raise RecordingError(f"Its array {name} is larger than {MAX_SIDE}x{MAX_SIDE}. Save a file a frame.")
    return name


def _load_npz(path: Path, keys: Sequence[str]) -> NDArray[Any]:
    with zipfile.ZipFile(path) as archive:
        members = {member.filename.removesuffix(".npy"): member for member in archive.infolist()}
        name = _choose({name: member.file_size // _BYTES_PER_VALUE for name, member in members.items()}, keys)
        with archive.open(members[name]) as file:
            return np.lib.format.read_array(file, allow_pickle=False)


def _load_mat(path: Path, keys: Sequence[str]) -> NDArray[Any]:
    from scipy.io.matlab import MatReadError, loadmat, whosmat

    try:
        name = _choose({name: math.prod(shape) for name, shape, _ in whosmat(path)}, keys)
        return np.asarray(loadmat(path, variable_names=[name])[name])
    except MatReadError as error:
        raise ValueError(str(error)) from error


def _load_mat_hdf5(path: Path, keys: Sequence[str]) -> NDArray[Any]:
    import h5py

    with h5py.File(path, "r") as file:
        name = _choose(
            {name: item.size for name, item in file.items() if isinstance(item, h5py.Dataset)}, keys
        )
        return np.asarray(file[name]).T  # MATLAB stores columns
