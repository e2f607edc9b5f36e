"""From scenes to an activity's entities and episodes."""

from array import array
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from affkg.activity import Activity, Convexity, Entity, Episode
from affkg.calculi import BODY_PARTS
from affkg.ingest.episodes import Timeline, episodes
from affkg.ingest.geometry.arrays import Array
from affkg.ingest.perception.masks import Identity
from affkg.ingest.recordings import Playback
from affkg.ingest.relations.contact import grips, hand_contact, touches
from affkg.ingest.relations.disr import containers, supporters
from affkg.ingest.relations.history import History, Log
from affkg.ingest.relations.readings import Gauge
from affkg.ingest.scene import Scene
from affkg.ingest.tracks import Row, Tracks

GLIMPSE_S = 0.5
"""A body part that touches nothing, and is seen for less than this in all, was a trick of the sensor."""

_Places = dict[int, dict[str, Array]]
"""For each object and relation, the label of the other entity in each frame."""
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
        tracks = self._tracks.finish(timeline)
        histories = {label: History(log, np.array(self._seconds)) for label, log in self._logs.items()}
        open_tops = {label for label, history in histories.items() if history.open_top}
        places, never = {}, np.zeros(len(self._indices), np.bool_)
        visits = {
            label: np.any([never, *(grasp < 0.03 for grasp in history.grasp.values())], axis=0)
            for label, history in histories.items()
        }
        for label, history in histories.items():
            inside = containers(history, open_tops, visits)
            places[label] = {"Sup": supporters(history, inside, open_tops), "Cont": inside}
        found = [*self._contacts(histories, places, timeline), *self._placings(histories, places, timeline)]
        entities = self._entities(tracks, open_tops, found)
        ids = {entity.id for entity in entities}
        found = [episode for episode in found if {episode.subject, episode.object} <= ids]
        return activity.model_copy(update={"entities": entities, "episodes": found})

    def _contacts(
        self, histories: dict[int, History], places: _Places, timeline: Timeline
    ) -> Iterator[Episode]:
        gripped = {}
        for label, history in histories.items():
            bearer = np.where(places[label]["Cont"] > 0, places[label]["Cont"], places[label]["Sup"])
            rides = np.zeros_like(history.known)
            for other in histories.keys() & set(bearer.tolist()):
                rides |= (bearer == other) & histories[other].moves
            hands = [part for part in history.reach if self._identities[part].kind == "hand"]
            gripped[label] = grips(history, hands, borne=bearer > 0, rides=rides)
        for label, history in histories.items():
            # A hand that has a vessel does not also have what is in it.
            for vessel in gripped.keys() & set(history.over.tolist()):
                for hand in gripped[label].keys() & gripped[vessel].keys():
                    gripped[label][hand] &= ~(gripped[vessel][hand] & (history.over == vessel))
        for label, history in histories.items():
            for part in history.reach:
                frames = touches(history, part)
                if part in gripped[label]:
                    others = [by[part] for other, by in gripped.items() if other != label and part in by]
                    busy = np.any([np.zeros_like(frames), *others], axis=0)
                    frames = hand_contact(history, part, gripped[label][part], busy)
                yield from episodes(
                    timeline, frames.view(np.int8), (None, "C"), "RCC2", *self._ids(part, label)
                )

    def _placings(
        self, histories: dict[int, History], places: _Places, timeline: Timeline
    ) -> Iterator[Episode]:
        """Give each pair one relation a frame: `Cont` before `Sup` before `Adj`."""
        pairs: dict[tuple[int, int], Array] = defaultdict(lambda: np.zeros(len(self._indices), np.int8))
        for label, history in histories.items():
            related = [("Adj", other, frames) for other, frames in history.beside.items()]
            for relation, by_frame in places[label].items():
                related += [(relation, other, by_frame == other) for other in set(by_frame.tolist()) - {0}]
            for relation, other, frames in related:
                codes = pairs[min(other, label), max(other, label)]
                code = _DISR.index(relation) + (relation != "Adj" and other > label)
                codes[frames] = np.maximum(codes[frames], code)
        for pair, codes in pairs.items():
            yield from map(_upright, episodes(timeline, codes, _DISR, "DiSR", *self._ids(*pair)))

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
            entities.append(
                Entity(id=who.id, kind=who.kind, convexity=convexity, track=tracks[label], person=person)
            )
        return entities


def _upright(episode: Episode) -> Episode:
    """Say `Sup` and `Cont` in place of their inverses."""
    if episode.relation not in ("Supi", "Conti"):
        return episode
    turned = {"relation": episode.relation[:-1], "subject": episode.object, "object": episode.subject}
    return episode.model_copy(update=turned)
