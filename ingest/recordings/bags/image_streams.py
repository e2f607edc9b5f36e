"""Sorting a ROS bag's image topics into colour and depth, each with its calibration."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any, Literal

from affkg.errors import RecordingError
from affkg.ingest.recordings.bags import topic_names
from affkg.ingest.recordings.bags.bag import IMAGE_TYPES, Bag, ReadMessage, Topic, intact_messages
from affkg.ingest.recordings.bags.calibration import frame_of, lens_from_camera_info
from affkg.ingest.recordings.bags.image_messages import color_of, depth_of, encoding_of, is_video
from affkg.ingest.recordings.lens import Lens
from affkg.ingest.recordings.pixels import DEPTH_ENCODINGS, GREY_ENCODINGS

Role = Literal["color", "depth"]

_OTHER_IMAGES = {
    "ir",
    "infra",
    "infrared",
    "confidence",
    "disparity",
    "amplitude",
    "intensity",
    "mask",
    "labels",
}
_PROBED_MESSAGES = 3
"""A topic is unusable if so many of its first images cannot be decoded."""


@dataclass(frozen=True)
class ImageStream:
    """A topic of colour or of depth, as its first images show it."""

    topic: Topic
    frame: str = ""
    size: tuple[int, int] = (0, 0)
    """Width and height."""
    grey: bool = False
    lens: Lens | None = None
    refusal: str | None = None
    """Why it cannot be read, if so."""
    uncalibrated: bool = False
    """Whether it has a `CameraInfo` that holds no calibration."""

    @cached_property
    def name(self) -> str:
        """The topic's name without its transport."""
        return topic_names.without_transport(self.topic.name)

    @cached_property
    def words(self) -> set[str]:
        return set(topic_names.words(self.name))

    @cached_property
    def camera_words(self) -> tuple[str, ...]:
        return topic_names.camera_words(self.name)


class StreamFinder:
    """Looks at the first images of a bag's topics."""

    def __init__(self, bag: Bag, read_message: ReadMessage) -> None:
        self._read_message = read_message
        self._topics = bag.of_type(*IMAGE_TYPES)
        self._infos = {t.name: list(intact_messages(read_message, t)) for t in bag.of_type("CameraInfo")}
        self._cameras = {topic_names.camera_words(topic.name) for topic in self._topics}

    def find(self, role: Role, chosen: str | None) -> tuple[list[ImageStream], ImageStream | None]:
        """Return all the streams that may have a role, and the one of them that the user's flag names."""
        named = topic_names.topic_named(self._topics, chosen, f"--{role}-topic") if chosen else None
        probed = (self._probe(topic, role, forced=topic is named) for topic in self._topics)
        streams = [stream for stream in probed if stream]
        return streams, next((stream for stream in streams if stream.topic is named), None)

    def _probe(self, topic: Topic, role: Role, forced: bool) -> ImageStream | None:
        """Return the topic as a stream, or None if its images are of another kind."""
        stream = None
        for message in islice(intact_messages(self._read_message, topic), _PROBED_MESSAGES):
            image = getattr(message, "depth" if role == "depth" else "rgb", message)
            if not (forced or image is not message or _role_of(topic, image) == role):
                return None
            stream = ImageStream(topic, frame_of(image), grey=encoding_of(image) in GREY_ENCODINGS)
            try:
                return self._calibrated(replace(stream, size=self._size(topic, image, role)), message, role)
            except RecordingError as error:
                stream = replace(stream, refusal=f"{topic.name}: {error}")
        if stream or not (forced or topic_names.says_depth(topic.name) == (role == "depth")):
            return stream
        refusal = f"No message on {topic.name} is a valid {topic.channel.type}. Copy or record it again."
        return ImageStream(topic, refusal=refusal)

    def _size(self, topic: Topic, image: Any, role: Role) -> tuple[int, int]:
        """Decode an image, or a video's first frame, and return its width and height."""
        if role == "color" and is_video(image):
            from affkg.ingest.recordings.bags.video_topic import VideoDecoder, VideoIndex  # PyAV loads slowly

            pixels = VideoDecoder(self._read_message, VideoIndex(self._read_message, topic, True)).color(0)
        else:
            pixels = depth_of(image).values if role == "depth" else color_of(image, 1)
        return pixels.shape[1], pixels.shape[0]

    def _calibrated(self, stream: ImageStream, message: Any, role: Role) -> ImageStream:
        bundled = getattr(message, "depth_camera_info" if role == "depth" else "rgb_camera_info", None)
        infos = [bundled] if bundled else list(self._infos_of(stream))
        lens = next(
            filter(None, (lens_from_camera_info(info, "rect" in stream.words) for info in infos)), None
        )
        return replace(stream, lens=lens, uncalibrated=bool(infos) and lens is None)

    def _infos_of(self, stream: ImageStream) -> Iterator[Any]:
        """Yield the `CameraInfo` messages that may describe a stream, likeliest first."""
        frames = {frame_of(info) for infos in self._infos.values() for info in infos}
        for name in (f"{stream.name}/camera_info", f"{stream.name.rpartition('/')[0]}/camera_info"):
            # Two streams can share a namespace, and its CameraInfo is then that of the one in its frame.
            for info in self._infos.get(name, []):
                if frame_of(info) in ("", stream.frame) or stream.frame not in frames:
                    yield info
        for name in sorted(self._infos, key=lambda name: -topic_names.shared_levels(name, stream.name)):
            if not self._is_another_cameras(name, stream):
                for info in self._infos[name]:
                    if (frame_of(info), (info.width, info.height)) == (stream.frame, stream.size):
                        yield info

    def _is_another_cameras(self, info_topic: str, stream: ImageStream) -> bool:
        """Tell by a `CameraInfo` topic's name, since two cameras can use one name for their frames."""
        words = topic_names.camera_words(info_topic)
        if words != stream.camera_words:
            other_words = set(words) - set(stream.camera_words)
            return words in self._cameras or any(map(topic_names.is_mount_word, other_words))
        neighbours = [
            topic.name for topic in self._topics if topic_names.shared_levels(topic.name, info_topic)
        ]
        in_camera_namespace = bool(topic_names.camera_words(info_topic.split("/")[1]))
        return in_camera_namespace and bool(neighbours) and stream.topic.name not in neighbours


def _role_of(topic: Topic, image: Any) -> Role | None:
    """Tell what a topic is by its name and its first image. Depth that was turned into a picture is depth."""
    encoding, words = encoding_of(image), set(topic_names.words(topic.name))
    if words & _OTHER_IMAGES:
        return None
    if encoding in DEPTH_ENCODINGS:
        named_so = "stereo" in words or "depth" in topic.name.lower()
        return "depth" if named_so or encoding != "mono16" else None
    if hasattr(image, "format") and ";" not in image.format:  # old bags name only the codec
        with suppress(RecordingError):
            depth_of(image)
            return "depth"
    return "depth" if topic_names.says_depth(topic.name) else "color"
