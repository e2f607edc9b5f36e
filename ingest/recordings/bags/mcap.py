"""The MCAP format, read without its index so that a killed recording reads like any other."""

import struct
from pathlib import Path
from typing import Any, BinaryIO

from affkg.ingest.recordings.bags.part import (
    HEAD,
    Channel,
    Chunk,
    ChunkedFile,
    DamageError,
    Entry,
    channel,
    take,
)

_FOOTER, _SCHEMA, _CHANNEL, _MESSAGE, _CHUNK = 2, 3, 4, 5, 6
_LATEST_NS = 2**63 - 1


class McapFile(ChunkedFile):
    magic = b"\x89MCAP0\r\n"

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._types: dict[int, bytes] = {}
        self._channels: dict[int, Channel] = {}

    def record(self, stream: BinaryIO, end: int, chunk: int) -> Entry | Chunk | None:
        op, length = _unpack(stream, "<BQ")
        stop = stream.tell() + length
        found: Entry | Chunk | None = None
        if op == _CHUNK:
            unpacked_size, codec = _unpack(stream, "<16xQ4x")[0], _string(stream)
            (size,) = _unpack(stream, "<Q")
            if not codec:
                return None
            found = Chunk(stream.tell(), size, codec.decode("latin-1"), unpacked_size)
        if stop > end or not op:
            raise DamageError("A record is cut short.")
        if op == _MESSAGE:
            number, log_ns = _unpack(stream, "<H4xQ8x")
            start = stream.tell()
            if number in self._channels and start <= stop:
                head = stream.read(min(HEAD, stop - start))
                found = Entry(
                    self._channels[number], min(log_ns, _LATEST_NS), head, (chunk, start, stop - start)
                )
        elif op == _SCHEMA:
            (number,) = _unpack(stream, "<H")
            self._types[number] = _string(stream)
        elif op == _CHANNEL:
            number, schema = _unpack(stream, "<HH")
            topic, encoding = _string(stream), _string(stream)
            if encoding in (b"ros1", b"cdr"):
                self._channels[number] = channel(topic, self._types.get(schema, b""), encoding == b"ros1")
        elif op == _FOOTER:
            self.closed_properly, stop = True, end
        stream.seek(stop)
        return found


def _unpack(stream: BinaryIO, layout: str) -> tuple[Any, ...]:
    return struct.unpack(layout, take(stream, struct.calcsize(layout)))


def _string(stream: BinaryIO) -> bytes:
    return take(stream, *_unpack(stream, "<I"))
