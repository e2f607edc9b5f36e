from dataclasses import replace

import mujoco
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from affkg.ingest.recordings import open_recording
from affkg.renderer.bag import write_bag
from affkg.renderer.motion import SHAPE, WALL, Form, Motion, Pattern
from affkg.renderer.render import Renderer
from affkg.renderer.sensor import film
from simulator.take import shoot

LEVEL = (0, 0, 0, 1)


def still_life(*shapes, frames=1):
    """Shapes as (form, size, pose), before a camera at the origin that looks along z."""
    rows = [(form, size, Pattern.CHECKS, 0.02, [(1, 0, 0), (0, 0, 1)], 1, True) for form, size, _ in shapes]
    poses = np.tile(np.float32([pose for *_, pose in shapes]), (frames, 1, 1))
    viewpoints = np.tile(np.float32((0, 0, 0, *LEVEL)), (frames, 1))
    return Motion(np.array(rows, SHAPE), poses, viewpoints, np.float32((0, 0, -1)), 0.9, 10.0, 0)


def rays(camera):
    rows, columns = np.mgrid[: camera.height, : camera.width]
    return np.dstack([(columns - camera.cx) / camera.fx, (rows - camera.cy) / camera.fy, np.ones(rows.shape)])


def wall(distance):
    return Form.BOX, (9, 9, 0.1), (0, 0, distance + 0.1, *LEVEL)


@pytest.mark.parametrize("form", [Form.BOX, Form.SPHERE, Form.CAPSULE, Form.CYLINDER])
def test_depth_agrees_with_the_engines_own_ray_test(form):
    random, hits = np.random.default_rng(form), 0
    for _ in range(12):
        # Long shapes also reach behind the camera, where screen bounds are easy to get wrong.
        x, y, z = random.uniform(0.05, (0.15, 0.15, 1.0))
        size = {Form.BOX: (x, y, z), Form.SPHERE: (x, x, x)}.get(form, (x, x, z))
        position, turn = random.uniform((-0.3, -0.2, 0.5), (0.3, 0.2, 0.8)), Rotation.random(rng=random)
        motion = still_life((form, size, (*position, *turn.as_quat())))
        camera = motion.camera(48, 36)
        kind = getattr(mujoco.mjtGeom, f"mjGEOM_{form.name}")
        geom = position, turn.as_matrix().ravel(), np.array(size if form == Form.BOX else (x, z, 0))
        expected = np.array(
            [mujoco.mju_rayGeom(*geom, np.zeros(3), ray, kind) for ray in rays(camera).reshape(-1, 3)]
        )
        picture = Renderer(motion, camera).picture(0)
        drawn = np.where(picture.seen == 0, picture.depth, -1).ravel()
        assert np.count_nonzero(abs(drawn - expected) > 1e-4) <= 1
        hits += np.count_nonzero(expected > 0)
    assert hits > 500


def test_a_cup_is_open_at_the_top_and_closed_below():
    size = (0.06, 0.1, 0.05)
    for turn, expected in ((1, 0, 0, 0), 0.55 - WALL), (LEVEL, 0.45):
        motion = still_life((Form.CUP, size, (0, 0, 0.5, *turn)))
        assert Renderer(motion, motion.camera(65, 49)).picture(0).depth[24, 32] == pytest.approx(expected)


def test_every_point_of_a_cup_lies_in_its_wall_or_bottom():
    for turn in Rotation.random(10, rng=1):
        motion = still_life((Form.CUP, (0.06, 0.1, 0.05), (0, 0, 0.5, *turn.as_quat())))
        camera = motion.camera(160, 120)
        picture = Renderer(motion, camera).picture(0)
        points = (rays(camera) * picture.depth[..., None])[picture.seen == 0]
        x, y, z = turn.apply(points - np.array((0, 0, 0.5)), inverse=True).T
        inset = 0.08 + 0.4 * z - np.hypot(x, y)
        assert len(points) > 1000
        assert ((inset > -1e-5) & (abs(z) < 0.05 + 1e-5)).all()
        assert ((inset < WALL + 1e-5) | (z < WALL - 0.05 + 1e-5)).all()


def test_the_cached_background_changes_no_depth_or_colour():
    motion = shoot("put-in", 0).motion(2)
    camera = motion.camera(160, 120)
    renderer = Renderer(motion, camera)
    for index in range(len(motion)):
        alone = replace(motion, poses=motion.poses[[index]], viewpoints=motion.viewpoints[[index]])
        fresh, cached = Renderer(alone, camera).picture(0), renderer.picture(index)
        assert np.array_equal(fresh.depth, cached.depth)
        assert (fresh.color != cached.color).any(axis=2).sum() <= 5  # where two shapes tie


def test_depth_noise_is_unbiased_and_grows_with_the_square_of_the_range():
    spreads = []
    for distance in 1, 2:
        motion = still_life(wall(distance))
        depth = next(film(motion, motion.camera(640, 480))).depth
        assert 0 < np.mean(depth == 0) < 0.01
        assert depth[depth > 0].mean() == pytest.approx(1000 * distance, abs=1)
        spreads.append(depth[depth > 0].std())
    assert spreads == pytest.approx([2, 8], rel=0.15)


def test_edges_lose_readings_and_grow_fat_and_a_shadow_lies_on_the_left():
    motion = still_life(wall(1.5), (Form.BOX, (0.1, 0.1, 0.01), (0, 0, 0.7, *LEVEL)))
    shot = next(film(motion, motion.camera(640, 480)))
    rows, columns = np.nonzero(shot.exact.seen == 1)
    band = shot.depth[rows.min() : rows.max()]
    left, right = band[:, columns.min() - 4], band[:, columns.max() + 1]
    assert (left == 0).all()
    assert np.mean(right == 0) > 0.1
    assert np.mean((right > 0) & (right < 800)) > 0.2


def test_a_black_shape_gives_colour_and_no_depth():
    motion = still_life(wall(1.5), (Form.SPHERE, (0.1,) * 3, (0, 0, 1, *LEVEL)))
    motion.shapes["has_depth"][1] = False
    shot = next(film(motion, motion.camera(160, 120)))
    assert shot.color[shot.exact.seen == 1].any()
    assert not shot.depth[shot.exact.seen == 1].any()


def test_a_stored_motion_reads_back_from_its_bag_pixel_for_pixel(tmp_path):
    motion = still_life(wall(1.5), (Form.SPHERE, (0.1,) * 3, (0, 0, 1, *LEVEL)), frames=4)
    motion.save(tmp_path / "motion.npz")
    write_bag(Motion.load(tmp_path / "motion.npz"), tmp_path / "ball.bag", (160, 120))
    recording, camera = open_recording(tmp_path / "ball.bag"), motion.camera(160, 120)
    assert (recording.camera, recording.fps) == (camera, pytest.approx(10))
    for frame, shot in zip(recording.frames(), film(motion, camera), strict=True):
        assert np.array_equal(frame.color, shot.color)
        assert np.allclose(frame.depth, shot.depth / 1000)


def test_an_interrupted_bag_leaves_nothing(tmp_path):
    def interrupt(*_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_bag(still_life(wall(1), frames=2), tmp_path / "wall.bag", (64, 48), interrupt)
    assert not list(tmp_path.iterdir())
