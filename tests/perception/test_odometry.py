"""Visual odometry, on a camera that sways as a head does."""

import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from affkg.ingest.frames import Camera, Frame
from affkg.ingest.geometry.odometry import Odometry
from affkg.ingest.geometry.view import View, rays

CAMERA = Camera(320, 240, 290, 290, 159.5, 119.5)


def view_of_wall(paint, turn, random):
    """Return what a turned camera sees of a painted wall a metre away."""
    directions = turn.apply(rays(CAMERA).reshape(-1, 3)).reshape(240, 320, 3).astype(np.float32)
    depth = 1 / directions[..., 2]
    color = cv2.remap(paint, 290 * directions[..., :2] * depth[..., None] + 300, None, cv2.INTER_LINEAR)
    noisy = (color + random.normal(0, 3, color.shape)).clip(0, 255).astype(np.uint8)
    return View(Frame(0, 0, noisy, depth), CAMERA)


@pytest.mark.parametrize("seed", range(3))
def test_a_swaying_camera_does_not_drift(seed):
    random = np.random.default_rng(seed)
    paint = cv2.resize(random.integers(0, 256, (50, 50, 3), np.uint8), (600, 600))
    seconds = np.arange(50)[:, None] / 10
    turns = Rotation.from_euler("xyz", [2, 3, 2] * np.sin(seconds * random.uniform(1, 2, 3)), degrees=True)
    first, *later = (view_of_wall(paint, turn, random) for turn in turns)

    odometry = Odometry(first)
    poses = np.array([odometry.locate(view) for view in later])

    ahead = (poses @ [0, 0, 1, 1])[:, :3]
    assert np.linalg.norm(ahead - turns[1:].apply([0, 0, 1]), axis=1).max() < 0.003
