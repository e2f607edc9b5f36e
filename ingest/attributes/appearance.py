"""The attributes that need no depth, from an object's cut-out: palette, proportions and DINOv2's vector."""

import cv2
import numpy as np

from affkg.activity import Attribute, Entity
from affkg.context import box_measures
from affkg.ingest.geometry.arrays import Floats, subsample
from affkg.ingest.geometry.regions import dilate
from affkg.ingest.networks import Networks
from affkg.ingest.networks.weights import DINO_SIDE
from affkg.pictures import Picture

VALUE_DIGITS, CONFIDENCE_DIGITS = 4, 2
"""The decimals that are stored: no measurement has more."""
OPAQUE = 128
"""From this alpha on, of 255, a pixel is the object's."""
PIXELS_PER_INSET = 60
"""Colours at the outline mix with the background's, so one pixel is left out, and one more for so many."""
COLOUR_SAMPLES = 2000
"""So many pixels give each colour's share to about a hundredth."""
CLEAR_LEAD = 0.5
"""An orientation is certain if one side is longer than the other by this share of itself."""
FLAT_ORIENTATION_WEIGHT = 0.6
"""Without depth it is less sure: perspective can make what lies pointing at the camera look upright."""
PALETTE_LIGHTNESS, PALETTE_CHROMA = np.array([20.0, 50, 80]), np.array([-40.0, -15, 0, 15, 40])
"""The centres of the palette's bins in CIELAB's L, and in each of its a and b."""


def make_attribute(value: float | str, confidence: float) -> Attribute:
    """Return an attribute, with no more digits than a measurement has."""
    value = value if isinstance(value, str) else round(float(value), VALUE_DIGITS)
    return Attribute(value=value, confidence=round(float(np.clip(confidence, 0, 1)), CONFIDENCE_DIGITS))


def orientation(upright: float, across: float, confidence: float) -> Attribute:
    """Return which way an object is longest. Where the two are equal, the confidence is a half."""
    lead = abs(upright - across) / max(upright, across, 1e-9)
    return make_attribute(
        "vertical" if upright > across else "horizontal", 0.5 + 0.5 * confidence * min(1, lead / CLEAR_LEAD)
    )


def with_appearance(
    entity: Entity, picture: Picture, visibility: float, image_height: int, networks: Networks
) -> Entity:
    """Return the entity with its picture, and the attributes, palette and vector that the picture gives.

    `visibility` is that of `ObjectCrop`, and `image_height` that of the whole image in pixels.
    """
    pixels = np.asarray(picture.image())
    mask = pixels[..., 3] >= OPAQUE
    if not mask.any():
        return entity
    core = dilate(mask, -1 - max(mask.shape) // PIXELS_PER_INSET)
    colours = (
        subsample(pixels[core if core.any() else mask][:, :3], COLOUR_SAMPLES)[None].astype(np.float32) / 255
    )
    rows, columns = np.nonzero(mask)
    attributes = {
        name: make_attribute(value, visibility)
        for name, value in box_measures(picture.box, image_height).items()
    } | {
        "orientation": orientation(rows.std(), columns.std(), FLAT_ORIENTATION_WEIGHT * visibility),
    }
    update = {"picture": picture, "attributes": attributes, "palette": _palette(colours)}
    return entity.model_copy(update=update | {"appearance": _dino_vector(picture, networks)})


def _dino_vector(picture: Picture, networks: Networks) -> list[float]:
    """Return DINOv2's vector for a picture."""
    vector = networks.describe(np.array(picture.square(DINO_SIDE).convert("RGB")))
    return [round(value, VALUE_DIGITS) for value in vector.tolist()]


def _palette(colours: Floats) -> list[float]:
    """Return a CIELAB histogram in which each colour is shared between the bins around it."""
    channels = cv2.cvtColor(colours, cv2.COLOR_RGB2Lab)[0].T
    bins = PALETTE_LIGHTNESS, PALETTE_CHROMA, PALETTE_CHROMA
    shares = [
        np.array([np.interp(channel, centres, one_hot) for one_hot in np.eye(len(centres))])
        for channel, centres in zip(channels, bins, strict=True)
    ]
    histogram = np.einsum("ln,an,bn->lab", *shares) / channels.shape[1]
    return [round(value, VALUE_DIGITS) for value in histogram.ravel().tolist()]
