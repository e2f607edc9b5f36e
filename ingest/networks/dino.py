"""DINOv2 on an image of any size."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional


class Dino(nn.Module):
    """A normalised image to its class token (384,) and its patches' tokens (patches, 384), row by row."""

    def __init__(self, dino: Any) -> None:
        super().__init__()
        embeddings = dino.embeddings
        self.project = embeddings.patch_embeddings.projection
        self.layers, self.norm = dino.encoder.layer, dino.layernorm
        position, side = embeddings.position_embeddings, dino.config.image_size // dino.config.patch_size
        self.position = nn.Buffer(position[:, 1:].transpose(1, 2).reshape(1, -1, side, side).contiguous())
        self.first = nn.Buffer(embeddings.cls_token + position[:, :1])

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor]:
        patches = self.project(image)
        patches = patches + functional.interpolate(self.position, patches.shape[2:], mode="bicubic")
        tokens = torch.cat([self.first, patches.flatten(2).transpose(1, 2)], 1)
        for layer in self.layers:
            tokens = layer(tokens)
        tokens = self.norm(tokens[0])
        return tokens[0], tokens[1:]
