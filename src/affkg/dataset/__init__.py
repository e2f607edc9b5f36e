"""The segments that a query found, as a folder of frames, masks and paths with a manifest."""

import json
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from affkg.activity import Activity
from affkg.dataset.manifest import describe_segment, describe_video
from affkg.dataset.writing import write_frames
from affkg.errors import InputError
from affkg.files import atomic_path
from affkg.ingest.inputs import source_files
from affkg.ingest.recordings import Playback
from affkg.ingest.source_video import SourceVideo, open_source
from affkg.kg.database.graph import Graph, Row
from affkg.kg.export.activities import activities
from affkg.kg.export.overwriting import file_stem
from affkg.kg.export.segments import FoundSegment, QueryRow, find_segments
from affkg.kg.export.selection import select
from affkg.progress import Progress

FORMAT = "affkg-dataset/1"


@dataclass(frozen=True)
class DatasetOptions:
    """What a data set holds of each segment."""

    margin_s: float = 0
    """So much more is taken before and after it."""
    every: int = 1
    """One frame in so many is kept."""
    images: bool = True
    """Without them there is only the manifest."""
    masks: bool = True
    device: str = "auto"
    models: Path | None = None

    def __post_init__(self) -> None:
        if not 0 <= self.margin_s < math.inf:
            raise InputError(f"--margin cannot be {self.margin_s}. Give seconds, from 0 up.")
        if not (isinstance(self.every, int) and self.every >= 1):
            raise InputError(f"--every cannot be {self.every}. Give a whole number from 1 up.")


@dataclass(frozen=True)
class ExportedDataset:
    """What was written."""

    path: Path
    videos: int
    segments: int
    frames: int
    """A frame that several segments share is written and counted once."""
    notes: tuple[str, ...]


def write_dataset(
    graph: Graph,
    folder: Path,
    rows: Sequence[QueryRow],
    query: Row,
    options: DatasetOptions,
    progress: Progress,
) -> ExportedDataset:
    """Write a new folder, whole or not at all. `query` tells the manifest where the rows are from.

    Raises `InputError`, and `SourceError` before any frame is written.
    """
    segments = find_segments(graph, rows, options.margin_s)
    by_video = defaultdict[str, list[FoundSegment]](list)
    for segment in segments:
        by_video[segment.video].append(segment)
    recordings = {}
    for done, video in enumerate(by_video):
        progress("Checking the recordings", done, len(by_video))
        recordings[video] = _checked_source(_activity(graph, video), folder, every_frame=options.images)
    progress("Checking the recordings", len(by_video), len(by_video))

    notes = (
        [f"Rows with no times, which are left out: {left}."] if (left := len(rows) - len(segments)) else []
    )
    videos, entries, frames = {}, {}, 0
    with atomic_path(folder.resolve()) as draft:
        draft.mkdir()
        for video, own in by_video.items():
            activity = _activity(graph, video)
            source = SourceVideo(activity, recordings.pop(video), options.models, options.device)
            ranges = [range(one.start_frame, one.end_frame + 1, options.every) for one in own]
            wanted = sorted({frame for some in ranges for frame in some}) if options.images else []
            name = file_stem(activity.video.name, video)
            written = write_frames(draft / name, source, wanted, options.masks, progress) if wanted else set()
            if damaged := len(wanted) - len(written):
                notes.append(f"Damaged frames of {activity.video.name}, which are left out: {damaged}.")
            frames += len(written)
            videos[video] = describe_video(source, name if wanted else None)
            for segment, kept in zip(own, ranges, strict=True):
                entries[id(segment)] = describe_segment(source, segment, [n for n in kept if n in written])
        manifest = {"format": FORMAT, **query, "videos": videos}
        manifest["segments"] = [entries[id(segment)] for segment in segments]
        (draft / "manifest.json").write_text(json.dumps(manifest, indent=1, default=str), encoding="utf-8")
    return ExportedDataset(folder, len(videos), len(segments), frames, tuple(notes))


def _activity(graph: Graph, video: str) -> Activity:
    """Read one video at a time, so that memory stays flat and no writer waits for the frames."""
    with select(graph, [video]) as selection:
        return next(activities(selection))


def _checked_source(activity: Activity, folder: Path, *, every_frame: bool) -> Playback:
    recording = open_source(activity.video, every_frame=every_frame)
    for place in source_files(recording.path) if recording.path else ():
        if folder.resolve().is_relative_to(place):
            raise InputError(
                f"{folder} is inside the recording {place}, where its images would be taken for the "
                "recording's own. Name a folder outside it."
            )
    return recording
