"""Rigid things, at household sizes. Lengths are metres."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from affkg.renderer.motion import WALL, Form
from simulator.looks import Look, any_look

Array = NDArray[np.float64]
Triple = tuple[float, float, float]

UP: Array = np.array((0.0, 0.0, 1.0))


@dataclass(frozen=True)
class Part:
    """A primitive, and its place in the frame of the thing that it belongs to."""

    form: Form
    size: Triple
    look: Look
    offset: Triple = (0, 0, 0)


@dataclass(eq=False)
class Thing:
    """A rigid body whose origin is the centre of its bounding box."""

    name: str
    parts: list[Part]
    half: Triple
    """Half the lengths of the bounding box."""
    hollow: bool = False
    scored: bool = True
    """False for grains, which stand in for a liquid."""
    position: Array = field(default_factory=lambda: np.zeros(3))
    """Where the script expects it, at the point that the script has reached."""
    yaw: float = 0.0
    roll: float = 0.0
    """About its own x: a quarter turn lays it on its side, and half a turn upturns it."""

    @property
    def form(self) -> Form:
        return self.parts[0].form

    @property
    def rise(self) -> float:
        """The height of its centre above what it rests on."""
        return float(abs(np.cos(self.roll)) * self.half[2] + abs(np.sin(self.roll)) * self.half[1])

    @property
    def top(self) -> Array:
        """The middle of its top, or of its opening."""
        return self.position + self.rise * UP

    @property
    def floor(self) -> Array:
        """The middle of a container's inner bottom."""
        return self.position + (WALL - self.rise) * UP

    @property
    def radius(self) -> float:
        """Of the circle that holds its footprint."""
        if self.form == Form.BOX:
            return float(np.hypot(*self.half[:2]))
        return float(np.hypot(self.half[0], self.half[2] * np.sin(self.roll)))

    @property
    def rolls(self) -> bool:
        return self.form == Form.SPHERE or (self.form == Form.CYLINDER and self.roll != 0)

    @property
    def size(self) -> Triple:
        """Its length, width and height, as it first stands."""
        x, y, z = self.half
        across = abs(np.cos(self.roll)) * y + abs(np.sin(self.roll)) * z
        return 2 * max(x, across), 2 * min(x, across), 2 * self.rise

    @property
    def opening(self) -> tuple[float, float]:
        """The length and width of a container's opening, between its walls."""
        return 2 * (max(self.half[:2]) - WALL), 2 * (min(self.half[:2]) - WALL)

    def encloses(self, points: Array) -> NDArray[np.bool_]:
        """Tell which (n, 3) points, given in a container's own frame, lie in its cavity."""
        if self.form == Form.BOX:
            return np.asarray((np.abs(points) < self.half).all(axis=1))
        bottom, top, half = self.parts[0].size
        radius = np.interp(points[:, 2], (-half, half), (bottom, top))
        return np.asarray((np.abs(points[:, 2]) < half) & (np.hypot(points[:, 0], points[:, 1]) < radius))


def solid(name: str, form: Form, size: Triple, look: Look) -> Thing:
    """Return a thing that is one primitive."""
    across = size[:2] if form == Form.BOX else (max(size[:2]),) * 2
    return Thing(name, [Part(form, size, look)], (across[0], across[1], size[2]), hollow=form == Form.CUP)


def box(name: str, random: Generator, low: Triple, high: Triple) -> Thing:
    x, y, z = random.uniform(low, high)
    return solid(name, Form.BOX, (x, y, z), any_look(random))


def turned(
    name: str, form: Form, random: Generator, low: tuple[float, float], high: tuple[float, float]
) -> Thing:
    radius, half = random.uniform(low, high)
    return solid(name, form, (radius, radius, half), any_look(random))


def block(random: Generator) -> Thing:
    return box("block", random, (0.025, 0.022, 0.025), (0.045, 0.035, 0.04))


def carton(random: Generator) -> Thing:
    return box("carton", random, (0.03, 0.022, 0.05), (0.055, 0.035, 0.09))


def die(random: Generator) -> Thing:
    """Return a block small enough to hide under a beaker."""
    return box("die", random, (0.019, 0.019, 0.02), (0.024, 0.024, 0.028))


def crate(random: Generator) -> Thing:
    """Return a closed box, wide enough to stand things on."""
    return box("crate", random, (0.06, 0.05, 0.02), (0.11, 0.08, 0.055))


def tin(random: Generator) -> Thing:
    return turned("tin", Form.CYLINDER, random, (0.026, 0.026), (0.038, 0.04))


def can(random: Generator) -> Thing:
    return turned("can", Form.CYLINDER, random, (0.027, 0.05), (0.038, 0.085))


def mug(random: Generator) -> Thing:
    return turned("mug", Form.CUP, random, (0.038, 0.047), (0.046, 0.06))


def beaker(random: Generator) -> Thing:
    return turned("beaker", Form.CUP, random, (0.043, 0.04), (0.048, 0.055))


def pot(random: Generator) -> Thing:
    return turned("pot", Form.CUP, random, (0.1, 0.04), (0.12, 0.06))


def ball(random: Generator, low: float = 0.03, high: float = 0.04) -> Thing:
    radius = random.uniform(low, high)
    return solid("ball", Form.SPHERE, (radius, radius, radius), any_look(random))


def grain(random: Generator, look: Look) -> Thing:
    """Return one of the beads that stand in for a liquid."""
    radius = random.uniform(0.009, 0.011)
    return replace(solid("grain", Form.SPHERE, (radius, radius, radius), look), scored=False)


def bowl(random: Generator) -> Thing:
    top, taper, half = random.uniform((0.105, 0.55, 0.035), (0.13, 0.75, 0.05))
    return solid("bowl", Form.CUP, (top * taper, top, half), any_look(random))


def bin_(random: Generator) -> Thing:
    """Return an open box."""
    x, y, z = random.uniform((0.08, 0.095, 0.04), (0.11, 0.125, 0.06))
    look, wall = any_look(random), WALL / 2
    parts = [Part(Form.BOX, (x, y, wall), look, (0, 0, wall - z))]
    for sign in (-1, 1):
        parts.append(Part(Form.BOX, (wall, y, z - wall), look, (sign * (x - wall), 0, wall)))
        parts.append(Part(Form.BOX, (x - WALL, wall, z - wall), look, (0, sign * (y - wall), wall)))
    return Thing("bin", parts, (x, y, z), hollow=True)


SMALL = (block, tin, ball)
GRASPABLE = (block, carton, tin, can, ball)
FLAT = (block, carton, tin, can)
CONTAINERS = (bowl, pot, bin_)
CLUTTER = (block, carton, crate, tin, can, mug, ball)
