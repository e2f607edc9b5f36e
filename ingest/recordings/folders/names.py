"""What the names of image files say: which belong to one sequence, their order, their times."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from affkg.ingest.recordings.folders.files import entries
from affkg.ingest.recordings.folders.stamps import find_stamps
from affkg.ingest.recordings.source import Times
from affkg.ingest.recordings.stream_names import is_camera_word, words

SUFFIXES = (".npy", ".png", ".jpg", ".jpeg", ".tif", ".tiff", ".ppm", ".pgm", ".bmp", ".webp")
DEPTH_ONLY_SUFFIXES = (".npy", ".npz", ".exr", ".mat")
FRAME_SUFFIXES = (*DEPTH_ONLY_SUFFIXES, *SUFFIXES[1:])
"""Of two files with one stem, the earlier suffix loses less."""

_DIGITS = re.compile(r"(?<=cam)\d+|(?<=camera)\d+|\d+(?:\.\d+)?", re.IGNORECASE)
_RUN_OF_DIGITS = re.compile(r"\d+(?:[-_.:,]\d+)*")
_MOST_CAMERAS = 8
"""A number in the names that takes more values counts frames or seconds, unless it follows `cam`."""


class FileSequence(NamedTuple):
    """Files whose names differ only in a frame number or a time."""

    name: str
    """What the names share, such as `cam0_rgb_`."""
    files: list[Path]
    """Sorted by the numbers in their names."""


def image_files(folder: Path, suffixes: Sequence[str] = SUFFIXES) -> list[Path]:
    """Return the files of a folder that may be images, in natural order."""
    return entries(folder, suffixes)


def numbers_in(text: str) -> tuple[Decimal, ...]:
    """Return the unsigned numbers in a text."""
    return tuple(map(Decimal, _DIGITS.findall(text)))


def numbers(path: Path) -> tuple[Decimal, ...]:
    """Return the numbers in a file's name."""
    return numbers_in(path.stem)


def frame_number(path: Path) -> int:
    """Return the last number in a file's name, or 0."""
    return int(found[-1]) if (found := numbers(path)) else 0


def times_in_names(files: Sequence[Path]) -> Times | None:
    """Return the time in each file's name, in nanoseconds, if all have one."""
    stamps = find_stamps([path.stem for path in files]) if files else None
    return stamps.times_ns if stamps else None


def sequences(files: Iterable[Path]) -> list[FileSequence]:
    """Group files by their names, and by any camera number in those. The longest sequence comes first."""
    found = []
    stems = {path: path.stem for path in sorted(files, key=numbers)}
    for texts in _grouped(stems, (_RUN_OF_DIGITS.sub("#", stem).lower() for stem in stems.values())):
        if stamps := find_stamps(list(texts.values())):
            texts.update(zip(texts, stamps.remainders, strict=True))
        for alike in _grouped(texts, (_DIGITS.sub("#", text).lower() for text in texts.values())):
            found += _by_camera(alike)
    return sorted(found, key=lambda each: (-len(each.files), not numbers(each.files[0]), len(each.name)))


def one_per_stem(files: Iterable[Path]) -> list[Path]:
    """Return the files without those that repeat another's image in a second format."""
    worst_first = sorted(files, key=lambda path: -FRAME_SUFFIXES.index(path.suffix.lower()))
    return list({path.stem.lower(): path for path in worst_first}.values())


def main_sequence(files: Sequence[Path]) -> list[Path]:
    """Return the longest sequence, which leaves out stray files; all files if no name holds a number."""
    if not any(map(numbers, files)):
        return sorted(one_per_stem(files))
    return sequences(one_per_stem(files))[0].files


def _grouped(texts: dict[Path, str], keys: Iterable[object]) -> Iterable[dict[Path, str]]:
    groups: dict[object, dict[Path, str]] = defaultdict(dict)
    for (path, text), key in zip(texts.items(), keys, strict=True):
        groups[key][path] = text
    return groups.values()


def _by_camera(texts: dict[Path, str]) -> list[FileSequence]:
    """Split files of one naming pattern by the number that tells cameras apart. `texts` hold no times."""
    first = next(iter(texts.values()))
    rows = {path: numbers_in(text) for path, text in texts.items()}
    varying = [len(set(column)) > 1 for column in zip(*rows.values(), strict=True)]
    befores = list(enumerate(_DIGITS.split(first)[:-1]))
    for place, before in sorted(befores, key=lambda item: len({row[item[0]] for row in rows.values()})):
        if varying[place] and _tells_cameras(rows, place, is_camera_word(["", *words(before)][-1])):
            parts = _grouped(texts, [row[place] for row in rows.values()])
            return [sequence for part in parts for sequence in _by_camera(part)]
    shared = iter([not varies and len(texts) > 1 for varies in varying])
    return [FileSequence(_DIGITS.sub(lambda digits: digits[0] if next(shared) else "_", first), list(texts))]


def _tells_cameras(rows: dict[Path, tuple[Decimal, ...]], place: int, after_camera_word: bool) -> bool:
    """Tell whether a number has few values, whose files run side by side and not one after another."""
    values = len({row[place] for row in rows.values()})
    if 2 * values > len(rows) or (values > _MOST_CAMERAS and not after_camera_word):
        return False
    if after_camera_word:
        return True

    def moment(path: Path) -> tuple[Decimal, ...]:
        others = list(numbers(path))
        others.remove(rows[path][place])
        return tuple(others)

    runs = sum(1 for _ in groupby(rows[path][place] for path in sorted(rows, key=moment)))
    return runs > values
