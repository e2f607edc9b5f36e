"""What the folder layouts share: listing, pairing by name, and reading a colour and a depth file."""

import re
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from affkg.errors import RecordingError
from affkg.ingest.recordings.images import check_size, decode_color, decode_depth
from affkg.ingest.recordings.source import Color, Depth, Fetch


def entries(folder: Path) -> list[Path]:
    """Return what a folder holds, in natural order, without hidden files."""
    return sorted((path for path in folder.iterdir() if not path.name.startswith(".")), key=natural)


def natural(path: Path) -> list[str | int]:
    """Return a sort key under which 2 comes before 10."""
    parts = re.split(r"(\d+)", path.name.lower())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)]


def child(folder: Path, *names: str) -> Path | None:
    """Return the first of these lower-case names that the folder holds, in any letter case."""
    found = {path.name.lower(): path for path in folder.iterdir()}
    return next((found[name] for name in names if name in found), None)


def numbers(path: Path) -> tuple[int, ...]:
    """Return the numbers in a file's name."""
    return tuple(map(int, re.findall(r"\d+", path.stem)))


def pair_by_name(colors: Sequence[Path], depths: Sequence[Path]) -> list[tuple[Path, Path]]:
    """Return the files whose names hold the same numbers, in the order of `colors`."""
    by_number = {numbers(path): path for path in depths}
    return [(path, by_number[numbers(path)]) for path in colors if numbers(path) in by_number]


def depth_array(values: NDArray[Any]) -> NDArray[Any]:
    """Return an array as a depth image, if it can be one."""
    values = values.squeeze()
    if values.ndim != 2 or values.dtype.kind not in "uif" or values.dtype.itemsize < 2:
        raise RecordingError(
            f"An array of shape {values.shape} and type {values.dtype} is not a depth image. "
            "Save one array of height x width for each frame, as 16-bit integers or floats."
        )
    check_size(values.shape[1], values.shape[0])
    return np.array(values)


def read_depth(path: Path) -> Depth:
    """Read a depth image or `.npy` array."""
    if path.suffix.lower() == ".npy":
        return Depth(depth_array(np.lib.format.open_memmap(path, mode="r")))
    return Depth(decode_depth(path.read_bytes()))


def opener(
    pairs: Sequence[tuple[Path, Path | None]], read: Callable[[Path], Depth] = read_depth
) -> Callable[[], AbstractContextManager[Fetch]]:
    """Return the `Source.open` of pairs of files."""

    def fetch(index: int, shrink: int) -> tuple[Color, Depth | None]:
        path, depth_path = pairs[index]
        try:
            color = decode_color(path.read_bytes(), shrink)
            return color, None if depth_path is None else read(path := depth_path)
        except RecordingError as error:
            raise RecordingError(f"{path.parent.name}/{path.name}: {error}") from error
        except (OSError, ValueError) as error:
            raise RecordingError(
                f"{path.parent.name}/{path.name} is unreadable ({error}). Save it again."
            ) from error

    return lambda: nullcontext(fetch)
