"""The `.mkv` of the Azure Kinect SDK's recorder."""

import json
from array import array
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any, BinaryIO

import av
import numpy as np
from av.container import InputContainer

from affkg.errors import RecordingError
from affkg.ingest.frames import Camera
from affkg.ingest.recordings import kinect_imu
from affkg.ingest.recordings.images import check_size, decode_color
from affkg.ingest.recordings.lens import Floats, Lens, inverse, rigid
from affkg.ingest.recordings.pairing import pair_by_time
from affkg.ingest.recordings.pixels import RawImage
from affkg.ingest.recordings.source import Color, Depth, Fetch, Source
from affkg.ingest.recordings.timing import date_of

_BLOCK_HEADER = 4
"""A packet's position is that of its Matroska block: a track number, a time and flags come first."""
_SEGMENT = b"\x18\x53\x80\x67"
_RAW_COLOR = {"NV12": "nv12", "YUY2": "yuyv", "BGRA": "bgra8"}
_LITTLE_ENDIAN = ("yuyv422", "gray16le")  # the earliest files label their depth YUY2
_AS_WRITTEN = "Give the file as the Kinect's recorder wrote it."
_NARROW_MODES = {(640, 576): (1024, 192, 180), (320, 288): (512, 96, 90)}
"""The side of the binned sensor, and the corner at which the image is cut from it."""


def matches(container: InputContainer) -> bool:
    """Tell whether the file has a Kinect's depth track."""
    return any(stream.metadata.get("title") == "DEPTH" for stream in container.streams.video)


def read(path: Path, container: InputContainer) -> Source:
    """Index the file. Every frame is a key frame, so each is later read straight from its place."""
    tracks = {
        stream.metadata.get("title"): stream for stream in container.streams.video if stream.codec_context
    }
    if "COLOR" not in tracks or "DEPTH" not in tracks:
        raise RecordingError(
            "It lacks a colour or a depth track. Record again with both cameras switched on."
        )
    color, depth = tracks["COLOR"], tracks["DEPTH"]
    color_size, depth_size = (
        (track.codec_context.width, track.codec_context.height) for track in (color, depth)
    )
    check_size(*color_size)
    check_size(*depth_size)
    color_lens, depth_lens, depth_to_color, calibration = _calibration(container, color_size, depth_size)
    encoding = None if color.codec_context.name == "mjpeg" else _raw_encoding(color)
    if depth.codec_context.name != "rawvideo":
        raise RecordingError(f"Its depth track was re-encoded. {_AS_WRITTEN}")
    big_endian = depth.codec_context.pix_fmt not in _LITTLE_ENDIAN
    rate = float(color.average_rate or 0) or None

    rows = {color.index: array("q"), depth.index: array("q")}
    with suppress(av.FFmpegError):  # what was read before the damage stands
        for packet in container.demux(color, depth):
            if packet.size and packet.pts is not None and packet.pos and not packet.is_corrupt:
                time_ns = min(abs(int(packet.pts * (packet.time_base or 0) * 10**9)), 2**62)
                rows[packet.stream_index].extend((time_ns, packet.pos + _BLOCK_HEADER, packet.size))
    if not all(rows.values()):
        raise RecordingError("It holds no whole colour and depth image. Copy or record it again.")
    colors, depths = (np.reshape(rows[stream.index], (-1, 3)) for stream in (color, depth))
    pairs = pair_by_time(colors[:, 0], depths[:, 0])

    @contextmanager
    def open_pairs() -> Iterator[Fetch]:
        with path.open("rb") as file:

            def fetch(index: int, shrink: int) -> tuple[Color, Depth | None]:
                data, values = (
                    _read_packet(file, colors[pairs.colors[index]]),
                    _read_packet(file, depths[pairs.depths[index]]),
                )
                image = (
                    RawImage(encoding, *color_size, data).color() if encoding else decode_color(data, shrink)
                )
                return image, Depth(RawImage("16uc1", *depth_size, values, 0, big_endian).depth(), 0.001)

            yield fetch

    def stored_bytes() -> Iterator[bytes]:
        with path.open("rb") as file:
            for color_row, depth_row in zip(colors[pairs.colors], depths[pairs.depths], strict=True):
                yield from (_read_packet(file, color_row), _read_packet(file, depth_row))

    count = len(pairs.colors)
    warnings = _truncation_warnings(path) + pairs.warnings
    times = colors[pairs.colors, 0]
    return Source(
        "Azure Kinect",
        count,
        open_pairs,
        times,
        rate,
        color_lens,
        depth_lens,
        depth_to_color,
        warnings=warnings,
        up=lambda index: kinect_imu.up_at(path, calibration, depth_to_color, int(times[index])),
        started=_date_at(container, int(times[0])),
        stored_bytes=stored_bytes,
    )


def _date_at(container: InputContainer, time_ns: int) -> datetime | None:
    """Return the UTC date of a time in the file. The recorder notes the second at which it began."""
    try:
        created = datetime.fromisoformat(container.metadata["creation_time"])
    except KeyError, ValueError:
        return None
    return date_of(int(created.timestamp()) * 10**9 + time_ns)


def _read_packet(file: BinaryIO, row: Any) -> bytes:
    """Read the image of a row of (time, offset, size)."""
    file.seek(row[1])
    return file.read(row[2])


def _raw_encoding(stream: av.VideoStream) -> str:
    mode = stream.metadata.get("K4A_COLOR_MODE", "")[:4]
    if mode not in _RAW_COLOR:
        raise RecordingError(f"Its colour track was re-encoded. {_AS_WRITTEN}")
    return _RAW_COLOR[mode]


def _truncation_warnings(path: Path) -> list[str]:
    """Compare the file's size with that which its Matroska segment states, which is set on closing."""
    with path.open("rb") as file:
        before, found, after = file.read(256).partition(_SEGMENT)
    width = 9 - int.from_bytes(after[:1]).bit_length()
    stated, size = int.from_bytes(after[:width]) & (2 ** (7 * width) - 1), path.stat().st_size
    whole = len(before + found) + width + stated
    if stated and whole <= size:
        return []
    extent = f"{size:,} of its {whole:,} bytes are" if 0 < stated < 2**48 else f"its {size:,} bytes are"
    return [f"{path.name} was cut short: {extent} intact."]


def _calibration(
    container: InputContainer, color_size: tuple[int, int], depth_size: tuple[int, int]
) -> tuple[Lens, Lens, Floats, Any]:
    """Return the colour lens, the depth lens, depth to colour, and the JSON that they were read from."""
    try:
        files = {stream.name: stream.data for stream in container.streams.attachments}
        calibration = json.loads(files["calibration.json"].rstrip(b"\0"))["CalibrationInformation"]
        cameras = calibration["Cameras"]
        color, depth = (
            {c["Location"].rpartition("Location")[2]: c for c in cameras}[at] for at in ("PV0", "D0")
        )
        # A colour mode keeps the sensor's width and cuts its height evenly. Old calibrations are for 16:9.
        full_height = color_size[0] * color["SensorHeight"] / color["SensorWidth"]
        side, left, top = _NARROW_MODES.get(depth_size, (depth_size[0], 0, 0))
        poses = [rigid(camera["Rt"]["Rotation"], camera["Rt"]["Translation"]) for camera in (color, depth)]
        return (
            _lens(color, color_size, (color_size[0], full_height), (0, (full_height - color_size[1]) / 2)),
            _lens(depth, depth_size, (side, side), (left, top)),
            poses[0] @ inverse(poses[1]),
            calibration,
        )
    except (LookupError, ValueError, TypeError, AttributeError, ArithmeticError, RecursionError) as error:
        raise RecordingError(
            f"Its calibration.json is missing or damaged, so depth cannot be aligned. {_AS_WRITTEN}"
        ) from error


def _lens(
    camera: Any, size: tuple[int, int], sensor: tuple[float, float], corner: tuple[float, float]
) -> Lens:
    """Return a camera's lens for images of `size`, cut at `corner` from a `sensor` of so many pixels."""
    cx, cy, fx, fy, k1, k2, k3, k4, k5, k6, _, _, p2, p1 = camera["Intrinsics"]["ModelParameters"][:14]
    centre = cx * sensor[0] - corner[0] - 0.5, cy * sensor[1] - corner[1] - 0.5
    return Lens(Camera(*size, fx * sensor[0], fy * sensor[1], *centre), (k1, k2, p1, p2, k3, k4, k5, k6))
