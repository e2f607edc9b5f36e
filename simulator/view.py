"""Where the camera stands and how it moves. It looks roughly along y at the world's origin."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from simulator.limbs import pose, rotation
from simulator.things import Array

Framing = Literal["hands", "table", "room"]
"""What the picture takes in: a tabletop, a table with people behind it, or people from head to foot."""

_FRAMINGS = {
    "hands": (0.08, 0.3, (0.5, 0.95), (0.95, 1.3)),
    "table": (0.42, 0.8, (0.3, 0.45), (1.55, 1.75)),
    "room": (0.85, 0.3, (0.2, 0.38), (2.75, 3.1)),
}
"""The height looked at, its widest azimuth, and its elevations and distances in focal lengths."""


@dataclass(frozen=True)
class CameraSetup:
    """A 4:3 camera, on a tripod or in a hand."""

    focal: float
    """In image widths."""
    orbit: Array
    """The azimuth, elevation, roll and distance of the camera about its target."""
    sway: Array
    """(2, 4): the amplitudes of a slow sweep and of a tremor in each of those; zero on a tripod."""
    rhythm: Array
    """(2, 4): their angular frequencies."""
    target: Array

    @classmethod
    def draw(cls, random: Generator, moving: bool, framing: Framing) -> CameraSetup:
        focal = random.uniform(0.75, 0.98)
        height, aside, (low, high), (near, far) = _FRAMINGS[framing]
        orbit = random.uniform((-aside, low, -0.05, near * focal), (aside, high, 0.05, far * focal))
        sway = np.array([(0.22, 0.07, 0.04, 0.06), (0.006, 0.006, 0.006, 0.003)]) * random.choice((-1, 1), 4)
        rhythm = np.array([random.uniform(0.5, 1.1, 4), random.uniform(4, 8, 4)])
        return cls(focal, orbit, sway * moving, rhythm, np.array((0, 0.25 * (framing == "table"), height)))

    def poses(self, times: Array) -> Array:
        """Return the (times, 7) poses of the optical frame."""
        waves = self.sway * np.sin(times[:, None, None] * self.rhythm)
        azimuth, elevation, roll, distance = (self.orbit + waves.sum(axis=1)).T
        turn = Rotation.from_euler("ZXZ", np.column_stack([azimuth, -np.pi / 2 - elevation, roll]))
        position = turn.apply(np.outer(-distance, (0, 0, 1))) + self.target
        # A hand-held camera also pans, so that no point stays still in the image.
        return pose(
            position, turn * Rotation.from_rotvec(waves[:, 0, [1, 2, 3]] * (0.4, 1.5, 0) + waves[:, 1, :3])
        )

    @property
    def eye(self) -> Array:
        """Where the camera is at the start."""
        return np.asarray(self.poses(np.zeros(1))[0, :3])

    def shows(self, points: Array, times: Array | None = None, margin: float = 0) -> NDArray[np.bool_]:
        """Tell which points are in the picture, widened by `margin` metres, at `times` or at the start."""
        poses = self.poses(np.zeros(1) if times is None else times)
        x, y, z = rotation(poses).apply(points - poses[:, :3], inverse=True).T
        return np.asarray(
            (abs(x) < 0.5 * z / self.focal + margin) & (abs(y) < 0.375 * z / self.focal + margin)
        )
