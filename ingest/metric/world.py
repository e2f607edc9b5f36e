"""The frame that a video's positions are given in: the robot's, or a level one of the video's own."""

import hashlib
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from affkg.activity import Video
from affkg.ingest.geometry.arrays import UP, Array, Floats
from affkg.ingest.geometry.surfaces import Surface

_STEEP_SINE = 0.25
"""A camera that looks within 14 degrees of straight down faces where the top of its picture is."""


class WorldFrame(NamedTuple):
    """A named frame."""

    name: str
    to_world: Floats
    """(samples, 4, 4), from perception's world to this frame."""


def level_frame(video: Video, frames: Array, camera: Floats, surfaces: Iterable[Surface]) -> WorldFrame:
    """Return the frame with z up, x ahead of the camera's first 4x4 pose, and its origin below that.

    z is 0 on the first of the surfaces, or with none at the camera. No other video's frame has its name.
    """
    ahead = camera[:2, 2] if np.linalg.norm(camera[:2, 2]) > _STEEP_SINE else -camera[:2, 1]
    x = np.r_[ahead / np.linalg.norm(ahead), 0]
    ground = next((corners(surface)[:, 2].mean() for surface in surfaces), camera[2, 3])
    to_world = np.eye(4)
    to_world[:3, :3] = x, np.cross(UP, x), UP
    to_world[:3, 3] = -to_world[:3, :3] @ np.r_[camera[:2, 3], ground]
    name = "level-" + hashlib.sha256(f"{video.digest} {frames[0]}".encode()).hexdigest()[:8]
    return WorldFrame(name, np.broadcast_to(to_world, (len(frames), 4, 4)))


def corners(surface: Surface) -> Floats:
    """Return the (n, 3) corners of a surface's outline, in perception's world."""
    flat, plane = surface.outline.corners.astype(float), surface.plane
    return np.c_[flat, (plane.offset - flat @ plane.normal[:2]) / plane.normal[2]]
