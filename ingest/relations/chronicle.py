"""From scenes to an activity's entities and episodes."""

from array import array
from collections import defaultdict

import numpy as np

from affkg.activity import Convexity, Entity, Episode
from affkg.ingest.episodes import Timeline, episodes
from affkg.ingest.geometry.arrays import Array
from affkg.ingest.perception.masks import Identity
from affkg.ingest.recordings import Playback
from affkg.ingest.relations.contact import grips, hand_contact, touches
from affkg.ingest.relations.disr import containers, supporters
from affkg.ingest.relations.history import History, Log
from affkg.ingest.relations.readings import Gauge
from affkg.ingest.scene import Scene
from affkg.ingest.tracks import Tracks

NEAR_M = 0.15
"""An object with no body part this near is left alone."""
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

    def finish(self) -> tuple[list[Entity], list[Episode]]:
        """Decide the relations, now that what came after each frame is known too."""
        timeline = Timeline(np.array(self._indices), self._fps)
        tracks = self._tracks.finish(timeline)
        histories = {label: History(log, np.array(self._seconds)) for label, log in self._logs.items()}
        open_tops = {label for label, history in histories.items() if history.open_top}
        pairs: dict[tuple[int, int], Array] = defaultdict(lambda: np.zeros(len(self._indices), np.int8))
        found, gripped = [], {}
        for label, history in histories.items():
            hands = [part for part in history.reach if self._identities[part].kind == "hand"]
            near_hand = np.any(
                [reach < NEAR_M for reach in history.reach.values()] + [~history.known], axis=0
            )
            inside = containers(history, open_tops)
            under = supporters(history, inside, near_hand, open_tops)
            bearer = np.where(inside > 0, inside, under)
            rides = np.zeros_like(near_hand)
            for other in histories.keys() & set(bearer.tolist()):
                rides |= (bearer == other) & histories[other].moves
            gripped[label] = grips(history, hands, borne=bearer > 0, rides=rides)
            related = [("Adj", other, frames) for other, frames in history.beside.items()]
            for relation, others in (("Sup", under), ("Cont", inside)):
                related += [
                    (relation, other, others == other) for other in np.unique(others[others > 0]).tolist()
                ]
            for relation, other, frames in related:
                codes = pairs[min(other, label), max(other, label)]
                code = _DISR.index(relation) + (relation != "Adj" and other > label)
                codes[frames] = np.maximum(codes[frames], code)
        for label, history in histories.items():
            for part in history.reach:
                frames = touches(history, part)
                if part in gripped[label]:
                    others = [by[part] for other, by in gripped.items() if other != label and part in by]
                    busy = np.any([np.zeros_like(frames), *others], axis=0)
                    frames = hand_contact(history, part, gripped[label][part], busy)
                found += self._episodes(timeline, frames.view(np.int8), (None, "C"), "RCC2", part, label)
        for (first, second), codes in pairs.items():
            found += map(_upright, self._episodes(timeline, codes, _DISR, "DiSR", first, second))
        entities = self._entities(tracks, open_tops, found)
        ids = {entity.id for entity in entities}
        found = [episode for episode in found if {episode.subject, episode.object} <= ids]
        return entities, sorted(found, key=lambda e: (e.start_frame, e.end_frame, e.subject, e.object or ""))

    def _episodes(
        self,
        timeline: Timeline,
        codes: Array,
        names: tuple[str | None, ...],
        calculus: str,
        first: int,
        second: int,
    ) -> list[Episode]:
        return episodes(
            timeline, codes, names, calculus, self._identities[first].id, self._identities[second].id
        )

    def _entities(
        self,
        tracks: dict[int, list[tuple[int, float, float, float, float]]],
        open_tops: set[int],
        found: list[Episode],
    ) -> list[Entity]:
        holders = {episode.subject for episode in found if episode.relation == "Cont"}
        entities = []
        for label, track in sorted(tracks.items()):
            identity = self._identities[label]
            convexity: Convexity | None = None
            if identity.kind == "surface":
                convexity = "surface"
            elif identity.kind == "object":
                convexity = "concave" if label in open_tops or identity.id in holders else "convex"
            entities.append(
                Entity(
                    id=identity.id,
                    kind=identity.kind,
                    convexity=convexity,
                    track=track,
                    person=identity.person,
                )
            )
        return entities


def _upright(episode: Episode) -> Episode:
    """Say `Sup` and `Cont` in place of their inverses."""
    if episode.relation not in ("Supi", "Conti"):
        return episode
    turned = {"relation": episode.relation[:-1], "subject": episode.object, "object": episode.subject}
    return episode.model_copy(update=turned)
