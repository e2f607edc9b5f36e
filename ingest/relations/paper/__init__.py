"""Toumpa and Cohn's relations, from boxes and depth ranges, and their baseline from boxes alone."""

from array import array
from collections import defaultdict

import numpy as np

from affkg.activity import Activity, Convexity, Episode
from affkg.ingest.episodes import Timeline
from affkg.ingest.geometry.regions import grown
from affkg.ingest.options import Relations
from affkg.ingest.recordings import Playback
from affkg.ingest.relations.pairs import Rule, Sightings, from_boxes, relate, restated, things, touchers
from affkg.ingest.relations.paper.table import DISR, ROW, TYPES, Region, disr, measure
from affkg.ingest.relations.rcc import RCC2
from affkg.ingest.scene import Scene

_SEAM = 2
"""No pixel has two labels, so masks are connected when they come within this many pixels."""


class PaperRelations:
    """Measures the masks of each scene, and then replaces the activity's episodes and convexities."""

    def __init__(self, recording: Playback, relations: Relations) -> None:
        self._fps, self._relations = recording.fps, relations
        self._indices = array("q")
        self._places: dict[str, array[int]] = defaultdict(lambda: array("q"))
        self._rows: dict[str, array[float]] = defaultdict(lambda: array("d"))
        self._contacts: dict[tuple[str, str], array[int]] = defaultdict(lambda: array("q"))

    def add(self, scene: Scene) -> None:
        if self._relations == "rcc5":
            return
        labels, identities, place = scene.masked.labels, scene.masked.identities, len(self._indices)
        self._indices.append(scene.view.frame.index)
        for label in np.unique(labels[labels > 0]).tolist():
            who, mask = identities[label], labels == label
            self._places[who.id].append(place)
            if who.kind in ("object", "surface"):
                self._rows[who.id].extend(measure(scene.view.depth, mask))
            elif who.kind != "body":
                for other in np.unique(labels[grown(mask, _SEAM) & (labels > 0)]).tolist():
                    self._contacts[who.id, identities[other].id].append(place)

    def finish(self, activity: Activity) -> Activity:
        if self._relations == "rcc5":
            return from_boxes(activity)
        timeline = Timeline(np.array(self._indices), self._fps)
        seen = [
            Sightings(
                own.id, own.kind, np.array(self._places[own.id]), np.reshape(self._rows[own.id], (-1, ROW))
            )
            for own in activity.entities
            if own.id in self._places
        ]
        rule = Rule("DiSR", DISR, disr)
        found = [episode for pair in things(seen) for episode in relate(timeline, rule, *pair)]
        found += [episode for pair in touchers(seen) for episode in self._touches(timeline, *pair)]
        types = {own.id: usual for own in seen if (usual := _usual_type(Region.of(own.rows)))}
        return restated(activity, "paper", found, types)

    def _touches(self, timeline: Timeline, part: Sightings, thing: Sightings) -> list[Episode]:
        """Table 2."""
        if (part.id, thing.id) not in self._contacts:
            return []
        connected = np.isin(part.places, self._contacts[part.id, thing.id]).astype(np.float64)
        rule = Rule("RCC2", RCC2, lambda touches, _: touches.astype(np.int8))
        return relate(timeline, rule, part._replace(rows=connected), thing)


def _usual_type(region: Region) -> Convexity | None:
    """Return the type that Algorithm 1 gave in the most frames."""
    counts = {convexity: int(region.is_a(convexity).sum()) for convexity in TYPES}
    return max(counts, key=counts.__getitem__) if any(counts.values()) else None
