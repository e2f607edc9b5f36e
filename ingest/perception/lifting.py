"""From the masks of objects, wherever they come from, to scenes with surfaces, actors and solids."""

from collections import deque
from collections.abc import Iterable, Iterator

import numpy as np

from affkg.calculi import BODY_PARTS
from affkg.errors import InputError
from affkg.ingest.config import CONFIG
from affkg.ingest.frames import Frame
from affkg.ingest.geometry.arrays import Array, Floats, Mask, subsample
from affkg.ingest.geometry.regions import area_px, dilate
from affkg.ingest.geometry.surfaces import Surface
from affkg.ingest.geometry.view import View
from affkg.ingest.masks import EntityInfo, MaskedFrame
from affkg.ingest.networks import Networks
from affkg.ingest.perception.association import ActorAssociation
from affkg.ingest.perception.hands import find_actors
from affkg.ingest.perception.observations import Observation
from affkg.ingest.perception.observer import Observer
from affkg.ingest.perception.solids import SolidState, updated_solid
from affkg.ingest.recordings import Playback
from affkg.ingest.scene import Scene, paint_surfaces

_ON_SURFACE_M, _ON_SURFACE_SHARE = 0.02, 0.4
"""A supplied mask is of a surface that depth found if this share of its points is this near the plane."""
_SURFACE_POINTS = 300


def scenes_from_masks(
    recording: Playback, masked: Iterable[MaskedFrame], networks: Networks
) -> Iterator[Scene]:
    """Yield a scene for each masked frame. Those have the working size."""
    observer, waiting = Observer(recording, networks), deque[MaskedFrame]()
    builder = SceneBuilder(observer)

    def frames() -> Iterator[Frame]:
        for one in masked:
            waiting.append(one)
            yield one.frame

    for window in observer.windows(frames()):
        given = [waiting.popleft() for _ in window]
        builder.has_hands |= any(_labels(one, "hand") for one in given)
        for (view, observation), one in zip(window, given, strict=True):
            yield builder.scene(view, observation, one)


class SceneBuilder:
    """Takes masked frames in order. It adds the surfaces, and the actors until the masks have a hand."""

    def __init__(self, observer: Observer) -> None:
        self.has_hands = False
        """Whether the masks bring their own hands."""
        self._observer, self._actors = observer, ActorAssociation()
        self._solids: dict[int, SolidState] = {}
        self._surface_labels: dict[Surface, int] = {}
        """For the surfaces that the masks have too."""
        self._label_of: dict[str, int] = {}

    def scene(
        self, view: View, observation: Observation, given: MaskedFrame, limbs: Mask | None = None
    ) -> Scene:
        """Return a frame's scene. `limbs` are tracked pieces of arms, upright as the observation is.

        Raises:
            InputError: Two entities have one id.
        """
        self.has_hands |= bool(_labels(given, "hand"))
        labels, depth, loaded, near_actor = given.labels.copy(), view.depth, set[int](), set[int]()
        if not self.has_hands:
            depth, loaded, near_actor = self._paint_actors(labels, observation, given, limbs)
        self._update_solids(view, labels, given)
        surfaces, surface_identities = self._paint_surfaces(labels, view, given)
        identities = {**surface_identities, **self._actors.identities, **given.identities}
        for label in _shown(labels):
            if self._label_of.setdefault(name := identities[label].id, label) != label:
                raise InputError(
                    f"Two entities are named {name!r}. affkg gives names like surface-1, hand-1 and "
                    "object-1 to what has none. Choose another in labels.json, the tracks or --seed."
                )
        return Scene(
            view,
            MaskedFrame(view.frame, labels, identities),
            {label: state.solid for label, state in self._solids.items() if not state.lost},
            surfaces,
            depth,
            frozenset(label for label in loaded if identities[label].kind == "hand"),
            frozenset(near_actor),
        )

    def _paint_actors(
        self, labels: Array, observation: Observation, given: MaskedFrame, limbs: Mask | None
    ) -> tuple[Floats, set[int], set[int]]:
        """Replace the body parts in `labels` with those that are found.

        Return `Scene.depth`, the body parts with which something unknown moves, and `Scene.near_actor`.
        """
        turns, loaded = self._observer.turns, set[int]()
        labels[np.isin(labels, _labels(given, *BODY_PARTS))] = 0
        objects = np.rot90(np.isin(labels, _labels(given, "object")), turns).copy()
        actors = find_actors(observation, objects, limbs)
        actor_labels = self._actors.labelled(observation.view, actors)
        if area_px(actors.loose) > 2 * CONFIG.min_object_px:
            loaded = _shown(actor_labels * dilate(actors.loose, CONFIG.fringe_px))
        arms = actors.limbs | (actors.loose & observation.actor_region) | (False if limbs is None else limbs)
        near_actor = _shown(labels * np.rot90(dilate(arms, CONFIG.fringe_px), -turns))
        actor_labels = np.rot90(actor_labels, -turns)
        np.copyto(labels, actor_labels, where=actor_labels > 0)
        return np.rot90(actors.depth, -turns).copy(), loaded, near_actor

    def _update_solids(self, view: View, labels: Array, given: MaskedFrame) -> None:
        present = {label for label, state in self._solids.items() if not state.lost}
        for label in present | (_shown(labels) & set(_labels(given, "object"))):
            if state := updated_solid(self._solids.pop(label, None), view, labels == label):
                self._solids[label] = state

    def _paint_surfaces(
        self, labels: Array, view: View, given: MaskedFrame
    ) -> tuple[dict[int, Surface], dict[int, EntityInfo]]:
        """As `paint_surfaces`, but a surface that the masks have too takes their label."""
        found, identities = paint_surfaces(labels, view, self._observer.room.surfaces)
        for label in set(_labels(given, "surface")) - set(self._surface_labels.values()):
            points = subsample(view.points(given.labels == label), _SURFACE_POINTS)
            for surface in found.values() if len(points) else []:
                is_on = np.mean(np.abs(surface.plane.height(points)) < _ON_SURFACE_M) > _ON_SURFACE_SHARE
                if is_on and surface not in self._surface_labels:
                    self._surface_labels[surface] = label
                    break
        surfaces = {}
        for label, surface in found.items():
            surfaces[self._surface_labels.get(surface, label)] = surface
            labels[labels == label] = self._surface_labels.get(surface, label)
        return surfaces, identities


def _shown(labels: Array) -> set[int]:
    """Return the labels in a label image."""
    return set(np.flatnonzero(np.bincount(labels.ravel())).tolist()) - {0}


def _labels(masked: MaskedFrame, *kinds: str) -> list[int]:
    """Return a frame's labels of some kinds, whether they show or not."""
    return [label for label, identity in masked.identities.items() if identity.kind in kinds]
