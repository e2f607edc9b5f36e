"""Bags that a camera's ROS driver filled: the best colour and depth topics of one camera."""

import re
from dataclasses import replace
from functools import partial
from itertools import product

from affkg.errors import RecordingError
from affkg.ingest.read_options import ReadOptions
from affkg.ingest.recordings.bags.bag import IMAGE_TYPES, Bag
from affkg.ingest.recordings.bags.image_streams import ImageStream, StreamFinder
from affkg.ingest.recordings.bags.paired_source import StreamTopics, paired_source
from affkg.ingest.recordings.bags.registration import BagExtrinsics, is_aligned, may_coincide, why_unalignable
from affkg.ingest.recordings.bags.robot_frames import robot_frame
from affkg.ingest.recordings.bags.ros_cameras import choose_streams, group_cameras
from affkg.ingest.recordings.bags.ros_gravity import up_at
from affkg.ingest.recordings.bags.topic_names import listing, says_color, shared_levels
from affkg.ingest.recordings.source import Source, require_depth

_IMAGE_LIKE_TYPE = re.compile(r"image|video|packet|frame|cloud", re.IGNORECASE)


def read(bag: Bag, options: ReadOptions) -> Source:
    """Index the bag."""
    with bag.open() as read_message:
        finder, extrinsics = StreamFinder(bag, read_message), BagExtrinsics(bag, read_message)
        all_colors, named_color = finder.find("color", options.color_topic)
        all_depths, named_depth = finder.find("depth", options.depth_topic)
        if not all_colors:
            raise RecordingError(
                f"It holds no colour images ({_contents(bag)}). Record them too, or name --color-topic."
            )
        cameras = group_cameras(all_colors, all_depths)
        camera, streams = choose_streams(cameras, options.camera, named_color, named_depth)
        skip_depth = options.depth_optional and not named_depth and all(s.refusal for s in streams.depths)
        depths, colors = [] if skip_depth else _readable(streams.depths), _readable(streams.colors)
        if not depths:
            lack = (
                f"Its camera {camera!r} has no depth of its own" if all_depths else "It holds no depth images"
            )
            other = "; --color-topic with --depth-topic pairs any two" * bool(all_depths)
            require_depth(options, f"{lack} ({_contents(bag)}{other})")
            source = _source(bag, camera, max(colors, key=_color_rank), None, options)
            source.warnings.extend(f"Its depth is not used. {s.refusal}" for s in streams.depths[:1])
            return source
        color, depth = max(product(colors, depths), key=lambda pair: _pair_rank(pair, depths, extrinsics))
        aligned = is_aligned(color, depth)
        transform = None if aligned else extrinsics.depth_to_color(color, depth)

    vouched = bool(options.intrinsics) and may_coincide(color, depth)
    if transform is None and not (aligned or vouched):
        raise RecordingError(why_unalignable(color, depth))
    source = _source(bag, camera, color, depth, options)
    if transform is not None:
        source = replace(source, depth_lens=depth.lens, depth_to_color=transform)
    elif not aligned:
        source.warnings.append(f"Depth is taken to be aligned, though its frame is not {color.frame!r}.")
    elif color.lens is None:
        source = replace(source, color_lens=depth.lens)
    if source.color_lens is None and color.uncalibrated and not options.intrinsics:
        raise RecordingError(
            f"The CameraInfo of {color.topic.name} is that of a camera that was never calibrated: K and P "
            "are zero or unset. Give its values with --intrinsics fx,fy,cx,cy or --intrinsics FILE."
        )
    return source


def _source(
    bag: Bag, camera: str, color: ImageStream, depth: ImageStream | None, options: ReadOptions
) -> Source:
    format_name = "ROS 1 bag" if color.topic.channel.ros1 else "ROS 2 bag"
    topics = StreamTopics(
        color.topic,
        depth.topic if depth else None,
        partial(up_at, bag, color.frame),
        robot_frame=partial(robot_frame, bag, color.frame),
    )
    return replace(paired_source(format_name, camera, bag, topics, options.clock), color_lens=color.lens)


def _readable(streams: list[ImageStream]) -> list[ImageStream]:
    """Return the streams that can be read. If there are only others, refuse with the first one's cause."""
    readable = [stream for stream in streams if not stream.refusal]
    if streams and not readable:
        raise RecordingError(streams[0].refusal)
    return readable


def _contents(bag: Bag) -> str:
    """Return a bag's image topics for a refusal, with those whose type is not read."""
    unread = [f"{name} is {kind}" for name, kind in bag.unread_types.items() if _IMAGE_LIKE_TYPE.search(kind)]
    topics = f"image topics: {listing(bag.of_type(*IMAGE_TYPES))}"
    return f"{topics}; of a type that is not read: {', '.join(unread)}" if unread else topics


def _color_rank(color: ImageStream) -> tuple[int, ...]:
    """Return a key under which the best colour stream of a camera is the greatest."""
    raw = color.topic.channel.type in ("Image", "RGBD")
    return not color.grey, says_color(color.name), raw, color.size[0], len(color.topic)


def _pair_rank(
    pair: tuple[ImageStream, ImageStream], depths: list[ImageStream], extrinsics: BagExtrinsics
) -> tuple[int, ...]:
    """Return a key under which the best pair of a camera's streams is the greatest."""
    color, depth = pair
    aligned = is_aligned(color, depth)
    return (
        not color.grey,
        "depth" not in color.words,  # colour warped onto the depth
        aligned or extrinsics.depth_to_color(color, depth) is not None,
        color.lens is not None,
        shared_levels(color.name, depth.name),
        2 * len(depth.topic) >= max(len(other.topic) for other in depths),
        aligned,
        *_color_rank(color),
        depth.topic.channel.type != "CompressedImage",
    )
