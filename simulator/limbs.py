"""The shapes of a human arm and of a robot's, posed from the place of the grasp.

In the hand's frame the origin lies between the fingertips, x points from the wrist to them, and they
close along y.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from affkg.renderer.motion import Form
from simulator import looks
from simulator.looks import Look
from simulator.things import Array, Part, Triple

_WRIST = np.array((-0.155, 0.012, 0))
_FOREARM, _UPPER_ARM = 0.26, 0.9
"""The upper arm is too long, so that its end is never in the picture."""
_FINGER = 0.009


@dataclass(frozen=True)
class Link:
    """A part of an arm or a person, with its (samples, 7) poses."""

    part: Part
    poses: Array
    member: Literal["hand", "head", "body"] = "hand"
    solid: bool = True
    """Whether the engine knows of it. The others are only drawn."""


@dataclass(frozen=True)
class Build:
    """What an arm looks like."""

    robot: bool
    hand: Look
    forearm: Look
    upper_arm: Look

    @classmethod
    def draw(cls, random: Generator, robot: bool) -> Build:
        """Return a robot's arm, or a person's: bare or in a sleeve, and now and then in a glove."""
        if robot:
            paint = looks.metal(random)
            return cls(robot, looks.metal(random), paint, paint)
        skin, sleeve = looks.skin(random), looks.any_look(random)
        hand = looks.any_look(random) if random.random() < 0.15 else skin
        return cls(robot, hand, sleeve if random.random() < 0.4 else skin, sleeve)

    def links(self, position: Array, turn: Rotation, gap: Array, side: Array) -> list[Link]:
        """Pose the arm for each sample of the hand's pose and finger gap. The first link is the palm.

        `side` is the level unit vector towards the arm's owner.
        """
        wrist = wrist_of(position, turn, self.robot)
        fore = unit(turn.apply((-0.55, 0, 0)) + side + np.array((0, 0, 0.12)) - wrist * (0.25, 0.25, 0))
        elbow, middle = wrist + _FOREARM * fore, wrist + 0.4 * _FOREARM * fore
        shoulder = elbow + _UPPER_ARM * unit(side + np.array((0, 0, 0.75)))
        return [
            *self.hand_links(position, turn, gap),
            bone(wrist, middle, 0.028, self.forearm),
            bone(middle, elbow, 0.035, self.forearm),
            bone(elbow, shoulder, 0.044, self.upper_arm),
        ]

    def hand_links(self, position: Array, turn: Rotation, gap: Array) -> list[Link]:
        """Pose the hand alone."""
        return [
            Link(link.part, pose(position + turn.apply(link.poses[:, :3]), turn * rotation(link.poses)))
            for link in (self._gripper(gap) if self.robot else self._hand(gap))
        ]

    def _hand(self, gap: Array) -> list[Link]:
        wrist, web, base, knuckle = _fixed(
            gap, _WRIST, (-0.09, 0.008, 0), (-0.095, -0.018, 0.008), (-0.078, 0.03, 0)
        )
        tip = np.outer(gap / 2 + _FINGER, (0, 1, 0))
        links = [bone(wrist, web, 0.022, self.hand), bone(wrist, base, 0.019, self.hand)]
        for spread in np.outer((0.019, 0, -0.019, -0.036), (0, 0, 1)):
            links.append(bone(wrist + spread / 2, knuckle + spread, 0.015, self.hand))
            links += self._finger(knuckle + spread, tip + spread, 0.045, 1)
        return links + self._finger(base, -tip, 0.054, -1)

    def _finger(self, base: Array, tip: Array, length: float, outward: int) -> list[Link]:
        """Return two bones of one length from `base` to `tip`, bent away from what they hold."""
        span = tip - base
        bend = np.sqrt(np.maximum(length**2 - (span**2).sum(axis=1, keepdims=True) / 4, 0))
        joint = base + span / 2 + outward * bend * unit(np.cross((0, 0, 1), span))
        return [
            bone(joint + length * unit(base - joint), joint, _FINGER * 1.1, self.hand),
            bone(tip + length * unit(joint - tip), tip, _FINGER, self.hand),
        ]

    def _gripper(self, gap: Array) -> list[Link]:
        wrist, flange, palm, jaw = _fixed(gap, (-0.155, 0, 0), (-0.11, 0, 0), (-0.092, 0, 0), (-0.03, 0, 0))
        level, opening = Rotation.identity(len(gap)), np.outer(gap / 2 + 0.006, (0, 1, 0))
        finger = Part(Form.BOX, (0.042, 0.006, 0.011), self.hand)
        return [
            Link(Part(Form.BOX, (0.022, 0.068, 0.024), self.hand), pose(palm, level)),
            bone(wrist, flange, 0.033, self.forearm),
            *(Link(finger, pose(jaw + sign * opening, level)) for sign in (-1, 1)),
        ]


def wrist_of(position: Array, turn: Rotation, robot: bool = False) -> Array:
    return np.asarray(position + turn.apply(_WRIST * (1, not robot, 1)))


def pose(position: Array, turn: Rotation) -> Array:
    """Return (..., 7) poses: positions and x, y, z, w quaternions."""
    return np.concatenate([position, turn.as_quat()], axis=-1)


def rotation(poses: Array) -> Rotation:
    """Return the rotations of (..., 7) poses."""
    return Rotation.from_quat(poses[..., 3:])


def _fixed(samples: Array, *points: Array | Triple) -> list[Array]:
    return [np.tile(point, (len(samples), 1)) for point in points]


def bone(start: Array, end: Array, radius: float, look: Look) -> Link:
    span = end - start
    # Starting from whichever end points up keeps the shortest rotation from z well defined.
    x, y, z = (unit(span) * (1 if span[:, 2].mean() >= 0 else -1)).T
    turn = Rotation.from_quat(np.column_stack([-y, x, np.zeros_like(z), 1 + z]))
    half = float(np.linalg.norm(span[0])) / 2
    return Link(Part(Form.CAPSULE, (radius, radius, half), look), pose((start + end) / 2, turn))


def unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))
