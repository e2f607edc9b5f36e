"""The order, the times and the pairs of a folder's files."""

import json
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from affkg.errors import RecordingError
from affkg.ingest.recordings import open_recording
from affkg.ingest.recordings.folders.counters import pair_by_counter
from simulator.recordings.writers import save
from tests.recordings.marked_frames import INTRINSICS, play, write_pairs, write_stream

MS = [0, 50, 100, 150, 200, 250, 300, 900, 950, 1000]
"""Twenty a second, with a pause."""
MOMENTS = list(range(len(MS)))
START = datetime(2024, 12, 31, 23, 59, 59, 800_000, UTC)
DATES = [START + timedelta(milliseconds=ms) for ms in MS]
UNIX_MS = [round(date.timestamp() * 1000) for date in DATES]

DATED_NAMES = {
    "seconds": [ms / 1000 for ms in UNIX_MS],
    "milliseconds": UNIX_MS,
    "milliseconds with a fraction": [f"_Color_{ms}.00012207031250" for ms in UNIX_MS],
    "microseconds": [ms * 1000 for ms in UNIX_MS],
    "unpadded nanoseconds": [f"{ms // 1000}_{ms % 1000 * 10**6}" for ms in UNIX_MS],
    "unpadded nanoseconds after a point": [f"{ms // 1000}.{ms % 1000 * 10**6}" for ms in UNIX_MS],
    "counter and time": [f"{n}_{ms}" for n, ms in enumerate(UNIX_MS)],
    "counter that starts again": [f"{n % 9}_{ms}" for n, ms in enumerate(UNIX_MS)],
    "session and time": [f"20240101_120000_{ms}" for ms in UNIX_MS],
    "date": [f"{date:%Y-%m-%d_%H-%M-%S.%f}" for date in DATES],
    "compact date": [f"{date:%Y%m%d%H%M%S%f}"[:-3] for date in DATES],
    "date with underscores": [f"img_{date:%Y%m%d_%H%M%S_%f}" for date in DATES],
    "ISO": [date.isoformat() for date in DATES],
}
UNDATED_NAMES = {
    "seconds": [ms / 1000 for ms in MS],
    "RealSense uptime": [f"_Color_{359_900.25 + ms:.14f}" for ms in MS],
    "unit": [f"t_{ms}ms" for ms in MS],
    "time of day": [f"{date:%H-%M-%S-%f}" for date in DATES],
    "compact time of day": [f"{date:%H%M%S_%f}" for date in DATES],
    "day first": [f"{date:%d-%m-%Y %H.%M.%S.%f}" for date in DATES],
}


@pytest.mark.parametrize("form", DATED_NAMES)
def test_dates_in_names(tmp_path, form):
    assert play(write_pairs(tmp_path, DATED_NAMES[form])) == (MOMENTS, MS)
    assert open_recording(tmp_path).source.started == START


@pytest.mark.parametrize("form", UNDATED_NAMES)
def test_times_in_names(tmp_path, form):
    assert play(write_pairs(tmp_path, UNDATED_NAMES[form])) == (MOMENTS, MS)
    assert open_recording(tmp_path).source.started is None


@pytest.mark.parametrize(
    ("names", "slots"),
    [
        ([8, 9, 10, 11], [0, 1, 2, 3]),
        ([0, 1, 2, 6, 7], [0, 1, 2, 6, 7]),
        ([0, 5, 10, 15], [0, 1, 2, 3]),
        ([0, 5, 10, 25], [0, 1, 2, 5]),
        ([0, 2, 5, 7, 10], [0, 1, 2, 3, 4]),
        ([360_000, 360_033, 360_067, 360_133], [0, 1, 2, 4]),
        ([1_234_500_000, 1_234_533_333, 1_234_566_667], [0, 1, 2]),
        (["9998", "9999", "0000", "0001"], [0, 1, 2, 3]),
        ([65534, 65535, 1, 2], [0, 1, 3, 4]),
        ([f"1700000000_{n:04}" for n in range(4)], [0, 1, 2, 3]),
        ([f"20240101_12000{n // 3}_{n % 3}" for n in range(9)], range(9)),
        ([f"20240101_12000{n // 3}_{n:03}" for n in range(9)], range(9)),
        ([f"01_02_{n:02}" for n in range(4)], [0, 1, 2, 3]),
        ([f"camera_{n}" for n in range(4)], [0, 1, 2, 3]),
        ([f"000001_{n:03}" for n in range(0, 40, 10)], [0, 1, 2, 3]),
    ],
    ids=lambda value: str(value[0]),
)
def test_counters_give_no_rate_but_keep_the_time_of_dropped_frames(tmp_path, names, slots):
    moments = list(range(len(names)))
    assert play(write_pairs(tmp_path, names)) == (moments, None)
    assert play(tmp_path, fps=10) == (moments, [100 * slot for slot in slots])


@pytest.mark.parametrize("step_ms", [-950, -60_000])
def test_a_clock_that_steps_back_does_not_reorder_counted_frames(tmp_path, step_ms):
    names = [f"{n}_{UNIX_MS[0] + 100 * n + step_ms * (n >= 14)}" for n in range(24)]
    assert play(write_pairs(tmp_path, names)) == (list(range(24)), list(range(0, 2400, 100)))


def rows(form, order=MOMENTS):
    return "".join(
        form.format(n=n, ms=MS[n], s=MS[n] / 1000, unix=UNIX_MS[n], date=DATES[n]) + "\n" for n in order
    )


TIME_FILES = [
    ("times.txt", rows("{s:e}")),
    ("timestamps.txt", "Take 2, 2024\n\n" + rows("{ms}")),
    ("rgb/timestamps.txt", rows("{ms}000000")),
    ("color_timestamps.csv", rows("{s}").replace(".", ",")),
    ("timestamps.txt", rows("{date}")),
    ("timestamps.csv", "file,time\n" + rows("{n}.png,{ms} ms")),
    ("times.txt", rows("{n} {s} 20.5")),
    ("frames.csv", "frame;exposure_ms;Timestamp (us)\n" + rows("{n};8,5;{ms}000", MOMENTS[::-1])),
    (
        "timestamps.csv",
        "frame,sec,nanosec\n" + "".join(f"{n},{t // 1000},{t % 1000}000000\n" for n, t in enumerate(UNIX_MS)),
    ),
    ("rgb/data.csv", "#timestamp [ns],filename\n" + rows("{unix}000000,{n}.png")),
    ("metadata.csv", "frame_id,depth_timestamp,color_timestamp\n" + rows("{n},{unix}.4,{unix}")),
    ("timestamps.csv", "stream,frame,time\n" + rows("Color,{n},{s}\nDepth,{n},{s}01")),
    ("associations.txt", rows("{s} rgb/{n}.png {s}01 depth/{n}.png")),
    ("timestamps.json", json.dumps({"timestamps": UNIX_MS})),
    ("timestamps.json", json.dumps({f"{n}.png": ms for n, ms in enumerate(MS)})),
    ("metadata.json", json.dumps({"frames": [{"index": n, "time": ms / 1000} for n, ms in enumerate(MS)]})),
    ("timestamps.npy", np.array(MS) / 1000),
]


@pytest.mark.parametrize(("name", "content"), TIME_FILES, ids=[name for name, _ in TIME_FILES])
def test_times_from_a_file(tmp_path, name, content):
    save(write_pairs(tmp_path, MOMENTS) / name, content)
    save(tmp_path / "imu_timestamps.txt", "1\n2\n")
    assert play(tmp_path) == (MOMENTS, MS)

    for stream, moment in (("rgb", 2), ("depth", 5)):
        (tmp_path / f"{stream}/{moment}.png").unlink()
    kept = [moment for moment in MOMENTS if moment not in (2, 5)]
    assert play(tmp_path) == (kept, [MS[moment] for moment in kept])


def test_other_sensors_give_neither_times_nor_a_rate(tmp_path):
    save(
        write_pairs(tmp_path, MOMENTS) / "data.csv",
        "index,time\n" + "".join(f"{n},{n / 100}\n" for n in range(99)),
    )
    save(tmp_path / "config.yaml", "robot:\n  fps: 100")
    assert play(tmp_path) == (MOMENTS, None)


def test_frame_numbers_in_tum_lists_are_not_seconds(tmp_path):
    for stream in ("rgb", "depth"):
        save(tmp_path / f"{stream}.txt", rows("{n} " + stream + "/{n}.png"))
    assert play(write_pairs(tmp_path, MOMENTS), depth_scale=1000) == (MOMENTS, None)


def test_a_damaged_times_file_is_refused_or_read_but_never_crashes(tmp_path):
    random, folder = np.random.default_rng(0), write_pairs(tmp_path, MOMENTS)
    for name, content in TIME_FILES[:-1]:
        for _ in range(6):
            at = random.integers(len(content))
            insert = random.choice(["", "\n", ",", '"', "1e999", "9" * 30, "-", "#", "[]", "\0"])
            path = save(folder / name, content[:at] + insert + content[at + random.integers(9) :])
            with suppress(RecordingError):
                assert (np.diff(open_recording(folder).times_ns) > 0).all()
        path.unlink()


def test_times_from_realsense_metadata(tmp_path):
    write_pairs(tmp_path, MOMENTS)
    for n, ms in enumerate(UNIX_MS):
        save(tmp_path / f"rgb/{n}_metadata.csv", f"Frame Info: \nFrame Number,{n}\nTimestamp (ms),{ms}.00\n")
    assert play(tmp_path) == (MOMENTS, MS)


def test_a_times_file_outranks_the_order_of_names(tmp_path):
    names = np.random.default_rng(0).permutation(MOMENTS)
    save(write_pairs(tmp_path, names) / "times.txt", "".join(f"{MS[n]}\n" for n in np.argsort(names)))
    assert play(tmp_path) == (MOMENTS, MS)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (rows("{n}"), "unit is unclear"),
        ("".join(f"{3 * n}\n" for n in MOMENTS), "unit is unclear"),
        (rows("{s}", range(7)), "7 times for 10 images"),
        (rows("1.7E+12"), "many frames one time"),
        (rows("{s}").replace("0.15", "n/a 3"), "line 4"),
        (rows('"{ms:,}"'), "thousands"),
        ("frame,time\n" + rows("{n},{s}").replace("0,0.0", "#N/A,0.0", 1), "line 2"),
        ("", "no frame's time"),
    ],
    ids=lambda value: value[:20].partition("\n")[0],
)
def test_a_doubtful_times_file_stops_until_a_rate_is_given(tmp_path, content, words):
    save(write_pairs(tmp_path, MOMENTS) / "times.txt", content)
    with pytest.raises(RecordingError, match=f"{words}.*--fps"):
        open_recording(tmp_path)
    assert play(tmp_path, fps=10)[1] == list(range(0, 1000, 100))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("meta.json", '{"color": {"fps": 20}, "depth": {"fps": 30}}'),
        ("config.yaml", "frame_rate: 20"),
        ("fps.txt", "20\n"),
    ],
)
def test_a_stated_rate_counts_only_where_no_frames_were_skipped_evenly(tmp_path, name, content):
    save(write_pairs(tmp_path / "all", [0, 1, 3]) / name, content)
    assert play(tmp_path / "all")[1] == [0, 50, 150]
    save(write_pairs(tmp_path / "strided", [0, 5, 10]) / name, content)
    assert play(tmp_path / "strided")[1] is None


def write_numbered(folder, color, depth, depth_moments=None):
    write_stream(folder, "rgb/{}.png", color)
    write_stream(folder, "depth/{}.png", depth, depth_moments)
    save(folder / "K.txt", INTRINSICS)
    return folder


@pytest.mark.parametrize(
    ("color", "depth", "moments"),
    [
        (range(8), range(2, 8), range(2, 8)),
        (range(8), range(1, 7), range(1, 7)),
        (range(8), range(11), range(11)),
        (range(8), range(0, 8, 2), range(0, 8, 2)),
        (range(8), range(500, 508), range(8)),
        (range(8), range(0, 40, 5), range(8)),
        (range(5000, 5264, 33), range(5037, 5264, 33), range(1, 8)),
        (UNIX_MS[:7], range(7), range(7)),
    ],
)
def test_numbers_that_show_their_pairs(tmp_path, color, depth, moments):
    played, _ = play(write_numbered(tmp_path, color, depth, moments))
    assert played == [moment for moment in moments if moment < len(color)]


@pytest.mark.parametrize(
    ("color", "depth"),
    [
        (range(8), range(1, 9)),
        (range(620, 640), range(627, 649)),
        (range(620, 640), range(623, 638)),
        (range(8), range(90, 99)),
        (range(20), range(10)),
    ],
)
def test_counters_that_do_not_show_their_pairs_stop_until_the_offset_is_given(tmp_path, color, depth):
    offset = depth[0] - color[0]
    with pytest.raises(RecordingError, match=f"--depth-offset {offset} "):
        open_recording(write_numbered(tmp_path, color, depth))
    assert play(tmp_path, depth_offset=offset)[0] == list(range(min(len(color), len(depth))))


def test_a_list_for_each_stream_pairs_counters_that_run_apart(tmp_path):
    write_numbered(tmp_path, MOMENTS, range(3, 8), MOMENTS[::2])
    save(tmp_path / "rgb_times.txt", rows("{s}"))
    save(tmp_path / "depth_times.txt", rows("{s}01", MOMENTS[::2]))
    assert play(tmp_path) == (MOMENTS[::2], MS[::2])


@pytest.mark.parametrize("seed", range(5))
def test_files_lost_at_random_never_shift_a_pair(seed):
    random = np.random.default_rng(seed)
    for _ in range(200):
        numbers = random.integers(1000) + random.choice([1, 3, 10]) * np.arange(random.integers(3, 60))
        color, depth = (numbers[random.random(len(numbers)) > random.choice([0, 0.1, 0.4])] for _ in "cd")
        if len(np.intersect1d(color, depth)):
            try:
                pairs = pair_by_counter(color, depth, None)
            except RecordingError:
                assert (color[0], color[-1]) != (depth[0], depth[-1])
                pairs = pair_by_counter(color, depth, 0)
            assert (
                color[pairs.colors].tolist()
                == depth[pairs.depths].tolist()
                == [*np.intersect1d(color, depth)]
            )
