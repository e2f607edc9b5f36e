"""Masks from boxes: SAM outlines what each box holds."""

import threading
from collections.abc import Collection, Mapping
from functools import cache
from operator import itemgetter
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from affkg.ingest.geometry.regions import bounding_box
from affkg.ingest.networks import Networks
from affkg.ingest.networks.sam import Embedding, Sam
from affkg.ingest.recordings.playback import Box
from affkg.iou import box_iou

_ONE_AT_A_TIME = threading.Lock()
"""All threads share one SAM, as a server's many threads would each load their own."""


def label_image(
    color: NDArray[np.uint8],
    boxes: Mapping[int, Box],
    surfaces: Collection[int] = (),
    models: Path | None = None,
    device: str = "auto",
) -> NDArray[np.uint16]:
    """Return (height, width): the label of the box whose content each pixel shows, or 0.

    `color` is RGB, and `boxes` are `[x0, y0, x1, y1]` in its pixels, by label; `surfaces` are the labels of
    tables and floors. Where masks overlap the smaller wins, so a bowl's does not hide what lies in it.
    Raises `ModelError`.
    """
    labels = np.zeros(color.shape[:2], np.uint16)
    if not boxes:
        return labels
    with _ONE_AT_A_TIME:
        sam = _networks(models, device).sam
        embedding = sam.encode(color)
        masks = {label: _mask(sam, embedding, box, label in surfaces) for label, box in boxes.items()}
    for label in sorted(masks, key=lambda label: -np.count_nonzero(masks[label])):
        labels[masks[label]] = label
    return labels


@cache
def _networks(models: Path | None, device: str) -> Networks:
    return Networks(models, device)


def _mask(sam: Sam, embedding: Embedding, box: Box, is_surface: bool) -> NDArray[np.bool_]:
    """Return the best of SAM's four masks that reaches the box's sides, cut to the box.

    SAM is surer of a mat or a board than of the whole table, so for a surface the best is the largest.
    """
    inside = np.zeros((embedding.height, embedding.width), np.bool_)
    x0, y0, x1, y1 = (round(side) for side in box)
    inside[y0:y1, x0:x1] = True
    candidates = []
    for found in sam.segment(embedding, np.subtract(box, 0.5)):  # SAM counts from the first pixel's centre
        if (whole := found.mask(inside.shape)).any():
            merit = np.count_nonzero(whole & inside) if is_surface else found.quality
            candidates.append((merit * float(box_iou(bounding_box(whole), box)), whole & inside))
    return max(candidates, key=itemgetter(0))[1] if candidates else np.zeros_like(inside)
