"""A recording that is gathered in memory, a pair at a time."""

from collections import deque
from typing import Any

from affkg.errors import RecordingError
from affkg.ingest.read_options import ReadOptions
from affkg.ingest.recordings.playback import Playback
from affkg.ingest.recordings.receiver import PairReceiver, TimedPair

_DEFAULTS = ReadOptions()


class Frames(PairReceiver):
    """Colour-depth pairs in memory. One thread may add pairs while another ingests those that are there.

    Args:
        intrinsics: Of the colour camera: `(fx, fy, cx, cy)`, a 3x3 matrix, a calibration file's path, or a
            ROS `CameraInfo`.
        name: The video's name.
        fps: Pairs a second, for pairs that come with no time.
        last_s: Keep only so many seconds before the newest pair. By default all are kept.
    """

    def __init__(
        self, intrinsics: Any, name: str = "frames", *, fps: float | None = None, last_s: float | None = None
    ) -> None:
        super().__init__(intrinsics, name, fps)
        if last_s is not None and not last_s > 0:
            raise RecordingError(f"last_s cannot be {last_s}. Give a number of seconds above 0.")
        self._last_s = last_s
        self._pairs = deque[TimedPair]()

    def __len__(self) -> int:
        return len(self._pairs)

    def clear(self) -> None:
        """Drop every pair, to begin the next recording."""
        with self._adding:
            self._pairs.clear()
            self._last = None

    def recording(self, options: ReadOptions = _DEFAULTS) -> Playback:
        """Return the pairs that are here now as a recording, which later changes leave alone."""
        with self._adding:
            pairs = list(self._pairs)
        if not pairs:
            raise RecordingError(f"{self.name} has no frames yet. Add some first.")
        return Playback(self.name, self.source(pairs), options)

    def _keep(self, pair: TimedPair) -> None:
        self._pairs.append(pair)
        while self._last_s and pair.time_ns - self._pairs[0].time_ns > self._last_s * 1e9:
            self._pairs.popleft()
