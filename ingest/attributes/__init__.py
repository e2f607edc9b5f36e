"""Each object's best picture, and its measured attributes: colour, shape and surroundings."""

from array import array
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from affkg.activity import Activity, Entity
from affkg.calculi import BODY_PARTS
from affkg.ingest.attributes.appearance import with_appearance
from affkg.ingest.attributes.crops import ObjectCrop, crop_object
from affkg.ingest.attributes.pictures import Box, cut_out, key_frame, key_moments
from affkg.ingest.attributes.shape import shape_attributes
from affkg.ingest.attributes.surroundings import context_attributes
from affkg.ingest.geometry.arrays import Array
from affkg.ingest.geometry.view import View
from affkg.ingest.networks import Networks
from affkg.ingest.options import ExtractOptions
from affkg.ingest.recordings import Playback
from affkg.ingest.sampling import working_camera
from affkg.ingest.scene import Scene, Solid
from affkg.ingest.timeline import FrameClock

MOVING_WEIGHT = 0.3
"""The weight of a view of a moving object beside one at rest: it is blurred, and seldom upright."""
MIN_SCORE_GAIN = 1.1
"""How much better a later view must be. Objects then share frames, and fewer are decoded again."""
PICTURE_ZOOM = 4
"""Pictures are cut from frames of up to this many times the working size: at most 1920x1080."""
_OBJECT, _PERSON = 1, 2


@dataclass(frozen=True)
class _BestView:
    score: float
    crop: ObjectCrop
    view: View


class AttributeExtractor:
    """Keeps each object's best view, and in the end measures its attributes there."""

    def __init__(self, recording: Playback, options: ExtractOptions, networks: Networks) -> None:
        self._recording, self._key_frames, self._networks = recording, options.key_frames, networks
        self._camera = working_camera(recording.camera, PICTURE_ZOOM)
        self._clock = FrameClock(recording.times_ns)
        self._best: dict[str, _BestView] = {}
        self._solids: dict[int, Solid] | None = None
        self._centres: dict[str, array[float]] = defaultdict(lambda: array("f"))
        """Rows of frame, x, y, z in the optical frame, for the frames that show a body."""

    def add(self, scene: Scene) -> None:
        """Take the next analysed frame."""
        view, labels, identities = scene.view, scene.masked.labels, scene.masked.identities
        kinds = np.zeros(2**16, np.uint8)
        for label, identity in identities.items():
            kinds[label] = _OBJECT if identity.kind == "object" else _PERSON * (identity.kind in BODY_PARTS)
        shown, has_body = kinds.take(labels), any(identity.kind == "body" for identity in identities.values())
        objects, people = shown == _OBJECT, shown == _PERSON
        for label in np.flatnonzero(np.bincount(labels[objects])).tolist():
            name, solid = identities[label].id, scene.solids.get(label)
            if has_body and solid and solid.measured:
                centre = (solid.points.mean(axis=0) - view.pose[:3, 3]) @ view.pose[:3, :3]
                self._centres[name].extend((view.frame.index, *centre))
            if crop := crop_object(view.frame.index, labels == label, people, objects, view.depth):
                is_at_rest = self._solids is None or self._solids.get(label) is solid
                score, best = crop.score * (1 if is_at_rest else MOVING_WEIGHT), self._best.get(name)
                if best is None or score > MIN_SCORE_GAIN * best.score:
                    self._best[name] = _BestView(score, crop, crop.view_of(view))
        self._solids = dict(scene.solids)

    def finish(self, activity: Activity) -> Activity:
        """Return the activity with pictures and attributes, for which the best frames are decoded again."""
        entities, video = {entity.id: entity for entity in activity.entities}, activity.video
        shown: dict[int, list[str]] = defaultdict(list)
        for name in entities.keys() & self._best.keys():
            shown[self._best[name].crop.frame].append(name)
        moments = key_moments(activity, self._recording.selection, self._clock) if self._key_frames else set()
        key_frames = []
        for frame in self._recording.frames(sorted({*shown, *moments}), self._camera):
            if frame.index in moments:
                key_frames.append(key_frame(frame.color, frame.index, video.width, video.height))
            for name in shown[frame.index]:
                entities[name] = self._with_attributes(entities[name], frame.color, activity)
        update = {"entities": list(entities.values()), "key_frames": key_frames or None}
        return activity.model_copy(update=update)

    def _with_attributes(self, entity: Entity, color: Array, activity: Activity) -> Entity:
        best = self._best[entity.id]
        picture = cut_out(color, best.crop, self._video_box)
        entity = with_appearance(entity, picture, best.crop.visibility, activity.video.height, self._networks)
        attributes = (entity.attributes or {}) | shape_attributes(best.view, best.crop, entity.size)
        centres = np.reshape(self._centres[entity.id], (-1, 4)).tolist()
        attributes |= context_attributes(activity, entity, self._clock, centres)
        return entity.model_copy(update={"attributes": dict(sorted(attributes.items()))})

    def _video_box(self, box: Box) -> Box:
        full = self._recording.camera
        zoom = np.tile([full.width / self._camera.width, full.height / self._camera.height], 2)
        x0, y0, x1, y1 = map(round, self._recording.recorded_box(tuple(zoom * np.array(box))))
        return x0, y0, max(x1, x0 + 1), max(y1, y0 + 1)
