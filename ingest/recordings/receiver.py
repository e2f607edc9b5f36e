"""Taking colour-depth pairs one at a time, as a camera's or a ROS node's callback gets them."""

import math
import threading
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from affkg.errors import RecordingError
from affkg.ingest.read_options import RATES
from affkg.ingest.recordings.bags.calibration import lens_from_camera_info
from affkg.ingest.recordings.bags.image_messages import color_of, depth_of
from affkg.ingest.recordings.images import check_size
from affkg.ingest.recordings.intrinsics import Calibration, given_calibration
from affkg.ingest.recordings.source import Color, Depth, Source
from affkg.ingest.recordings.timing import date_of

_LATEST_S = 9e9
"""A larger time does not fit 64 bits as nanoseconds, and is surely not in seconds."""


class TimedPair(NamedTuple):
    """A colour image and its aligned depth."""

    time_ns: int
    """From any origin."""
    color: Color
    depth: Depth


class PairReceiver(ABC):
    """Checks, copies and times pairs, and hands them to `_keep`. The arguments are those of `Frames`."""

    def __init__(self, intrinsics: Any, name: str, fps: float | None) -> None:
        if fps is not None and not RATES[0] <= fps <= RATES[1]:
            raise RecordingError(f"fps cannot be {fps}. Give a number from {RATES[0]:g} to {RATES[1]:g}.")
        if not name:
            raise RecordingError("name cannot be empty. Give the video one.")
        self.name = name
        self._calibration = _calibration(intrinsics)
        self._fps = fps or self._calibration.fps
        self._last: TimedPair | None = None
        self._adding = threading.Lock()

    def add(self, color: ArrayLike, depth: ArrayLike, time_s: float | None = None) -> None:
        """Copy in a pair. Raises `RecordingError`, and keeps the earlier pairs, if it cannot be used.

        Args:
            color: (height, width, 3), 8-bit RGB. Of OpenCV's BGR, give `image[..., ::-1]`.
            depth: (height, width), aligned to the colour: integers in millimetres, or floats in metres.
            time_s: When it was taken, in seconds from any origin. A Unix time also dates the video.
        """
        if time_s is not None and not (math.isfinite(time_s) and abs(time_s) < _LATEST_S):
            raise RecordingError(f"A pair's time cannot be {time_s}. Give it in seconds.")
        time_ns = None if time_s is None else round(time_s * 1e9)
        self._add(color, Depth(np.asarray(depth), self._calibration.depth_unit), time_ns)

    def add_messages(self, color: Any, depth: Any) -> None:
        """Copy in two ROS 1 or ROS 2 `Image` or `CompressedImage` messages, with aligned depth."""
        stamp = color.header.stamp
        seconds, rest = (stamp.secs, stamp.nsecs) if hasattr(stamp, "secs") else (stamp.sec, stamp.nanosec)
        self._add(color_of(color, 1), depth_of(depth), seconds * 10**9 + rest or None)

    def source(self, pairs: Sequence[TimedPair]) -> Source:
        """Return some of the pairs that it took as a recording's source."""
        return Source(
            "memory",
            len(pairs),
            lambda: nullcontext(lambda index, shrink: pairs[index][1:]),
            np.array([pair.time_ns for pair in pairs], np.int64),
            self._fps,
            self._calibration.lens,
            started=date_of(pairs[0].time_ns),
        )

    @abstractmethod
    def _keep(self, pair: TimedPair) -> None:
        """Take a pair that is later than the last one, and of its size."""

    def _add(self, image: ArrayLike, depth: Depth, time_ns: int | None) -> None:
        color, values = np.array(image, order="C"), np.array(depth.values, order="C")
        values = values[..., 0] if values.shape[2:] == (1,) else values
        if color.dtype != np.uint8 or color.shape[2:] != (3,):
            raise RecordingError(f"Colour must be (height, width, 3) uint8, not {color.shape} {color.dtype}.")
        if values.ndim != 2 or values.dtype.kind not in "uif" or values.itemsize < 2:
            raise RecordingError(
                f"Depth must be (height, width), of 16 bits or more, not {values.shape} {values.dtype}."
            )
        check_size(color.shape[1], color.shape[0])
        with self._adding:
            last = self._last
            if last and (color.shape, values.shape) != (last.color.shape, last.depth.values.shape):
                raise RecordingError(
                    "This pair's images are not the size of the last one's. Begin another recording with it."
                )
            if time_ns is None:
                if not self._fps:
                    raise RecordingError("This pair has no time. Give each one's, or give an fps.")
                time_ns = last.time_ns + round(1e9 / self._fps) if last else 0
            if last and time_ns <= last.time_ns:
                raise RecordingError("This pair is no later than the last one. Add pairs in order of time.")
            pair = TimedPair(time_ns, color, Depth(values, depth.unit))
            self._keep(pair)
            self._last = pair


def _calibration(intrinsics: Any) -> Calibration:
    if hasattr(intrinsics, "distortion_model"):
        if lens := lens_from_camera_info(intrinsics):
            return Calibration(lens)
        raise RecordingError(
            "This CameraInfo is of a camera that was never calibrated. Give (fx, fy, cx, cy)."
        )
    if isinstance(intrinsics, str | Path):
        return given_calibration(str(intrinsics))
    try:
        return given_calibration(",".join(map(str, np.asarray(intrinsics, float).ravel())))
    except (TypeError, ValueError) as error:
        raise RecordingError(f"{intrinsics!r:.60} is not a camera. Give (fx, fy, cx, cy).") from error
