"""An episode of a LeRobot data set as a `Source`."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from affkg.errors import RecordingError
from affkg.ingest.read_options import ReadOptions
from affkg.ingest.recordings.arrays.image_rows import image_shape
from affkg.ingest.recordings.arrays.metadata import Metadata
from affkg.ingest.recordings.episode_choice import choose_episode
from affkg.ingest.recordings.folders.time_units import SECOND_NS, unit_named
from affkg.ingest.recordings.lerobot.dataset import EPISODE_NAME, LeRobotDataset, load_dataset, metadata_files
from affkg.ingest.recordings.lerobot.depth_video import is_flagged_depth
from affkg.ingest.recordings.lerobot.parquet import column_reader, read_columns
from affkg.ingest.recordings.lerobot.streams import ColumnStream, VideoStream
from affkg.ingest.recordings.sidecar import with_sidecar
from affkg.ingest.recordings.source import Fetch, Source, Times
from affkg.ingest.recordings.stamp_repair import ascending_times
from affkg.ingest.recordings.stream_keys import choose_streams, given_key, is_derived, names_depth
from affkg.ingest.recordings.stream_names import words
from affkg.ingest.recordings.timing import date_of


def episode_names(root: Path) -> list[str]:
    """Return the names of the episodes, such as `episode_000003`."""
    return list(load_dataset(root).episodes)


def episode_files(root: Path, episode: str | None) -> list[Path]:
    """Return the metadata, and the Parquet file and videos of an episode; or the whole folder."""
    try:
        dataset = load_dataset(root)
        name = _choose(dataset, episode)
        videos = [dataset.video_file(name, key) for key in dataset.video_keys]
        return [*metadata_files(root), dataset.data_file(name), *videos]
    except RecordingError, OSError:
        return [root]


def sidecar_folders(root: Path) -> list[Path]:
    """Return where a calibration file may lie. LeRobot itself stores no intrinsics."""
    return [root, root / "meta"]


def read(root: Path, episode: str | None, options: ReadOptions) -> Source:
    """Index one camera of the named episode, or of the only one."""
    dataset = load_dataset(root)
    episode, features = _choose(dataset, episode), dataset.features
    color_keys, depth_keys = _image_keys(features)
    keys = replace(
        options,
        color_key=given_key(options.color_key, features, "--color-key"),
        depth_key=given_key(options.depth_key, features, "--depth-key"),
    )
    if not (color_keys or keys.color_key):
        raise RecordingError("None of its features is a colour image or video. Name one with --color-key.")
    streams = choose_streams(color_keys, depth_keys, keys)
    color_key, depth_key = streams.color, streams.depth
    time_key = given_key(options.time_key, features, "--time-key") or "timestamp"
    rows, seconds = _rows(dataset, episode, "timestamp")
    stamps = seconds if time_key == "timestamp" else _rows(dataset, episode, time_key)[1]
    times_ns, warnings = ascending_times(
        stamps, SECOND_NS if time_key == "timestamp" else unit_named(time_key)
    )
    if times_ns is None and options.time_key and len(rows) > 1:
        raise RecordingError(f"{time_key} does not step like times in s, ms, us or ns. Leave out --time-key.")

    def stream(key: str) -> VideoStream | ColumnStream:
        if key not in dataset.video_keys:
            return ColumnStream(dataset.data_file(episode), key, rows)
        since_start = np.nan_to_num(seconds.astype(np.float64) * 1e9).clip(0, 2**62).astype(np.int64)
        return VideoStream(dataset.video_file(episode, key), dataset.video_span(episode, key), since_start)

    colors, depths = stream(color_key), stream(depth_key) if depth_key else None
    metadata = Metadata(_values(dataset, episode, int(rows[0])), color_key, streams.all_cameras)
    stated = metadata.calibration(depth_key, options)
    lens, unit, fps = with_sidecar(stated, sidecar_folders(root), streams, options)

    @contextmanager
    def open_pairs() -> Iterator[Fetch]:
        key = depth_key or color_key
        depth_reader = depths.depths(key, _info(features[key]), unit) if depths else nullcontext()
        with colors.colors() as color_at, depth_reader as depth_at:
            yield lambda index, shrink: (color_at(index, shrink), depth_at(index) if depth_at else None)

    return Source(
        f"LeRobot {dataset.info.get('codebase_version', '')}".strip(),
        len(rows),
        open_pairs,
        times_ns,
        fps,
        lens,
        details=streams.details | {"time_key": time_key},
        warnings=warnings,
        started=None if times_ns is None else date_of(int(times_ns[0])),
        task=dataset.task(episode),
        stored_bytes=lambda: chain(colors.stored_bytes(), depths.stored_bytes() if depths else ()),
    )


def _choose(dataset: LeRobotDataset, wanted: str | None) -> str:
    """Return an episode's name. Its number need not be padded."""
    if number := EPISODE_NAME.fullmatch(wanted or ""):
        wanted = f"episode_{int(number[1]):06d}"
    if wanted in dataset.episodes:
        return str(wanted)
    return choose_episode(dataset.root, list(dataset.episodes), wanted) or ""


def _info(feature: Mapping[str, Any]) -> dict[str, Any]:
    parts = (feature.get(name) for name in ("video_info", "info"))
    return {name: value for part in parts if isinstance(part, dict) for name, value in part.items()}


def _image_keys(features: Mapping[str, Mapping[str, Any]]) -> tuple[list[str], list[str]]:
    """Return the keys of colour features and of depth features."""
    colors, depths = list[str](), list[str]()
    for key, feature in features.items():
        sides = feature.get("shape")
        shape = (
            image_shape(tuple(sides)) if isinstance(sides, list) and {*map(type, sides)} == {int} else None
        )
        is_picture = feature.get("dtype") in ("image", "video")
        if (is_picture or shape) and not is_derived(key):
            if names_depth(key) or is_flagged_depth(_info(feature)):
                depths.append(key)
            elif is_picture or (shape and shape[2] > 1):
                colors.append(key)
    return colors, depths


def _rows(dataset: LeRobotDataset, episode: str, column: str) -> tuple[Times, NDArray[Any]]:
    """Return an episode's (frames,) rows in its Parquet file, and a column's numbers in them."""
    path = dataset.data_file(episode)
    table = read_columns(path, re.compile(f"episode_index|{re.escape(column)}"))
    try:
        episodes, values = (
            np.stack(table[name].to_numpy()).reshape(len(table)) for name in ("episode_index", column)
        )
        rows = np.flatnonzero(episodes == dataset.episodes[episode]["episode_index"])
        values = values[rows] if values.dtype.kind in "iuf" else values[rows].astype(np.float64)
    except (KeyError, ValueError, TypeError) as error:
        raise RecordingError(f"{path.name} lacks one number a row in episode_index or {column}.") from error
    if not len(rows):
        raise RecordingError(f"{path.name} has no row of {episode}. Copy the data set again.")
    return rows, values


def _values(dataset: LeRobotDataset, episode: str, row: int) -> dict[str, Any]:
    """Return what may describe a camera: `info.json`, and the first row of any column of intrinsics."""
    values = {name: value for name, value in dataset.info.items() if name != "features"}
    for key, feature in dataset.features.items():
        values[key] = {
            name: value for name, value in feature.items() if name not in ("info", "shape")
        } | _info(feature)
        if {"intrinsics", "intrinsic", "k"} & {*words(key)} and key not in dataset.video_keys:
            with column_reader(dataset.data_file(episode), key) as cell_at:
                values[key] = cell_at(row)
    return values
