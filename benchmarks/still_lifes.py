"""Simulated single pictures of known things, and the real tabletops, measured as `affkg predict` does."""

import colorsys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator
from pydantic import TypeAdapter
from scipy.ndimage import find_objects

from affkg.activity import Entity
from affkg.ingest.attributes.still import read_still
from affkg.iou import iou, matches
from affkg.renderer.motion import Form
from affkg.renderer.sensor import Shot, film
from benchmarks.attribute_objects import real_frames
from simulator import more_things, physics, things
from simulator.stage import Maker, MisfireError, Stage, Variant
from simulator.take import Take
from simulator.things import Thing

_A_PICTURE = 5
_GRASP_M, _PERCH_M = 0.11, 0.035


def _rolled(maker: Maker, angle: float) -> Maker:
    return lambda random: replace(maker(random), roll=angle)


SHAPES: dict[str, tuple[Maker, ...]] = {
    "cube": (things.block, things.die),
    "carton": (things.carton, more_things.phone),
    "crate": (things.crate, more_things.parcel),
    "tin": (things.tin, _rolled(things.tin, np.pi / 2)),
    "can": (things.can, _rolled(things.can, np.pi / 2)),
    "cup": (things.mug, more_things.tumbler, more_things.jug, _rolled(things.beaker, np.pi)),
    "pot": (things.pot, more_things.tub),
    "bowl": (things.bowl,),
    "bin": (things.bin_,),
    "ball": (things.ball,),
    "football": (more_things.football,),
}
"""Families of like shapes, which are left out of training whole."""

TABLETOPS = {
    "cereal box": "0:3 3:3 6:3 9:3 12:3 15:4 21:3 22:4 23:3 24:3",
    "muesli box": "3:2 12:2 15:3 17:3 18:2 19:3 20:3 21:4 22:3 23:4 24:2",
    "yellow box": "17:2 18:3 19:2 20:2 21:2 22:2 23:2",
    "green box": "6:2 9:2 15:2",
    "red box": "0:2 27:2",
    "grey box": "30:2",
    "hidden box": "24:4 27:3",
    "tube": "30:3 43:2 44:3",
    "biscuit tin": "33:2 35:3 37:2 39:2 41:2 42:2 43:3 44:2",
    "spotted tin": "42:3",
    "dark tin": "43:4",
    "pot": "37:4",
    "pot, upturned": "33:3 35:2 39:5 41:3",
    "bowl": "33:4 35:4",
    "bowl, upturned": "37:3",
    "printed mug": "33:5 39:4 44:4",
    "plain mug": "33:6 39:3",
}
"""Model-labelled: the frames and mask numbers of each thing in the Object Segmentation Database's sample."""


@dataclass(frozen=True)
class Sighting:
    """One thing in one picture."""

    thing: str
    shape: str
    picture: str
    affords: dict[str, bool]
    entity: Entity | None
    """None if it was not found."""


def cached(file: Path | None, make: Callable[[], Iterator[Sighting]]) -> list[Sighting]:
    """Return the sightings in `file`, making and writing them if it is not there."""
    if file and file.exists():
        return TypeAdapter(list[Sighting]).validate_json(file.read_bytes())
    sightings = list(make())
    if file:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(TypeAdapter(list[Sighting]).dump_json(sightings))
    return sightings


def affords(thing: Thing) -> dict[str, bool]:
    """Return what a thing's geometry allows as it lies."""
    lying, narrowest = abs(np.sin(thing.roll)) > 0.5, 2 * min(thing.half[:2])
    rolls, is_open = bool(thing.form == Form.SPHERE or lying), thing.hollow and not thing.roll
    return {
        "can-contain": is_open,
        "can-support": not (rolls or is_open) and bool(narrowest >= _PERCH_M),
        "holdable": bool(narrowest <= _GRASP_M),
        "rollable": rolls,
    }


def simulated(seed: int, each: int = 10, views: int = 2) -> Iterator[Sighting]:
    """Yield `each` things of every shape, and look-alikes of some, in `views` rooms each."""
    random = np.random.default_rng(seed)
    stock = {
        (f"{shape}-{n}", shape): makers[n % len(makers)](random)
        for shape, makers in SHAPES.items()
        for n in range(each)
    }
    for (name, shape), thing in list(stock.items()):
        if name.endswith("-0"):
            stock[f"{name} repainted", shape] = _repainted(thing, random)
            stock[f"{name} smaller", shape] = _scaled(thing, 0.75)
    for view in range(views):
        waiting = [list(stock)[place] for place in random.permutation(len(stock))]
        while waiting:
            stage, placed = Stage(random, Variant()), []
            for key in waiting[:_A_PICTURE]:
                try:
                    base = stage.spot(stock[key].radius, reach=(0.42, 0.3))
                except MisfireError:
                    continue
                stage.add(replace(stock[key]), base, random.uniform(0, 2 * np.pi))
                placed.append(key)
            picture, waiting = f"{view}-{len(waiting)}", [key for key in waiting if key not in placed]
            for key, entity in zip(placed, _photographed(stage) if placed else (), strict=True):
                yield Sighting(*key, picture, affords(stock[key]), entity)


def tabletops(folder: Path, depth: bool = True) -> Iterator[Sighting]:
    """Yield the things of the real tabletops. Without depth, their boxes are given."""
    names = {place: name for name, places in TABLETOPS.items() for place in places.split()}
    for image, depth_file, labels in real_frames(folder):
        boxes = label_boxes(labels)
        still = read_still(image, depth_file) if depth else read_still(image, boxes=[*boxes.values()])
        for number, entity in zip(boxes, matched(list(boxes.values()), still.objects), strict=True):
            name = names[f"{image.stem.removeprefix('learn')}:{number}"]
            is_open = name.endswith(("pot", "bowl", "mug"))
            yield Sighting(name.partition(",")[0], name, image.stem, {"can-contain": is_open}, entity)


def matched(boxes: Sequence[Sequence[float]], entities: list[Entity]) -> list[Entity | None]:
    """Return the entity that was found in each box, without its picture."""
    pairs = matches(iou([entity.track[0][1:] for entity in entities], boxes), 0.5) if entities else {}
    return [
        entities[pairs[n]].model_copy(update={"picture": None}) if n in pairs else None
        for n in range(len(boxes))
    ]


def label_boxes(labels: Any) -> dict[int, tuple[int, ...]]:
    """Return the box x0, y0, x1, y1 of each number in a label image."""
    windows = {number: window for number, window in enumerate(find_objects(labels), start=1) if window}
    return {number: (x.start, y.start, x.stop, y.stop) for number, (y, x) in windows.items()}


def photograph(stage: Stage) -> tuple[Shot, str, list[tuple[int, ...]]]:
    """Return a picture of a stage as it starts, the camera's intrinsics, and each thing's box."""
    nothing = np.zeros((1, 0, 0), bool)
    take = Take(
        "still life", 0, stage, physics.Trace(np.array([stage.starts]), [], nothing, nothing), {}, [], []
    )
    motion = take.motion(1)
    camera = motion.camera(640, 480)
    (shot,) = film(motion, camera)
    boxes = label_boxes(shot.exact.paint(motion.shapes["label"].astype(np.uint8)))
    intrinsics = f"{camera.fx},{camera.fy},{camera.cx},{camera.cy}"
    return shot, intrinsics, [boxes.get(take.labels[thing.name], (0, 0, 1, 1)) for thing in stage.things]


def _photographed(stage: Stage) -> list[Entity | None]:
    shot, intrinsics, boxes = photograph(stage)
    return matched(boxes, read_still(shot.color, shot.depth, intrinsics=intrinsics).objects)


def _repainted(thing: Thing, random: Generator) -> Thing:
    """Return the same model of thing, with the same pattern, in another hue."""
    look, turn = thing.parts[0].look, random.uniform(0.25, 0.75)
    tones = [colorsys.rgb_to_hsv(*color) for color in look.colors]
    first, second = (colorsys.hsv_to_rgb((hue + turn) % 1, *rest) for hue, *rest in tones)
    return replace(
        thing, parts=[replace(part, look=replace(look, colors=(first, second))) for part in thing.parts]
    )


def _scaled(thing: Thing, factor: float) -> Thing:
    def times(lengths: things.Triple) -> things.Triple:
        return factor * lengths[0], factor * lengths[1], factor * lengths[2]

    parts = [replace(part, size=times(part.size), offset=times(part.offset)) for part in thing.parts]
    return replace(thing, parts=parts, half=times(thing.half))
