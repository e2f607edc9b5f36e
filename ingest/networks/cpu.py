"""Running the networks on the processor, in OpenVINO, from a conversion that is made once."""

import hashlib
import logging
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from affkg import settings
from affkg.errors import InputError, ModelError
from affkg.ingest.networks.weights import SAM_SIZE, TILE_SIDE, Checkpoint, first_line

log = logging.getLogger(__name__)

_CONVERSION_SOURCES = ("convert.py", "graphs.py", "sam_decoder.py", "sam_encoder.py", "sam_memory.py")
"""The sources that decide what a conversion holds."""


@cache
def openvino() -> Any:
    """Import OpenVINO without its telemetry, which otherwise reports every import to its makers."""
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
    import openvino

    return openvino


def openvino_core() -> Any:
    """Return an OpenVINO `Core` that computes in float32, or in bfloat16 where the processor has it."""
    core = openvino().Core()
    avoid_float16(core)
    return core


def avoid_float16(core: Any) -> None:
    """Replace float16, OpenVINO's default on ARM, in which a transformer's activations can overflow."""
    if core.get_property("CPU", "INFERENCE_PRECISION_HINT") == openvino().Type.f16:
        core.set_property("CPU", {"INFERENCE_PRECISION_HINT": "f32"})


def thread_settings() -> dict[str, object]:
    """Return how OpenVINO is to use the cores. It shares them with decoding, so no thread is pinned."""
    count = os.environ.get("AFFKG_THREADS", "0")
    if not count.isdecimal():
        raise InputError(f"AFFKG_THREADS cannot be {count!r}. Give a whole number, or unset it.")
    return {"ENABLE_CPU_PINNING": False, "INFERENCE_NUM_THREADS": min(int(count), os.cpu_count() or 1)}


class CpuRuntime:
    """Runs the networks in OpenVINO. `models` is a folder of weights, or None to download them."""

    def __init__(self, models: Path | None) -> None:
        self._models = models
        self._core = openvino_core()

    def load(self, checkpoint: Checkpoint, graph: str) -> Callable[..., Sequence[Any]]:
        """Return one of a checkpoint's modules as a function of arrays."""
        folder = self._converted(checkpoint)
        try:
            blob = openvino().Tensor(np.memmap(folder / f"{graph}.blob", mode="c"), shared_memory=True)
            request = self._core.import_model(blob, "CPU", thread_settings()).create_infer_request()
        except (OSError, RuntimeError, ValueError) as error:
            raise ModelError(f"A prepared network is damaged. Delete {folder} and try again.") from error

        # The network reads its weights from the mapped file, which must therefore live as long as it does.
        def run(*inputs: Any, _weights: object = blob) -> Any:
            return request.infer(inputs, share_inputs=True).to_tuple()

        return run

    def compile(self, model: Any) -> Callable[..., Sequence[Any]]:
        """Return an OpenVINO model, which needs no conversion, as a function of arrays."""
        request = self._core.compile_model(model, "CPU", thread_settings()).create_infer_request()
        return lambda *inputs: request.infer(inputs, share_inputs=True).to_tuple()

    def fetch(self, output: Any) -> Any:
        """Return an output as a numpy array."""
        return output

    def _converted(self, checkpoint: Checkpoint) -> Path:
        """Return the cache's folder with the checkpoint compiled for this processor, making it if need be."""
        processor = [
            self._core.get_property("CPU", name) for name in ("FULL_DEVICE_NAME", "OPTIMIZATION_CAPABILITIES")
        ]
        facts = checkpoint.version(self._models), SAM_SIZE, TILE_SIDE, openvino().__version__, processor
        key = hashlib.sha256(repr(facts).encode())
        for name in _CONVERSION_SOURCES:
            key.update(Path(__file__).with_name(name).read_bytes())
        folder = settings.cache() / "networks" / f"{checkpoint.name}-{key.hexdigest()[:16]}"
        if folder.is_dir():
            return folder
        try:
            folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(folder.parent / f"{checkpoint.name}.lock"):
                if not folder.is_dir():
                    log.info("Preparing %s for this processor. This is done once.", checkpoint.repository)
                    _convert(checkpoint, checkpoint.locate(self._models), folder)
        except OSError as error:
            raise ModelError(
                f"Cannot write to {folder.parent}: {first_line(error)}. "
                "Set AFFKG_CACHE to a writable folder with 1 GB free."
            ) from error
        return folder


def _convert(checkpoint: Checkpoint, source: Path, folder: Path) -> None:
    prefix = f".{checkpoint.name}.partial-"
    for abandoned in folder.parent.glob(f"{prefix}*"):
        shutil.rmtree(abandoned, ignore_errors=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=prefix) as scratch:
        draft = Path(scratch) / "draft"
        draft.mkdir()
        command = [sys.executable, "-P", "-m", f"{__package__}.convert", checkpoint.name, source, draft]
        done = subprocess.run(list(map(str, command)), capture_output=True, text=True, errors="replace")
        if done.returncode:
            killed = done.returncode < 0 or not done.stderr.strip()
            cause = "it was killed. It needs 2 GB of memory." if killed else done.stderr.splitlines()[-1]
            raise ModelError(f"Cannot prepare {checkpoint.repository}: {cause}")
        draft.rename(folder)
