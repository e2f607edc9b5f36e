"""The order, the times and the pairing of a bag's images, whatever its clocks do."""

from datetime import UTC, datetime
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from affkg.errors import RecordingError
from affkg.ingest.recordings import ReadOptions, find_recordings, open_recording
from affkg.ingest.recordings.bags.clock_steps import LATEST_NS, MessageTimes
from affkg.ingest.recordings.bags.clocks import capture_times
from affkg.ingest.recordings.bags.message_order import capture_order
from affkg.ingest.recordings.pairing import pair_by_time
from simulator.recordings.bag_writers import only_part, ros, write_mcap, write_ros1, write_ros2
from simulator.recordings.scene import CAMERA, real

START_S = 1_700_000_000
STARTED = datetime.fromtimestamp(START_S, UTC)
NUMBERS = np.arange(40)
EVEN = NUMBERS / 10
UNEVEN = EVEN + 5 * (NUMBERS >= 10) + 0.1 * (NUMBERS >= 31)
"""With a pause and a dropped frame."""
STEPS_S = [-START_S + 5, -3600, -4, -0.95, -0.3, -0.2, -0.1, -0.07, 0.07, 0.1, 0.5, 3, 3600, 10**8]


def stream(seconds, stamps=None, arrivals=None, latency=0.0):
    """Return the times of images taken at `seconds`, which either clock may tell wrongly."""
    stamp_ns, arrival_ns, position = (
        START_S * 10**9 + np.rint(np.asarray(times) * 1e9).astype(np.int64)
        for times in (
            seconds if stamps is None else stamps,
            (seconds if arrivals is None else arrivals) + latency,
            seconds + latency,
        )
    )
    return MessageTimes(stamp_ns, arrival_ns, position)


def messages(color, depth, ros1=True, shown=None):
    """Return a bag's messages in the order of their positions. Each image holds its number, or `shown`."""
    r, rows = ros(ros1), []
    for is_depth, times in enumerate((color, depth)):
        for index, (stamp_ns, arrival_ns, position) in enumerate(np.transpose(times).tolist()):
            number = shown[is_depth][index] if shown else index
            image = np.full((12, 16), 1000 + number, "u2") if is_depth else np.full((12, 16, 3), number, "u1")
            message = r.image(stamp_ns, "", image, ("rgb8", "16UC1")[is_depth])
            rows.append((position, ("/c/rgb/image", "/c/depth/image")[is_depth], arrival_ns, message))
    info = "/c/rgb/camera_info", 1, r.info("", CAMERA.resized(16, 12))
    return [info, *(row[1:] for row in sorted(rows, key=lambda row: row[0]))]


def opened(tmp_path, color, depth, shown=None, **flags):
    return open_recording(
        write_ros1(tmp_path / "a.bag", messages(color, depth, True, shown)), ReadOptions(**flags)
    )


def numbers_of(recording):
    return [(f.color[0, 0, 0], round(f.depth[0, 0] * 1000 - 1000)) for f in recording.frames()]


def assert_true(recording, seconds, tolerance_s=1e-6):
    assert numbers_of(recording) == [(n, n) for n in range(len(seconds))]
    assert recording.times_ns / 1e9 == pytest.approx(seconds, abs=tolerance_s)


def assert_timed(color, depth, seconds, tolerance_s=1e-6, clock=None):
    """As `assert_true`, with no file."""
    (color_order, color), (depth_order, depth) = capture_order(color), capture_order(depth)
    times = capture_times(color, depth, clock)
    pairs = pair_by_time(times.color_ns, times.depth_ns)
    assert color_order[pairs.colors].tolist() == depth_order[pairs.depths].tolist() == [*range(len(seconds))]
    assert (times.color_ns - times.color_ns[0]) / 1e9 == pytest.approx(seconds, abs=tolerance_s)


@pytest.mark.parametrize("clocks", ["stamps", "arrivals", "stamps arrivals"])
@pytest.mark.parametrize("streams", ["color", "depth", "color depth"])
def test_a_step_of_any_size_changes_no_order_time_or_pair(clocks, streams):
    for step_s, at, jitter_s in product(STEPS_S, (5, 24, 36), (0, 0.01)):
        everywhere = len(clocks.split()) == 2
        if everywhere and (0 < step_s < 0.2 or (len(streams.split()) == 2 and 0 < step_s < 10**5)):
            continue  # nothing tells such a step from jitter or from a pause
        wrong = dict.fromkeys(clocks.split(), UNEVEN + step_s * (at <= NUMBERS))
        latencies = np.random.default_rng(at).uniform(0, jitter_s, (2, 40)) + np.array([[0.02], [0.03]])
        color, depth = (
            stream(UNEVEN, latency=latency, **(wrong if name in streams else {}))
            for name, latency in zip(("color", "depth"), latencies, strict=True)
        )
        try:
            assert_timed(color, depth, UNEVEN, 1e-6 + 2 * jitter_s)
        except (AssertionError, RecordingError) as error:
            pytest.fail(f"a step of {step_s} s at {at}, with jitter of {jitter_s} s: {error}")


@pytest.mark.parametrize("seed", range(20))
def test_many_steps_drops_and_pauses_in_long_streams(seed):
    rng = np.random.default_rng(seed)
    seconds = np.cumsum(rng.choice([1, 2, 90], 600, p=[0.96, 0.03, 0.01])) / 30
    steady = np.flatnonzero(np.diff(seconds, prepend=0) < 0.04)[10::25]
    streams = []
    for _ in range(2):
        steps = np.zeros(600)
        steps[rng.choice(steady, 5, replace=False)] = rng.choice([-1, 1], 5) * 10 ** rng.uniform(-1, 4, 5)
        streams.append(stream(seconds, seconds + np.cumsum(steps), latency=rng.exponential(0.003, 600)))
    assert_timed(*streams, seconds - seconds[0], 0.02)


@pytest.mark.parametrize("step_s", [-7, -2, 2])
def test_one_streams_clock_steps_during_a_pause(step_s):
    assert_timed(stream(UNEVEN), stream(UNEVEN, UNEVEN + step_s * (NUMBERS >= 10)), UNEVEN)


@pytest.mark.parametrize("container", ["ros1", "sqlite", "cut sqlite", "mcap"])
def test_the_hosts_clock_steps_back_in_every_container(tmp_path, container):
    wrong = UNEVEN - 0.95 * (NUMBERS >= 24)
    rows = messages(*[stream(UNEVEN, wrong, wrong)] * 2, container == "ros1")
    path = {"ros1": write_ros1, "mcap": write_mcap}.get(container, write_ros2)(tmp_path / "a", rows)
    if container == "cut sqlite":
        only_part(path).write_bytes(only_part(path).read_bytes()[:-5000])
    recording = open_recording(path)
    assert recording.frame_count > 30
    assert_true(recording, UNEVEN[: recording.frame_count])
    assert recording.source.started == STARTED
    assert ("stepped 1 time(s), by up to -0.950 s") in " ".join(recording.warnings)


@pytest.mark.parametrize("clocks", ["stamps", "arrivals", "stamps arrivals"])
def test_a_split_bag_whose_clock_and_file_names_step_back(tmp_path, clocks):
    wrong = EVEN - 3600 * ((20 if " " not in clocks else 13) <= NUMBERS)
    rows = messages(*[stream(EVEN, **dict.fromkeys(clocks.split(), wrong))] * 2)
    write_ros1(tmp_path / "run_2024-05-01-10-00-00_0.bag", rows[:41])
    write_ros1(tmp_path / "run_2024-05-01-09-00-02_1.bag", rows[41:])
    assert find_recordings(tmp_path) == [tmp_path]
    assert_true(open_recording(tmp_path), EVEN)


STAMPS = {
    "all zero": lambda s: s * 0 - START_S,
    "all alike": lambda s: s * 0,
    "first zero": lambda s: np.where(NUMBERS < 3, -START_S, s),
    "some zero": lambda s: np.where(NUMBERS % 5 == 0, -START_S, s),
    "stuck": lambda s: np.where((NUMBERS > 20) & (NUMBERS < 27), s[20], s),
    "each twice": lambda s: s[NUMBERS // 2 * 2],
    "whole seconds": lambda s: np.floor(s + 1e-6),
    "one wild": lambda s: s + 500 * (NUMBERS == 20),
    "ahead for a while": lambda s: s + 0.5 * ((NUMBERS > 15) & (NUMBERS < 22)),
    "uptime": lambda s: s - START_S + 360,
    "half a second off": lambda s: s - 0.5,
    "set right later": lambda s: s + 0.4 * (NUMBERS < 15),
}


@pytest.mark.parametrize("fault", STAMPS)
@pytest.mark.parametrize("streams", ["color", "depth", "color depth"])
def test_faulty_stamps(tmp_path, fault, streams):
    color, depth = (
        stream(UNEVEN, STAMPS[fault](UNEVEN) if s in streams else None) for s in ("color", "depth")
    )
    recording = opened(tmp_path, color, depth)
    assert_true(recording, UNEVEN)
    assert abs((recording.source.started - STARTED).total_seconds()) <= 0.5 * ("half" in fault)


def test_an_image_that_is_published_twice_is_not_paired_with_later_depth(tmp_path):
    halves = NUMBERS // 2 * 2
    recording = opened(tmp_path, stream(EVEN, EVEN[halves]), stream(EVEN), (halves, NUMBERS))
    assert numbers_of(recording) == [(n, n) for n in range(0, 40, 2)]


@pytest.mark.parametrize("how", ["overtaken", "sorted as text", "reversed"])
def test_images_that_were_written_out_of_order(tmp_path, how):
    order = {
        "overtaken": np.r_[:7, 8, 7, 9:20, 23, 20:23, 24:38, 39, 38],
        "sorted as text": np.array(sorted(NUMBERS, key=str)),
        "reversed": NUMBERS[::-1],
    }[how]
    times = stream(EVEN, EVEN[order], None if how == "overtaken" else EVEN[order])
    assert_true(opened(tmp_path, times, times, (order, order)), EVEN)


@pytest.mark.parametrize("pace", [1e-8, 0.02, 0.5, 1.11, 3])
def test_a_converters_or_a_players_pace_takes_no_pause_away(pace):
    times = stream(UNEVEN, arrivals=(UNEVEN if pace > 0.1 else EVEN) * pace)
    assert_timed(times, times, UNEVEN)


@pytest.mark.parametrize("queue", [1, 3, 12])
@pytest.mark.parametrize("service_s", [0.002, 0.06])
def test_a_recorder_that_stalls_and_drops_images_is_no_step(queue, service_s):
    seconds = np.r_[: 20 + queue, 50:120] / 10
    arrivals = np.maximum(seconds, (5 + service_s * (np.arange(len(seconds)) - 20)) * (seconds >= 2))
    assert_timed(*[stream(seconds, arrivals=arrivals)] * 2, seconds)


def test_noisy_stamps_add_up_to_no_drift():
    seconds, rng = np.arange(2000) / 30, np.random.default_rng(0)
    times = stream(seconds, seconds + rng.normal(0, 0.012, 2000), latency=rng.exponential(0.003, 2000))
    found_ns, true_ns = capture_times(times, times).color_ns, stream(seconds).stamp_ns
    assert np.mean(found_ns == times.stamp_ns) > 0.95
    assert np.abs(found_ns - true_ns).max() <= np.abs(times.stamp_ns - true_ns).max()


def test_depth_that_arrives_late_is_paired_by_its_stamps():
    assert_timed(stream(EVEN), stream(EVEN, latency=0.7), EVEN)


def test_two_clocks_that_drift_apart():
    seconds = np.arange(3000) / 30
    assert_timed(stream(seconds), stream(seconds, seconds * 1.001 - 1000), seconds)


def test_a_delay_that_may_be_another_clock_stops_with_the_flag_that_settles_it():
    latency = np.random.default_rng(0).uniform(0, 0.04, 40)
    color, depth = stream(EVEN, latency=latency[::-1]), stream(EVEN, EVEN - 0.5, latency=latency)
    with pytest.raises(
        RecordingError, match=r"depth arrived 0\.[45]\d s later.*--clock stamps.*--clock arrival"
    ):
        capture_times(color, depth)
    assert_timed(color, depth, EVEN, clock="arrival")
    times = capture_times(color, depth, "stamps")
    assert times.color_ns[0] == times.depth_ns[5]


READINGS = st.integers(0, 12).map(lambda n: n * 10**8) | st.integers(0, 2**32 * 10**9) | st.just(LATEST_NS)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.tuples(st.booleans(), READINGS, READINGS), max_size=16))
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_senseless_clocks_give_rising_times_or_none(rows):
    table = np.array([(0, 0, 0), (1, 0, 0), *rows], np.int64)
    streams = [
        MessageTimes(*table[at, 1:].T, at) for at in (np.flatnonzero(table[:, 0] == n) for n in (0, 1))
    ]
    if times := capture_times(*(capture_order(times)[1] for times in streams), "arrival"):
        assert (np.diff(times.color_ns) > 0).all()
        assert (np.diff(times.depth_ns) > 0).all()


def test_images_of_different_moments_are_never_paired(tmp_path):
    with pytest.raises(RecordingError, match=r"at least 0\.200 s apart"):
        opened(tmp_path, stream(NUMBERS[:6] * 1.0), stream(NUMBERS[:6] + 0.2))


def test_depth_at_30_and_colour_at_13_hertz_pair_by_time(tmp_path):
    recording = opened(tmp_path, stream(np.arange(13) / 13), stream(np.arange(30) / 30))
    assert numbers_of(recording) == [(n, round(n * 30 / 13)) for n in range(13)]
    assert recording.fps == pytest.approx(13)
    assert recording.warnings == ["0 of 13 colour and 17 of 30 depth images have no partner."]


def test_two_depth_frames_missing_at_the_start(tmp_path):
    recording = opened(tmp_path, stream(np.arange(8) / 30), stream(np.arange(2, 8) / 30 + 0.004))
    assert numbers_of(recording) == [(n + 2, n) for n in range(6)]
    assert recording.source.details["unpaired_images"] == 2
    assert (recording.source.started - STARTED).total_seconds() == pytest.approx(2 / 30, abs=1e-6)


def test_a_bag_with_no_clock_pairs_in_order_and_makes_up_no_rate(tmp_path):
    times = stream(EVEN, EVEN * 0 - START_S, EVEN * 0 - START_S)
    recording = opened(tmp_path, times, times)
    assert numbers_of(recording) == [(n, n) for n in NUMBERS]
    assert (recording.clock, recording.source.started) == (None, None)


def test_simulated_time_is_no_date(tmp_path):
    recording = opened(tmp_path, *[stream(EVEN, EVEN - START_S, EVEN - START_S)] * 2)
    assert_true(recording, EVEN)
    assert (recording.source.started, recording.warnings) == (None, [])


def test_a_clock_that_is_set_while_recording_dates_the_start(tmp_path):
    wrong = EVEN - (START_S - 50) * (NUMBERS < 12)
    recording = opened(tmp_path, *[stream(EVEN, wrong, wrong)] * 2)
    assert_true(recording, EVEN)
    assert recording.source.started == STARTED


@pytest.mark.parametrize(
    ("name", "date"),
    [
        ("d435_2018.bag", "2018-08-14 07:41:59"),
        ("sdk2.58_zstd.db3", "2023-11-14 22:13:20"),
        ("azure_kinect.mkv", "2020-08-31 15:20:37"),
    ],
)
def test_the_date_of_real_files(name, date):
    started = open_recording(real(f"containers/{name}")).source.started
    assert (started.tzinfo, f"{started:%F %T}") == (UTC, date)
