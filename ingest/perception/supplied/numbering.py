"""Which frame of a recording a number or an image's name refers to."""

import logging
from collections.abc import Sequence
from pathlib import Path

from affkg.errors import InputError
from affkg.ingest.recordings import Playback
from affkg.ingest.recordings.folders.names import frame_number, numbers, times_in_names
from affkg.ingest.recordings.pairing import pair_by_time

log = logging.getLogger(__name__)


def from_numbers(counted: Sequence[int], recording: Playback, first: int | None = None) -> list[int]:
    """Return the index of each frame number. They count from `first`: by default 1, or 0 if one is 0."""
    first = min(1, max(0, min(counted))) if first is None else first
    last = first + recording.source.count - 1
    for number in (min(counted), max(counted)):
        if not first <= number <= last:
            raise InputError(
                f"it has frame {number}, but the frames of {recording.name} are {first} to {last}. "
                "Check that it was made from this recording, and counts its colour-depth pairs."
            )
    return [number - first for number in counted]


def from_names(names: Sequence[Path], recording: Playback) -> dict[Path, int]:
    """Return the index of each image: by order if there is one for each frame, else by its time or number."""
    names = sorted(names, key=lambda name: (numbers(name), name.name.lower()))
    if len(names) == recording.source.count:
        return {name: index for index, name in enumerate(names)}
    times = times_in_names(names)
    if times is not None and recording.source.times_ns is not None:
        pairs = pair_by_time(times, recording.source.times_ns)
        return {names[at]: int(index) for at, index in zip(pairs.colors, pairs.depths, strict=True)}
    counted = [frame_number(name) for name in names]
    if len(set(counted)) < len(names) or not all(map(numbers, names)):
        raise InputError(
            f"it has {len(names)} images for {recording.source.count} frames, and their names do not "
            "each end in a frame number of their own. Give one image for each frame, named like "
            "the colour images."
        )
    color = recording.source.details.get("first_color_file")
    indices = from_numbers(counted, recording, frame_number(Path(str(color))) if color else 0)
    log.warning(
        "%d of the %d frames have an image. %s is taken to show frame %d, counting from 0.",
        *(len(names), recording.source.count, names[-1].name, indices[-1]),
    )
    return dict(zip(names, indices, strict=True))
