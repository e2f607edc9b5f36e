"""Episodes of motion and objects' sizes, decided in metres and in the recording's own seconds."""

import numpy as np

from affkg.activity import Activity, Episode
from affkg.calculi import MOTION
from affkg.ingest.episodes import FLICKER_S, episodes, with_confidence
from affkg.ingest.frames import Recording
from affkg.ingest.geometry.arrays import Mask
from affkg.ingest.motion.actions import find_actions
from affkg.ingest.motion.articulation import find_folding, find_swings
from affkg.ingest.motion.classifier import MotionClassifier
from affkg.ingest.motion.context import ObjectContext
from affkg.ingest.motion.history import MotionHistory
from affkg.ingest.motion.relation_lookup import RelationLookup
from affkg.ingest.motion.sitting import find_sitting
from affkg.ingest.motion.sizes import with_size
from affkg.ingest.motion.timing import TimeAxis
from affkg.ingest.motion.transits import find_transits
from affkg.ingest.scene import Scene
from affkg.ingest.timeline import FrameClock, Timeline


class MotionExtractor:
    """Keeps each object's pose whenever it has moved, and in the end classifies how it moved."""

    def __init__(self, recording: Recording) -> None:
        self._recording, self.history = recording, MotionHistory()

    def add(self, scene: Scene) -> None:
        """Take the next analysed frame."""
        self.history.add(scene)

    def finish(self, activity: Activity) -> Activity:
        """Return an activity that has its contacts and supports, with motion episodes and sizes added."""
        clock, people, surfaces = (
            FrameClock(self._recording.times_ns),
            self.history.people,
            self.history.surfaces,
        )
        timeline = Timeline(np.array(self.history.indices), clock)
        time, relations = TimeAxis(timeline), RelationLookup(activity, timeline)
        ids, new_episodes = relations.entities.keys(), list[Episode]()
        trajectories = self.history.trajectories(relations, time)

        def record(calculus: str, relation: str, subject: str, target: str | None, mask: Mask) -> None:
            if subject in ids and (target is None or target in ids) and mask.any():
                confidence = relations.confidence(target if calculus == "action" and target else subject)
                codes = mask.view(np.int8)
                for episode in episodes(timeline, codes, (None, relation), calculus, subject, target):
                    if clock.duration_s(episode.start_frame, episode.end_frame) >= FLICKER_S:
                        new_episodes.append(with_confidence(episode, timeline.indices, confidence))

        wholes = {entity.id: entity.part_of for entity in activity.entities if entity.part_of}
        for name, trajectory in trajectories.items():
            if name not in {*wholes, *wholes.values()}:
                for relation, mask in find_folding(trajectory, self.history.views[name], relations).items():
                    record(MOTION, relation, name, None, mask)
            if not trajectory.travels:
                continue
            if whole := trajectories.get(wholes.get(name, "")):
                for relation, mask in find_swings(trajectory, whole).items():
                    record(MOTION, relation, name, None, mask)
            motion = MotionClassifier(ObjectContext(trajectory, relations, self.history), trajectories)
            for relation, mask in motion.masks.items():
                record(MOTION, relation, name, None, mask)
            for (relation, other), mask in find_transits(motion, trajectories).items():
                record("transit", relation, name, other, mask)
            for (relation, part), mask in find_actions(motion).items():
                record("action", relation, part, name, mask)
            trajectory.release()
        for (body, seat), mask in find_sitting(trajectories, surfaces, people, time).items():
            record("action", "sits", body, seat, mask)
        entities = [
            with_size(entity, trajectories[entity.id], relations, surfaces)
            if entity.id in trajectories
            else entity
            for entity in activity.entities
        ]
        return activity.model_copy(
            update={"entities": entities, "episodes": activity.episodes + new_episodes}
        )
