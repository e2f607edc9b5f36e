"""The pretrained networks: DETR finds people, SAM 2.1 turns prompts into masks, and DINOv2 describes."""

import math
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from affkg.errors import InputError, ModelError
from affkg.ingest.networks.cpu import CpuRuntime
from affkg.ingest.networks.cuda import TorchRuntime, cuda_present
from affkg.ingest.networks.pose import Pose
from affkg.ingest.networks.weights import DETR, DINO, DINO_SIDE, SAM, SAM_SIZE

DETECTOR_PIXELS = 320 * 256
"""The area at which DETR sees an image, whatever its shape."""

Found = list[tuple[NDArray[np.float32], float]]
"""Boxes `[x0, y0, x1, y1]` with their scores, best first."""


@dataclass(frozen=True)
class Embedding:
    """What SAM keeps of one image: about 4 MB, on the device that computed it."""

    features: Sequence[Any]
    width: int
    height: int


class Networks:
    """The networks, each loaded when it is first used. One thread may use them at a time.

    Args:
        models: A folder with the weights. By default they are downloaded from Hugging Face.
        device: `cpu`, `cuda`, or `auto` for CUDA where it is present.

    Raises:
        ModelError: From any method, if weights cannot be fetched or loaded, or the device is absent.
    """

    def __init__(self, models: Path | None = None, device: str = "auto") -> None:
        if device not in ("auto", "cpu", "cuda"):
            raise InputError(f"There is no device {device!r}. Choose auto, cpu or cuda.")
        self._models = models
        self._device = device

    @cached_property
    def device(self) -> str:
        """Where the networks run: `cpu` or `cuda`."""
        if self._device != "cpu" and cuda_present():
            return "cuda"
        if self._device == "cuda":
            raise ModelError(
                "torch finds no CUDA GPU. Check the driver with nvidia-smi, or use --device cpu."
            )
        return "cpu"

    def people(self, color: NDArray[np.uint8], min_score: float = 0.5) -> Found:
        """Return the box `[x0, y0, x1, y1]` and score of each person or bare arm in an image, best first."""
        return self._detect(color, DETECTOR_PIXELS, min_score)[0]

    def people_and_things(self, color: NDArray[np.uint8]) -> tuple[Found, Found]:
        """Return the people in an image, and the things of COCO's classes, from a closer look."""
        return self._detect(color, 3 * DETECTOR_PIXELS, 0.5)

    def describe(self, color: NDArray[np.uint8]) -> NDArray[np.float32]:
        """Return DINOv2's 384 numbers, of length 1, for a square RGB image."""
        (vector,) = map(self._runtime.fetch, self.describer(_resized(color, DINO_SIDE, DINO_SIDE)))
        return np.asarray(vector / np.linalg.norm(vector))

    def _detect(self, color: NDArray[np.uint8], pixels: int, min_score: float) -> tuple[Found, Found]:
        height, width = color.shape[:2]
        scale = math.sqrt(pixels / (width * height))
        across, down = (32 * max(1, round(side * scale / 32)) for side in (width, height))
        boxes, *chances = map(self._runtime.fetch, self._detector(_resized(color, across, down)))
        corners = np.hstack([boxes[:, :2] - boxes[:, 2:] / 2, boxes[:, :2] + boxes[:, 2:] / 2]).clip(0, 1)
        corners *= np.array([width, height, width, height], np.float32)
        # On images this small, DETR answers several times for one person.
        extents = np.hstack([corners[:, :2], corners[:, 2:] - corners[:, :2]])
        people, things = (
            [
                (corners[k], float(scores[k]))
                for k in cv2.dnn.NMSBoxes(extents.tolist(), scores.tolist(), min_score, 0.4)
            ]
            for scores in chances
        )
        return people, things

    def encode(self, color: NDArray[np.uint8]) -> Embedding:
        """Prepare an RGB image of any size for `segment`."""
        return Embedding(self._encoder(_resized(color, *SAM_SIZE)), color.shape[1], color.shape[0])

    def segment(
        self,
        embedding: Embedding,
        box: ArrayLike | None = None,
        points: ArrayLike | None = None,
        labels: ArrayLike | None = None,
    ) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """Return four masks for a box, points or both, given in pixels of the encoded image.

        Args:
            embedding: From `encode`.
            box: `[x0, y0, x1, y1]`.
            points: (n, 2), x then y.
            labels: (n,), 1 for a point on the thing (the default) and 0 for one off it.

        Returns:
            Logits (4, 128, 128), stretched over the whole image and positive inside the mask, and each
            mask's predicted IoU (4,). Mask 0 is SAM's single answer; 1 to 3 are its alternatives.
        """
        corners = np.reshape([] if box is None else box, (-1, 2))
        clicks = np.reshape([] if points is None else points, (-1, 2))
        if not len(corners) + len(clicks):
            raise ValueError("segment needs a box or a point")
        kinds = np.ones(len(clicks)) if labels is None else np.reshape(labels, len(clicks))
        places = (np.vstack([corners, clicks, [0, 0]]) + 0.5) / [embedding.width, embedding.height]
        meanings = np.concatenate([[2, 3][: len(corners)], kinds, [-1]])
        outputs = self._decoder(*embedding.features, places.astype(np.float32), meanings.astype(np.int64))
        logits, scores = map(self._runtime.fetch, outputs)
        return logits, scores

    @cached_property
    def _runtime(self) -> CpuRuntime | TorchRuntime:
        return TorchRuntime(self._models) if self.device == "cuda" else CpuRuntime(self._models)

    @cached_property
    def _detector(self) -> Callable[..., Sequence[Any]]:
        return self._runtime.load(DETR, "detector")

    @cached_property
    def _encoder(self) -> Callable[..., Sequence[Any]]:
        return self._runtime.load(SAM, "encoder")

    @cached_property
    def _decoder(self) -> Callable[..., Sequence[Any]]:
        return self._runtime.load(SAM, "decoder")

    @cached_property
    def describer(self) -> Callable[..., Sequence[Any]]:
        """DINOv2. Reading this loads it, and so tells whether it can be had."""
        return self._runtime.load(DINO, "describer")

    @cached_property
    def pose(self) -> Pose | None:
        """The pose network, or None, after one warning, if it cannot be had."""
        return Pose.load(self._models)


def loaded(models: Path | None = None, device: str = "auto") -> Networks:
    """Return this thread's networks, so that a batch of recordings loads them once."""
    return _loaded(models, device, threading.get_ident())


@lru_cache(4)
def _loaded(models: Path | None, device: str, thread: int) -> Networks:
    return Networks(models, device)


def _resized(color: NDArray[np.uint8], width: int, height: int) -> NDArray[Any]:
    shrinks = color.shape[1] > width and color.shape[0] > height
    return cv2.resize(color, (width, height), interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR)
