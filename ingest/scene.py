"""What the relations are decided on: one frame's entities as solids in the world."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

from affkg.activity import Activity
from affkg.ingest.geometry.arrays import Array, Floats
from affkg.ingest.geometry.surfaces import Surface
from affkg.ingest.geometry.view import View
from affkg.ingest.masks import EntityInfo, MaskedFrame

_FIRST_SURFACE_LABEL = 50000
"""Above the labels of objects, and below those of body parts."""


@dataclass(frozen=True, eq=False)
class Solid:
    """An object's shape at one place. It is the same `Solid` for as long as the object does not move."""

    points: Floats
    """(n, 3) in metres in the world, with the parts that are hidden now if they were seen before."""
    hollowness: float
    """Of the view that its shape comes from: see `geometry.shapes.hollowness`."""
    measured: bool = True
    """False where the sensor gives no depth, so that its distance is a guess."""
    turn: Floats | None = None
    """The 3x3 rotation from the view that its shape comes from, where that is fitted."""
    model: Floats | None = None
    """`points` before they were turned and moved: the same array for as long as the shape is the same."""
    visibility: float = 1.0
    """The share of it that showed when it was placed here."""


@dataclass(frozen=True)
class Scene:
    """One analysed frame."""

    view: View
    masked: MaskedFrame
    solids: Mapping[int, Solid]
    """By label, each object whose place is known, seen or not."""
    surfaces: Mapping[int, Surface]
    """By label."""
    depth: Floats
    """(height, width) metres: the view's depth, with what could be filled in for body parts."""
    loaded_hands: frozenset[int] = frozenset()
    """The labels of the hands with which something moves that is no entity."""
    near_actor: frozenset[int] = frozenset()
    """The labels of the objects that a person or a robot meets in the picture, with any part of itself."""


class SceneConsumer(Protocol):
    """Sees every scene in order, and then adds what it found to the activity."""

    def add(self, scene: Scene) -> None: ...

    def finish(self, activity: Activity) -> Activity: ...


def paint_surfaces(
    labels: Array, view: View, surfaces: list[Surface]
) -> tuple[dict[int, Surface], dict[int, EntityInfo]]:
    """Label the pixels of the surfaces that have no label yet. Return the surfaces and their identities."""
    labelled, cloud = dict(enumerate(surfaces, _FIRST_SURFACE_LABEL)), view.cloud()
    for label, surface in labelled.items():
        labels[surface.shown(view, cloud) & (labels == 0)] = label
    return labelled, {label: EntityInfo(f"surface-{n}", "surface") for n, label in enumerate(labelled, 1)}
