"""SigLIP 2's towers, against the original."""

import numpy as np
import pytest

from affkg.errors import ModelError
from affkg.ingest.networks import Networks
from affkg.ingest.networks.cuda import TorchRuntime, cuda_present
from affkg.ingest.networks.weights import SIGLIP

COLOR = np.random.default_rng(0).integers(256, size=(6, 9, 3), dtype=np.uint8).repeat(20, 0).repeat(20, 1)


def test_both_runtimes_give_the_original_vectors(networks):
    import torch
    from tokenizers import Tokenizer
    from transformers import SiglipConfig, SiglipImageProcessor, SiglipModel

    folder = SIGLIP.locate(None)
    original = SiglipModel.from_pretrained(folder, config=SiglipConfig(text_config={"vocab_size": 256_000}))
    tokens = torch.tensor([Tokenizer.from_file(str(folder / "tokenizer.json")).encode("a red mug").ids])
    pixels = SiglipImageProcessor(resample=3)(COLOR, return_tensors="pt")["pixel_values"]
    with torch.inference_mode():
        expected = original(tokens, pixels)
    in_torch = Networks()
    in_torch._runtime = TorchRuntime(None, "cpu")
    for each in (networks, in_torch):
        assert each.embed_images([COLOR])[0] @ expected.image_embeds[0].numpy() > 0.995
    short, long = networks.embed_texts(["A Red Mug", "mug " * 100])
    assert short @ expected.text_embeds[0].numpy() > 0.995
    assert np.linalg.norm(long) == pytest.approx(1)
    assert networks.embed_images([]).shape == networks.embed_texts([]).shape == (0, 768)


@pytest.mark.skipif(not cuda_present(), reason="there is no CUDA GPU")
def test_cuda_agrees_with_the_processor(networks):
    assert Networks(device="cuda").embed_images([COLOR])[0] @ networks.embed_images([COLOR])[0] > 0.995


@pytest.mark.parametrize("length", [0, 5, 100, 10**6])
def test_weights_that_are_cut_short_are_named(tmp_path, length):
    (tmp_path / SIGLIP.name).mkdir()
    for name in SIGLIP.files:
        with (SIGLIP.locate(None) / name).open("rb") as whole:
            (tmp_path / SIGLIP.name / name).write_bytes(whole.read(length))
    with pytest.raises(ModelError, match=r"does not hold google/siglip2.*download them again"):
        Networks(tmp_path, "cpu").embed_images([COLOR])
