"""From scenes to an activity's entities and episodes."""

from array import array
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from affkg.activity import Activity, Convexity, Entity, Episode
from affkg.calculi import BODY_PARTS
from affkg.ingest.config import CONFIG
from affkg.ingest.episodes import Timeline, episodes, sparse
from affkg.ingest.geometry.arrays import Array, Floats
from affkg.ingest.perception.masks import Identity
from affkg.ingest.recordings import Playback
from affkg.ingest.relations.contact import contact
from affkg.ingest.relations.history import History, Log
from affkg.ingest.relations.measurements import Measurer
from affkg.ingest.relations.placement import LEDGE, Likeliest, placing
from affkg.ingest.scene import Scene
from affkg.ingest.stretches import runs
from affkg.ingest.tracks import Row, Tracks

_DISR = (None, "Adj", "Sup", "Supi", "Cont", "Conti")
_FIRST_LEDGE = 2**16


class RelationExtractor:
    """Takes scenes in order, and keeps only a few numbers of each."""

    def __init__(self, recording: Playback) -> None:
        self._fps, self._measurer, self._tracks = recording.fps, Measurer(), Tracks(recording)
        self.indices, self.seconds = array("q"), array("d")
        self.identities: dict[int, Identity] = {}
        self._logs: dict[int, Log] = defaultdict(Log)

    def add(self, scene: Scene) -> None:
        place = len(self.indices)
        self.indices.append(scene.view.frame.index)
        self.seconds.append(scene.view.seconds)
        self.identities |= scene.masked.identities
        areas = self._tracks.add(place, scene.masked.labels)
        for label, measurement in self._measurer.measure(scene, areas).items():
            self._logs[label].add(place, measurement)

    def histories(self) -> dict[int, History]:
        """Return each object's measurements so far, by its label."""
        seconds = np.array(self.seconds)
        return {label: History(log, seconds) for label, log in self._logs.items()}

    def finish(self, activity: Activity) -> Activity:
        """Decide the relations, now that what came after each frame is known too."""
        timeline, histories = Timeline(np.array(self.indices), self._fps), self.histories()
        tracks, placings, found = self._tracks.finish(timeline), {}, list[Episode]()
        for label, history in histories.items():
            own, placed = timeline.at(history.places), placing(history, histories)
            self._name_ledges(placed.under.labels, tracks.get(label, []), label, own.indices, tracks)
            placings[label] = {"Sup": placed.under, "Cont": placed.inside}
            for part in history.reach:
                shows = np.isin(history.places, self._tracks.places(part))
                chance = contact(history, placed, part, self.identities[part].kind == "hand", shows)
                touches = episodes(own, (chance > 0.5).view(np.int8), (None, "C"), "RCC2", *self._ids(part, label))
                found += [_with_confidence(episode, own.indices, chance) for episode in touches]
        found += self._placings(histories, placings, timeline)
        open_tops = {label for label, history in histories.items() if history.open_top}
        entities = self._entities(tracks, open_tops, found)
        ids = {entity.id for entity in entities}
        found = [episode for episode in found if {episode.subject, episode.object} <= ids]
        return activity.model_copy(update={"entities": entities, "episodes": found})

    def _name_ledges(self, under: Array, track: list[Row], label: int, frames: Array, tracks: dict[int, list[Row]]) -> None:
        """Make the unseen support of an object a surface, whose box is the object's foot."""
        if (under == LEDGE).any():
            ledge, taken = _FIRST_LEDGE + label, {who.id for who in self.identities.values()}
            name = next(f"surface-{n}" for n in range(1, len(taken) + 2) if f"surface-{n}" not in taken)
            self.identities[ledge] = Identity(name, "surface")
            under[under == LEDGE] = ledge
            resting = set(frames[under == ledge].tolist())
            tracks[ledge] = [(at, x0, max(y0, y1 - 2), x1, y1) for at, x0, y0, x1, y1 in track if at in resting]

    def _placings(
        self, histories: dict[int, History], placings: dict[int, dict[str, Likeliest]], timeline: Timeline
    ) -> Iterator[Episode]:
        """Give each pair one relation a frame: `Cont` before `Sup` before `Adj`."""
        pairs: dict[tuple[int, int], list[tuple[int, int, int]]] = defaultdict(list)
        for label, history in histories.items():
            for other, frames in self._logs[label].beside.items():
                # Consecutive places are all equally far ahead of their own number in the list.
                for run in runs(frames - np.arange(len(frames)) + 1):
                    stretch = _DISR.index("Adj"), frames[run.start], frames[run.stop - 1]
                    pairs[min(other, label), max(other, label)].append(stretch)
            for relation, likeliest in placings[label].items():
                for run in runs(likeliest.labels):
                    other, (first, last) = int(likeliest.labels[run.start]), history.places[run][[0, -1]]
                    stretch = _DISR.index(relation) + (other > label), first, last
                    pairs[min(other, label), max(other, label)].append(stretch)
        for pair, stretches in pairs.items():
            for episode in episodes(*sparse(timeline, stretches), _DISR, "DiSR", *self._ids(*pair)):
                is_inverse = episode.relation in ("Supi", "Conti")
                relation, (subject, target) = episode.relation.removesuffix("i"), pair[:: -1 if is_inverse else 1]
                names = dict(zip(("subject", "object"), self._ids(subject, target), strict=True))
                upright = episode.model_copy(update={"relation": relation, **names})
                if relation == "Adj":
                    yield upright.model_copy(update={"confidence": CONFIG.adjacent_confidence})
                else:
                    indices = timeline.indices[histories[target].places]
                    yield _with_confidence(upright, indices, placings[target][relation].chance)

    def _ids(self, first: int, second: int) -> tuple[str, str]:
        return self.identities[first].id, self.identities[second].id

    def _entities(self, tracks: dict[int, list[Row]], open_tops: set[int], found: list[Episode]) -> list[Entity]:
        holders = {episode.subject for episode in found if episode.relation == "Cont"}
        subjects = {episode.subject for episode in found}
        glimpse = min(CONFIG.glimpse_s * self._fps, len(self.indices) / 2)
        kept = {
            label: who
            for label, who in sorted(self.identities.items())
            if label in tracks and (who.kind not in BODY_PARTS or who.id in subjects or len(tracks[label]) >= glimpse)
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


def _with_confidence(episode: Episode, indices: Array, chance: Floats) -> Episode:
    """Give an episode the mean chance of its analysed frames."""
    first, stop = np.searchsorted(indices, [episode.start_frame, episode.end_frame + 1])
    own = chance[min(first, len(chance) - 1) : max(stop, first + 1)]
    return episode.model_copy(update={"confidence": round(float(own.mean()), 2)})
