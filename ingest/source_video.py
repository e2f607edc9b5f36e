"""The frames of a stored video, read again from its recording, with its entities' boxes and masks."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from affkg.activity import Activity, Video
from affkg.errors import InputError, RecordingError, suggestion
from affkg.ingest import drawing
from affkg.ingest.box_masks import label_image
from affkg.ingest.frames import Camera
from affkg.ingest.inputs import exists, is_activity_file
from affkg.ingest.perception.prompts import box_in_frame
from affkg.ingest.read_options import ReadOptions
from affkg.ingest.recordings import Playback, open_recording
from affkg.ingest.recordings.intrinsics import calibration_file
from affkg.ingest.recordings.playback import Box
from affkg.legend import LegendEntry, legend

_JPEG_QUALITY = 85


class SourceError(RecordingError):
    """The recording that a stored video was read from is unknown, has moved or has changed."""


@dataclass(frozen=True)
class SourceFrame:
    """One frame of a stored video. Images and boxes are in the pixels of `camera`, with no distortion."""

    index: int
    time_s: float
    """Since the recording's first frame."""
    camera: Camera
    color: NDArray[np.uint8]
    """(height, width, 3), RGB."""
    depth: NDArray[np.float32]
    """(height, width), metres; 0 where there is no reading."""
    boxes: Mapping[str, Box]
    """`[x0, y0, x1, y1]` of each entity that shows, by its id in the activity."""
    labels: NDArray[np.uint16] | None
    """(height, width): `legend[id].label` on each entity's pixels, and 0 elsewhere. None without masks."""
    legend: Mapping[str, LegendEntry]

    def drawn(self) -> NDArray[np.uint8]:
        """Return a copy of `color` with the masks, or else the boxes, and the names."""
        picture = self.color.copy()
        if self.labels is None:
            tags = drawing.draw_boxes(picture, ((self.legend[id_], box) for id_, box in self.boxes.items()))
        else:
            tags = drawing.draw_masks(picture, self.labels, {one.label: one for one in self.legend.values()})
        drawing.draw_tags(picture, tags)
        return picture

    def jpeg(self, *, drawn: bool = True) -> bytes:
        """Return `drawn()`, or else `color`, as a JPEG file."""
        bgr = cv2.cvtColor(self.drawn() if drawn else self.color, cv2.COLOR_RGB2BGR)
        return cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY])[1].tobytes()


class SourceVideo:
    """An activity with its open recording. It holds no file open, and threads may share it."""

    def __init__(
        self, activity: Activity, recording: Playback, models: Path | None = None, device: str = "auto"
    ) -> None:
        self.activity, self.recording, self.legend = activity, recording, legend(activity)
        self._models, self._device = models, device
        self._boxes: dict[int, dict[str, Box]] = defaultdict(dict)
        for entity in activity.entities:
            for frame, x0, y0, x1, y1 in entity.track:
                self._boxes[frame][entity.id] = x0, y0, x1, y1

    def frame(
        self,
        index: int,
        *,
        masks: bool = False,
        entities: Collection[str] | None = None,
        long_side: int | None = None,
    ) -> SourceFrame:
        """Return one of `frames`. Raises `RecordingError` if it is damaged."""
        for frame in self.frames([index], masks=masks, entities=entities, long_side=long_side):
            return frame
        raise self.recording.refusal(f"Frame {index} is damaged. Take one beside it.")

    def frames(
        self,
        indices: Iterable[int],
        *,
        masks: bool = False,
        entities: Collection[str] | None = None,
        long_side: int | None = None,
    ) -> Iterator[SourceFrame]:
        """Yield frames, which count from 0 in the whole recording. A damaged one is left out.

        Args:
            indices: Ascending ones are read fastest.
            masks: Whether to prompt SAM with the stored boxes.
            entities: The ids in the activity of those that get boxes and masks. By default, all.
            long_side: Larger images are shrunk to this many pixels.
        """
        video, wanted = self.activity.video, list(indices)
        for index in wanted:
            if not 0 <= index < video.frames:
                raise InputError(f"{video.name} has no frame {index}. Give one from 0 to {video.frames - 1}.")
        for id_ in entities or ():
            if id_ not in self.legend:
                raise InputError(f"{video.name} has no entity {id_!r}{suggestion(id_, self.legend)}.")
        camera = self._camera(long_side)
        surfaces = {entry.label for entry in self.legend.values() if entry.kind == "surface"}
        for frame in self.recording.unchecked_frames(wanted, camera):
            boxes = {
                id_: tuple(box_in_frame(np.array(box), self.recording, camera).tolist())
                for id_, box in self._boxes.get(frame.index, {}).items()
                if entities is None or id_ in entities
            }
            prompts = {self.legend[id_].label: box for id_, box in boxes.items()}
            labels = (
                label_image(frame.color, prompts, surfaces, self._models, self._device) if masks else None
            )
            time_s = video.seconds(frame.index)
            yield SourceFrame(
                frame.index, time_s, camera, frame.color, frame.depth, boxes, labels, self.legend
            )

    def _camera(self, long_side: int | None) -> Camera:
        full = self.recording.camera
        scale = min(1, long_side / max(full.width, full.height)) if long_side else 1
        return full.resized(*(max(1, round(side * scale)) for side in (full.width, full.height)))


def open_source(video: Video, path: Path | None = None, *, every_frame: bool = False) -> Playback:
    """Open a video's recording, or its copy at `path`, with the settings that it was analysed with.

    Five frames are compared with the stored digest, or with `every_frame` all, which reads the whole
    recording. Of a video that affkg did not analyse itself, only the size and the number of frames are.
    Raises `SourceError`.
    """
    remedy = "Give the recording's path with `affkg relocate VIDEO PATH`"
    path = path or (Path(video.source) if video.source else None)
    if path is None or is_activity_file(path):
        raise SourceError(f"The graph knows no recording of the video {video.name!r}. {remedy}.")
    if not exists(path):
        raise SourceError(f"The recording of the video {video.name!r} is not at {path}. {remedy}.")
    try:
        recording = open_recording(path, _read_options(video, path))
        difference = _difference(video, recording, every_frame)
    except (InputError, OSError) as error:
        raise SourceError(f"Cannot read the recording of the video {video.name!r}. {error}") from error
    if difference:
        raise SourceError(
            f"{path} is not the recording that the video {video.name!r} was made from: {difference}. "
            f"{remedy}, or ingest the changed one."
        )
    return recording


def _read_options(video: Video, path: Path) -> ReadOptions:
    """Return the stored options. A calibration file that has moved is looked for in or beside `path`."""
    names = {field.name for field in fields(ReadOptions)}
    stored: dict[str, Any] = {name: value for name, value in video.settings.items() if name in names}
    stored["depth_optional"] = "tracks" in video.settings or not video.sample_digest
    if "intrinsics" in stored and (file := calibration_file(str(stored["intrinsics"]))):
        places = file, path / file.name, path.parent / file.name
        stored["intrinsics"] = str(next((place for place in places if place.is_file()), file))
    try:
        return ReadOptions(**stored)
    except TypeError as error:  # a robot's own activity may use these names for other things
        raise RecordingError(f"Its settings are not affkg's: {stored!r:.200}. Ingest it again.") from error


def _difference(video: Video, recording: Playback, every_frame: bool) -> str | None:
    camera = recording.camera
    size, lens = (camera.width, camera.height), (camera.fx, camera.fy, camera.cx, camera.cy)
    if (recording.frame_count, *size) != (video.frames, video.width, video.height):
        found = "{} frames of {}x{}".format(recording.frame_count, *size)
        return f"it has {found}, not {video.frames} of {video.width}x{video.height}"
    if video.sample_digest is None:
        return None
    if video.intrinsics and not np.allclose(lens, video.intrinsics):
        return "its calibration differs"
    # Another version of a decoder gives the five frames other pixels, so the stored bytes have the last word.
    if not every_frame and recording.sample_digest == video.sample_digest:
        return None
    return None if recording.digest == video.digest else "its pictures or its times differ"
