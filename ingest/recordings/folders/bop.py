"""A scene of the BOP benchmark (Hodan et al.), whose `scene_camera.json` has an entry for each image."""

import json
from dataclasses import astuple, replace
from pathlib import Path

import numpy as np

from affkg.errors import RecordingError
from affkg.ingest.read_options import ReadOptions
from affkg.ingest.recordings.folders.file_source import numbered_source
from affkg.ingest.recordings.folders.files import child, read_depth
from affkg.ingest.recordings.folders.names import frame_number, image_files, main_sequence
from affkg.ingest.recordings.intrinsics import Calibration, calibration_from
from affkg.ingest.recordings.source import Source


def matches(folder: Path) -> bool:
    """Tell whether the folder has this layout."""
    return (folder / "scene_camera.json").is_file() and (folder / "depth").is_dir()


def read(folder: Path, options: ReadOptions) -> Source:
    """Index the scene. It states no times and no rate."""
    cameras = _cameras(folder / "scene_camera.json")
    colors = main_sequence(image_files(child(folder, "rgb", "gray") or folder))
    depths = main_sequence(image_files(folder / "depth"))
    source = numbered_source(
        "BOP", colors, depths, lambda path: read_depth(path, cameras[frame_number(path)].depth_unit)
    )
    if unlisted := [path.name for path in source.color_files if frame_number(path) not in cameras]:
        raise RecordingError(
            f"scene_camera.json has no entry for {unlisted[0]}. Add one, or remove the image."
        )
    lenses = [cameras[frame_number(path)].lens for path in source.color_files]
    change_px = np.ptp([astuple(lens.camera) for lens in lenses], axis=0).max()
    if change_px > 1 and not options.intrinsics:
        source.warnings.append(
            f"Its intrinsics change by up to {change_px:.0f} pixels between images; the first are used."
        )
    return replace(source, color_lens=lenses[0])


def _cameras(path: Path) -> dict[int, Calibration]:
    try:
        return {int(image): calibration_from(entry) for image, entry in json.loads(path.read_bytes()).items()}
    except (ValueError, AttributeError, RecursionError, RecordingError) as error:
        raise RecordingError(f"{path.name} does not give a cam_K for each image number: {error}") from error
