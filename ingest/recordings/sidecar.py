"""Completing what a file of episodes states with the calibration files that lie beside it."""

from collections.abc import Sequence
from pathlib import Path

from affkg.errors import RecordingError
from affkg.ingest.read_options import ReadOptions
from affkg.ingest.recordings.folders.calibration_files import FolderCalibration, find_calibration
from affkg.ingest.recordings.stream_keys import CameraKeys


def with_sidecar(
    stated: FolderCalibration, folders: Sequence[Path], streams: CameraKeys, options: ReadOptions
) -> FolderCalibration:
    """Fill the gaps in what a recording states. A bad file matters only if the intrinsics are a gap."""
    try:
        found = find_calibration(options, *folders, camera=streams.camera, other_cameras=streams.all_cameras)
    except RecordingError:
        if stated.lens is None:
            raise
        return stated
    return FolderCalibration(
        stated.lens or found.lens, stated.depth_unit or found.depth_unit, stated.fps or found.fps
    )
