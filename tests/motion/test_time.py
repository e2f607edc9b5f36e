"""Motion through pauses, dropped frames and changes of rate."""

from dataclasses import replace

import numpy as np
import pytest

from affkg.ingest.motion.timing import TimeAxis
from affkg.ingest.motion.trajectories import Trajectory
from affkg.ingest.timeline import FrameClock, Timeline
from simulator.puppets import BLOCK, FPS, FRAMES, PuppetScript, keyed, play
from tests.motion.scripts import CASES, END, on_floor, standing


def timed(pause_s=0.0, after=0, dropped=()):
    """Return the times of a recording that lacks some frames, and pauses after one."""
    return {frame: frame / FPS + pause_s * (frame > after) for frame in range(FRAMES) if frame not in dropped}


def motion(script, times=None):
    """Return the episodes that motion adds, each as its relation and the script's first and last frames."""
    frames = [*(times or range(FRAMES))]
    return [
        (episode.relation, frames[episode.start_frame], frames[episode.end_frame])
        for episode in play(script, times=times).episodes
        if episode.calculus not in ("RCC2", "DiSR")
    ]


def relations(script, times=None):
    return {relation for relation, _, _ in motion(script, times)}


@pytest.mark.parametrize("pause_s", [1.5, 3, 60])
def test_a_ball_that_is_elsewhere_after_a_pause_was_not_kicked(pause_s):
    script = on_floor((0.2, 0.2, 0.2), keyed((20, -0.2, 0, 0.1), (21, 0.9, 0, 0.1)), standing(-0.45))
    assert "kicks" in relations(script)
    assert motion(script, timed(pause_s, after=20)) == []


def test_a_thing_that_is_on_the_floor_after_a_pause_did_not_fly():
    path = keyed((20, -0.6, 0, 0.9), (21, 0.4, 0, 0.025))
    script = PuppetScript({"it": (BLOCK, path)}, [("table", "Sup", "it", 0, END)])
    assert {"falling", "flying"} <= relations(script)
    assert motion(script, timed(1.1, after=20)) == []


@pytest.mark.parametrize("case", ["pour", "stir", "throw", "roll", "kick", "cover", "sit", "pull"])
def test_a_pause_before_a_use_changes_nothing(case):
    script = CASES[case][0]
    assert motion(script, timed(60, after=2)) == motion(script)


@pytest.mark.parametrize("case", ["pour", "stir", "throw", "roll", "slide on", "kick", "lid", "swing"])
def test_a_use_is_the_same_with_a_fifth_of_the_frames_dropped(case):
    script, dropped = CASES[case][0], range(3, FRAMES, 5)
    assert relations(script, timed(dropped=dropped)) == relations(script)


def test_frames_dropped_while_a_thing_is_lowered_make_no_fall():
    path = keyed((10, 0, 0, 0.5), (30, 0, 0, 0.025))
    script = PuppetScript({"it": (BLOCK, path)}, [("table", "Sup", "it", 30, END)])
    assert motion(script, timed(dropped=range(22, 30))) == [("moving", 11, 30), ("carried", 11, 21)]


def test_a_throw_at_a_fifth_of_the_speed_is_none():
    assert "flying" not in relations(CASES["throw"][0], {frame: 5 * frame / FPS for frame in range(FRAMES)})


def test_a_movement_ends_at_a_pause_and_starts_again_after_it():
    moves = [
        span for relation, *span in motion(CASES["pull"][0], timed(30, after=17)) if relation == "moving"
    ]
    assert moves == [[11, 17], [19, 25]]


def test_a_moment_at_a_seat_on_each_side_of_a_pause_is_no_sitting():
    seated = CASES["sit"][0]
    frames = np.where(np.isin(np.arange(FRAMES), [29, 30, 31, 32]), END, 0)
    script = replace(seated, person=[path[frames] for path in seated.person])
    assert motion(script, timed(60, after=30)) == []


def test_a_cover_that_is_gone_after_a_pause_covers_until_then():
    covering = CASES["lid"][0]
    size, path = covering.things["it"]
    path = np.where(np.arange(FRAMES)[:, None] > 42, (0.4, 0, 0.01, 0), path)
    script = replace(covering, things=covering.things | {"it": (size, path)})
    assert ("covers", 33, 42) in motion(script, timed(60, after=42))


def test_an_object_that_is_found_again_only_some_frames_after_a_pause_has_not_moved():
    class Pose:
        noise_m = 0.003

        def __init__(self, x):
            self.centre = np.array([x, 0.0, 0])

    time = TimeAxis(Timeline(np.arange(10), FrameClock(1e8 * np.arange(10) + 6e10 * (np.arange(10) > 4))))
    for sightings, moves in (([0, 1, 2, 3, 4, 7, 8, 9], False), (range(10), True)):
        assert Trajectory("it", {0: Pose(0), 7: Pose(1)}, np.array(sightings), time).moving.any() == moves


@pytest.mark.parametrize("seed", range(20))
def test_no_window_or_duration_reaches_into_a_pause(seed):
    random = np.random.default_rng(seed)
    steps = random.choice([0, 0.1, 0.3, 40], 50, p=[0.05, 0.7, 0.15, 0.1])
    time = TimeAxis(Timeline(np.arange(51), FrameClock(1e9 * np.r_[0, np.cumsum(steps)])))
    assert time.duration_s(slice(0, 51)) == pytest.approx(np.where(steps > 1, 0.1, steps).sum(), abs=0.01)
    for sample in range(51):
        window = time.window(sample, *random.uniform(0, 100, 2))
        assert window.start <= sample < window.stop
        assert (steps[window.start : window.stop - 1] < 1).all()
