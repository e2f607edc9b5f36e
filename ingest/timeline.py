"""When each frame of a recording was taken, where the recording pauses, and which frames were analysed."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from affkg.activity import Video

PAUSE_S = 1.0
"""A longer time between two frames is a pause: a hand can take a thing and put it down unseen."""
PAUSE_INTERVALS = 3
"""A pause is also longer than this many usual intervals, so that a time lapse is not all pauses."""
TIME_TOLERANCE_S = 1e-6
"""Times that differ by less are equal. Even times differ by a nanosecond, as they are rounded."""

Seconds = NDArray[np.float64]
Indices = NDArray[np.int64]


class FrameClock:
    """The times of all frames of a recording. Each array has one row for each frame."""

    def __init__(self, times_ns: ArrayLike) -> None:
        self.seconds: Seconds = np.asarray(times_ns) / 1e9
        """Since the first frame."""
        steps = np.diff(self.seconds)
        self.interval_s = float(np.median(steps[steps > 0])) if steps.any() else PAUSE_S
        """The usual time between two frames."""
        is_pause = steps > max(PAUSE_S, PAUSE_INTERVALS * self.interval_s) + TIME_TOLERANCE_S
        self.segments: Indices = np.r_[0, np.cumsum(is_pause)]
        """The number of pauses before the frame. Nothing is interpolated between two segments."""
        steps[is_pause] = self.interval_s
        self._running_s: Seconds = np.cumsum(np.r_[self.seconds[:1], steps, self.interval_s])

    @classmethod
    def of_video(cls, video: Video, frames: int) -> FrameClock:
        """Return the clock of the first `frames` frames of an activity's video."""
        return cls(np.rint([video.seconds(frame) * 1e9 for frame in range(frames)]))

    @property
    def running_s(self) -> Seconds:
        """Seconds since the first frame, with the pauses left out."""
        return self._running_s[:-1]

    def duration_s(self, first: int, last: int) -> float:
        """Return the seconds that the frames `first` to `last` show: each until the next, without pauses."""
        return round(float(self._running_s[last + 1] - self._running_s[first]), 6)


@dataclass(frozen=True)
class Timeline:
    """The analysed frames, or *samples*. Each stands for the frames that are nearest to it in time."""

    indices: Indices
    """(samples,) ascending frame indices."""
    clock: FrameClock

    @cached_property
    def seconds(self) -> Seconds:
        """(samples,) since the recording's first frame."""
        return self.clock.seconds[self.indices]

    @cached_property
    def segments(self) -> Indices:
        """(samples,) the number of pauses before each."""
        return self.clock.segments[self.indices]

    def at(self, samples: NDArray[np.intp]) -> Timeline:
        """Return the timeline of some of the samples."""
        return Timeline(self.indices[samples], self.clock)

    def spans(self) -> tuple[Indices, Indices]:
        """Return the first and the last frame that each sample stands for. A pause divides two samples."""
        halfway = (self.seconds[:-1] + self.seconds[1:]) / 2 + TIME_TOLERANCE_S
        lasts = np.where(
            np.diff(self.segments) > 0,
            self.clock.segments.searchsorted(self.segments[:-1], "right"),
            self.clock.seconds.searchsorted(halfway, "right"),
        )
        lasts = np.minimum(lasts, self.indices[1:]) - 1
        return np.r_[self.indices[0], lasts + 1], np.r_[lasts, self.indices[-1]]
