"""Record3D's `.r3d`, zipped or unpacked, and its EXR + JPG export."""

import json
import math
import re
from collections.abc import Buffer, Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from affkg.errors import RecordingError
from affkg.ingest.read_options import ReadOptions
from affkg.ingest.recordings.extras import import_extra
from affkg.ingest.recordings.folders.time_units import SECOND_NS
from affkg.ingest.recordings.images import decode_color, decode_depth
from affkg.ingest.recordings.intrinsics import calibration_from
from affkg.ingest.recordings.iphone.confidence import confident_depth
from affkg.ingest.recordings.iphone.poses import OPTICAL_TO_OPENGL, with_poses
from affkg.ingest.recordings.lens import Floats, Lens
from affkg.ingest.recordings.pairing import unpaired_warnings
from affkg.ingest.recordings.source import Color, Depth, Fetch, Source
from affkg.ingest.recordings.stamp_repair import ascending_times
from affkg.ingest.recordings.zip_files import ZIP_ERRORS, open_zip, zip_names

_METADATA = re.compile(r"(.*/)?metadata(\.json)?")
_COLOR = re.compile(r"rgbd?/(\d{1,9})\.jpg")
_DEPTH = re.compile(r"(?:rgbd|depth)/(\d{1,9})\.(?:depth|exr)")
_MAX_MEMBER_BYTES = 2**26
"""Ten times an hour's metadata at 10 frames a second, and more than any image."""
_NO_POSE = [0, 0, 0, 1, 0, 0, 0]
"""Every frame of the front camera has this, as ARKit does not track it."""

ReadMember = Callable[[str], bytes]


def matches(path: Path) -> bool:
    """Tell whether a folder, or a zip file, has the app's metadata and depth."""
    if path.is_dir():
        has_depth = (path / "rgbd").is_dir() or any((path / "depth").glob("*.exr"))
        return has_depth and any(_is_metadata(path / name) for name in ("metadata", "metadata.json"))
    members = zip_names(path)
    return sum(bool(_METADATA.fullmatch(name)) for name in members) == 1 and any(map(_DEPTH.search, members))


def read(path: Path, options: ReadOptions) -> Source:
    """Index the recording, with its metadata's times, intrinsics and poses."""
    if path.is_dir():
        members = [file.relative_to(path).as_posix() for file in [*path.glob("*"), *path.glob("*/*")]]
    else:
        members = zip_names(path)
    if not (metadata_name := min(filter(_METADATA.fullmatch, members), key=len, default="")):
        raise RecordingError("It lacks Record3D's metadata file. Export it again.")
    root = metadata_name[: metadata_name.rfind("/") + 1]
    colors, depths = (
        {int(match[1]): name for name in members if (match := pattern.fullmatch(name.removeprefix(root)))}
        for pattern in (_COLOR, _DEPTH)
    )
    numbers, present = sorted(colors.keys() & depths.keys()), set(members)
    if not numbers:
        raise RecordingError("It holds no frame with both colour and depth. Export it again.")
    with _members(path) as read_member:
        metadata = _parse(read_member(metadata_name))

    @contextmanager
    def open_pairs() -> Iterator[Fetch]:
        with _members(path) as read_member:

            def fetch(index: int, shrink: int) -> tuple[Color, Depth | None]:
                color_name, depth_name = colors[numbers[index]], depths[numbers[index]]
                color, data = decode_color(read_member(color_name), shrink), read_member(depth_name)
                if depth_name.endswith(".exr"):
                    return color, Depth(decode_depth(data), 1.0)
                depth = _decode_lzfse(data, "<f4", color)
                if (confidence_name := depth_name.removesuffix("depth") + "conf") in present:
                    with suppress(RecordingError):
                        depth = confident_depth(
                            depth, _decode_lzfse(read_member(confidence_name), "u1", color)
                        )
                return color, Depth(depth, 1.0)

            yield fetch

    def stored_bytes() -> Iterator[Buffer]:
        with _members(path) as read_member:
            for number in numbers:
                with suppress(RecordingError):
                    yield read_member(colors[number]) + read_member(depths[number])

    times_ns, warnings = ascending_times(_rows(metadata, "frameTimestamps", numbers, 1)[:, 0], SECOND_NS)
    fps = metadata.get("fps") if isinstance(metadata.get("fps"), int | float) else None
    fps = fps if fps and 0 < fps < math.inf else None
    if times_ns is None and fps:  # the numbers keep the place of a missing frame
        times_ns, _ = ascending_times(np.array(numbers) / fps, SECOND_NS)
    source = Source(
        "Record3D",
        len(numbers),
        open_pairs,
        times_ns,
        fps,
        None if options.intrinsics else _lens(metadata),
        aligned=True,
        warnings=unpaired_warnings(len(numbers), len(colors), len(depths)) + warnings,
        stored_bytes=stored_bytes,
    )
    poses = _rows(metadata, "poses", numbers, len(_NO_POSE))
    return (
        source if (poses == _NO_POSE).all() else with_poses(source, poses, OPTICAL_TO_OPENGL, "ARKit poses")
    )


def _is_metadata(path: Path) -> bool:
    """Other recorders write a metadata.json too, but not with a bare `K` and `w`."""
    if not path.is_file() or path.stat().st_size > _MAX_MEMBER_BYTES:
        return False
    return not path.suffix or all(key in path.read_bytes() for key in (b'"K"', b'"w"'))


@contextmanager
def _members(path: Path) -> Iterator[ReadMember]:
    """Give a function that reads a file of the folder or the zip file, by its relative name."""
    with nullcontext() if path.is_dir() else open_zip(path) as archive:

        def read_member(name: str) -> bytes:
            try:
                with archive.open(name) if archive else (path / name).open("rb") as file:
                    size = archive.getinfo(name).file_size if archive else (path / name).stat().st_size
                    if size > _MAX_MEMBER_BYTES:
                        raise ValueError(f"it is over {_MAX_MEMBER_BYTES >> 20} MiB")
                    return file.read(size)
            except ZIP_ERRORS as error:
                raise RecordingError(f"{name} cannot be read ({error}). Export it again.") from error

        yield read_member


def _parse(text: bytes) -> dict[str, Any]:
    try:
        return dict(json.loads(text))
    except (ValueError, TypeError, RecursionError) as error:
        raise RecordingError(f"Its metadata is not Record3D's JSON ({error}). Export it again.") from error


def _rows(metadata: dict[str, Any], key: str, numbers: list[int], columns: int) -> Floats:
    """Return (pairs, columns) values of a list with an entry for each frame; NaN where it has none."""
    try:
        table = np.array(metadata.get(key) or [], np.float64).reshape(-1, columns)
    except (ValueError, TypeError, OverflowError) as error:
        raise RecordingError(f"The {key} in its metadata are damaged. Export it again.") from error
    return np.vstack([table, np.full(columns, np.nan)])[np.minimum(numbers, len(table))]


def _lens(metadata: dict[str, Any]) -> Lens:
    try:
        return calibration_from({key: metadata.get(key) for key in ("K", "w", "h")}).lens
    except RecordingError as error:
        raise RecordingError(f"Its metadata: {error} --intrinsics replaces it.") from error


def _decode_lzfse(data: bytes, dtype: str, color: Color) -> NDArray[Any]:
    """Return an image whose sides are in the colour image's ratio. Older metadata does not give its size."""
    liblzfse = import_extra("liblzfse", "record3d")
    try:
        values = np.frombuffer(liblzfse.decompress(data), dtype)
        return values.reshape(round(math.sqrt(values.size * color.shape[0] / color.shape[1])), -1)
    except (liblzfse.error, ValueError) as error:
        raise RecordingError("A depth image is cut short or is not LZFSE. Export it again.") from error
