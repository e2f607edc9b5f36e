"""Killed, truncated and senseless files."""

import gc
import struct
import tempfile
import tracemalloc
import zlib
from dataclasses import replace

import numpy as np
import pytest
import zstandard

from affkg.errors import RecordingError
from affkg.ingest.recordings import ReadOptions, find_recordings, open_recording
from simulator.recordings.bag_writers import encoded, only_part, ros, write_ros1, write_ros2
from simulator.recordings.scene import CAMERA, assert_same, clip, real
from simulator.recordings.writers import WRITERS, save, write_folder, write_killed_db3, write_video


def first(pairs, count):
    return replace(pairs, colors=pairs.colors[:count], depths=pairs.depths[:count])


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "kind",
    [
        "realsense-bag",
        "realsense-db3",
        "ros1-lz4",
        "ros1-bz2",
        "ros2-sqlite",
        "ros2-mcap",
        "mcap-zstd",
        "kinect-jpeg",
    ],
)
def test_a_truncated_file_gives_what_is_intact_and_is_unchanged(tmp_path, kind):
    path = WRITERS[kind](tmp_path / "a", clip(24))
    file = only_part(path) if path.is_dir() else path
    whole, counts = file.read_bytes(), []
    for share in (0.45, 0.62, 0.8, 0.99):
        file.write_bytes(whole[: int(len(whole) * share)])
        before = snapshot(tmp_path)
        recording = open_recording(path)
        assert_same(recording, first(clip(24), recording.frame_count), 3 if "jpeg" in kind else 0)
        assert "bytes are intact" in recording.warnings[0]
        assert snapshot(tmp_path) == before
        counts.append(recording.frame_count / (24 * share))
    assert min(counts) > 0.6


def test_a_long_truncated_database_loses_only_its_end(tmp_path):
    """Its table is three levels deep, and the upper levels lie beyond the cut."""
    pairs = clip(12, CAMERA.resized(32, 24))
    pairs = replace(pairs, colors=pairs.colors * 60, depths=pairs.depths * 60)
    file = only_part(write_ros2(tmp_path / "a", ros(False).camera(pairs)))
    file.write_bytes(file.read_bytes()[: file.stat().st_size * 3 // 10])
    recording = open_recording(file)
    assert recording.frame_count > 0.28 * 720
    assert_same(recording, first(pairs, recording.frame_count))


def test_a_killed_recorders_write_ahead_log_is_read_in_a_copy(tmp_path, monkeypatch):
    path = write_killed_db3(tmp_path / "killed.db3", clip())
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    before = snapshot(tmp_path)
    assert_same(open_recording(path), clip())
    gc.collect()
    assert snapshot(tmp_path) == before


def test_a_damaged_chunk_in_the_middle_loses_only_itself(tmp_path):
    path = WRITERS["ros1-lz4"](tmp_path / "a", clip(12))
    data = path.read_bytes()
    at = data.index(b"\x04\x22\x4d\x18", len(data) // 2)
    path.write_bytes(data[:at] + bytes(8) + data[at + 8 :])
    recording = open_recording(path)
    assert 9 <= recording.frame_count < 12
    assert recording.times_ns[-1] == 1.1e9
    assert "damaged" in recording.warnings[0]


def test_a_half_written_last_image_is_dropped(tmp_path):
    last = write_folder(tmp_path, clip()) / "depth/5.png"
    last.write_bytes(last.read_bytes()[:200])
    recording = open_recording(tmp_path)
    assert_same(recording, first(clip(), 5))
    assert "last 1 of its 6 pairs" in recording.warnings[0]


def test_a_truncated_real_kinect_file(tmp_path):
    whole = real("containers/azure_kinect.mkv").read_bytes()
    assert "cut short" in open_recording(save(tmp_path / "a.mkv", whole[:-5000])).warnings[0]
    with pytest.raises(RecordingError, match="no whole colour and depth image"):
        open_recording(save(tmp_path / "b.mkv", whole[:500_000]))


def test_a_kinect_calibration_that_lacks_a_camera_is_refused(tmp_path):
    path = WRITERS["kinect-jpeg"](tmp_path / "a", clip(2))
    with pytest.raises(RecordingError, match=r"calibration\.json"):
        open_recording(save(path, path.read_bytes().replace(b"PV0", b"PV1")))


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "empty"),
        (b"hello", "not a recording"),
        (b"version https://git-lfs", "git lfs pull"),
        (b"#ROSBAG V2.0\n", "cut short"),
        (b"#ROSBAG V2.0\n" + b"\xff" * 99, "cut short"),
        (b"\x89MCAP0\r\n" + b"\x06" + b"\xff" * 99, "cut short"),
        (b"SQLite format 3\0" + b"\xff" * 999, "no list of topics"),
        (b"\x1a\x45\xdf\xa3" + b"\xff" * 99, "cannot be read"),
        (zstandard.compress(bytes(2**26)), "not a bag"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_recording_is_refused_by_name(tmp_path, content, words):
    with pytest.raises(RecordingError, match=rf"a\.bag: .*{words}"):
        open_recording(save(tmp_path / "a.bag", content))


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.bag", "frames"])
def test_colour_alone_is_refused_unless_depth_is_optional(tmp_path, name):
    path, pairs = tmp_path / name, clip(12)
    if name == "a.bag":
        write_ros1(path, (m for m in ros(True).camera(pairs) if "depth" not in m[0]))
    elif name == "frames":
        for index, color in enumerate(pairs.colors):
            save(path / f"{index}.jpg", color)
    else:
        write_video(path, pairs)
    with pytest.raises(RecordingError, match=r"no depth.*--tracks"):
        open_recording(path)

    assert find_recordings(path) == [path]
    recording = open_recording(path, ReadOptions(depth_optional=True, fps=10 if name == "frames" else None))
    assert (recording.has_depth, recording.fps) == (False, 10)
    assert_same(recording, replace(pairs, depths=[np.zeros((120, 160))] * 12), 3.5)
    for frame in recording.frames([7, 2]):
        assert np.abs(frame.color.astype(int) - pairs.colors[frame.index]).mean() < 3.5


def _huge_png(side):
    header = b"IHDR" + struct.pack(">IIBBBBB", side, side, 16, 0, 0, 0, 0)
    return (
        b"\x89PNG\r\n\x1a\n\0\0\0\r"
        + header
        + struct.pack(">I", zlib.crc32(header))
        + encoded(clip().depths[0])[33:]
    )


HUGE = {
    "raw": lambda r, t: r.image(t, "rgb", clip().depths[0], "16UC1", size=(2**31, 2**31)),
    "raw within the limit": lambda r, t: r.image(t, "rgb", clip().depths[0], "16UC1", size=(8000, 8000)),
    "png": lambda r, t: r.compressed(t, "rgb", "16UC1; png compressed", _huge_png(10_000)),
    "larger png": lambda r, t: r.compressed(t, "rgb", "16UC1; png compressed", _huge_png(100_000)),
    "rvl": lambda r, t: r.compressed(t, "rgb", "16UC1; compressedDepth rvl", bytes(12) + b"\x7f" * 99),
}


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("kind", HUGE)
def test_a_header_that_claims_a_huge_frame_takes_no_memory(tmp_path, kind):
    r = ros(True)
    path = write_ros1(
        tmp_path / "a.bag",
        ((t, n, HUGE[kind](r, n) if "depth_to_color/im" in t else m) for t, n, m in r.camera(clip())),
    )
    with pytest.raises(RecordingError, match="claims to be"):
        open_recording(path)  # loads the libraries
    tracemalloc.start()
    try:
        with pytest.raises(RecordingError):
            open_recording(path)
        assert tracemalloc.get_traced_memory()[1] < 2**22
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_a_video_opens_whose_tags_are_not_utf8(tmp_path, name):
    path = write_video(tmp_path / name, clip(4))
    content = path.read_bytes()
    assert b"Lavf" in content
    path.write_bytes(content.replace(b"Lavf", b"L\xe4vf"))
    assert len(list(open_recording(path, ReadOptions(depth_optional=True)).frames())) == 4
