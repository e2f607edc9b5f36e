"""A recording that gains frames while it is analysed."""

import secrets
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import replace

import cv2
import numpy as np

from affkg.ingest.geometry.arrays import Array
from affkg.ingest.read_options import ReadOptions
from affkg.ingest.recordings import Playback
from affkg.ingest.recordings.receiver import TimedPair
from affkg.ingest.recordings.source import Color, Depth, Source
from affkg.ingest.recordings.timing import Clock, usual_rate
from affkg.ingest.sampling import ANALYSIS_RATE_HZ


class LiveRecording(Playback):
    """The current part of a stream. Its frames count from 0, and its times from the stream's first pair.

    It begins with the first pairs, which get a recording's checks. Only the latest pairs are kept whole: of
    the others it keeps the colour as JPEG, for the objects' pictures.
    """

    def __init__(
        self, name: str, pairs: Sequence[TimedPair], source_of: Callable[[Sequence[TimedPair]], Source]
    ) -> None:
        self._origin_ns, self._latest = pairs[0].time_ns, list(pairs)
        self._earlier: list[Array] = []
        self._stamps_ns = [pair.time_ns for pair in pairs]
        source = replace(source_of(pairs), open=lambda: nullcontext(self._fetch), fps=ANALYSIS_RATE_HZ)
        super().__init__(name, source, ReadOptions())
        self.digest = secrets.token_hex(16)  # Two streams may begin alike, and the rest is yet to come.
        self._update_clock()

    @property
    def latest(self) -> range:
        """The indices of the pairs that were added last."""
        return range(len(self._earlier), self.frame_count)

    def extend(self, pairs: Sequence[TimedPair], *, new_part: bool = False) -> None:
        """Add later pairs. With `new_part`, they replace all before them."""
        if new_part:
            self._earlier, self._stamps_ns = [], []
        else:
            self._earlier += [cv2.imencode(".jpg", pair.color[..., ::-1])[1] for pair in self._latest]
        self._latest = list(pairs)
        self._stamps_ns += [pair.time_ns for pair in pairs]
        self._update_clock()

    def _update_clock(self) -> None:
        times_ns = np.array(self._stamps_ns, np.int64) - self._origin_ns
        self.frame_count, self.selection = len(times_ns), range(len(times_ns))
        self.clock = Clock(times_ns, usual_rate(times_ns) if len(times_ns) > 1 else ANALYSIS_RATE_HZ)

    def _fetch(self, index: int, shrink: int) -> tuple[Color, Depth | None]:
        if index >= len(self._earlier):
            return self._latest[index - len(self._earlier)][1:]
        return np.asarray(cv2.imdecode(self._earlier[index], cv2.IMREAD_COLOR_RGB), np.uint8), None
