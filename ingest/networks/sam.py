"""SAM 2.1 on arrays: masks from prompts, and from the memory of earlier masks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit

from affkg.ingest.networks.cpu import CpuRuntime
from affkg.ingest.networks.cuda import TorchRuntime
from affkg.ingest.networks.weights import SAM, SAM_SIZE

Logits = NDArray[np.float32]
Window = tuple[slice, slice]
"""Rows and columns of SAM's patches."""

PATCH, LOGITS_A_PATCH = 16, 4
CELLS = np.arange(SAM_SIZE[0] * SAM_SIZE[1] // PATCH**2).reshape(SAM_SIZE[1] // PATCH, -1)
"""Each patch's number. An object pointer, which has no place, gets the next."""
WHOLE: Window = (slice(0, CELLS.shape[0]), slice(0, CELLS.shape[1]))
MEMORY_AGES, POINTER_AGES = 7, 16
"""SAM's time codes: those of masks, the last of which marks the prompted one, and then those of pointers."""
TILE = 16
"""The patches across a tile, which is a quarter of the image."""
ABSENT = -20.0
"""The logit of a pixel that was not looked at."""


@dataclass(frozen=True)
class Embedding:
    """What SAM keeps of one image: about 4 MB, on the device that computed it."""

    features: Sequence[Any]
    width: int
    height: int


@dataclass(frozen=True, eq=False)
class Prediction:
    """One mask."""

    logits: Logits
    """(128, 128), stretched over the whole image and positive inside the mask."""
    score: float
    """SAM's estimate of its IoU with the truth."""
    pointer: NDArray[np.float32]
    """(256,): SAM's summary of the object."""
    is_cut: bool = False
    """Whether it runs into the side of the window that was looked at."""

    @property
    def quality(self) -> float:
        """The score, lowered where the mask's edge is vague."""
        sharp, vague = (int(np.count_nonzero(self.logits > level)) for level in (1, -1))
        return float(self.score * np.sqrt(sharp / max(vague, 1)))

    def within(self, allowed: NDArray[np.bool_]) -> Prediction:
        """Return the part of the mask that lies in another, which has any size."""
        shares = cv2.resize(allowed.astype(np.float32), self.logits.shape[::-1], interpolation=cv2.INTER_AREA)
        return replace(self, logits=np.where(shares > 0.25, self.logits, np.minimum(self.logits, -5)))

    def mask(self, shape: tuple[int, ...]) -> NDArray[np.bool_]:
        """Return the mask at a height and width."""
        return np.asarray(cv2.resize(self.logits, (shape[1], shape[0])) > 0)


@dataclass(frozen=True)
class Memory:
    """What SAM keeps of one object in one image."""

    cells: NDArray[np.int64]
    features: NDArray[np.float32]
    """(cells, 64)."""
    pointer: NDArray[np.float32]


class Sam:
    """The parts of SAM 2.1. Coordinates are pixels of the encoded image."""

    def __init__(self, runtime: CpuRuntime | TorchRuntime) -> None:
        self._runtime, self._fetch = runtime, runtime.fetch
        self.has_tiles = isinstance(runtime, CpuRuntime)
        """Whether to encode tiles. A GPU takes no longer over the whole image."""
        self._encoder, self._decoder, self._memorizer, self._propagator = (
            runtime.load(SAM, graph) for graph in ("encoder", "decoder", "memorizer", "propagator")
        )

    def encode(self, color: NDArray[np.uint8]) -> Embedding:
        """Prepare an RGB image of any size for the other methods."""
        return Embedding(self._encoder(resized(color, *SAM_SIZE)), color.shape[1], color.shape[0])

    def encode_tile(self, color: NDArray[np.uint8], tile: Window) -> Embedding:
        """Prepare only some patches of an image, `TILE` across and down. The others' features are 0."""
        rows, columns = (slice(PATCH * side.start, PATCH * side.stop) for side in tile)
        blocks = np.arange(CELLS.size * LOGITS_A_PATCH**2).reshape(LOGITS_A_PATCH * len(CELLS), -1)
        crop, features = resized(color, *SAM_SIZE)[rows, columns].copy(), []
        for part in self._tile_encoder(crop, blocks[_in_logits(tile)].copy()):
            whole = np.zeros((*CELLS.shape, part.size // TILE**2), np.float32)
            whole[tile] = part.reshape(TILE, TILE, -1)
            features.append(whole.reshape(-1, part.shape[1]))
        return Embedding(features, color.shape[1], color.shape[0])

    @cached_property
    def _tile_encoder(self) -> Callable[..., Sequence[Any]]:
        return self._runtime.load(SAM, "tile_encoder")

    def segment(
        self,
        embedding: Embedding,
        box: ArrayLike | None = None,
        points: ArrayLike | None = None,
        labels: ArrayLike | None = None,
    ) -> list[Prediction]:
        """Return SAM's single answer to a box, points or both, and then its three alternatives.

        Args:
            embedding: From `encode`.
            box: `[x0, y0, x1, y1]`.
            points: (n, 2), x then y.
            labels: (n,), 1 for a point on the thing (the default) and 0 for one off it.
        """
        corners = np.reshape([] if box is None else box, (-1, 2))
        clicks = np.reshape([] if points is None else points, (-1, 2))
        if not len(corners) + len(clicks):
            raise ValueError("segment needs a box or a point")
        kinds = np.ones(len(clicks)) if labels is None else np.reshape(labels, len(clicks))
        places = (np.vstack([corners, clicks, [0, 0]]) + 0.5) / [embedding.width, embedding.height]
        meanings = np.concatenate([[2, 3][: len(corners)], kinds, [-1]])
        outputs = self._decoder(*embedding.features, places.astype(np.float32), meanings.astype(np.int64))
        logits, scores, pointers = map(self._fetch, outputs)
        return [Prediction(*own) for own in zip(logits, scores.tolist(), pointers, strict=True)]

    def memorize(self, embedding: Embedding, mask: Prediction, window: Window) -> Memory:
        """Encode a mask with the patches of a window around it."""
        patches = embedding.features[0].reshape(*CELLS.shape, -1)[window]
        size = PATCH * patches.shape[1], PATCH * patches.shape[0]
        shares = expit(cv2.resize(mask.logits[_in_logits(window)], size))
        (features,) = self._memorizer(patches * 1, shares)  # The product is a compact copy, on any device.
        return Memory(CELLS[window].ravel(), self._fetch(features), mask.pointer)

    def propagate(
        self, embedding: Embedding, prompted: Memory, recent: Sequence[Memory], window: Window
    ) -> Prediction | None:
        """Find an object in a window, or return None if it does not show. The latest memory comes first."""
        memories, cells = [prompted, *recent], CELLS[window]
        pointers = np.reshape([memory.pointer for memory in memories], (-1, 64))
        mask_ages = [MEMORY_AGES - 1, *range(len(recent))]
        pointer_ages = MEMORY_AGES + np.array([len(memories), *range(1, len(memories))])
        outputs = self._propagator(
            *embedding.features,
            cells.ravel(),
            np.vstack([*(memory.features for memory in memories), pointers]),
            np.concatenate([*(memory.cells for memory in memories), np.full(len(pointers), CELLS.size)]),
            np.r_[np.repeat(mask_ages, [len(memory.cells) for memory in memories]), pointer_ages.repeat(4)],
        )
        pixels, scores, found, presence = map(self._fetch, outputs)
        if presence[0] <= 0:
            return None
        best = 1 + int(scores[1:].argmax())
        logits = np.full(np.multiply(CELLS.shape, LOGITS_A_PATCH), ABSENT, np.float32)
        nested = pixels[:, best].reshape(*cells.shape, 2, 2, 2, 2).transpose(0, 2, 4, 1, 3, 5)
        logits[_in_logits(window)] = nested.reshape(LOGITS_A_PATCH * len(cells), -1)
        unseen = cv2.dilate((logits == ABSENT).view(np.uint8), np.ones((3, 3), np.uint8)) > 0
        return Prediction(logits, float(scores[best]), found[best], bool((logits[unseen] > 0).any()))


class EncodedImage:
    """An image that SAM encodes when it is asked for, and only in tiles while those will do."""

    def __init__(self, sam: Sam, color: NDArray[np.uint8]) -> None:
        self._sam, self._color = sam, color
        self._parts: list[tuple[Window, Embedding]] = []

    def around(self, window: Window = WHOLE) -> Embedding:
        """Return an embedding that has the patches of a window."""
        for part, embedding in reversed(self._parts):
            if all(
                outer.start <= own.start and own.stop <= outer.stop
                for own, outer in zip(window, part, strict=True)
            ):
                return embedding
        if self._sam.has_tiles and len(self._parts) < 2 and max(CELLS[window].shape) <= TILE:
            rows, columns = (
                _span((own.start + own.stop) / 2, TILE, side) for own, side in zip(window, WHOLE, strict=True)
            )
            self._parts.append(((rows, columns), self._sam.encode_tile(self._color, (rows, columns))))
        else:
            self._parts = [(WHOLE, self._sam.encode(self._color))]
        return self._parts[-1][1]


def window_around(
    mask: NDArray[np.bool_], margin: float, within: Window = WHOLE, grid: tuple[int, ...] = CELLS.shape
) -> Window:
    """Return the patches of a mask of any size, with `margin` more on each side, in sides of whole fours.

    Few distinct sizes let the runtime reuse its kernels. `grid` is the rows and columns of all patches.
    """
    x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
    middles, lengths = (
        np.multiply(own, grid) / mask.shape for own in ((y + height / 2, x + width / 2), (height, width))
    )
    counts = 4 * np.ceil((lengths + 2 * margin) / 4)
    rows, columns = (_span(*side) for side in zip(middles, counts, within, strict=True))
    return rows, columns


def _span(middle: float, count: float, within: slice) -> slice:
    length = int(min(count, within.stop - within.start))
    first = int(np.clip(round(middle - length / 2), within.start, within.stop - length))
    return slice(first, first + length)


def resized(color: NDArray[np.uint8], width: int, height: int) -> NDArray[Any]:
    """Return an image at another size, without aliasing."""
    shrinks = color.shape[1] > width and color.shape[0] > height
    return cv2.resize(color, (width, height), interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR)


def _in_logits(window: Window) -> Window:
    rows, columns = (slice(LOGITS_A_PATCH * side.start, LOGITS_A_PATCH * side.stop) for side in window)
    return rows, columns
