"""Folders of colour and depth images."""

from pathlib import Path

from affkg.ingest.read_options import ReadOptions
from affkg.ingest.recordings.folders.files import child, entries, opener, pair_by_name
from affkg.ingest.recordings.intrinsics import load_lens
from affkg.ingest.recordings.pairing import leftovers
from affkg.ingest.recordings.source import Source


def matches(folder: Path) -> bool:
    """Tell whether the folder has this layout."""
    return bool(child(folder, "rgb", "color") and child(folder, "depth"))


def read(folder: Path, options: ReadOptions) -> Source:
    """Index the folder."""
    colors, depths = (
        entries(child(folder, "rgb", "color") or folder),
        entries(child(folder, "depth") or folder),
    )
    pairs = pair_by_name(colors, depths)
    calibration = child(folder, "intrinsic.json")
    return Source(
        "image folder",
        len(pairs),
        opener(pairs),
        color_lens=load_lens(calibration) if calibration else None,
        warnings=leftovers(len(pairs), len(colors), len(depths)),
    )
