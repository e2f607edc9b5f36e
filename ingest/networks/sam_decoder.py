"""SAM 2's prompt encoder and mask decoder, rearranged for many prompts on one image.

The result is that of the original. Upscaling is a matrix product on each patch's own pixels, so no large
tensor is ever transposed. `benchmarks.stock_exports` measures what that saves.
"""

import math
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from affkg.ingest.networks.sam_encoder import linear


def _as_linear(convolution: Any) -> nn.Linear:
    """Return a 2x2 transposed convolution as the map from one pixel to its four."""
    return linear(convolution.weight.permute(2, 3, 1, 0).flatten(0, 2), convolution.bias.repeat(4))


class SamDecoder(nn.Module):
    """An image's embedding and points (0 to 1) with their labels, to four masks.

    It returns their logits (4, height / 4, width / 4), predicted IoUs (4,) and object pointers (4, 256),
    and the logit that the object shows at all.

    Labels are -1 for padding, 0 outside, 1 inside, and 2 and 3 for a box's corners.
    """

    def __init__(self, sam: Any, height: int, width: int) -> None:
        super().__init__()
        prompts = sam.prompt_encoder
        self.decoder = decoder = sam.mask_decoder
        self.grid = prompts.image_embedding_size = (height // 16, width // 16)
        self.frequencies = nn.Buffer(2 * math.pi * prompts.shared_embedding.positional_embedding)
        self.label_embeddings = nn.Buffer(
            torch.cat([prompts.not_a_point_embed.weight, prompts.point_embed.weight])
        )
        self.position = nn.Buffer(sam.get_image_wide_positional_embeddings()[0].flatten(1).T.contiguous())
        self.output_tokens = nn.Buffer(
            torch.cat([decoder.obj_score_token.weight, decoder.iou_token.weight, decoder.mask_tokens.weight])
        )
        self.pointer = sam.object_pointer_proj
        self.upscale1 = _as_linear(decoder.upscale_conv1)
        self.upscale2 = _as_linear(decoder.upscale_conv2)

    def forward(
        self, image: Tensor, middle: Tensor, fine: Tensor, points: Tensor, labels: Tensor
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        phases = (2 * points - 1) @ self.frequencies
        point_positions = torch.cat([phases.sin(), phases.cos()], 1) * (labels >= 0)[:, None]
        tokens, image = self._two_way_attention(
            torch.cat([self.output_tokens, point_positions + self.label_embeddings[labels + 1]]), image
        )
        norm = self.decoder.upscale_layer_norm
        pixels = self.upscale1(image).view(-1, 64) + middle
        pixels = functional.gelu(functional.layer_norm(pixels, (64,), norm.weight, norm.bias, norm.eps))
        pixels = functional.gelu(self.upscale2(pixels).view(-1, 32) + fine)
        heads = self.decoder.output_hypernetworks_mlps
        kernels = torch.cat([head(tokens[2 + k : 3 + k]) for k, head in enumerate(heads)])
        scores = self.decoder.iou_prediction_head(tokens[1:2])[0]
        presence = self.decoder.pred_obj_score_head(tokens[:1])[0]
        logits = (pixels @ kernels.T).view(*self.grid, 2, 2, 2, 2, 4).permute(6, 0, 2, 4, 1, 3, 5)
        return logits.reshape(4, 4 * self.grid[0], -1), scores, self.pointer(tokens[2:6]), presence

    def _two_way_attention(self, prompt: Tensor, image: Tensor) -> tuple[Tensor, Tensor]:
        transformer = self.decoder.transformer
        tokens = prompt
        for depth, layer in enumerate(transformer.layers):
            if depth == 0:
                tokens = _attend(layer.self_attn, tokens, tokens, tokens)
            else:
                tokens = tokens + _attend(layer.self_attn, tokens + prompt, tokens + prompt, tokens)
            tokens = layer.layer_norm1(tokens)
            positioned = image + self.position
            tokens = layer.layer_norm2(
                tokens + _attend(layer.cross_attn_token_to_image, tokens + prompt, positioned, image)
            )
            tokens = layer.layer_norm3(tokens + layer.mlp(tokens))
            image = layer.layer_norm4(
                image + _attend(layer.cross_attn_image_to_token, positioned, tokens + prompt, tokens)
            )
        last = _attend(transformer.final_attn_token_to_image, tokens + prompt, image + self.position, image)
        return transformer.layer_norm_final_attn(tokens + last), image


def _attend(attention: Any, queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    def heads(rows: Tensor) -> Tensor:
        return rows.view(1, -1, attention.num_attention_heads, attention.head_dim).transpose(1, 2)

    mixed = functional.scaled_dot_product_attention(
        heads(attention.q_proj(queries)), heads(attention.k_proj(keys)), heads(attention.v_proj(values))
    )
    result: Tensor = attention.o_proj(mixed.transpose(1, 2).reshape(-1, attention.internal_dim))
    return result
