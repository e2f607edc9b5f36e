"""From the masks of objects, wherever they come from, to scenes with surfaces, actors and solids."""

from collections import deque
from collections.abc import Iterable, Iterator

import numpy as np

from affkg.calculi import BODY_PARTS
from affkg.errors import InputError
from affkg.ingest.config import CONFIG
from affkg.ingest.frames import Frame
from affkg.ingest.geometry.arrays import Array, Mask, thinned
from affkg.ingest.geometry.regions import area_px, grown
from affkg.ingest.geometry.surfaces import Surface
from affkg.ingest.geometry.view import View
from affkg.ingest.networks import Networks
from affkg.ingest.perception.association import ActorAssociation
from affkg.ingest.perception.hands import find_actors
from affkg.ingest.perception.masks import MaskedFrame
from affkg.ingest.perception.observations import Observation, Observer
from affkg.ingest.perception.solids import Placement, placed
from affkg.ingest.recordings import Playback
from affkg.ingest.sampling import working_camera
from affkg.ingest.scene import Scene, paint_surfaces


def lift(recording: Playback, masked: Iterable[MaskedFrame], networks: Networks) -> Iterator[Scene]:
    """Yield a scene for each masked frame. Those have the working size."""
    observer, waiting = (
        Observer(working_camera(recording.camera), networks, recording.up),
        deque[MaskedFrame](),
    )
    lifter = Lifter(observer)

    def frames() -> Iterator[Frame]:
        for one in masked:
            waiting.append(one)
            yield one.frame

    for window in observer.windows(frames()):
        given = [waiting.popleft() for _ in window]
        lifter.has_hands |= any(_labels(one, "hand") for one in given)
        for (view, seen), one in zip(window, given, strict=True):
            yield lifter.scene(view, seen, one)


class Lifter:
    """Takes masked frames in order. It adds the surfaces, and the actors until the masks have a hand."""

    def __init__(self, observer: Observer) -> None:
        self.has_hands = False
        self._observer, self._actors = observer, ActorAssociation()
        self._placements: dict[int, Placement] = {}
        self._named: dict[Surface, int] = {}
        self._label_of: dict[str, int] = {}

    def scene(self, view: View, seen: Observation, given: MaskedFrame, limbs: Mask | None = None) -> Scene:
        """Return a frame's scene. `limbs` are tracked pieces of arms, upright as `seen` is.

        Raises:
            InputError: Two entities have one id.
        """
        labels, depth, laden, turns = given.labels.copy(), view.depth, set(), self._observer.turns
        attended: set[int] = set()
        self.has_hands |= bool(_labels(given, "hand"))
        if not self.has_hands:
            labels[np.isin(labels, _labels(given, *BODY_PARTS))] = 0
            actors = find_actors(
                seen, np.rot90(np.isin(labels, _labels(given, "object")), turns).copy(), limbs
            )
            own = self._actors.labelled(seen.view, actors)
            if area_px(actors.loose) > 2 * CONFIG.min_object_px:
                laden = _shown(own * grown(actors.loose, CONFIG.fringe_px))
            arms = actors.limbs | (actors.loose & seen.reaching) | (False if limbs is None else limbs)
            attended = _shown(labels * np.rot90(grown(arms, CONFIG.fringe_px), -turns))
            own, depth = (np.rot90(image, -turns).copy() for image in (own, actors.depth))
            labels = np.where(own > 0, own, labels)
        self._place(view, labels, given)
        found, names = paint_surfaces(labels, view, self._observer.room.surfaces)
        self._name_surfaces(view, given)
        surfaces = {}
        for label, surface in found.items():
            surfaces[self._named.get(surface, label)] = surface
            labels[labels == label] = self._named.get(surface, label)
        identities = {**names, **self._actors.identities, **given.identities}
        for label in _shown(labels):
            if self._label_of.setdefault(name := identities[label].id, label) != label:
                raise InputError(
                    f"Two entities are named {name!r}. affkg gives names like surface-1, hand-1 and "
                    "object-1 to what has none. Choose another in labels.json, the tracks or --seed."
                )
        solids = {
            label: placement.solid for label, placement in self._placements.items() if not placement.lost
        }
        hands = frozenset(label for label in laden if identities[label].kind == "hand")
        return Scene(
            view,
            MaskedFrame(view.frame, labels, identities),
            solids,
            surfaces,
            depth,
            hands,
            frozenset(attended),
        )

    def _place(self, view: View, labels: Array, given: MaskedFrame) -> None:
        present = {label for label, placement in self._placements.items() if not placement.lost}
        for label in present | (_shown(labels) & set(_labels(given, "object"))):
            before = self._placements.pop(label, None)
            if placement := placed(before, view, labels == label):
                self._placements[label] = placement

    def _name_surfaces(self, view: View, given: MaskedFrame) -> None:
        """Give a surface that depth found the label that the masks have for it."""
        for label in set(_labels(given, "surface")) - set(self._named.values()):
            points = thinned(view.points(given.labels == label), 300)
            for surface in self._observer.room.surfaces if len(points) else []:
                if surface not in self._named and np.mean(np.abs(surface.plane.height(points)) < 0.02) > 0.4:
                    self._named[surface] = label
                    break


def _shown(labels: Array) -> set[int]:
    return set(np.flatnonzero(np.bincount(labels.ravel())).tolist()) - {0}


def _labels(masked: MaskedFrame, *kinds: str) -> list[int]:
    return [label for label, identity in masked.identities.items() if identity.kind in kinds]
