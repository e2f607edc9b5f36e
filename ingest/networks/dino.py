"""DINOv2 at one small size, with its position embedding worked out beforehand."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from affkg.ingest.networks.weights import DINO_SIDE


class Dino(nn.Module):
    """A normalised image to its class token, at length 1."""

    def __init__(self, dino: Any) -> None:
        super().__init__()
        embeddings = dino.embeddings
        self.patches, self.layers, self.norm = embeddings.patch_embeddings, dino.encoder.layer, dino.layernorm
        tokens = torch.zeros(1, 1 + (DINO_SIDE // dino.config.patch_size) ** 2, dino.config.hidden_size)
        self.position = nn.Buffer(
            embeddings.interpolate_pos_encoding(tokens, DINO_SIDE, DINO_SIDE).contiguous()
        )
        self.first = nn.Buffer(embeddings.cls_token.detach())

    def forward(self, image: Tensor) -> tuple[Tensor]:
        tokens = torch.cat([self.first, self.patches(image)], 1) + self.position
        for layer in self.layers:
            tokens = layer(tokens)
        return (functional.normalize(self.norm(tokens[0, 0]), dim=0),)
