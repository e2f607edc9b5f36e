"""What the folder layouts share: listing, finding the calibration, and reading a colour and a depth file."""

import re
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from affkg.errors import RecordingError
from affkg.ingest.read_options import ReadOptions
from affkg.ingest.recordings.folders.array_files import ARRAY_SUFFIXES, load_array
from affkg.ingest.recordings.images import check_size, decode_color, decode_depth
from affkg.ingest.recordings.intrinsics import Calibration, given_calibration, load_calibration
from affkg.ingest.recordings.source import Color, Depth, Fetch

_CALIBRATION = re.compile(r"(k|cam|.*(intrinsic|calib|camera|cam_?k|cam_?param).*)\.(json|ya?ml|txt|csv|npy)")
_DEPTH_KEYS = ("depth", "depth_map", "depth_image", "data")
_OTHER_DATA = re.compile(r"pose|extrinsic|traj|time|imu|depth|\d{4}")


def entries(folder: Path) -> list[Path]:
    """Return what a folder holds without hidden files, in natural order: 2 comes before 10."""

    def natural(path: Path) -> list[str | int]:
        parts = re.split(r"(\d+)", path.name.lower())
        return [int(part) if place % 2 else part for place, part in enumerate(parts)]

    return sorted((path for path in folder.iterdir() if not path.name.startswith(".")), key=natural)


def child(folder: Path, *names: str) -> Path | None:
    """Return the first of these lower-case names that the folder holds, in any letter case."""
    found = {path.name.lower(): path for path in folder.iterdir()}
    return next((found[name] for name in names if name in found), None)


def text_lines(path: Path) -> list[str]:
    """Return a text file's lines."""
    return path.read_text("utf-8-sig", errors="replace").splitlines()


def find_calibration(options: ReadOptions, *folders: Path) -> Calibration | None:
    """Return the calibration that lies in the folders. With `--intrinsics`, only its unit and rate count."""
    names = {path: path.name.lower() for folder in dict.fromkeys(folders) for path in entries(folder)}
    files = [
        path for path, name in names.items() if _CALIBRATION.fullmatch(name) and not _OTHER_DATA.search(name)
    ]
    found, errors = {}, []
    for path in [path for path in files if re.search("colou?r|rgb", names[path])] or files:
        try:
            found[path.name] = load_calibration(path)
        except RecordingError as error:
            errors.append(error)
    own = next(iter(found.values()), None)
    if options.intrinsics:
        given = given_calibration(str(options.intrinsics))
        return Calibration(
            given.lens, given.depth_unit or (own and own.depth_unit), given.fps or (own and own.fps)
        )
    if errors and not found:
        raise RecordingError(f"{errors[0]} --intrinsics replaces the file.") from errors[0]
    if len({(round(c.lens.camera.fx), round(c.lens.camera.cx)) for c in found.values()}) > 1:
        raise RecordingError(f"{' and '.join(found)} hold different intrinsics. Name one with --intrinsics.")
    return own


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


def read_depth(path: Path, unit: float | None = None) -> Depth:
    """Read a depth image or array file. `unit` is in metres, and applies to integers."""
    if path.suffix.lower() in ARRAY_SUFFIXES:
        values = depth_array(load_array(path, _DEPTH_KEYS))
    else:
        values = decode_depth(path.read_bytes())
    return Depth(values, None if values.dtype.kind == "f" else unit)


def opener(
    pairs: Sequence[tuple[Path, Path | None]], read: Callable[[Path], Depth]
) -> Callable[[], AbstractContextManager[Fetch]]:
    """Return the `Source.open` of pairs of files."""
    if not pairs:
        raise RecordingError(
            "No colour image has a depth image of the same number. Give each pair one number."
        )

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
