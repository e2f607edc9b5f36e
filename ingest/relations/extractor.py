"""From scenes to an activity's entities, episodes and doubts."""

from array import array
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from affkg.activity import MOST_DOUBTS, Activity, Convexity, Entity, Episode
from affkg.calculi import BODY_PARTS
from affkg.ingest.config import CONFIG
from affkg.ingest.episodes import Timeline, change_points, episodes, with_confidence
from affkg.ingest.geometry.arrays import Array
from affkg.ingest.perception.masks import Identity, unused_id
from affkg.ingest.recordings import Playback
from affkg.ingest.relations import doubts
from affkg.ingest.relations.contact import contact
from affkg.ingest.relations.history import History, Log
from affkg.ingest.relations.measurements import Measurer
from affkg.ingest.relations.placement import LEDGE, Placing, placing
from affkg.ingest.scene import Scene
from affkg.ingest.stretches import runs
from affkg.ingest.tracks import Row, Tracks, united

_DISR = (None, "Adj", "Sup", "Supi", "Cont", "Conti")
_FIRST_LEDGE = 2**16


class RelationExtractor:
    """Takes scenes in order, and keeps only a few numbers of each."""

    def __init__(self, recording: Playback) -> None:
        self._fps, self._measurer, self._tracks = recording.fps, Measurer(), Tracks(recording)
        self.indices, self.seconds = array("q"), array("d")
        """Of the analysed frames."""
        self.identities: dict[int, Identity] = {}
        self._logs: dict[int, Log] = defaultdict(Log)
        self._laden: dict[int, list[int]] = defaultdict(list)

    def add(self, scene: Scene) -> None:
        place = len(self.indices)
        self.indices.append(scene.view.frame.index)
        self.seconds.append(scene.view.seconds)
        self.identities |= scene.masked.identities
        areas = self._tracks.add(place, scene.masked.labels)
        for label, measurement in self._measurer.measure(scene, areas).items():
            self._logs[label].add(place, measurement)
        for hand in scene.laden:
            self._laden[hand].append(place)

    def histories(self) -> dict[int, History]:
        """Return each object's measurements so far, by its label."""
        seconds = np.array(self.seconds)
        return {label: History(log, seconds) for label, log in self._logs.items()}

    def finish(self, activity: Activity) -> Activity:
        """Decide the relations, now that what came after each frame is known too."""
        timeline, histories = Timeline(np.array(self.indices), self._fps), self.histories()
        tracks = self._tracks.finish(timeline)
        placings = {label: placing(history, histories) for label, history in histories.items()}
        laden = {hand: np.isin(np.arange(len(self.indices)), places) for hand, places in self._laden.items()}
        found, unclear = list[Episode](), list[str]()
        for label, history in histories.items():
            own, touched, who = (
                timeline.at(history.places),
                np.zeros(len(history.places)),
                self.identities[label],
            )
            # What is never seen by itself may be a piece of another object, or of the person.
            wholeness = 1 if history.alone.any() else CONFIG.inferred
            for part in history.reach:
                shows = np.isin(history.places, self._tracks.places(part))
                chance = contact(history, placings[label], part, self.identities[part].kind == "hand", shows)
                touches = episodes(
                    own, (chance > 0.5).view(np.int8), (None, "C"), "RCC2", *self._ids(part, label)
                )
                found += [with_confidence(episode, own.indices, chance * wholeness) for episode in touches]
                touched = np.maximum(touched, chance)
                if part in laden:
                    laden[part][history.places] &= chance < 0.5
            if not who.whole:
                self._name_ledge(label, placings[label].under.labels, own.indices, tracks)
                unclear += doubts.of_object(who.id, history, placings[label], touched)
        for hand, frames in laden.items():
            unclear += doubts.of_hand(self.identities[hand].id, frames, np.array(self.seconds))
        found += self._placings(histories, placings, timeline)
        entities = self._entities(tracks, {label for label, own in histories.items() if own.open_top}, found)
        if histories and all(
            who.kind != "surface" or label >= _FIRST_LEDGE for label, who in self.identities.items()
        ):
            unclear.insert(0, doubts.NO_SURFACE)
        ids = {entity.id for entity in entities}
        found = [episode for episode in found if {episode.subject, episode.object} <= ids]
        return activity.model_copy(
            update={"entities": entities, "episodes": found, "doubts": unclear[:MOST_DOUBTS] or None}
        )

    def _name_ledge(self, label: int, under: Array, frames: Array, tracks: dict[int, list[Row]]) -> None:
        """Make the unseen support of an object a surface, whose box is the object's foot."""
        if resting := set(frames[under == LEDGE].tolist()):
            under[under == LEDGE] = ledge = _FIRST_LEDGE + label
            self.identities[ledge] = Identity(unused_id("surface", self.identities.values()), "surface")
            rows = (row for row in tracks.get(label, []) if row[0] in resting)
            tracks[ledge] = [(frame, x0, max(y0, y1 - 2), x1, y1) for frame, x0, y0, x1, y1 in rows]

    def _placings(
        self, histories: dict[int, History], placings: dict[int, Placing], timeline: Timeline
    ) -> Iterator[Episode]:
        """Give each pair one relation a frame: `Cont` before `Sup` before `Adj`."""
        pairs: dict[tuple[int, int], list[tuple[int, int, int]]] = defaultdict(list)
        bearers = {label: {"Sup": own.under, "Cont": own.inside} for label, own in placings.items()}
        for label, history in histories.items():
            for other, frames in self._logs[label].beside.items():
                # Consecutive places are all equally far ahead of their own number in the list.
                for run in runs(frames - np.arange(len(frames)) + 1):
                    stretch = _DISR.index("Adj"), frames[run.start], frames[run.stop - 1]
                    pairs[min(other, label), max(other, label)].append(stretch)
            for relation, likeliest in () if self.identities[label].whole else bearers[label].items():
                for run in runs(likeliest.labels):
                    other, (first, last) = int(likeliest.labels[run.start]), history.places[run][[0, -1]]
                    stretch = _DISR.index(relation) + (other > label), first, last
                    pairs[min(other, label), max(other, label)].append(stretch)
        for pair, stretches in pairs.items():
            one, another = (self.identities[label] for label in pair)
            if one.whole == another.id or another.whole == one.id:
                continue
            for episode in episodes(*change_points(timeline, stretches), _DISR, "DiSR", *self._ids(*pair)):
                if episode.relation == "Adj":
                    yield episode.model_copy(update={"confidence": CONFIG.inferred})
                    continue
                relation = episode.relation.removesuffix("i")
                subject, target = pair if relation == episode.relation else pair[::-1]
                names = dict(zip(("subject", "object"), self._ids(subject, target), strict=True))
                upright = episode.model_copy(update={"relation": relation, **names})
                is_seen = subject < _FIRST_LEDGE and (relation == "Sup" or histories[subject].open_top)
                chance = bearers[target][relation].chance * (1 if is_seen else CONFIG.inferred)
                yield with_confidence(upright, timeline.indices[histories[target].places], chance)

    def _ids(self, first: int, second: int) -> tuple[str, str]:
        return self.identities[first].id, self.identities[second].id

    def _entities(
        self, tracks: dict[int, list[Row]], open_tops: set[int], found: list[Episode]
    ) -> list[Entity]:
        holders = {episode.subject for episode in found if episode.relation == "Cont"}
        subjects = {episode.subject for episode in found}
        glimpse = min(CONFIG.glimpse_s * self._fps, len(self.indices) / 2)
        kept = {
            who.id: (label, who)
            for label, who in sorted(self.identities.items())
            if label in tracks
            and (who.kind not in BODY_PARTS or who.id in subjects or len(tracks[label]) >= glimpse)
        }
        for label, who in kept.values():
            if who.whole in kept:
                tracks[kept[who.whole][0]] = united(tracks[kept[who.whole][0]], tracks[label])
        entities = []
        for label, who in kept.values():
            convexity: Convexity | None = "surface" if who.kind == "surface" else None
            if who.kind == "object":
                convexity = "concave" if label in open_tops or who.id in holders else "convex"
            person, whole = (name if name in kept else None for name in (who.person, who.whole))
            # The entity copies it, and tracks are most of a long recording's memory.
            track = tracks.pop(label)
            entities.append(
                Entity(
                    id=who.id, kind=who.kind, convexity=convexity, track=track, person=person, part_of=whole
                )
            )
        return entities
