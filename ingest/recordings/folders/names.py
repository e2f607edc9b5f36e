"""What the names of image files say: which belong to one sequence, their order, their times."""

import re
from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path

import numpy as np

from affkg.ingest.recordings.folders.files import entries
from affkg.ingest.recordings.source import Times

SUFFIXES = (".npy", ".png", ".jpg", ".jpeg", ".tif", ".tiff", ".ppm", ".pgm", ".bmp", ".webp")

_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_UNIX_TIME = re.compile(r"(?<!\d)(1\d{9})(?:[_-](?=\d{9}(?!\d))|\.|)(\d*)(?:\.(\d+))?")


def image_files(folder: Path) -> list[Path]:
    """Return the files of a folder that may be images."""
    return [path for path in entries(folder) if path.suffix.lower() in SUFFIXES]


def numbers(path: Path) -> tuple[Decimal, ...]:
    """Return the numbers in a file's name."""
    return tuple(map(Decimal, _NUMBER.findall(path.stem)))


def frame_number(path: Path) -> int:
    """Return the last number in a file's name."""
    return int(found[-1]) if (found := numbers(path)) else 0


def sequences(files: Sequence[Path]) -> list[list[Path]]:
    """Group files whose names differ only in their numbers. The longest comes first, each in order."""
    groups = defaultdict(list)
    for path in files:
        groups[_NUMBER.sub("#", path.stem.lower())].append(path)
    return [
        sorted(groups[name], key=numbers) for name in sorted(groups, key=lambda n: (-len(groups[n]), len(n)))
    ]


def main_sequence(files: Sequence[Path]) -> list[Path]:
    """Return the longest sequence, which leaves out stray files, with one file for each name."""
    by_stem = {
        path.stem.lower(): path for path in sorted(files, key=lambda p: -SUFFIXES.index(p.suffix.lower()))
    }
    found = sequences(list(by_stem.values()))
    if found and len(found[0]) == 1 and not any(map(numbers, files)):
        return sorted(by_stem.values())
    return max(found, key=lambda group: (len(group), bool(numbers(group[0]))), default=[])


def times_in_names(files: Sequence[Path]) -> Times | None:
    """Return the times of files that are named by Unix time, in seconds or any finer unit."""
    found = [_UNIX_TIME.search(path.stem) for path in files]
    times = [int(m[1] + (m[2] + (m[3] or "")).ljust(9, "0")[:9]) for m in found if m]
    return np.array(times, np.int64) if len(set(times)) == len(files) > 1 else None


def pair_by_name(colors: Sequence[Path], depths: Sequence[Path]) -> list[tuple[Path, Path]]:
    """Return the files whose names hold the same numbers, apart from any that never change."""
    keys = [_keys(files, varying) for varying in (False, True) for files in (colors, depths)]
    for color_keys, depth_keys in (keys[:2], keys[2:]):
        by_key = dict(zip(depth_keys, depths, strict=True))
        if pairs := [
            (path, by_key[key]) for path, key in zip(colors, color_keys, strict=True) if key in by_key
        ]:
            return pairs
    return []


def _keys(files: Sequence[Path], varying: bool) -> list[object]:
    rows = [numbers(path) for path in files]
    if varying:
        changes = [len(set(column)) > 1 for column in zip(*rows, strict=False)]
        rows = [tuple(number for number, kept in zip(row, changes, strict=False) if kept) for row in rows]
    return [row or path.stem.lower() for row, path in zip(rows, files, strict=True)]
