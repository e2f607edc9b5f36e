"""Writing one clip in every container and folder layout."""

import json
import sqlite3
import struct
from contextlib import closing
from fractions import Fraction

import av
import numpy as np
import zstandard

from simulator.recordings.bag_writers import encoded, only_part, ros, write_mcap, write_ros1, write_ros2
from simulator.recordings.scene import matrix


def save(path, content):
    """Write text, bytes, or an array in the format of the path's suffix."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        if path.suffix.lower() == ".npy":
            np.save(file, content)
        elif isinstance(content, np.ndarray):
            file.write(encoded(content, path.suffix.lower()))
        else:
            file.write(content.encode() if isinstance(content, str) else content)
    return path


def cam_k(camera):
    return "\n".join(" ".join(map(str, row)) for row in matrix(camera))


def write_folder(path, clip, color="rgb/{}.png", depth="depth/{}.png", convert=lambda values: values):
    for index, (time_ns, pixels, values) in enumerate(clip):
        save(path / color.format(index, ns=time_ns, s=time_ns / 1e9), pixels)
        save(path / depth.format(index, ns=time_ns + 4_000_000, s=time_ns / 1e9 + 0.004), convert(values))
    save(path / "cam_K.txt", cam_k(clip.camera))
    return path


def write_open3d(path, clip):
    write_folder(path, clip, "color/{:05}.png", "depth/{:05}.png", lambda values: values * 4)
    c = clip.camera
    fields = {"width": c.width, "height": c.height, "intrinsic_matrix": matrix(c).T.ravel().tolist()}
    (path / "cam_K.txt").unlink()
    return save(
        path / "camera_intrinsic.json", json.dumps(fields | {"depth_scale": 4000, "fps": clip.fps})
    ).parent


def write_tum(path, clip):
    write_folder(path, clip, "rgb/{s:.6f}.png", "depth/{s:.6f}.png", lambda values: values * 5)
    for name in ("rgb", "depth"):
        lines = [f"{file.stem} {name}/{file.name}" for file in sorted((path / name).iterdir())]
        save(path / f"{name}.txt", "\n".join(["# images", "# timestamp filename", *lines, ""]))
    return path


def write_bop(path, clip):
    write_folder(path, clip, "rgb/{:06}.png", "depth/{:06}.png", lambda values: values * 10)
    (path / "cam_K.txt").unlink()
    entry = {"cam_K": matrix(clip.camera).ravel().tolist(), "depth_scale": 0.1}
    return save(path / "scene_camera.json", json.dumps(dict.fromkeys(range(len(clip.colors)), entry))).parent


def write_sdk_db3(path, clip, generation):
    """Write the SDK's `.db3`: `plain`, with `zstd` messages, or with `png` images."""
    r, c = ros(False), clip.camera
    color, depth = "/device_0/sensor_1/Color_0", "/device_0/sensor_0/Depth_0"
    lens = f"width={c.width};height={c.height};fx={c.fx};ppx={c.cx};fy={c.fy};ppy={c.cy};"
    lens += "model=None;coeffs=0,0,0,0,0"
    messages = [("/file_version", 0, r.new("std_msgs/UInt32", 4))]
    for stream in (color, depth):
        pose = "rotation=1,0,0,0,1,0,0,0,1;translation=0,0,0"
        for topic, text in (("camera_info", lens), ("tf/ref_0", pose), ("info", "encoding=Z16;fps=10")):
            messages.append((f"{stream}/{topic}", 0, r.new("std_msgs/String", text)))
    for arrival, (time_ns, pixels, values) in enumerate(clip, 1):
        images = r.color(arrival, "", pixels, "rgb8"), r.depth(arrival, "", values * 2, "mono16")
        if generation == "png":
            label = f"RGB8; zstd; {c.width}x{c.height} step={3 * c.width}"
            packed = r.compressed(arrival, "", label, zstandard.compress(pixels.tobytes()))
            images = packed, r.depth(arrival, "", values * 2, "16UC1; compressedDepth png")
        metadata = r.new("std_msgs/String", f"timestamp={time_ns / 1e6:f};depth_units=0.000500;")
        for stream, image, transport in zip(
            (color, depth), images, ("/compressed", "/compressedDepth"), strict=True
        ):
            messages.append((f"{stream}/image/data{transport * (generation == 'png')}", arrival, image))
            messages.append((f"{stream}/image/metadata", arrival, metadata))
    folder = write_ros2(path, messages, compression="MESSAGE" if generation == "zstd" else None)
    return only_part(folder).rename(path.with_suffix(".db3"))


def _kinect_camera(camera, location, sensor, corner=(0, 0)):
    centre = [(camera.cx + corner[0] + 0.5) / sensor[0], (camera.cy + corner[1] + 0.5) / sensor[1]]
    return {
        "Location": f"CALIBRATION_CameraLocation{location}",
        "SensorWidth": sensor[0],
        "SensorHeight": sensor[1],
        "Intrinsics": {"ModelParameters": [*centre, camera.fx / sensor[0], camera.fy / sensor[1], *[0] * 10]},
        "Rt": {"Rotation": np.eye(3).ravel().tolist(), "Translation": [0, 0, 0]},
    }


def write_kinect(path, clip, accelerations=(), imu_rotation=None):
    """Write the recorder's tracks, with a depth camera that coincides with the colour camera.

    `accelerations` has a reading for each pair, and `imu_rotation` takes the camera's frame to theirs.
    """
    c = clip.camera
    cameras = [_kinect_camera(c, "D0", (c.width, c.width)), _kinect_camera(c, "PV0", (c.width, c.height))]
    pose = {"Rotation": np.ravel(imu_rotation).tolist(), "Translation": [0, 0, 0]}
    sensors = [{"SensorType": "CALIBRATION_InertialSensorType_Accelerometer", "Rt": pose}]
    information = {"Cameras": cameras, "InertialSensors": sensors}
    calibration = json.dumps({"CalibrationInformation": information}).encode() + b"\0"
    with av.open(str(path), "w", "matroska", container_options={"allow_raw_vfw": "1"}) as container:
        streams = []
        for title in ("COLOR", "IR", "DEPTH"):
            stream = container.add_stream("mjpeg" if title == "COLOR" else "rawvideo", round(clip.fps))
            codec = stream.codec_context
            codec.width, codec.height, stream.metadata["title"] = c.width, c.height, title
            codec.pix_fmt = "yuvj420p" if title == "COLOR" else "gray16be"
            codec.codec_tag = "MJPG" if title == "COLOR" else "b16g"
            streams.append(stream)
        if accelerations:
            streams.append(container.add_mux_stream("subrip"))
            streams[-1].metadata["title"] = "IMU"
        container.add_attachment("calibration.json", "application/octet-stream", calibration)
        for index, (_, color, depth) in enumerate(clip):
            images = (
                encoded(color, ".jpg"),
                (depth // 7).astype(">u2").tobytes(),
                depth.astype(">u2").tobytes(),
                *([struct.pack("<Q3fQ3f", 0, *accelerations[index], 0, 0, 0, 0)] if accelerations else []),
            )
            for stream, data in zip(streams, images, strict=True):
                packet = av.Packet(data)
                packet.stream, packet.time_base, packet.is_keyframe = (
                    stream,
                    Fraction(1, round(clip.fps)),
                    True,
                )
                packet.pts = packet.dts = index
                container.mux(packet)
    return path


def write_video(path, clip):
    with av.open(str(path), "w") as container:
        stream = container.add_stream("mpeg4", round(clip.fps), options={"qmax": "2", "g": "4", "bf": "1"})
        stream.codec_context.width, stream.codec_context.height = clip.camera.width, clip.camera.height
        for color in [*clip.colors, None]:
            container.mux(
                stream.encode(None if color is None else av.VideoFrame.from_ndarray(color, "rgb24"))
            )
    return path


def write_cad120_text(path, clip):
    rows = (np.dstack([color, depth]).ravel().tolist() for _, color, depth in clip)
    return save(path, "".join(f"{n},{','.join(map(str, row))},\n" for n, row in enumerate(rows, 1)) + "END\n")


def write_killed_db3(path, clip):
    """Write a database whose messages are all still in its write-ahead log."""
    part = only_part(write_ros2(path.with_suffix(""), ros(False).camera(clip)))
    with closing(sqlite3.connect(part, isolation_level=None)) as database:
        rows = database.execute("SELECT * FROM messages").fetchall()
        database.executescript(
            "DELETE FROM messages; PRAGMA journal_mode = WAL; PRAGMA wal_autocheckpoint = 0"
        )
        database.executemany("INSERT INTO messages VALUES (?, ?, ?, ?)", rows)
        for ending in ("", "-wal"):
            save(path.with_name(path.name + ending), part.with_name(part.name + ending).read_bytes())
    return path


def _ros1(compression=None, **driver):
    return lambda path, clip: write_ros1(
        path.with_suffix(".bag"), ros(True).camera(clip, **driver), compression
    )


def _ros2(storage, compression=None, bare=False):
    def write(path, clip):
        folder = write_ros2(path, ros(False).camera(clip), storage, compression)
        return only_part(folder) if bare else folder

    return write


def _mcap(ros1=False, **how):
    return lambda path, clip: write_mcap(path.with_suffix(".mcap"), ros(ros1).camera(clip), ros1, **how)


def _transport(color, depth):
    depth_topic = "/camera/depth_registered/image_raw/" + depth.split()[-1 - ("Depth" in depth)]
    return _ros1(color="/camera/rgb/image_raw/compressed", depth=depth_topic, styles=(color, depth))


_PNG = "rgb8; png compressed bgr8"
WRITERS = {
    "realsense-bag": lambda path, clip: write_ros1(path.with_suffix(".bag"), ros(True).sdk(clip)),
    "realsense-bag-lz4": lambda path, clip: write_ros1(
        path.with_suffix(".bag"), ros(True).sdk(clip, 0.0005), "LZ4"
    ),
    "realsense-db3": lambda path, clip: write_sdk_db3(path, clip, "plain"),
    "realsense-db3-zstd": lambda path, clip: write_sdk_db3(path, clip, "zstd"),
    "realsense-db3-png": lambda path, clip: write_sdk_db3(path, clip, "png"),
    "ros1": _ros1(),
    "ros1-lz4": _ros1("LZ4"),
    "ros1-bz2": _ros1("BZ2"),
    "ros1-32fc1": _ros1(styles=("bgr8", "32FC1")),
    "ros1-png": _transport(_PNG, "16UC1; compressedDepth png"),
    "ros1-tiff": _transport(_PNG, "16UC1; tiff compressed"),
    "ros1-rvl": _transport(_PNG, "16UC1; compressedDepth rvl"),
    "ros1-jpeg-32fc1-png": _transport("rgb8; jpeg compressed bgr8", "32FC1; compressedDepth png"),
    "ros1-32fc1-rvl": _transport(_PNG, "32FC1; compressedDepth rvl"),
    "ros2-sqlite": _ros2("SQLITE3"),
    "ros2-sqlite-zstd-file": _ros2("SQLITE3", "FILE"),
    "ros2-sqlite-zstd-messages-bare": _ros2("SQLITE3", "MESSAGE", bare=True),
    "ros2-mcap": _ros2("MCAP"),
    "ros2-mcap-zstd-file-bare": _ros2("MCAP", "FILE", bare=True),
    "mcap-zstd": _mcap(),
    "mcap-lz4-ros1": _mcap(ros1=True, compression="LZ4"),
    "mcap-unchunked": _mcap(chunked=False),
    "kinect-jpeg": lambda path, clip: write_kinect(path.with_suffix(".mkv"), clip),
    "tum": write_tum,
    "bop": write_bop,
    "open3d": write_open3d,
    "folder-png": write_folder,
    "folder-jpeg": lambda path, clip: write_folder(path, clip, color="rgb/{}.jpg"),
    "folder-npy": lambda path, clip: write_folder(
        path, clip, depth="depth/{}.npy", convert=lambda d: d / 1000
    ),
}
"""Each takes a path without a suffix and a clip, and returns the recording's path."""
