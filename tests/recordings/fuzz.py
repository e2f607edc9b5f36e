"""Fuzzing the readers' own parsers. Any exception but a `RecordingError` is a fault.

uv pip install atheris
python -m tests.recordings.fuzz TARGET -max_total_time=60
"""

import logging
import sys
import tempfile
import warnings
from contextlib import suppress
from pathlib import Path

import atheris
import numpy as np

with atheris.instrument_imports(
    include=["affkg"], exclude=["affkg.ingest.recordings.align", "affkg.ingest.recordings.bags.rvl"]
):
    from affkg.errors import RecordingError
    from affkg.ingest.recordings import ReadOptions, describe, open_recording, video  # noqa: F401
    from affkg.ingest.recordings.bags import video_topic  # noqa: F401
    from affkg.ingest.recordings.folders import cad120_annotations
    from affkg.ingest.recordings.intrinsics import parse_calibration

from simulator.recordings.bag_writers import only_part, ros, rvl, video_packets, write_ros1
from simulator.recordings.scene import CAMERA, clip
from simulator.recordings.writers import WRITERS, save
from tests.recordings.test_intrinsics import FILES
from tests.recordings.test_ros import links

TINY = clip(3, CAMERA.resized(16, 12))
SUFFIXES = (".txt", ".json", ".yaml")


def play(path):
    recording = open_recording(path, ReadOptions(depth_optional=True))
    return describe(recording), list(recording.frames()), recording.digest


def containers(*kinds, cut=0):
    def target(scratch):
        paths = [WRITERS[kind](scratch / kind, TINY) for kind in kinds]
        seeds = [(only_part(path) if path.is_dir() else path).read_bytes() for path in paths]
        return [seed[: len(seed) - cut] for seed in seeds], lambda data: play(save(scratch / "input", data))

    return target


def transforms(scratch):
    r, messages = ros(True), []
    for topic, time_ns, message in r.camera(TINY, depth="/camera/depth/image_raw"):
        message.header.frame_id = "depth" if "depth" in topic else "rgb"
        messages.append((topic, time_ns, message))
    seed = write_ros1(scratch / "a.bag", links(r) + messages).read_bytes()
    return [seed], lambda data: play(save(scratch / "input", data))


def video_in_bag(scratch):
    r, seeds = ros(True), []
    for encoder in ("libx264", "libx265"):
        packets = iter(
            video_packets([np.tile(color, (4, 4, 1)) for color in TINY.colors], encoder, "bframes=1")
        )
        messages = (
            (t, n, r.compressed(n, "rgb", "h264", next(packets)[1]) if "/color/im" in t else m)
            for t, n, m in r.camera(TINY)
        )
        seeds.append(write_ros1(scratch / f"{encoder}.bag", messages).read_bytes())
    return seeds, lambda data: play(save(scratch / "input", data))


def one_file(kind, *names):
    def target(scratch):
        folder = WRITERS[kind](scratch / kind, TINY)
        seeds = [(folder / name).read_bytes() for name in names]

        def run(data):
            chosen = data[0] % len(names) if data else 0
            for number, name in enumerate(names):
                save(folder / name, data[1:] if number == chosen else seeds[number])
            play(folder)

        return [bytes([number]) + seed for number, seed in enumerate(seeds)], run

    return target


def intrinsics(scratch):
    def run(data):
        for suffix in SUFFIXES:
            with suppress(RecordingError):
                parse_calibration(data.decode(errors="replace"), suffix)

    return [text.encode() for text in FILES.values() if isinstance(text, str)], run


def depth_codec(scratch):
    from affkg.ingest.recordings.bags.rvl import decode_rvl

    return [rvl(TINY.depths[0])], decode_rvl


def cad120(scratch):
    def run(data):
        for name in ("7.txt", "7_obj1.txt", "labeling.txt", "activityLabel.txt"):
            save(scratch / name, data)
        cad120_annotations.read_skeletons(scratch, "7")
        cad120_annotations.read_annotations(scratch, "7", {1: 0, 2: 1})

    return [b"1,1,10,20,30,40,\n7,1,2,moving,movable\n7,a,b,1:bowl,\n" + b"1," * 171 + b"\nEND"], run


TARGETS = {
    "ros1": containers("ros1", "ros1-rvl", "ros1-32fc1-rvl", "ros1-png", "ros1-lz4"),
    "transforms": transforms,
    "video": video_in_bag,
    "realsense": containers("realsense-bag"),
    "mcap": containers("mcap-unchunked", "ros2-mcap", "mcap-lz4-ros1"),
    "sqlite": containers("realsense-db3", "realsense-db3-png", "ros2-sqlite"),
    "sqlite-pages": containers("realsense-db3", "ros2-sqlite", cut=1),
    "kinect": containers("kinect-jpeg"),
    "tum": one_file("tum", "rgb.txt", "depth.txt"),
    "bop": one_file("bop", "scene_camera.json"),
    "images": one_file("folder-npy", "depth/0.npy", "rgb/0.png"),
    "intrinsics": intrinsics,
    "rvl": depth_codec,
    "cad120": cad120,
}


def main():
    logging.disable()
    warnings.simplefilter("error", RuntimeWarning)
    scratch = Path(tempfile.mkdtemp(prefix="affkg-fuzz-"))
    seeds, run = TARGETS[sys.argv[1]](scratch)
    for number, seed in enumerate(seeds):
        save(scratch / "corpus" / str(number), seed)

    def one_input(data):
        with suppress(RecordingError):
            run(data)

    atheris.Setup(
        [sys.argv[0], str(scratch / "corpus"), f"-artifact_prefix={scratch}/", "-timeout=20", *sys.argv[2:]],
        one_input,
    )
    atheris.Fuzz()


if __name__ == "__main__":
    main()
