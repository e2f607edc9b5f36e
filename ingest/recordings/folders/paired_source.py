"""The source of one camera's files: paired, in the order of taking, with their times."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from affkg.ingest.read_options import ReadOptions
from affkg.ingest.recordings.folders.calibration_files import (
    FolderCalibration,
)
from affkg.ingest.recordings.folders.counters import stride
from affkg.ingest.recordings.folders.depth_readers import depth_reader
from affkg.ingest.recordings.folders.file_source import file_source, short_name
from affkg.ingest.recordings.folders.frame_files import FrameFiles, pair_frames
from affkg.ingest.recordings.pairing import Pairs
from affkg.ingest.recordings.source import Source
from affkg.ingest.recordings.timing import date_of


def paired_source(
    frames: Sequence[FrameFiles], calibration: FolderCalibration, options: ReadOptions
) -> Source:
    """Return the source of a colour stream and, if there is one, a depth stream."""
    color, depth = frames[0].in_time_order(), frames[1].in_time_order() if len(frames) > 1 else None
    every = np.arange(len(color.files))
    colors, depths, warnings = (
        pair_frames(color, depth, options.depth_offset) if depth else Pairs(every, every, [])
    )
    paired = [color.take(colors), *([depth.take(depths)] if depth else [])]
    depth_files = paired[1].files if depth else []
    read_depth = depth_reader(depth_files, calibration.depth_unit or options.depth_unit)
    source = file_source("image folder", paired[0].files, depth_files, read_depth)
    source.details["first_color_file"] = short_name(paired[0].files[0])
    if depth:
        unpaired = sum(len(stream.files) for stream in frames) - 2 * len(colors)
        source.details.update(first_depth_file=short_name(depth_files[0]), unpaired_images=unpaired)
    times_ns = next((stream.times_ns for stream in paired if stream.times_ns is not None), None)
    slots, fps = color.slots(), calibration.fps
    if fps and times_ns is None and color.counters is not None and (step := stride(color.counters)) > 1:
        warnings.append(
            f"Its files are numbered {step:g} apart, so the stated {fps:g} a second may not be their rate."
        )
        fps = None
    return replace(
        source,
        times_ns=times_ns,
        started=None if times_ns is None else date_of(int(times_ns[0])),
        frame_slots=None if slots is None else slots[colors],
        fps=fps,
        color_lens=calibration.lens,
        warnings=warnings,
    )
