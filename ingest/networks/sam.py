"""SAM 2.1 on arrays: masks from prompts, and from the memory of earlier masks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from affkg.ingest.networks.cpu import CpuRuntime
from affkg.ingest.networks.cuda import TorchRuntime
from affkg.ingest.networks.weights import MASK_AGES, SAM, SAM_SIZE, TILE_SIDE

STABILITY_LOGIT = 1
"""A mask is stable if it keeps its area when its threshold moves this far either way, as in SAM's paper."""
MIN_ALLOWED_SHARE, OUTSIDE_LOGIT = 0.25, -5
"""Where a mask is cut to a region, a cell with less of its area in the region gets at most this logit."""
_PADDING, _BOX_CORNERS = -1, (2, 3)
"""SAM's labels for the points of a prompt that are no clicks."""
Logits = NDArray[np.float32]
Tile = Sequence[Any]
"""What SAM keeps of a piece of an image in which it tracks, on the device that computed it."""


@dataclass(frozen=True)
class Embedding:
    """What SAM keeps of one image: about 4 MB, on the device that computed it."""

    features: Sequence[Any]
    width: int
    height: int


@dataclass(frozen=True, eq=False)
class SamMask:
    """One mask that SAM predicts."""

    logits: Logits
    """Stretched over the whole image or tile, and positive inside the mask."""
    score: float
    """SAM's estimate of its IoU with the truth."""
    pointer: NDArray[np.float32]
    """(256,): SAM's summary of the object."""

    @property
    def quality(self) -> float:
        """The score, lowered where the mask's edge is vague."""
        levels = STABILITY_LOGIT, -STABILITY_LOGIT
        sharp, vague = (int(np.count_nonzero(self.logits > level)) for level in levels)
        return float(self.score * np.sqrt(sharp / max(vague, 1)))

    def within(self, allowed: NDArray[np.bool_]) -> SamMask:
        """Return the part of the mask that lies in another, which has any size."""
        shares = cv2.resize(allowed.astype(np.float32), self.logits.shape[::-1], interpolation=cv2.INTER_AREA)
        outside = np.minimum(self.logits, OUTSIDE_LOGIT)
        return replace(self, logits=np.where(shares > MIN_ALLOWED_SHARE, self.logits, outside))

    def mask(self, shape: tuple[int, ...]) -> NDArray[np.bool_]:
        """Return the mask at a height and width."""
        return np.asarray(cv2.resize(self.logits, (shape[1], shape[0])) > 0)


@dataclass(frozen=True)
class SamMemory:
    """What SAM keeps of one object in one image."""

    features: NDArray[np.float32]
    """(patches, 64)."""
    pointer: NDArray[np.floating]


class Sam:
    """The parts of SAM 2.1. Coordinates are pixels of the encoded image."""

    def __init__(self, runtime: CpuRuntime | TorchRuntime) -> None:
        self._runtime, self._fetch = runtime, runtime.fetch
        self._graphs: dict[str, Callable[..., Sequence[Any]]] = {}

    def encode(self, color: NDArray[np.uint8]) -> Embedding:
        """Prepare an RGB image of any size for the other methods."""
        return Embedding(self._run("encoder", resize_image(color, *SAM_SIZE)), color.shape[1], color.shape[0])

    def segment(
        self,
        embedding: Embedding,
        box: ArrayLike | None = None,
        points: ArrayLike | None = None,
        labels: ArrayLike | None = None,
    ) -> list[SamMask]:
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
        click_labels = np.ones(len(clicks)) if labels is None else np.reshape(labels, len(clicks))
        coordinates = (np.vstack([corners, clicks, [0, 0]]) + 0.5) / [embedding.width, embedding.height]
        point_labels = np.concatenate([_BOX_CORNERS[: len(corners)], click_labels, [_PADDING]])
        outputs = self._run(
            "decoder", *embedding.features, coordinates.astype(np.float32), point_labels.astype(np.int64)
        )
        logits, scores, pointers, _ = map(self._fetch, outputs)
        return [SamMask(*mask) for mask in zip(logits, scores.tolist(), pointers, strict=True)]

    def encode_tile(self, color: NDArray[np.uint8]) -> Tile:
        """Prepare an RGB image of any size for tracking, at a quarter of `encode`'s cost."""
        return self._run("tile_encoder", resize_image(color, TILE_SIDE, TILE_SIDE))

    def memorize(self, tile: Tile, mask: NDArray[np.bool_], pointer: NDArray[np.floating]) -> SamMemory:
        """Encode an object's mask, which covers a tile at any size."""
        (features,) = self._run(
            "memory_encoder", tile[0], cv2.resize(mask.astype(np.float32), (TILE_SIDE, TILE_SIDE))
        )
        return SamMemory(self._fetch(features), pointer)

    def propagate(self, tile: Tile, prompted: SamMemory, recent: Sequence[SamMemory]) -> SamMask | None:
        """Find an object in a tile, or return None if it does not show. The latest memory comes first."""
        memories = [prompted, *recent]
        features, pointers = (
            np.array([memory.features for memory in memories]),
            np.array([memory.pointer for memory in memories]),
        )
        # The last of the masks' time codes marks the prompted one.
        ages = np.arange(-1, len(recent)) % MASK_AGES, np.array([len(memories), *range(1, len(memories))])
        logits, scores, new_pointers, presence = map(
            self._fetch, self._run("propagator", *tile, features, pointers, *ages)
        )
        best = 1 + int(scores[1:].argmax())
        return SamMask(logits[best], float(scores[best]), new_pointers[best]) if presence[0] > 0 else None

    def load(self, *graphs: str) -> None:
        """Load parts now, such as `encoder` and `decoder`, and not when they are first run."""
        for graph in graphs:
            if graph not in self._graphs:
                self._graphs[graph] = self._runtime.load(SAM, graph)

    def _run(self, graph: str, *inputs: Any) -> Sequence[Any]:
        self.load(graph)
        return self._graphs[graph](*inputs)


def resize_image(color: NDArray[np.uint8], width: int, height: int) -> NDArray[Any]:
    """Return an image at another size, without aliasing."""
    shrinks = color.shape[1] > width and color.shape[0] > height
    return cv2.resize(color, (width, height), interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR)
