"""How a ROS depth stream lies to a colour stream: aligned already, or by which transform."""

from dataclasses import astuple
from functools import cached_property

import numpy as np

from affkg.ingest.recordings.bags.bag import Bag, ReadMessage, intact_messages
from affkg.ingest.recordings.bags.calibration import TransformTree
from affkg.ingest.recordings.bags.image_streams import ImageStream
from affkg.ingest.recordings.bags.topic_names import shared_levels
from affkg.ingest.recordings.lens import Floats, rigid

_SAME_INTRINSICS_PX = 0.5
"""Two calibrations that agree this closely are one."""


def is_aligned(color: ImageStream, depth: ImageStream) -> bool:
    """Tell whether depth is in the colour camera's pixels already.

    Equal size proves nothing: the intrinsics must agree, and so must the frames or the topic's name.
    """
    says_so = bool(depth.words & {"aligned", "registered"}) or "depth_to_rgb" in depth.name
    siblings = shared_levels(color.name, depth.name) >= color.name.count("/") - 2
    if color.frame != depth.frame and not (says_so and siblings):
        return False
    if color.lens is None or depth.lens is None:
        return color.lens is not None or depth.lens is None or says_so or color.size == depth.size
    if ("rect" in color.words) != ("rect" in depth.words) and color.lens.is_pinhole != depth.lens.is_pinhole:
        return False
    return may_coincide(color, depth)


def may_coincide(color: ImageStream, depth: ImageStream) -> bool:
    """Tell whether nothing but their frames speaks against two streams having one lens."""
    if color.lens is None or depth.lens is None:
        return color.size == depth.size
    one, other = (
        astuple(c.resized(*color.size) if c.width and c.height else c)[2:]
        for c in (color.lens.camera, depth.lens.camera)
    )
    return np.allclose(one, other, atol=_SAME_INTRINSICS_PX)


def why_unalignable(color: ImageStream, depth: ImageStream) -> str:
    """Return the refusal for depth that is not aligned and cannot be."""
    apart = f"Depth {depth.topic.name} is not aligned to colour {color.topic.name}"
    choose = "--color-topic and --depth-topic choose others."
    if depth.lens is None:
        lack = (
            "its CameraInfo is all zero, so there is nothing" if depth.uncalibrated else "has no CameraInfo"
        )
        return (
            f"{apart} (their frames are {depth.frame!r} and {color.frame!r}), and {lack} to align it with. "
            f"Record camera_info and /tf_static too; --intrinsics is enough only for aligned depth. {choose}"
        )
    return (
        f"{apart}, and the transform from {depth.frame!r} to {color.frame!r} is missing. "
        f"Record /tf_static too; of a split bag, give the folder that holds every part. {choose}"
        + " If depth is in truth aligned, giving --intrinsics says so."
        * may_coincide(color, depth)
    )


class BagExtrinsics:
    """Where a bag's cameras lie to each other, by tf or by the RealSense driver's own topic."""

    def __init__(self, bag: Bag, read_message: ReadMessage) -> None:
        self._bag, self._read_message = bag, read_message

    @cached_property
    def _tree(self) -> TransformTree:
        return TransformTree(self._bag, self._read_message)

    def depth_to_color(self, color: ImageStream, depth: ImageStream) -> Floats | None:
        """Return the 4x4 transform of points from depth's frame to colour's, if depth can be aligned."""
        if depth.lens is None:
            return None
        transform = self._tree.between(depth.frame, color.frame) if depth.frame and color.frame else None
        if transform is not None:
            return transform
        prefix = "/".join(color.name.split("/")[: shared_levels(color.name, depth.name) + 1])
        topic = self._bag.topics.get(f"{prefix}/extrinsics/depth_to_color")
        if topic and topic.channel.type == "Extrinsics":
            for extrinsics in intact_messages(self._read_message, topic):
                return rigid(extrinsics.rotation.reshape(3, 3).T, extrinsics.translation)
        return None
