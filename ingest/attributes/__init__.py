"""Each object's best picture, its category, and its measured attributes: colour, shape and surroundings."""

from array import array
from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from affkg.activity import Activity, Entity
from affkg.calculi import BODY_PARTS
from affkg.ingest.attributes.appearance import with_appearance
from affkg.ingest.attributes.crops import crop_object
from affkg.ingest.attributes.naming import CONTEXTS, embed_object, with_category
from affkg.ingest.attributes.pictures import Box, cut_out, key_frame, key_moments
from affkg.ingest.attributes.shape import shape_attributes
from affkg.ingest.attributes.surroundings import context_attributes
from affkg.ingest.attributes.views import KeptView, keep_if_better
from affkg.ingest.attributes.vocabulary import extended_vocabulary, user_terms
from affkg.ingest.geometry.arrays import Array
from affkg.ingest.networks import Networks
from affkg.ingest.options import ExtractOptions
from affkg.ingest.recordings import Playback
from affkg.ingest.sampling import working_camera
from affkg.ingest.scene import Scene, Solid
from affkg.ingest.timeline import FrameClock

MOVING_WEIGHT = 0.3
"""The weight of a view of a moving object beside one at rest: it is blurred, and seldom upright."""
PICTURE_ZOOM = 4
"""Pictures are cut from frames of up to this many times the working size: at most 1920x1080."""
MIN_VIEW_SHARE = 0.3
"""A view that scores less than this share of the best would add more doubt than it takes away."""
SURE_CATEGORY = 0.8
"""With this confidence, an object's further views are not looked at."""
SCENES_A_VIEW = 10
"""A view costs what analysing a frame does, so further ones are taken while all stay within this rate."""
_OBJECT, _PERSON = 1, 2


class AttributeExtractor:
    """Keeps each object's best few views. In the end it names the object, and measures it in the best."""

    def __init__(self, recording: Playback, options: ExtractOptions, networks: Networks) -> None:
        self._recording, self._key_frames, self._networks = recording, options.key_frames, networks
        self._camera = working_camera(recording.camera, PICTURE_ZOOM)
        self._vocabulary = extended_vocabulary(user_terms(options.categories), networks)
        self._views: dict[str, list[KeptView]] = defaultdict(list)
        """Best first."""
        self._scenes = self._further_views = 0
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
                score = crop.score * (1 if is_at_rest else MOVING_WEIGHT)
                keep_if_better(self._views[name], score, crop, view)
        self._solids, self._scenes = dict(scene.solids), self._scenes + 1

    def finish(self, activity: Activity) -> Activity:
        """Return the activity with pictures, categories and attributes. Their frames are read again."""
        entities, video = {entity.id: entity for entity in activity.entities}, activity.video
        clock = FrameClock(self._recording.times_ns)
        names = [name for name in entities if name in self._views]
        moments = key_moments(activity, self._recording.selection, clock) if self._key_frames else set()
        new = self._by_frame((name, 0) for name in names if self._views[name][0].appearance is None)
        key_frames = []
        for frame in self._recording.frames(sorted({*new, *moments}), self._camera):
            if frame.index in moments:
                key_frames.append(key_frame(frame.color, frame.index, video.width, video.height))
            for name, _ in new[frame.index]:
                self._describe(self._views[name][0], entities[name], frame.color, video.height)
        names = [name for name in names if self._views[name][0].appearance is not None]
        self._embed_further_views([self._named(entities[name]) for name in names])
        for name in names:
            entities[name] = self._named(self._measured(entities[name], activity, clock))
        update = {"entities": list(entities.values()), "key_frames": key_frames or None}
        return activity.model_copy(update=update)

    def _by_frame(self, views: Iterable[tuple[str, int]]) -> dict[int, list[tuple[str, int]]]:
        """Group views, each given as an object's id and a rank, by their frame."""
        grouped = defaultdict(list)
        for name, rank in views:
            grouped[self._views[name][rank].crop.frame].append((name, rank))
        return grouped

    def _describe(self, best: KeptView, entity: Entity, color: Array, image_height: int) -> None:
        picture = cut_out(color, best.crop, self._video_box)
        seen = with_appearance(entity, picture, best.crop.visibility, image_height, self._networks)
        best.appearance = {
            key: getattr(seen, key) for key in ("picture", "attributes", "palette", "appearance")
        }
        best.embedding = embed_object(color, best.crop, self._networks)

    def _embed_further_views(self, entities: list[Entity]) -> None:
        """Spend the ration on the objects in doubt: second views before third, the least sure first."""
        doubtful = sorted(
            (rank, entity.category_confidence or 0, entity.id)
            for entity in entities
            if (entity.category_confidence or 0) < SURE_CATEGORY
            for rank, kept in enumerate(self._views[entity.id])
            if kept.embedding is None and kept.score >= MIN_VIEW_SHARE * self._views[entity.id][0].score
        )
        spare = self._scenes // SCENES_A_VIEW - len(entities) - self._further_views
        chosen = doubtful[: max(spare, 0)]
        self._further_views += len(chosen)
        wanted = self._by_frame((name, rank) for rank, _, name in chosen)
        for frame in self._recording.frames(sorted(wanted), self._camera) if wanted else ():
            for name, rank in wanted[frame.index]:
                kept = self._views[name][rank]
                kept.embedding = embed_object(frame.color, kept.crop, self._networks, CONTEXTS[rank])

    def _named(self, entity: Entity) -> Entity:
        embeddings = [kept.embedding for kept in self._views[entity.id] if kept.embedding is not None]
        return with_category(entity, embeddings, self._vocabulary)

    def _measured(self, entity: Entity, activity: Activity, clock: FrameClock) -> Entity:
        best = self._views[entity.id][0]
        entity = entity.model_copy(update=best.appearance)
        attributes = (entity.attributes or {}) | shape_attributes(best.view, best.crop, entity.size)
        centres = np.reshape(self._centres[entity.id], (-1, 4)).tolist()
        attributes |= context_attributes(activity, entity, clock, centres)
        return entity.model_copy(update={"attributes": attributes})

    def _video_box(self, box: Box) -> Box:
        full = self._recording.camera
        zoom = np.tile([full.width / self._camera.width, full.height / self._camera.height], 2)
        x0, y0, x1, y1 = map(round, self._recording.recorded_box(tuple(zoom * np.array(box))))
        return x0, y0, max(x1, x0 + 1), max(y1, y0 + 1)
