"""One video as a Rerun recording: paths, boxes, grips, the camera and the steps, in 3D and in time."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import rerun as rr

from affkg.activity import Activity, Entity, mark_doubtful
from affkg.activity.fields import PathRow, RotationRow
from affkg.activity.paths import positions_at, rotations_at
from affkg.errors import InputError
from affkg.kg import ids
from affkg.kg.export.steps import ObservedStep
from affkg.legend import legend

_APPLICATION = "affkg"
_PATH_RADIUS_M, _STEP_RADIUS_M, _POINT_RADIUS_M = 0.001, 0.003, 0.015
_APPROACH_M = 0.1
"""The length of a grip's arrow."""
_IMAGE_PLANE_M = 0.2


def write_rerun(activity: Activity, steps: Sequence[ObservedStep], path: Path) -> None:
    """Write an .rrd file. Rerun's analytics are in its viewer and its network client, which stay unused."""
    video = activity.video
    with rr.RecordingStream(_APPLICATION, recording_id=ids.fingerprint(activity)) as stream:
        if not rr.is_enabled(stream):
            raise InputError("The variable RERUN turns Rerun off, so the file would be empty. Unset it.")
        stream.set_log_time_enabled(False)
        stream.save(path)
        stream.send_recording_name(video.name)
        writer = _Writer(stream, activity)
        stream.log("world", rr.ViewCoordinates.RIGHT_HAND_Z_UP, static=True)
        writer.camera()
        for entity in activity.entities:
            writer.entity(entity)
        writer.grips()
        writer.steps(steps)


class _Writer:
    """Logs on the timelines `frame` and `time`. Positions are metres in the video's world frame."""

    def __init__(self, stream: rr.RecordingStream, activity: Activity) -> None:
        self._stream, self._activity, self._video = stream, activity, activity.video
        self._legend = legend(activity)

    def camera(self) -> None:
        """Log the camera's poses and its lens."""
        video = self._video
        if video.camera_path and video.intrinsics:
            self._poses("world/camera", video.camera_path, video.camera_rotations)
            lens = rr.Pinhole(
                focal_length=video.intrinsics[:2],
                principal_point=video.intrinsics[2:],
                resolution=(video.width, video.height),
                image_plane_distance=_IMAGE_PLANE_M,
            )
            self._stream.log("world/camera/image", lens, static=True)

    def entity(self, entity: Entity) -> None:
        """Log an entity's boxes in the image, its whole path, and its shape where it is at each time."""
        entry, part = self._legend[entity.id], rr.escape_entity_path_part(entity.id)
        self._image_boxes(f"world/camera/image/{part}", entity)
        if entity.outline:
            outline = [*entity.outline, entity.outline[0]]
            strip = rr.LineStrips3D([outline], colors=[entry.color], labels=[entry.name])
            self._stream.log(f"world/entities/{part}", strip, static=True)
        elif entity.path:
            self._poses(f"world/entities/{part}", entity.path, entity.rotations)
            shape = (
                rr.Boxes3D(sizes=[entity.size], colors=[entry.color], labels=[entry.name])
                if entity.size
                else rr.Points3D(
                    [(0, 0, 0)], radii=_POINT_RADIUS_M, colors=[entry.color], labels=[entry.name]
                )
            )
            self._log(f"world/entities/{part}", shape, min(entity.path)[0])
            if len(entity.path) > 1:
                points = [row[1:] for row in sorted(entity.path)]
                strip = rr.LineStrips3D([points], radii=_PATH_RADIUS_M, colors=[entry.color])
                self._stream.log(f"world/paths/{part}", strip, static=True)

    def grips(self) -> None:
        """Log each grip as an arrow to where the hand was, while its contact lasts."""
        for number, episode in enumerate(one for one in self._activity.episodes if one.grip):
            if grip := episode.grip:
                vector = np.multiply(grip.approach or (0, 0, 0), _APPROACH_M)
                shape = (
                    rr.Arrows3D(origins=[grip.point - vector], vectors=[vector])
                    if grip.approach
                    else rr.Points3D([grip.point], radii=_STEP_RADIUS_M)
                )
                self._log(f"world/grips/{number}", shape, grip.frame, episode.end_frame)

    def steps(self, steps: Sequence[ObservedStep]) -> None:
        """Log each step as a line of text, and while it lasts as its part of its thing's path."""
        paths = {entity.id: entity.path for entity in self._activity.entities}
        for step in steps:
            facts, thing = step.node.properties, ids.entity_name(step.thing)
            start, end = facts["start_frame"], facts["end_frame"]
            names = [self._legend[ids.entity_name(one)].name for one in (step.thing, step.target) if one]
            words = mark_doubtful(f"{step.verb} {', '.join(names)}", facts["confidence"])
            self._log("steps", rr.TextLog(words), start)
            if path := paths[thing]:
                frames = sorted({start, end, *(row[0] for row in path if start < row[0] < end)})
                strip = rr.LineStrips3D([positions_at(path, frames)], radii=_STEP_RADIUS_M, labels=[words])
                self._log(f"world/steps/{facts['index']}", strip, start, end)

    def _poses(self, name: str, path: Sequence[PathRow], rotations: Sequence[RotationRow] | None) -> None:
        """Log a pose for each frame in which it changes, since the viewer does not interpolate."""
        frames = np.arange(min(path)[0], max(row[0] for row in (*path, *(rotations or ()))) + 1)
        turns = (
            rotations_at(rotations, frames).as_quat()
            if rotations
            else np.tile([0, 0, 0, 1], (len(frames), 1))
        )
        poses = np.hstack([positions_at(path, frames), turns]).astype(np.float32)
        changed = np.r_[True, (poses[1:] != poses[:-1]).any(axis=1)]
        columns = rr.Transform3D.columns(translation=poses[changed, :3], quaternion=poses[changed, 3:])
        self._stream.send_columns(name, self._times(frames[changed].tolist()), columns)

    def _image_boxes(self, name: str, entity: Entity) -> None:
        """Log a track, with no box in the first frame of each time that it is out of sight."""
        boxes = {row[0]: row[1:] for row in sorted(entity.track)}
        if frames := sorted({*boxes, *(frame + 1 for frame in boxes)} - {self._video.frames}):
            low, high = np.split(np.array([*boxes.values()]), 2, axis=1)
            columns = rr.Boxes2D.columns(centers=(low + high) / 2, half_sizes=(high - low) / 2)
            lengths = [int(frame in boxes) for frame in frames]
            self._stream.send_columns(name, self._times(frames), columns.partition(lengths))
            entry = self._legend[entity.id]
            self._stream.log(
                name, rr.Boxes2D.from_fields(colors=[entry.color], labels=[entry.name]), static=True
            )

    def _log(self, name: str, shape: rr.AsComponents, start: int, end: int | None = None) -> None:
        """Show something from one frame to another, or for good."""
        self._set_time(start)
        self._stream.log(name, shape)
        if end is not None and end + 1 < self._video.frames:
            self._set_time(end + 1)
            self._stream.log(name, rr.Clear(recursive=False))

    def _set_time(self, frame: int) -> None:
        self._stream.set_time("frame", sequence=frame)
        self._stream.set_time("time", duration=self._video.seconds(frame))

    def _times(self, frames: list[int]) -> list[rr.TimeColumn]:
        seconds = [self._video.seconds(frame) for frame in frames]
        return [rr.TimeColumn("frame", sequence=frames), rr.TimeColumn("time", duration=seconds)]
