"""The default perception: learned hands, and objects that SAM outlines and tracks."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from affkg.ingest.frames import Frame
from affkg.ingest.networks import Networks
from affkg.ingest.perception.lifting import Lifter
from affkg.ingest.perception.masks import MaskedFrame
from affkg.ingest.perception.objects import LIMB, ObjectTrack, label_image
from affkg.ingest.perception.observations import Observer
from affkg.ingest.perception.search import Search
from affkg.ingest.perception.supplied.prompts import follow_boxes
from affkg.ingest.perception.supplied.tracks import Track
from affkg.ingest.recordings import Playback
from affkg.ingest.sampling import working_camera
from affkg.ingest.scene import Scene


def perceive(
    recording: Playback,
    frames: Iterable[Frame],
    networks: Networks,
    given: Sequence[Track] = (),
    search: bool = True,
) -> Iterator[Scene]:
    """Yield a scene for each frame of a recording, a window at a time. Frames have the detail size.

    The `given` tracks become entities. With `search`, affkg looks for objects too.
    """
    observer = Observer(working_camera(recording.camera), networks, recording.up)
    lifter, tracks = (
        Lifter(observer),
        [ObjectTrack(own.identity, label) for label, own in enumerate(given, 1)],
    )
    for window in observer.windows(frames, prompted_frames(given)):
        keyframes = [seen for _, seen in window if seen.warp is None]
        for track in tracks:
            track.pixels = []
        for track, own in zip(tracks, given, strict=False):
            follow_boxes(track, own, keyframes, observer, recording)
        for track in tracks[len(given) :]:
            track.follow_on(keyframes)
        if search:
            Search(tracks, keyframes, observer.room.surfaces).run()
        identities = {track.label: track.identity for track in tracks if track.identity}
        keys = (label_image(tracks, place, seen.parts.shape) for place, seen in enumerate(keyframes))
        for view, seen in window:
            if seen.warp is None:
                labels = key = next(keys)
            else:
                labels = seen.warp(key)
            limbs = labels == LIMB
            masked = MaskedFrame(view.frame, np.rot90(labels * ~limbs, -observer.turns), identities)
            yield lifter.scene(view, seen, masked, limbs)
        keyframes.clear()
        tracks[:] = [track for track in tracks if track.identity or len(track.pixels[-1])]


def prompted_frames(given: Sequence[Track]) -> set[int]:
    """Return the frames that must be analysed: each sparse track's, and each other track's first."""
    return {int(frame) for own in given for frame in (own.frames if own.is_sparse else own.frames[:1])}
