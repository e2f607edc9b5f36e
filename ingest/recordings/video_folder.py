"""A colour video beside a folder of depth images."""

from collections.abc import Buffer, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from affkg.errors import RecordingError
from affkg.ingest.read_options import ReadOptions
from affkg.ingest.recordings.folders import names
from affkg.ingest.recordings.folders.calibration_files import (
    find_calibration,
)
from affkg.ingest.recordings.folders.depth_readers import depth_reader
from affkg.ingest.recordings.folders.file_source import DepthReader, short_name
from affkg.ingest.recordings.folders.files import entries
from affkg.ingest.recordings.folders.frame_files import FrameFiles
from affkg.ingest.recordings.folders.time_files import with_stated_times
from affkg.ingest.recordings.pairing import Indices, unpaired_warnings
from affkg.ingest.recordings.source import Color, Depth, Fetch, Source
from affkg.ingest.recordings.stream_keys import choose_streams, given_key, is_derived, names_depth
from affkg.ingest.recordings.stream_names import camera_words
from affkg.ingest.recordings.timing import date_of
from affkg.ingest.recordings.video_track import VIDEO_SUFFIX, VideoTrack, index_video

_LOST_AT_THE_END = 2
"""Frames by which a recorder that is stopped may leave one stream shorter. More suggests another rate."""


def matches(folder: Path) -> bool:
    """Tell whether a folder holds a colour video and a folder of depth images."""
    return bool(_videos(folder) and _depth_folders(folder))


def read(folder: Path, options: ReadOptions) -> Source:
    """Index one camera's video and depth images, with the calibration that lies beside them."""
    videos, depth_folders = _videos(folder), _depth_folders(folder)
    keys = replace(
        options,
        color_key=given_key(
            options.color_key and VIDEO_SUFFIX.sub("", options.color_key), videos, "--color-key"
        ),
        depth_key=given_key(options.depth_key, depth_folders, "--depth-key"),
        depth_optional=False,
    )
    streams = choose_streams(list(videos), list(depth_folders), keys)
    track = index_video(videos[streams.color])
    depths = FrameFiles.from_names(depth_files(depth_folders[streams.depth or ""]))
    depths = _with_listed_times(depths, folder, streams.camera, options).in_time_order()
    frames, places = _pair(track, depths, options.depth_offset)
    paired = depths.take(places)
    lens, unit, _ = find_calibration(
        options, folder, camera=streams.camera, other_cameras=streams.all_cameras
    )
    pairs = list(zip(frames.tolist(), paired.files, strict=True))
    source = video_source(
        "video and depth images", track, pairs, depth_reader(paired.files, unit or options.depth_unit)
    )
    if paired.times_ns is not None:  # a recorder's stamps are truer than its video's nominal rate
        source = replace(source, times_ns=paired.times_ns, started=date_of(int(paired.times_ns[0])))
    warnings = unpaired_warnings(len(pairs), len(track), len(depths.files))
    return replace(source, color_lens=lens, details=streams.details, warnings=warnings)


def video_source(
    format_name: str, track: VideoTrack, pairs: Sequence[tuple[int, Path]], read_depth: DepthReader
) -> Source:
    """Return the source of pairs of a video frame's index and a depth file, at the video's times.

    Colour is not rotated as a player would, since a recorder saves both images as its sensor saw them.
    """

    @contextmanager
    def open_pairs() -> Iterator[Fetch]:
        with track.colors() as color_at:

            def fetch(index: int, shrink: int) -> tuple[Color, Depth | None]:
                frame, path = pairs[index]
                try:
                    depth = read_depth(path)
                except (RecordingError, OSError, ValueError) as error:
                    raise RecordingError(f"{short_name(path)}: {error}") from error
                return color_at(frame, shrink), depth

            yield fetch

    def stored_bytes() -> Iterator[Buffer]:
        yield from track.stored_bytes()
        for _, path in pairs:
            with suppress(OSError):
                yield path.read_bytes()

    times_ns = track.times_ns[[frame for frame, _ in pairs]]
    return Source(
        format_name, len(pairs), open_pairs, times_ns, started=track.created, stored_bytes=stored_bytes
    )


def depth_files(folder: Path) -> list[Path]:
    """Return the numbered depth files of a folder, in order."""
    return names.main_sequence(names.image_files(folder, names.FRAME_SUFFIXES))


def _videos(folder: Path) -> dict[str, Path]:
    files = (path for path in entries(folder) if VIDEO_SUFFIX.search(path.name))
    return {path.stem: path for path in files if not (is_derived(path.stem) or names_depth(path.stem))}


def _depth_folders(folder: Path) -> dict[str, Path]:
    named = (path for path in entries(folder) if names_depth(path.name) and not is_derived(path.name))
    return {
        path.name: path for path in named if path.is_dir() and names.image_files(path, names.FRAME_SUFFIXES)
    }


def _with_listed_times(depths: FrameFiles, folder: Path, camera: str, options: ReadOptions) -> FrameFiles:
    """Return the depth files with the times of any list in the folder, such as `timestamps.txt`."""
    counted = range(0) if depths.counters is None else range(depths.counters[0], depths.counters[-1] + 1)
    try:
        return with_stated_times(depths, "color", camera_words(camera), [folder], counted)[0]
    except RecordingError as error:
        if options.fps:
            return depths
        raise RecordingError(f"{error} Or give the rate with --fps.") from error


def _pair(track: VideoTrack, depths: FrameFiles, offset: int | None) -> tuple[Indices, Indices]:
    """Return the places of paired video frames and depth files. `offset` is frame 0's depth number."""
    count, numbers = len(depths.files), depths.counters
    if offset is None and count == len(track):
        return np.arange(count), np.arange(count)
    if numbers is not None:
        first = int(numbers[0]) if offset is None else offset
        lost = abs(int(numbers[-1]) - first + 1 - len(track))
        paired = np.flatnonzero((first <= numbers) & (numbers < first + len(track)))
        if len(paired) and (offset is not None or not lost or (first <= 1 and lost <= _LOST_AT_THE_END)):
            return numbers[paired] - first, paired
    raise RecordingError(
        f"{track.path.name} has {len(track)} frames and {depths.files[0].parent.name}/ has {count} images, "
        "so which were taken together is not known. If both ran at one rate, give the number of the first "
        "frame's depth image with --depth-offset."
    )
