"""The set that a script fills: a room, a table whose top is at z = 0, things, arms and people."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from affkg.renderer.motion import Form
from simulator import looks, more_things, things
from simulator.arm import Arm, heading
from simulator.limbs import Build, pose
from simulator.person import Person
from simulator.things import UP, Array, Part, Thing
from simulator.view import CameraSetup, Framing

SURFACE, HAND, HEAD, BODY = "surface", "hand", "head", "body"
Fact = tuple[str, str, str]
"""A relation, its subject and its object."""
Maker = Callable[[Generator], Thing]


class MisfireError(Exception):
    """A draw of a scene does not do what its script intends."""


@dataclass(frozen=True)
class Variant:
    """Conditions that any script can be played in."""

    floor: bool = False
    """No table: everything lies on the floor."""
    moving_camera: bool = False
    robot: bool | None = None
    """A gripper or a hand; by default the seed decides."""


class Stage:
    """Everything in one scene, and what the script intends to happen."""

    def __init__(self, random: Generator, variant: Variant, framing: Framing = "hands") -> None:
        self.random, self.variant, self._framing = random, variant, framing
        self.view = CameraSetup.draw(random, variant.moving_camera, framing)
        lamp = random.uniform((-0.7, -0.8, 0.8), (0.7, 0.3, 1.2))
        self.light = lamp / np.linalg.norm(lamp)
        self.furniture = _furnish(
            random, framing == "room" or (variant.floor and framing == "hands"), framing
        )
        """The first part is the surface that things lie on."""
        self.things: list[Thing] = []
        self.starts: list[Array] = []
        """The first pose of each thing."""
        self.arms: list[Arm] = []
        self.intended: dict[Fact, str] = {}
        self.seconds: float | None = None
        """The scene's length, if it should not end soon after the arms do."""
        self._taken: list[tuple[Array, float]] = []

    def arm(self, azimuth: float | None = None) -> Arm:
        """Add an arm that waits out of the picture, by default on any side but the camera's."""
        random = self.random
        side = heading(random.uniform(-0.45, np.pi + 0.45) if azimuth is None else azimuth)
        way = 0.2 * UP + np.outer(np.arange(0.3, 2, 0.03), side + 0.15 * UP)
        hidden = ~self.view.shows(way, margin=0.35 if self.variant.moving_camera else 0.18)
        if not hidden.any():
            raise MisfireError("an arm has nowhere to wait unseen")
        robot = random.random() < 0.3 if self.variant.robot is None else self.variant.robot
        self.arms.append(Arm(random, Build.draw(random, robot), side, way[hidden.argmax()]))
        self.arms[-1].wait(random.uniform(0.2, 0.6))
        return self.arms[-1]

    def person(self, spot: Array, yaw: float) -> Person:
        """Add a whole person, who stands on a spot of the floor."""
        self.arms.append(person := Person(self.random, spot, yaw))
        person.wait(self.random.uniform(0.1, 0.4))
        return person

    @property
    def floor(self) -> float:
        """The height of the floor."""
        return min(part.offset[2] for part in self.furniture) + 0.05

    def make(self, makers: Sequence[Maker]) -> Thing:
        """Return a new thing of any of these sorts."""
        return makers[int(self.random.integers(len(makers)))](self.random)

    def spot(self, radius: float, reach: tuple[float, float] = (0.27, 0.15)) -> Array:
        """Reserve a free circle on the surface, wholly in the picture and within `reach` of the middle."""
        points = self.random.uniform(-1, 1, (300, 3)) * (*reach, 0)
        free = self.view.shows(points, margin=-radius - 0.02)
        for centre, other in self._taken:
            free &= np.linalg.norm(points - centre, axis=1) > radius + other + 0.045
        if not free.any():
            raise MisfireError("the surface is full")
        return self.reserve(points[free.argmax()], radius)

    def reserve(self, point: Array, radius: float) -> Array:
        """Keep later spots away from a circle."""
        self._taken.append((point * (1, 1, 0), radius))
        return point

    def lane(self, arm: Arm, length: float, radius: float) -> tuple[Array, float]:
        """Reserve a strip through the middle that leads away from an arm, and return its start and yaw."""
        yaw = arm.facing + self.random.uniform(-0.4, 0.4)
        start = self.jitter(0.05) - heading(yaw) * length / 2
        for along in np.linspace(-0.1, length, 8):
            self.reserve(start + along * heading(yaw), radius)
        return start, yaw

    def jitter(self, most: float) -> Array:
        """Return a small level offset."""
        return np.asarray(self.random.uniform(-most, most, 3) * (1, 1, 0))

    def add(self, thing: Thing, base: Array | None = None, yaw: float | None = None) -> Thing:
        """Stand a thing on `base` or on a free spot, by default turned for the last arm to grasp."""
        sort, count = thing.name, 1
        while any(other.name == thing.name for other in self.things):
            count += 1
            thing.name = f"{sort}{count}"
        if base is None:
            base = self.spot(thing.radius)
        if base[2] == 0:
            self.intend("supports", SURFACE, thing, "1")
        if yaw is None:
            yaw = (self.arms[-1].facing if self.arms else 0) + self.random.uniform(-0.4, 0.4)
        thing.position, thing.yaw = base + thing.rise * UP, yaw
        self.things.append(thing)
        self.starts.append(pose(thing.position, Rotation.from_euler("ZX", (yaw, thing.roll))))
        return thing

    def clutter(self, count: int) -> None:
        """Add up to `count` things that take no part, as far as there is room."""
        in_room = self._framing == "room"
        for _ in range(count):
            thing = self.make(more_things.FLOOR_CLUTTER if in_room else things.CLUTTER)
            try:
                base = self.spot(thing.radius + 0.015, reach=(1.2, 0.9) if in_room else (0.42, 0.3))
            except MisfireError:
                continue
            self.add(thing, base, self.random.uniform(0, np.pi))

    def intend(self, relation: str, subject: Thing | str, target: Thing, course: str) -> None:
        """State the course of a fact as a regular expression: `"101"` holds, stops, and holds again.

        Any fact that is not stated must never hold.
        """
        self.intended[relation, subject if isinstance(subject, str) else subject.name, target.name] = course


def _furnish(random: Generator, floor: bool, framing: Framing) -> list[Part]:
    height = 0 if floor else random.uniform(0.68, 0.8)
    x, y, back = random.uniform((0.55, 0.4, 1.0), (0.85, 0.52, 2.0))
    back += 0.7 * (framing != "hands")
    paint, wood = looks.furniture(random, 0.5), looks.furniture(random, 0.06)
    room = [
        Part(Form.BOX, (4, 4, 0.05), looks.furniture(random, 0.2), (0, 0, -height - 0.05)),
        Part(Form.BOX, (4, 0.05, 1.5), paint, (0, back + 0.05, 1.5 - height)),
        *(Part(Form.BOX, (0.05, 4, 1.5), paint, (side * 2.4, 0, 1.5 - height)) for side in (-1, 1)),
    ]
    cupboard = Part(Form.BOX, (0.4, 0.15, 0.9), wood, (random.uniform(-1.8, 1.8), back - 0.15, 0.9 - height))
    if floor:
        return [*room, cupboard]
    leg = (0.025, 0.025, height / 2 - 0.02)
    corners = [(a * (x - 0.06), b * (y - 0.06), -height / 2 - 0.02) for a in (-1, 1) for b in (-1, 1)]
    top = Part(Form.BOX, (x, y, 0.02), looks.furniture(random, 0.05), (0, 0, -0.02))
    return [top, *(Part(Form.BOX, leg, wood, corner) for corner in corners), cupboard, *room]
