"""Grouping a ROS bag's colour and depth streams into cameras, and choosing one.

Names decide. Frames only help, since two copies of a driver publish the same frames unless told otherwise.
"""

from collections import defaultdict
from typing import NamedTuple

from affkg.errors import RecordingError
from affkg.ingest.recordings.bags.image_streams import ImageStream
from affkg.ingest.recordings.bags.topic_names import camera_name, camera_words, is_mount_word, shared_levels
from affkg.ingest.recordings.cameras import choose_camera

_STEREO_EYES = {"left", "right"}


class CameraStreams(NamedTuple):
    """The streams of one camera: raw, compressed, rectified and aligned copies alike."""

    colors: list[ImageStream]
    depths: list[ImageStream]


def group_cameras(colors: list[ImageStream], depths: list[ImageStream]) -> dict[str, CameraStreams]:
    """Return the cameras that have colour, by name."""
    # `/camera` and `/stereo_camera` have the same words, and are two if each has both colour and depth.
    namespaces = {_namespace(color) for color in colors} & {_namespace(depth) for depth in depths}
    cameras: defaultdict[tuple[str, ...], CameraStreams] = defaultdict(lambda: CameraStreams([], []))

    def key(stream: ImageStream) -> tuple[str, ...]:
        return _namespace(stream) if _namespace(stream) in namespaces else ("", *stream.camera_words)

    for color in colors:
        cameras[key(color)].colors.append(color)
    unclaimed = [depth for depth in depths if key(depth) not in cameras]
    for depth in depths:
        if key(depth) in cameras:
            cameras[key(depth)].depths.append(depth)
    complete = [camera for camera in cameras.values() if camera.depths]
    without_depth = [camera for camera in cameras.values() if not camera.depths]
    for depth in unclaimed:
        if not any(_is_copy(depth, camera) for camera in complete):
            related = [camera for camera in without_depth if _may_be_one_camera(camera.colors, depth)]
            for camera in [camera for camera in related if _shares_frame(camera.colors, depth)] or related:
                camera.depths.append(depth)
    names = [camera_name(c.colors[0].name, (c.depths or c.colors)[0].name) for c in cameras.values()]
    return {
        name if names.count(name) == 1 else camera.colors[0].name.strip("/"): camera
        for name, camera in zip(names, cameras.values(), strict=True)
    }


def choose_streams(
    cameras: dict[str, CameraStreams],
    wanted: str | None,
    color: ImageStream | None,
    depth: ImageStream | None,
) -> tuple[str, CameraStreams]:
    """Return one camera's name and streams, or raise a `RecordingError` if the flags leave several.

    Args:
        cameras: From `group_cameras`.
        wanted: What `--camera` says.
        color: The stream that `--color-topic` names.
        depth: The stream that `--depth-topic` names. With `color`, it may be of any camera.
    """
    everything = cameras
    if color:
        cameras = {name: camera for name, camera in cameras.items() if any(s is color for s in camera.colors)}
    elif depth:
        owners = {name: camera for name, camera in cameras.items() if any(s is depth for s in camera.depths)}
        cameras = owners or {name: camera for name, camera in cameras.items() if _is_copy(depth, camera)}
        if not cameras:
            raise RecordingError(
                f"It holds no colour of the camera of {depth.topic.name}. If another's belongs with it, "
                "name that with --color-topic."
            )
    with_depth = {name: camera for name, camera in cameras.items() if camera.depths}
    if wanted is None:
        cameras = with_depth or cameras
    if wanted is not None and choose_camera(everything, wanted)[0] not in cameras:
        raise RecordingError(
            f"The topic that is named is not of the camera {wanted!r}. Leave out --camera or the topic."
        )
    name, (colors, depths) = choose_camera(cameras, wanted)
    if color and not depths:
        depths = [s for camera in everything.values() if _is_copy(color, camera) for s in camera.depths]
    return name, CameraStreams([color] if color else colors, [depth] if depth else depths)


def _namespace(stream: ImageStream) -> tuple[str, ...]:
    """Return the first level of a stream's name if that names a camera, else "", and its camera words."""
    level = stream.name.split("/")[1]
    return level if camera_words(level) else "", *stream.camera_words


def _shares_frame(streams: list[ImageStream], other: ImageStream) -> bool:
    return bool(other.frame) and any(stream.frame == other.frame for stream in streams)


def _may_be_one_camera(colors: list[ImageStream], depth: ImageStream) -> bool:
    """Tell whether colour and depth with unlike names may belong together, as a stereo camera's do."""
    color_words, depth_words = set(colors[0].camera_words), set(depth.camera_words)
    differences = (color_words - depth_words - _STEREO_EYES) | (depth_words - color_words)
    nested = color_words <= depth_words or depth_words <= color_words
    return (nested or _shares_frame(colors, depth)) and not any(map(is_mount_word, differences))


def _is_copy(stream: ImageStream, camera: CameraStreams) -> bool:
    """Tell whether a stream is a processed copy of one of a camera's, such as `image_filtered`."""
    return any(
        other.frame == stream.frame
        and shared_levels(other.name, stream.name) >= max(other.name.count("/") - 1, 2)
        and _may_be_one_camera([other], stream)
        for other in (*camera.colors, *camera.depths)
    )
