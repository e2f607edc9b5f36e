"""SAM 2's image encoder, rearranged to do less work for the same result.

The original pads each image to whole windows before its linear layers; this one pads after them. That is
exact, because the keys' bias cancels in the softmax and the values' bias can be added after it.
`benchmarks.stock_exports` measures what that saves.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional


def linear(weight: Tensor, bias: Tensor | None = None) -> nn.Linear:
    """Return a frozen layer with these weights."""
    layer = nn.Linear(weight.shape[1], weight.shape[0], bias=False, device="meta")
    layer.weight = nn.Parameter(weight.contiguous(), requires_grad=False)
    if bias is not None:
        layer.bias = nn.Parameter(bias, requires_grad=False)
    return layer


def no_memory_offset(sam: Any) -> Tensor:
    """Return what SAM adds (256,) to each patch when it has no memory and no mask as a prompt."""
    offset: Tensor = sam.no_memory_embedding[0, 0] + sam.prompt_encoder.no_mask_embed.weight[0]
    return offset


def _positions(backbone: Any, rows: int, columns: int) -> Tensor:
    """Return Hiera's position code (rows, columns, channels): a stretched part plus a tiled one."""
    window = backbone.pos_embed_window
    stretched = functional.interpolate(backbone.pos_embed, (rows, columns), mode="bicubic")
    code: Tensor = stretched + window.tile(rows // window.shape[2], columns // window.shape[3])
    return code[0].permute(1, 2, 0).contiguous()


def _by_patch(pixels: Tensor, levels: int) -> Tensor:
    """Turn (height, width, channels) into rows of pixels, ordered by patch and then by nested quarter."""
    height, width, channels = pixels.shape
    halves = [2] * levels
    nested = pixels.reshape(height >> levels, *halves, width >> levels, *halves, channels)
    order = [axis for level in range(levels + 1) for axis in (level, levels + 1 + level)]
    return nested.permute(*order, -1).reshape(-1, channels)


def _pooled(pixels: Tensor) -> Tensor:
    return functional.max_pool2d(pixels[None].permute(0, 3, 1, 2), 2).permute(0, 2, 3, 1)[0]


class _Block(nn.Module):
    """One Hiera block, on (height, width, channels)."""

    def __init__(self, block: Any) -> None:
        super().__init__()
        self.block = block
        attention = block.attn
        weights, biases = attention.qkv.weight.chunk(3), attention.qkv.bias.chunk(3)
        self.query, self.key, self.value = (
            linear(weights[0], biases[0]),
            linear(weights[1]),
            linear(weights[2]),
        )
        self.out = linear(attention.proj.weight, attention.proj(biases[2]))
        self.heads = attention.num_attention_heads

    def forward(self, pixels: Tensor) -> Tensor:
        block = self.block
        normed = block.layer_norm1(pixels)
        queries = self.query(normed)
        window = query_window = (block.window_size or pixels.shape[0], block.window_size or pixels.shape[1])
        if block.query_stride:
            pixels, queries = _pooled(block.proj(normed)), _pooled(queries)
            query_window = (window[0] // 2, window[1] // 2)
        mixed = functional.scaled_dot_product_attention(
            self._split(queries, *query_window),
            self._split(self.key(normed), *window),
            self._split(self.value(normed), *window),
        )
        height, width, channels = pixels.shape
        down = -(-height // query_window[0])
        mixed = mixed.reshape(down, -1, self.heads, *query_window, channels // self.heads).permute(
            0, 3, 1, 4, 2, 5
        )
        pixels = pixels + self.out(mixed.reshape(down * query_window[0], -1, channels)[:height, :width])
        result: Tensor = pixels + block.mlp(block.layer_norm2(pixels))
        return result

    def _split(self, pixels: Tensor, rows: int, columns: int) -> Tensor:
        """Return (windows, heads, pixels of a window, channels of a head)."""
        height, width, channels = pixels.shape
        if height % rows or width % columns:
            pixels = functional.pad(pixels, (0, 0, 0, -width % columns, 0, -height % rows))
        windows = pixels.reshape(
            pixels.shape[0] // rows, rows, -1, columns, self.heads, channels // self.heads
        )
        return windows.permute(0, 2, 4, 1, 3, 5).reshape(
            -1, self.heads, rows * columns, channels // self.heads
        )


class SamEncoder(nn.Module):
    """A normalised image (1, 3, height, width) to its features at three scales, for `SamDecoder`.

    They are (n, 256), (4n, 64) and (16n, 32), for n patches of 16x16 pixels.
    """

    def __init__(self, sam: Any, height: int, width: int) -> None:
        super().__init__()
        backbone, decoder = sam.vision_encoder.backbone, sam.mask_decoder
        self.patches = backbone.patch_embed
        self.position = nn.Buffer(_positions(backbone, height // 4, width // 4))
        self.blocks = nn.ModuleList(_Block(block) for block in backbone.blocks)
        self.stage_ends = backbone.stage_ends
        top, coarse, middle, fine = sam.vision_encoder.neck.convs
        self.top = linear(top.weight.flatten(1), top.bias + no_memory_offset(sam))
        self.coarse = linear(coarse.weight.flatten(1), coarse.bias)
        self.middle, self.fine = _chained(middle, decoder.conv_s1), _chained(fine, decoder.conv_s0)

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        pixels, stages = self.patches(image)[0] + self.position, []
        for depth, block in enumerate(self.blocks):
            pixels = block(pixels)
            if depth in self.stage_ends:
                stages.append(pixels)
        top = self.top(stages[3])
        coarse = self.coarse(stages[2]).view(top.shape[0], 2, top.shape[1], 2, -1) + top[:, None, :, None]
        return coarse.flatten(0, 3), _by_patch(self.middle(stages[1]), 1), _by_patch(self.fine(stages[0]), 2)


def _chained(first: Any, second: Any) -> nn.Linear:
    """Return two 1x1 convolutions as one layer."""
    outer = second.weight.flatten(1)
    return linear(outer @ first.weight.flatten(1), torch.addmv(second.bias, outer, first.bias))
