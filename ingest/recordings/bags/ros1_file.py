"""The ROS 1 bag format, read without its index so that a killed recording reads like any other."""

from pathlib import Path
from typing import BinaryIO

from affkg.errors import RecordingError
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

_MESSAGE, _BAG_HEADER, _CHUNK, _CONNECTION = b"\x02", b"\x03", b"\x05", b"\x07"


class Ros1File(ChunkedFile):
    """A file of bag format 2.0."""

    magic = b"#ROSBAG V2.0\n"

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._channels: dict[bytes, Channel] = {}

    def read_record(self, stream: BinaryIO, end: int, chunk: int) -> MessageRecord | CompressedChunk | None:
        header = _fields(read_exactly(stream, _uint(read_exactly(stream, 4))))
        length = _uint(read_exactly(stream, 4))
        start = stream.tell()
        found: MessageRecord | CompressedChunk | None = None
        try:
            op = header[b"op"]
            if op == _CHUNK and header[b"compression"] == b"none":
                return None
            if start + length > end or (op == _CHUNK and not length):
                raise DamageError("A record is cut short.")
            if op == _MESSAGE and header[b"conn"] in self._channels:
                arrival_ns = _uint(header[b"time"][:4]) * 10**9 + _uint(header[b"time"][4:8])
                head = stream.read(min(STAMP_BYTES, length))
                found = MessageRecord(
                    self._channels[header[b"conn"]], arrival_ns, head, (chunk, start, length)
                )
            elif op == _CHUNK:
                found = CompressedChunk(
                    start, length, header[b"compression"].decode("latin-1"), _uint(header[b"size"])
                )
            elif op == _CONNECTION:
                message_type = _fields(read_exactly(stream, length))[b"type"]
                self._channels[header[b"conn"]] = parse_channel(header[b"topic"], message_type, ros1=True)
            elif op == _BAG_HEADER:
                if header.get(b"encryptor", b"").startswith(b"rosbag/AesCbc"):
                    raise RecordingError("It is an encrypted bag. Run `rosbag decrypt` on a copy.")
                self.closed_properly = 0 < _uint(header[b"index_pos"]) <= end
        except KeyError as error:
            raise DamageError("A record lacks a field.") from error
        stream.seek(start + length)
        return found


def _uint(data: bytes) -> int:
    return int.from_bytes(data, "little")


def _fields(data: bytes) -> dict[bytes, bytes]:
    """Parse a record's header: fields of `name=value`, each after its length."""
    fields, start = {}, 4
    while start <= len(data):
        stop = start + _uint(data[start - 4 : start])
        name, _, value = data[start:stop].partition(b"=")
        fields[name], start = value, stop + 4
    return fields
