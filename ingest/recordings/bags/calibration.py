"""Lenses and transforms from their ROS messages."""

from collections import defaultdict
from contextlib import suppress
from typing import Any

import numpy as np

from affkg.errors import RecordingError
from affkg.ingest.frames import Camera
from affkg.ingest.recordings.bags.bag import Bag, Message, intact
from affkg.ingest.recordings.lens import Floats, Lens, inverse, lens_with_model, rigid


def info_lens(info: Any, rectified: bool = False) -> Lens | None:
    """Return the lens of a `CameraInfo`, or None for a camera that was never calibrated."""
    names = "kpd" if hasattr(info, "k") else "KPD"  # ROS 2 and ROS 1
    k, p, distortion = (list(map(float, getattr(info, name))) for name in names)
    fx, fy, cx, cy = (p[0], p[5], p[2], p[6]) if rectified and p[0] else (k[0], k[4], k[2], k[5])
    if not fx:
        return None
    camera, roi = Camera(info.width, info.height, fx, fy, cx, cy), info.roi
    if roi.width and roi.height:
        camera = Camera(roi.width, roi.height, fx, fy, cx - roi.x_offset, cy - roi.y_offset)
    return Lens(camera) if rectified else lens_with_model(camera, info.distortion_model, distortion)


def transform_matrix(transform: Any) -> Floats:
    """Return a `geometry_msgs/Transform` as a 4x4 matrix."""
    q, t = transform.rotation, transform.translation
    return rigid([q.x, q.y, q.z, q.w], [t.x, t.y, t.z])


class TransformTree:
    """The frames of `/tf_static`, merged over all messages and parts, and those that `/tf` starts with."""

    def __init__(self, bag: Bag, message: Message) -> None:
        self._links: defaultdict[str, dict[str, Floats]] = defaultdict(dict)
        for topic in sorted(
            bag.of_type("TFMessage", "tfMessage"), key=lambda t: not t.name.endswith("static")
        ):
            for transforms in intact(message, topic):
                for link in transforms.transforms:
                    parent, child = frame_of(link), link.child_frame_id.lstrip("/")
                    if child not in self._links[parent]:
                        with suppress(RecordingError):  # one bad link spoils only the paths through it
                            pose = transform_matrix(link.transform)
                            self._links[child][parent], self._links[parent][child] = pose, inverse(pose)

    def between(self, source: str, target: str) -> Floats | None:
        """Return what takes points in `source` to `target`, if the two are connected."""
        reached, queue = {source: np.eye(4)}, [source]
        for frame in queue:
            for neighbour, step in self._links[frame].items():
                if neighbour not in reached:
                    reached[neighbour] = step @ reached[frame]
                    queue.append(neighbour)
        return reached.get(target)


def frame_of(message: Any) -> str:
    """Return the frame in a message's header, without the slash that old bags put first."""
    return str(message.header.frame_id).lstrip("/")
