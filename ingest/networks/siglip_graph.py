"""SigLIP 2's two transformers as OpenVINO graphs, made straight from the weights.

Both are plain enough to write out. That takes a second, where a conversion takes torch, most of a minute
and a second copy of the weights on disk.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from affkg.ingest.networks.cpu import openvino

WIDTH, LAYERS, HEADS = 768, 12, 12
LAYER_NORM_EPSILON = 1e-6

Weights = Mapping[str, NDArray[np.float32]]
"""Tensors by their names in the checkpoint. A graph shares their memory, so they must outlive it."""


def image_tower(weights: Weights) -> Any:
    """Return the model from embedded patches (patches, 768) to the image's vector (1, 768).

    Its second input (patches,) is added to the logits with which the patches are pooled.
    """
    layers, head = _Layers(weights), "vision_model.head"
    hidden = layers.norm(layers.encoder("vision_model"), "vision_model.post_layernorm")
    projections = (np.split(weights[f"{head}.attention.in_proj_{part}"], 3) for part in ("weight", "bias"))
    sources = layers.op.constant(weights[f"{head}.probe"][0]), hidden, hidden
    focus = layers.op.parameter([-1], np.float32)
    pooled = layers.attention(*map(layers.affine, sources, *projections, strict=True), bias=focus)
    pooled = layers.linear(pooled, f"{head}.attention.out_proj")
    return layers.model(pooled + layers.mlp(layers.norm(pooled, f"{head}.layernorm"), f"{head}.mlp"), focus)


def text_tower(weights: Weights) -> Any:
    """Return the model from embedded tokens (tokens, 768) to the text's vector (1, 768)."""
    layers = _Layers(weights)
    last = layers.op.gather(layers.encoder("text_model"), np.array([-1]), np.array(0))
    return layers.model(layers.linear(layers.norm(last, "text_model.final_layer_norm"), "text_model.head"))


class _Layers:
    """Adds layers to one graph. Each takes and returns a node of (tokens, channels)."""

    def __init__(self, weights: Weights) -> None:
        self.op, self._weights = openvino().opset13, weights
        self._tokens = self.op.parameter([-1, WIDTH], np.float32)

    def model(self, output: Any, *further_inputs: Any) -> Any:
        return openvino().Model([output], [self._tokens, *further_inputs])

    def encoder(self, tower: str) -> Any:
        hidden = self._tokens
        for layer in (f"{tower}.encoder.layers.{number}" for number in range(LAYERS)):
            normal = self.norm(hidden, f"{layer}.layer_norm1")
            mixed = self.attention(*(self.linear(normal, f"{layer}.self_attn.{part}_proj") for part in "qkv"))
            hidden = hidden + self.linear(mixed, f"{layer}.self_attn.out_proj")
            hidden = hidden + self.mlp(self.norm(hidden, f"{layer}.layer_norm2"), f"{layer}.mlp")
        return hidden

    def attention(self, *queries_keys_values: Any, bias: Any = None) -> Any:
        op, swap = self.op, np.array([0, 2, 1, 3])
        queries, keys, values = (
            op.transpose(op.reshape(node, np.array([1, -1, HEADS, WIDTH // HEADS]), False), swap)
            for node in queries_keys_values
        )
        scores = op.multiply(op.matmul(queries, keys, False, True), np.float32((WIDTH // HEADS) ** -0.5))
        mixed = op.matmul(op.softmax(scores if bias is None else scores + bias, 3), values, False, False)
        return op.reshape(op.transpose(mixed, swap), np.array([-1, WIDTH]), False)

    def mlp(self, node: Any, name: str) -> Any:
        return self.linear(self.op.gelu(self.linear(node, f"{name}.fc1"), "tanh"), f"{name}.fc2")

    def norm(self, node: Any, name: str) -> Any:
        normal = self.op.mvn(node, np.array([1]), True, LAYER_NORM_EPSILON, "inside_sqrt")
        scale, shift = (self.op.constant(self._weights[f"{name}.{part}"]) for part in ("weight", "bias"))
        return normal * scale + shift

    def linear(self, node: Any, name: str) -> Any:
        return self.affine(node, self._weights[f"{name}.weight"], self._weights[f"{name}.bias"])

    def affine(self, node: Any, weight: NDArray[np.float32], bias: NDArray[np.float32]) -> Any:
        product = self.op.matmul(node, self.op.constant(weight, shared_memory=True), False, True)
        return product + self.op.constant(bias)
