"""Converting a checkpoint to OpenVINO's format. It runs as a process of its own, so torch's memory goes."""

import sys
from pathlib import Path

import torch

from affkg.errors import ModelError
from affkg.ingest.networks.cpu import openvino
from affkg.ingest.networks.graphs import build
from affkg.ingest.networks.weights import DETR, SAM

_VARYING = {"detector": {0: (0, 1)}, "decoder": {3: (0,), 4: (0,)}}
"""The axes whose size changes between calls, by the input's place."""


def convert(name: str, source: Path, target: Path) -> None:
    """Write each module of the checkpoint in `source` to `target`."""
    checkpoint = {DETR.name: DETR, SAM.name: SAM}[name]
    for graph, (module, example) in build(checkpoint, source).items():
        varying = [_VARYING.get(graph, {}).get(place, ()) for place in range(len(example))]
        axes = [dict.fromkeys(free, torch.export.Dim.DYNAMIC) for free in varying]
        program = torch.export.export(module.eval(), example, dynamic_shapes=axes)
        shapes = [
            [-1 if axis in free else size for axis, size in enumerate(tensor.shape)]
            for tensor, free in zip(example, varying, strict=True)
        ]
        model = openvino().convert_model(program, input=shapes)
        openvino().save_model(model, target / f"{graph}.xml", compress_to_fp16=False)


if __name__ == "__main__":
    try:
        convert(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
    except ModelError as error:
        raise SystemExit(str(error)) from error
