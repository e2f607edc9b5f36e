"""The backup file: a line that names its format, then MessagePack records in one Zstandard frame."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgpack
import zstandard
from neo4j import spatial, time

from affkg.errors import InputError
from affkg.files import atomic_write

FORMAT = 1
_FAMILY = b"affkg-backup/"
_WINDOW_LOG = 27
"""Graphlets far apart repeat their shape's embedding, which only a long window finds."""
_READ_BYTES = 2**12
_LARGEST_RECORD = 2**30
_TIMES: dict[str, Any] = {kind.__name__: kind for kind in (time.Date, time.Time, time.DateTime)}
_POINTS = {
    7203: spatial.CartesianPoint,
    9157: spatial.CartesianPoint,
    4326: spatial.WGS84Point,
    4979: spatial.WGS84Point,
}


def pack(value: object) -> bytes:
    """Encode anything that Neo4j stores, alone or in lists and dicts."""
    return bytes(msgpack.packb(value, default=_encode_extension, strict_types=True))


def unpack(data: bytes) -> Any:
    """Decode what `pack` gave."""
    return msgpack.unpackb(data, ext_hook=_decode_extension)


@contextmanager
def writing(path: Path) -> Iterator[Callable[[list[Any]], object]]:
    """Yield a function that adds a record. The file is private, and appears if the block succeeds."""
    settings = zstandard.ZstdCompressionParameters.from_level(
        3, window_log=_WINDOW_LOG, enable_ldm=True, write_checksum=True
    )
    with atomic_write(path) as draft, draft.open("wb") as file:
        draft.chmod(0o600)  # until now it is empty, and in a folder that only its owner can enter
        file.write(b"%b%d\n" % (_FAMILY, FORMAT))
        with zstandard.ZstdCompressor(compression_params=settings).stream_writer(file) as frame:
            yield lambda record: frame.write(pack(record))


def records(path: Path) -> Iterator[Any]:
    """Yield a file's records. Raises `InputError`, perhaps after the last, unless it is a whole backup."""
    frame = zstandard.ZstdDecompressor().decompressobj()
    unpacker = msgpack.Unpacker(ext_hook=_decode_extension, max_buffer_size=_LARGEST_RECORD)
    try:
        with path.open("rb") as file:
            _check_first_line(path, file.readline(40))
            while part := file.read(_READ_BYTES):
                unpacker.feed(frame.decompress(part))
                yield from unpacker
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except (zstandard.ZstdError, msgpack.UnpackException, ValueError, TypeError, LookupError) as error:
        raise damaged(path) from error
    if not frame.eof or frame.unused_data:
        raise damaged(path)


def damaged(path: Path) -> InputError:
    """Return the error for a backup that cannot be trusted."""
    return InputError(f"{path} is damaged or cut short, and the graph is as it was. Use another copy.")


def _check_first_line(path: Path, line: bytes) -> None:
    if not line.startswith(_FAMILY):
        raise InputError(f"{path} is not a backup of affkg. Give a file that `affkg db backup` wrote.")
    if (version := int(line.removeprefix(_FAMILY))) != FORMAT:
        raise InputError(
            f"{path} is a backup of format {version}, and this affkg reads format {FORMAT}. Upgrade affkg."
        )


def _encode_extension(value: object) -> Any:
    parts: list[object]
    match value:
        case time.Duration():
            parts = ["Duration", value.months, value.days, value.seconds, value.nanoseconds]
        case spatial.Point():
            parts = ["Point", value.srid, *value]
        case time.Date() | time.Time() | time.DateTime():
            zone = getattr(getattr(value, "tzinfo", None), "zone", None)
            parts = [type(value).__name__, value.iso_format(), zone]
        case _:
            raise InputError(f"A backup cannot hold a {type(value).__name__}. Store that property as a list.")
    return msgpack.ExtType(0, pack(parts))


def _decode_extension(_code: int, data: bytes) -> object:
    kind, *parts = unpack(data)
    if kind == "Duration":
        return time.Duration(**dict(zip(("months", "days", "seconds", "nanoseconds"), parts, strict=True)))
    if kind == "Point":
        return _POINTS[parts[0]](parts[1:])
    text, zone = parts
    value = _TIMES[kind].from_iso_format(text)
    if zone:
        import pytz  # type: ignore[import-untyped]  # the driver's kind time zones

        return value.as_timezone(pytz.timezone(zone))
    return value
