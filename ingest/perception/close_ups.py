"""Showing what one mask covers to a network that describes whole pictures."""

import cv2
import numpy as np
from PIL import Image

from affkg.ingest.geometry.arrays import Array, Floats, Mask
from affkg.ingest.geometry.regions import bounding_box
from affkg.ingest.geometry.view import View
from affkg.ingest.networks import Networks


def on_grey(view: View, mask: Mask) -> tuple[Array, Mask]:
    """Return a view's sharpest picture with all beyond a mask painted grey, and the mask at that size."""
    mask = cv2.resize(mask.astype(np.float32), view.sharpest.shape[1::-1]) > 0.25
    return np.where(mask[..., None], view.sharpest, np.uint8(128)), mask


def embed_mask(color: Array, mask: Mask, networks: Networks, context: float) -> Floats:
    """Return the unit vector (768,) of what a mask covers in an RGB frame, which may be larger.

    SigLIP 2 sees a square around the mask, of `context` times its longer side.
    """
    x0, y0, x1, y1 = bounding_box(mask)
    side = round(min(context * max(x1 - x0, y1 - y0), max(mask.shape)))
    left, top = (x0 + x1 - side) // 2, (y0 + y1 - side) // 2
    zoom = np.divide(color.shape[1::-1], mask.shape[::-1])
    centre = zoom * (np.array([left, top]) + side / 2) - 0.5
    square = cv2.getRectSubPix(color, np.rint(zoom * side).astype(int).tolist(), centre.tolist())
    inside = np.asarray(Image.fromarray(mask).crop((left, top, left + side, top + side)))
    return np.asarray(networks.embed_images([np.asarray(square, np.uint8)], [inside])[0])
