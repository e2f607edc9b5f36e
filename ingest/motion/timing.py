"""Durations and windows over the samples of a recording, by their own timestamps.

A *sample* is an analysed frame, a *run* is a slice of samples, and a mask has one flag for each sample.
"""

import numpy as np

from affkg.ingest.geometry.arrays import Floats, Mask
from affkg.ingest.runs import runs
from affkg.ingest.timeline import Timeline

MIN_STEP_S = 1e-3
"""Two frames with one timestamp count as this far apart, which keeps speeds finite."""


class TimeAxis:
    """The times of the samples. Nothing was observed in a pause, so no duration or window includes one."""

    def __init__(self, timeline: Timeline) -> None:
        self.seconds: Floats = timeline.seconds
        self.segments = timeline.segments
        """(samples,) the number of pauses before each."""
        self.steps_s: Floats = np.maximum(np.diff(self.seconds), MIN_STEP_S)
        """(samples - 1,) from each sample to the next."""
        recorded_s = np.diff(timeline.clock.running_s[timeline.indices])
        self._paused_s = np.r_[0, np.cumsum((self.steps_s - recorded_s) * (np.diff(self.segments) > 0))]
        usual_s = max(np.median(recorded_s), MIN_STEP_S) if len(recorded_s) else MIN_STEP_S
        # Whole numbers, so that a clock's jitter tips no share over a threshold.
        self._weights = np.rint(np.r_[usual_s, recorded_s] / usual_s).clip(1)

    def __len__(self) -> int:
        return len(self.seconds)

    def with_origin(self, run: slice) -> slice:
        """Return a run of movement with the sample that it starts from, unless a pause lies between."""
        return slice(max(run.start - 1, self._segment(run.start).start), run.stop)

    def duration_s(self, run: slice) -> float:
        """Return the recorded time that a run takes, from the sample before it."""
        first, last = self.with_origin(run).start, run.stop - 1
        return float(
            self.seconds[last] - self.seconds[first] - (self._paused_s[last] - self._paused_s[first])
        )

    def share(self, mask: Mask, run: slice) -> float:
        """Return the share of a run's time in which a mask is set. A sample stands for those dropped."""
        return float(self._weights[run][mask[run]].sum() / self._weights[run].sum())

    def window(self, run: slice | int, before_s: float, after_s: float) -> slice:
        """Return a run, or one sample, with the samples in so many seconds before and after it.

        A side that is asked for gets one sample at least, but none from beyond a pause.
        """
        start, stop = (run.start, run.stop) if isinstance(run, slice) else (run, run + 1)
        first = int(self.seconds.searchsorted(self.seconds[start] - before_s))
        end = int(self.seconds.searchsorted(self.seconds[stop - 1] + after_s, "right"))
        return slice(
            max(min(first, start - (before_s > 0)), self._segment(start).start),
            min(max(end, stop + (after_s > 0)), self._segment(stop - 1).stop),
        )

    def runs_with(self, mask: Mask, wanted: Mask, min_share: float = 0) -> Mask:
        """Return the runs of a mask in which `wanted` is set for more than a share of the time."""
        kept = np.zeros_like(mask)
        for run in runs(mask):
            kept[run] = self.share(wanted, run) > min_share
        return kept

    def _segment(self, sample: int) -> slice:
        """Return the samples between the pauses on either side of one."""
        segment = self.segments[sample]
        return slice(*self.segments.searchsorted([segment, segment + 1]).tolist())


def fill_gaps(mask: Mask, seconds: Floats, max_gap_s: float) -> Mask:
    """Return the mask with each gap set whose two neighbours are no more than `max_gap_s` apart."""
    filled = mask.copy()
    for gap in runs(~mask):
        if gap.start and gap.stop < len(mask) and seconds[gap.stop] - seconds[gap.start - 1] <= max_gap_s:
            filled[gap] = True
    return filled
