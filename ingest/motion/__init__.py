"""Motion episodes and metric sizes, decided in metres and seconds."""

from array import array
from collections import defaultdict

import numpy as np

from affkg.activity import Activity, Episode
from affkg.calculi import MOTION
from affkg.ingest.episodes import FLICKER_S, Timeline, episodes, with_confidence
from affkg.ingest.geometry.arrays import Mask
from affkg.ingest.geometry.surfaces import Surface
from affkg.ingest.motion.actions import actions
from affkg.ingest.motion.courses import Course, Stance
from affkg.ingest.motion.figures import Figures
from affkg.ingest.motion.manners import Manners
from affkg.ingest.motion.seats import sittings
from affkg.ingest.motion.sizes import measured
from affkg.ingest.motion.states import States
from affkg.ingest.motion.transits import transits
from affkg.ingest.recordings import Playback
from affkg.ingest.scene import Scene, Solid


class Motions:
    """Notes each object only when it has moved, and reads the notes with the activity's states."""

    def __init__(self, recording: Playback) -> None:
        self._fps, self._figures = recording.fps, Figures()
        self._indices, self._seconds = array("q"), array("d")
        self._solids: dict[int, Solid] = {}
        self._stances: dict[str, dict[int, Stance | None]] = defaultdict(dict)
        self._surfaces: dict[str, Surface] = {}
        self._ids: dict[int, str] = {}

    def add(self, scene: Scene) -> None:
        place, identities = len(self._indices), scene.masked.identities
        self._indices.append(scene.view.frame.index)
        self._seconds.append(scene.view.seconds)
        for label in self._solids.keys() - scene.solids.keys():
            self._stances[self._ids[label]][place] = None
        stirred = []
        for label, solid in scene.solids.items():
            if solid is not self._solids.get(label):
                name = self._ids[label] = self._ids.get(label) or identities[label].id
                self._stances[name][place] = stance = Stance(solid, scene.view)
                stirred.append(stance.centre)
        self._solids = dict(scene.solids)
        self._surfaces |= {identities[label].id: surface for label, surface in scene.surfaces.items()}
        self._figures.add(place, scene, stirred)

    def finish(self, activity: Activity) -> Activity:
        """Add the episodes, and each object's size."""
        timeline, seconds = Timeline(np.array(self._indices), self._fps), np.array(self._seconds)
        states, ids = States(activity, timeline), {entity.id for entity in activity.entities}
        courses = {name: Course(name, own, seconds) for name, own in self._stances.items() if name in ids}
        movers = (Manners(own, courses, states, self._figures) for own in courses.values() if own.travels)
        found: list[Episode] = []

        def note(calculus: str, relation: str, subject: str, target: str | None, frames: Mask) -> None:
            if subject in ids and (target is None or target in ids) and frames.any():
                runs = episodes(timeline, frames.view(np.int8), (None, relation), calculus, subject, target)
                sure = states.confidence(target if calculus == "action" and target else subject)
                lasting = (
                    own for own in runs if own.end_frame - own.start_frame + 1 >= FLICKER_S * self._fps
                )
                found.extend(with_confidence(own, timeline.indices, sure) for own in lasting)

        for mover in movers:
            for relation, frames in mover.frames.items():
                note(MOTION, relation, mover.name, None, frames)
            for (relation, other), frames in transits(mover, courses, states).items():
                note("transit", relation, mover.name, other, frames)
            for (relation, part), frames in actions(mover, states, self._figures).items():
                note("action", relation, part, mover.name, frames)
            mover.course.release()
        for (body, seat), frames in sittings(courses, self._surfaces, self._figures, seconds).items():
            note("action", "sits", body, seat, frames)
        entities = [
            measured(entity, courses[entity.id], states, self._surfaces) if entity.id in courses else entity
            for entity in activity.entities
        ]
        return activity.model_copy(update={"entities": entities, "episodes": [*activity.episodes, *found]})
