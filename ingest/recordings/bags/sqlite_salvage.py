"""Salvaging a truncated sqlite3 bag page by page.

SQLite cannot: the inner pages of the table's tree are written last, so they are the first to be cut off.
The layout is that of https://www.sqlite.org/fileformat2.html.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from affkg.ingest.recordings.bags.sqlite_file import channels
from affkg.ingest.recordings.bags.storage import (
    MAX_BLOCK_BYTES,
    STAMP_BYTES,
    DamageError,
    Location,
    MessageRecord,
    ReadPayload,
    read_exactly,
)

_TABLE_LEAF = 13
_INTEGER_BYTES = {1: 1, 2: 2, 3: 3, 4: 4, 5: 6, 6: 8, 8: 0, 9: 0}


def _uint(data: bytes) -> int:
    return int.from_bytes(data, "big")


def _varints(data: bytes, start: int, count: int) -> tuple[list[int], int]:
    """Return `count` variable-length integers of up to 56 bits, and the offset at which they end."""
    values = [0]
    for end, byte in enumerate(data[start : start + 8 * count], start + 1):
        values[-1] = values[-1] << 7 | byte & 127
        if byte < 128:
            if len(values) == count:
                return values, end
            values.append(0)
    raise DamageError("A row is cut short.")


class TruncatedSqliteFile:
    """The start of a database. A location is a page, a cell in it, and the message's offset in the row."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with path.open("rb") as file:
            header = file.read(32).ljust(32, b"\0")
        stated = _uint(header[16:18])
        self._page_size = 65536 if stated == 1 else max(stated, 512)
        self._usable = self._page_size - header[20]
        self._size, whole = path.stat().st_size, _uint(header[28:32]) * self._page_size
        self.damage = f"{self._size:,} of its {whole:,} bytes are intact" if self._size < whole else None

    def scan(self) -> Iterator[MessageRecord]:
        known, rows = channels(self.path), {}
        with self.path.open("rb") as file:
            for number in range(2, self._size // self._page_size + 1):
                page = self._page(file, number)
                for slot in range(min(_uint(page[3:5]), len(page) // 8) if page[0] == _TABLE_LEAF else 0):
                    cell = _uint(page[8 + 2 * slot : 10 + 2 * slot])
                    with suppress(DamageError, KeyError):
                        topic, arrival_ns, start = self._message_row(self._payload(file, page, cell, 64))
                        head = self._payload(file, page, cell, start + STAMP_BYTES)[start:]
                        (_, row_id), _ = _varints(page, cell, 2)
                        rows[row_id] = MessageRecord(known[topic], arrival_ns, head, (number, cell, start))
        yield from (rows[row_id] for row_id in sorted(rows))

    @contextmanager
    def open(self) -> Iterator[ReadPayload]:
        with self.path.open("rb") as file:

            def read(location: Location) -> bytes:
                number, cell, start = location
                return self._payload(file, self._page(file, number), cell, MAX_BLOCK_BYTES)[start:]

            yield read

    def _page(self, file: BinaryIO, number: int) -> bytes:
        if number < 2:
            raise DamageError("A row is cut short.")
        file.seek((number - 1) * self._page_size)
        return read_exactly(file, self._page_size)[: self._usable]

    def _payload(self, file: BinaryIO, page: bytes, cell: int, max_bytes: int) -> bytes:
        """Return up to `max_bytes` of the row in a cell, following its overflow pages."""
        (size, _), start = _varints(page, cell, 2)
        local, largest, least = size, self._usable - 35, (self._usable - 12) * 32 // 255 - 23
        if size > largest:
            local = least + (size - least) % (self._usable - 4)
            local = local if local <= largest else least
        row, link = bytearray(page[start : start + local]), page[start + local : start + local + 4]
        wanted = min(size, max_bytes, self._size)
        while len(row) < wanted:
            page = self._page(file, _uint(link))
            link = page[:4]
            row += page[4:]
        return bytes(row[:wanted])

    @staticmethod
    def _message_row(row: bytes) -> tuple[int, int, int]:
        """Return the topic, the time and where the data starts, of a row (id, topic_id, timestamp, data)."""
        (length, alias, *integers, blob), position = _varints(row, 0, 5)
        if length != position or alias != 0 or blob < 12 or blob % 2:
            raise DamageError("A row of another table.")
        values = []
        for kind in integers:
            stored = row[position : position + _INTEGER_BYTES[kind]]
            values.append(int(kind == 9) or int.from_bytes(stored, "big", signed=True))
            position += _INTEGER_BYTES[kind]
        return values[0], values[1], position
