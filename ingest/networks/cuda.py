"""Running the networks on an NVIDIA GPU, in torch."""

import ctypes
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from affkg.errors import ModelError
from affkg.ingest.networks.weights import Checkpoint, first_line

GPU_MEMORY_BYTES = 2 * 2**30
"""Set aside for the networks' weights and activations, and for the embeddings of a window of frames."""


def cuda_present() -> bool:
    """Tell whether torch sees a GPU. Without NVIDIA's driver the answer costs no import of torch."""
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    import torch

    return torch.cuda.is_available()


def claim_gpu() -> None:
    """Try the GPU, and set memory aside on it, so that no other process takes that in the middle of a run.

    Raises:
        ModelError: It is too full, or this build of torch cannot compute on it. The message says which.
    """
    import torch

    try:
        # A convolution needs cuDNN and a product cuBLAS, either of which may have dropped an old GPU.
        ones = torch.ones(1, 1, 8, 8, device="cuda")
        (torch.nn.functional.conv2d(ones, ones) * (ones @ ones)).sum().item()
        # The tensor is dropped at once, but torch's allocator keeps its memory for later ones.
        torch.empty(GPU_MEMORY_BYTES, dtype=torch.uint8, device="cuda")
    except RuntimeError as error:
        raise ModelError(explain_gpu_error(error)) from error


def explain_gpu_error(error: RuntimeError) -> str:
    """Return the cause of one of torch's errors on a GPU, and the remedy."""
    reason = first_line(error).rstrip(".")
    if "out of memory" in reason or "ALLOC_FAILED" in reason:
        return (
            f"The GPU is full: affkg needs {GPU_MEMORY_BYTES >> 30} GiB free. "
            "Stop a program that nvidia-smi lists, or use --device cpu."
        )
    if "no kernel image" in reason or "ARCH_MISMATCH" in reason:
        return (
            "This build of torch has no code for the GPU, which is too old or too new for it. "
            "Install a build that supports it, or use --device cpu."
        )
    return f"The GPU failed: {reason}. Check it with nvidia-smi, or use --device cpu."


class TorchRuntime:
    """torch in float32. Outputs stay on the device until they are fetched."""

    def __init__(self, models: Path | None, device: str = "cuda") -> None:
        self._models = models
        self._device = device
        self._built: dict[Checkpoint, Any] = {}

    def load(self, checkpoint: Checkpoint, graph: str) -> Callable[..., Sequence[Any]]:
        """Return one of a checkpoint's modules as a function of arrays, or of earlier outputs."""
        from affkg.ingest.networks.graphs import build

        if checkpoint not in self._built:
            self._built[checkpoint] = build(checkpoint, checkpoint.locate(self._models))
        return self.wrap(self._built[checkpoint][graph][0])

    def wrap(self, module: Any) -> Callable[..., Sequence[Any]]:
        """Move a torch module to the device, and return it as `load` does."""
        import torch

        def run(*inputs: Any) -> Any:
            with torch.inference_mode():
                return module(*(torch.as_tensor(x, device=self._device) for x in inputs))

        self._guarded(module.eval().to, self._device)
        return lambda *inputs: self._guarded(run, *inputs)

    def fetch(self, output: Any) -> Any:
        """Return an output as a numpy array."""
        return output.cpu().numpy()

    @staticmethod
    def _guarded(work: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return work(*arguments)
        except RuntimeError as error:
            raise ModelError(explain_gpu_error(error)) from error
