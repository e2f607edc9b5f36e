"""The rearranged parts of SAM against stock exports: `python -m benchmarks.stock_exports RECORDING`.

Each stock export is transformers' own module, compiled for OpenVINO just as affkg's is. The two run in turn
on the recording's first frame, so that a load on the machine weighs on both. Errors are mean absolute
differences from the stock module in torch, in standard deviations of its first output.
"""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from affkg.cli.output import print_rows
from affkg.ingest.networks.convert import compile_module
from affkg.ingest.networks.cpu import CpuRuntime, openvino_core, thread_settings
from affkg.ingest.networks.graphs import Normalise
from affkg.ingest.networks.sam import resize_image
from affkg.ingest.networks.sam_encoder import no_memory_offset
from affkg.ingest.networks.weights import MASK_AGES, POINTER_AGES, SAM, SAM_SIZE, TILE_SIDE
from affkg.ingest.recordings import ReadOptions, open_recording
from benchmarks.timing import cpu_ms

ROUNDS = 25


def stock_sam(side: int) -> Any:
    """Return transformers' SAM 2.1 for square images of this side."""
    from transformers import Sam2VideoConfig, Sam2VideoModel

    config = Sam2VideoConfig.from_json_file(SAM.locate(None) / "config.json")
    config.image_size = config.prompt_encoder_config.image_size = side
    config.vision_config.backbone_feature_sizes = [[side // step] * 2 for step in (4, 8, 16)]
    config.memory_attention_rope_feat_sizes = [side // 16] * 2
    return Sam2VideoModel.from_pretrained(SAM.locate(None), config=config).requires_grad_(False)


class _Stock(nn.Module):
    def __init__(self, sam: Any) -> None:
        super().__init__()
        self.sam, self.normalise = sam, Normalise()

    def masks(self, top: Tensor, middle: Tensor, fine: Tensor, points: Tensor, labels: Tensor) -> Any:
        sparse, dense = self.sam.prompt_encoder(points[None, None], labels[None, None], None, None)
        position = self.sam.get_image_wide_positional_embeddings()
        logits, scores, tokens, presence = self.sam.mask_decoder(
            top, position, sparse, dense, True, [fine, middle]
        )
        return logits[0, 0], scores, self.sam.object_pointer_proj(tokens), presence


class _Encoder(_Stock):
    def forward(self, color: Tensor) -> Any:
        fine, middle, top = self.sam.vision_encoder(self.normalise(color)).fpn_hidden_states
        return top, self.sam.mask_decoder.conv_s1(middle), self.sam.mask_decoder.conv_s0(fine)


class _Decoder(_Stock):
    def forward(self, top: Tensor, middle: Tensor, fine: Tensor, points: Tensor, labels: Tensor) -> Any:
        return self.masks(top + self.sam.no_memory_embedding.view(1, -1, 1, 1), middle, fine, points, labels)


class _Propagator(_Stock):
    def forward(
        self,
        top: Tensor,
        middle: Tensor,
        fine: Tensor,
        features: Tensor,
        pointers: Tensor,
        mask_ages: Tensor,
        pointer_ages: Tensor,
    ) -> Any:
        from transformers.models.sam2_video.modeling_sam2_video import get_1d_sine_pe

        sam, grid = self.sam, (top.shape, top.device, top.dtype)
        mask_codes = _rows(sam.memory_encoder.position_encoding(*grid))
        mask_codes = mask_codes + sam.memory_temporal_positional_encoding[mask_ages, 0]
        pointer_codes = sam.temporal_positional_encoding_projection_layer(
            get_1d_sine_pe(pointer_ages / (POINTER_AGES - 1), 256)
        )
        codes = mask_codes.flatten(0, 1), pointer_codes[:, None].expand(-1, 4, -1).flatten(0, 1)
        conditioned = sam.memory_attention(
            _rows(top)[:, None],
            torch.cat([features.flatten(0, 1), pointers.view(-1, 64)])[:, None],
            _rows(sam.vision_encoder.neck.position_encoding(*grid))[:, None],
            torch.cat(codes)[:, None],
            4 * pointers.shape[0],
        )
        top = conditioned.squeeze(1).transpose(1, 2).reshape(top.shape)
        return self.masks(top, middle, fine, torch.zeros(1, 2), torch.full((1,), -1))


def _rows(image: Tensor) -> Tensor:
    """Turn (1, channels, height, width) into (pixels, channels)."""
    return image[0].flatten(1).T


def compare(
    graph: str, ours: Callable[[], Any], stock: _Stock, inputs: tuple[Any, ...]
) -> dict[str, str | float]:
    """Return the median CPU milliseconds and the error of affkg's graph, and of the stock export."""
    tensors = tuple(map(torch.as_tensor, inputs))
    blob = compile_module(graph, stock, tensors).export_model()
    request = openvino_core().import_model(blob, "CPU", thread_settings()).create_infer_request()
    exported = partial(request.infer, [tensor.contiguous().numpy() for tensor in tensors], share_inputs=True)
    true, theirs = stock(*tensors)[0], exported()[0]
    if isinstance(stock, _Encoder):
        our_error = ours()[0] - (_rows(true) + no_memory_offset(stock.sam)).numpy()
    else:
        our_error = ours()[0][1:] - true.numpy()
    rounds = [cpu_ms(ours, 1) + cpu_ms(exported, 1) for _ in range(ROUNDS)]
    our_ms, stock_ms = np.median(rounds, axis=0).tolist()
    return {
        "graph": graph,
        "ms": our_ms,
        "stock_ms": stock_ms,
        "saved": f"{1 - our_ms / stock_ms:.0%}",
        "error": f"{np.abs(our_error).mean() / float(true.std()):.1g}",
        "stock_error": f"{np.abs(theirs - true.numpy()).mean() / float(true.std()):.1g}",
    }


def comparisons(color: np.ndarray) -> Iterator[dict[str, str | float]]:
    """Yield a row for each rearranged graph, on an RGB image."""
    load = partial(CpuRuntime(None).load, SAM)
    sam, image, encode = stock_sam(SAM_SIZE[0]), resize_image(color, *SAM_SIZE), load("encoder")
    yield compare("encoder", partial(encode, image), _Encoder(sam), (image,))
    box = np.array([[150, 200], [330, 400], [0, 0]], np.float32), np.array([2, 3, -1])
    ours = partial(load("decoder"), *encode(image), (box[0] + 0.5) / SAM_SIZE[0], box[1])
    features = _Encoder(sam)(torch.as_tensor(image))
    yield compare("decoder", ours, _Decoder(sam), (*features, box[0][:2], box[1][:2]))

    sam, image, encode = stock_sam(TILE_SIDE), resize_image(color, TILE_SIDE, TILE_SIDE), load("tile_encoder")
    yield compare("tile_encoder", partial(encode, image), _Encoder(sam), (image,))
    tile, mask = encode(image), np.pad(np.ones((TILE_SIDE // 2,) * 2, np.float32), TILE_SIDE // 4)
    masks, pointers = np.array(load("memory_encoder")(tile[0], mask) * 3), np.zeros((3, 256), np.float32)
    memories = masks, pointers, np.array([MASK_AGES - 1, 0, 1]), np.array([3, 1, 2])
    ours, features = partial(load("propagator"), *tile, *memories), _Encoder(sam)(torch.as_tensor(image))
    yield compare("propagator", ours, _Propagator(sam), (*features, *memories))


if __name__ == "__main__":
    (frame,) = open_recording(sys.argv[1], ReadOptions(fps=1)).frames([0])
    print_rows(list(comparisons(frame.color)))
