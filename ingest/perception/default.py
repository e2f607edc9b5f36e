"""The default perception: learned hands, and objects that SAM outlines and tracks."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from affkg.ingest.frames import Frame
from affkg.ingest.masks import MaskedFrame
from affkg.ingest.networks import Networks
from affkg.ingest.perception.lifting import SceneBuilder
from affkg.ingest.perception.objects import LIMB, ObjectTrack, label_image
from affkg.ingest.perception.observer import Observer
from affkg.ingest.perception.prompts import follow_boxes
from affkg.ingest.perception.search import ObjectSearch
from affkg.ingest.perception.supplied.tracks import SuppliedTrack
from affkg.ingest.recordings import Playback
from affkg.ingest.scene import Scene


def perceive(
    recording: Playback,
    frames: Iterable[Frame],
    networks: Networks,
    given: Sequence[SuppliedTrack] = (),
    search: bool = True,
) -> Iterator[Scene]:
    """Yield a scene for each frame of a recording, a window at a time. Frames have the detail size.

    The `given` tracks become entities. With `search`, affkg looks for objects too.
    """
    observer = Observer(recording, networks)
    builder = SceneBuilder(observer)
    tracks = [ObjectTrack(supplied.identity, label) for label, supplied in enumerate(given, 1)]
    for window in observer.windows(frames, prompted_frames(given)):
        keyframes = [observation for _, observation in window if observation.warp is None]
        for track in tracks:
            track.pixels = []
        for track, supplied in zip(tracks, given, strict=False):
            follow_boxes(track, supplied, keyframes, observer, recording)
        for track in tracks[len(given) :]:
            track.follow_forward(keyframes)
        if search:
            ObjectSearch(tracks, keyframes, observer.room.surfaces).run()
        identities = {track.label: track.identity for track in tracks if track.identity}
        key_labels = (label_image(tracks, key, keyframe.shape) for key, keyframe in enumerate(keyframes))
        for view, observation in window:
            if observation.warp is None:
                labels = last_key_labels = next(key_labels)
            else:
                labels = observation.warp(last_key_labels)
            limbs = labels == LIMB
            masked = MaskedFrame(view.frame, np.rot90(labels * ~limbs, -observer.turns), identities)
            yield builder.scene(view, observation, masked, limbs)
        keyframes.clear()
        tracks[:] = [track for track in tracks if track.identity or len(track.pixels[-1])]


def prompted_frames(given: Sequence[SuppliedTrack]) -> set[int]:
    """Return the frames that must be analysed: each sparse track's, and each other track's first."""
    return {int(frame) for track in given for frame in track.frames[: None if track.is_sparse else 1]}
