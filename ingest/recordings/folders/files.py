"""Listing a folder, and reading one text or depth file."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from affkg.errors import RecordingError
from affkg.ingest.recordings.folders.array_files import ARRAY_SUFFIXES, load_array
from affkg.ingest.recordings.images import check_size, decode_depth
from affkg.ingest.recordings.source import Depth

_DEPTH_KEYS = ("depth", "depth_map", "depth_image", "data")


def entries(folder: Path, suffixes: Collection[str] | None = None) -> list[Path]:
    """Return what a folder holds without hidden files, in natural order: 2 comes before 10.

    `suffixes`, in lower case, keeps only the names that end in one.
    """

    def natural(path: Path) -> list[str | int]:
        parts = re.split(r"(\d+)", path.name.lower())
        return [int(part) if place % 2 else part for place, part in enumerate(parts)]

    paths = (path for path in folder.iterdir() if suffixes is None or path.suffix.lower() in suffixes)
    return sorted((path for path in paths if not path.name.startswith(".")), key=natural)


def child(folder: Path, *names: str) -> Path | None:
    """Return the first of these lower-case names that the folder holds, in any letter case."""
    found = {path.name.lower(): path for path in folder.iterdir()}
    return next((found[name] for name in names if name in found), None)


def text_lines(path: Path) -> list[str]:
    """Return a text file's lines."""
    return path.read_text("utf-8-sig", errors="replace").splitlines()


def depth_array(values: NDArray[Any]) -> NDArray[Any]:
    """Return a copy of an array as a (height, width) depth image. Raises `RecordingError` if it is none."""
    values = values.squeeze()
    if values.ndim != 2 or values.dtype.kind not in "uif" or values.dtype.itemsize < 2:
        raise RecordingError(
            f"An array of shape {values.shape} and type {values.dtype} is not a depth image. "
            "Save one array of height x width for each frame, as 16-bit integers or floats."
        )
    check_size(values.shape[1], values.shape[0])
    return np.array(values)


def read_depth(path: Path, unit: float | None = None) -> Depth:
    """Read a depth image or array file. `unit` is in metres, and applies to integers."""
    if path.suffix.lower() in ARRAY_SUFFIXES:
        values = depth_array(load_array(path, _DEPTH_KEYS))
    else:
        values = decode_depth(path.read_bytes())
    return Depth(values, None if values.dtype.kind == "f" else unit)
