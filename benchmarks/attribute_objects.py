"""Objects of known shape and material, for benchmarks and tests: simulated ones, and real tabletops."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from affkg.activity import Entity
from affkg.ingest.attributes.still import read_still
from affkg.ingest.geometry.arrays import Array
from affkg.renderer.motion import SHAPE, Form, Motion
from affkg.renderer.sensor import film
from simulator import things
from simulator.looks import any_look, furniture
from simulator.view import CameraSetup


def _card(random: Generator) -> things.Thing:
    x, y = random.uniform(0.05, 0.09, 2)
    return things.solid("card", Form.BOX, (x, y, random.uniform(0.003, 0.006)), any_look(random))


_MAKERS = {
    "square": (_card,),
    "boxy": (things.block, things.carton, things.crate, things.bin_),
    "cylindrical": (things.tin, things.can, things.mug, things.pot),
    "round": (things.ball,),
}
_PLACES = [(-0.27, 0.2), (0.0, 0.23), (0.27, 0.2), (-0.14, -0.08), (0.14, -0.08)]
_REAL = {
    ("muesli", "paper", "boxy"): "3/2 12/2 15/3 17/3 18/2 19/3 20/3 21/4 22/3 23/4 24/2",
    ("cereal", "paper", "boxy"): "0/3 3/3 6/3 9/3 12/3 15/4 21/3 22/4 23/3 24/3",
    ("red box", "paper", "boxy"): "0/2 27/2",
    ("tea", "paper", "boxy"): "6/2 9/2 15/2",
    ("yellow box", "paper", "boxy"): "17/2 18/3 19/2 20/2 21/2 22/2 23/2 24/4 27/3",
    ("grey box", "paper", "boxy"): "30/2",
    ("crisps", "paper", "cylindrical"): "30/3 43/2 44/3",
    ("biscuits", "metal", "cylindrical"): "33/2 35/3 37/2 39/2 41/2 42/2 43/3 44/2",
    ("flowered tin", "metal", "cylindrical"): "42/3",
    ("dark tin", "metal", "cylindrical"): "43/4",
    ("pot", "", "cylindrical"): "33/3 35/2 37/4 39/5 41/3",
    ("bowl", "ceramic", ""): "33/4 35/4 37/3",
    ("printed mug", "ceramic", "cylindrical"): "33/5 39/4 44/4",
    ("plain mug", "ceramic", "cylindrical"): "33/6 39/3",
}
"""Model-labelled: each physical object's views, as frame/label. A class with one object is left blank."""


@dataclass(frozen=True)
class Known:
    """One view of an object, measured, with what is true of it."""

    entity: Entity
    name: str
    """Of the physical object."""
    shape: str
    material: str = ""
    thing: things.Thing | None = None


@dataclass(frozen=True)
class Tabletop:
    """A simulated picture of five things. Thing n has the label n + 1."""

    color: Array
    depth: Array
    labels: Array
    intrinsics: str
    things: list[tuple[str, things.Thing]]
    """Each with its shape."""


def tabletop(seed: int) -> Tabletop:
    """Lay one thing of each shape and one more on a table, and film them with the simulated sensor."""
    random = np.random.default_rng(seed)
    shapes = random.permutation([*_MAKERS, random.choice(["boxy", "cylindrical"])]).tolist()
    laid = [(shape, _MAKERS[shape][random.integers(len(_MAKERS[shape]))](random)) for shape in shapes]
    rows = [(things.Part(Form.BOX, (0.9, 0.9, 0.02), furniture(random, 0.1)), 0, [0, 0, -0.02, 0, 0, 0, 1])]
    for label, ((_, thing), place) in enumerate(zip(laid, _PLACES, strict=True), 1):
        turn = Rotation.from_euler("z", random.uniform(0, np.pi))
        for part in thing.parts:
            position = turn.apply(part.offset) + np.array([*place, thing.half[2]])
            rows.append((part, label, [*position, *turn.as_quat()]))
    view = CameraSetup.draw(random, False, "hands")
    drawn = [(p.form, p.size, p.look.pattern, p.look.period, p.look.colors, n, True) for p, n, _ in rows]
    motion = Motion(
        np.array(drawn, SHAPE),
        np.array([[pose for _, _, pose in rows]], np.float32),
        view.poses(np.zeros(1)).astype(np.float32),
        np.array([0.3, -0.45, 0.84], np.float32),
        view.focal,
        10,
        seed,
    )
    camera = motion.camera(640, 480)
    (shot,) = film(motion, camera)
    intrinsics = f"{camera.fx},{camera.fy},{camera.cx},{camera.cy}"
    return Tabletop(shot.color, shot.depth, shot.exact.paint(motion.shapes["label"]), intrinsics, laid)


def simulated(seeds: range) -> Iterator[Known]:
    """Yield the things of simulated tabletops, measured within their true masks."""
    for seed in seeds:
        table = tabletop(seed)
        for entity in read_still(
            table.color, table.depth, intrinsics=table.intrinsics, labels=table.labels
        ).objects:
            shape, thing = table.things[int(entity.id.removeprefix("object-")) - 1]
            yield Known(entity, f"{seed}/{entity.id}", shape, thing=thing)


def real_frames(folder: Path) -> Iterator[tuple[Path, Path, Array]]:
    """Yield the colour file, the depth file and the objects' labels of each frame of the real tabletops."""
    for file in sorted((folder / "rgb").iterdir()):
        labels = np.asarray(cv2.imread(str(folder / "label" / file.name), cv2.IMREAD_UNCHANGED)) // 10
        yield file, folder / "depth" / file.name, labels


def real(folder: Path) -> Iterator[Known]:
    """Yield the objects of the Object Segmentation Database's frames, measured within its masks."""
    truths = {view: truth for truth, views in _REAL.items() for view in views.split()}
    for color, depth, labels in real_frames(folder):
        for entity in read_still(color, depth, labels=labels).objects:
            name, material, shape = truths[
                f"{color.stem.removeprefix('learn')}/{entity.id.rpartition('-')[2]}"
            ]
            yield Known(entity, name, shape, material)
