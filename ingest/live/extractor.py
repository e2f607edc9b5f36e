"""The pipeline, a window at a time."""

from collections.abc import Callable, Sequence

from affkg.activity import MOST_DOUBTS, Activity
from affkg.ingest.live.containment import carry_containment
from affkg.ingest.live.intake import Window
from affkg.ingest.live.recording import LiveRecording
from affkg.ingest.metadata import video_of
from affkg.ingest.networks import Networks
from affkg.ingest.options import ExtractOptions
from affkg.ingest.perception.default import DefaultPerception
from affkg.ingest.pipeline import gather, scene_consumers
from affkg.ingest.recordings.receiver import TimedPair
from affkg.ingest.recordings.source import Source
from affkg.ingest.sampling import detail_camera
from affkg.ingest.unit_check import check_depth_unit

PART_S = 60.0
"""A part ends at the first quiet moment after this long, so that memory and each update stay small."""
MAX_PART_S = 180.0
"""It ends after this long even if a hand never lets go."""
_QUIET_S = 2.0
"""A moment is quiet if nothing has been touched or has moved for this long."""
_STATES = "DiSR"


class LiveExtractor:
    """Turns a stream's windows into the activity of its current part, decided anew with each window.

    One tracker runs through all parts, so an entity keeps its id. It is made with the first window's pairs.
    """

    def __init__(
        self,
        name: str,
        first: Window,
        source_of: Callable[[Sequence[TimedPair]], Source],
        options: ExtractOptions,
        networks: Networks,
    ) -> None:
        self._recording = LiveRecording(name, first.pairs, source_of)
        self._recording.require_aligned()
        check_depth_unit(self._recording, networks)
        self._options, self._networks = options, networks
        self._perception = DefaultPerception(self._recording, networks)
        self._consumers = scene_consumers(self._recording, options, networks)
        self._previous: Activity | None = None
        self._dropped = first.dropped
        self.activity = self._analyse(first)
        """The current part, as far as it has come."""

    def extend(self, window: Window) -> bool:
        """Analyse a later window. Return whether it began a new part."""
        new_part = self._is_part_over()
        self._recording.extend(window.pairs, new_part=new_part)
        if new_part:
            self._previous, self._dropped = self.activity, 0
            self._consumers = scene_consumers(self._recording, self._options, self._networks, self._consumers)
        self._dropped += window.dropped
        self.activity = self._analyse(window)
        return new_part

    def _analyse(self, window: Window) -> Activity:
        recording = self._recording
        for scene in self._perception.scenes(
            recording.frames(recording.latest, detail_camera(recording.camera)), in_haste=window.in_haste
        ):
            for consumer in self._consumers:
                consumer.add(scene)
        video = video_of(recording)
        cut = {"start": video.seconds(0)} if self._previous else {}
        activity = gather(video.model_copy(update={"settings": cut, "sample_digest": None}), self._consumers)
        if self._dropped:
            doubts = [thinning_note(self._dropped, video.frames), *(activity.doubts or [])]
            activity = activity.model_copy(update={"doubts": doubts[:MOST_DOUBTS]})
        return carry_containment(self._previous, activity) if self._previous else activity

    def _is_part_over(self) -> bool:
        video = self.activity.video
        start_s, end_s = video.seconds(0), video.seconds(video.frames - 1)
        events = [episode.end_frame for episode in self.activity.episodes if episode.calculus != _STATES]
        is_quiet = end_s - video.seconds(max(events, default=0)) >= _QUIET_S
        return end_s - start_s >= MAX_PART_S or (is_quiet and end_s - start_s >= PART_S)


def thinning_note(dropped: int, analysed: int) -> str:
    """Return the sentence that says how many frames were left out."""
    return (
        f"The analysis fell behind the camera and left out {dropped} of {dropped + analysed} frames, "
        "so it may have missed what was brief."
    )
