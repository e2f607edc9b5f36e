"""The networks as torch modules that take and return plain tensors, for CUDA and for conversion."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from affkg.errors import ModelError
from affkg.ingest.networks.sam_decoder import SamDecoder
from affkg.ingest.networks.sam_encoder import SamEncoder
from affkg.ingest.networks.sam_memory import SamMemoryEncoder, SamPropagator
from affkg.ingest.networks.weights import (
    DETR,
    DINO,
    DINO_PATCH,
    SAM,
    SAM_SIZE,
    TILE_SIDE,
    Checkpoint,
    configure_hub,
    first_line,
)

Graphs = dict[str, tuple[nn.Module, tuple[Tensor, ...]]]
"""Modules by name, each with example inputs."""


class Normalise(nn.Module):
    """(height, width, 3) RGB bytes to a batch of one with ImageNet's statistics."""

    def __init__(self) -> None:
        super().__init__()
        self.mean = nn.Buffer(255 * torch.tensor([0.485, 0.456, 0.406]).view(1, 3, 1, 1))
        self.scale = nn.Buffer(1 / (255 * torch.tensor([0.229, 0.224, 0.225]).view(1, 3, 1, 1)))

    def forward(self, color: Tensor) -> Tensor:
        return (color[None].permute(0, 3, 1, 2).float() - self.mean) * self.scale


class DetrDetector(nn.Module):
    """RGB bytes (height, width, 3) to DETR's 100 answers.

    It returns their boxes (100, 4) as centre and size from 0 to 1, the probability (100,) that each is a
    person, and that it is a thing of another class than a table or a bed.
    """

    def __init__(self, detr: Any) -> None:
        super().__init__()
        self.normalise, self.detr = Normalise(), detr
        self.person = detr.config.label2id["person"]
        furniture = [detr.config.label2id[name] for name in ("dining table", "bed")]
        self.things = nn.Buffer(torch.ones(detr.config.num_labels + 1))  # The last class is "nothing".
        self.things[[self.person, *furniture, -1]] = 0

    def forward(self, color: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        output = self.detr(self.normalise(color))
        probabilities = output.logits[0].softmax(-1)
        return output.pred_boxes[0], probabilities[:, self.person], probabilities @ self.things


class DinoFeatures(nn.Module):
    """RGB bytes (height, width, 3) to DINOv2's class token (384,) and its patch tokens (patches, 384)."""

    def __init__(self, dino: Any) -> None:
        super().__init__()
        self.normalise, self.dino = Normalise(), dino

    def forward(self, color: Tensor) -> tuple[Tensor, Tensor]:
        tokens = self.dino(self.normalise(color)).last_hidden_state[0]
        return tokens[0], tokens[1:]


def _pretrained(architecture: Any, folder: Path, config: Any) -> Any:
    model, report = architecture.from_pretrained(
        folder, config=config, use_safetensors=True, local_files_only=True, output_loading_info=True
    )
    if report["missing_keys"]:
        raise ValueError(f"{len(report['missing_keys'])} tensors are missing")
    return model.eval().requires_grad_(False)


def _detr(folder: Path) -> Graphs:
    from transformers import DetrConfig, DetrForObjectDetection

    detr = _pretrained(DetrForObjectDetection, folder, DetrConfig.from_json_file(folder / "config.json"))
    return {"detector": (DetrDetector(detr), (torch.zeros(256, 320, 3, dtype=torch.uint8),))}


def _sam(folder: Path) -> Graphs:
    from transformers import Sam2VideoConfig, Sam2VideoModel

    sam = _pretrained(Sam2VideoModel, folder, Sam2VideoConfig.from_json_file(folder / "config.json"))

    def encoder(width: int, height: int) -> tuple[nn.Module, tuple[Tensor, ...]]:
        example = torch.zeros(height, width, 3, dtype=torch.uint8)
        return nn.Sequential(Normalise(), SamEncoder(sam, height, width)), (example,)

    def embedding(width: int, height: int) -> tuple[Tensor, ...]:
        patches = width * height // 16**2
        return torch.zeros(patches, 256), torch.zeros(4 * patches, 64), torch.zeros(16 * patches, 32)

    tile, prompt = embedding(TILE_SIDE, TILE_SIDE), (torch.zeros(3, 2), torch.zeros(3, dtype=torch.int64))
    memories = torch.zeros(3, len(tile[0]), 64), torch.zeros(3, 256), torch.arange(3), torch.arange(3)
    return {
        "encoder": encoder(*SAM_SIZE),
        "decoder": (SamDecoder(sam, *SAM_SIZE[::-1]), (*embedding(*SAM_SIZE), *prompt)),
        "tile_encoder": encoder(TILE_SIDE, TILE_SIDE),
        "memory_encoder": (SamMemoryEncoder(sam), (tile[0], torch.zeros(TILE_SIDE, TILE_SIDE))),
        "propagator": (SamPropagator(sam, SamDecoder(sam, TILE_SIDE, TILE_SIDE)), (*tile, *memories)),
    }


def _dino(folder: Path) -> Graphs:
    from transformers import Dinov2Config, Dinov2Model

    dino = _pretrained(Dinov2Model, folder, Dinov2Config.from_json_file(folder / "config.json"))
    example = torch.zeros(24 * DINO_PATCH, 32 * DINO_PATCH, 3, dtype=torch.uint8)
    return {"features": (DinoFeatures(dino), (example,))}


_BUILDERS: dict[str, Callable[[Path], Graphs]] = {DETR.name: _detr, SAM.name: _sam, DINO.name: _dino}


def build(checkpoint: Checkpoint, folder: Path) -> Graphs:
    """Load a checkpoint's modules from its folder.

    Raises:
        ModelError: The files are damaged, or another model's.
    """
    configure_hub()
    from transformers.utils import logging

    logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        return _BUILDERS[checkpoint.name](folder)
    except Exception as error:  # safetensors, json and transformers share no error class.
        raise ModelError(
            f"{folder} does not hold {checkpoint.repository} ({first_line(error)}). "
            "Delete its files and download them again."
        ) from error
