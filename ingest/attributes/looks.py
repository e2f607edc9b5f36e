"""The attributes that need no depth, from an object's cut-out."""

import logging

import cv2
import numpy as np

from affkg.activity import Attribute, Entity
from affkg.attributes import COLOURS
from affkg.context import box_measures
from affkg.ingest.geometry.arrays import Array, Floats, thinned
from affkg.ingest.geometry.regions import grown
from affkg.ingest.networks import Networks
from affkg.ingest.networks.weights import DINO_SIDE
from affkg.pictures import Picture

log = logging.getLogger(__name__)

_HUES = {14: "red", 42: "orange", 70: "yellow", 170: "green", 258: "blue", 305: "purple", 342: "pink"}
"""Each name holds up to this many degrees, and red holds beyond the last."""
_LIGHTNESS = np.array([20.0, 50, 80])
_CHROMA = np.array([-40.0, -15, 0, 15, 40])


def measured(value: float | str, confidence: float) -> Attribute:
    """Return an attribute, with no more digits than a measurement has."""
    value = value if isinstance(value, str) else round(float(value), 4)
    return Attribute(value=value, confidence=round(float(np.clip(confidence, 0, 1)), 2))


def orientation(upright: float, across: float, sureness: float) -> Attribute:
    """Return which way an object is longest. Where the two are equal, the confidence is a half."""
    lead = abs(upright - across) / max(upright, across, 1e-9)
    return measured("vertical" if upright > across else "horizontal", 0.5 + 0.5 * sureness * min(1, 2 * lead))


def portrayed(
    entity: Entity, picture: Picture, visibility: float, image_height: int, networks: Networks
) -> Entity:
    """Return the entity with its picture, and all that the picture tells."""
    pixels = np.asarray(picture.image())
    mask = pixels[..., 3] > 127
    if not mask.any():
        return entity
    core = grown(mask, -1 - max(mask.shape) // 60)
    colours = thinned(pixels[core if core.any() else mask][:, :3], 2000)[None].astype(np.float32) / 255
    counts = np.bincount(_colour_names(colours), minlength=len(COLOURS))
    rows, columns = np.nonzero(mask)
    attributes = {
        name: measured(value, visibility) for name, value in box_measures(picture.box, image_height).items()
    } | {
        "colour": measured(COLOURS[counts.argmax()], counts.max() / counts.sum()),
        # Perspective can make what lies pointing at the camera look upright.
        "orientation": orientation(rows.std(), columns.std(), 0.6 * visibility),
    }
    update = {"picture": picture, "attributes": attributes, "palette": _palette(colours)}
    return entity.model_copy(update=update | {"appearance": appearance(picture, networks)})


def appearance(picture: Picture, networks: Networks) -> list[float]:
    """Return DINOv2's vector for a picture."""
    vector = networks.describe(np.array(picture.square(DINO_SIDE).convert("RGB")))
    return [round(value, 4) for value in vector.tolist()]


def _colour_names(colours: Floats) -> Array:
    """Return the place in `COLOURS` of each of (1, n, 3) colours from 0 to 1."""
    hue, saturation, value = cv2.cvtColor(colours, cv2.COLOR_RGB2HSV)[0].T
    names = np.array([*_HUES.values(), "red"])[np.searchsorted(list(_HUES), hue)]
    warm = (hue > 8) & (hue < 55)
    # Shade and daylight make white things bluish.
    pale = saturation < np.where((hue > 195) & (hue < 275), 0.32, 0.2)
    dull = (names == "orange") & (saturation < 0.55) & (value < 0.8)
    rules = {
        "black": (value < 0.13) | ((value < 0.27) & (saturation < 0.45)),
        "white": pale & (value >= 0.66),
        "grey": pale,
        "brown": warm & ((value < 0.6 - 0.15 * saturation) | dull),
        "pink": (names == "red")
        & (saturation < np.where((hue > 180) & (hue < 352), 0.8, 0.45))
        & (value > 0.6),
        "red": (names == "pink") & (hue > 330) & (value < 0.6),
        "purple": (names == "pink") & (value < 0.6),
    }
    names = np.select(list(rules.values()), list(rules), names)
    return np.asarray((names[:, None] == np.array(COLOURS)).argmax(axis=1))


def _palette(colours: Floats) -> list[float]:
    """Return a CIELAB histogram in which each colour is shared between the bins around it."""
    channels = cv2.cvtColor(colours, cv2.COLOR_RGB2Lab)[0].T
    shares = [
        np.array([np.interp(channel, centres, own) for own in np.eye(len(centres))])
        for channel, centres in zip(channels, (_LIGHTNESS, _CHROMA, _CHROMA), strict=True)
    ]
    histogram = np.einsum("ln,an,bn->lab", *shares) / channels.shape[1]
    return [round(value, 4) for value in histogram.ravel().tolist()]
