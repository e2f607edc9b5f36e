"""Scenes from masks that come from elsewhere: the user's detector, or the paper's."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from affkg.calculi import BODY_PARTS
from affkg.errors import InputError
from affkg.ingest.frames import Camera, Frame
from affkg.ingest.geometry.arrays import Array, Floats, distances, thinned
from affkg.ingest.geometry.regions import grown
from affkg.ingest.geometry.room import Room
from affkg.ingest.geometry.shapes import hollowness, object_depth
from affkg.ingest.geometry.surfaces import Surface
from affkg.ingest.geometry.view import View
from affkg.ingest.perception.actors import entrance, find_actors
from affkg.ingest.perception.cast import Cast
from affkg.ingest.perception.colours import Complexion
from affkg.ingest.perception.foreground import Backdrop
from affkg.ingest.perception.masks import MaskedFrame
from affkg.ingest.scene import Scene, Solid, paint_surfaces


@dataclass
class _Sighting:
    solid: Solid
    pixels: int
    rests: bool = False


def lift(masked: Iterable[MaskedFrame], camera: Camera) -> Iterator[Scene]:
    """Yield a scene for each masked frame. Surfaces are added, and hands until the masks have one.

    Raises:
        InputError: Two entities have one id.
    """
    room, cast, waiting = Room(camera), Cast(), deque[MaskedFrame]()
    backdrop, has_hands = Backdrop(room.surfaces), False
    known: dict[int, _Sighting] = {}
    named: dict[Surface, int] = {}
    label_of: dict[str, int] = {}
    anybody = Complexion(np.empty((0, 3), np.uint8))

    def frames() -> Iterator[Frame]:
        for one in masked:
            waiting.append(one)
            yield one.frame

    for views in room.windows(frames()):
        window = [waiting.popleft() for _ in views]
        has_hands = has_hands or any(_labels(given, "hand") for given in window)
        shots, rim = ([] if has_hands else backdrop.shots(views)[0]), entrance(views)
        for place, (view, given) in enumerate(zip(views, window, strict=True)):
            labels, depth = given.labels.copy(), view.depth
            _remember(known, view, given)
            if shots:
                labels[np.isin(labels, _labels(given, *BODY_PARTS))] = 0
                shots[place].owner = labels * np.isin(labels, _labels(given, "object"))
                carried = {label for label, sighting in known.items() if not sighting.rests}
                actors, depth = find_actors(shots[place], rim, carried, anybody)
                cast.paint(labels, view, actors, depth)
            found, names = paint_surfaces(labels, view, room.surfaces)
            _name_surfaces(named, room.surfaces, view, given)
            surfaces = {}
            for label, surface in found.items():
                surfaces[named.get(surface, label)] = surface
                labels[labels == label] = named.get(surface, label)
            identities = {**names, **cast.identities, **given.identities}
            for label in _shown(labels):
                if label_of.setdefault(name := identities[label].id, label) != label:
                    raise InputError(
                        f"Two entities are named {name!r}. affkg gives names like surface-1, hand-1 and "
                        "object-1 to what has none. Choose another in labels.json or in the tracks."
                    )
            solids = {label: sighting.solid for label, sighting in known.items()}
            yield Scene(view, MaskedFrame(view.frame, labels, identities), solids, surfaces, depth)
        window.clear()


def _shown(labels: Array) -> set[int]:
    return set(np.flatnonzero(np.bincount(labels.ravel())).tolist()) - {0}


def _labels(masked: MaskedFrame, *kinds: str) -> list[int]:
    return [label for label, identity in masked.identities.items() if identity.kind in kinds]


def _name_surfaces(
    named: dict[Surface, int], surfaces: list[Surface], view: View, given: MaskedFrame
) -> None:
    """Give a surface that depth found the label that the masks have for it."""
    for label in set(_labels(given, "surface")) - set(named.values()):
        points = thinned(view.points(given.labels == label), 300)
        for surface in surfaces if len(points) else []:
            if surface not in named and np.mean(np.abs(surface.plane.height(points)) < 0.02) > 0.4:
                named[surface] = label
                break


def _remember(known: dict[int, _Sighting], view: View, given: MaskedFrame) -> None:
    """Keep each object's shape for as long as what shows of it is a part of that shape."""
    shown = _shown(given.labels)
    for label in {*known, *_labels(given, "object")}:
        if label not in shown and label not in known:
            continue
        mask, before = given.labels == label, known.get(label)
        if not (grown(mask, -1) & (view.depth > 0)).any():
            if before and not (before.rests and _is_hidden(view, before.solid.points)):
                del known[label]
            continue
        depth, measured = object_depth(view, mask, np.zeros_like(view.depth))
        points = view.points(measured if measured.any() else mask, depth)
        if before and len(points) < 1.3 * before.pixels:
            distance = float(np.median(depth[mask]))
            slack = (
                0.5 * view.tolerance(distance)
                + np.sqrt(max(before.pixels / 900, 1)) * distance / view.camera.fx
            )
            if np.mean(distances(thinned(points, 100), before.solid.points) < slack) > 0.9:
                before.rests = True
                continue
        hollow = hollowness(points, view.pose[:3, 3])
        if before and len(points) < 1.3 * before.pixels:
            hollow = max(hollow, before.solid.hollowness) if before.rests else before.solid.hollowness
        known[label] = _Sighting(Solid(thinned(points, 900), hollow, bool(measured.any())), len(points))


def _is_hidden(view: View, points: Floats) -> bool:
    """Say whether a place is out of sight, as opposed to seen empty."""
    inside, pixels = view.pixels(points)
    return bool(np.mean(inside & (view.depth[pixels] > view.project(points)[:, 2] + 0.02)) < 0.2)
