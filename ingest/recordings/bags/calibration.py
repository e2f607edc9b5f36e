"""Lenses and transforms from their ROS messages."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice, pairwise
from typing import Any

import numpy as np

from affkg.errors import RecordingError
from affkg.ingest.frames import Camera
from affkg.ingest.recordings.bags.bag import Bag, ReadMessage, intact_messages
from affkg.ingest.recordings.gravity import WINDOW_NS
from affkg.ingest.recordings.lens import Floats, Lens, inverse, lens_with_model, rigid

_UNSET_FOCAL_PX = 1.0
"""A matrix that was never set is zero, NaN or the identity."""
TF_MESSAGES = 2000
"""The most that are decoded of a `/tf` topic: its links repeat many times within so many."""


def lens_from_camera_info(info: Any, rectified: bool = False) -> Lens | None:
    """Return the lens of a `CameraInfo`, or None for a camera that was never calibrated.

    It comes from P for a `rectified` image, else from K and D. Either matrix stands in if the other is unset.
    """
    names = "kpd" if hasattr(info, "k") else "KPD"  # ROS 2 and ROS 1
    k, p, distortion = (list(map(float, getattr(info, name))) for name in names)
    from_k, from_p = (k[0], k[4], k[2], k[5]), (p[0], p[5], p[2], p[6])
    preferred = (from_p, from_k) if rectified else (from_k, from_p)
    calibrated = [values for values in preferred if values[0] > _UNSET_FOCAL_PX]
    if not calibrated:
        return None
    fx, fy, cx, cy = calibrated[0]
    camera, roi = Camera(info.width, info.height, fx, fy, cx, cy), info.roi
    if roi.width and roi.height:
        camera = Camera(roi.width, roi.height, fx, fy, cx - roi.x_offset, cy - roi.y_offset)
    return Lens(camera) if rectified else lens_with_model(camera, info.distortion_model, distortion)


def transform_matrix(transform: Any) -> Floats:
    """Return a `geometry_msgs/Transform` as a 4x4 matrix."""
    q, t = transform.rotation, transform.translation
    return rigid([q.x, q.y, q.z, q.w], [t.x, t.y, t.z])


class TransformTree:
    """The frames of `/tf_static`, merged over all messages and parts, and those of `/tf` at one time.

    That is the time of arrival `arrival_ns`, or by default the start of the bag.
    """

    def __init__(self, bag: Bag, read_message: ReadMessage, arrival_ns: int | None = None) -> None:
        self._links: defaultdict[str, dict[str, Floats]] = defaultdict(dict)
        self._static: set[frozenset[str]] = set()
        self._translations: defaultdict[frozenset[str], list[Any]] = defaultdict(list)
        for topic in sorted(
            bag.of_type("TFMessage", "tfMessage"), key=lambda t: not t.name.endswith("static")
        ):
            if topic.name.endswith("static"):
                self._add(intact_messages(read_message, topic))
                self._static.update(self._translations)
            elif arrival_ns is None:
                self._add(islice(intact_messages(read_message, topic), TF_MESSAGES))
            else:
                self._add(
                    intact_messages(read_message, topic, topic.around(arrival_ns, WINDOW_NS)[:TF_MESSAGES])
                )

    def _add(self, messages: Iterable[Any]) -> None:
        """Keep each link's first pose, and all its translations."""
        for link in (link for transforms in messages for link in transforms.transforms):
            parent, child = frame_of(link), link.child_frame_id.lstrip("/")
            self._translations[frozenset((parent, child))].append(link.transform.translation)
            if child not in self._links[parent]:
                with suppress(RecordingError):  # one bad link spoils only the paths through it
                    pose = transform_matrix(link.transform)
                    self._links[child][parent], self._links[parent][child] = pose, inverse(pose)

    def paths(self, source: str) -> dict[str, list[str]]:
        """Return the frames on the way from `source` to each frame connected to it, nearest first."""
        paths, queue = {source: [source]}, [source]
        for frame in queue:
            for neighbour in self._links[frame]:
                if neighbour not in paths:
                    paths[neighbour] = [*paths[frame], neighbour]
                    queue.append(neighbour)
        return paths

    def along(self, path: list[str]) -> Floats:
        """Return what takes points in a path's first frame to its last."""
        transform = np.eye(4)
        for frame, neighbour in pairwise(path):
            transform = self._links[frame][neighbour] @ transform
        return transform

    def between(self, source: str, target: str) -> Floats | None:
        """Return what takes points in `source` to `target`, if the two are connected."""
        path = self.paths(source).get(target)
        return self.along(path) if path else None

    def may_translate(self, frame: str, neighbour: str) -> bool:
        """Tell whether a link may be a free motion: neither static nor seen to repeat its translation."""
        link = frozenset((frame, neighbour))
        first, *others = self._translations[link]
        return link not in self._static and (not others or any(other != first for other in others))


def frame_of(message: Any) -> str:
    """Return the frame in a message's header, without the slash that old bags put first."""
    return str(message.header.frame_id).lstrip("/")
