"""The contract of one file of a bag, and what the two chunked formats share."""

import bz2
import io
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO, NamedTuple, Protocol

import lz4.frame
import zstandard

from affkg.errors import RecordingError

MAX_BLOCK = 512 * 2**20
"""The most bytes that a chunk or a message may unpack to."""
HEAD = 12
"""The first bytes of a message that hold its header's stamp."""
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"

Place = tuple[int, int, int]
Read = Callable[[Place], bytes | memoryview]


class DamageError(RecordingError):
    """Bytes that are not what the format says."""


class Channel(NamedTuple):
    topic: str
    type: str
    """The message type's own name, such as `Image`."""
    ros1: bool
    """Whether messages are in ROS 1's encoding, not CDR."""


class Entry(NamedTuple):
    """One message, found but not read."""

    channel: Channel
    log_ns: int
    head: bytes
    place: Place


class Part(Protocol):
    """One file of a bag."""

    damage: str | None
    """After `scan`: how much was lost, in words."""

    def scan(self) -> Iterator[Entry]:
        """Yield every intact message, relying on no index."""

    def open(self) -> AbstractContextManager[Read]: ...


def channel(topic: bytes | str, message_type: bytes | str, ros1: bool) -> Channel:
    """Return a channel from its stored names."""
    name, kind = (
        x.decode(errors="replace") if isinstance(x, bytes) else str(x) for x in (topic, message_type)
    )
    return Channel("/" + name.lstrip("/"), kind.rpartition("/")[2], ros1)


def unpack(data: bytes | memoryview, codec: str, limit: int = MAX_BLOCK) -> bytes:
    """Decompress a block, to at most `limit` bytes."""
    try:
        if codec == "lz4":
            return bytes(lz4.frame.LZ4FrameDecompressor().decompress(data, max_length=limit))
        if codec == "bz2":
            return bz2.BZ2Decompressor().decompress(data, limit)
        if codec == "zstd":
            stated = zstandard.frame_content_size(data)
            if stated <= limit:
                return zstandard.ZstdDecompressor().decompress(data, max_output_size=limit)
    except (RuntimeError, OSError, zstandard.ZstdError) as error:
        raise DamageError(f"A block of {codec} data is damaged.") from error
    raise DamageError(f"A block is too large, or is compressed with {codec!r} and not lz4, bz2 or zstd.")


def take(stream: BinaryIO, size: int, limit: int = 2**24) -> bytes:
    """Read exactly `size` bytes."""
    data = stream.read(size) if 0 <= size <= limit else b""
    if len(data) != size:
        raise DamageError("A record is cut short.")
    return data


class Chunk(NamedTuple):
    offset: int
    size: int
    codec: str
    unpacked_size: int

    def load(self, file: BinaryIO) -> bytes:
        """Return the records that the chunk holds."""
        if not 0 < self.unpacked_size <= MAX_BLOCK:
            raise DamageError("A chunk claims an impossible size.")
        file.seek(self.offset)
        records = unpack(take(file, self.size, MAX_BLOCK), self.codec, self.unpacked_size)
        if len(records) != self.unpacked_size:
            raise DamageError("A chunk is cut short.")
        return records


class ChunkedFile:
    """A file of records, some of them inside compressed chunks.

    A place is a chunk's number, or -1 for the file itself, with an offset and a length in it.
    """

    magic: bytes

    def __init__(self, path: Path) -> None:
        self.path = path
        self.damage: str | None = None
        self.closed_properly = False
        self._chunks: list[Chunk] = []

    def record(self, stream: BinaryIO, end: int, chunk: int) -> Entry | Chunk | None:
        """Read the next record and move past it; into it, for a chunk that is not compressed."""
        raise NotImplementedError

    def scan(self) -> Iterator[Entry]:
        size, lost = self.path.stat().st_size, 0
        with self.path.open("rb") as file:
            position = file.seek(len(self.magic))
            while position < size:
                try:
                    found = self.record(file, size, -1)
                except DamageError:
                    lost += size - position
                    break
                position = file.tell()
                if isinstance(found, Entry):
                    yield found
                elif found:
                    try:
                        yield from self._scan_chunk(found, file)
                    except DamageError:
                        lost += found.size
                    file.seek(position)
        if lost or not self.closed_properly:
            self.damage = f"{size - lost:,} of its {size:,} bytes are intact"

    def _scan_chunk(self, chunk: Chunk, file: BinaryIO) -> Iterator[Entry]:
        records = io.BytesIO(chunk.load(file))
        self._chunks.append(chunk)
        while records.tell() < chunk.unpacked_size:
            found = self.record(records, chunk.unpacked_size, len(self._chunks) - 1)
            if isinstance(found, Entry):
                yield found

    @contextmanager
    def open(self) -> Iterator[Read]:
        with self.path.open("rb") as file:
            # Three, since the two images of a pair often lie in different chunks.
            load = lru_cache(3)(lambda number: memoryview(self._chunks[number].load(file)))

            def read(place: Place) -> bytes | memoryview:
                chunk, offset, length = place
                if chunk >= 0:
                    return load(chunk)[offset : offset + length]
                file.seek(offset)
                return take(file, length, MAX_BLOCK)

            yield read
