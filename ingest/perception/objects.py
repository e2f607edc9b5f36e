"""The tracks of a recording's objects, and their label images."""

from dataclasses import dataclass, field

import numpy as np

from affkg.ingest.geometry.arrays import Array
from affkg.ingest.masks import EntityInfo
from affkg.ingest.perception.observations import Observation
from affkg.ingest.perception.track_motion import TrackPixels
from affkg.ingest.perception.tracker import NO_PIXELS, TrackState, follow

LIMB = 2**16 - 1
"""The label of the pieces of arms that the body-part network missed."""


@dataclass(eq=False)
class ObjectTrack:
    """One thing that SAM follows. Several tracks may have one identity, and a limb has none."""

    identity: EntityInfo | None = None
    label: int = 0
    """0 until it is verified; `LIMB` for a piece of an arm."""
    state: TrackState | None = None
    """As of the latest keyframe."""
    pixels: TrackPixels = field(default_factory=list)
    """Its flat indices in each keyframe of the window."""

    def follow_forward(self, keyframes: list[Observation]) -> None:
        """Add its pixels in some further keyframes. With no state it has none."""
        if self.state is None:
            self.pixels += [NO_PIXELS] * len(keyframes)
            return
        for state, pixels in follow(self.state, keyframes):
            self.state = state
            self.pixels.append(pixels)

    def follow_backward(self, state: TrackState, keyframes: list[Observation]) -> None:
        """Start with its pixels in the keyframes before the one that a state is of."""
        self.pixels = [pixels for _, pixels in follow(state, keyframes[::-1])][::-1]


def label_image(tracks: list[ObjectTrack], key: int, shape: tuple[int, ...]) -> Array:
    """Return the labels of keyframe `key`. A shared pixel goes to an object, and then to the smaller mask."""
    labels = np.zeros(shape, np.uint16)
    for track in sorted(tracks, key=lambda track: (track.label != LIMB, -len(track.pixels[key]))):
        labels.flat[track.pixels[key]] = track.label
    return labels
