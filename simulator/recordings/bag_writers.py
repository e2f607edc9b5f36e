"""Writing ROS messages and bags, with rosbags and the MCAP project's own writer."""

import struct
from fractions import Fraction
from functools import cache

import av
import cv2
import numpy as np
from mcap.writer import CompressionType
from mcap.writer import Writer as McapWriter
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from scipy.spatial.transform import Rotation

from simulator.recordings.scene import matrix

_DEFINITIONS = {
    "tf2_msgs/msg/TFMessage": "geometry_msgs/TransformStamped[] transforms",
    "realsense2_camera_msgs/msg/Extrinsics": "float64[9] rotation\nfloat64[3] translation",
    "realsense2_camera_msgs/msg/RGBD": "std_msgs/Header header\nsensor_msgs/CameraInfo rgb_camera_info\n"
    "sensor_msgs/CameraInfo depth_camera_info\nsensor_msgs/Image rgb\nsensor_msgs/Image depth",
    "ffmpeg_image_transport_msgs/msg/FFMPEGPacket": "std_msgs/Header header\nint32 width\nint32 height\n"
    "string encoding\nuint64 pts\nuint8 flags\nbool is_bigendian\nuint8[] data",
    "version1/msg/FFMPEGPacket": "std_msgs/Header header\nuint8[] data\nint32 img_width\nint32 img_height\n"
    "string encoding",
    "version2/msg/FFMPEGPacket": "std_msgs/Header header\nuint8[] data\nint32 img_width\nint32 img_height\n"
    "string encoding\nuint64 pts\nuint8 flags",
    **{
        f"foxglove_msgs/msg/{name}": "builtin_interfaces/Time timestamp\nstring frame_id\nuint8[] data\n"
        "string format"
        for name in ("CompressedVideo", "CompressedImage")
    },
}


def encoded(image, suffix=".png"):
    """Return the file of an RGB or one-channel image."""
    return cv2.imencode(suffix, image[..., ::-1] if image.ndim == 3 else image)[1].tobytes()


def rvl(depth):
    """Return the RVL encoding of an image, after its size."""
    flat = depth.ravel().astype(np.int64)
    edges = [0, *(np.flatnonzero(np.diff(np.r_[False, flat != 0])).tolist()), flat.size, flat.size]
    numbers, previous = [], 0
    for start, middle, stop in zip(edges[0::2], edges[1::2], edges[2::2], strict=False):
        steps = np.diff(flat[middle:stop], prepend=previous).astype(np.int16).astype(np.int64)
        numbers += [middle - start, stop - middle, *((steps << 1) ^ (steps >> 63)).tolist()]
        previous = flat[stop - 1]
    if flat[-1] == 0 and len(edges) % 2 == 0:
        numbers += [flat.size - edges[-3], 0]
    digits = []
    for number in numbers:
        while number > 7:
            digits.append(8 | number & 7)
            number >>= 3
        digits.append(number)
    words = np.reshape(digits + [0] * (-len(digits) % 8), (-1, 8)) @ 16 ** np.arange(7, -1, -1)
    return struct.pack("<II", *depth.shape[::-1]) + words.astype("<u4").tobytes()


def video_packets(colors, encoder="libx264", parameters="bframes=0"):
    """Return (index of the image, bytes) for each packet, in the order of decoding. Every tenth is a key."""
    context = av.CodecContext.create(encoder, "w")
    context.height, context.width = colors[0].shape[:2]
    context.pix_fmt, context.time_base, context.thread_count = "yuv420p", Fraction(1, 30), 1
    quiet = ":log-level=none:pools=none" * (encoder == "libx265")
    settings = f"keyint=10:min-keyint=10:scenecut=0:b-adapt=0:{parameters}{quiet}"
    context.options = {"preset": "veryfast", f"{encoder[3:]}-params": settings}
    packets = []
    for index, color in enumerate(colors):
        frame = av.VideoFrame.from_ndarray(color, "rgb24").reformat(format="yuv420p")
        frame.pts = index
        packets += context.encode(frame)
    return [(packet.pts, bytes(packet)) for packet in packets + context.encode(None)]


class Ros:
    """Builds and serialises the messages of one ROS generation."""

    def __init__(self, ros1):
        self.ros1, self.store = ros1, get_typestore(Stores.ROS1_NOETIC if ros1 else Stores.ROS2_HUMBLE)
        for name, fields in _DEFINITIONS.items():
            if name not in self.store.types:
                self.store.register(get_types_from_msg(fields, name))

    def new(self, name, *fields):
        return self.store.types[name.replace("/", "/msg/")](*fields)

    def header(self, time_ns, frame):
        stamp = self.new("builtin_interfaces/Time", *divmod(time_ns, 10**9))
        return self.new("std_msgs/Header", *[0] * self.ros1, stamp, frame)

    def image(self, time_ns, frame, pixels, encoding, padding=0, step=None, size=None):
        rows = np.ascontiguousarray(pixels).reshape(len(pixels), -1).view(np.uint8)
        rows = np.pad(rows, ((0, 0), (0, padding)), constant_values=77)
        width, height = size or pixels.shape[1::-1]
        big, step = int(pixels.dtype.byteorder == ">"), rows.shape[1] if step is None else step
        header = self.header(time_ns, frame)
        return self.new("sensor_msgs/Image", header, height, width, encoding, big, step, rows.ravel())

    def compressed(self, time_ns, frame, label, data):
        header = self.header(time_ns, frame)
        return self.new("sensor_msgs/CompressedImage", header, label, np.frombuffer(data, np.uint8))

    def packet(self, kind, time_ns, frame, label, data):
        """Return encoded bytes in a message of the type `kind`."""
        header, data = self.header(time_ns, frame), np.frombuffer(data, np.uint8)
        fields = {
            "sensor_msgs": (header, label, data),
            "foxglove_msgs": (header.stamp, frame, data, label),
            "ffmpeg_image_transport_msgs": (header, 0, 0, label, 0, 0, False, data),
            "version1": (header, data, 0, 0, label),
            "version2": (header, data, 0, 0, label, 0, 0),
        }
        return self.new(kind, *fields[kind.partition("/")[0]])

    def depth(self, time_ns, frame, depth, style):
        """Return millimetres as `16UC1`, `mono16`, `32FC1`, or under a transport's format string."""
        metres = np.where(depth > 0, depth / np.float32(1000), np.nan).astype(np.float32)
        if ";" not in style:
            return self.image(time_ns, frame, metres if style == "32FC1" else depth, style)
        if "compressedDepth" not in style:
            suffix = {"jpeg": ".jpg", "tiff": ".tiff", "png": ".png"}[style.split()[1]]
            data = encoded((depth >> 8).astype(np.uint8) if suffix == ".jpg" else depth, suffix)
            return self.compressed(time_ns, frame, style, data)
        a, b = 100.0 * 101, 1 - 100.0 * 101 / 10
        values = np.nan_to_num(np.rint(a / metres + b)).astype(np.uint16) if "32FC1" in style else depth
        data = struct.pack("<iff", 0, a, b) + (rvl(values) if "rvl" in style else encoded(values))
        return self.compressed(time_ns, frame, style, data)

    def color(self, time_ns, frame, color, style):
        if ";" in style:
            return self.compressed(
                time_ns, frame, style, encoded(color, ".jpg" if "jpeg" in style else ".png")
            )
        order = {"rgb8": [0, 1, 2], "bgr8": [2, 1, 0], "bgra8": [2, 1, 0, 0]}[style]
        return self.image(time_ns, frame, color[..., order], style)

    def info(self, frame, camera, distortion=(0.0,) * 5, model="plumb_bob", rectified=None):
        projection = np.c_[matrix(rectified or camera), np.zeros(3)]
        arrays = (np.array(a, float).ravel() for a in (distortion, matrix(camera), np.eye(3), projection))
        roi = self.new("sensor_msgs/RegionOfInterest", 0, 0, 0, 0, False)
        header = self.header(0, frame)
        return self.new(
            "sensor_msgs/CameraInfo", header, camera.height, camera.width, model, *arrays, 0, 0, roi
        )

    def transform(self, rotation, shift):
        turn = self.new("geometry_msgs/Quaternion", *Rotation.from_matrix(rotation).as_quat())
        return self.new("geometry_msgs/Transform", self.new("geometry_msgs/Vector3", *shift), turn)

    def tf(self, parent, child, rotation, shift):
        pose = self.transform(rotation, shift)
        link = self.new("geometry_msgs/TransformStamped", self.header(0, parent), child, pose)
        return self.new("tf2_msgs/TFMessage", [link])

    def imu(self, time_ns, frame, acceleration):
        turn, unknown = self.new("geometry_msgs/Quaternion", 0, 0, 0, 1), np.zeros(9)
        rate, force = (self.new("geometry_msgs/Vector3", *xyz) for xyz in ((0, 0, 0), acceleration))
        header = self.header(time_ns, frame)
        return self.new("sensor_msgs/Imu", header, turn, unknown, rate, unknown, force, unknown)

    def camera(
        self, clip, color="/camera/color/image_raw", depth=None, styles=("rgb8", "16UC1"), frame="rgb"
    ):
        """Yield (topic, time, message) as a driver that aligns depth publishes them."""
        depth = depth or "/camera/aligned_depth_to_color/image_raw"
        for time_ns, pixels, values in clip:
            for topic in dict.fromkeys(
                t.partition("/compressed")[0].rpartition("/")[0] for t in (color, depth)
            ):
                yield f"{topic}/camera_info", time_ns, self.info(frame, clip.camera)
            yield color, time_ns, self.color(time_ns, frame, pixels, styles[0])
            yield depth, time_ns, self.depth(time_ns, frame, values, styles[1])

    def sdk(self, clip, unit=0.001, option=True, lenses=None, pose=None, device="/device_0"):
        """Yield the messages of the RealSense SDK's `.bag`. A fourth item is bytes to append."""
        streams = f"{device}/sensor_1/Color_0", f"{device}/sensor_0/Depth_0"
        yield "/file_version", 1, self.new("std_msgs/UInt32", 4)
        if option:
            yield f"{device}/sensor_0/option/Depth_Units/value", 1, self.new("std_msgs/Float32", unit)
        still, lenses = (np.eye(3), np.zeros(3)), lenses or [(clip.camera, [0] * 5)] * 2
        for stream, lens, place in zip(streams, lenses, (pose or still, still), strict=True):
            yield f"{stream}/info/camera_info", 1, self.info("", *lens, model="Inverse Brown Conrady")
            yield f"{stream}/tf/0", 1, self.transform(*place)
        for time_ns, color, depth in clip:
            steps = depth if unit == 0.001 else np.rint(depth / 1000 / unit).astype(np.uint16)
            for stream, image in zip(streams, ((color, "rgb8"), (steps, "mono16")), strict=True):
                trailer = struct.pack("<f", 0 if option else unit)
                yield f"{stream}/image/data", time_ns, self.image(time_ns, "1", *image), trailer

    def serialised(self, messages):
        serialise = self.store.serialize_ros1 if self.ros1 else self.store.serialize_cdr
        for topic, time_ns, message, *trailer in messages:
            yield (
                topic,
                message.__msgtype__,
                time_ns,
                b"".join([serialise(message, message.__msgtype__), *trailer]),
            )


ros = cache(Ros)


def _fill(writer, generation, messages):
    with writer:
        connections = {}
        for topic, kind, time_ns, data in generation.serialised(messages):
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, kind, typestore=generation.store)
            writer.write(connections[topic], time_ns, data)


def write_ros1(path, messages, compression=None, chunk_bytes=100_000):
    writer = rosbag1.Writer(path)
    writer.chunk_threshold = chunk_bytes
    if compression:
        writer.set_compression(rosbag1.Writer.CompressionFormat[compression])
    _fill(writer, ros(True), messages)
    return path


def write_ros2(path, messages, storage="SQLITE3", compression=None):
    writer = rosbag2.Writer(path, version=9, storage_plugin=rosbag2.StoragePlugin[storage])
    if compression:
        writer.set_compression(rosbag2.CompressionMode[compression], rosbag2.CompressionFormat.ZSTD)
    _fill(writer, ros(False), messages)
    return path


def only_part(folder):
    """Return the one storage file of a ROS 2 folder."""
    (part,) = (path for path in folder.iterdir() if path.name != "metadata.yaml")
    return part


def write_mcap(path, messages, ros1=False, compression="ZSTD", chunked=True):
    with path.open("wb") as file:
        writer = McapWriter(file, 100_000, CompressionType[compression], use_chunking=chunked)
        writer.start("ros1" if ros1 else "ros2")
        channels = {}
        for topic, kind, time_ns, data in ros(ros1).serialised(messages):
            if topic not in channels:
                schema = writer.register_schema(kind.replace("/msg", "") if ros1 else kind, "ros2msg", b"")
                channels[topic] = writer.register_channel(topic, "ros1" if ros1 else "cdr", schema)
            writer.add_message(channels[topic], time_ns, data, time_ns)
        writer.finish()
    return path
