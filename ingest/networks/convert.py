"""Compiling a checkpoint for this processor. It runs as a process of its own, so torch's memory goes."""

import sys
from pathlib import Path
from typing import Any

import torch

from affkg.errors import ModelError
from affkg.ingest.networks.cpu import openvino, openvino_core
from affkg.ingest.networks.graphs import build
from affkg.ingest.networks.weights import DETR, DINO, SAM

_VARYING: dict[str, dict[int, tuple[int, ...]]] = {
    "detector": {0: (0, 1)},
    "features": {0: (0, 1)},
    "decoder": {3: (0,), 4: (0,)},
    "propagator": {3: (0,), 4: (0,), 5: (0,), 6: (0,)},
}
"""The axes whose size changes between calls, by the input's position."""
_SETTINGS = {graph: {"SNIPPETS_MODE": "DISABLE"} for graph in ("encoder", "tile_encoder")}
"""In bfloat16, OpenVINO's fused attention miscomputes Hiera's fourth block. Unfused, it is as fast."""


def compile_module(graph: str, module: torch.nn.Module, example: tuple[torch.Tensor, ...]) -> Any:
    """Return a module as OpenVINO's compiled model. The graph's name says which of its input axes vary."""
    varying = [_VARYING.get(graph, {}).get(position, ()) for position in range(len(example))]
    axes = [dict.fromkeys(free, torch.export.Dim.DYNAMIC) for free in varying]
    program = torch.export.export(module.eval(), example, dynamic_shapes=axes)
    shapes = [
        [-1 if axis in free else size for axis, size in enumerate(tensor.shape)]
        for tensor, free in zip(example, varying, strict=True)
    ]
    model = openvino().convert_model(program, input=shapes)
    return openvino_core().compile_model(model, "CPU", _SETTINGS.get(graph, {}))


def convert(name: str, source: Path, target: Path) -> None:
    """Write each module of the checkpoint in the folder `source` to the folder `target`."""
    checkpoint = next(known for known in (DETR, SAM, DINO) if known.name == name)
    for graph, (module, example) in build(checkpoint, source).items():
        compiled = compile_module(graph, module, example)
        (target / f"{graph}.blob").write_bytes(compiled.export_model().getbuffer())


if __name__ == "__main__":
    try:
        convert(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
    except ModelError as error:
        raise SystemExit(str(error)) from error
