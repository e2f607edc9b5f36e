"""Playing stored videos for a server's clients, from recordings that the server may read."""

import os
import threading
import time
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np

from affkg.api.folders import AllowedFolders, names_a_file
from affkg.api.knowledge_base import KnowledgeBase
from affkg.api.session import Session
from affkg.api.viewing import find_video, settings_of
from affkg.errors import NotAllowedError
from affkg.ingest.inputs import exists
from affkg.ingest.options import Device
from affkg.ingest.source_video import SourceError, SourceVideo
from affkg.kg.database.graph import Row
from affkg.kg.export.segments import find_segments

__all__ = ["PlayableVideo", "SourceCache", "SourceError", "check_segments", "checked_source"]

_MOST_OPEN = 32
_FRESH_S = 30
"""How long a correction by another process can go unseen in the frames."""
_UNTRACKED_FPS = 10
"""Frames a second to play where nothing was tracked: about the rate of analysis."""
_MASK_SIDE_PX = 640
_OUTLINE_ERROR_PX = 0.8


@dataclass(frozen=True)
class PlayableVideo:
    """A stored video with its recording."""

    video: SourceVideo
    frames: list[int]
    """Those to play, in order: all that have a box, and enough of the others."""
    opened: float

    def between(self, start: int, end: int, most: int) -> list[int]:
        """Return up to `most` of `frames`, spread evenly from `start` to `end`, both included."""
        inside = self.frames[bisect_left(self.frames, start) : bisect_right(self.frames, end)]
        return [
            inside[at] for at in np.linspace(0, len(inside) - 1, min(most, len(inside))).round().astype(int)
        ]

    def outlines(self, index: int) -> dict[str, list[list[float]]]:
        """Return each entity's mask as polygons: x0, y0, x1, y1... in shares of the image's size."""
        frame = self.video.frame(index, masks=True, long_side=_MASK_SIDE_PX)
        assert frame.labels is not None
        size, outlines = np.array(frame.labels.shape[::-1]), {}
        for id_ in frame.boxes:
            mask = (frame.labels == frame.legend[id_].label).view(np.uint8)
            contours, _ = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
            corners = (cv2.approxPolyDP(contour, _OUTLINE_ERROR_PX, closed=True) for contour in contours)
            outlines[id_] = [
                ((each + 0.5) / size).round(4).ravel().tolist() for each in corners if len(each) > 2
            ]
        return outlines


def checked_source(kb: Session, folders: AllowedFolders, video: str, path: str | None = None) -> Path | None:
    """Check what opening a video's recording, or its copy at `path`, would read, and return its path.

    A stored path is no safer than a client's, since an activity file or a backup can name any.
    """
    stored = find_video(kb, video)
    settings = settings_of(kb, stored["id"])
    intrinsics, camera, source = settings.get("intrinsics"), settings.get("camera"), path or stored["source"]
    try:
        if isinstance(intrinsics, str) and names_a_file(intrinsics):
            folders.path(Path.cwd() / os.path.expanduser(intrinsics))  # noqa: PTH111
        if source is None:
            return None
        if folders.path(source) != Path(source):  # some readers take the stored text itself
            raise NotAllowedError(f"Its path, {source:.500}, is not plain and absolute. Give the path again.")
        return folders.recording(source, camera if isinstance(camera, str) else None)
    except NotAllowedError as error:
        raise NotAllowedError(f"Cannot read the recording of {stored['name']!r}. {error}") from error


def check_segments(kb: Session, folders: AllowedFolders, rows: list[Row]) -> None:
    """Check the recordings that a data set of a query's rows would be cut from."""
    for video in {segment.video for segment in find_segments(kb.graph, rows, 0)}:
        checked_source(kb, folders, video)


class SourceCache:
    """The recordings that were played last. Threads may share it."""

    def __init__(
        self, kb: KnowledgeBase, folders: AllowedFolders, models: Path | None, device: Device
    ) -> None:
        self._kb, self._folders, self._models, self._device = kb, folders, models, device
        self._open: dict[str, PlayableVideo] = {}
        self._lock = threading.Lock()

    def source(self, video: str, path: str | None = None) -> Path | None:
        """Return `checked_source` for this server's folders."""
        return checked_source(self._kb, self._folders, video, path)

    def get(self, video: str, *, fresh: bool = False) -> PlayableVideo:
        """Open the video with this id or name. Raises `SourceError` or `NotAllowedError`."""
        known = self._open.get(video)
        if known and not fresh and time.monotonic() - known.opened < _FRESH_S:
            return known
        if not (source := self.source(video)):
            raise SourceError(f"The graph knows no recording of the video {video!r}. Give its path.")
        opened = self._kb.open_source(video, source, models=self._models, device=self._device)
        playable = PlayableVideo(opened, _frames_to_play(opened), time.monotonic())
        with self._lock:
            self._open = dict([*self._open.items(), (video, playable)][-_MOST_OPEN:])
        return playable

    def clear(self) -> None:
        """Forget what is open, after the graph has changed."""
        with self._lock:
            self._open = {}

    def outside(self) -> list[Path]:
        """Return the stored videos' recordings that exist, but not in the allowed folders."""
        sources = {Path(row["source"]) for row in self._kb.query("videos") if row["source"]}
        return sorted(path for path in sources if not self._folders.holds(path) and exists(path))


def _frames_to_play(source: SourceVideo) -> list[int]:
    selection, step = source.recording.selection, max(1, round(source.activity.video.fps / _UNTRACKED_FPS))
    tracked = {row[0] for entity in source.activity.entities for row in entity.track}
    known = sorted({selection[0], selection[-1], *tracked})
    between = (range(first, second - step // 2, step) for first, second in pairwise(known))
    return sorted({*known, *(frame for frames in between for frame in frames)})
