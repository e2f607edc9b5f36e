"""A motion: shapes and their poses in each frame, which is all that it takes to draw a scene."""

from dataclasses import dataclass, fields
from enum import IntEnum
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from affkg.files import atomic_write
from affkg.ingest.frames import Camera


class Form(IntEnum):
    """A primitive, centred on its origin. Those that have an axis have it along z."""

    BOX = 0
    """Size: the three half lengths."""
    SPHERE = 1
    """Size: the radius three times."""
    CAPSULE = 2
    """Size: the radius twice, and half the distance between the centres of its ends."""
    CYLINDER = 3
    """Size: the radius twice, and half the height."""
    CUP = 4
    """Hollow and open at the top. Size: the bottom and top radii, and half the height."""


class Pattern(IntEnum):
    """How a shape's two colours mix."""

    PLAIN = 0
    STRIPES = 1
    CHECKS = 2
    GRAIN = 3
    BLOTCHES = 4
    PRINT = 5


WALL = 0.005
"""The thickness of a cup's side and bottom, in metres."""

STORED = Path(__file__).parent / "motions"
"""The folder of the demo's motions, which `python -m simulator.demo_motions` writes."""

SHAPE = np.dtype(
    [
        ("form", np.int32),
        ("size", np.float32, 3),
        ("pattern", np.int32),
        ("period", np.float32),
        ("colors", np.float32, (2, 3)),
        ("label", np.int32),
        ("has_depth", np.bool_),
    ],
    align=True,
)
"""Lengths are metres and colours are RGB from 0 to 1. The shapes of one entity share a label."""


@dataclass(frozen=True)
class Motion:
    """A scene in a world whose z points up. A pose is a position and an x, y, z, w quaternion."""

    shapes: NDArray[np.void]
    """(shapes,) of `SHAPE`."""
    poses: NDArray[np.float32]
    """(frames, shapes, 7)."""
    viewpoints: NDArray[np.float32]
    """(frames, 7): the pose of the camera's optical frame."""
    light: NDArray[np.float32]
    """(3,): the unit vector towards the lamp."""
    focal: float
    """The focal length in image widths."""
    fps: float
    seed: int
    """Of the sensor's noise."""

    def __len__(self) -> int:
        return len(self.poses)

    def camera(self, width: int, height: int) -> Camera:
        """Return the camera at an image size. Wider images than 4:3 see more to the sides."""
        focal = self.focal * min(width, height * 4 / 3)
        return Camera(width, height, focal, focal, (width - 1) / 2, (height - 1) / 2)

    @classmethod
    def load(cls, path: Path) -> Motion:
        """Read a motion that `save` wrote."""
        with np.load(path) as stored:
            return cls(**{name: array if array.ndim else array.item() for name, array in stored.items()})

    def save(self, path: Path) -> None:
        """Write an `.npz` file."""
        with atomic_write(path) as draft:
            np.savez_compressed(draft, **{field.name: getattr(self, field.name) for field in fields(self)})
