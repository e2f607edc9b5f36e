"""A video of what was seen: masks, names and the relations that hold in each frame."""

import colorsys
import json
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import cv2
import numpy as np
from numpy.typing import NDArray

from affkg.activity import Activity, mark_doubtful
from affkg.calculi import CALCULI, needless, sentence
from affkg.errors import InputError
from affkg.files import atomic_write
from affkg.ingest.frames import Recording
from affkg.ingest.masks import MaskedFrame
from affkg.ingest.sampling import analysed_frames

Image = NDArray[Any]
Color = tuple[int, int, int]
_Masks = tuple[Image, dict[int, str]]
_Line = tuple[int, int, str, tuple[str, str, str | None]]
"""An episode's first and last frame, its sentence, and its relation, subject and object."""

_LONG_SIDE_PX = 640
_PANEL_WIDTH_PX = 320
_LINE_PX = 20
_FONT = cv2.FONT_HERSHEY_SIMPLEX
_WHITE, _GREY = (255, 255, 255), (160, 160, 160)
_TICK = Fraction(1, 90_000)
_MAX_STEP_NS = 3600 * 10**9
"""A longer pause is shortened to this: MP4 cannot show one picture for over 2**31 ticks."""
_SURFACE_OPACITY, _OPACITY = 0.15, 0.4
_TAG_SCALE, _PANEL_SCALE = 0.45, 0.5
"""Font sizes, as OpenCV counts them."""


class Overlay:
    """Collects masks during a run, on disk, and draws them once the relations are known.

    With no masks added, it draws the boxes of the activity's tracks.
    """

    def __init__(self, path: Path, recording: Recording) -> None:
        if path.suffix.lower() != ".mp4" or path.is_dir():
            raise InputError(f"The overlay is an MP4 video, so {path} cannot be it. Name a file FILE.mp4.")
        self._path, self._recording = path, recording
        self._indices: list[int] = []
        self._stack = ExitStack()

    def __enter__(self) -> Self:
        with self._writing():
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._spool = self._stack.enter_context(tempfile.TemporaryFile(dir=self._path.parent))
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):  # On a full disk, closing repeats an error that was already raised.
            self._stack.close()

    def add(self, masked: MaskedFrame) -> None:
        """Keep the masks of the next analysed frame."""
        names = {int(label): identity.id for label, identity in masked.identities.items()}
        packed = zlib.compress(masked.labels.astype(np.uint16).tobytes(), 1)
        header = json.dumps([masked.frame.index, masked.labels.shape, len(packed), list(names.items())])
        with self._writing():
            self._spool.write(header.encode() + b"\n" + packed)
        self._indices.append(masked.frame.index)

    def finish(self, activity: Activity) -> None:
        """Write the video, whole or not at all: H.264, in step with the recording's own time."""
        import av

        from affkg.ingest.recordings.video import OVERLAY_COMMENT

        full = self._recording.camera
        scale = _LONG_SIDE_PX / max(full.width, full.height)
        camera = full.resized(*(2 * max(1, round(side * scale / 2)) for side in (full.width, full.height)))
        painter, spooled = _Painter(activity), self._spooled()
        with (
            atomic_write(self._path) as draft,
            av.open(draft, "w", options={"movflags": "faststart"}) as video,
        ):
            video.metadata["comment"] = OVERLAY_COMMENT
            stream = video.add_stream("libx264", rate=10, options={"preset": "veryfast", "crf": "23"})
            codec = stream.codec_context
            codec.width, codec.height, codec.pix_fmt = (
                camera.width + _PANEL_WIDTH_PX,
                camera.height,
                "yuv420p",
            )
            stream.time_base = codec.time_base = _TICK
            previous_ns, elapsed_ns, tick = None, 0, -1
            for frame in self._recording.frames(self._indices or analysed_frames(self._recording), camera):
                masks = next((masks for index, masks in spooled if index == frame.index), None)
                picture = av.VideoFrame.from_ndarray(painter.paint(frame.index, frame.color, masks), "rgb24")
                elapsed_ns += 0 if previous_ns is None else min(frame.time_ns - previous_ns, _MAX_STEP_NS)
                previous_ns, tick = frame.time_ns, max(tick + 1, round(elapsed_ns / 10**9 / _TICK))
                picture.pts, picture.time_base = tick, _TICK
                video.mux(stream.encode(picture))
            video.mux(stream.encode())

    def _spooled(self) -> Iterator[tuple[int, _Masks]]:
        self._spool.seek(0)
        for _ in self._indices:
            index, shape, size, names = json.loads(self._spool.readline())
            labels = np.frombuffer(zlib.decompress(self._spool.read(size)), np.uint16).reshape(shape)
            yield index, (labels, dict(names))

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(
                f"Cannot write the overlay in {self._path.parent}: {error.strerror}. Name another place."
            ) from error


class _Painter:
    """Paints frames in ascending order."""

    def __init__(self, activity: Activity) -> None:
        self._video = activity.video
        self._colors = {entity.id: _color(number) for number, entity in enumerate(activity.entities)}
        self._surfaces = {entity.id for entity in activity.entities if entity.kind == "surface"}
        self._entities = activity.entities
        self._upcoming: list[_Line] = []
        self._active: list[_Line] = []
        for episode in activity.episodes:
            relation, pair = episode.relation, (episode.subject, episode.object)
            if episode.object is not None:
                calculus = CALCULI[episode.calculus]
                if relation in calculus.inverses:
                    relation, pair = calculus.inverses[relation], (episode.object, episode.subject)
                if relation == calculus.gap:
                    continue
            text = mark_doubtful(sentence(episode.calculus, relation, *pair), episode.confidence)
            self._upcoming.append((episode.start_frame, episode.end_frame, text, (relation, *pair)))
        # The newest first, so a full panel drops what has long been so.
        self._upcoming.sort(key=lambda row: row[:3], reverse=True)

    @cached_property
    def _tracks(self) -> dict[str, dict[int, tuple[float, ...]]]:
        return {entity.id: {row[0]: row[1:] for row in entity.track} for entity in self._entities}

    def paint(self, index: int, color: Image, masks: _Masks | None) -> Image:
        """Return a frame's RGB image with its masks, or else boxes, and the panel of relations beside it."""
        picture = color.copy()
        for name, anchor in self._boxes(picture, index) if masks is None else self._masks(picture, *masks):
            (width, height), below = cv2.getTextSize(name, _FONT, _TAG_SCALE, 1)
            x = max(0, min(anchor[0] - width // 2, picture.shape[1] - width - 2))
            y = max(height + 2, anchor[1] - below)
            cv2.rectangle(
                picture, (x - 2, y - height - 2), (x + width + 2, y + below), self._colors[name], -1
            )
            cv2.putText(picture, name, (x, y), _FONT, _TAG_SCALE, (0, 0, 0), 1, cv2.LINE_AA)
        return np.hstack([picture, self._panel(index, picture.shape[0])])

    def _masks(
        self, picture: Image, labels: Image, names: dict[int, str]
    ) -> list[tuple[str, tuple[int, int]]]:
        """Tint and outline each mask, and return where its name goes. What the activity lacks is grey."""
        large = cv2.resize(labels, picture.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
        tags = []
        for label in np.flatnonzero(np.bincount(labels.ravel())[1:]) + 1:
            name, mask = names.get(int(label), ""), (large == label).view(np.uint8)
            outlines, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
            if outlines and name in self._colors:
                x, y, width, height = cv2.boundingRect(mask)
                part, weight = (
                    picture[y : y + height, x : x + width],
                    _SURFACE_OPACITY if name in self._surfaces else _OPACITY,
                )
                tinted = cv2.transform(
                    part, np.c_[np.eye(3) * (1 - weight), np.multiply(self._colors[name], weight)]
                )
                np.copyto(part, tinted, where=mask[y : y + height, x : x + width, None] > 0)
                x, y, width, height = cv2.boundingRect(max(outlines, key=cv2.contourArea))
                tags.append((name, (x + width // 2, y + height if name in self._surfaces else y)))
            cv2.drawContours(picture, outlines, -1, self._colors.get(name, _GREY), 1, cv2.LINE_AA)
        return tags

    def _boxes(self, picture: Image, index: int) -> list[tuple[str, tuple[int, int]]]:
        tags = []
        for name, track in self._tracks.items():
            if box := track.get(index):
                x0, y0, x1, y1 = (round(side * picture.shape[1] / self._video.width) for side in box)
                cv2.rectangle(picture, (x0, y0), (x1, y1), self._colors[name], 2)
                tags.append((name, ((x0 + x1) // 2, y0)))
        return tags

    def _panel(self, index: int, height: int) -> Image:
        while self._upcoming and self._upcoming[-1][0] <= index:
            self._active.insert(0, self._upcoming.pop())
        self._active = [line for line in self._active if index <= line[1]]
        now = {fact: text for _, _, text, fact in self._active}
        implied = needless(now)
        lines = [text for fact, text in now.items() if fact not in implied]
        room = max(1, height // _LINE_PX - 2)
        if len(lines) > room:
            lines[room - 1 :] = [f"and {len(lines) - room + 1} more"]
        panel = np.full((height, _PANEL_WIDTH_PX, 3), 24, np.uint8)
        for row, text in enumerate([f"frame {index}   {self._video.seconds(index):.1f} s", *lines], 1):
            size = _PANEL_SCALE * min(
                1, (_PANEL_WIDTH_PX - 20) / cv2.getTextSize(text, _FONT, _PANEL_SCALE, 1)[0][0]
            )
            cv2.putText(
                panel, text, (10, row * _LINE_PX), _FONT, size, _WHITE if row > 1 else _GREY, 1, cv2.LINE_AA
            )
        return panel


def _color(number: int) -> Color:
    """Step round the hues by the golden ratio, so that neighbours in the list differ most."""
    red, green, blue = (round(255 * value) for value in colorsys.hsv_to_rgb(number * 0.618 % 1, 0.7, 1))
    return red, green, blue
