"""One feature's images in one episode, whether they are in a video or in a Parquet column."""

from collections.abc import Buffer, Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from affkg.errors import RecordingError
from affkg.ingest.recordings.arrays.image_rows import color_of, depth_of, image_shape
from affkg.ingest.recordings.lerobot.depth_video import depth_decoder
from affkg.ingest.recordings.lerobot.parquet import column_reader
from affkg.ingest.recordings.source import Color, Depth, Times
from affkg.ingest.recordings.video_track import index_video

_SPAN_MARGIN_S = 0.002
"""An episode's ends in a video are sums of floats. This is more than their error, and less than a frame."""
_NEAREST_PERIODS = 0.4
"""A frame further than this from a row's time is another row's."""


class VideoStream:
    """A feature stored as a video."""

    def __init__(self, path: Path, span_s: tuple[float, float] | None, times_ns: Times) -> None:
        """`span_s` is the episode's stretch of a shared video, and `times_ns` count from its start."""
        early = span_s and (span_s[0] - _SPAN_MARGIN_S, span_s[1] - _SPAN_MARGIN_S)
        self._track = track = index_video(path, early)
        self._frames = np.arange(len(times_ns))
        if len(track) != len(times_ns):
            shown = track.times_ns - (round(span_s[0] * 1e9) if span_s else 0)
            self._frames = np.searchsorted(shown[:-1] + np.diff(shown) // 2, times_ns)
            period = np.median(np.diff(shown)) if len(shown) > 1 else 1
            self._frames[np.abs(shown[self._frames] - times_ns) > _NEAREST_PERIODS * period] = -1

    @contextmanager
    def colors(self) -> Iterator[Callable[[int, int], Color]]:
        """Give a function from a row's index in the episode, and a largest shrink, to RGB."""
        with self._track.colors() as color_at:
            yield lambda index, shrink: color_at(self._frame(index), shrink)

    @contextmanager
    def depths(self, key: str, info: dict[str, Any], unit: float | None) -> Iterator[Callable[[int], Depth]]:
        """Give a function from a row's index in the episode to its depth."""
        decode = depth_decoder(key, info, self._track.pixel_format, unit)
        with self._track.frames() as frame_at:
            yield lambda index: decode(frame_at(self._frame(index)))

    def stored_bytes(self) -> Iterator[Buffer]:
        """Yield the episode's frames still encoded."""
        return self._track.stored_bytes()

    def _frame(self, index: int) -> int:
        if self._frames[index] < 0:
            raise RecordingError(f"{self._track.path.name} has no frame for row {index}. Copy it again.")
        return int(self._frames[index])


class ColumnStream:
    """A feature stored as image files or nested lists in a Parquet file. Its methods are `VideoStream`'s."""

    def __init__(self, path: Path, key: str, rows: Times) -> None:
        self._path, self._key, self._rows = path, key, rows

    @contextmanager
    def colors(self) -> Iterator[Callable[[int, int], Color]]:
        with self._cells() as cell_at:
            yield lambda index, shrink: color_of(cell_at(index), shrink)

    @contextmanager
    def depths(self, key: str, info: dict[str, Any], unit: float | None) -> Iterator[Callable[[int], Depth]]:
        with self._cells() as cell_at:
            yield lambda index: depth_of(cell_at(index), unit)

    def stored_bytes(self) -> Iterator[Buffer]:
        with self._cells() as cell_at:
            for index in range(len(self._rows)):
                with suppress(RecordingError):
                    yield bytes(cell_at(index))

    @contextmanager
    def _cells(self) -> Iterator[Callable[[int], Any]]:
        with column_reader(self._path, self._key) as cell_at:

            def image_at(index: int) -> Any:
                cell = cell_at(int(self._rows[index]))
                is_array = (
                    isinstance(cell, np.ndarray) and cell.dtype.kind in "uif" and image_shape(cell.shape)
                )
                if not (is_array or isinstance(cell, bytes)):
                    raise RecordingError(f"{self._key} holds no image in row {index}. Give an image feature.")
                return cell

            yield image_at
