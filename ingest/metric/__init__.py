"""Places in metres: the camera's poses, each entity's path, and the grips."""

from array import array
from collections import defaultdict

import numpy as np

from affkg.activity import Activity
from affkg.calculi import BODY_PARTS
from affkg.ingest.geometry.arrays import Floats
from affkg.ingest.metric.scene_model import SceneModel
from affkg.ingest.metric.thinning import path_rows, rotation_rows
from affkg.ingest.metric.world import level_frame
from affkg.ingest.motion.history import MotionHistory
from affkg.ingest.motion.people import GRID, world_points
from affkg.ingest.recordings import Playback
from affkg.ingest.scene import Scene
from affkg.ingest.timeline import FrameClock, Timeline

CAMERA_TOLERANCE_M, CAMERA_TOLERANCE_DEGREES = 0.003, 0.2
"""The camera's rows stay this near to its poses. Each shifts a point a metre away by about a pixel."""


class PathExtractor:
    """Keeps the camera's poses and the body parts' centres. Objects are in `history`, which another feeds."""

    def __init__(self, recording: Playback, history: MotionHistory) -> None:
        self._recording, self._history = recording, history
        self._camera_poses: list[Floats] = []
        self._part_centres: dict[str, array[float]] = defaultdict(lambda: array("d"))

    def add(self, scene: Scene) -> None:
        """Take the next analysed frame."""
        labels = scene.masked.labels[GRID] * (scene.depth[GRID] > 0)
        for label, part in scene.masked.identities.items():
            if part.kind in BODY_PARTS and (mask := labels == label).any():
                centre = np.median(world_points(scene, mask), axis=0)
                self._part_centres[part.id].extend((len(self._camera_poses), *centre))
        self._camera_poses.append(scene.view.pose)

    def finish(self, activity: Activity) -> Activity:
        """Return an activity that has its entities and relations, with all that is in metres added."""
        if not self._camera_poses:
            return activity
        frames, poses = np.array(self._history.indices), np.array(self._camera_poses)
        world = level_frame(activity.video, frames, poses[0], self._history.surfaces.values())
        centres = {name: np.array(rows).reshape(-1, 4) for name, rows in self._part_centres.items()}
        timeline = Timeline(frames, FrameClock(self._recording.times_ns))
        model = SceneModel(activity, self._history, centres, timeline, world.to_world)
        camera, poses = self._recording.camera, world.to_world @ poses
        calibration = {
            "world_frame": world.name,
            "intrinsics": (camera.fx, camera.fy, camera.cx, camera.cy),
            "camera_path": path_rows(frames, poses[:, :3, 3], CAMERA_TOLERANCE_M),
            "camera_rotations": rotation_rows(frames, poses[:, :3, :3], CAMERA_TOLERANCE_DEGREES),
        }
        return activity.model_copy(
            update={
                "video": activity.video.model_copy(update=calibration),
                "entities": [model.with_path(entity) for entity in activity.entities],
                "episodes": [model.with_grip(episode) for episode in activity.episodes],
            }
        )
