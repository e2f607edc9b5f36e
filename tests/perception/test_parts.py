"""Properties of episodes, outlines, gravity and shapes."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from affkg.ingest.episodes import FLICKER_S, episodes
from affkg.ingest.frames import Camera, Frame
from affkg.ingest.geometry.planes import estimate_up
from affkg.ingest.geometry.room import WorldMapper
from affkg.ingest.geometry.shapes import HOLLOW, hollowness
from affkg.ingest.geometry.surfaces import Footprint
from affkg.ingest.geometry.view import rays
from affkg.ingest.sampling import prefetched
from affkg.ingest.timeline import FrameClock, Timeline

seeded = settings(derandomize=True, deadline=None, max_examples=100)
CAMERA = Camera(320, 240, 280, 280, 159.5, 119.5)


def spans(codes, fps, step=1, names="abc"):
    timeline = Timeline(
        np.arange(len(codes)) * step, FrameClock(np.rint(np.arange(len(codes) * step) * 1e9 / fps))
    )
    found = episodes(timeline, np.array(codes), list(names), "own", "one", None)
    return [(episode.relation, episode.start_frame, episode.end_frame) for episode in found]


@seeded
@given(st.lists(st.integers(0, 2), min_size=1, max_size=60), st.sampled_from([5, 10, 30]), st.integers(1, 3))
def test_episodes_tile_the_recording_without_flicker(codes, fps, step):
    found = spans(codes, fps, step)
    assert (found[0][1], found[-1][2]) == (0, (len(codes) - 1) * step)
    assert all(one[0] != other[0] and one[2] + 1 == other[1] for one, other in pairwise(found))
    assert all(last - first + 1 >= FLICKER_S * fps for _, first, last in found[1:-1])


def test_noise_is_judged_in_seconds():
    codes = [0] * 10 + [1] * 3 + [0] * 10
    assert spans(codes, fps=10) == [("a", 0, 9), ("b", 10, 12), ("a", 13, 22)]
    assert spans(codes, fps=30) == [("a", 0, 22)]


@seeded
@given(st.integers(0, 10_000))
def test_an_outline_agrees_with_the_convex_hull(seed):
    random = np.random.default_rng(seed)
    points, probes = random.normal(size=(30, 3)), 2 * random.normal(size=(50, 3))
    sides = ConvexHull(points[:, :2]).equations
    exact = (probes[:, :2] @ sides[:, :2].T + sides[:, 2]).max(axis=1)
    clear = np.abs(exact) > 0.1
    assert ((Footprint(points).distance(probes) > 0) == (exact > 0))[clear].all()


@pytest.mark.parametrize(("pitch", "roll"), [(15, 0), (35, 12), (60, -20), (89, 0)])
def test_gravity_comes_from_the_floor_and_not_from_the_larger_wall(pitch, roll):
    turn = Rotation.from_euler("xz", [pitch, roll], degrees=True)
    up, ahead = turn.apply([0, -1, 0]), turn.apply([0, 0, 1])
    floor, wall = -0.5 / np.minimum(rays(CAMERA) @ up, -1e-3), 1.1 / np.maximum(rays(CAMERA) @ ahead, 1e-3)
    frame = Frame(0, 0, np.zeros((240, 320, 3), np.uint8), np.minimum(floor, wall).astype(np.float32))
    room = WorldMapper(CAMERA, lambda views: estimate_up(views[0]))
    (view,) = next(room.windows([frame]))
    assert view.pose[2, :3] @ up > np.cos(np.radians(1))
    assert [round(surface.plane.offset, 2) for surface in room.surfaces] == [-0.5]


@pytest.mark.parametrize(("bulge", "is_hollow"), [(-1, True), (0, False), (1, False)])
def test_a_bowl_is_hollow_and_a_disc_or_a_dome_is_not(bulge, is_hollow):
    flat = np.random.default_rng(0).uniform(-0.08, 0.08, (3000, 2))
    flat = flat[np.linalg.norm(flat, axis=1) < 0.08]
    points = np.c_[flat, bulge * 0.6 * np.sqrt(0.08**2 - np.sum(flat**2, axis=1))]
    assert (hollowness(points, np.array([0, -0.2, 0.7])) > HOLLOW) == is_hollow


def test_reading_ahead_keeps_the_order_and_passes_errors_on():
    def failing():
        yield from range(1, 20)
        raise OSError("gone")

    taken = []
    with pytest.raises(OSError, match="gone"):
        taken.extend(prefetched(failing(), 4))
    assert taken == list(range(1, 20))
