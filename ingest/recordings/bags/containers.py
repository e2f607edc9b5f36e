"""Telling a bag's container by its first bytes, and finding the parts of a split bag."""

import re
import shutil
import sqlite3
import tempfile
import weakref
from contextlib import closing, suppress
from pathlib import Path

import zstandard

from affkg.errors import RecordingError
from affkg.ingest.recordings.bags import sqlite_file
from affkg.ingest.recordings.bags.bag import Bag
from affkg.ingest.recordings.bags.mcap_file import McapFile
from affkg.ingest.recordings.bags.ros1_file import Ros1File
from affkg.ingest.recordings.bags.sqlite_salvage import TruncatedSqliteFile
from affkg.ingest.recordings.bags.storage import ZSTD_MAGIC, BagFile
from affkg.ingest.recordings.folders.files import entries

SUFFIX = re.compile(r"(\.orig)?\.(bag|db3|mcap)(\.active|\.zstd?)?$", re.IGNORECASE)
MAGICS = (Ros1File.magic, McapFile.magic, sqlite_file.MAGIC, ZSTD_MAGIC)

_NUMBERED = re.compile(r"(.*?)(?:_\d{4}(?:-\d\d){5})?_(\d+)")
_SPARE_DISK_BYTES = 2**29
"""Unpacking stops before it fills the disk."""


def first_bytes(path: Path) -> bytes:
    """Return enough of a file to tell its format."""
    with path.open("rb") as file:
        return file.read(16)


def open_bag(files: list[Path]) -> Bag:
    """Index files as the parts of one bag. Copies that have to be made last as long as the bag."""
    scratch = Path(tempfile.mkdtemp(prefix="affkg-")) if any(map(_needs_copy, files)) else None
    try:
        parts, lost = [], []
        for number, path in enumerate(files):
            readable = _readable_copy(path, scratch / str(number)) if scratch and _needs_copy(path) else path
            if part := _bag_file(readable):
                parts.append(part)
            else:
                lost.append(path.name)
        if not parts:
            raise RecordingError(f"{lost[0]} is empty, or is not a bag. Copy it again.")
        bag = Bag(parts)
    except BaseException:
        if scratch:
            shutil.rmtree(scratch)
        raise
    if scratch:
        weakref.finalize(bag, shutil.rmtree, scratch, ignore_errors=True)
    names = [path.name for path in files if path.name not in lost]
    bag.warnings += [f"{name} is empty, or is not a bag, and is left out." for name in lost] + [
        f"{name} was cut short or is damaged: {part.damage}."
        for name, part in zip(names, parts, strict=True)
        if part.damage
    ]
    return bag


def folder_bag(folder: Path) -> Bag | None:
    """Return the one bag that a folder's files are the parts of, if they are."""
    if files := ros2_parts(folder):
        return open_bag(files)
    files = _bag_files(folder)
    if len(files) > 1 and _common_stem(files) is not None:
        with suppress(RecordingError):
            bag = open_bag(files)
            if bag.is_continuous:  # else they are takes that happen to be numbered
                return bag
    return None


def ros2_parts(folder: Path) -> list[Path]:
    """Return the parts in a folder of ROS 2's: one with a metadata.yaml, or a part named after it."""
    files = [path for path in _bag_files(folder) if ".bag" not in path.name.lower()[-11:]]
    named = (
        bool(files) and _common_stem(files) == folder.name and SUFFIX.sub("", files[0].name).endswith("_0")
    )
    return files if named or (folder / "metadata.yaml").is_file() else []


def _bag_files(folder: Path) -> list[Path]:
    """Return a folder's bag files. Parts come by their number, since the date in a name can step back."""
    files = [path for path in entries(folder) if SUFFIX.search(path.name) and path.is_file()]
    plain = set(files)  # ROS 2 leaves the unpacked file beside a .zstd when it plays one
    files = [path for path in files if path.with_suffix("") not in plain]
    names = {path: _NUMBERED.fullmatch(SUFFIX.sub("", path.name)) for path in files}
    numbered = {int(name[2]): path for path, name in names.items() if name}
    return [numbered[number] for number in sorted(numbered)] if len(numbered) == len(files) else files


def _common_stem(files: list[Path]) -> str | None:
    """Return what numbered files are all called before their date and number, if that is one name."""
    names = [_NUMBERED.fullmatch(SUFFIX.sub("", path.name)) for path in files]
    stems = {name and name[1] for name in names}
    return stems.pop() if len(stems) == 1 else None


def _bag_file(path: Path) -> BagFile | None:
    start = first_bytes(path)
    if start.startswith(sqlite_file.MAGIC):
        truncated = TruncatedSqliteFile(path)
        return truncated if truncated.damage else sqlite_file.SqliteFile(path)
    return next((kind(path) for kind in (Ros1File, McapFile) if start.startswith(kind.magic)), None)


def _journals(path: Path) -> list[Path]:
    beside = (path.with_name(path.name + ending) for ending in ("-wal", "-journal"))
    return [journal for journal in beside if journal.is_file() and journal.stat().st_size]


def _needs_copy(path: Path) -> bool:
    return first_bytes(path).startswith(ZSTD_MAGIC) or bool(_journals(path))


def _readable_copy(path: Path, copy: Path) -> Path:
    """Unpack a compressed file; or settle a killed recorder's journal, which SQLite does by writing."""
    if journals := _journals(path):
        for original in (path, *journals):
            shutil.copyfile(original, copy.with_name(copy.name + original.name.removeprefix(path.name)))
        with suppress(sqlite3.Error), closing(sqlite3.connect(copy)) as database:
            database.execute("PRAGMA journal_mode = DELETE")
        return copy
    with path.open("rb") as packed, copy.open("wb") as file, suppress(zstandard.ZstdError):
        reader = zstandard.ZstdDecompressor().stream_reader(packed, read_across_frames=True)
        while (block := reader.read(2**20)) and (file.tell() or block.startswith(MAGICS)):
            if shutil.disk_usage(copy.parent).free < _SPARE_DISK_BYTES:
                raise RecordingError(
                    f"There is no room to unpack it in {copy.parent}. Set TMPDIR to a larger disk."
                )
            file.write(block)
    return copy
