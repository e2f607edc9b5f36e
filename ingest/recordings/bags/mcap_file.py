"""The MCAP format, read without its index so that a killed recording reads like any other."""

import struct
from pathlib import Path
from typing import Any, BinaryIO

from affkg.ingest.recordings.bags.storage import (
    STAMP_BYTES,
    Channel,
    ChunkedFile,
    CompressedChunk,
    DamageError,
    MessageRecord,
    parse_channel,
    read_exactly,
)

_FOOTER, _SCHEMA, _CHANNEL, _MESSAGE, _CHUNK = 2, 3, 4, 5, 6


class McapFile(ChunkedFile):
    """An MCAP file. Channels that are not in a ROS encoding get a type that names theirs."""

    magic = b"\x89MCAP0\r\n"

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._types: dict[int, bytes] = {}
        self._channels: dict[int, Channel] = {}

    def read_record(self, stream: BinaryIO, end: int, chunk: int) -> MessageRecord | CompressedChunk | None:
        op, length = _read_struct(stream, "<BQ")
        stop = stream.tell() + length
        found: MessageRecord | CompressedChunk | None = None
        if op == _CHUNK:
            unpacked_size, codec = _read_struct(stream, "<16xQ4x")[0], _read_string(stream)
            (size,) = _read_struct(stream, "<Q")
            if not codec:
                return None
            found = CompressedChunk(stream.tell(), size, codec.decode("latin-1"), unpacked_size)
        if stop > end or not op:
            raise DamageError("A record is cut short.")
        if op == _MESSAGE:
            number, arrival_ns = _read_struct(stream, "<H4xQ8x")
            start = stream.tell()
            if number in self._channels and start <= stop:
                head = stream.read(min(STAMP_BYTES, stop - start))
                found = MessageRecord(self._channels[number], arrival_ns, head, (chunk, start, stop - start))
        elif op == _SCHEMA:
            (number,) = _read_struct(stream, "<H")
            self._types[number] = _read_string(stream)
        elif op == _CHANNEL:
            number, schema = _read_struct(stream, "<HH")
            topic, encoding = _read_string(stream), _read_string(stream)
            message_type = self._types.get(schema, b"")
            if encoding not in (b"ros1", b"cdr"):
                message_type += b" in " + encoding
            self._channels[number] = parse_channel(topic, message_type, encoding == b"ros1")
        elif op == _FOOTER:
            self.closed_properly, stop = True, end
        stream.seek(stop)
        return found


def _read_struct(stream: BinaryIO, layout: str) -> tuple[Any, ...]:
    return struct.unpack(layout, read_exactly(stream, struct.calcsize(layout)))


def _read_string(stream: BinaryIO) -> bytes:
    return read_exactly(stream, *_read_struct(stream, "<I"))
