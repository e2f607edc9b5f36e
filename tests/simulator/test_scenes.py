"""The physics does what the scripts say. These checks use poses and pixels, not the truth's own rules."""

from functools import cache

import numpy as np
import pytest

from affkg.renderer.motion import STORED, Form, Motion
from affkg.renderer.render import Renderer
from simulator import demo_motions, truth
from simulator.limbs import rotation
from simulator.physics import RATE
from simulator.scenes import SCENES
from simulator.stage import MisfireError, Variant
from simulator.take import shoot

take_of = cache(shoot)
SEEDS = range(3)


def poses(take, name):
    return take.trace.things[:, [thing.name for thing in take.stage.things].index(name)]


def handled(take):
    """The first thing that a hand touches, and when."""
    return next(
        (target, course.holds)
        for (relation, _, target), course in take.courses.items()
        if relation == "touches"
    )


def underside(thing, track):
    up = rotation(track).apply((0, 0, 1), inverse=True)
    if thing.form == Form.BOX:
        return track[:, 2] - abs(up) @ thing.half
    bottom, top, half = thing.parts[0].size
    if thing.form == Form.SPHERE:
        return track[:, 2] - top
    tilt = np.hypot(up[:, 0], up[:, 1])
    return track[:, 2] + np.minimum(-half * up[:, 2] - bottom * tilt, half * up[:, 2] - top * tilt)


def label_images(take, fps):
    motion = take.motion(fps)
    renderer = Renderer(motion, motion.camera(160, 120))
    return [renderer.picture(index).paint(motion.shapes["label"]) for index in range(len(motion))]


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize("scene", SCENES)
def test_things_rest_on_the_surface_exactly_when_the_truth_says_so(scene, seed):
    take = take_of(scene, seed)
    assert 4 <= len(take.trace.things) / RATE <= (30 if scene == "busy" else 10)
    for thing in take.stage.things:
        height = underside(thing, poses(take, thing.name))
        course = take.courses.get(("supports", "surface", thing.name))
        rests = course.holds if course else np.zeros(len(height), bool)
        assert (abs(height[rests]) < 0.003).all()
        assert np.count_nonzero(height[~rests] <= 0) <= 2  # a thrown thing's landing


@pytest.mark.parametrize("scene", sorted(SCENES.keys() - {"in-hand", "nobody", "busy"}))
def test_arms_come_from_outside_the_picture_at_human_speed_and_leave(scene):
    take = take_of(scene, 0)
    shown = [image.max() >= take.labels["hand1"] for image in label_images(take, 5)]
    assert (shown[0], any(shown), shown[-1]) == (False, True, False)
    for links in take.trace.arms:
        assert 0.3 < np.linalg.norm(np.diff(links[0].poses[:, :3], axis=0), axis=1).max() * RATE < 3


@pytest.mark.parametrize("seed", SEEDS)
def test_a_pushed_box_stops_with_the_hand_and_a_rolled_thing_goes_on(seed):
    def travel(scene):
        take = take_of(scene, seed)
        name, touched = handled(take)
        first, last, end = poses(take, name)[[0, np.flatnonzero(touched)[-1], -1], :3]
        return np.linalg.norm(last - first), np.linalg.norm(end - last)

    pushed, slid = travel("push")
    assert pushed > 0.08
    assert slid < 0.005
    assert travel("roll")[1] > 0.05


@pytest.mark.parametrize("seed", SEEDS)
def test_a_thrown_thing_flies_freely(seed):
    take = take_of("throw", seed)
    name, touched = handled(take)
    flight = poses(take, name)[np.flatnonzero(touched)[-1] + 1 :][: RATE // 6, :3]
    assert np.diff(flight, 2, axis=0).mean(axis=0) * RATE**2 == pytest.approx([0, 0, -9.81], abs=0.1)
    assert np.linalg.norm(flight[-1, :2] - flight[0, :2]) > 0.1


@pytest.mark.parametrize("seed", SEEDS)
def test_contents_travel_with_their_container(seed):
    take = take_of("carry-full", seed)
    container, content = (poses(take, thing.name)[:, :3] for thing in take.stage.things[:2])
    assert np.linalg.norm(content[-1] - content[0]) > 0.12
    assert np.linalg.norm(content - container, axis=1).max() < 0.12


@pytest.mark.parametrize("seed", SEEDS)
def test_the_mug_tips_past_level_and_its_grains_end_in_the_bowl(seed):
    take = take_of("pour", seed)
    assert rotation(poses(take, "mug")).apply((0, 0, 1))[:, 2].min() < -0.2
    grains = take.trace.things[-1, [not thing.scored for thing in take.stage.things], :3]
    assert np.linalg.norm(grains - poses(take, "bowl")[-1, :3], axis=1).max() < 0.12


@pytest.mark.parametrize("seed", SEEDS)
def test_a_hand_in_front_hides_a_thing_that_it_never_touches(seed):
    take = take_of("hand-in-front", seed)
    images = label_images(take, 2)
    thing = images[0] == take.labels[take.stage.things[0].name]
    assert any((image[thing] == take.labels["hand1"]).any() for image in images)
    assert not any(relation == "touches" for relation, *_ in take.courses)


@pytest.mark.parametrize(
    ("scene", "shown"), [("cover", [1, 0]), ("enters-late", [0, 1]), ("leaves-and-returns", [1, 0, 1])]
)
def test_a_thing_comes_and_goes(scene, shown):
    take = take_of(scene, 0)
    label = take.labels["die" if scene == "cover" else take.stage.things[0].name]
    seen = np.array([label in image for image in label_images(take, 5)])
    assert seen[np.diff(seen, prepend=not seen[0])].tolist() == shown


def test_the_benchmark_scene_has_900_frames_and_never_rests():
    take = take_of("busy", 0)
    assert len(take.motion(30)) == 900
    palm = take.trace.arms[0][0].poses[:, :3]
    assert np.ptp(palm.reshape(15, -1, 3), axis=1).max(axis=1).min() > 0.05


def test_a_draw_that_departs_from_its_script_is_refused():
    take = shoot("stack", 0)
    del take.stage.intended["touches", "hand", handled(take)[0]]
    with pytest.raises(MisfireError, match="hand touches"):
        truth.check_intent(take.stage, take.trace, take.courses)


def test_a_seed_fixes_a_scene_and_variants_apply_to_any():
    motion = take_of("stack", 0).motion(10)
    assert np.array_equal(motion.poses, shoot("stack", 0).motion(10).poses)
    assert not np.array_equal(motion.viewpoints[0], take_of("stack", 1).motion(10).viewpoints[0])
    varied = shoot("stack", 0, Variant(floor=True, moving_camera=True, robot=True))
    assert varied.stage.arms[0].build.robot
    assert min(varied.stage.furniture[0].size[:2]) > 2
    assert np.ptp(varied.motion(10).viewpoints[:, :3], axis=0).max() > 0.1


def test_the_demos_stored_motions_are_what_the_simulator_gives():
    motions = demo_motions.motions()
    assert {path.stem for path in STORED.glob("*.npz")} == motions.keys()
    for name, motion in motions.items():
        stored = Motion.load(STORED / f"{name}.npz")
        assert np.array_equal(stored.shapes, motion.shapes)
        assert np.allclose(stored.poses[..., :3], motion.poses[..., :3], atol=0.005)
