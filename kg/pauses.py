"""Which episodes are close in time, by the frames' own timestamps.

A `start` is an episode's first frame, and a `stop` is the frame just past its last.
"""

from bisect import bisect_left, bisect_right
from itertools import pairwise
from statistics import median

from affkg.activity import Video


class PauseLimit:
    """The longest pause between two episodes of one interaction, to the nearest frame."""

    def __init__(self, video: Video, seconds: float) -> None:
        self._frames = round(seconds * video.fps)
        self._times = video.times or []
        steps = [later - earlier for earlier, later in pairwise(self._times)]
        self._period_s = median(steps) if steps else 1 / video.fps
        self._limit_s = seconds + self._period_s / 2

    def latest_start(self, stop: int) -> int:
        """Return the last frame at which an episode may start and be close to one that has this `stop`."""
        if not self._times:
            return stop + self._frames
        reach_s = (self._times[stop - 1] + self._period_s if stop else self._times[0]) + self._limit_s
        past_the_end = reach_s >= self._times[-1] + self._period_s
        return len(self._times) if past_the_end else bisect_right(self._times, reach_s) - 1

    def earliest_stop(self, start: int) -> int:
        """Return the first `stop` at which an episode is close to one that starts at this frame."""
        if not self._times:
            return start - self._frames
        reach_s = self._times[start] - self._limit_s
        return 0 if reach_s <= self._times[0] else bisect_left(self._times, reach_s - self._period_s) + 1

    def joins(self, stop: int, start: int) -> bool:
        """Tell whether `start` comes before `stop`, or within the limit after it."""
        return start <= self.latest_start(stop)
