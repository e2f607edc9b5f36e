"""The default perception: learned hands, and objects that SAM outlines and tracks."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from affkg.ingest.frames import Frame
from affkg.ingest.geometry.arrays import Floats
from affkg.ingest.masks import MaskedFrame
from affkg.ingest.networks import Networks
from affkg.ingest.networks.body_parts import PATCHES
from affkg.ingest.perception.lifting import SceneBuilder
from affkg.ingest.perception.objects import LIMB, ObjectTrack, label_image
from affkg.ingest.perception.observations import Observation
from affkg.ingest.perception.observer import Observer
from affkg.ingest.perception.prompts import follow_boxes
from affkg.ingest.perception.search import ObjectSearch
from affkg.ingest.perception.supplied.tracks import SuppliedTrack
from affkg.ingest.recordings import Playback
from affkg.ingest.scene import Scene

_FULL_SEARCH_S = 10.0
"""All that stands is searched again from one viewpoint after this long, which a whole window outlasts."""
_MAX_LOST_TRACKS = 32
"""So many objects that are out of sight are known again when they return. Each keeps some megabytes."""


class DefaultPerception:
    """Turns a recording's frames into scenes. The `given` tracks become entities; `search` finds others."""

    def __init__(
        self,
        recording: Playback,
        networks: Networks,
        given: Sequence[SuppliedTrack] = (),
        search: bool = True,
    ) -> None:
        self._recording, self._given, self._search = recording, given, search
        self._observer = Observer(recording, networks)
        self._builder = SceneBuilder(self._observer)
        self._tracks = [ObjectTrack(supplied.identity, label) for label, supplied in enumerate(given, 1)]
        self._viewpoints: list[Floats] = []
        """The camera poses from which all has been searched since `_viewpoints_since_s`."""
        self._viewpoints_since_s = 0.0

    def scenes(self, frames: Iterable[Frame], *, in_haste: bool = False) -> Iterator[Scene]:
        """Yield a scene for each frame, a window at a time. A later call goes on with the same entities.

        Frames have the detail size. `in_haste`, hands are found on half the pixels, a viewpoint is
        searched only once, and after that only what looks like a thing.
        """
        self._observer.patches = PATCHES // 2 if in_haste else PATCHES
        for window in self._observer.windows(frames, prompted_frames(self._given)):
            keyframes = [observation for _, observation in window if observation.warp is None]
            self._track(keyframes, in_haste)
            identities = {track.label: track.identity for track in self._tracks if track.identity}
            key_labels = (label_image(self._tracks, key, one.shape) for key, one in enumerate(keyframes))
            for view, observation in window:
                if observation.warp is None:
                    labels = last_key_labels = next(key_labels)
                else:
                    labels = observation.warp(last_key_labels)
                limbs = labels == LIMB
                masked = MaskedFrame(view.frame, np.rot90(labels * ~limbs, -self._observer.turns), identities)
                yield self._builder.scene(view, observation, masked, limbs)
            keyframes.clear()
            self._forget()

    def _track(self, keyframes: list[Observation], in_haste: bool) -> None:
        """Give each track its pixels in a window's keyframes, and add those of new objects."""
        for track in self._tracks:
            track.pixels = []
        for track, supplied in zip(self._tracks, self._given, strict=False):
            follow_boxes(track, supplied, keyframes, self._observer, self._recording)
        for track in self._tracks[len(self._given) :]:
            track.follow_forward(keyframes)
        if self._search:
            if keyframes[0].running_s - self._viewpoints_since_s >= _FULL_SEARCH_S and not in_haste:
                self._viewpoints, self._viewpoints_since_s = [], keyframes[0].running_s
            ObjectSearch(self._tracks, keyframes, self._observer.room.surfaces).run(
                self._viewpoints, in_haste
            )

    def _forget(self) -> None:
        """Drop the limbs that are gone, and the looks of the objects that have been lost the longest."""
        self._tracks = [track for track in self._tracks if track.identity or len(track.pixels[-1])]
        lost_at_s = {
            track: track.state.lost_at_s
            for track in self._tracks[len(self._given) :]
            if track.state and track.state.lost_at_s is not None
        }
        for track in sorted(lost_at_s, key=lost_at_s.__getitem__)[:-_MAX_LOST_TRACKS]:
            track.state = None


def perceive(
    recording: Playback,
    frames: Iterable[Frame],
    networks: Networks,
    given: Sequence[SuppliedTrack] = (),
    search: bool = True,
) -> Iterator[Scene]:
    """Yield the scenes of a whole recording's frames, by `DefaultPerception`."""
    return DefaultPerception(recording, networks, given, search).scenes(frames)


def prompted_frames(given: Sequence[SuppliedTrack]) -> set[int]:
    """Return the frames that must be analysed: each sparse track's, and each other track's first."""
    return {int(frame) for track in given for frame in track.frames[: None if track.is_sparse else 1]}
