"""Which device runs the networks, and in what precision."""

from types import SimpleNamespace

import numpy as np
import pytest

from affkg.errors import InputError, ModelError
from affkg.ingest import networks
from affkg.ingest.networks import Networks
from affkg.ingest.networks.cpu import avoid_float16, openvino, openvino_core
from affkg.ingest.networks.cuda import cuda_present

PRECISION = "INFERENCE_PRECISION_HINT"


def test_an_unknown_or_absent_device_is_refused():
    with pytest.raises(InputError, match="auto, cpu or cuda"):
        Networks(device="tpu")
    if not cuda_present():
        assert Networks().device == "cpu"
        with pytest.raises(ModelError, match="--device cpu"):
            Networks(device="cuda").people(np.zeros((9, 9, 3), np.uint8))


@pytest.mark.parametrize(
    ("error", "cause"),
    [
        ("CUDA out of memory. Tried to allocate 2.00 GiB.", "The GPU is full"),
        ("CUDA error: out of memory", "The GPU is full"),
        ("CUDA error: no kernel image is available for execution on the device", "too old"),
        ("CUDA error: CUDA-capable device(s) is/are busy or unavailable", "busy or unavailable"),
    ],
)
def test_a_gpu_that_fails_is_passed_over_unless_it_was_asked_for(monkeypatch, caplog, error, cause):
    def fail(*_, **__):
        raise RuntimeError(error)

    monkeypatch.setattr(networks, "cuda_present", lambda: True)
    monkeypatch.setattr("torch.ones", fail)
    assert Networks(device="auto").device == "cpu"
    assert cause in caplog.text
    with pytest.raises(ModelError, match=f"{cause}.*--device cpu"):
        Networks(device="cuda").people(np.zeros((9, 9, 3), np.uint8))


@pytest.mark.parametrize(("default", "changes"), [("f16", [{PRECISION: "f32"}]), ("bf16", []), ("f32", [])])
def test_a_default_of_float16_becomes_float32_and_any_other_stays(default, changes):
    """Only an ARM processor has that default, so a stand-in for OpenVINO's core reports it."""
    made, precision = [], getattr(openvino().Type, default)
    core = SimpleNamespace(get_property=lambda *_: precision, set_property=lambda _, new: made.append(new))
    avoid_float16(core)
    assert made == changes


def test_this_processor_does_not_compute_in_float16():
    assert openvino_core().get_property("CPU", PRECISION) in (openvino().Type.f32, openvino().Type.bf16)
