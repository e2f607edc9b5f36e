"""The shapes of a whole person, posed from the pelvis, the feet and the hands.

In the trunk's frame the origin is the middle of the pelvis, x points forwards and y to the left.
"""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from simulator import looks
from simulator.limbs import Build, Link, bone, unit, wrist_of
from simulator.looks import Look
from simulator.things import UP, Array, Triple

STANDING, SEAT = 0.92, 0.115
"""The pelvis's height on straight legs, and its radius."""
HEAD, SKULL = np.array((0.02, 0, 0.665)), 0.083
MOUTH = HEAD + np.array((SKULL, 0, -0.052))
SHOULDER = np.array((0, 0.19, 0.46))
HIP, ANKLE, TOE = 0.09, 0.05, 0.2
"""From the middle to a hip, from the floor up to an ankle, and from there forwards to the end of a shoe."""
_LEG, _UPPER_ARM, _FOREARM = 0.44, 0.3, 0.27
_DARK = Look(((0.1, 0.07, 0.06), (0.1, 0.07, 0.06)))


@dataclass(frozen=True)
class Outfit:
    """What a person looks like, besides the arms."""

    skin: Look
    shirt: Look
    trousers: Look
    hair: Look
    shoes: Look

    @classmethod
    def draw(cls, random: Generator) -> tuple[Outfit, Build]:
        """Return an outfit, and bare or sleeved arms to go with it."""
        skin, shirt = looks.skin(random), replace(looks.any_look(random), period=random.uniform(0.04, 0.08))
        arms = Build(False, skin, shirt if random.random() < 0.4 else skin, shirt)
        return cls(skin, shirt, looks.cloth(random), looks.hair(random), looks.cloth(random)), arms


@dataclass(frozen=True)
class Trunk:
    """The trunk's frame at each sample."""

    pelvis: Array
    turn: Rotation

    def at(self, point: Array | Triple) -> Array:
        return np.asarray(self.pelvis + self.turn.apply(point))


def trunk(frame: Trunk, outfit: Outfit) -> list[Link]:
    """Return the head, whose first link is the skull, and the trunk. Only the seat collides."""

    def part(
        start: Array | Triple, end: Array | Triple, radius: float, look: Look, of: Literal["head", "body"]
    ) -> Link:
        return replace(bone(frame.at(start), frame.at(end), radius, look), member=of, solid=False)

    def face(start: Triple, end: Triple, radius: float, look: Look) -> Link:
        return part(HEAD + start, HEAD + end, radius, look, "head")

    skin, shirt = outfit.skin, outfit.shirt
    return [
        face((0, 0, -0.025), (0, 0, 0.025), SKULL, skin),
        face((-0.028, 0, 0), (-0.012, 0, 0.042), SKULL + 0.002, outfit.hair),
        face((0.077, 0, 0.01), (0.086, 0, -0.018), 0.012, skin),
        face((0.072, -0.017, -0.052), (0.072, 0.017, -0.051), 0.007, _DARK),
        *(face((0.071, 0.026 * y, 0.02), (0.066, 0.038 * y, 0.021), 0.008, _DARK) for y in (-1, 1)),
        part((0, 0, 0.5), (0.01, 0, 0.6), 0.05, skin, "body"),
        part((0, -0.15, 0.455), (0, 0.15, 0.456), 0.068, shirt, "body"),
        *(part((0, 0.045 * y, 0.13), (0.005, 0.07 * y, 0.39), 0.11, shirt, "body") for y in (-1, 1)),
        part((0.008, 0, 0.13), (0.012, 0, 0.4), 0.11, shirt, "body"),
        replace(part((0, -0.06, 0), (0, 0.06, 1e-6), SEAT, outfit.trousers, "body"), solid=True),
    ]


def leg(frame: Trunk, side: int, ankle: Array, ahead: Array, outfit: Outfit) -> list[Link]:
    """Return a leg whose shoe points `ahead`. `side` is 1 for the left and -1 for the right."""
    hip = frame.at((0, side * HIP, 0))
    knee = _joint(hip, ankle, _LEG, _LEG, ahead + 0.3 * UP)
    calf = (knee + ankle) / 2
    links = [
        replace(bone(hip, knee, 0.074, outfit.trousers), solid=False),
        bone(knee, calf, 0.06, outfit.trousers),
        bone(calf, ankle + 0.03 * UP, 0.048, outfit.trousers),
        bone(ankle - 0.02 * ahead, ankle + (TOE - 0.047) * ahead + 1e-6 * UP, 0.047, outfit.shoes),
    ]
    return [replace(link, member="body") for link in links]


def arm(frame: Trunk, side: int, position: Array, turn: Rotation, gap: Array, build: Build) -> list[Link]:
    """Return a hand, palm first, and its arm."""
    shoulder, wrist = frame.at(SHOULDER * (1, side, 1)), wrist_of(position, turn)
    elbow = _joint(shoulder, wrist, _UPPER_ARM, _FOREARM, frame.turn.apply((-0.2, 0.25 * side, -0.9)))
    middle = wrist + 0.4 * (elbow - wrist)
    links = [
        bone(wrist, middle, 0.028, build.forearm),
        bone(middle, elbow, 0.036, build.forearm),
        bone(elbow, shoulder, 0.046, build.upper_arm),
    ]
    return build.hand_links(position, turn, gap) + [
        replace(link, member="body", solid=False) for link in links
    ]


def _joint(start: Array, end: Array, first: float, second: float, towards: Array) -> Array:
    """Return the joint between two bones of these lengths, bent `towards` a direction."""
    way, span = unit(end - start), np.linalg.norm(end - start, axis=1, keepdims=True)
    along = np.where(
        span < first + second, (span**2 + first**2 - second**2) / (2 * span), span * first / (first + second)
    )
    aside = unit(towards - way * (towards * way).sum(axis=1, keepdims=True))
    return np.asarray(start + along * way + np.sqrt(np.maximum(first**2 - along**2, 0)) * aside)
