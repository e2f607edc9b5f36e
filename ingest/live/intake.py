"""The queue between a camera and the analysis, which thins the frames when the analysis falls behind."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from affkg.ingest.geometry.room import WINDOW
from affkg.ingest.recordings.receiver import TimedPair
from affkg.ingest.sampling import ANALYSIS_RATE_HZ
from affkg.ingest.timeline import PAUSE_S

MIN_WINDOW_S = 3.0
"""The least that a window waits for: a new object is judged by how it behaves through one."""
BUDGET_S = 3.5
"""The time that a window may take. A frame waits for two, so this aims at a lag of under 10 s."""
_MIN_STEP_S = 0.79 / ANALYSIS_RATE_HZ
"""Pairs that follow sooner are passed over, as in a recording. It leaves room for jitter at 25 and 30 fps."""
_MAX_STEP_S = 0.75 * PAUSE_S
"""Thinning leaves no longer steps, which could count as pauses, unless that takes too many frames."""
_MAX_UNAFFORDABLE = 5
"""So many frames of a window are analysed whatever they cost. More would keep a backlog from shrinking."""
_CAMERA_PACE = 0.8
"""Pairs that take less than this share of their own time to come are replayed, and their source can wait."""
_COST_DECAY = 0.8
"""The expected cost of a frame falls by no more than this factor a window: a still scene is cheap, but a
hand may come at any time."""


class Window(NamedTuple):
    """The pairs to analyse together."""

    pairs: list[TimedPair]
    dropped: int
    """How many were left out since the last window, because the analysis was behind."""
    in_haste: bool = False
    """Whether they are a camera's, with which the analysis has not always been shown to keep up."""


class _Waiting(NamedTuple):
    pair: TimedPair
    took_s: float
    """How long its source took over it, without the time that it was made to wait."""
    step_s: float
    """Since the pair before, by their own times, and no more than a pause."""


class FrameQueue:
    """One thread puts pairs in, and another takes windows out. `clock` gives the time in seconds."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock, self._changed = clock, threading.Condition()
        self._waiting = deque[_Waiting]()
        self._last_ns: int | None = None
        self._free_since_s = clock()
        """When the source was last let go."""
        self._frame_cost_s, self._dropped = 0.0, 0
        self._is_busy = self._is_flushing = self._is_closed = self._has_fallen_behind = False

    def put(self, pair: TimedPair) -> None:
        """Queue a pair. If the queue is full, a replay waits, and a camera loses its oldest pair."""
        with self._changed:
            step_s = PAUSE_S if self._last_ns is None else (pair.time_ns - self._last_ns) / 1e9
            if step_s < _MIN_STEP_S:
                return
            took_s = self._clock() - self._free_since_s
            if len(self._waiting) >= WINDOW and self._is_camera():
                self._waiting.popleft()
                self._dropped += 1
            self._changed.wait_for(lambda: len(self._waiting) < WINDOW or self._is_closed)
            is_resumed = step_s >= PAUSE_S  # The time before it says nothing of the source's pace.
            self._waiting.append(_Waiting(pair, *((0, 0) if is_resumed else (min(took_s, PAUSE_S), step_s))))
            self._last_ns, self._free_since_s = pair.time_ns, self._clock()
            self._changed.notify_all()

    def take(self) -> Window | None:
        """Wait for the next window. Return None once the queue is closed."""
        with self._changed:
            while not (self._is_closed or self._is_due()):
                self._changed.wait(_MAX_STEP_S)
            if self._is_closed:
                return None
            pairs = [waiting.pair for waiting in self._waiting]
            kept = self._thinned(pairs) if (is_camera := self._is_camera()) else pairs
            dropped = self._dropped + len(pairs) - len(kept)
            self._has_fallen_behind |= dropped > 0
            window = Window(kept, dropped, is_camera and (self._has_fallen_behind or not self._frame_cost_s))
            self._waiting.clear()
            self._dropped, self._is_busy = 0, True
            self._changed.notify_all()
            return window

    def done(self, window: Window, seconds: float) -> None:
        """Note that the window that was taken is analysed and stored, and how long that took."""
        with self._changed:
            self._frame_cost_s = max(seconds / len(window.pairs), _COST_DECAY * self._frame_cost_s)
            self._is_busy = False
            self._changed.notify_all()

    def flush(self) -> None:
        """Wait until all that was put in is done, or the queue is closed."""
        with self._changed:
            self._is_flushing = True
            self._changed.notify_all()
            self._changed.wait_for(lambda: self._is_closed or not (self._waiting or self._is_busy))
            self._is_flushing, self._free_since_s = False, self._clock()

    def close(self) -> None:
        """Release all who wait, and drop what is queued."""
        with self._changed:
            self._is_closed = True
            self._waiting.clear()
            self._changed.notify_all()

    def _duration_s(self) -> float:
        return sum(waiting.step_s for waiting in self._waiting)

    def _is_camera(self) -> bool:
        """Say whether the queued pairs came no faster than they were taken."""
        return sum(waiting.took_s for waiting in self._waiting) >= _CAMERA_PACE * self._duration_s()

    def _is_due(self) -> bool:
        """Say whether a window is complete. A replay fills one as a recording does, unless it stalls."""
        if not self._waiting:
            return False
        has_stalled = self._clock() - self._free_since_s > MIN_WINDOW_S
        is_long_enough = self._duration_s() >= MIN_WINDOW_S and self._is_camera()
        return self._is_flushing or has_stalled or is_long_enough or len(self._waiting) >= WINDOW

    def _thinned(self, pairs: list[TimedPair]) -> list[TimedPair]:
        """Return as many pairs as the budget affords, evenly spread, with the last."""
        affordable = int(BUDGET_S / self._frame_cost_s) if self._frame_cost_s else len(pairs)
        least = min(math.ceil(self._duration_s() / _MAX_STEP_S), _MAX_UNAFFORDABLE)
        count = min(len(pairs), max(affordable, least, 1))
        return [pairs[place] for place in np.arange(1, count + 1) * len(pairs) // count - 1]
