"""What is known of each frame before any object is: the surfaces, what moves, and the body parts."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from affkg.ingest.config import CONFIG
from affkg.ingest.geometry.arrays import Array, Mask
from affkg.ingest.geometry.regions import (
    components_touching,
    covered_share,
    dilate,
    nearest_around,
    open_mask,
)
from affkg.ingest.geometry.view import View
from affkg.ingest.networks import Networks
from affkg.ingest.networks.body_parts import (
    HAND,
    HEAD,
)
from affkg.ingest.networks.sam import Embedding
from affkg.ingest.perception.flow import Warp

_MIN_REST_SHARE = 1 / 3
"""If the hands leave less of a mask, the network has taken the object itself for a hand."""


@dataclass(frozen=True, eq=False)
class Observation:
    """One analysed frame, turned upright. All images are (height, width) at the working size."""

    view: View
    running_s: float
    """Its time with the recording's pauses left out."""
    warp: Warp | None
    """From the keyframe before it. A keyframe has none."""
    ground: Mask
    """On a surface."""
    foreground: Mask
    """In space that is empty at another time."""
    recoloured: Mask
    """Of another colour at another time, with nothing in front of it."""
    body_parts: Array
    """The actors' classes of `networks.body_parts`, and 0 elsewhere."""
    things: Mask
    """Where that network sees something that a hand could take up."""
    border: Mask
    """The edge of what the sensor covers, through which arms come into view."""
    networks: Networks

    @property
    def shape(self) -> tuple[int, ...]:
        """Height and width in pixels."""
        return self.view.depth.shape

    @cached_property
    def embedding(self) -> Embedding:
        """SAM's of the whole picture, which takes prompts in pixels of the working size."""
        features = self.networks.sam.encode(self.view.sharpest).features
        return Embedding(features, self.view.camera.width, self.view.camera.height)

    @cached_property
    def changed(self) -> Mask:
        """What moves or is recoloured."""
        return self.foreground | self.recoloured

    @cached_property
    def actor_region(self) -> Mask:
        """The actors, and what moves and is joined to one or to the picture's edge."""
        return components_touching(
            dilate(self.foreground | (self.body_parts > 0), 1), self.border | (self.body_parts > 0)
        )

    @cached_property
    def near_hand(self) -> Mask:
        """The pixels beside a hand and about as far away. A thing or a hand may give no depth."""
        hands, depth, close = self.body_parts == HAND, self.view.depth, 2 * CONFIG.fringe_px
        unmeasured = dilate(hands, close) & ((depth == 0) | ~dilate(hands & (depth > 0), close))
        square = np.ones((2 * close + 1,) * 2, np.uint8)
        nearest, farthest = (
            nearest_around(depth, hands & (depth > 0), len(square)),
            cv2.dilate(depth * hands, square),
        )
        on_hand = (depth > nearest - CONFIG.hand_m / 2) & (depth < farthest + CONFIG.hand_m)
        # An unfamiliar robot arm looks like a thing too. It comes from outside, and no other arm holds it.
        arms = components_touching(
            dilate(self.body_parts > 0, CONFIG.fringe_px), self.border | (self.body_parts == HEAD)
        )
        robots = components_touching(self.things, self.border) & ~components_touching(
            self.things, dilate(arms, CONFIG.fringe_px)
        )
        return np.asarray((on_hand | (self.things & unmeasured)) & ~hands & ~robots)

    @cached_property
    def held(self) -> Mask:
        """The things that are at a hand."""
        return components_touching(self.things & (self.body_parts == 0), self.near_hand)

    def without_hands(self, mask: Mask) -> Mask:
        """Return an object's mask less the hands that SAM took in. One that passes for a hand stays whole."""
        rest = mask & ~open_mask(self.body_parts == HAND, CONFIG.fringe_px)
        return rest if covered_share(rest, mask) > _MIN_REST_SHARE else mask
