"""Running the networks on an NVIDIA GPU, in torch."""

import ctypes
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from affkg.errors import ModelError
from affkg.ingest.networks.weights import Checkpoint, first_line


def cuda_present() -> bool:
    """Tell whether torch can use a GPU. Without NVIDIA's driver the answer costs no import of torch."""
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    import torch

    return torch.cuda.is_available()


class TorchRuntime:
    """torch in float32. Outputs stay on the device until they are fetched."""

    def __init__(self, models: Path | None, device: str = "cuda") -> None:
        self._models = models
        self._device = device
        self._built: dict[Checkpoint, Any] = {}

    def load(self, checkpoint: Checkpoint, graph: str) -> Callable[..., Sequence[Any]]:
        """Return one of a checkpoint's modules as a function of arrays, or of earlier outputs."""
        import torch

        from affkg.ingest.networks.graphs import build

        if checkpoint not in self._built:
            self._built[checkpoint] = build(checkpoint, checkpoint.locate(self._models))
        module = self._built[checkpoint][graph][0].eval()

        def run(*inputs: Any) -> Any:
            with torch.inference_mode():
                return module(*(torch.as_tensor(x, device=self._device) for x in inputs))

        self._guarded(module.to, self._device)
        return lambda *inputs: self._guarded(run, *inputs)

    def fetch(self, output: Any) -> Any:
        """Return an output as a numpy array."""
        return output.cpu().numpy()

    @staticmethod
    def _guarded(work: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return work(*arguments)
        except RuntimeError as error:
            raise ModelError(f"The GPU failed: {first_line(error)} Try --device cpu.") from error
