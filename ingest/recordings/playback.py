"""The one `Recording`: any format's `Source`, checked, timed, cut and aligned."""

import logging
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache, cached_property
from pathlib import Path
from threading import Event

import numpy as np
from numpy.typing import NDArray

from affkg.errors import RecordingError
from affkg.ingest.frames import Camera, Frame
from affkg.ingest.read_options import ReadOptions, Vector
from affkg.ingest.recordings import checks, digests, edge_check, optics, probing, timing
from affkg.ingest.recordings.gravity import UpDirection
from affkg.ingest.recordings.lens import Lens
from affkg.ingest.recordings.resampling import FrameResampler, metres
from affkg.ingest.recordings.source import Color, Depth, Fetch, RobotFrame, Source, Times
from affkg.progress import Progress

log = logging.getLogger(__name__)

Box = tuple[float, float, float, float]

_NEARLY_PINHOLE_DEG = 1.0
"""Colour is undistorted if taking it for a pinhole's would bend its outer rays by more."""
_DAMAGE_WARNINGS = 5
"""So many damaged frames are named."""


class Playback:
    """An open recording. It holds no file open, and several threads may play it at once."""

    def __init__(self, name: str, source: Source, options: ReadOptions, path: Path | None = None) -> None:
        checks.check_choices(source, options)
        self.name, self.source, self.options = name, source, options
        self.path = path
        """The absolute path that it is read from. None for frames in memory."""
        self.warnings = list(source.warnings)
        self.left_out: set[int] = set()
        """The frames that playing has found damaged."""
        self.annotations, self.has_skeletons = source.annotations, source.skeletons is not None
        self.misalignment_px: float | None = None
        """How far depth's edges lie from colour's: 0 if they agree, None if not looked at or too few."""
        warn = self.warnings.append
        with source.open() as fetch:
            color, depth = probing.first_intact(fetch, source.count)
            size = color.shape[1], color.shape[0]
            self.frame_count = probing.count_to_last_intact(fetch, source.count, warn)
            self.has_depth = depth is not None
            self.depth_unit = None if depth is None else self._unit_of(depth)
            is_stated = options.depth_unit or (depth and depth.unit and not source.unit_assumed)
            self.assumed_depth_unit = None if is_stated else self.depth_unit
            """`depth_unit`, in metres, if neither the recording nor the user states it."""
            self.depth_size = None if depth is None else (depth.values.shape[1], depth.values.shape[0])
            self.lens = optics.color_lens(source, size, self.has_depth, options, warn)
            self.camera = self.lens.camera
            depth_lens = optics.depth_lens(source, self.depth_size, size, warn) if self.depth_size else None
            if self.depth_unit:
                checks.check_depth(self._typical_depth(fetch), self.depth_unit, warn)
            if self.has_depth and not (depth_lens or source.aligned or options.aligned):
                shrink = size[0] // edge_check.working_size(size)[0]
                self.misalignment_px = edge_check.misalignment(self._samples_in_metres(fetch, shrink), size)
        self.undistorted = self.lens.fisheye or self.lens.pinhole_error_deg() > _NEARLY_PINHOLE_DEG
        self.clock = timing.clock_of(source, self.frame_count, options.fps)
        """None if it holds no times and no rate is stated or given."""
        self.selection = timing.cut(self.clock, self.frame_count, options)
        self._view = cache(
            lambda camera: FrameResampler(
                camera, self.lens, self.undistorted, depth_lens, source.depth_to_color
            )
        )
        if options.frame is not None:
            self.robot_frame = self._read_robot_frame()  # so that a wrong name is refused at once
        for warning in self.warnings:
            log.warning("%s: %s", name, warning)

    def refusal(self, cause: object) -> RecordingError:
        """Return an error that names this recording before its cause."""
        return RecordingError(f"{self.path or self.name}: {cause}")

    @property
    def fps(self) -> float:
        """The usual number of pairs a second. Raises `RecordingError` if nothing tells it."""
        return self.require_clock().fps

    @property
    def times_ns(self) -> Times:
        """When each pair was taken, since the first. Raises `RecordingError` if nothing tells it."""
        return self.require_clock().times_ns

    def require_clock(self) -> timing.Clock:
        """Return the times, or raise a `RecordingError` that asks for `--fps`."""
        try:
            return timing.required(self.clock, self.frame_count)
        except RecordingError as error:
            raise self.refusal(error) from error

    def require_aligned(self) -> None:
        """Raise a `RecordingError` if the edges show that depth is not aligned to colour."""
        if self.misalignment_px:
            raise self.refusal(
                f"Its depth is not aligned to its colour: their edges are about {self.misalignment_px:.0f} "
                "pixels apart, and it has no calibration to align them with. Save depth aligned to colour, "
                "or give --aligned if it is."
            )

    @cached_property
    def digest(self) -> str:
        """A digest of the date and of every pair and its time. It reads the whole recording."""
        return digests.content_digest(self.source, self.frame_count)

    @contextmanager
    def digesting(self, progress: Progress) -> Iterator[None]:
        """Take `digest` on another thread while the block runs, and then wait for it, unless that fails."""
        cancelled = Event()
        with ThreadPoolExecutor(1) as pool:
            digest = pool.submit(digests.content_digest, self.source, self.frame_count, cancelled)
            try:
                yield
                if not digest.done():
                    progress(f"Reading the rest of {self.name}, to identify it", 0, 0)
                self.digest = digest.result()
            finally:
                cancelled.set()

    @cached_property
    def sample_digest(self) -> str:
        """A digest of five pairs, under which version 0.3.0 stored the recording."""
        with self.source.open() as fetch:
            return digests.sample_digest(self.frame_count, probing.samples(fetch, self.frame_count, 1))

    @property
    def up(self) -> Vector | None:
        """The unit vector against gravity in the colour camera's optical frame, at the selection's start."""
        return self._up.direction if self._up else None

    @property
    def up_source(self) -> str | None:
        """What told `up`, such as `--up` or an IMU's topic."""
        return self._up.source if self._up else None

    @cached_property
    def _up(self) -> UpDirection | None:
        if given := self.options.up_direction:
            return UpDirection(given, "--up")
        try:
            return self.source.up(self.selection.start)
        except (RecordingError, OSError) as error:
            log.info("%s: It does not tell which way is up. %s", self.name, error)
            return None

    @cached_property
    def robot_frame(self) -> RobotFrame | None:
        """The frame that `--frame` names, or else the robot's level one, if the recording has transforms."""
        return self._read_robot_frame()

    def _read_robot_frame(self) -> RobotFrame | None:
        return (
            self.source.robot_frame(self.options.frame, self.selection) if self.source.robot_frame else None
        )

    def frames(
        self, indices: range | list[int] | None = None, camera: Camera | None = None
    ) -> Iterator[Frame]:
        """Yield the pairs at `indices`, at the size of `camera`. A damaged one is left out with a warning."""
        self.require_aligned()
        return self.unchecked_frames(indices, camera)

    def unchecked_frames(
        self, indices: range | list[int] | None = None, camera: Camera | None = None
    ) -> Iterator[Frame]:
        """Yield what `frames` does, even if depth is not aligned."""
        camera = camera or self.camera
        view = self._view(camera)
        with self.source.open() as fetch:
            for index in self.selection if indices is None else indices:
                if not 0 <= index < self.frame_count:
                    raise IndexError(f"{self.name} has no frame {index}")
                try:
                    color, depth = fetch(index, view.shrink)
                    self._check_sizes(color, depth)
                except RecordingError as error:
                    self._leave_out(index, error)
                    continue
                if depth is None:
                    aligned = np.zeros((camera.height, camera.width), np.float32)
                else:
                    aligned = view.depth(depth.values, self._unit_of(depth))
                people = self.source.skeletons(index) if self.source.skeletons else {}
                yield Frame(
                    index,
                    int(self.clock.times_ns[index]) if self.clock else 0,
                    view.color(color),
                    aligned,
                    people,
                    self.source.pose(index),
                )

    def recorded_box(self, box: Box) -> Box:
        """Return a box of a full-size frame in the colour image as recorded, undoing any undistortion."""
        if not self.undistorted:
            return box
        x0, y0, x1, y1 = box
        x, y = (x0 + x1) / 2, (y0 + y1) / 2
        u, v = self.lens.project(*Lens(self.camera).rays([x0, x, x1, x], [y, y0, y, y1]))
        u, v = u.clip(0, self.camera.width), v.clip(0, self.camera.height)
        return float(u[0]), float(v[1]), float(u[2]), float(v[3])

    def _leave_out(self, index: int, error: RecordingError) -> None:
        if index not in self.left_out and len(self.left_out) <= _DAMAGE_WARNINGS:
            many = len(self.left_out) == _DAMAGE_WARNINGS
            warning = (
                "More frames are damaged and left out." if many else f"Frame {index} is left out. {error}"
            )
            self.warnings.append(warning)
            log.warning("%s: %s", self.name, warning)
        self.left_out.add(index)

    def _unit_of(self, depth: Depth) -> float:
        return self.options.depth_unit or depth.unit or (1.0 if depth.values.dtype.kind == "f" else 0.001)

    def _samples_in_metres(self, fetch: Fetch, shrink: int) -> Iterator[tuple[Color, NDArray[np.float32]]]:
        for color, depth in probing.samples(fetch, self.frame_count, shrink):
            if depth is not None:
                yield color, metres(depth.values, self._unit_of(depth))

    def _typical_depth(self, fetch: Fetch) -> float | None:
        """Return the median, in metres, of a few pairs' median depths."""
        medians = [
            checks.median_depth(depth) for _, depth in self._samples_in_metres(fetch, probing.SMALLEST)
        ]
        return checks.median_depth(np.array([median or 0 for median in medians], np.float32))

    def _check_sizes(self, color: Color, depth: Depth | None) -> None:
        width, height = self.camera.width, self.camera.height
        shrunk = color.shape[1::-1] in [(width / n, height / n) for n in (1, 2, 4, 8)]
        if not shrunk or (depth is not None and depth.values.shape[::-1] != self.depth_size):
            raise RecordingError("Its images are not the size of the first pair's.")
