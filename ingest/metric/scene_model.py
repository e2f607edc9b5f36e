"""Every entity's placements, each worked out when it is first asked for."""

from array import array
from functools import lru_cache

import numpy as np

from affkg.activity import Activity, Entity, Episode
from affkg.ingest.geometry.arrays import Floats, transform_points
from affkg.ingest.metric.body_parts import BodyPartLog, by_sample
from affkg.ingest.metric.grips import Touch, find_grip
from affkg.ingest.metric.hidden import fill_hidden
from affkg.ingest.metric.objects import place_object
from affkg.ingest.metric.placements import Placements
from affkg.ingest.metric.thinning import path_rows, rotation_rows, rounded
from affkg.ingest.metric.world import corners
from affkg.ingest.motion.history import MotionHistory
from affkg.ingest.motion.relation_lookup import RelationLookup
from affkg.ingest.motion.timing import TimeAxis
from affkg.ingest.timeline import Timeline

TOLERANCE_M = {"object": 0.003, "hand": 0.01, "head": 0.02, "body": 0.05}
"""A path stays this near to what was measured, which is about that measurement's jitter."""
TOLERANCE_DEGREES = 3
_CACHED = 32
"""Placements are kept for the entities of one scene, and not for all that ever come and go."""


class SceneModel:
    """Puts one activity's entities and contacts in metres.

    Args:
        activity: With its entities and relations.
        history: Of the same scenes.
        parts: Of those too.
        timeline: The samples.
        to_world: (samples, 4, 4), from perception's world to the video's.
    """

    def __init__(
        self,
        activity: Activity,
        history: MotionHistory,
        parts: BodyPartLog,
        timeline: Timeline,
        to_world: Floats,
    ) -> None:
        self._history, self._parts, self._to_world = history, parts, to_world
        self._frames, self._time = timeline.indices, TimeAxis(timeline)
        self._relations = RelationLookup(activity, timeline)
        self._trajectories = history.trajectories(self._relations, self._time)
        self._placements = lru_cache(_CACHED)(self._place)
        self._under_way: set[str] = set()
        self._oriented: set[str] = set()

    def with_path(self, entity: Entity) -> Entity:
        """Return an entity with its path and rotations, or a surface with its plane."""
        if entity.id in self._history.surfaces:
            return self._with_plane(entity)
        if not (placements := self._placements(entity.id)):
            return entity
        known = slice(placements.first, None)
        frames = self._frames[known]
        rows: dict[str, object] = {
            "path": path_rows(frames, placements.positions[known], TOLERANCE_M[entity.kind])
        }
        if entity.id in self._oriented:
            rows["rotations"] = rotation_rows(frames, placements.rotations[known], TOLERANCE_DEGREES)
        return entity.model_copy(update=rows)

    def with_grip(self, episode: Episode) -> Episode:
        """Return an episode with its grip, if it is a hand's contact and that showed."""
        hand, target = episode.subject, episode.object or ""
        if episode.relation != "C" or (hand, target) not in self._parts.fingertips:
            return episode
        if not (thing := self._placements(target)):
            return episode
        contact = slice(*np.searchsorted(self._frames, [episode.start_frame, episode.end_frame + 1]).tolist())
        palm, tips = map(self._points, (self._parts.centres[hand], self._parts.fingertips[hand, target]))
        is_lifted = not self._relations.any_subject(target, "Sup")[contact].all()
        touch = Touch(contact, palm, tips, thing, self._relations.entities[target].size, is_lifted)
        return episode.model_copy(update={"grip": find_grip(touch, self._time, self._frames)})

    def _points(self, rows: array[float]) -> Placements:
        """Return the placements of a body part, which has no rotation."""
        points, measured = by_sample(rows, len(self._frames))
        return Placements.in_world(self._to_world, points, self._to_world[:, :3, :3].swapaxes(1, 2), measured)

    def _place(self, name: str) -> Placements | None:
        entity = self._relations.entities[name]
        if name in self._parts.centres:
            return self._points(self._parts.centres[name])
        if name not in self._trajectories:
            return None
        placements, is_oriented = place_object(
            entity, self._trajectories[name], self._relations, self._to_world
        )
        if is_oriented:
            self._oriented.add(name)
        self._under_way.add(name)
        fill_hidden(entity, placements, self._carrier, self._relations, self._time)
        self._under_way.remove(name)
        return placements

    def _carrier(self, name: str) -> Placements | None:
        """Return another entity's placements, unless they wait for the asker's: two may carry each other."""
        return None if name in self._under_way else self._placements(name)

    def _with_plane(self, entity: Entity) -> Entity:
        surface, sample = self._history.surfaces[entity.id], int(self._relations.seen(entity.id).argmax())
        outline = transform_points(self._to_world[sample], corners(surface))
        return entity.model_copy(
            update={
                "path": [
                    (int(self._frames[sample]), *rounded((outline.min(axis=0) + outline.max(axis=0)) / 2))
                ],
                "normal": tuple(rounded(self._to_world[sample, :3, :3] @ surface.plane.normal)),
                "outline": list(map(tuple, rounded(outline))) if len(outline) > 2 else None,
            }
        )
