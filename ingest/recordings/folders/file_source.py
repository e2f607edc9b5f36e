"""A `Source` whose pairs are files: what every folder layout shares."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from affkg.errors import RecordingError
from affkg.ingest.recordings.folders.counters import frame_slots
from affkg.ingest.recordings.folders.names import frame_number
from affkg.ingest.recordings.images import decode_color
from affkg.ingest.recordings.pairing import unpaired_warnings
from affkg.ingest.recordings.source import Color, Depth, Source

DepthReader = Callable[[Path], Depth]


def file_source(layout: str, colors: Sequence[Path], depths: Sequence[Path], read: DepthReader) -> Source:
    """Return the source of paired files, in playing order. `depths` is empty for colour alone."""

    def fetch(index: int, shrink: int) -> tuple[Color, Depth | None]:
        path = colors[index]
        try:
            color = decode_color(path.read_bytes(), shrink)
            return color, read(path := depths[index]) if depths else None
        except RecordingError as error:
            raise RecordingError(f"{short_name(path)}: {error}") from error
        except (OSError, ValueError) as error:
            raise RecordingError(f"{short_name(path)} is unreadable ({error}). Save it again.") from error

    def stored_bytes() -> Iterator[bytes]:
        for path in (*colors, *depths):
            with suppress(OSError):
                yield path.read_bytes()

    return Source(
        layout, len(colors), lambda: nullcontext(fetch), stored_bytes=stored_bytes, color_files=colors
    )


def numbered_source(
    layout: str, colors: Sequence[Path], depths: Sequence[Path] | None, read: DepthReader
) -> Source:
    """Return the source of a data set in which a pair's two files end in one number, in numeric order."""
    color_of, depth_of = ({frame_number(path): path for path in files or ()} for files in (colors, depths))
    numbers = sorted(color_of.keys() if depths is None else color_of.keys() & depth_of.keys())
    if not numbers:
        raise RecordingError(
            "No colour image has a depth image of the same number. Give each pair one number."
        )
    source = file_source(
        layout, [color_of[n] for n in numbers], [depth_of[n] for n in numbers if depths], read
    )
    slot_of = dict(zip(sorted(color_of), frame_slots(np.array(sorted(color_of))), strict=True))
    warnings = unpaired_warnings(len(numbers), len(colors), len(depths or colors))
    return replace(source, frame_slots=np.array([slot_of[number] for number in numbers]), warnings=warnings)


def short_name(path: Path) -> str:
    """Return a file's name with that of its folder."""
    return f"{path.parent.name}/{path.name}"
