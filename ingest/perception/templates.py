"""What the tracker remembers of an object: its mask in one view, and what the networks make of that."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from affkg.ingest.config import CONFIG
from affkg.ingest.geometry.arrays import Array, Floats, Mask
from affkg.ingest.geometry.regions import bounding_box, crop_slices, dilate, mask_from_indices
from affkg.ingest.geometry.shapes import area_m2, object_pixel_size
from affkg.ingest.geometry.view import View
from affkg.ingest.networks import Networks
from affkg.ingest.networks.sam import SamMemory, Tile
from affkg.ingest.perception.close_ups import on_grey
from affkg.ingest.perception.observations import Observation
from affkg.ingest.perception.track_motion import length_m

Crop = tuple[slice, slice]


@dataclass(frozen=True, eq=False)
class Template:
    """An object's mask in one view. Each of its measures is worked out when first needed."""

    networks: Networks
    view: View
    pixels: Array
    """Flat indices."""
    around: Array
    """Those just outside it where something passed, which may have hidden more of it."""
    pointer: Floats
    """SAM's object pointer."""
    tile: tuple[Crop, Tile] | None = None
    """Where SAM found it, if SAM was tracking."""

    @classmethod
    def of(
        cls, observation: Observation, mask: Mask, pointer: Floats, tile: tuple[Crop, Tile] | None = None
    ) -> Template:
        around = dilate(mask, 3) & ~dilate(mask, 1) & (observation.foreground | (observation.body_parts > 0))
        return cls(
            observation.networks,
            observation.view,
            np.flatnonzero(mask),
            np.flatnonzero(around),
            pointer,
            tile,
        )

    @property
    def mask(self) -> Mask:
        return mask_from_indices(self.pixels, self.view.depth.shape)

    @cached_property
    def length_m(self) -> float:
        return length_m(self.view, self.mask)

    @cached_property
    def area_m2(self) -> float:
        return area_m2(self.view, self.mask)

    @cached_property
    def tone(self) -> Floats:
        return self.view.median_tone(self.mask)

    @cached_property
    def descriptor(self) -> Floats:
        """DINOv2's vector of it on a grey ground, of length 1."""
        color, mask = on_grey(self.view, self.mask)
        return self.networks.describe(color[crop_slices(mask, CONFIG.fringe_px)])

    @cached_property
    def memory(self) -> SamMemory:
        """What SAM's tracker attends to."""
        crop, tile = self.tile or encode_tile(self.networks, self.view, self.mask, self.length_m)
        return self.networks.sam.memorize(tile, self.mask[crop], self.pointer)


def encode_tile(networks: Networks, view: View, region: Mask, object_m: float) -> tuple[Crop, Tile]:
    """Encode a square around a region, with room for an object of some length and for its next move.

    Return the square's rows and columns at the working size, and SAM's features of it.
    """
    x0, y0, x1, y1 = bounding_box(region)
    pitch = object_pixel_size(view, region)
    side, spans = (object_m + 2 * CONFIG.step_m) / pitch, []
    for middle, size in zip(((y0 + y1) / 2, (x0 + x1) / 2), region.shape, strict=True):
        count = min(round(side), size)
        first = int(np.clip(round(middle - count / 2), 0, size - count))
        spans.append(slice(first, first + count))
    zoom = len(view.sharpest) / len(region)
    rows, columns = (slice(round(zoom * span.start), round(zoom * span.stop)) for span in spans)
    return (spans[0], spans[1]), networks.sam.encode_tile(view.sharpest[rows, columns])
