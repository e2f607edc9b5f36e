"""The entries of a data set's manifest."""

import re
from datetime import timedelta
from functools import lru_cache
from pathlib import Path

from affkg.ingest.recordings.episode_sets import episode_path
from affkg.ingest.recordings.lerobot.dataset import EPISODE_NAME, load_dataset
from affkg.ingest.recordings.lerobot.parquet import read_columns
from affkg.ingest.source_video import SourceVideo
from affkg.kg.database.graph import Row
from affkg.kg.export.segments import FoundSegment

_VIDEO_KEYS = {"name", "source", "digest", "settings", "started", "task", "frames", "fps", "world_frame"}
_ENTITY_KEYS = {"id", "kind", "category", "category_confidence", "size", "part_of"}


def describe_video(source: SourceVideo, folder: str | None) -> Row:
    """Return a video's source, its camera as the frames have it, and its entities with their labels."""
    camera = source.recording.camera
    return source.activity.video.model_dump(mode="json", include=_VIDEO_KEYS) | {
        "folder": folder,
        "width": camera.width,
        "height": camera.height,
        "intrinsics": [camera.fx, camera.fy, camera.cx, camera.cy],
        "entities": [
            entity.model_dump(mode="json", include=_ENTITY_KEYS)
            | {"name": source.legend[entity.id].name, "label": source.legend[entity.id].label}
            for entity in source.activity.entities
        ],
    }


def describe_segment(source: SourceVideo, segment: FoundSegment, frames: list[int]) -> Row:
    """Return where a segment is in its recording. `frames` are those of it that were written."""
    video = source.activity.video
    start_s = video.seconds(segment.start_frame)
    return {
        "video": video.name,
        "video_id": segment.video,
        "source": video.source,
        "start_frame": segment.start_frame,
        "end_frame": segment.end_frame,
        "start_s": start_s,
        "end_s": video.seconds(segment.end_frame),
        "started": video.started and (video.started + timedelta(seconds=start_s)).isoformat(),
        "frames": frames,
        "lerobot": _lerobot_range(source.recording.path, segment),
        "row": dict(segment.row),
    }


def _lerobot_range(path: Path | None, segment: FoundSegment) -> Row | None:
    """Return a segment in LeRobot's terms, whose ranges leave out their ends. None for another format."""
    place = path and episode_path(path)
    if not (place and place.is_lerobot):
        return None
    dataset = load_dataset(place.container)
    named = EPISODE_NAME.fullmatch(place.episode or "")
    episode = int(named[1]) if named else next(iter(dataset.episodes.values()))["episode_index"]
    start, stop = segment.start_frame, segment.end_frame + 1
    found = {"root": str(place.container), "episode_index": episode, "from_frame": start, "to_frame": stop}
    file = dataset.data_file(f"episode_{episode:06d}")
    if (first := _first_indices(file, file.stat().st_ctime_ns).get(episode)) is not None:
        found |= {"dataset_from_index": first + start, "dataset_to_index": first + stop}
    return found


@lru_cache(1)
def _first_indices(file: Path, changed_ns: int) -> dict[int, int]:
    """Return the `index` in the whole data set of each episode's first row, if the Parquet file has it."""
    table = read_columns(file, re.compile("episode_index|index"))
    if "index" not in table.column_names:
        return {}
    firsts = table.group_by("episode_index").aggregate([("index", "min")])
    return dict(zip(firsts["episode_index"].to_pylist(), firsts["index_min"].to_pylist(), strict=True))
