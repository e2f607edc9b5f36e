"""The contract of a format's reader: what the recording says, and its images as they were stored."""

from collections.abc import Buffer, Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from affkg.errors import RecordingError
from affkg.ingest.frames import Skeleton
from affkg.ingest.read_options import ReadOptions
from affkg.ingest.recordings.gravity import UpDirection
from affkg.ingest.recordings.lens import Floats, Lens

Color = NDArray[np.uint8]
"""(height, width, 3), RGB."""
Times = NDArray[np.int64]
"""(pairs,), nanoseconds."""
Size = tuple[int, int]
"""An image's width and height."""


class Depth(NamedTuple):
    """A depth image in its own camera. Zero, negative and non-finite values are no reading."""

    values: NDArray[Any]
    unit: float | None = None
    """Metres per value, if the recording states it. Otherwise integers are taken for millimetres and floats
    for metres, and that is checked against the picture."""


Fetch = Callable[[int, int], tuple[Color, Depth | None]]
"""Decodes the pair at an index. The colour, RGB, may come shrunk by up to the second argument.

Raises `RecordingError` for a damaged image."""


class RobotFrame(NamedTuple):
    """A frame of the robot's, to which the recording's transforms tie the colour camera."""

    name: str
    is_optical: bool
    """Whether the camera's frame is called optical. Some drivers give a body frame: x ahead and z up."""
    camera_poses: Callable[[NDArray[np.int64]], Floats]
    """Gives the camera's (n, 4, 4) poses in it, in metres, at (n,) indices of pairs."""


class Segment(NamedTuple):
    """A run of frames, both ends included, that a data set's authors labelled."""

    start_frame: int
    end_frame: int
    activity: str
    affordances: Mapping[str, str]
    """By object id."""


@dataclass(frozen=True)
class Annotations:
    """What a data set says beside its images. Frames are the recording's own indices, from 0."""

    boxes: Mapping[str, list[tuple[int, float, float, float, float]]] = field(default_factory=dict)
    """By object id, as an activity's track: `(frame, x0, y0, x1, y1)` inside the colour image."""
    classes: Mapping[str, str] = field(default_factory=dict)
    """By object id: what the object is."""
    segments: list[Segment] = field(default_factory=list)


@dataclass(frozen=True)
class Source:
    """One recording, indexed but not decoded."""

    format: str
    count: int
    open: Callable[[], AbstractContextManager[Fetch]]
    """Each call has file handles of its own, so that several threads can play one recording."""
    times_ns: Times | None = None
    """The ascending capture time of each pair, from any origin."""
    fps: float | None = None
    """The stated rate, for where there are not two times to measure one from."""
    color_lens: Lens | None = None
    depth_lens: Lens | None = None
    """None if depth is already aligned to colour."""
    depth_to_color: Floats = field(default_factory=lambda: np.eye(4))
    """`p_colour = depth_to_color @ p_depth`, in metres."""
    skeletons: Callable[[int], Mapping[int, Skeleton]] | None = None
    annotations: Annotations = field(default_factory=Annotations)
    details: dict[str, str | int] = field(default_factory=dict)
    """What else `affkg inspect` shows, such as the topics taken.

    A reader that heeds `camera`, `color_key`, `depth_key` or `time_key` puts what it chose under that name.
    The option is refused for a recording that has no such detail."""
    warnings: list[str] = field(default_factory=list)
    up: Callable[[int], UpDirection | None] = lambda index: None
    """Reads which way is up at a pair's index. It may raise `RecordingError` for damaged data."""
    started: datetime | None = None
    """When the first pair was taken, in UTC, if the recording says so. A file's own date does not count."""
    task: str | None = None
    """What the demonstrator was asked to do."""
    pose: Callable[[int], Floats | None] = lambda index: None
    """Reads the colour camera's pose at a pair's index: `p_world = pose @ p_optical`, 4x4, in metres."""
    robot_frame: Callable[[str | None, range], RobotFrame | None] | None = None
    """Of a format with transforms: reads the frame of a name, or else the best level one, for some pairs.

    It raises `RecordingError` for a name that it cannot use."""
    frame_slots: NDArray[np.int64] | None = None
    """Each pair's place on the even grid of frames, ascending, so that a rate times dropped frames too."""
    color_files: Sequence[Path] = ()
    """Each pair's colour file, for a folder of images."""
    aligned: bool = False
    """Whether the format itself defines depth as aligned, so that this is not checked against the picture."""
    unit_assumed: bool = False
    """Whether `Depth.unit` is only the layout's convention, which is then checked against the picture."""
    stored_bytes: Callable[[], Iterable[Buffer]] | None = None
    """Reads the chosen camera's images still encoded, all of them and in order, with no file's name.

    The digest hashes these, which is much quicker than decoding. Without them it hashes decoded pairs."""


def require_depth(options: ReadOptions, found: str) -> None:
    """Refuse a recording with colour only, unless the caller needs no depth."""
    if not options.depth_optional:
        raise RecordingError(
            f"{found}, and relations are decided in 3D. Record depth too, or bring boxes with --tracks."
        )
