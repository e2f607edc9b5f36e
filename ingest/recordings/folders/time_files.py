"""Giving a stream the times that files beside it state: a list or table, or RealSense metadata per frame."""

import re
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import compress
from operator import attrgetter
from pathlib import Path, PurePath

import numpy as np

from affkg.errors import RecordingError
from affkg.ingest.recordings.folders.files import entries, text_lines
from affkg.ingest.recordings.folders.frame_files import FrameFiles
from affkg.ingest.recordings.folders.time_columns import (
    TIME_WORD,
    TimeColumn,
    column_times,
    time_columns,
)
from affkg.ingest.recordings.folders.time_tables import read_columns
from affkg.ingest.recordings.folders.time_units import to_nanoseconds, unit_named
from affkg.ingest.recordings.pairing import Indices
from affkg.ingest.recordings.stream_names import Role, Words, camera_words, different_cameras, role_of, words
from affkg.tables import NUMBER

_SUFFIXES = (".txt", ".csv", ".tsv", ".json", ".npy")
_LIST_WORD = re.compile(r"associat\w*|assoc|meta(data)?|index|list|log|sync\w*")
_TIMES_NAME = re.compile(r"times|stamp|^time\b|associat")
_COUNTER_LABEL = re.compile(r"frame|ind(ex|ices)|idx|\bid\b|seq|count|num|image|\b(i|n|no|nr)\b")
_STREAM_LABEL = re.compile(r"camera|cam|stream|type|sensor|serial")
_METADATA_SUFFIXES = ("_metadata.csv", "-metadata.csv", "_metadata.txt")
_METADATA_TIMES = {r"Timestamp \(ms\)": 10**6, "Frame Timestamp": 10**3, "Time Of Arrival": 10**6}
"""What the RealSense Viewer and rs-convert write, best first, and the nanoseconds in its unit."""


def with_stated_times(
    frames: FrameFiles, role: Role, camera: Words, folders: Sequence[Path], counted: range
) -> tuple[FrameFiles, Path | None]:
    """Return the files that have a stated time, with it, and the file that states it; or `frames` and None.

    `folders` run from the stream's up to the recording's. `counted` spans the counters of colour and depth
    together. Raises `RecordingError` if a file that is named for times cannot be used.
    """
    for path in [path for folder in folders for path in _time_files(folder, role, camera)]:
        for_role = role == "color" or role_of(str(path.relative_to(folders[-1]))) == role
        try:
            if timed := _from_table(frames, path, role, camera, counted, for_role):
                return timed, path
        except RecordingError:
            if _TIMES_NAME.search(path.name.lower()):
                raise
    return _from_metadata(frames)


def _time_files(folder: Path, role: Role, camera: Words) -> list[Path]:
    """Return the files whose names speak of nothing but times, this stream and this camera; nearest first."""
    found = []
    for path in entries(folder, _SUFFIXES):
        rest = {word for word in camera_words(path.stem) - camera if not _is_generic(word)}
        dated = all(word.isdecimal() and len(word) >= 6 for word in rest) and _TIMES_NAME.search(
            path.stem.lower()
        )
        numbered = path.stem[-1:].isdecimal() and not camera_words(path.stem) & camera
        is_image = path.suffix.lower() == ".npy" and not _TIMES_NAME.search(path.stem.lower())
        if role_of(path.stem) in (None, role) and (dated or not (rest or numbered)) and not is_image:
            found.append(path)
    return sorted(
        found,
        key=lambda p: (
            -len(camera_words(p.stem) & camera),
            not role_of(p.stem),
            not _TIMES_NAME.search(p.name.lower()),
        ),
    )


def _is_generic(word: str) -> bool:
    return bool(TIME_WORD.fullmatch(word) or _LIST_WORD.fullmatch(word) or unit_named(word))


def _from_table(
    frames: FrameFiles, path: Path, role: Role, camera: Words, counted: range, for_role: bool
) -> FrameFiles | None:
    """A table that does not mention depth times the colour alone, and leaves the pairing to the names."""
    columns, by_stream = _of_stream(read_columns(path), role, camera)
    timed = time_columns(columns)
    if not timed and for_role and role_of(path.stem) in (None, role):
        raise RecordingError(f"{path.name} lists no frame's time. Write one a line, in seconds.")
    if not timed:
        return None
    column = max(timed, key=lambda c: (len(camera_words(c.label) & camera), role_of(c.label) == role))
    others = [other for other in columns if other not in timed]
    rows = _rows_by_name(frames.files, [other for other in others if _may_list(other, role, for_role)])
    if rows is None:
        # A `data.csv` with more rows than frames is some other sensor's log.
        is_frame_log = (role_of(path.stem) or column.label) and len(column.cells) <= max(
            len(counted), len(frames.files)
        )
        is_named = _TIMES_NAME.search(path.name.lower()) or is_frame_log
        if not (is_named and (for_role or by_stream or role_of(column.label) == role)):
            return None
        rows = _rows_by_number(frames, others, counted, len(column.cells), path)
    listed = np.flatnonzero(rows >= 0)
    return replace(frames.take(listed), times_ns=column_times(column, path)[rows[listed]])


def _of_stream(columns: list[TimeColumn], role: Role, camera: Words) -> tuple[list[TimeColumn], bool]:
    """Return a table without other streams' columns and rows, and whether its rows name their stream."""

    def is_other(name: str) -> bool:
        return role_of(name) not in (None, role) or different_cameras(camera_words(name), camera)

    tags = [c.cells for c in columns if _STREAM_LABEL.fullmatch(c.label.lower()) and len(set(c.cells)) > 1]
    kept = [not any(map(is_other, row)) for row in zip(*tags, strict=True)]
    columns = [column for column in columns if not is_other(column.label)]
    if any(kept):
        columns = [replace(column, cells=list(compress(column.cells, kept))) for column in columns]
    return columns, any(role_of(cells[0]) for cells in tags)


def _may_list(column: TimeColumn, role: Role, for_role: bool) -> bool:
    roles = {role_of(column.label), *map(role_of, column.cells)}
    return not column.numbers and (role in roles or (for_role and roles == {None}))


def _rows_by_name(files: list[Path], columns: list[TimeColumn]) -> Indices | None:
    """Return each file's row, or -1, if a column names most files: by folder and name, name, or stem."""
    paths = [[PurePath(cell.replace("\\", "/")) for cell in c.cells] for c in columns]
    for key in (attrgetter("parent.name", "name"), attrgetter("name"), attrgetter("stem")):
        for column in paths:
            row_of = {key(path): row for row, path in enumerate(column)}
            rows = np.array([row_of.get(key(path), -1) for path in files])
            if 2 * (rows >= 0).sum() > min(len(files), len(row_of)):
                return rows
    return None


def _rows_by_number(
    frames: FrameFiles, columns: list[TimeColumn], counted: range, count: int, path: Path
) -> Indices:
    """Return each file's row, or -1: by a column of frame numbers, else by its place in the sequence."""
    counters = [] if frames.counters is None else frames.counters.tolist()
    for column in columns:
        values = column.numbers
        if counters and values and (not column.label or _COUNTER_LABEL.search(" ".join(words(column.label)))):
            row_of = {value: row for row, value in enumerate(values)}
            rows = np.array([row_of.get(counter, -1) for counter in counters])
            if len(row_of) != count:
                continue
            if (rows >= 0).all() or (count < len(rows) and (rows >= 0).sum() == count):
                return rows
            if count == len(rows):  # counted from another start than the files
                return np.array([row_of[value] for value in sorted(values)])
    if count == len(frames.files):
        return np.arange(count)
    if counters and count == len(counted):
        return np.array([counter - counted.start for counter in counters])
    raise RecordingError(
        f"{path.name} has {count} times for {len(frames.files)} images, and does not say which is whose. "
        "Give each row its file's name or frame number."
    )


def _from_metadata(frames: FrameFiles) -> tuple[FrameFiles, Path | None]:
    for suffix in _METADATA_SUFFIXES if frames.times_ns is None else ():
        paths = [path.with_name(path.stem + suffix) for path in frames.files]
        if not all(map(Path.is_file, paths)):
            continue
        texts = ["\n".join(text_lines(path)) for path in paths]
        for label, unit_ns in _METADATA_TIMES.items():
            found = [re.search(rf"{label}[:,]\s*({NUMBER})", text, re.IGNORECASE) for text in texts]
            if all(found):
                times_ns = to_nanoseconds([Decimal(match[1]) for match in found if match], unit_ns)
                return replace(frames, times_ns=times_ns), paths[0]
    return frames, None
