"""Colours and textures."""

import colorsys
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from affkg.renderer.motion import Pattern

Color = tuple[float, float, float]


@dataclass(frozen=True)
class Look:
    """A surface: two colours and the pattern that mixes them."""

    colors: tuple[Color, Color]
    pattern: Pattern = Pattern.PLAIN
    period: float = 0.03
    has_depth: bool = True


BLACK = Look(((0.05, 0.05, 0.06), (0.05, 0.05, 0.06)), has_depth=False)


def any_look(random: Generator) -> Look:
    """Return the look of a household thing, plain or patterned, vivid or pale."""
    first, second = (colorsys.hsv_to_rgb(*random.uniform((0, 0.05, 0.35), (1, 0.9, 1))) for _ in range(2))
    pattern = Pattern(random.choice([Pattern.PLAIN, *Pattern]))
    return Look((first, second), pattern, random.uniform(0.012, 0.04))


def furniture(random: Generator, period: float) -> Look:
    """Return wood, paint, stone, or a checked cloth or tiles."""
    if random.random() < 0.45:
        return _two_tone(random.uniform((0.05, 0.3, 0.45), (0.11, 0.6, 0.9)), 0.72, Pattern.GRAIN, period)
    pattern = Pattern(random.choice([Pattern.PLAIN, Pattern.BLOTCHES, Pattern.CHECKS]))
    return _two_tone(random.uniform((0, 0, 0.4), (1, 0.3, 0.95)), random.uniform(0.7, 0.9), pattern, period)


def skin(random: Generator) -> Look:
    """Return a skin tone, from dark to light."""
    tone = np.array((0.055, 0.58, 0.38)) + random.random() * np.array((0.015, -0.3, 0.6))
    return _two_tone(tone, 0.93, Pattern.BLOTCHES, 0.02)


def cloth(random: Generator) -> Look:
    """Return the dark, dull colour of trousers or shoes."""
    return _two_tone(random.uniform((0.5, 0.05, 0.18), (0.72, 0.6, 0.55)), 0.8, Pattern.BLOTCHES, 0.06)


def hair(random: Generator) -> Look:
    return _two_tone(random.uniform((0.04, 0.3, 0.12), (0.1, 0.6, 0.4)), 0.7, Pattern.BLOTCHES, 0.02)


def metal(random: Generator) -> Look:
    """Return the paint of a robot."""
    return _two_tone(random.uniform((0.5, 0, 0.2), (0.7, 0.25, 0.95)), 1, Pattern.PLAIN, 0.03)


def _two_tone(hsv: np.typing.NDArray[np.float64], darker: float, pattern: Pattern, period: float) -> Look:
    hue, saturation, value = hsv
    light, dark = (colorsys.hsv_to_rgb(hue, saturation, value * factor) for factor in (1, darker))
    return Look((light, dark), pattern, period)
