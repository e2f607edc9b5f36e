"""The contract of a format's reader: what the recording says, and its images as they were stored."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from affkg.ingest.frames import Skeleton
from affkg.ingest.recordings.lens import Floats, Lens

Color = NDArray[np.uint8]
Times = NDArray[np.int64]


class Depth(NamedTuple):
    """A depth image in its own camera. Zero, negative and non-finite values are no reading."""

    values: NDArray[Any]
    unit: float | None = None
    """Metres per value. Where the recording does not say: millimetres for integers, metres for floats."""


Fetch = Callable[[int, int], tuple[Color, Depth | None]]
"""Decodes the pair at an index. The colour, RGB, may come shrunk by up to the second argument.

Raises `RecordingError` for a damaged image."""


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
    details: dict[str, str | int] = field(default_factory=dict)
    """What else `affkg inspect` shows, such as the topics taken."""
    warnings: list[str] = field(default_factory=list)
