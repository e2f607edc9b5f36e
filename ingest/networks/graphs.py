"""The networks as torch modules that take and return plain tensors, for CUDA and for conversion."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from affkg.errors import ModelError
from affkg.ingest.networks.dino import Dino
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


class _Normalise(nn.Module):
    """(height, width, 3) RGB bytes to a batch of one with ImageNet's statistics."""

    def __init__(self) -> None:
        super().__init__()
        self.mean = nn.Buffer(255 * torch.tensor([0.485, 0.456, 0.406]).view(1, 3, 1, 1))
        self.scale = nn.Buffer(1 / (255 * torch.tensor([0.229, 0.224, 0.225]).view(1, 3, 1, 1)))

    def forward(self, color: Tensor) -> Tensor:
        return (color[None].permute(0, 3, 1, 2).float() - self.mean) * self.scale


class Detector(nn.Module):
    """Any image to DETR's boxes (centre and size, 0 to 1), with the chances of a person and of a thing."""

    def __init__(self, detr: Any) -> None:
        super().__init__()
        self.normalise = _Normalise()
        self.detr = detr
        self.person = detr.config.label2id["person"]
        furniture = [detr.config.label2id[name] for name in ("dining table", "bed")]
        self.things = nn.Buffer(torch.ones(detr.class_labels_classifier.out_features))
        self.things[[self.person, *furniture, -1]] = 0

    def forward(self, color: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        # One image has no padding, so the attention masks of DETR's own forward pass are left out.
        model = self.detr.model
        features = model.input_projection(model.backbone.model(self.normalise(color))[-1])
        everywhere = torch.ones_like(features[:, 0], dtype=torch.bool)
        position = model.position_embedding(features.shape, features.device, torch.float32, everywhere)
        position = position.flatten(2).transpose(1, 2)
        memory = model.encoder(features.flatten(2).transpose(1, 2), spatial_position_embeddings=position)
        queries = model.query_position_embeddings.weight[None]
        found = model.decoder(
            torch.zeros_like(queries),
            encoder_hidden_states=memory.last_hidden_state,
            spatial_position_embeddings=position,
            object_queries_position_embeddings=queries,
        ).last_hidden_state[0]
        chances = self.detr.class_labels_classifier(found).softmax(-1)
        return self.detr.bbox_predictor(found).sigmoid(), chances[:, self.person], chances @ self.things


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
    return {"detector": (Detector(detr), (torch.zeros(256, 320, 3, dtype=torch.uint8),))}


def _sam(folder: Path) -> Graphs:
    from transformers import Sam2VideoConfig, Sam2VideoModel

    sam = _pretrained(Sam2VideoModel, folder, Sam2VideoConfig.from_json_file(folder / "config.json"))

    def encoder(width: int, height: int) -> tuple[nn.Module, tuple[Tensor, ...]]:
        example = torch.zeros(height, width, 3, dtype=torch.uint8)
        return nn.Sequential(_Normalise(), SamEncoder(sam, height, width)), (example,)

    def embedding(width: int, height: int) -> tuple[Tensor, ...]:
        patches = width * height // 16**2
        return torch.zeros(patches, 256), torch.zeros(4 * patches, 64), torch.zeros(16 * patches, 32)

    tile, prompt = embedding(TILE_SIDE, TILE_SIDE), (torch.zeros(3, 2), torch.zeros(3, dtype=torch.int64))
    memories = torch.zeros(3, len(tile[0]), 64), torch.zeros(3, 256), torch.arange(3), torch.arange(3)
    return {
        "encoder": encoder(*SAM_SIZE),
        "decoder": (SamDecoder(sam, *SAM_SIZE[::-1]), (*embedding(*SAM_SIZE), *prompt)),
        "tile_encoder": encoder(TILE_SIDE, TILE_SIDE),
        "memorizer": (SamMemoryEncoder(sam), (tile[0], torch.zeros(TILE_SIDE, TILE_SIDE))),
        "propagator": (SamPropagator(sam, SamDecoder(sam, TILE_SIDE, TILE_SIDE)), (*tile, *memories)),
    }


def _dino(folder: Path) -> Graphs:
    from transformers import Dinov2Config, Dinov2Model

    dino = _pretrained(Dinov2Model, folder, Dinov2Config.from_json_file(folder / "config.json"))
    example = torch.zeros(24 * DINO_PATCH, 32 * DINO_PATCH, 3, dtype=torch.uint8)
    return {"describer": (nn.Sequential(_Normalise(), Dino(dino)), (example,))}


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
