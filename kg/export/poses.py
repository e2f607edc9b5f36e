"""Paths as rows of a table."""

from collections.abc import Iterator, Sequence

from affkg.activity.fields import PathRow, RotationRow
from affkg.kg.database.graph import Row
from affkg.kg.export.activities import poses_of
from affkg.kg.export.selection import Node

POSE_COLUMNS = ("x", "y", "z", "qx", "qy", "qz", "qw")
_DIGITS = 5


def pose_rows(
    path: Sequence[PathRow], rotations: Sequence[RotationRow] | None, frames: Sequence[int] | None = None
) -> Iterator[Row]:
    """Yield `frame`, the position in metres and any rotation, for those frames at which the place is known.

    By default the frames are those of the path's and the rotations' own rows.
    """
    import numpy as np

    from affkg.activity.paths import positions_at, rotations_at

    first = min(path)[0]
    wanted = sorted({row[0] for row in (*path, *(rotations or ()))}) if frames is None else frames
    if known := [frame for frame in wanted if frame >= first]:
        turns = [rotations_at(rotations, known).as_quat()] if rotations else []
        poses = np.hstack([positions_at(path, known), *turns]).round(_DIGITS).tolist()
        for frame, pose in zip(known, poses, strict=True):
            yield {"frame": frame, **dict(zip(POSE_COLUMNS, pose, strict=False))}


def stored_poses(path: Node) -> Iterator[Row]:
    """Yield the `pose_rows` of a `Path` node."""
    poses = poses_of([path.properties])
    return pose_rows(poses["path"], poses["rotations"])
