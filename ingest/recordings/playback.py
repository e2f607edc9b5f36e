"""The one `Recording`: any format's `Source`, checked, timed, cut and aligned."""

import logging
import math
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from affkg.errors import RecordingError
from affkg.ingest.frames import Camera, Frame
from affkg.ingest.read_options import ReadOptions, Vector
from affkg.ingest.recordings import checks, digests, timing
from affkg.ingest.recordings.gravity import Up
from affkg.ingest.recordings.intrinsics import given_calibration
from affkg.ingest.recordings.lens import Lens
from affkg.ingest.recordings.source import Color, Depth, Fetch, Source, Times
from affkg.ingest.recordings.view import View, metres

log = logging.getLogger(__name__)

Box = tuple[float, float, float, float]

_NEARLY_PINHOLE_DEG = 1.0
_SAMPLES = 5
_DAMAGED_AT_THE_START = 5
_DAMAGE_WARNINGS = 5
_LARGEST_TO_ALIGN = 2048 * 2048
_GUESSED_FIELD_OF_VIEW = math.radians(60)


class Playback:
    """An open recording. It holds no file open, and several threads may play it at once."""

    def __init__(self, name: str, source: Source, options: ReadOptions, path: Path | None = None) -> None:
        checks.check_choices(source, options)
        self.name = name
        self.path = path
        """The absolute path that it is read from. None for frames in memory."""
        self.source = source
        self.warnings: list[str] = []
        self.left_out: set[int] = set()
        """The frames that playing has found damaged."""
        self._unit = options.depth_unit
        self._given_up = options.up_direction
        self.annotations = source.annotations
        self.has_skeletons = source.skeletons is not None
        with source.open() as fetch:
            color, depth = self._first_intact(fetch)
            self.frame_count = self._count_to_last_intact(fetch)
            self.has_depth = depth is not None
            self.depth_unit = None if depth is None else self._unit_of(depth)
            self.depth_size = None if depth is None else (depth.values.shape[1], depth.values.shape[0])
            self.lens = self._color_lens(color.shape[1], color.shape[0], options)
            self.camera = self.lens.camera
            self._depth_lens = self._checked_depth_lens()
            if self.depth_unit:
                checks.check_depth(self._typical_depth(fetch), self.depth_unit, self.warnings.append)
        self.undistorted = self.lens.fisheye or self.lens.pinhole_error_deg() > _NEARLY_PINHOLE_DEG
        self.clock = timing.clock_of(source, self.frame_count, options.fps)
        """None if it holds no times and no rate is stated or given."""
        self.selection = timing.cut(self.clock, self.frame_count, options)
        self._view = cache(
            lambda camera: View(camera, self.lens, self.undistorted, self._depth_lens, source.depth_to_color)
        )
        self.warnings[:0] = source.warnings
        for warning in self.warnings:
            log.warning("%s: %s", name, warning)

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
            raise RecordingError(f"{self.path or self.name}: {error}") from error

    @cached_property
    def digest(self) -> str:
        """A digest of the date and of every pair and its time. It reads the whole recording."""
        return digests.content_digest(self.source, self.frame_count)

    @cached_property
    def sample_digest(self) -> str:
        """A digest of five pairs, under which version 0.3.0 stored the recording."""
        with self.source.open() as fetch:
            return digests.sample_digest(self.frame_count, self._samples(fetch, 1))

    @property
    def up(self) -> Vector | None:
        """The unit vector against gravity in the colour camera's optical frame, at the selection's start."""
        return self._up.direction if self._up else None

    @property
    def up_source(self) -> str | None:
        """What told `up`, such as `--up` or an IMU's topic."""
        return self._up.source if self._up else None

    @cached_property
    def _up(self) -> Up | None:
        if self._given_up:
            return Up(self._given_up, "--up")
        try:
            return self.source.up(self.selection.start)
        except (RecordingError, OSError) as error:
            log.info("%s: It does not tell which way is up. %s", self.name, error)
            return None

    def frames(
        self, indices: range | list[int] | None = None, camera: Camera | None = None
    ) -> Iterator[Frame]:
        """Yield the pairs at `indices`, at the size of `camera`. A damaged one is left out with a warning."""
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
        return self._unit or depth.unit or (1.0 if depth.values.dtype.kind == "f" else 0.001)

    def _first_intact(self, fetch: Fetch) -> tuple[Color, Depth | None]:
        errors = []
        for index in range(min(self.source.count, _DAMAGED_AT_THE_START)):
            try:
                return fetch(index, 1)
            except RecordingError as error:
                errors.append(error)
        raise errors[0]

    def _count_to_last_intact(self, fetch: Fetch) -> int:
        """A recorder that is killed leaves its last images half written."""
        total = self.source.count
        for count in range(total, 0, -1):
            with suppress(RecordingError):
                fetch(count - 1, 8)
                break
        if count < total:
            self.warnings.append(
                f"The last {total - count} of its {total} pairs are damaged, and are left out."
            )
        return count

    def _samples(self, fetch: Fetch, shrink: int) -> Iterator[tuple[Color, Depth | None]]:
        for index in np.unique(np.linspace(0, self.frame_count - 1, _SAMPLES).astype(int)):
            with suppress(RecordingError):
                yield fetch(int(index), shrink)

    def _typical_depth(self, fetch: Fetch) -> float | None:
        depths = (depth for _, depth in self._samples(fetch, 8) if depth is not None)
        medians = [checks.median_depth(metres(depth.values, self._unit_of(depth))) for depth in depths]
        return checks.median_depth(np.array([median or 0 for median in medians], np.float32))

    def _color_lens(self, width: int, height: int, options: ReadOptions) -> Lens:
        lens = self.source.color_lens
        if options.intrinsics:
            camera = str(self.source.details.get("camera", "")) or None
            lens = given_calibration(str(options.intrinsics), camera).lens
        if lens is not None:
            return checks.fitted(lens, width, height, "colour", self.warnings.append)
        if self.has_depth:
            raise RecordingError(
                f"It holds {self.frame_count} pair(s) of {width}x{height} but no intrinsics. "
                "Give the colour camera's with --intrinsics fx,fy,cx,cy or --intrinsics FILE."
            )
        focal = width / 2 / math.tan(_GUESSED_FIELD_OF_VIEW / 2)  # without depth nothing is measured with it
        return Lens(Camera(width, height, focal, focal, (width - 1) / 2, (height - 1) / 2))

    def _checked_depth_lens(self) -> Lens | None:
        size = self.camera.width, self.camera.height
        if self.depth_size and self.source.depth_lens:
            if math.prod(self.depth_size) > _LARGEST_TO_ALIGN:
                raise RecordingError("Its depth is over 4 megapixels, too large to align. Record it aligned.")
            return checks.fitted(self.source.depth_lens, *self.depth_size, "depth", self.warnings.append)
        if self.depth_size and self.depth_size != size:
            sizes = "Depth is {}x{} and colour is {}x{}".format(*self.depth_size, *size)
            if not checks.same_shape(self.depth_size, size):
                raise RecordingError(
                    f"{sizes}, and there is no calibration to align them with. Save depth aligned to colour."
                )
            self.warnings.append(f"{sizes}. They are taken to be aligned, and depth is scaled.")
        return None

    def _check_sizes(self, color: Color, depth: Depth | None) -> None:
        width, height = self.camera.width, self.camera.height
        shrunk = color.shape[1::-1] in [(width / n, height / n) for n in (1, 2, 4, 8)]
        if not shrunk or (depth is not None and depth.values.shape[::-1] != self.depth_size):
            raise RecordingError("Its images are not the size of the first pair's.")
