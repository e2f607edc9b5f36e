"""Tiny folders whose colour and depth images each show the moment at which they were taken."""

import numpy as np

from affkg.ingest.recordings import ReadOptions, open_recording
from simulator.recordings.writers import save

INTRINSICS = "15 15 8 6"
NEAREST_MM = 1000


def color_at(moment):
    return np.full((12, 16, 3), moment, np.uint8)


def depth_at(moment):
    return np.full((12, 16), NEAREST_MM + moment, np.uint16)


def write_stream(folder, pattern, names, moments=None):
    """Write a file for each of `names`, put into `pattern`. The moments count from 0 unless given."""
    for moment, name in zip(moments or range(len(names)), names, strict=True):
        is_depth = "depth" in pattern.lower()
        save(folder / pattern.format(name), depth_at(moment) if is_depth else color_at(moment))


def write_pairs(folder, names, moments=None):
    """Write rgb/ and depth/ with the same names, and a calibration."""
    for stream in ("rgb", "depth"):
        write_stream(folder, stream + "/{}.png", names, moments)
    save(folder / "K.txt", INTRINSICS)
    return folder


def moments_of(recording):
    """Return the moments in playing order, having checked that each pair's two images agree on theirs."""
    pairs = [(int(f.color[0, 0, 0]), round(f.depth[0, 0] * 1000.0) - NEAREST_MM) for f in recording.frames()]
    assert [color for color, _ in pairs] == [depth for _, depth in pairs]
    return [color for color, _ in pairs]


def play(folder, **options):
    """Return a folder's moments, and its times in milliseconds or None."""
    recording = open_recording(folder, ReadOptions(**options))
    return moments_of(recording), recording.clock and np.rint(recording.times_ns / 1e6).astype(int).tolist()
