"""ARKit's camera poses. Its world has y against gravity."""

from dataclasses import replace

import numpy as np

from affkg.errors import RecordingError
from affkg.ingest.read_options import unit_vector
from affkg.ingest.recordings.gravity import UpDirection
from affkg.ingest.recordings.lens import Floats, rigid
from affkg.ingest.recordings.source import Source

OPTICAL_TO_OPENGL = np.diag([1.0, -1.0, -1.0, 1.0])
"""ARKit's camera has y up and looks along -z."""


def with_poses(source: Source, rows: Floats, optical_to_camera: Floats, origin: str) -> Source:
    """Return the source with a pose and an up direction for each pair that has a valid row.

    Args:
        source: The pairs.
        rows: (pairs, 7), a quaternion x, y, z, w and metres, which take the app's camera frame to the world.
        optical_to_camera: 4x4, from the optical frame to the app's camera frame.
        origin: Names the file of the poses.
    """

    def pose(index: int) -> Floats | None:
        try:
            return rigid(rows[index, :4], rows[index, 4:]) @ optical_to_camera
        except RecordingError:
            return None

    def up(index: int) -> UpDirection | None:
        matrix = pose(index)
        return None if matrix is None else UpDirection(unit_vector(matrix[1, :3]), origin)

    return replace(source, pose=pose, up=up)
