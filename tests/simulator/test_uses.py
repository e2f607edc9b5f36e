"""The truth's affordances, and the people. These checks use poses and pixels, not the truth's own rules."""

from functools import cache

import numpy as np
import pytest
from scipy.ndimage import label

from affkg.renderer.render import Renderer
from simulator.limbs import rotation
from simulator.physics import RATE
from simulator.scenes import AFFORDANCE_SCENES, SCENES
from simulator.take import shoot
from simulator.uses import SPECIAL

take_of = cache(shoot)
SHOWN = {
    "pour": {"pourable", "can-receive-pour"},
    "cover": {"can-cover", "coverable"},
    "push": {"pushable"},
    "roll": {"rollable"},
    "throw": {"throwable"},
    "stack": set(),
    "hover": set(),
    "carry-full": set(),
}


def use_of(scene, affordance, seed=0):
    """The take, the use, and the poses of its thing."""
    take = take_of(scene, seed)
    (use,) = (use for use in take.uses if use.affordance == affordance and use.sure)
    return take, use, poses(take, use.object)


def poses(take, name):
    return take.trace.things[:, [thing.name for thing in take.stage.things].index(name)]


def member(take, name):
    return [link for link in take.trace.arms[0] if link.member == name]


@pytest.mark.parametrize("scene", AFFORDANCE_SCENES)
def test_a_scene_seldom_misfires_and_shows_its_first_thing(scene):
    take = take_of(scene, 0)
    assert len(take.misfires) <= 1
    assert 4 <= len(take.trace.things) / RATE <= 12
    assert take.stage.view.shows(take.trace.things[:1, 0, :3]).all()


@pytest.mark.parametrize("scene", SHOWN)
def test_the_scenes_of_the_relations_show_their_own_uses_alone(scene):
    uses = take_of(scene, 0).uses
    assert {use.affordance for use in uses if use.sure and use.affordance in SPECIAL} == SHOWN[scene]


def test_every_affordance_has_a_scene():
    scripted = {name for scene in AFFORDANCE_SCENES.values() for name in scene.shows.split()}
    assert scripted.union(*SHOWN.values()) == set(SPECIAL)
    assert not SCENES.keys() & AFFORDANCE_SCENES.keys()


@pytest.mark.parametrize(
    ("scene", "affordance", "sign"), [("pull", "pullable", 1), ("push-held", "pushable", -1)]
)
def test_a_dragged_thing_stays_on_the_table_and_ends_nearer_or_further(scene, affordance, sign):
    take, _, track = use_of(scene, affordance)
    before, after = np.linalg.norm(track[[0, -1], :3] - take.stage.arms[0].rest, axis=1)
    assert sign * (before - after) > 0.08
    assert np.ptp(track[:, 2]) < 0.003
    assert not any(use.sure for use in take.uses if use.affordance == "holdable")


def test_a_stirring_stick_goes_far_without_leaving_the_container():
    take, use, track = use_of("stir", "can-stir")
    path = track[use.holds, :2]
    assert np.linalg.norm(np.diff(path, axis=0), axis=1).sum() > 0.3
    assert np.linalg.norm(path - poses(take, use.partner)[0, :2], axis=1).max() < 0.07


def test_the_near_misses_of_pouring_lack_one_condition_each():
    def lowest_axis(scene):
        return rotation(take_of(scene, 0).trace.things[:, 1]).apply((0, 0, 1))[:, 2].min()

    over = take_of("carry-over", 0).trace.things
    assert np.linalg.norm(over[:, 1, :2] - over[:, 0, :2], axis=1).min() < 0.02
    assert lowest_axis("carry-over") > 0.99
    assert lowest_axis("tilt-beside") < 0.3


def test_a_cup_is_drunk_from_at_the_head_and_a_raised_one_stays_clear_of_it():
    def nearest(scene):
        take = take_of(scene, 0)
        return np.linalg.norm(
            take.trace.things[:, 0, :3] - member(take, "head")[0].poses[:, :3], axis=1
        ).min()

    assert nearest("drink") < 0.22 < 0.35 < nearest("raise-cup")


def test_a_sitter_is_over_the_seat_and_lower_than_when_standing():
    take, use, seat = use_of("sit", "sittable")
    head = member(take, "head")[0].poses
    assert np.linalg.norm(head[use.holds, :2] - seat[0, :2], axis=1).min() < 0.12
    assert head[use.holds, 2].max() < head[0, 2] - 0.25
    assert np.ptp(seat[:, :3], axis=0).max() < 0.01


@pytest.mark.parametrize("seed", range(3))
def test_a_kicked_thing_is_still_until_it_is_struck(seed):
    _, use, track = use_of("kick", "kickable", seed)
    assert np.ptp(track[: use.holds.argmax(), :3], axis=0).max() < 0.002
    assert np.linalg.norm(track[-1, :2] - track[0, :2]) > 0.15


@pytest.mark.parametrize("scene", ["drink", "sit", "kick", "two-people"])
def test_a_person_is_seen_in_one_piece_with_a_head_and_a_hand(scene):
    take = take_of(scene, 0)
    motion = take.motion(1)
    renderer = Renderer(motion, motion.camera(320, 240))
    image = renderer.picture(len(motion) // 2).paint(motion.shapes["label"])
    for n in range(1, len(take.stage.arms) + 1):
        parts = [image == take.labels[f"{name}{n}"] for name in ("head", "body", "hand")]
        assert all(part.sum() > 30 for part in parts)
        pieces = np.bincount(label(np.any(parts, axis=0))[0].ravel())[1:]
        assert pieces.max() > 0.8 * pieces.sum()


def test_a_thing_is_held_in_every_frame():
    _, use, _ = use_of("held-throughout", "holdable")
    assert use.holds.all()
