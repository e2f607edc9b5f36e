"""Places in metres: the camera's poses, each entity's path, and the grips."""

import numpy as np

from affkg.activity import LONGEST_NAME, MOST_DOUBTS, Activity, Video
from affkg.ingest.geometry.arrays import Array, Floats
from affkg.ingest.metric.body_parts import BodyPartLog
from affkg.ingest.metric.scene_model import SceneModel
from affkg.ingest.metric.thinning import path_rows, rotation_rows
from affkg.ingest.metric.world import MAX_TILT_DEGREES, WorldFrame, frame_of_robot, level_frame
from affkg.ingest.motion.history import MotionHistory
from affkg.ingest.recordings import Playback
from affkg.ingest.scene import Scene
from affkg.ingest.timeline import FrameClock, Timeline

CAMERA_TOLERANCE_M, CAMERA_TOLERANCE_DEGREES = 0.003, 0.2
"""The camera's rows stay this near to its poses. Each shifts a point a metre away by about a pixel."""


class PathExtractor:
    """Keeps the camera's poses and the body parts' places. Objects are in `history`, which another feeds.

    `earlier` is the frame of a live stream's part before, which this part keeps.
    """

    def __init__(
        self, recording: Playback, history: MotionHistory, earlier: WorldFrame | None = None
    ) -> None:
        self._recording, self._history = recording, history
        self._earlier = earlier
        self.world_frame = earlier
        """The one that `finish` last gave positions in."""
        self._camera_poses: list[Floats] = []
        self._parts = BodyPartLog()

    def add(self, scene: Scene) -> None:
        """Take the next analysed frame."""
        self._parts.add(len(self._camera_poses), scene)
        self._camera_poses.append(scene.view.pose)

    def finish(self, activity: Activity) -> Activity:
        """Return an activity that has its entities and relations, with all that is in metres added."""
        if not self._camera_poses:
            return activity
        frames, poses = np.array(self._history.indices), np.array(self._camera_poses)
        world = self.world_frame = self._choose_frame(activity.video, frames, poses)
        timeline = Timeline(frames, FrameClock(self._recording.times_ns))
        model = SceneModel(activity, self._history, self._parts, timeline, world.to_world)
        camera, poses = self._recording.camera, world.to_world @ poses
        calibration = {
            "world_frame": world.name[:LONGEST_NAME],
            "intrinsics": (camera.fx, camera.fy, camera.cx, camera.cy),
            "camera_path": path_rows(frames, poses[:, :3, 3], CAMERA_TOLERANCE_M),
            "camera_rotations": rotation_rows(frames, poses[:, :3, :3], CAMERA_TOLERANCE_DEGREES),
        }
        return activity.model_copy(
            update={
                "video": activity.video.model_copy(update=calibration),
                "entities": [model.with_path(entity) for entity in activity.entities],
                "episodes": [model.with_grip(episode) for episode in activity.episodes],
                "doubts": [*_doubts(world), *(activity.doubts or [])][:MOST_DOUBTS] or None,
            }
        )

    def _choose_frame(self, video: Video, frames: Array, cameras: Floats) -> WorldFrame:
        if earlier := self._earlier:
            return WorldFrame(earlier.name, np.broadcast_to(earlier.to_world[-1], cameras.shape))
        robot, is_chosen = self._recording.robot_frame, self._recording.options.frame is not None
        world = frame_of_robot(robot, frames, cameras, is_chosen) if robot else None
        return world or level_frame(video, frames, cameras[0], self._history.surfaces.values())


def _doubts(world: WorldFrame) -> list[str]:
    if world.tilt_degrees <= MAX_TILT_DEGREES:
        return []
    return [
        f"The z axis of the frame {world.name:.100} seems to lean by {world.tilt_degrees:.0f} degrees, so "
        "heights in it may be wrong. Check the camera's transform, or give a level --frame."
    ]
