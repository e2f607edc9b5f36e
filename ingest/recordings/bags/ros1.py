"""The ROS 1 bag format, read without its index so that a killed recording reads like any other."""

from pathlib import Path
from typing import BinaryIO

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

_MESSAGE, _BAG_HEADER, _CHUNK, _CONNECTION = b"\x02", b"\x03", b"\x05", b"\x07"


class Ros1File(ChunkedFile):
    magic = b"#ROSBAG V2.0\n"

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._channels: dict[bytes, Channel] = {}

    def record(self, stream: BinaryIO, end: int, chunk: int) -> Entry | Chunk | None:
        header = _fields(take(stream, _number(take(stream, 4))))
        length = _number(take(stream, 4))
        start = stream.tell()
        found: Entry | Chunk | None = None
        try:
            op = header[b"op"]
            if op == _CHUNK and header[b"compression"] == b"none":
                return None
            if start + length > end or (op == _CHUNK and not length):
                raise DamageError("A record is cut short.")
            if op == _MESSAGE and header[b"conn"] in self._channels:
                log_ns = _number(header[b"time"][:4]) * 10**9 + _number(header[b"time"][4:8])
                head = stream.read(min(HEAD, length))
                found = Entry(self._channels[header[b"conn"]], log_ns, head, (chunk, start, length))
            elif op == _CHUNK:
                found = Chunk(
                    start, length, header[b"compression"].decode("latin-1"), _number(header[b"size"])
                )
            elif op == _CONNECTION:
                message_type = _fields(take(stream, length))[b"type"]
                self._channels[header[b"conn"]] = channel(header[b"topic"], message_type, ros1=True)
            elif op == _BAG_HEADER:
                self.closed_properly = 0 < _number(header[b"index_pos"]) <= end
        except KeyError as error:
            raise DamageError("A record lacks a field.") from error
        stream.seek(start + length)
        return found


def _number(data: bytes) -> int:
    return int.from_bytes(data, "little")


def _fields(data: bytes) -> dict[bytes, bytes]:
    fields, start = {}, 4
    while start <= len(data):
        stop = start + _number(data[start - 4 : start])
        name, _, value = data[start:stop].partition(b"=")
        fields[name], start = value, stop + 4
    return fields
