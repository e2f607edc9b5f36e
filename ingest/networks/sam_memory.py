"""SAM 2's video memory, on a window of patches around one object.

Attention costs the square of the patches, and an object covers few of them. Every position code is looked up
by the patch's place in the whole image, so a window that is the whole image gives the original's result.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from affkg.ingest.networks.sam import POINTER_AGES
from affkg.ingest.networks.sam_decoder import SamDecoder
from affkg.ingest.networks.sam_encoder import linear


def _no_memory(sam: Any) -> Tensor:
    """Return what `SamEncoder` adds to its patches for a decoder that has no memory."""
    offset: Tensor = sam.no_memory_embedding[0, 0] + sam.prompt_encoder.no_mask_embed.weight[0]
    return offset


def _sine_code(height: int, width: int, channels: int) -> Tensor:
    """Return SAM's position code (patches, channels): rows, then columns."""
    periods = 10000 ** (torch.arange(channels // 4) / (channels // 4))
    shares = torch.cartesian_prod(*(torch.arange(1, side + 1) / side for side in (height, width)))
    phases = 2 * torch.pi * shares[..., None] / periods
    return torch.stack([phases.sin(), phases.cos()], -1).flatten(1)


class SamMemoryEncoder(nn.Module):
    """Patches (rows, columns, 256) and a mask (16 rows, 16 columns) from 0 to 1, to memory (patches, 64)."""

    def __init__(self, sam: Any) -> None:
        super().__init__()
        self.encoder, self.offset = sam.memory_encoder, nn.Buffer(_no_memory(sam))
        self.scale, self.bias = sam.config.sigmoid_scale_for_mem_enc, sam.config.sigmoid_bias_for_mem_enc

    def forward(self, patches: Tensor, mask: Tensor) -> tuple[Tensor]:
        encoder = self.encoder
        features = encoder.feature_projection((patches - self.offset).permute(2, 0, 1)[None])
        features = features + encoder.mask_downsampler(mask[None, None] * self.scale + self.bias)
        return (encoder.projection(encoder.memory_fuser(features))[0].flatten(1).T,)


class _RotaryAttention(nn.Module):
    """One head. The two halves of a query or key are the pairs that the original interleaves."""

    def __init__(self, attention: Any) -> None:
        super().__init__()
        order = torch.arange(attention.internal_dim).view(-1, 2).T.flatten()
        query, key, value, out = attention.q_proj, attention.k_proj, attention.v_proj, attention.o_proj
        self.query = linear(query.weight[order] * attention.scaling, query.bias[order] * attention.scaling)
        self.key = linear(key.weight[order], key.bias[order])
        # The weights of a softmax add up to 1, so the values' layer can come after it.
        self.out = linear(out.weight @ value.weight, out(value.bias))

    def forward(self, queries: Tensor, keys: Tensor, values: Tensor, asking: Tensor, asked: Tensor) -> Tensor:
        weights = _rotated(self.query(queries), asking) @ _rotated(self.key(keys), asked).T
        result: Tensor = self.out(weights.softmax(-1) @ values)
        return result


def _rotated(rows: Tensor, turns: Tensor) -> Tensor:
    (x, y), (cos, sin) = rows.chunk(2, 1), turns.chunk(2, 1)
    return torch.cat([x * cos - y * sin, y * cos + x * sin], 1)


class SamPropagator(nn.Module):
    """An image's embedding, some of its patches and an object's memory, to what `SamDecoder.decode` gives.

    Each row of the memory has its patch and its age. `affkg.ingest.networks.sam` says how they are counted.
    """

    def __init__(self, sam: Any, decoder: SamDecoder) -> None:
        super().__init__()
        self.decoder, self.layers = decoder, sam.memory_attention.layers
        self.norm = sam.memory_attention.layer_norm
        self.own = nn.ModuleList(_RotaryAttention(layer.self_attn) for layer in self.layers)
        self.recall = nn.ModuleList(_RotaryAttention(layer.cross_attn_image) for layer in self.layers)
        self.entry = nn.Buffer(0.1 * _sine_code(*decoder.grid, 256) - _no_memory(sam))
        self.no_mask = nn.Buffer(sam.prompt_encoder.no_mask_embed.weight[0].clone())
        self.places = nn.Buffer(functional.pad(_sine_code(*decoder.grid, 64), (0, 0, 0, 1)))
        cells = torch.cartesian_prod(*map(torch.arange, decoder.grid)).flip(1)
        angles = functional.pad(
            (cells[..., None] / 10000 ** (torch.arange(64) / 64)).flatten(1), (0, 0, 0, 1)
        )
        self.turns = nn.Buffer(torch.cat([angles.cos(), angles.sin()], 1))
        phases = torch.linspace(0, 1, POINTER_AGES)[:, None] / 10000 ** (torch.arange(128) // 2 / 64)
        pointers = sam.temporal_positional_encoding_projection_layer(
            torch.cat([phases.sin(), phases.cos()], 1)
        )
        self.ages = nn.Buffer(torch.cat([sam.memory_temporal_positional_encoding[:, 0, 0], pointers]))

    def forward(
        self,
        image: Tensor,
        middle: Tensor,
        fine: Tensor,
        window: Tensor,
        memory: Tensor,
        cells: Tensor,
        ages: Tensor,
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        tokens, keys = image[window] + self.entry[window], memory + self.places[cells] + self.ages[ages]
        here, there = self.turns[window], self.turns[cells]
        for layer, own, recall in zip(self.layers, self.own, self.recall, strict=True):
            normal = layer.layer_norm1(tokens)
            tokens = tokens + own(normal, normal, normal, here, here)
            tokens = tokens + recall(layer.layer_norm2(tokens), keys, memory, here, there)
            tokens = tokens + layer.linear2(layer.activation(layer.linear1(layer.layer_norm3(tokens))))
        return self.decoder.decode(
            self.norm(tokens) + self.no_mask,
            middle.view(len(image), -1)[window].view(-1, 64),
            fine.view(len(image), -1)[window].view(-1, 32),
            self.decoder.position[window],
            self.decoder.meanings[:1].repeat(2, 1),
        )
