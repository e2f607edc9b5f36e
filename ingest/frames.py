"""What a recording hands to perception."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Skeleton = Mapping[str, tuple[float, float, float]]
"""Joints by name, in metres in the colour camera's optical frame. A joint that is not seen is left out."""


@dataclass(frozen=True)
class Camera:
    """A pinhole camera. x points right, y down and z ahead; pixel centres lie at whole numbers."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float

    def resized(self, width: int, height: int) -> Camera:
        """Return the camera of the same view at another image size."""
        across, down = width / self.width, height / self.height
        cx, cy = (self.cx + 0.5) * across - 0.5, (self.cy + 0.5) * down - 0.5
        return Camera(width, height, self.fx * across, self.fy * down, cx, cy)

    def turned(self, turns: int) -> Camera:
        """Return the camera of the picture that `np.rot90` makes with so many quarter turns."""
        once = Camera(self.height, self.width, self.fy, self.fx, self.cy, self.width - 1 - self.cx)
        return once.turned(turns - 1) if turns % 4 else self


@dataclass(frozen=True)
class Frame:
    """One colour-depth pair."""

    index: int
    """Its place in the whole recording, from 0."""
    time_ns: int
    """Since the first pair of the whole recording. 0, as an unset stamp, if that has no times and no rate."""
    color: NDArray[np.uint8]
    """(height, width, 3), RGB."""
    depth: NDArray[np.float32]
    """(height, width), metres along z, aligned to `color`; 0 where there is no reading."""
    skeletons: Mapping[int, Skeleton] = field(default_factory=dict)
    """The people that the recording itself tracks, by a number that lasts."""
    pose: NDArray[np.float64] | None = None
    """The camera's pose, if the recording has it: `p_world = pose @ p_optical`, 4x4, in metres."""


class Recording(Protocol):
    """A stream of frames that can be played any number of times."""

    @property
    def name(self) -> str:
        """What the video is called."""

    @property
    def digest(self) -> str:
        """A digest of the whole content, which renaming, copying and cutting leave the same."""

    @property
    def camera(self) -> Camera:
        """The colour camera, at the original size."""

    @property
    def fps(self) -> float:
        """The usual number of pairs a second. It gives no frame's time: use `times_ns`."""

    @property
    def times_ns(self) -> NDArray[np.int64]:
        """When each pair of the whole recording was taken, since the first. Ascending."""

    @property
    def frame_count(self) -> int:
        """Pairs in the whole recording."""

    @property
    def selection(self) -> range:
        """The indices that the user's cut keeps."""

    @property
    def has_depth(self) -> bool:
        """False only where depth was declared optional and there is none: it is then all 0."""

    @property
    def has_skeletons(self) -> bool:
        """Whether the recording itself tracks people."""

    @property
    def up(self) -> tuple[float, float, float] | None:
        """The unit vector against gravity in the colour camera's optical frame, at the selection's start.

        None if the recording does not say, or what it says is implausible.
        """

    def frames(
        self, indices: range | list[int] | None = None, camera: Camera | None = None
    ) -> Iterator[Frame]:
        """Yield the pairs at ascending `indices` (default: the selection), decoding no others.

        `camera` is `self.camera.resized(...)`: images then come at that size, by the cheapest way.
        """
