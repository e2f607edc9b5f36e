"""The tracks of a recording's objects, and their label images."""

from dataclasses import dataclass, field

import numpy as np

from affkg.ingest.geometry.arrays import Array
from affkg.ingest.perception.masks import Identity
from affkg.ingest.perception.observations import Observation
from affkg.ingest.perception.tracker import TrackState, follow

LIMB = 2**16 - 1
"""The label of the pieces of arms that the body-part network missed."""


@dataclass(eq=False)
class ObjectTrack:
    """One thing that SAM follows. Several tracks may have one identity, and a limb has none."""

    identity: Identity | None = None
    label: int = 0
    state: TrackState | None = None
    """As of the latest keyframe."""
    pixels: list[Array] = field(default_factory=list)
    """Its flat indices in each keyframe of the window."""

    def follow_on(self, keyframes: list[Observation]) -> None:
        """Add its pixels in some further keyframes."""
        for state, pixels in follow(self.state, keyframes) if self.state else ():
            self.state = state
            self.pixels.append(pixels)

    def follow_back(self, state: TrackState, keyframes: list[Observation]) -> None:
        """Start with its pixels in the keyframes before the one that a state is of."""
        self.pixels = [pixels for _, pixels in follow(state, keyframes[::-1])][::-1]


def label_image(tracks: list[ObjectTrack], place: int, shape: tuple[int, ...]) -> Array:
    """Return one keyframe's labels. Of two masks, the smaller takes a pixel, and any object before a limb."""
    labels = np.zeros(shape, np.uint16)
    for track in sorted(tracks, key=lambda own: (own.label != LIMB, -len(own.pixels[place]))):
        labels.flat[track.pixels[place]] = track.label
    return labels
