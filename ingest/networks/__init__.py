"""The pretrained networks: DETR finds people, SAM 2.1 outlines, DINOv2 describes and SigLIP 2 names."""

import logging
import math
import threading
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from affkg.errors import InputError, ModelError
from affkg.ingest.networks.cpu import CpuRuntime
from affkg.ingest.networks.cuda import TorchRuntime, claim_gpu, cuda_present
from affkg.ingest.networks.pose import PoseEstimator
from affkg.ingest.networks.sam import Embedding, Sam, resize_image
from affkg.ingest.networks.siglip import ImageEncoder, TextEncoder
from affkg.ingest.networks.weights import DETR, DINO, DINO_PATCH, DINO_SIDE

log = logging.getLogger(__name__)

DETECTOR_PIXELS = 320 * 256
"""The area at which DETR sees an image, whatever its shape. Things, being small, get three times that."""
DETECTOR_STRIDE_PX = 32
"""The image's sides are multiples of the stride of DETR's backbone."""
MIN_DETECTION_SCORE, DUPLICATE_IOU = 0.5, 0.4
"""A detection is likelier than not, and overlaps no better one by more than this."""

Detections = list[tuple[NDArray[np.float32], float]]
"""Boxes `[x0, y0, x1, y1]` with their scores, best first."""


class Networks:
    """The networks, each loaded when it is first used. One thread may use them at a time.

    Args:
        models: A folder with the weights. By default they are downloaded from Hugging Face.
        device: `cpu`, `cuda`, or `auto` for CUDA where it works.

    Raises:
        ModelError: From any method, if weights cannot be fetched or loaded, or `cuda` cannot be used.
    """

    def __init__(self, models: Path | None = None, device: str = "auto") -> None:
        if device not in ("auto", "cpu", "cuda"):
            raise InputError(f"There is no device {device!r}. Choose auto, cpu or cuda.")
        self._models = models
        self._device = device

    @cached_property
    def device(self) -> str:
        """Where the networks run: `cpu` or `cuda`."""
        if self._device == "cpu" or (self._device == "auto" and not cuda_present()):
            return "cpu"
        if not cuda_present():
            raise ModelError(
                "torch finds no CUDA GPU. Check that nvidia-smi shows one, with a driver that is new enough, "
                "and that this build of torch has CUDA. Or use --device cpu."
            )
        try:
            claim_gpu()
        except ModelError as error:
            if self._device == "cuda":
                raise
            log.warning("The networks run on the processor. %s", error)
            return "cpu"
        return "cuda"

    def people(self, color: NDArray[np.uint8], min_score: float = MIN_DETECTION_SCORE) -> Detections:
        """Return the box `[x0, y0, x1, y1]` and score of each person or bare arm in an image, best first."""
        return self._detect(color, DETECTOR_PIXELS, min_score)[0]

    def people_and_things(self, color: NDArray[np.uint8]) -> tuple[Detections, Detections]:
        """Return the people in an image, and the things of COCO's classes, from a closer look."""
        return self._detect(color, 3 * DETECTOR_PIXELS, MIN_DETECTION_SCORE)

    def describe(self, color: NDArray[np.uint8]) -> NDArray[np.float32]:
        """Return DINOv2's 384 numbers, of length 1, for a square RGB image."""
        vector = self._runtime.fetch(self._dino(resize_image(color, DINO_SIDE, DINO_SIDE))[0])
        return np.asarray(vector / np.linalg.norm(vector))

    def patches(self, color: NDArray[np.uint8]) -> NDArray[np.float32]:
        """Return DINOv2's features (rows, columns, 384) of an RGB image whose sides are whole patches."""
        _, features = self._dino(np.ascontiguousarray(color))
        return np.asarray(
            self._runtime.fetch(features).reshape(len(color) // DINO_PATCH, -1, features.shape[1])
        )

    def embed_images(
        self, images: Sequence[NDArray[np.uint8]], masks: Sequence[NDArray[np.bool_]] | None = None
    ) -> NDArray[np.float32]:
        """Return SigLIP 2's unit vectors (n, 768) for RGB images, each of which is stretched to a square.

        With a mask for each, of any size and stretched likewise, the vector is of what the mask covers.
        """
        return self._image_encoder.embed(images, masks)

    def embed_texts(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Return SigLIP 2's unit vectors (n, 768) for texts, to compare with those of `embed_images`."""
        return self._text_encoder.embed(texts)

    def preload(self) -> None:
        """Load and run each network that an ingest uses, so that the first frames do not wait for them."""
        blank = np.zeros((DINO_SIDE, DINO_SIDE, 3), np.uint8)
        self.describe(blank)
        self.embed_images([blank])
        self.segment(self.encode(blank), [0, 0, DINO_SIDE, DINO_SIDE])
        self.sam.load("tile_encoder", "memory_encoder", "propagator")

    def load_for_picture(self, detector: bool) -> None:
        """Load, without running them, the networks that one picture needs; DETR only if `detector` is set."""
        self.sam.load("encoder", "decoder")
        _ = self._dino, self._image_encoder, detector and self._detector

    def _detect(
        self, color: NDArray[np.uint8], pixels: int, min_score: float
    ) -> tuple[Detections, Detections]:
        height, width = color.shape[:2]
        scale = math.sqrt(pixels / (width * height))
        stride = DETECTOR_STRIDE_PX
        across, down = (stride * max(1, round(side * scale / stride)) for side in (width, height))
        boxes, *probabilities = map(self._runtime.fetch, self._detector(resize_image(color, across, down)))
        corners = np.hstack([boxes[:, :2] - boxes[:, 2:] / 2, boxes[:, :2] + boxes[:, 2:] / 2]).clip(0, 1)
        corners *= np.array([width, height, width, height], np.float32)
        # On images this small, DETR answers several times for one person.
        extents = np.hstack([corners[:, :2], corners[:, 2:] - corners[:, :2]])
        people, things = (
            [
                (corners[k], float(scores[k]))
                for k in cv2.dnn.NMSBoxes(extents.tolist(), scores.tolist(), min_score, DUPLICATE_IOU)
            ]
            for scores in probabilities
        )
        return people, things

    def encode(self, color: NDArray[np.uint8]) -> Embedding:
        """Prepare an RGB image of any size for `segment`."""
        return self.sam.encode(color)

    def segment(
        self,
        embedding: Embedding,
        box: ArrayLike | None = None,
        points: ArrayLike | None = None,
        labels: ArrayLike | None = None,
    ) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """Return `Sam.segment`'s four masks as logits (4, 128, 128) and predicted IoUs (4,)."""
        masks = self.sam.segment(embedding, box, points, labels)
        return np.array([mask.logits for mask in masks]), np.array([mask.score for mask in masks], np.float32)

    @cached_property
    def sam(self) -> Sam:
        """SAM 2.1."""
        return Sam(self._runtime)

    @cached_property
    def _runtime(self) -> CpuRuntime | TorchRuntime:
        return TorchRuntime(self._models) if self.device == "cuda" else CpuRuntime(self._models)

    @cached_property
    def _detector(self) -> Callable[..., Sequence[Any]]:
        return self._runtime.load(DETR, "detector")

    @cached_property
    def _dino(self) -> Callable[..., Sequence[Any]]:
        return self._runtime.load(DINO, "features")

    @cached_property
    def _image_encoder(self) -> ImageEncoder:
        return ImageEncoder(self._models, self._runtime)

    @cached_property
    def _text_encoder(self) -> TextEncoder:
        return TextEncoder(self._models)

    @cached_property
    def pose(self) -> PoseEstimator | None:
        """The pose network, or None, after one warning, if it cannot be had."""
        return PoseEstimator.load(self._models)


def shared_networks(models: Path | None = None, device: str = "auto") -> Networks:
    """Return this thread's networks, so that a batch of recordings loads them once."""
    return _loaded(models, device, threading.get_ident())


@lru_cache(4)
def _loaded(models: Path | None, device: str, thread: int) -> Networks:
    return Networks(models, device)
