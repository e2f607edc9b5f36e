"""Masks from boxes: SAM outlines what each box holds."""

import threading
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from affkg.ingest.networks import Networks
from affkg.ingest.networks.sam import Embedding, Sam

_ONE_AT_A_TIME = threading.Lock()
"""All threads share one SAM, as a server's many threads would each load their own."""


def label_image(
    color: NDArray[np.uint8],
    boxes: Mapping[int, tuple[float, float, float, float]],
    models: Path | None = None,
    device: str = "auto",
) -> NDArray[np.uint16]:
    """Return (height, width): the label of the box whose content each pixel shows, or 0.

    `color` is RGB, and `boxes` are `[x0, y0, x1, y1]` in its pixels, by label. Where masks overlap the
    smaller wins, so that a table's does not hide what stands on it. Raises `ModelError`.
    """
    labels = np.zeros(color.shape[:2], np.uint16)
    if not boxes:
        return labels
    with _ONE_AT_A_TIME:
        sam = _networks(models, device).sam
        embedding = sam.encode(color)
        masks = {label: _mask(sam, embedding, box) for label, box in boxes.items()}
    for label in sorted(masks, key=lambda label: -np.count_nonzero(masks[label])):
        labels[masks[label]] = label
    return labels


@cache
def _networks(models: Path | None, device: str) -> Networks:
    return Networks(models, device)


def _mask(sam: Sam, embedding: Embedding, box: tuple[float, float, float, float]) -> NDArray[np.bool_]:
    inside = np.zeros((embedding.height, embedding.width), np.bool_)
    x0, y0, x1, y1 = (round(side) for side in box)
    inside[y0:y1, x0:x1] = True
    # SAM counts from the first pixel's centre, and a box from its corner.
    return sam.segment(embedding, np.subtract(box, 0.5))[0].mask(inside.shape) & inside
