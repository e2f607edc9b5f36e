"""The everyday name of a colour, by rules in HSV: hue in degrees, saturation and value from 0 to 1."""

import cv2
import numpy as np

from affkg.attributes import COLOURS
from affkg.ingest.geometry.arrays import Array, Floats, Mask

HUE_NAMES = {14: "red", 42: "orange", 70: "yellow", 170: "green", 258: "blue", 305: "purple", 342: "pink"}
"""Each name holds up to this hue, and red holds beyond the last."""
BLACK_VALUE, DIM_VALUE, DIM_SATURATION = 0.13, 0.27, 0.45
"""Anything darker than the first is black, and so is what is darker than the second and not vivid."""
PALE_SATURATION, BLUISH_HUES, BLUISH_SATURATION = 0.2, (195, 275), 0.32
"""A less saturated colour is grey or white. Daylight makes white things bluish, so those hues get more."""
WHITE_VALUE = 0.66
"""A pale colour is white from here on: indoors, white things are seldom brighter."""
DARK_VALUE, DARK_PER_SATURATION = 0.6, 0.15
"""Below this, pink is purple or red, and a warm hue is brown. A vivid warm hue must be darker by this."""
WARM_HUES = 8, 55
"""The hues that are brown when dark."""
DULL_SATURATION, DULL_VALUE = 0.55, 0.8
"""Orange below both is brown, as wood and cardboard are."""
PINK_SATURATION, ROSE_HUES, ROSE_SATURATION = 0.45, (180, 352), 0.8
"""A bright red is pink below this saturation, or below the second if it leans to purple."""
CRIMSON_HUE = 330
"""Dark pink is red beyond this hue, and purple before it."""


def colour_indices(colours: Floats) -> Array:
    """Return (n,) the index into `COLOURS` of each of (1, n, 3) RGB colours from 0 to 1."""
    hue, saturation, value = cv2.cvtColor(colours, cv2.COLOR_RGB2HSV)[0].T

    def hue_within(limits: tuple[int, int]) -> Mask:
        return np.asarray((hue > limits[0]) & (hue < limits[1]))

    names = np.array([*HUE_NAMES.values(), "red"])[np.searchsorted(list(HUE_NAMES), hue)]
    pale = saturation < np.where(hue_within(BLUISH_HUES), BLUISH_SATURATION, PALE_SATURATION)
    dull = (names == "orange") & (saturation < DULL_SATURATION) & (value < DULL_VALUE)
    pastel = saturation < np.where(hue_within(ROSE_HUES), ROSE_SATURATION, PINK_SATURATION)
    exceptions = {
        "black": (value < BLACK_VALUE) | ((value < DIM_VALUE) & (saturation < DIM_SATURATION)),
        "white": pale & (value >= WHITE_VALUE),
        "grey": pale,
        "brown": hue_within(WARM_HUES) & ((value < DARK_VALUE - DARK_PER_SATURATION * saturation) | dull),
        "pink": (names == "red") & pastel & (value > DARK_VALUE),
        "red": (names == "pink") & (hue > CRIMSON_HUE) & (value < DARK_VALUE),
        "purple": (names == "pink") & (value < DARK_VALUE),
    }
    names = np.select(list(exceptions.values()), list(exceptions), names)
    return np.asarray((names[:, None] == np.array(COLOURS)).argmax(axis=1))
