"""An episode of an HDF5, Zarr or `.npz` file as a `Source`."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from affkg.errors import RecordingError
from affkg.ingest.read_options import ReadOptions
from affkg.ingest.recordings.arrays.episodes import (
    EPISODE_NAME,
    Listing,
    StoredEpisode,
    find_episodes,
    list_episode,
    list_group,
)
from affkg.ingest.recordings.arrays.files import open_store
from affkg.ingest.recordings.arrays.image_rows import color_of, depth_of
from affkg.ingest.recordings.arrays.metadata import Metadata
from affkg.ingest.recordings.arrays.npz import NpzStore
from affkg.ingest.recordings.arrays.pairs import RowPairs, pair_rows
from affkg.ingest.recordings.arrays.roles import choose_arrays, image_keys
from affkg.ingest.recordings.arrays.store import ArrayStore, join
from affkg.ingest.recordings.episode_choice import choose_episode
from affkg.ingest.recordings.sidecar import with_sidecar
from affkg.ingest.recordings.source import Color, Depth, Fetch, Source
from affkg.ingest.recordings.stream_keys import is_derived, names_depth
from affkg.ingest.recordings.stream_names import words
from affkg.ingest.recordings.timing import date_of

_Z_BUFFER = 0.9, 1.0
"""MuJoCo's raw depth buffer lies in this range for all but the nearest centimetres."""


def episode_names(path: Path) -> list[str]:
    """Return the names of a file's episodes, or none if it is itself one."""
    with open_store(path) as store:
        return list(find_episodes(store, list_group(store, "")))


def looks_recorded(path: Path) -> bool:
    """Tell a file of episodes or camera images from one of weights, masks or embeddings."""
    with open_store(path) as store:
        top = list_group(store, "")
        colors, depths = image_keys(top.arrays)
        unusable = [problem.partition(" ")[0] for problem in top.unusable]
        return bool(
            colors
            or any(names_depth(key) and not is_derived(key) for key in [*depths, *unusable])
            or any(EPISODE_NAME.fullmatch(key.rpartition("/")[2]) for key in top.episodes)
            or (EPISODE_NAME.fullmatch(path.stem) and not isinstance(store, NpzStore))
        )


def read(path: Path, episode_name: str | None, options: ReadOptions) -> Source:
    """Index one camera of the named episode, or of the only one."""
    with open_store(path) as store:
        top = list_group(store, "")
        episodes = find_episodes(store, top)
        episode = _choose(path, episodes, episode_name)
        listing = list_episode(store, episode) if episode.group else top
        prefix = join(episode.group, "")
        arrays = {key.removeprefix(prefix): array for key, array in listing.arrays.items()}
        options = _with_keys_below(prefix, options)
        streams = choose_arrays(arrays, listing.unusable, options)
        color_key, depth_key = streams.color, streams.depth
        values = _values(store, listing, prefix)
        if episode.group:
            inside = tuple(f"{other.group}/" for other in episodes.values())
            values = {
                key: v for key, v in _values(store, top, "").items() if not key.startswith(inside)
            } | values
        first_rows = None
        if episode.rows:
            number = list(episodes.values()).index(episode)
            first_rows = {len(episodes): number, arrays[color_key].rows: episode.rows.start}
        metadata = Metadata(values, color_key, streams.all_cameras, first_rows)
        pairs = pair_rows(arrays, color_key, depth_key, episode.rows, metadata, options)
        if depth_key and any(key.endswith("env_args") for key in values):
            _refuse_z_buffer(depth_of(arrays[depth_key].row_reader()(pairs.depths[0]), None).values)
        stated, task = metadata.calibration(depth_key, options), metadata.task()
    lens, unit, fps = with_sidecar(stated, sidecar_folders(path), streams, options)
    # ALOHA hands RGB to OpenCV's encoder, which takes it for BGR.
    bgr = "bgr" in words(color_key) or ("compress_len" in arrays and len(arrays[color_key].shape) < 3)
    return Source(
        store.format_name,
        len(pairs.colors),
        partial(_open_pairs, path, prefix + color_key, depth_key and prefix + depth_key, pairs, unit, bgr),
        pairs.times_ns,
        fps,
        lens,
        details=streams.details | ({"time_key": pairs.time_key} if pairs.time_key else {}),
        warnings=pairs.warnings,
        started=None if pairs.times_ns is None else date_of(int(pairs.times_ns[0])),
        task=task,
    )


def sidecar_folders(path: Path) -> list[Path]:
    """Return where a calibration file for the episodes may lie."""
    return [path, path.parent] if path.is_dir() else [path.parent]


def _choose(path: Path, episodes: Mapping[str, StoredEpisode], wanted: str | None) -> StoredEpisode:
    """Return an episode by its name or by its group's whole key."""
    wanted = next((name for name, episode in episodes.items() if episode.group == wanted), wanted)
    name = choose_episode(path, list(episodes), wanted)
    return episodes[name] if name else StoredEpisode()


def _with_keys_below(prefix: str, options: ReadOptions) -> ReadOptions:
    """Return the options with their keys relative to the episode's group."""
    color, depth, time = (
        key and key.lstrip("/").removeprefix(prefix)
        for key in (options.color_key, options.depth_key, options.time_key)
    )
    return replace(options, color_key=color, depth_key=depth, time_key=time)


def _values(store: ArrayStore, listing: Listing, prefix: str) -> dict[str, Any]:
    """Return all attributes and arrays, by their keys without `prefix`."""
    attributes = {
        join(key, name): value
        for key in [*listing.groups, *listing.arrays]
        for name, value in store.attributes(key).items()
    }
    return {key.removeprefix(prefix): value for key, value in (attributes | listing.arrays).items()}


def _refuse_z_buffer(depth: NDArray[Any]) -> None:
    if depth.dtype.kind == "f" and _Z_BUFFER[0] < np.median(depth) < depth.max() <= _Z_BUFFER[1]:
        raise RecordingError(
            "Its depth is the simulator's normalised z-buffer, not metres. "
            "Save it through robosuite's get_real_depth_map."
        )


@contextmanager
def _open_pairs(
    path: Path, color_key: str, depth_key: str | None, pairs: RowPairs, unit: float | None, bgr: bool
) -> Iterator[Fetch]:
    with open_store(path) as store:
        colors, depths = store.array(color_key), store.array(depth_key or color_key)
        if colors is None or depths is None:
            raise RecordingError("It has changed since it was opened. Try again.")
        color_at, depth_at = colors.row_reader(), depths.row_reader()

        def fetch(index: int, shrink: int) -> tuple[Color, Depth | None]:
            color = color_of(color_at(int(pairs.colors[index])), shrink)
            depth = depth_of(depth_at(int(pairs.depths[index])), unit) if depth_key else None
            if depth is not None and not (depth.values.any() or color.any()):
                raise RecordingError("Its colour and depth are all zeros: they were never written.")
            return color[..., ::-1] if bgr else color, depth

        yield fetch
