"""A scene of the BOP benchmark (Hodan et al.), whose `scene_camera.json` has an entry for each image."""

import json
from dataclasses import astuple
from pathlib import Path

import numpy as np

from affkg.errors import RecordingError
from affkg.ingest.read_options import ReadOptions
from affkg.ingest.recordings.folders.files import child, opener, read_depth
from affkg.ingest.recordings.folders.names import frame_number, image_files, main_sequence, pair_by_name
from affkg.ingest.recordings.intrinsics import Calibration, calibration_from
from affkg.ingest.recordings.pairing import leftovers
from affkg.ingest.recordings.source import Source


def matches(folder: Path) -> bool:
    """Tell whether the folder has this layout."""
    return (folder / "scene_camera.json").is_file() and (folder / "depth").is_dir()


def read(folder: Path, options: ReadOptions) -> Source:
    """Index the folder."""
    cameras = _cameras(folder / "scene_camera.json")
    colors = main_sequence(image_files(child(folder, "rgb", "gray") or folder))
    depths = main_sequence(image_files(folder / "depth"))
    pairs = pair_by_name(colors, depths)
    if unlisted := [path.name for _, path in pairs if frame_number(path) not in cameras]:
        raise RecordingError(
            f"scene_camera.json has no entry for {unlisted[0]}. Add one, or remove the image."
        )
    open_pairs = opener(pairs, lambda path: read_depth(path, cameras[frame_number(path)].depth_unit))
    lenses = [cameras[frame_number(path)].lens for _, path in pairs]
    warnings = leftovers(len(pairs), len(colors), len(depths))
    if (
        change := np.ptp([astuple(lens.camera) for lens in lenses], axis=0).max()
    ) > 1 and not options.intrinsics:
        warnings.append(
            f"Its intrinsics change by up to {change:.0f} pixels between images; the first are used."
        )
    return Source("BOP", len(pairs), open_pairs, color_lens=lenses[0], warnings=warnings)


def _cameras(path: Path) -> dict[int, Calibration]:
    try:
        return {int(image): calibration_from(entry) for image, entry in json.loads(path.read_bytes()).items()}
    except (ValueError, AttributeError, RecursionError, RecordingError) as error:
        raise RecordingError(f"{path.name} does not give a cam_K for each image number: {error}") from error
