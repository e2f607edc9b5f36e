"""A bag's transforms through time, as tf's buffer has them: each frame's pose in its parent."""

from array import array
from collections import defaultdict
from contextlib import suppress
from typing import Any

import numpy as np

from affkg.activity.fields import FARTHEST_M, is_unit
from affkg.activity.paths import positions_at, rotations_at
from affkg.ingest.recordings.bags.bag import Bag
from affkg.ingest.recordings.bags.calibration import TF_MESSAGES, frame_of
from affkg.ingest.recordings.bags.clock_steps import MessageTimes
from affkg.ingest.recordings.bags.storage import DamageError
from affkg.ingest.recordings.lens import Floats

MARGIN_S = 5.0
"""Transforms are read this long before and after the images. A localiser may publish only once a second."""
SAME_CLOCK_S = 2.0
"""A link's stamps are on the images' clock if both lag their arrival equally, to within this."""
_STAMP, _ARRIVAL = 0, 1


class TransformLog:
    """The links of `/tf_static`, and those of `/tf` at the bag's start and around some images' times."""

    def __init__(self, bag: Bag, images: MessageTimes) -> None:
        self._origin_ns = int(images.stamp_ns[0]), int(images.arrival_ns[0])
        self._parents: dict[str, str] = {}
        self._rows: dict[tuple[str, str], array[float]] = defaultdict(lambda: array("d"))
        """By parent and child: seconds of the stamp and the arrival since the first image's, and a pose."""
        end_s = (int(images.arrival_ns.max()) - self._origin_ns[_ARRIVAL]) / 1e9
        with bag.open() as read_message:
            for topic in bag.of_type("TFMessage", "tfMessage"):
                is_static = topic.name.endswith("static")
                arrivals_s = (topic.arrival_ns - self._origin_ns[_ARRIVAL]) / 1e9
                wanted = is_static | ((arrivals_s > -MARGIN_S) & (arrivals_s < end_s + MARGIN_S))
                wanted[:TF_MESSAGES] = True
                for index in np.flatnonzero(wanted).tolist():
                    with suppress(DamageError):
                        for link in read_message(topic, index).transforms:
                            self._add(link, float(arrivals_s[index]), is_static)

    @property
    def frames(self) -> set[str]:
        """The names of all frames."""
        return {*self._parents, *self._parents.values()}

    def ancestors(self, frame: str) -> list[str]:
        """Return a frame, its parent and so on up to the root of its tree."""
        chain = [frame]
        while (parent := self._parents.get(chain[-1])) is not None and parent not in chain:
            chain.append(parent)
        return chain

    def poses(self, frame: str, target: str, images: MessageTimes) -> Floats:
        """Return the (n, 4, 4) poses of a frame in another of its tree, when each image was taken."""
        up, down = self.ancestors(frame), self.ancestors(target)
        seconds = (np.array([images.stamp_ns, images.arrival_ns]).T - self._origin_ns) / 1e9

        def in_common_ancestor(chain: list[str], other: list[str]) -> Floats:
            poses = np.broadcast_to(np.eye(4), (len(seconds), 4, 4))
            for child in (child for child in chain if child not in other):
                poses = self._link_poses(child, seconds) @ poses
            return poses

        return np.asarray(np.linalg.solve(in_common_ancestor(down, up), in_common_ancestor(up, down)))

    def _add(self, link: Any, arrival_s: float, is_static: bool) -> None:
        parent, child, stamp = frame_of(link), link.child_frame_id.lstrip("/"), link.header.stamp
        q, t = link.transform.rotation, link.transform.translation
        pose = t.x, t.y, t.z, q.x, q.y, q.z, q.w
        if not (is_unit(pose[3:]) and all(abs(metres) < FARTHEST_M / 10 for metres in pose[:3])):
            return  # One bad message spoils nothing else.
        self._parents[child] = parent
        if is_static:
            del self._rows[parent, child][:]  # The last word holds for all time.
        stamp_s = (stamp.sec * 10**9 + stamp.nanosec - self._origin_ns[_STAMP]) / 1e9
        self._rows[parent, child].extend((stamp_s, arrival_s, *pose))

    def _link_poses(self, child: str, seconds: Floats) -> Floats:
        """Return a frame's (n, 4, 4) poses in its parent, at (n, 2) seconds by stamp and by arrival."""
        rows = np.array(self._rows[self._parents[child], child]).reshape(-1, 9)
        link_lag, image_lag = (np.median(times[:, _ARRIVAL] - times[:, _STAMP]) for times in (rows, seconds))
        stamps_run = np.ptp(rows[:, _STAMP]) > 0 and np.ptp(seconds[:, _STAMP]) > 0
        clock = _STAMP if stamps_run and abs(link_lag - image_lag) < SAME_CLOCK_S else _ARRIVAL
        rows = rows[np.unique(rows[:, clock], return_index=True)[1]]
        poses = np.tile(np.eye(4), (len(seconds), 1, 1))
        poses[:, :3, 3] = positions_at(rows[:, [clock, 2, 3, 4]].tolist(), seconds[:, clock])
        poses[:, :3, :3] = rotations_at(rows[:, [clock, 5, 6, 7, 8]].tolist(), seconds[:, clock]).as_matrix()
        return poses
