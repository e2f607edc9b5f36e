"""From scenes to an activity's entities, episodes and doubts."""

from array import array
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate

import numpy as np

from affkg.activity import MOST_DOUBTS, Activity, Convexity, Entity, Episode
from affkg.calculi import BODY_PARTS
from affkg.ingest.config import CONFIG
from affkg.ingest.episodes import change_points, episodes, with_confidence
from affkg.ingest.geometry.arrays import Array, Floats
from affkg.ingest.masks import EntityInfo, unused_id
from affkg.ingest.recordings import Playback
from affkg.ingest.relations import doubts
from affkg.ingest.relations.contact import contact
from affkg.ingest.relations.history import MeasurementLog, ObjectHistory
from affkg.ingest.relations.measurements import SceneMeasurer
from affkg.ingest.relations.support import LEDGE, Support, infer_support
from affkg.ingest.runs import runs
from affkg.ingest.scene import Scene
from affkg.ingest.timeline import FrameClock, Timeline
from affkg.ingest.tracks import BoxCollector, Row, union_track

_DISR = (None, "Adj", "Sup", "Supi", "Cont", "Conti")
"""In ascending precedence. Each inverse follows its relation."""
_FIRST_LEDGE_LABEL = 2**16
"""Above every label of a label image."""
_LEDGE_HEIGHT_PX = 2


class RelationExtractor:
    """Takes scenes in order, keeps a few numbers of each, and decides support, containment and contact."""

    def __init__(self, recording: Playback) -> None:
        self.identities: dict[int, EntityInfo] = {}
        """Of every label so far."""
        self._recording, self._indices = recording, array("q")
        self._measurer, self._boxes = SceneMeasurer(), BoxCollector(recording)
        self._logs: dict[int, MeasurementLog] = defaultdict(MeasurementLog)
        self._loaded: dict[int, list[int]] = defaultdict(list)
        """By hand, the samples in which it is among `Scene.loaded_hands`."""

    def add(self, scene: Scene) -> None:
        """Measure the next scene."""
        sample = len(self._indices)
        self._indices.append(scene.view.frame.index)
        self.identities |= scene.masked.identities
        areas = self._boxes.add(sample, scene.masked.labels)
        for label, measurement in self._measurer.measure(scene, areas).items():
            self._logs[label].add(sample, measurement)
        for hand in scene.loaded_hands:
            self._loaded[hand].append(sample)

    def timeline(self) -> Timeline:
        """Return the frames of the scenes so far."""
        return Timeline(np.array(self._indices), FrameClock(self._recording.times_ns))

    def histories(self, timeline: Timeline) -> dict[int, ObjectHistory]:
        """Return each object's measurements so far, by its label, at the times of a timeline."""
        return {label: ObjectHistory(log, timeline) for label, log in self._logs.items()}

    def finish(self, activity: Activity) -> Activity:
        """Return the activity with its entities, episodes and doubts, decided from all scenes together."""
        # The ledges of an earlier call may be no more, and a surface found since may have taken their ids.
        self.identities = {label: one for label, one in self.identities.items() if label < _FIRST_LEDGE_LABEL}
        timeline = self.timeline()
        histories, tracks = self.histories(timeline), self._boxes.finish(timeline)
        supports = {label: infer_support(history, histories) for label, history in histories.items()}
        samples = np.arange(len(self._indices))
        loaded = {hand: np.isin(samples, when) for hand, when in self._loaded.items()}
        found, unclear = list[Episode](), list[str]()
        if histories and all(identity.kind != "surface" for identity in self.identities.values()):
            unclear.append(doubts.NO_SURFACE)
        for label, history in histories.items():
            touched = np.zeros(len(history.samples))
            for part in history.proximity:
                is_shown = np.isin(history.samples, self._boxes.samples(part))
                probability = contact(
                    history, supports[label], part, self.identities[part].kind == "hand", is_shown
                )
                found += self._contact_episodes(part, label, history, probability)
                touched = np.maximum(touched, probability)
                if part in loaded:
                    loaded[part][history.samples] &= probability < 0.5
            if not self.identities[label].part_of:
                self._name_ledge(label, supports[label].under.labels, history.timeline.indices, tracks)
                unclear += doubts.of_object(self.identities[label].id, history, supports[label], touched)
        for hand, is_loaded in loaded.items():
            unclear += doubts.of_hand(self.identities[hand].id, is_loaded, timeline)
        found += self._disr_episodes(histories, supports, timeline)
        open_tops = {label for label in histories if histories[label].is_open}
        entities = self._entities(tracks, open_tops, found, timeline.clock)
        ids = {entity.id for entity in entities}
        found = [episode for episode in found if {episode.subject, episode.object} <= ids]
        return activity.model_copy(
            update={"entities": entities, "episodes": found, "doubts": unclear[:MOST_DOUBTS] or None}
        )

    def _contact_episodes(
        self, part: int, label: int, history: ObjectHistory, probability: Floats
    ) -> list[Episode]:
        """Return the episodes in which a body part likelier touches an object than not."""
        codes, timeline = (probability > 0.5).view(np.int8), history.timeline
        # What is never seen by itself may be a piece of another object, or of the person.
        confidence = probability * (1 if history.alone.any() else CONFIG.inferred)
        touches = episodes(timeline, codes, (None, "C"), "RCC2", *self._ids(part, label))
        return [with_confidence(episode, timeline.indices, confidence) for episode in touches]

    def _name_ledge(self, label: int, under: Array, frames: Array, tracks: dict[int, list[Row]]) -> None:
        """Make the unseen support of an object a surface, whose box is the object's foot."""
        if resting := set(frames[under == LEDGE].tolist()):
            under[under == LEDGE] = ledge = _FIRST_LEDGE_LABEL + label
            self.identities[ledge] = EntityInfo(unused_id("surface", self.identities.values()), "surface")
            rows = (row for row in tracks.get(label, []) if row[0] in resting)
            tracks[ledge] = [
                (frame, x0, max(y0, y1 - _LEDGE_HEIGHT_PX), x1, y1) for frame, x0, y0, x1, y1 in rows
            ]

    def _disr_intervals(
        self, histories: dict[int, ObjectHistory], supports: dict[int, Support]
    ) -> dict[tuple[int, int], list[tuple[int, int, int]]]:
        """Return, for each ascending pair of labels, rows of an index into `_DISR` and two samples."""
        pairs: dict[tuple[int, int], list[tuple[int, int, int]]] = defaultdict(list)
        for label, history in histories.items():
            for other, samples in self._logs[label].adjacent.items():
                # Consecutive samples are all equally far ahead of their own number in the list.
                for run in runs(samples - np.arange(len(samples)) + 1):
                    interval = _DISR.index("Adj"), samples[run.start], samples[run.stop - 1]
                    pairs[min(other, label), max(other, label)].append(interval)
            if self.identities[label].part_of:
                continue
            for relation, bearers in (("Sup", supports[label].under), ("Cont", supports[label].inside)):
                for run in runs(bearers.labels):
                    other, (first, last) = int(bearers.labels[run.start]), history.samples[run][[0, -1]]
                    interval = _DISR.index(relation) + (other > label), first, last
                    pairs[min(other, label), max(other, label)].append(interval)
        return pairs

    def _disr_episodes(
        self, histories: dict[int, ObjectHistory], supports: dict[int, Support], timeline: Timeline
    ) -> Iterator[Episode]:
        """Yield each pair's episodes, with one relation a frame: `Cont` before `Sup` before `Adj`."""
        for pair, intervals in self._disr_intervals(histories, supports).items():
            one, other = (self.identities[label] for label in pair)
            if one.part_of == other.id or other.part_of == one.id:
                continue
            for episode in episodes(*change_points(timeline, intervals), _DISR, "DiSR", *self._ids(*pair)):
                if episode.relation == "Adj":
                    yield episode.model_copy(update={"confidence": CONFIG.inferred})
                    continue
                relation = episode.relation.removesuffix("i")
                subject, target = pair if relation == episode.relation else pair[::-1]
                names = dict(zip(("subject", "object"), self._ids(subject, target), strict=True))
                forward = episode.model_copy(update={"relation": relation, **names})
                bearers = supports[target].under if relation == "Sup" else supports[target].inside
                is_seen = subject < _FIRST_LEDGE_LABEL and (relation == "Sup" or histories[subject].is_open)
                confidence = bearers.probability * (1 if is_seen else CONFIG.inferred)
                yield with_confidence(forward, histories[target].timeline.indices, confidence)

    def _ids(self, first: int, second: int) -> tuple[str, str]:
        return self.identities[first].id, self.identities[second].id

    def _is_glimpse(self, track: list[Row], clock: FrameClock) -> bool:
        """Say whether a track is brief, both in seconds and for the length of the recording."""
        durations_s = accumulate(clock.duration_s(row[0], row[0]) for row in track)
        enough_s = CONFIG.glimpse_s - clock.interval_s / 100
        return len(track) < len(self._indices) / 2 and all(total < enough_s for total in durations_s)

    def _entities(
        self, tracks: dict[int, list[Row]], open_tops: set[int], found: list[Episode], clock: FrameClock
    ) -> list[Entity]:
        """Return the entities, without the body parts that are only glimpsed. It empties `tracks`."""
        containers = {episode.subject for episode in found if episode.relation == "Cont"}
        subjects = {episode.subject for episode in found}
        kept = {
            identity.id: (label, identity)
            for label, identity in sorted(self.identities.items())
            if label in tracks
            and (
                identity.kind not in BODY_PARTS
                or identity.id in subjects
                or not self._is_glimpse(tracks[label], clock)
            )
        }
        for label, identity in kept.values():
            if identity.part_of in kept:
                whole, _ = kept[identity.part_of]
                tracks[whole] = union_track(tracks[whole], tracks[label])
        entities = []
        for label, identity in kept.values():
            convexity: Convexity | None = "surface" if identity.kind == "surface" else None
            if identity.kind == "object":
                convexity = "concave" if label in open_tops or identity.id in containers else "convex"
            entities.append(
                Entity(
                    id=identity.id,
                    kind=identity.kind,
                    convexity=convexity,
                    track=tracks.pop(label),  # The entity copies it, and tracks are most of the memory.
                    person=identity.person if identity.person in kept else None,
                    part_of=identity.part_of if identity.part_of in kept else None,
                )
            )
        return entities
