"""Drawn rods, handles, hoses and cables. Photographs of single things show too few that are long and thin."""

import cv2
import numpy as np
from scipy.interpolate import CubicSpline

from affkg.ingest.geometry.arrays import Array

SIDE_PX = 400
_TONES = (25, 25, 28), (235, 235, 230), (150, 150, 155), (190, 150, 105), (215, 165, 140)
"""Black, white, steel, wood, and one that could be skin."""
_SHADES = 6


def strand(random: np.random.Generator) -> Array:
    """Return a square RGBA picture of a round strand through its middle: straight or bent, perhaps clear."""
    knots = np.linspace(0, 1, 5)
    bends = random.normal(0, random.choice([0, 0, 0.05, 0.12]), 5) * [1, 1, 0, 1, 1]
    along = np.linspace(random.uniform(0.03, 0.48), random.uniform(0.75, 0.97), 40)
    path = SIDE_PX * np.c_[along, 0.5 + CubicSpline(knots, bends)(along)]
    tone = random.uniform(0, 255, 3) if random.random() < 0.4 else np.array(random.choice(_TONES))
    width, opacity = 5 * 2 ** random.uniform(0, 2.4), random.choice([255, 255, 255, 150])
    picture = np.zeros((SIDE_PX, SIDE_PX, 4), np.uint8)
    picture[..., :3] = tone
    for inward in np.linspace(0, 0.85, _SHADES):
        color = (tone * (0.6 + 0.5 * inward) + 40 * inward**4).clip(0, 255)
        line = (path - [0, inward * width / 4]).astype(np.int32)
        cv2.polylines(
            picture, [line], False, (*color.tolist(), int(opacity)), max(1, round(width * (1 - inward)))
        )
    return picture
