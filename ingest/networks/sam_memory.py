"""SAM 2's video memory, for one object in a tile. The result is that of the original at the tile's size.

The attention is rearranged: position codes are constants, and values are projected after they are mixed.
`benchmarks.stock_exports` measures what that saves.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from affkg.ingest.networks.sam_decoder import SamDecoder
from affkg.ingest.networks.sam_encoder import linear, no_memory_offset
from affkg.ingest.networks.weights import POINTER_AGES

_POINTER_ROWS = 4
"""A pointer is cut into so many rows of the memory."""


def _sine_positions(height: int, width: int, channels: int) -> Tensor:
    """Return SAM's position code (patches, channels): rows, then columns."""
    periods = 10000 ** (torch.arange(channels // 4) / (channels // 4))
    shares = torch.cartesian_prod(*(torch.arange(1, side + 1) / side for side in (height, width)))
    phases = 2 * torch.pi * shares[..., None] / periods
    return torch.stack([phases.sin(), phases.cos()], -1).flatten(1)


class SamMemoryEncoder(nn.Module):
    """A tile's patches (patches, 256) and its mask from 0 to 1, to memory (patches, 64)."""

    def __init__(self, sam: Any) -> None:
        super().__init__()
        self.encoder, self.offset = sam.memory_encoder, nn.Buffer(no_memory_offset(sam))
        self.scale, self.bias = sam.config.sigmoid_scale_for_mem_enc, sam.config.sigmoid_bias_for_mem_enc

    def forward(self, patches: Tensor, mask: Tensor) -> tuple[Tensor]:
        features = (patches - self.offset).T.reshape(1, -1, len(mask) // 16, len(mask) // 16)
        memory, _ = self.encoder(features, mask[None, None] * self.scale + self.bias)
        return (memory[0].flatten(1).T,)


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

    def forward(
        self, queries: Tensor, keys: Tensor, values: Tensor, query_rotations: Tensor, key_rotations: Tensor
    ) -> Tensor:
        weights = (
            _rotated(self.query(queries), query_rotations)
            @ _rotated(self.key(keys), key_rotations).flatten(0, -2).T
        )
        result: Tensor = self.out(weights.softmax(-1) @ values.flatten(0, -2))
        return result


def _rotated(rows: Tensor, rotations: Tensor) -> Tensor:
    """Apply rotary position codes, given as their cosines and then their sines."""
    (x, y), (cos, sin) = rows.chunk(2, -1), rotations.chunk(2, -1)
    return torch.cat([x * cos - y * sin, y * cos + x * sin], -1)


class SamPropagator(nn.Module):
    """A tile and an object's memories, to what `SamDecoder` gives.

    Each memory has features (patches, 64) and a pointer (256,), and each of these the number of a time code.
    """

    def __init__(self, sam: Any, decoder: SamDecoder) -> None:
        super().__init__()
        self.decoder, self.layers = decoder, sam.memory_attention.layers
        self.norm = sam.memory_attention.layer_norm
        self.self_attention = nn.ModuleList(_RotaryAttention(layer.self_attn) for layer in self.layers)
        self.cross_attention = nn.ModuleList(
            _RotaryAttention(layer.cross_attn_image) for layer in self.layers
        )
        self.input_offset = nn.Buffer(0.1 * _sine_positions(*decoder.grid, 256) - no_memory_offset(sam))
        self.no_mask = nn.Buffer(sam.prompt_encoder.no_mask_embed.weight[0].clone())
        self.memory_positions = nn.Buffer(_sine_positions(*decoder.grid, 64))
        cells = torch.cartesian_prod(*map(torch.arange, decoder.grid)).flip(1)
        angles = (cells[..., None] / 10000 ** (torch.arange(64) / 64)).flatten(1)
        angles = functional.pad(angles, (0, 0, 0, _POINTER_ROWS))  # A pointer has no place.
        self.rotations = nn.Buffer(torch.cat([angles.cos(), angles.sin()], 1))
        phases = torch.linspace(0, 1, POINTER_AGES)[:, None] / 10000 ** (torch.arange(128) // 2 / 64)
        pointers = sam.temporal_positional_encoding_projection_layer(
            torch.cat([phases.sin(), phases.cos()], 1)
        )
        self.pointer_ages = nn.Buffer(pointers)
        self.mask_ages = nn.Buffer(sam.memory_temporal_positional_encoding[:, 0].clone())

    def forward(
        self,
        image: Tensor,
        middle: Tensor,
        fine: Tensor,
        features: Tensor,
        pointers: Tensor,
        mask_ages: Tensor,
        pointer_ages: Tensor,
    ) -> Any:
        values = torch.cat([features, pointers.view(-1, _POINTER_ROWS, 64)], 1)
        times = self.pointer_ages[pointer_ages][:, None].repeat(1, _POINTER_ROWS, 1)
        keys = values + torch.cat([self.memory_positions + self.mask_ages[mask_ages], times], 1)
        tokens, patch_rotations = image + self.input_offset, self.rotations[:-_POINTER_ROWS]
        layers = zip(self.layers, self.self_attention, self.cross_attention, strict=True)
        for layer, self_attention, cross_attention in layers:
            normed = layer.layer_norm1(tokens)
            tokens = tokens + self_attention(normed, normed, normed, patch_rotations, patch_rotations)
            tokens = tokens + cross_attention(
                layer.layer_norm2(tokens), keys, values, patch_rotations, self.rotations
            )
            tokens = tokens + layer.linear2(layer.activation(layer.linear1(layer.layer_norm3(tokens))))
        no_points = torch.zeros(2, 2, device=image.device), torch.full((2,), -1, device=image.device)
        return self.decoder(self.norm(tokens) + self.no_mask, middle, fine, *no_points)
