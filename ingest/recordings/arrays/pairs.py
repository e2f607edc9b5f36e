"""Which rows of an episode's colour and depth were taken together, and when."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from affkg.errors import RecordingError
from affkg.ingest.read_options import ReadOptions
from affkg.ingest.recordings.arrays.metadata import Metadata
from affkg.ingest.recordings.arrays.store import StoredArray, join
from affkg.ingest.recordings.folders.time_units import unit_named
from affkg.ingest.recordings.pairing import pair_by_time
from affkg.ingest.recordings.source import Times
from affkg.ingest.recordings.stamp_repair import ascending_times
from affkg.ingest.recordings.stream_keys import given_key, listed, names_color, names_depth
from affkg.ingest.recordings.stream_names import words

_MAX_FRAMES = 10_000_000
"""Nearly four days at 30 frames a second. A header can claim any number."""


class RowPairs(NamedTuple):
    """(pairs,) rows of the two arrays, in order of time."""

    colors: Times
    depths: Times
    times_ns: Times | None
    time_key: str | None
    warnings: list[str]


def pair_rows(
    arrays: Mapping[str, StoredArray],
    color_key: str,
    depth_key: str | None,
    rows: range | None,
    metadata: Metadata,
    options: ReadOptions,
) -> RowPairs:
    """Pair rows by time where colour and depth each have timestamps, else one to one.

    `rows` are the episode's, if the arrays hold several.
    """
    color_count, depth_count = arrays[color_key].rows, arrays[depth_key or color_key].rows
    if max(color_count, depth_count) > _MAX_FRAMES:
        raise RecordingError(
            f"It claims over {_MAX_FRAMES:,} frames. Split it; if it has fewer, it is damaged."
        )
    if rows is not None and not rows.start < rows.stop <= min(color_count, depth_count):
        raise RecordingError(
            f"episode_ends gives it rows {rows.start} to {rows.stop} of {min(color_count, depth_count)}, "
            "so it is empty or was never written. Record it again."
        )
    colors, depths = (rows or range(count) for count in (color_count, depth_count))
    arrays = {key: array for key in metadata.time_keys() if (array := metadata.array(key))} | dict(arrays)
    time_key, depth_time_key = _time_keys(arrays, color_count, depth_count, metadata, options)
    times_ns, warnings = _times(time_key, arrays, colors, metadata, options)
    depth_ns, _ = _times(depth_time_key, arrays, depths, metadata, options)
    if depth_key and times_ns is not None and depth_ns is not None:
        color_places, depth_places, more = pair_by_time(times_ns, depth_ns)
        paired = colors.start + color_places, depths.start + depth_places
        return RowPairs(*paired, times_ns[color_places], time_key, warnings + more)
    if color_count != depth_count:
        raise RecordingError(
            f"{color_key} has {color_count} frames and {depth_key} has {depth_count}, so which were taken "
            "together is not known. Save them in pairs, or with color_timestamps and depth_timestamps."
        )
    return RowPairs(np.array(colors), np.array(depths), times_ns, time_key, warnings)


def _time_keys(
    arrays: Mapping[str, StoredArray], colors: int, depths: int, metadata: Metadata, options: ReadOptions
) -> tuple[str | None, str | None]:
    """Return the key of the colour's timestamps, and that of the depth's if it has its own."""

    def fits(key: str, count: int) -> bool:
        return (
            key in arrays and arrays[key].dtype.kind in "uif" and arrays[key].shape in ((count,), (count, 1))
        )

    of_depth = [key for key in metadata.time_keys() if names_depth(key) and fits(key, depths)]
    keys = [key for key in metadata.time_keys() if not names_depth(key) and fits(key, colors)]
    keys = [key for key in keys if names_color(key, loosely=True)] or keys
    if given := given_key(options.time_key, arrays, "--time-key"):
        if not fits(given, colors):
            raise RecordingError(
                f"--time-key {given} has shape {arrays[given].shape} and type {arrays[given].dtype}. "
                f"Give an array of {colors} numbers, one for each colour frame."
            )
        keys = [given]
    if len(keys) > 1:
        keys = [key for key in keys if re.fullmatch("time ?stamps?", " ".join(words(key)))] or keys
    if len(keys) > 1 and not options.fps:
        raise RecordingError(f"{listed(keys)} could each be its timestamps. Choose one with --time-key.")
    if not keys and colors == depths:
        return next(iter(of_depth), None), None
    return next(iter(keys), None), next(iter(of_depth), None)


def _times(
    key: str | None, arrays: Mapping[str, StoredArray], rows: range, metadata: Metadata, options: ReadOptions
) -> tuple[Times | None, list[str]]:
    if key is None:
        return None, []
    stamps = arrays[key].read(slice(rows.start, rows.stop)).ravel()
    label = " ".join([key, *(str(metadata.value(join(key, name))) for name in ("unit", "units"))])
    try:
        times_ns, warnings = ascending_times(stamps, unit_named(label))
        if times_ns is not None or not options.time_key or len(stamps) < 2:
            return times_ns, warnings
        raise RecordingError(f"{key} does not step like times in s, ms, us or ns. Give the rate with --fps.")
    except RecordingError:
        if not (options.fps or metadata.fps()):
            raise
    return None, []
