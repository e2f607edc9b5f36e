"""A small network on DINOv2's patches that finds hands, heads, bodies and things, and tells which way is up.

`python -m training.body_parts` fits it. A robot's gripper counts as a hand, and its arm as a body.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from affkg.ingest.networks import perceptron
from affkg.ingest.networks.sam import resize_image
from affkg.ingest.networks.weights import DINO_PATCH

NOBODY, BODY, HEAD, HAND, THING = CLASSES = range(5)
"""A thing is what a hand could take up. Nobody is the room and its furniture."""
ACTOR = BODY, HEAD, HAND
PATCHES = 32 * 24
"""Into about so many patches a picture is cut."""
CELLS = 3
"""A patch is classified in so many cells across, and down."""
WEIGHTS = Path(__file__).with_name("body_parts.npz")


@dataclass(frozen=True)
class BodyParts:
    """The network's output for one picture."""

    chances: NDArray[np.float32]
    """(rows, columns, 5), stretched over the picture: the probability of each class."""
    up: NDArray[np.float32]
    """(3,) in the optical frame: roughly against gravity. The shorter it is, the less the patches agree."""


def resize_to_patches(color: NDArray[np.uint8], patches: int = PATCHES) -> NDArray[np.uint8]:
    """Return a picture at the size at which it has about so many of DINOv2's patches."""
    height, width = color.shape[:2]
    across, down = (max(2, round(side * (patches / (width * height)) ** 0.5)) for side in (width, height))
    return resize_image(color, DINO_PATCH * across, DINO_PATCH * down)


def classify(patches: NDArray[np.float32]) -> BodyParts:
    """Return the class probabilities and the direction up, from DINOv2's features (rows, columns, 384)."""
    outputs, (rows, columns, _) = perceptron.apply(WEIGHTS, patches), patches.shape
    logits = outputs[..., 3:].reshape(rows, columns, CELLS, CELLS, -1).swapaxes(1, 2)
    chances = softmax(logits.reshape(rows * CELLS, columns * CELLS, -1), axis=2)
    return BodyParts(chances, outputs[..., :3].mean(axis=(0, 1)))
