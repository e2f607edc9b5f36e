"""NumPy's `.npz`, read a few rows at a time even if it is compressed. Nothing is unpickled."""

import math
import struct
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from tokenize import TokenError
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from affkg.errors import RecordingError
from affkg.ingest.recordings.arrays.store import StoredArray
from affkg.ingest.recordings.zip_files import ZIP_ERRORS, open_zip

_LOCAL_HEADER = struct.Struct("<26xHH")
"""Before a member's data: ends with the lengths of the name and the extra field that follow it."""
_READ_BYTES, _INFLATE_BYTES = 2**14, 2**20
_CHECKPOINTS = 64
"""For each array. One takes about 60 KiB."""
_MAX_WHOLE_BYTES = 2**24
"""An array in Fortran order has no rows to stream, so only a small one is read."""


class _Member(NamedTuple):
    """Where an array's bytes lie in one version of a file."""

    path: Path
    offset: int
    size: int
    crc: int


class _Inflater:
    """A place in a deflated member, which can be copied. `zipfile` starts over at each seek backwards."""

    def __init__(self, offset: int) -> None:
        self.position, self._offset, self._stream = 0, offset, zlib.decompressobj(-zlib.MAX_WBITS)

    def copy(self) -> _Inflater:
        twin = _Inflater(self._offset)
        twin.position, twin._stream = self.position, self._stream.copy()
        return twin

    def blocks(self, file: BinaryIO, stop: int) -> Iterator[bytes]:
        """Yield the unpacked bytes from `position` until `stop`."""
        while self.position < stop:
            file.seek(self._offset)
            packed = file.read(_READ_BYTES)
            block = self._stream.decompress(packed, min(stop - self.position, _INFLATE_BYTES))
            if not block and (self._stream.eof or not packed):
                raise EOFError("an array ends early")
            self._offset += len(packed) - len(self._stream.unconsumed_tail)
            self.position += len(block)
            yield block


class NpzStore:
    """The `ArrayStore` of an `.npz` file. Slashes in its arrays' names make groups."""

    format_name = "NumPy .npz"

    def __init__(self, path: Path, archive: zipfile.ZipFile, file: BinaryIO) -> None:
        self._path, self._archive, self._file = path, archive, file
        self._entries = {
            entry.filename.removesuffix(".npy").strip("/"): entry
            for entry in archive.infolist()
            if entry.filename.endswith(".npy")
        }
        self._inflaters: dict[_Member, _Inflater] = {}

    def members(self, group: str) -> list[str]:
        prefix = f"{group}/" if group else ""
        below = (key.removeprefix(prefix) for key in self._entries if key.startswith(prefix))
        return list(filter(None, dict.fromkeys(key.partition("/")[0] for key in below)))

    def attributes(self, key: str) -> Mapping[str, Any]:
        return {}

    def array(self, key: str) -> StoredArray | None:
        if (entry := self._entries.get(key)) is None:
            return None
        try:
            with self._archive.open(entry) as stream:
                first_version = np.lib.format.read_magic(stream) == (1, 0)
                read_header = getattr(np.lib.format, f"read_array_header_{1 if first_version else 2}_0")
                (shape, fortran, dtype), start = read_header(stream), stream.tell()
        except (*ZIP_ERRORS, TokenError, SyntaxError, TypeError) as error:
            raise RecordingError(f"is damaged ({error})") from error
        if dtype.hasobject:
            raise RecordingError("is pickled, which could run any code: save it as numbers")
        row_bytes = math.prod(shape[1:]) * dtype.itemsize
        if min(shape, default=0) < 0 or start + math.prod(shape) * dtype.itemsize != entry.file_size:
            raise RecordingError("is damaged (it is not as long as its header says)")
        if fortran and entry.file_size > _MAX_WHOLE_BYTES:
            raise RecordingError("is in Fortran order: save it through np.ascontiguousarray")

        def read(rows: slice) -> NDArray[Any]:
            try:
                if fortran or not shape:
                    data = self._bytes(entry, start, entry.file_size)
                    whole = np.frombuffer(data, dtype).reshape(shape, order="F")
                    return whole[rows] if shape else whole
                first, stop, _ = rows.indices(shape[0])
                data = self._bytes(entry, start + first * row_bytes, start + stop * row_bytes)
                return np.frombuffer(data, dtype).reshape(stop - first, *shape[1:])
            except (*ZIP_ERRORS, struct.error) as error:
                raise RecordingError(f"Its array {key} is damaged ({error}). Copy it again.") from error

        return StoredArray(shape, dtype, read)

    def _bytes(self, entry: zipfile.ZipInfo, start: int, stop: int) -> bytes:
        self._file.seek(entry.header_offset)
        lengths = _LOCAL_HEADER.unpack(self._file.read(_LOCAL_HEADER.size))
        member = _Member(self._path, self._file.tell() + sum(lengths), entry.file_size, entry.CRC)
        if entry.compress_type == zipfile.ZIP_STORED:
            self._file.seek(member.offset + start)
            return self._file.read(stop - start)
        if (checkpoints := _checkpoints(member)) is None:
            raise ValueError("its checksum is wrong")
        nearest = [checkpoint for checkpoint in checkpoints if checkpoint.position <= start][-1]
        inflater = self._inflaters.get(member)
        if inflater is None or not nearest.position <= inflater.position <= start:
            inflater = self._inflaters[member] = nearest.copy()
        for _ in inflater.blocks(self._file, start):
            pass
        return b"".join(inflater.blocks(self._file, stop))


@contextmanager
def open_npz(path: Path) -> Iterator[NpzStore]:
    """Open a file that `np.savez` or `np.savez_compressed` wrote."""
    with open_zip(path) as archive, path.open("rb") as file:
        yield NpzStore(path, archive, file)


@lru_cache(maxsize=8)
def _checkpoints(member: _Member) -> list[_Inflater] | None:
    """Unpack a member once, and return evenly spaced places in it; or None if it is damaged."""
    inflater, checkpoints, crc = _Inflater(member.offset), [], 0
    spacing = max(_READ_BYTES, member.size // _CHECKPOINTS)
    with member.path.open("rb") as file:
        try:
            while inflater.position < member.size:
                checkpoints.append(inflater.copy())
                for block in inflater.blocks(file, min(inflater.position + spacing, member.size)):
                    crc = zlib.crc32(block, crc)
        except zlib.error, EOFError:
            return None
    return checkpoints if crc == member.crc else None
