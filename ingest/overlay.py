"""A video of what was seen: masks, names and the relations that hold in each frame."""

import json
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import Self

import cv2
import numpy as np

from affkg.activity import Activity, mark_doubtful
from affkg.calculi import CALCULI, needless, sentence
from affkg.errors import InputError
from affkg.files import atomic_write
from affkg.ingest.drawing import FONT, GREY, Image, draw_boxes, draw_masks, draw_tags
from affkg.ingest.frames import Recording
from affkg.ingest.masks import MaskedFrame
from affkg.ingest.sampling import analysed_frames
from affkg.legend import legend

_Masks = tuple[Image, dict[int, str]]
_Line = tuple[int, int, str, tuple[str, str, str | None]]
"""An episode's first and last frame, its sentence, and its relation, subject and object."""

_LONG_SIDE_PX = 640
_PANEL_WIDTH_PX = 320
_LINE_PX = 20
_WHITE = (255, 255, 255)
_TICK = Fraction(1, 90_000)
_MAX_STEP_NS = 3600 * 10**9
"""A longer pause is shortened to this: MP4 cannot show one picture for over 2**31 ticks."""
_PANEL_SCALE = 0.5
"""The font's size, as OpenCV counts it."""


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
        self._legend = legend(activity)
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
            names = self._legend[pair[0]].name, pair[1] and self._legend[pair[1]].name
            text = mark_doubtful(sentence(episode.calculus, relation, *names), episode.confidence)
            self._upcoming.append((episode.start_frame, episode.end_frame, text, (relation, *pair)))
        # The newest first, so a full panel drops what has long been so.
        self._upcoming.sort(key=lambda row: row[:3], reverse=True)

    @cached_property
    def _tracks(self) -> dict[str, dict[int, tuple[float, ...]]]:
        return {entity.id: {row[0]: row[1:] for row in entity.track} for entity in self._entities}

    def paint(self, index: int, color: Image, masks: _Masks | None) -> Image:
        """Return a frame's RGB image with its masks, or else boxes, and the panel of relations beside it."""
        picture = color.copy()
        if masks:
            labels, ids = masks
            known = {label: self._legend[id_] for label, id_ in ids.items() if id_ in self._legend}
            tags = draw_masks(picture, labels, known)
        else:
            scale = picture.shape[1] / self._video.width
            seen = {id_: rows[index] for id_, rows in self._tracks.items() if index in rows}
            tags = draw_boxes(picture, ((self._legend[id_], np.multiply(seen[id_], scale)) for id_ in seen))
        draw_tags(picture, tags)
        return np.hstack([picture, self._panel(index, picture.shape[0])])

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
                1, (_PANEL_WIDTH_PX - 20) / cv2.getTextSize(text, FONT, _PANEL_SCALE, 1)[0][0]
            )
            cv2.putText(
                panel, text, (10, row * _LINE_PX), FONT, size, _WHITE if row > 1 else GREY, 1, cv2.LINE_AA
            )
        return panel
