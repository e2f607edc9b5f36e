"""Objects' pictures and attributes."""

from array import array
from collections import defaultdict
from dataclasses import dataclass
from functools import partial

import numpy as np

from affkg.activity import Activity, Entity
from affkg.calculi import BODY_PARTS
from affkg.ingest.attributes.form import form
from affkg.ingest.attributes.looks import portrayed
from affkg.ingest.attributes.pictures import Box, cut_out, key_frame, key_moments
from affkg.ingest.attributes.setting import Row, nearest, setting
from affkg.ingest.attributes.sighting import Sighting, sight
from affkg.ingest.geometry.arrays import Array
from affkg.ingest.geometry.view import View
from affkg.ingest.networks import Networks
from affkg.ingest.options import ExtractOptions
from affkg.ingest.recordings import Playback
from affkg.ingest.sampling import working_camera
from affkg.ingest.scene import Scene, Solid

_MOVING = 0.3
"""What a view of a moving object is worth beside one at rest: it is blurred, and seldom upright."""
_GAIN = 1.1
"""How much better a later view must be. Objects then share frames, and fewer are decoded again."""
SHARPEST = 4
"""Pictures are cut from frames of up to this many times the working size: at most 1920x1080."""


@dataclass(frozen=True)
class _Best:
    worth: float
    sighting: Sighting
    view: View


class Portraits:
    """Keeps each object's best view, and in the end measures its attributes there."""

    def __init__(self, recording: Playback, options: ExtractOptions, networks: Networks) -> None:
        self._recording, self._key_frames, self._networks = recording, options.key_frames, networks
        self._camera = working_camera(recording.camera, SHARPEST)
        self._best: dict[str, _Best] = {}
        self._solids: dict[int, Solid] | None = None
        self._places: dict[str, array[float]] = defaultdict(lambda: array("f"))
        """Rows of frame, x, y, z in the optical frame, for the frames that show a body."""

    def add(self, scene: Scene) -> None:
        view, labels, identities = scene.view, scene.masked.labels, scene.masked.identities
        kinds = np.zeros(2**16, np.uint8)
        for label, who in identities.items():
            kinds[label] = 1 if who.kind == "object" else 2 * (who.kind in BODY_PARTS)
        shown, has_body = kinds.take(labels), any(who.kind == "body" for who in identities.values())
        objects, people = shown == 1, shown == 2
        for label in np.flatnonzero(np.bincount(labels[objects])).tolist():
            name, solid = identities[label].id, scene.solids.get(label)
            if has_body and solid and solid.measured:
                centre = (solid.points.mean(axis=0) - view.pose[:3, 3]) @ view.pose[:3, :3]
                self._places[name].extend((view.frame.index, *centre))
            if sighting := sight(view.frame.index, labels == label, people, objects, view.depth):
                rests = self._solids is None or self._solids.get(label) is solid
                worth, best = sighting.worth * (1 if rests else _MOVING), self._best.get(name)
                if best is None or worth > _GAIN * best.worth:
                    self._best[name] = _Best(worth, sighting, sighting.part_of(view))
        self._solids = dict(scene.solids)

    def finish(self, activity: Activity) -> Activity:
        entities, video = {entity.id: entity for entity in activity.entities}, activity.video
        shown: dict[int, list[str]] = defaultdict(list)
        for name in entities.keys() & self._best.keys():
            shown[self._best[name].sighting.frame].append(name)
        moments = key_moments(activity, self._recording.selection) if self._key_frames else set()
        key_frames = []
        for frame in self._recording.frames(sorted({*shown, *moments}), self._camera):
            if frame.index in moments:
                key_frames.append(key_frame(frame.color, frame.index, video.width, video.height))
            for name in shown[frame.index]:
                entities[name] = self._measured(entities[name], frame.color, activity)
        update = {"entities": list(entities.values()), "key_frames": key_frames or None}
        return activity.model_copy(update=update)

    def _measured(self, entity: Entity, color: Array, activity: Activity) -> Entity:
        best = self._best[entity.id]
        picture = cut_out(color, best.sighting, self._placed)
        entity = portrayed(entity, picture, best.sighting.visibility, activity.video.height, self._networks)
        attributes = (entity.attributes or {}) | form(best.view, best.sighting, entity.size)
        attributes |= setting(activity, entity, partial(self._place, entity.id))
        return entity.model_copy(update={"attributes": dict(sorted(attributes.items()))})

    def _placed(self, box: Box) -> Box:
        full = self._recording.camera
        zoom = np.tile([full.width / self._camera.width, full.height / self._camera.height], 2)
        x0, y0, x1, y1 = map(round, self._recording.recorded_box(tuple(zoom * np.array(box))))
        return x0, y0, max(x1, x0 + 1), max(y1, y0 + 1)

    def _place(self, name: str, frame: int) -> Row | None:
        return nearest(np.reshape(self._places[name], (-1, 4)).tolist(), frame, self._recording.fps / 4)
