"""What an arm does."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from affkg.renderer.motion import WALL, Form
from simulator.limbs import Build, Link
from simulator.plan import Plan
from simulator.things import UP, Array, Thing

STEEP, LEVEL = 1.45, 0.25
"""Pitches of the hand in radians: for reaching into a container, and for holding a mug from its side."""
_SQUEEZE = 0.0016
_PRESS = 0.0004
_GRAVITY = 9.81
_PEAK_SPEED = 1.875
"""Of a minimum-jerk movement, halfway through, over its mean speed."""
_ANGLES = ("yaw", "pitch", "roll", "gap")


@dataclass
class Grip:
    """The time in which a thing is fixed to the palm."""

    thing: Thing
    start: float
    end: float = np.inf


class Arm:
    """A script's handle on one arm. Each call adds to the plan and advances `time`."""

    def __init__(self, random: Generator, build: Build, side: Array, rest: Array) -> None:
        self.build, self.side, self.rest = build, side, rest
        self.facing = float(np.arctan2(-side[1], -side[0]))
        self.pitch = random.uniform(0.95, 1.35)
        self.time = 0.0
        self.grips: list[Grip] = []
        self._random, self._pace = random, random.uniform(0.85, 1.15)
        self._plan = Plan(np.array([*rest, self.facing, self.pitch, 0, 0.05]))

    @property
    def position(self) -> Array:
        """Of the point between the fingertips."""
        return self._plan.state[:3].copy()

    def wait(self, seconds: float) -> None:
        self.time += seconds

    def move(
        self, to: Array | None = None, seconds: float | None = None, blend: float = 0, **angles: float
    ) -> None:
        """Move the hand, and set any of `yaw`, `pitch`, `roll` and `gap`.

        `blend` is the share of this movement's time in which the next one already runs.
        """
        goal = self._plan.state.copy()
        if to is not None:
            goal[:3] = to
        for name, value in angles.items():
            goal[3 + _ANGLES.index(name)] = value
        if seconds is None:
            seconds = self._pace * (0.3 + 0.95 * float(np.sqrt(np.linalg.norm(goal[:3] - self.position))))
        self._plan.add(self.time, seconds, goal)
        self.time += seconds * (1 - blend)

    def pick(self, thing: Thing, pitch: float | None = None) -> None:
        """Reach for a thing and close the fingers on it."""
        point, width, pitch = self._grasp(thing, pitch)
        back = 0.1 * (np.sin(pitch) * UP - np.cos(pitch) * heading(thing.yaw))
        self.move(
            point + back + 0.03 * UP * np.sin(pitch), blend=0.35, yaw=thing.yaw, pitch=pitch, gap=width + 0.03
        )
        self.move(point)
        self.move(seconds=0.18, gap=width - _SQUEEZE)
        self.grips.append(Grip(thing, self.time))
        self.wait(self._random.uniform(0.05, 0.25))

    def begin_with(self, thing: Thing) -> None:
        """Start the scene with the fingers already closed on a thing."""
        point, width, pitch = self._grasp(thing, None)
        self._plan = Plan(np.array([*point, thing.yaw, pitch, 0, width - _SQUEEZE]))
        self.grips.append(Grip(thing, 0.0))

    def carry(self, base: Array, seconds: float | None = None, blend: float = 0) -> None:
        """Bring the middle of the held thing's underside to `base`."""
        thing = self.grips[-1].thing
        goal = base + thing.rise * UP
        self.move(self.position + goal - thing.position, seconds, blend)
        thing.position = goal

    def lift(self, height: float, blend: float = 0.4) -> None:
        """Raise the held thing until its underside is at `height`."""
        self.carry(np.array([*self.grips[-1].thing.position[:2], height]), blend=blend)

    def place(self, base: Array, over: float = 0.0) -> None:
        """Carry the held thing, clear of anything up to the height `over`, set it on `base` and let go."""
        thing = self.grips[-1].thing
        height = max(over, base[2]) + self._random.uniform(0.06, 0.11)
        if thing.position[2] - thing.rise < height:
            self.lift(height)
        self.carry(np.array([*base[:2], height]), blend=0.35)
        self.carry(base - _PRESS * UP)
        self.wait(self._random.uniform(0.05, 0.25))
        self.let_go()

    def let_go(self) -> None:
        """Open the fingers and draw them back."""
        self._release(0.18)
        _, _, _, yaw, pitch, _, _ = self._plan.state
        self.move(self.position + 0.13 * (np.sin(pitch) * UP - np.cos(pitch) * heading(yaw)), blend=0.35)

    def throw(self, target: Array, flight: float) -> None:
        """Toss the held thing, so that its centre reaches `target` after `flight` seconds."""
        thing, swing, opening = self.grips[-1].thing, 0.32, 0.06
        velocity = (target - thing.position) / flight + _GRAVITY * flight / 2 * UP
        stroke = velocity * swing / _PEAK_SPEED
        self.move(self.position - stroke / 2)
        self.move(self.position + stroke, swing, blend=0.5 + opening / 4 / swing)
        self._release(opening)
        self.wait(swing / 2)
        thing.position = target

    def leave(self) -> None:
        """Go out of the picture, with whatever is in the hand."""
        if self.grips and self.grips[-1].end == np.inf:
            self.grips[-1].thing.position = self.grips[-1].thing.position + self.rest - self.position
        self.move(self.rest)

    def fingertips(self, time: float) -> tuple[Array, Array]:
        """Return the point between the fingertips at a time, and the unit vector from the wrist to it."""
        state = self._plan.states(np.array([time]))[0]
        return state[:3], Rotation.from_euler("ZYX", state[3:6]).apply((1, 0, 0))

    def links(self, times: Array) -> list[Link]:
        """Return the arm's parts, posed at each time."""
        states = self._plan.states(times)
        return self.build.links(
            states[:, :3], Rotation.from_euler("ZYX", states[:, 3:6]), states[:, 6], self.side
        )

    def _release(self, seconds: float) -> None:
        self.grips[-1].end = self.time + seconds / 4
        self.move(seconds=seconds, gap=self._plan.state[6] + 0.026)

    def _grasp(self, thing: Thing, pitch: float | None) -> tuple[Array, float, float]:
        """Return where the fingertips meet a thing, its width there, and the hand's pitch."""
        pitch = self.pitch if pitch is None else pitch
        width = 2 * thing.half[1]
        if width > 0.12:
            rim = thing.top + (thing.half[1] - WALL / 2) * heading(thing.yaw + np.pi / 2)
            return rim - 0.012 * UP, WALL, STEEP
        if thing.form == Form.SPHERE or pitch == LEVEL:
            return thing.position + (0.008 * UP if pitch == LEVEL else 0), width, pitch
        return thing.top - 0.018 * UP, width, pitch


def heading(yaw: float) -> Array:
    """Return the level unit vector at an angle from x."""
    return np.array((np.cos(yaw), np.sin(yaw), 0.0))
