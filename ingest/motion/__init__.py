"""Episodes of motion and objects' sizes, decided in metres and in the recording's own seconds."""

from array import array
from collections import defaultdict

import numpy as np

from affkg.activity import Activity, Episode
from affkg.calculi import MOTION
from affkg.ingest.episodes import FLICKER_S, episodes, with_confidence
from affkg.ingest.frames import Recording
from affkg.ingest.geometry.arrays import Mask
from affkg.ingest.geometry.surfaces import Surface
from affkg.ingest.motion.actions import find_actions
from affkg.ingest.motion.classifier import MotionClassifier
from affkg.ingest.motion.context import ObjectContext
from affkg.ingest.motion.people import PeopleHistory
from affkg.ingest.motion.relation_lookup import RelationLookup
from affkg.ingest.motion.sitting import find_sitting
from affkg.ingest.motion.sizes import with_size
from affkg.ingest.motion.timing import TimeAxis
from affkg.ingest.motion.trajectories import ObjectPose, Trajectory
from affkg.ingest.motion.transits import find_transits
from affkg.ingest.scene import Scene, Solid
from affkg.ingest.timeline import FrameClock, Timeline


class MotionExtractor:
    """Keeps each object's pose whenever it has moved, and in the end classifies how it moved."""

    def __init__(self, recording: Recording) -> None:
        self._clock, self._people = FrameClock(recording.times_ns), PeopleHistory()
        self._indices = array("q")
        self._solids: dict[int, Solid] = {}
        self._changes: dict[str, dict[int, ObjectPose | None]] = defaultdict(dict)
        self._surfaces: dict[str, Surface] = {}
        self._ids: dict[int, str] = {}

    def add(self, scene: Scene) -> None:
        """Take the next analysed frame."""
        sample, identities = len(self._indices), scene.masked.identities
        self._indices.append(scene.view.frame.index)
        for label in self._solids.keys() - scene.solids.keys():
            self._changes[self._ids[label]][sample] = None
        moved_centres = []
        for label, solid in scene.solids.items():
            if solid is not self._solids.get(label):
                name = self._ids[label] = self._ids.get(label) or identities[label].id
                self._changes[name][sample] = pose = ObjectPose(solid, scene.view)
                moved_centres.append(pose.centre)
        self._solids = dict(scene.solids)
        self._surfaces |= {identities[label].id: surface for label, surface in scene.surfaces.items()}
        self._people.add(sample, scene, moved_centres)

    def finish(self, activity: Activity) -> Activity:
        """Return an activity that has its contacts and supports, with motion episodes and sizes added."""
        timeline = Timeline(np.array(self._indices), self._clock)
        time, relations = TimeAxis(timeline), RelationLookup(activity, timeline)
        ids, new_episodes = relations.entities.keys(), list[Episode]()
        trajectories = {
            name: Trajectory(name, changes, relations.sightings(name), time)
            for name, changes in self._changes.items()
            if name in ids
        }

        def record(calculus: str, relation: str, subject: str, target: str | None, mask: Mask) -> None:
            if subject in ids and (target is None or target in ids) and mask.any():
                confidence = relations.confidence(target if calculus == "action" and target else subject)
                codes = mask.view(np.int8)
                for episode in episodes(timeline, codes, (None, relation), calculus, subject, target):
                    if self._clock.duration_s(episode.start_frame, episode.end_frame) >= FLICKER_S:
                        new_episodes.append(with_confidence(episode, timeline.indices, confidence))

        for name, trajectory in trajectories.items():
            if not trajectory.travels:
                continue
            motion = MotionClassifier(ObjectContext(trajectory, relations, self._people), trajectories)
            for relation, mask in motion.masks.items():
                record(MOTION, relation, name, None, mask)
            for (relation, other), mask in find_transits(motion, trajectories).items():
                record("transit", relation, name, other, mask)
            for (relation, part), mask in find_actions(motion).items():
                record("action", relation, part, name, mask)
            trajectory.release()
        for (body, seat), mask in find_sitting(trajectories, self._surfaces, self._people, time).items():
            record("action", "sits", body, seat, mask)
        entities = [
            with_size(entity, trajectories[entity.id], relations, self._surfaces)
            if entity.id in trajectories
            else entity
            for entity in activity.entities
        ]
        return activity.model_copy(
            update={"entities": entities, "episodes": activity.episodes + new_episodes}
        )
