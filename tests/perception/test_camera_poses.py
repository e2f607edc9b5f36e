"""A recording's own camera poses, on a simulated moving camera."""

from contextlib import nullcontext
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import RigidTransform, Rotation

from affkg.ingest.networks import shared_networks
from affkg.ingest.perception.observer import Observer
from affkg.ingest.recordings import Playback, ReadOptions
from affkg.ingest.recordings.gravity import UpDirection
from affkg.ingest.recordings.lens import Lens
from affkg.ingest.recordings.source import Depth, Source
from affkg.renderer.sensor import film
from simulator.take import shoot

ANY_WORLD = RigidTransform.from_components([3, -2, 1], Rotation.from_euler("xyz", [1.5, 0.3, 2])).as_matrix()


@pytest.fixture(scope="module")
def take():
    """The camera, the images and the true poses at one frame a second."""
    motion = shoot("moving-camera", 0).motion(1)
    camera, (shifts, turns) = motion.camera(320, 240), np.split(motion.viewpoints.astype(float), [3], axis=1)
    poses = RigidTransform.from_components(shifts, Rotation.from_quat(turns)).as_matrix()
    return camera, [(shot.color, shot.depth) for shot in film(motion, camera)], poses


def observed(camera, images, poses, turns=0):
    """Return the observations of a camera that is rolled by some quarter turns, and shows no corners."""
    poses = poses @ np.linalg.matrix_power(
        [[0, 1, 0, 0], [-1, 0, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]], 3 * turns
    )

    def fetch(index, shrink):
        color, depth = (np.rot90(image, turns).copy() for image in images[index])
        return np.full_like(color, 128), Depth(depth)

    source = Source(
        "test", len(images), lambda: nullcontext(fetch), fps=1, color_lens=Lens(camera.turned(turns))
    )
    source = replace(
        source, pose=lambda k: ANY_WORLD @ poses[k], up=lambda k: UpDirection(tuple(poses[k, 2, :3]), "test")
    )
    recording = Playback("phone", source, ReadOptions())
    return [
        observation
        for _, observation in next(Observer(recording, shared_networks()).windows(recording.frames()))
    ]


@pytest.mark.parametrize("turns", range(4))
def test_the_upright_views_have_the_recorded_poses(take, turns):
    camera, images, poses = take
    found = np.array([observation.view.pose for observation in observed(camera, images, poses, turns)])
    true_steps = np.linalg.solve(poses[0], poses)
    assert np.abs(true_steps - np.eye(4)).max() > 0.1
    assert np.linalg.solve(found[0], found) == pytest.approx(true_steps, abs=0.01)
    assert found[:, 2, :3] == pytest.approx(poses[:, 2, :3], abs=0.02)


def test_a_camera_on_a_tripod_keeps_one_pose_though_its_own_jitter(take):
    camera, images, poses = take
    jittered = poses[[0] * 4]
    jittered[:, :3, 3] += np.random.default_rng(0).normal(0, 2e-4, (4, 3))
    # The room lays the second view on the surfaces that it found in the first.
    _, first, *others = (observation.view.pose for observation in observed(camera, images[:1] * 4, jittered))
    assert all(np.array_equal(first, other) for other in others)
