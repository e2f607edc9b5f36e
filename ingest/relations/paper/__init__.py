"""Toumpa and Cohn's relations, from boxes and depth ranges, and their baseline from boxes alone."""

from array import array
from collections import defaultdict

import numpy as np

from affkg.activity import Activity, Convexity, Episode
from affkg.ingest.geometry.regions import dilate
from affkg.ingest.options import Relations
from affkg.ingest.recordings import Playback
from affkg.ingest.relations.pairs import (
    EntitySamples,
    Rule,
    contact_pairs,
    from_boxes,
    relate,
    thing_pairs,
    with_relations,
)
from affkg.ingest.relations.paper.table import DISR, ROW_LENGTH, TYPES, DepthBox, disr, measure
from affkg.ingest.relations.rcc import RCC2
from affkg.ingest.scene import Scene
from affkg.ingest.timeline import FrameClock, Timeline

_SEAM_PX = 2
"""No pixel has two labels, so masks are connected when they come within this many pixels."""


class PaperRelations:
    """Measures the masks of each scene, and then replaces the activity's episodes and convexities."""

    def __init__(self, recording: Playback, relations: Relations) -> None:
        self._clock, self._relations = FrameClock(recording.times_ns), relations
        self._indices = array("q")
        self._samples: dict[str, array[int]] = defaultdict(lambda: array("q"))
        self._rows: dict[str, array[float]] = defaultdict(lambda: array("d"))
        self._contacts: dict[tuple[str, str], array[int]] = defaultdict(lambda: array("q"))

    def add(self, scene: Scene) -> None:
        if self._relations == "rcc5":
            return
        labels, identities, sample = scene.masked.labels, scene.masked.identities, len(self._indices)
        self._indices.append(scene.view.frame.index)
        for label in np.unique(labels[labels > 0]).tolist():
            identity, mask = identities[label], labels == label
            self._samples[identity.id].append(sample)
            if identity.kind in ("object", "surface"):
                self._rows[identity.id].extend(measure(scene.view.depth, mask))
            elif identity.kind != "body":
                for other in np.unique(labels[dilate(mask, _SEAM_PX) & (labels > 0)]).tolist():
                    self._contacts[identity.id, identities[other].id].append(sample)

    def finish(self, activity: Activity) -> Activity:
        if self._relations == "rcc5":
            return from_boxes(activity)
        timeline = Timeline(np.array(self._indices), self._clock)
        measured = [
            EntitySamples(
                entity.id,
                entity.kind,
                np.array(self._samples[entity.id]),
                np.reshape(self._rows[entity.id], (-1, ROW_LENGTH)),
            )
            for entity in activity.entities
            if entity.id in self._samples
        ]
        rule = Rule("DiSR", DISR, disr)
        found = [episode for pair in thing_pairs(measured) for episode in relate(timeline, rule, *pair)]
        found += [episode for pair in contact_pairs(measured) for episode in self._touches(timeline, *pair)]
        types = {entity.id: usual for entity in measured if (usual := _usual_type(DepthBox.of(entity.rows)))}
        return with_relations(activity, "paper", found, types)

    def _touches(self, timeline: Timeline, part: EntitySamples, thing: EntitySamples) -> list[Episode]:
        """Return the episodes in which two masks are connected: the paper's Table 2."""
        if (part.id, thing.id) not in self._contacts:
            return []
        connected = np.isin(part.samples, self._contacts[part.id, thing.id]).astype(np.float64)
        rule = Rule("RCC2", RCC2, lambda touches, _: touches.astype(np.int8))
        return relate(timeline, rule, part._replace(rows=connected), thing)


def _usual_type(region: DepthBox) -> Convexity | None:
    """Return the type that Algorithm 1 gave in the most frames."""
    counts = {convexity: int(region.is_a(convexity).sum()) for convexity in TYPES}
    return max(counts, key=counts.__getitem__) if any(counts.values()) else None
