"""Frames and values over frames, as the properties of a node."""

from collections.abc import Callable, Sequence

from affkg.kg.database.graph import Row

FrameTime = Callable[[int], float]
"""Gives a frame's time in seconds."""


def flattened(rows: Sequence[Sequence[float]], values: str, frames: str = "frames") -> Row:
    """Return `[frame, ...]` rows as two lists with these names, since no property is a list of lists."""
    rows = sorted(rows, key=lambda row: row[0])
    return {frames: [row[0] for row in rows], values: [value for row in rows for value in row[1:]]}


def time_span(start: int, stop: int, seconds: FrameTime) -> Row:
    """Return the first and the last frame of a half-open range, and their times."""
    return {
        "start_frame": start,
        "end_frame": stop - 1,
        "start_s": seconds(start),
        "end_s": seconds(stop - 1),
    }
