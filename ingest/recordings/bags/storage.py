"""The interface of one file of a bag, and what ROS 1 bags and MCAP files share: records in chunks.

The files are scanned here, and not by `rosbags` or `mcap`, for the order in which messages were written and
for random access. Those libraries index by time of arrival, which is what a clock step makes false.
"""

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

MAX_BLOCK_BYTES = 512 * 2**20
"""The most bytes that a chunk or a message may unpack to."""
STAMP_BYTES = 12
"""The first bytes of a message that hold its header's stamp."""
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"

Location = tuple[int, int, int]
"""Where a message is in its file. Each format gives the three numbers its own meaning."""
ReadPayload = Callable[[Location], bytes | memoryview]
"""Reads a message's serialised bytes. Raises `DamageError`."""


class DamageError(RecordingError):
    """Bytes that are not what the format says."""


class Channel(NamedTuple):
    """A topic and how its messages are serialised."""

    topic: str
    type: str
    """The message type without its package, such as `Image`."""
    ros1: bool
    """Whether messages are in ROS 1's encoding, not CDR."""


class MessageRecord(NamedTuple):
    """One message, found but not read."""

    channel: Channel
    arrival_ns: int
    """When it reached the recorder, by the recorder's clock."""
    head: bytes
    """Its first `STAMP_BYTES`."""
    location: Location


class BagFile(Protocol):
    """One file of a bag."""

    damage: str | None
    """After `scan`: how much was lost, in words."""

    def scan(self) -> Iterator[MessageRecord]:
        """Yield every intact message in the order in which it was written, relying on no index."""

    def open(self) -> AbstractContextManager[ReadPayload]:
        """Open the file, to read messages in any order."""


def parse_channel(topic: bytes | str, message_type: bytes | str, ros1: bool) -> Channel:
    """Return a channel from the topic and the type as a file stores them."""
    name, kind = (
        x.decode(errors="replace") if isinstance(x, bytes) else str(x) for x in (topic, message_type)
    )
    if kind.startswith("foxglove_msgs/"):  # its CompressedImage is laid out as its CompressedVideo
        kind = kind.replace("CompressedImage", "CompressedVideo")
    return Channel("/" + name.lstrip("/"), kind.rpartition("/")[2], ros1)


def decompress(data: bytes | memoryview, codec: str, limit: int = MAX_BLOCK_BYTES) -> bytes:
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


def read_exactly(stream: BinaryIO, size: int, limit: int = 2**24) -> bytes:
    """Read exactly `size` bytes."""
    data = stream.read(size) if 0 <= size <= limit else b""
    if len(data) != size:
        raise DamageError("A record is cut short.")
    return data


class CompressedChunk(NamedTuple):
    """Where a compressed run of records lies in its file. Offsets and sizes are in bytes."""

    offset: int
    size: int
    codec: str
    unpacked_size: int

    def load(self, file: BinaryIO) -> bytes:
        """Return the records that the chunk holds."""
        if not 0 < self.unpacked_size <= MAX_BLOCK_BYTES:
            raise DamageError("A chunk claims an impossible size.")
        file.seek(self.offset)
        records = decompress(read_exactly(file, self.size, MAX_BLOCK_BYTES), self.codec, self.unpacked_size)
        if len(records) != self.unpacked_size:
            raise DamageError("A chunk is cut short.")
        return records


class ChunkedFile:
    """A file of records, some of them inside compressed chunks.

    A location is a chunk's number, or -1 for the file itself, with an offset and a length in it.
    """

    magic: bytes

    def __init__(self, path: Path) -> None:
        self.path = path
        self.damage: str | None = None
        self.closed_properly = False
        self._chunks: list[CompressedChunk] = []

    def read_record(self, stream: BinaryIO, end: int, chunk: int) -> MessageRecord | CompressedChunk | None:
        """Read the next record and move past it; into it, for a chunk that is not compressed.

        Args:
            stream: The file, or a chunk's records.
            end: The stream's size in bytes.
            chunk: The number of that chunk, or -1 for the file.
        """
        raise NotImplementedError

    def scan(self) -> Iterator[MessageRecord]:
        size, lost, cause = self.path.stat().st_size, 0, ""
        with self.path.open("rb") as file:
            position = file.seek(len(self.magic))
            while position < size:
                try:
                    found = self.read_record(file, size, -1)
                except DamageError:
                    lost += size - position
                    break
                position = file.tell()
                if isinstance(found, MessageRecord):
                    yield found
                elif found:
                    try:
                        yield from self._scan_chunk(found, file)
                    except DamageError as error:
                        lost, cause = lost + found.size, f". {error}".rstrip(".")
                    file.seek(position)
        if lost or not self.closed_properly:
            self.damage = f"{size - lost:,} of its {size:,} bytes are intact{cause}"

    def _scan_chunk(self, chunk: CompressedChunk, file: BinaryIO) -> Iterator[MessageRecord]:
        records = io.BytesIO(chunk.load(file))
        self._chunks.append(chunk)
        while records.tell() < chunk.unpacked_size:
            found = self.read_record(records, chunk.unpacked_size, len(self._chunks) - 1)
            if isinstance(found, MessageRecord):
                yield found

    @contextmanager
    def open(self) -> Iterator[ReadPayload]:
        with self.path.open("rb") as file:
            # Three, since the two images of a pair often lie in different chunks.
            load = lru_cache(3)(lambda number: memoryview(self._chunks[number].load(file)))

            def read(location: Location) -> bytes | memoryview:
                chunk, offset, length = location
                if chunk >= 0:
                    return load(chunk)[offset : offset + length]
                file.seek(offset)
                return read_exactly(file, length, MAX_BLOCK_BYTES)

            yield read
