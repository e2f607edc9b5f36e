"""From scenes to an activity's entities and episodes."""

from array import array
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from affkg.activity import Activity, Convexity, Entity, Episode
from affkg.calculi import BODY_PARTS
from affkg.ingest.episodes import Timeline, episodes, sparse
from affkg.ingest.geometry.arrays import Array, Mask
from affkg.ingest.perception.masks import Identity
from affkg.ingest.recordings import Playback
from affkg.ingest.relations.contact import grips, hand_contact, touches
from affkg.ingest.relations.disr import containers, supporters
from affkg.ingest.relations.history import History, Log
from affkg.ingest.relations.readings import Gauge
from affkg.ingest.scene import Scene
from affkg.ingest.stretches import runs
from affkg.ingest.tracks import Row, Tracks

GLIMPSE_S = 0.5
"""A body part that touches nothing, and is seen for less than this in all, was a trick of the sensor."""

_Places = dict[int, dict[str, Array]]
"""For each object and relation, the label of the other entity in each row of its history."""
_DISR = (None, "Adj", "Sup", "Supi", "Cont", "Conti")


class Chronicle:
    """Takes scenes in order, and keeps only a few numbers of each."""

    def __init__(self, recording: Playback) -> None:
        self._fps, self._gauge, self._tracks = recording.fps, Gauge(), Tracks(recording)
        self._indices, self._seconds = array("q"), array("d")
        self._identities: dict[int, Identity] = {}
        self._logs: dict[int, Log] = defaultdict(Log)

    def add(self, scene: Scene) -> None:
        place = len(self._indices)
        self._indices.append(scene.view.frame.index)
        self._seconds.append(scene.view.seconds)
        self._identities |= scene.masked.identities
        areas = self._tracks.add(place, scene.masked.labels)
        for label, reading in self._gauge.read(scene, areas).items():
            self._logs[label].add(place, reading)

    def finish(self, activity: Activity) -> Activity:
        """Decide the relations, now that what came after each frame is known too."""
        timeline = Timeline(np.array(self._indices), self._fps)
        open_tops, found = self._relations(timeline)
        entities = self._entities(self._tracks.finish(timeline), open_tops, found)
        ids = {entity.id for entity in entities}
        found = [episode for episode in found if {episode.subject, episode.object} <= ids]
        return activity.model_copy(update={"entities": entities, "episodes": found})

    def _relations(self, timeline: Timeline) -> tuple[set[int], list[Episode]]:
        """Return the objects that are open at the top, and the episodes."""
        seconds = np.array(self._seconds)
        histories = {label: History(log, seconds) for label, log in self._logs.items()}
        open_tops = {label for label, history in histories.items() if history.open_top}
        places = {}
        for label, history in histories.items():
            inside = containers(history, open_tops, histories)
            places[label] = {"Sup": supporters(history, inside, open_tops), "Cont": inside}
        found = [*self._contacts(histories, places, timeline), *self._placings(histories, places, timeline)]
        return open_tops, found

    def _grips(self, histories: dict[int, History], places: _Places) -> dict[int, dict[int, Mask]]:
        """Return, for each object and hand, the rows in which the hand has it."""
        gripped = {}
        for label, history in histories.items():
            bearer = np.where(places[label]["Cont"] > 0, places[label]["Cont"], places[label]["Sup"])
            rides = np.zeros_like(history.known)
            for run in runs(bearer):
                if below := histories.get(bearer[run.start]):
                    rides[run] = below.moves[below.rows(history.places[run])]
            hands = [part for part in history.reach if self._identities[part].kind == "hand"]
            gripped[label] = grips(history, hands, borne=bearer > 0, rides=rides)
        for label, history in histories.items():
            # A hand that has a vessel does not also have what is in it.
            for run in runs(history.over):
                vessel = history.over[run.start]
                for hand in gripped[label].keys() & gripped[vessel].keys():
                    gripped[label][hand][run] &= ~gripped[vessel][hand][
                        histories[vessel].rows(history.places[run])
                    ]
        return gripped

    def _contacts(
        self, histories: dict[int, History], places: _Places, timeline: Timeline
    ) -> Iterator[Episode]:
        gripped = self._grips(histories, places)
        loads: dict[int, Array] = defaultdict(lambda: np.zeros(len(self._indices), np.int16))
        for label, history in histories.items():
            for hand, grip in gripped[label].items():
                loads[hand][history.places] += grip
        for label, history in histories.items():
            own = timeline.at(history.places)
            for part in history.reach:
                if part not in gripped[label]:
                    frames = touches(history, part)
                else:
                    grip = gripped[label][part]
                    frames = hand_contact(history, part, grip, busy=loads[part][history.places] > grip)
                yield from episodes(own, frames.view(np.int8), (None, "C"), "RCC2", *self._ids(part, label))

    def _placings(
        self, histories: dict[int, History], places: _Places, timeline: Timeline
    ) -> Iterator[Episode]:
        """Give each pair one relation a frame: `Cont` before `Sup` before `Adj`."""
        pairs: dict[tuple[int, int], list[tuple[int, int, int]]] = defaultdict(list)
        for label, history in histories.items():
            for other, frames in self._logs[label].beside.items():
                # Consecutive places are all equally far ahead of their own number in the list.
                for run in runs(frames - np.arange(len(frames)) + 1):
                    stretch = _DISR.index("Adj"), frames[run.start], frames[run.stop - 1]
                    pairs[min(other, label), max(other, label)].append(stretch)
            for relation, by_row in places[label].items():
                for run in runs(by_row):
                    other, (first, last) = int(by_row[run.start]), history.places[run][[0, -1]]
                    stretch = _DISR.index(relation) + (other > label), first, last
                    pairs[min(other, label), max(other, label)].append(stretch)
        for pair, stretches in pairs.items():
            yield from map(_upright, episodes(*sparse(timeline, stretches), _DISR, "DiSR", *self._ids(*pair)))

    def _ids(self, first: int, second: int) -> tuple[str, str]:
        return self._identities[first].id, self._identities[second].id

    def _entities(
        self, tracks: dict[int, list[Row]], open_tops: set[int], found: list[Episode]
    ) -> list[Entity]:
        holders = {episode.subject for episode in found if episode.relation == "Cont"}
        subjects, glimpse = (
            {episode.subject for episode in found},
            min(GLIMPSE_S * self._fps, len(self._indices) / 2),
        )
        kept = {
            label: who
            for label, who in sorted(self._identities.items())
            if label in tracks
            and (who.kind not in BODY_PARTS or who.id in subjects or len(tracks[label]) >= glimpse)
        }
        ids, entities = {who.id for who in kept.values()}, []
        for label, who in kept.items():
            convexity: Convexity | None = "surface" if who.kind == "surface" else None
            if who.kind == "object":
                convexity = "concave" if label in open_tops or who.id in holders else "convex"
            person = who.person if who.person in ids else None
            # The entity copies it, and tracks are most of a long recording's memory.
            track = tracks.pop(label)
            entities.append(Entity(id=who.id, kind=who.kind, convexity=convexity, track=track, person=person))
        return entities


def _upright(episode: Episode) -> Episode:
    """Say `Sup` and `Cont` in place of their inverses."""
    if episode.relation not in ("Supi", "Conti"):
        return episode
    turned = {"relation": episode.relation[:-1], "subject": episode.object, "object": episode.subject}
    return episode.model_copy(update=turned)
