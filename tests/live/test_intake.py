"""The queue of a live stream, on a clock of the test's own."""

import threading
from itertools import pairwise
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from affkg.ingest.geometry.room import WINDOW
from affkg.ingest.live.intake import BUDGET_S, MIN_WINDOW_S, FrameQueue, Window
from affkg.ingest.recordings.receiver import TimedPair
from affkg.ingest.timeline import PAUSE_S


class Camera:
    """Puts pairs into a queue, and takes `pace` times their own time over it."""

    def __init__(self, fps=30, pace=1.0):
        self.now, self.fps, self.pace, self.count = SimpleNamespace(s=0.0), fps, pace, 0
        self.queue = FrameQueue(lambda: self.now.s)

    def run(self, seconds):
        for _ in range(round(seconds * self.fps)):
            self.now.s += self.pace / self.fps
            self.queue.put(TimedPair(round(self.count * 1e9 / self.fps), None, None))
            self.count += 1


@pytest.mark.parametrize(("fps", "rate"), [(5, 5), (10, 10), (30, 10), (60, 12)])
def test_about_ten_pairs_a_second_are_analysed_and_the_rest_are_not_called_dropped(fps, rate):
    camera = Camera(fps)
    camera.run(4)
    window = camera.queue.take()
    assert (len(window.pairs), window.dropped) == (4 * rate, 0)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.floats(0.01, 0.5), st.sampled_from([15, 25, 30]))
def test_a_slow_analysis_gets_fewer_frames_and_does_not_fall_further_behind(frame_cost_s, fps):
    camera, times, durations = Camera(fps), [], []
    camera.run(MIN_WINDOW_S + 0.5)
    for _ in range(12):
        window = camera.queue.take()
        times += [pair.time_ns / 1e9 for pair in window.pairs] if len(durations) > 2 else []
        durations.append(frame_cost_s * len(window.pairs))
        camera.run(max(durations[-1], MIN_WINDOW_S + 0.5))
        camera.queue.done(window, durations[-1])
    assert durations[-1] <= BUDGET_S + 2 * frame_cost_s
    assert max(later - earlier for earlier, later in pairwise(times)) < PAUSE_S
    assert bool(window.dropped) == (frame_cost_s > BUDGET_S / (len(window.pairs) + window.dropped))


def test_a_camera_never_waits_and_the_queue_stays_bounded():
    camera = Camera()
    camera.run(60)
    window = camera.queue.take()
    assert (len(window.pairs), window.dropped) == (WINDOW, 600 - WINDOW)
    assert window.pairs[-1].time_ns > 59.8e9


def test_a_replay_waits_and_loses_nothing():
    camera, taken = Camera(pace=0.1), []

    def work():
        while window := camera.queue.take():
            taken.append(window)
            camera.queue.done(window, 1000)

    worker = threading.Thread(target=work)
    worker.start()
    camera.run(60)
    camera.queue.flush()
    camera.queue.close()
    worker.join()
    assert [(len(window.pairs), window.dropped) for window in taken] == [(WINDOW, 0)] * 3 + [(120, 0)]
    assert not any(window.in_haste for window in taken)


def test_what_a_source_left_when_it_stalled_is_analysed():
    camera = Camera()
    camera.run(1)
    camera.now.s += MIN_WINDOW_S + 1
    assert len(camera.queue.take().pairs) == 10


@pytest.mark.parametrize(("frame_cost_s", "in_haste"), [(0.01, False), (0.5, True)])
def test_a_camera_is_analysed_in_haste_unless_the_analysis_has_always_kept_up(frame_cost_s, in_haste):
    camera, hasty = Camera(), []
    for cost_s in (frame_cost_s, *[0.01] * 12):
        camera.run(MIN_WINDOW_S + 0.5)
        hasty.append((window := camera.queue.take()).in_haste)
        camera.queue.done(window, cost_s * len(window.pairs))
    assert (hasty[0], hasty[-1], window.dropped) == (True, in_haste, 0)


def test_a_backlog_is_worked_off_though_a_frame_costs_as_much_as_the_longest_step():
    camera, window_s = Camera(), 15
    camera.queue.done(Window([None], 0), 0.75)
    for _ in range(3):
        camera.run(window_s)
        window = camera.queue.take()
        camera.queue.done(window, window_s := 0.75 * len(window.pairs))
    assert window_s < 5
