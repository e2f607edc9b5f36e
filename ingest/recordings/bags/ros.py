"""Bags that a camera's ROS driver filled: choosing a camera, and how its depth lies to its colour."""

from dataclasses import astuple, replace
from functools import cached_property, partial
from itertools import product, takewhile

import numpy as np

from affkg.errors import RecordingError
from affkg.ingest.read_options import ReadOptions
from affkg.ingest.recordings.bags.bag import Bag, Message, Topic, intact
from affkg.ingest.recordings.bags.calibration import TransformTree
from affkg.ingest.recordings.bags.ros_gravity import up_at
from affkg.ingest.recordings.bags.stream_pair import pair_topics
from affkg.ingest.recordings.bags.topics import Stream, Streams, listing
from affkg.ingest.recordings.lens import Floats, rigid
from affkg.ingest.recordings.source import Source, require_depth

_CHOOSE = "--color-topic and --depth-topic choose others."


def read(bag: Bag, options: ReadOptions) -> Source:
    """Index the bag."""
    with bag.open() as message:
        streams = Streams(bag, message)
        colors, depths = streams.find(False, options.color_topic), streams.find(True, options.depth_topic)
        for found, is_depth in ((depths, True), (colors, False)):
            if not found and streams.refusals[is_depth]:
                raise RecordingError(streams.refusals[is_depth][0])
        present = f"(image topics: {listing(streams.images)})"
        if not colors:
            raise RecordingError(
                f"It holds no colour images {present}. Record them too, or name --color-topic."
            )
        name = "ROS 1 bag" if colors[0].topic.channel.ros1 else "ROS 2 bag"
        if not depths:
            require_depth(options, f"It holds no depth images {present}")
            color = max(colors, key=_color_rank)
            return _paired(name, bag, color, None)
        rig = _Rig(bag, message)
        color, depth = max(product(colors, depths), key=lambda pair: rig.rank(pair[0], pair[1], depths))
        transform = None if _aligned(color, depth) else rig.transform(color, depth)

    vouched = bool(options.intrinsics) and _may_coincide(color, depth)
    if transform is None and not (_aligned(color, depth) or vouched):
        raise RecordingError(_why_not(color, depth))
    source = _paired(name, bag, color, depth.topic)
    if transform is not None:
        source = replace(source, depth_lens=depth.lens, depth_to_color=transform)
    elif not _aligned(color, depth):
        source.warnings.append(f"Depth is taken to be aligned, though its frame is not {color.frame!r}.")
    elif color.lens is None:
        source = replace(source, color_lens=depth.lens)
    others = [s.topic for s in colors if s.base != color.base and "depth" not in s.words]
    if others and any(s.base != depth.base for s in depths):
        took = f"{color.topic.name} and {depth.topic.name}"
        source.warnings.append(f"Of several cameras it took {took}, and not {listing(others)}. {_CHOOSE}")
    return source


def _paired(name: str, bag: Bag, color: Stream, depth: Topic | None) -> Source:
    source = pair_topics(name, bag, color.topic, depth, partial(up_at, bag, color.frame))
    return replace(source, color_lens=color.lens)


def _aligned(color: Stream, depth: Stream) -> bool:
    """Equal size proves nothing: the intrinsics must agree, and so must the frames or the topic's name."""
    says_so = bool(depth.words & {"aligned", "registered"}) or "depth_to_rgb" in depth.base
    if color.frame != depth.frame and not (says_so and _namespace(color, depth) >= color.base.count("/") - 2):
        return False
    if color.lens is None or depth.lens is None:
        return color.lens is not None or depth.lens is None or says_so or color.size == depth.size
    if ("rect" in color.words) != ("rect" in depth.words) and color.lens.is_pinhole != depth.lens.is_pinhole:
        return False
    return _may_coincide(color, depth)


def _may_coincide(color: Stream, depth: Stream) -> bool:
    """Tell whether nothing but their frames speaks against two streams having one camera."""
    if color.lens is None or depth.lens is None:
        return color.size == depth.size
    one, other = (
        astuple(c.resized(*color.size) if c.width and c.height else c)[2:]
        for c in (color.lens.camera, depth.lens.camera)
    )
    return np.allclose(one, other, atol=0.5)


def _namespace(color: Stream, depth: Stream) -> int:
    """Return how many levels of their names two topics share."""
    levels = zip(color.base.split("/")[1:], depth.base.split("/")[1:], strict=False)
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], levels))


def _color_rank(color: Stream) -> tuple[int, ...]:
    hinted = bool(color.words & {"rgb", "color", "colour"})
    raw = color.topic.channel.type != "CompressedImage"
    return not color.grey, hinted, "right" not in color.words, raw, color.size[0], len(color.topic)


def _why_not(color: Stream, depth: Stream) -> str:
    apart = f"Depth {depth.topic.name} is not aligned to colour {color.topic.name}"
    if depth.lens is None:
        return (
            f"{apart} (their frames are {depth.frame!r} and {color.frame!r}), and has no CameraInfo to align "
            "it with. Record camera_info and /tf_static too; --intrinsics is enough only for aligned depth. "
            + _CHOOSE
        )
    return (
        f"{apart}, and the transform from {depth.frame!r} to {color.frame!r} is missing. "
        f"Record /tf_static too; of a split bag, give the folder that holds every part. {_CHOOSE}"
        + " If depth is in truth aligned, giving --intrinsics says so."
        * _may_coincide(color, depth)
    )


class _Rig:
    """Where a bag's cameras lie to each other."""

    def __init__(self, bag: Bag, message: Message) -> None:
        self._bag, self._message = bag, message

    @cached_property
    def _tree(self) -> TransformTree:
        return TransformTree(self._bag, self._message)

    def transform(self, color: Stream, depth: Stream) -> Floats | None:
        """Return what takes depth's points to colour's frame, if depth can be aligned at all."""
        if depth.lens is None:
            return None
        if (
            depth.frame
            and color.frame
            and (found := self._tree.between(depth.frame, color.frame)) is not None
        ):
            return found
        prefix = "/".join(color.base.split("/")[: _namespace(color, depth) + 1])
        topic = self._bag.topics.get(f"{prefix}/extrinsics/depth_to_color")
        if topic and topic.channel.type == "Extrinsics":
            for extrinsics in intact(self._message, topic):
                return rigid(extrinsics.rotation.reshape(3, 3).T, extrinsics.translation)
        return None

    def rank(self, color: Stream, depth: Stream, depths: list[Stream]) -> tuple[int, ...]:
        """Return a key under which the best pair of streams is the greatest."""
        aligned = _aligned(color, depth)
        return (
            not color.grey,
            "depth" not in color.words,  # a picture of the depth, or colour warped onto it
            aligned or self.transform(color, depth) is not None,
            color.lens is not None,
            _namespace(color, depth),
            2 * len(depth.topic) >= max(len(other.topic) for other in depths),
            aligned,
            *_color_rank(color),
            depth.topic.channel.type != "CompressedImage",
        )
