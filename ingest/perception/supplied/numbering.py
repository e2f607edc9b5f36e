"""Which frame of a recording a number or an image's name refers to."""

import logging
from collections.abc import Sequence
from pathlib import Path

from affkg.errors import InputError
from affkg.ingest.recordings import Playback
from affkg.ingest.recordings.folders.names import frame_number, numbers, times_in_names
from affkg.ingest.recordings.pairing import pair_by_time

log = logging.getLogger(__name__)


def from_numbers(counted: Sequence[int], recording: Playback) -> list[int]:
    """Return the frame index for each frame number of a file of boxes.

    Numbers count the pairs from 1, or from 0 if one is 0. Where a folder's colour files are numbered
    otherwise, they may be those files' numbers.

    Raises:
        InputError: The numbers fit neither reading, or both with different results.
    """
    first, count, used = int(min(counted) > 0), recording.source.count, set(counted)
    by_count = {first + index: index for index in range(count)}
    by_file = _by_file_number(recording)
    if list(by_file) in (list(range(count)), list(range(1, count + 1))) or not used <= by_file.keys():
        _check_range(used, first, first + count - 1, recording)
        return [by_count[number] for number in counted]
    if used <= by_count.keys() and (differing := [n for n in used if by_count[n] != by_file[n]]):
        number, files = min(differing), recording.source.color_files
        raise InputError(
            f"it is ambiguous. Frame {number} is {files[by_count[number]].name} if frames are counted, and "
            f"{files[by_file[number]].name} if they have the colour files' numbers. Give the boxes as COCO's "
            "JSON with each image's file_name and no frame_id, or number the colour files 1, 2, 3 in order."
        )
    return [by_file[number] for number in counted]


def from_names(names: Sequence[Path], recording: Playback) -> dict[Path, int]:
    """Return the frame index of each image that has one.

    Images pair with the colour files of the same names; else by order, if there is one for each frame; else
    by the time or the number in their names.

    Raises:
        InputError: The names fit none of these.
    """
    names, source = sorted(names, key=_natural), recording.source
    by_stem = {file.stem: index for index, file in enumerate(source.color_files)}
    stems = {name.stem for name in names}
    if len(by_stem) == source.count and len(stems) == len(names) and stems <= by_stem.keys():
        return {name: by_stem[name.stem] for name in names}
    if len(names) == source.count:
        order = sorted(range(source.count), key=lambda k: _natural(source.color_files[k]) if by_stem else ())
        return dict(zip(names, order, strict=True))
    times = times_in_names(names)
    if times is not None and source.times_ns is not None:
        pairs = pair_by_time(times, source.times_ns)
        return {names[at]: int(index) for at, index in zip(pairs.colors, pairs.depths, strict=True)}
    counted = {frame_number(name): name for name in names}
    if len(counted) < len(names) or not all(map(numbers, names)):
        raise InputError(
            f"it has {len(names)} images for {source.count} frames, and their names do not "
            "each end in a frame number of their own. Give one image for each frame, named like "
            "the colour images."
        )
    if not (by_number := _by_file_number(recording)):
        by_number = {index: index for index in range(source.count)}
        log.warning(
            "%d of the %d frames have an image. Their numbers count from 0.", len(names), source.count
        )
    _check_range(set(counted), min(by_number), max(by_number), recording)
    # A number in the range that no pair has is of a colour file that was left out, for want of depth.
    if not (paired := {name: by_number[number] for number, name in counted.items() if number in by_number}):
        raise InputError("none of its images has the number of a colour image. Name them like those.")
    return paired


def _by_file_number(recording: Playback) -> dict[int, int]:
    """Return the frame index for each colour file's number: none unless each has a number of its own."""
    by_number = {frame_number(file): index for index, file in enumerate(recording.source.color_files)}
    return by_number if len(by_number) == recording.source.count else {}


def _check_range(counted: set[int], first: int, last: int, recording: Playback) -> None:
    for number in (min(counted), max(counted)):
        if not first <= number <= last:
            raise InputError(
                f"it has frame {number}, but the frames of {recording.name} are {first} to {last}. "
                "Check that it was made from this recording, and counts its colour-depth pairs."
            )


def _natural(path: Path) -> tuple[object, ...]:
    """Return a key that sorts names by their numbers."""
    return numbers(path), path.name.lower()
