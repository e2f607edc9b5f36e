"""Each person's upper-body skeleton: the recording's own, or else the pose network's."""

from collections import defaultdict

import numpy as np

from affkg.activity import Activity
from affkg.ingest.frames import Skeleton
from affkg.ingest.geometry.arrays import transform_points
from affkg.ingest.geometry.regions import bounding_box
from affkg.ingest.networks import Networks
from affkg.ingest.networks.pose import PoseEstimator
from affkg.ingest.scene import Scene

POSE_INTERVAL_S = 0.19
"""The least time between two runs of the pose network, which gives five a second."""

Joints = dict[str, list[tuple[int, float, float, float]]]
"""For each joint, rows of a frame and x, y, z in metres in the colour camera's optical frame."""


class SkeletonCollector:
    """Collects joints under the id of the body that they lie in: the `recorded` ones, or the network's."""

    def __init__(self, recorded: bool, networks: Networks) -> None:
        self._recorded, self._networks, self._posed_at = recorded, networks, -np.inf
        self._by_body: dict[str, Joints] = defaultdict(lambda: defaultdict(list))

    @property
    def pose(self) -> PoseEstimator | None:
        """Loaded when a person first shows, so that nobody is warned of a model that they do not need."""
        return None if self._recorded else self._networks.pose

    def add(self, scene: Scene) -> None:
        view, masked = scene.view, scene.masked
        if not self._recorded and view.seconds - self._posed_at < POSE_INTERVAL_S:
            return
        self._posed_at = view.seconds
        for label, body in masked.identities.items():
            if body.kind != "body" or not (masked.labels == label).any():
                continue
            parts = [label, *(other for other, part in masked.identities.items() if part.person == body.id)]
            person = np.isin(masked.labels, parts)
            skeleton: Skeleton | None = None
            if self._recorded:
                for joints in view.frame.skeletons.values():
                    points = transform_points(view.pose, np.reshape(list(joints.values()), (-1, 3)))
                    inside, pixels = view.pixels(points)
                    if np.count_nonzero(inside & person[pixels]) > len(joints) / 2:
                        skeleton = joints
            elif self.pose:
                skeleton = self.pose.skeleton(view.frame, view.camera, bounding_box(person))
            for joint, (x, y, z) in (skeleton or {}).items():
                self._by_body[body.id][joint].append(
                    (view.frame.index, round(x, 3), round(y, 3), round(z, 3))
                )

    def finish(self, activity: Activity) -> Activity:
        entities = [e.model_copy(update={"skeleton": self._by_body.get(e.id)}) for e in activity.entities]
        return activity.model_copy(update={"entities": entities})
