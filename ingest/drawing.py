"""Drawing entities' masks, boxes and names into an RGB image, in place."""

from collections.abc import Iterable, Mapping
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from affkg.legend import LegendEntry

Image = NDArray[Any]
Tag = tuple[LegendEntry, tuple[int, int]]
"""An entity, and the pixel (x, y) that its name stands on."""

FONT = cv2.FONT_HERSHEY_SIMPLEX
GREY = (160, 160, 160)
_SURFACE_OPACITY, _OPACITY = 0.15, 0.4
_TAG_SCALE = 0.45
"""The font's size, as OpenCV counts it."""


def draw_masks(picture: Image, labels: Image, entries: Mapping[int, LegendEntry]) -> list[Tag]:
    """Tint and outline each mask of a label image of any size. A label with no entry gets a grey outline."""
    large = cv2.resize(labels, picture.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    tags = []
    for label in np.flatnonzero(np.bincount(labels.ravel())[1:]) + 1:
        entry, mask = entries.get(int(label)), (large == label).view(np.uint8)
        outlines, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        if outlines and entry:
            x, y, width, height = cv2.boundingRect(mask)
            part = picture[y : y + height, x : x + width]
            weight = _SURFACE_OPACITY if entry.kind == "surface" else _OPACITY
            tinted = cv2.transform(part, np.c_[np.eye(3) * (1 - weight), np.multiply(entry.color, weight)])
            np.copyto(part, tinted, where=mask[y : y + height, x : x + width, None] > 0)
            x, y, width, height = cv2.boundingRect(max(outlines, key=cv2.contourArea))
            tags.append((entry, (x + width // 2, y + height if entry.kind == "surface" else y)))
        cv2.drawContours(picture, outlines, -1, entry.color if entry else GREY, 1, cv2.LINE_AA)
    return tags


def draw_boxes(picture: Image, boxes: Iterable[tuple[LegendEntry, ArrayLike]]) -> list[Tag]:
    """Outline boxes, which are `[x0, y0, x1, y1]` in pixels of the picture."""
    tags = []
    for entry, box in boxes:
        x0, y0, x1, y1 = np.round(np.asarray(box)).astype(int).tolist()
        cv2.rectangle(picture, (x0, y0), (x1, y1), entry.color, 2)
        tags.append((entry, ((x0 + x1) // 2, y0)))
    return tags


def draw_tags(picture: Image, tags: Iterable[Tag]) -> None:
    """Write each entity's name on its colour, within the picture."""
    for entry, anchor in tags:
        (width, height), below = cv2.getTextSize(entry.name, FONT, _TAG_SCALE, 1)
        x = max(0, min(anchor[0] - width // 2, picture.shape[1] - width - 2))
        y = max(height + 2, anchor[1] - below)
        cv2.rectangle(picture, (x - 2, y - height - 2), (x + width + 2, y + below), entry.color, -1)
        cv2.putText(picture, entry.name, (x, y), FONT, _TAG_SCALE, (0, 0, 0), 1, cv2.LINE_AA)
