"""How a sequence of depth files is read: as plain values, as floats in a stated unit, or packed in colour."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

from affkg.errors import RecordingError
from affkg.ingest.recordings.folders.file_source import DepthReader, short_name
from affkg.ingest.recordings.folders.files import read_depth
from affkg.ingest.recordings.images import decode_color
from affkg.ingest.recordings.packed_depth import Packing, find_packing
from affkg.ingest.recordings.source import Depth

_SAMPLES = 5
_FARTHEST_M = 30.0
"""Floats with a larger median are not metres, so a stated unit applies to them as it does to integers."""


def depth_reader(files: Sequence[Path], unit: float | None) -> DepthReader:
    """Return the reader that suits a few of the files. `unit` is the stated one, in metres, if any."""
    packings = set()
    for path in files[len(files) // (2 * _SAMPLES) :: len(files) // _SAMPLES + 1]:
        with suppress(RecordingError, OSError, ValueError):
            values = read_depth(path).values
            readings = values[np.isfinite(values) & (values > 0)]
            if unit and values.dtype.kind == "f" and readings.size and np.median(readings) > _FARTHEST_M:
                return lambda path: Depth(read_depth(path).values, unit)
            return partial(read_depth, unit=unit)
        with suppress(RecordingError, OSError):
            packings.add(find_packing(decode_color(path.read_bytes())))
    found = [packing for packing in packings if packing]
    if len(found) != 1:
        return partial(read_depth, unit=unit)  # which names the cause
    if unit is None:
        raise RecordingError(
            f"{short_name(files[0])} has depth packed in two channels of a colour picture ({found[0]}), "
            "and such files have no usual unit. Give it with --depth-scale: 0.001 for millimetres."
        )
    return partial(_read_packed, packing=found[0], unit=unit)


def _read_packed(path: Path, packing: Packing, unit: float) -> Depth:
    return Depth(packing.unpack(decode_color(path.read_bytes())), unit)
