"""SigLIP 2 (Tschannen et al., 2025): pictures and words as vectors whose cosine says how well they match."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from affkg.errors import ModelError
from affkg.ingest.networks.cpu import CpuRuntime
from affkg.ingest.networks.cuda import TorchRuntime
from affkg.ingest.networks.siglip_graph import WIDTH, Weights, image_tower, text_tower
from affkg.ingest.networks.weights import SIGLIP, SIGLIP_PATCH, SIGLIP_SIDE, first_line

TEXT_TOKENS = 64
"""Every text is padded or cut to this length. The tower attends to the padding, so none can be spared."""
BACKGROUND_WEIGHT = 0.02
"""How much a patch outside the mask counts in the pooling, beside one inside.

Every patch still sees the whole image, so the vector is of the object as its surroundings explain it, and not
of the hand or the neighbour beside it (as in Xiao et al., TextRegion, 2025).
"""
_PATCHES_A_SIDE = SIGLIP_SIDE // SIGLIP_PATCH


class ImageEncoder:
    """The image tower. `models` is a folder of weights, or None to download them."""

    def __init__(self, models: Path | None, runtime: CpuRuntime | TorchRuntime) -> None:
        self._runtime, folder = runtime, SIGLIP.locate(models)
        with _reporting_damage(folder):
            self._weights = _mapped_weights(folder)
            if isinstance(runtime, CpuRuntime):
                self._tower = runtime.compile(image_tower(self._weights))
            else:
                from affkg.ingest.networks.siglip_torch import SiglipImageTower

                self._tower = runtime.wrap(SiglipImageTower(self._weights))

    def embed(
        self, images: Sequence[NDArray[np.uint8]], masks: Sequence[NDArray[np.bool_]] | None
    ) -> NDArray[np.float32]:
        """Return (n, 768) unit vectors for RGB images, or for what their masks cover."""
        whole = [np.ones((1, 1), np.bool_)] * len(images)
        inputs = zip(map(self._patches, images), map(_focus, masks or whole), strict=True)
        return _unit_rows([self._runtime.fetch(self._tower(*pair)[0]) for pair in inputs])

    def _patches(self, image: NDArray[np.uint8]) -> NDArray[np.float32]:
        count, name = _PATCHES_A_SIDE, "vision_model.embeddings"
        square = Image.fromarray(image).resize((SIGLIP_SIDE, SIGLIP_SIDE), Image.Resampling.BICUBIC)
        pixels = (np.asarray(square, np.float32) / 127.5 - 1).reshape(count, SIGLIP_PATCH, count, -1, 3)
        patches = pixels.transpose(0, 2, 4, 1, 3).reshape(count**2, -1)
        projected = patches @ self._weights[f"{name}.patch_embedding.weight"].reshape(WIDTH, -1).T
        positions = self._weights[f"{name}.position_embedding.weight"]
        return np.asarray(projected + self._weights[f"{name}.patch_embedding.bias"] + positions)


class TextEncoder:
    """The text tower. It runs on the processor, where a few texts take less time than starting CUDA."""

    def __init__(self, models: Path | None) -> None:
        from tokenizers import Tokenizer

        folder = SIGLIP.locate(models)
        with _reporting_damage(folder):
            self._weights = _mapped_weights(folder)
            self._tower = CpuRuntime(models).compile(text_tower(self._weights))
            self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.enable_truncation(TEXT_TOKENS)
        self._tokenizer.enable_padding(length=TEXT_TOKENS)

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Return (n, 768) unit vectors for texts. Letter case is ignored, as it was in training."""
        tokens, positions = (
            self._weights[f"text_model.embeddings.{kind}_embedding.weight"] for kind in ("token", "position")
        )
        encoded = (self._tokenizer.encode(text.lower()).ids for text in texts)
        return _unit_rows([self._tower(tokens[ids] + positions)[0] for ids in encoded])


def _focus(mask: NDArray[np.bool_]) -> NDArray[np.float32]:
    """Return the log of each patch's weight in the pooling."""
    shares = Image.fromarray(mask.astype(np.float32)).resize((_PATCHES_A_SIDE,) * 2, Image.Resampling.BOX)
    return np.asarray(np.log(np.asarray(shares).ravel() + BACKGROUND_WEIGHT), np.float32)


def _mapped_weights(folder: Path) -> Weights:
    """Map the safetensors file, whose own library would copy each tensor. Only what is used is read."""
    file = np.memmap(folder / "model.safetensors", mode="c")
    start = 8 + int(file[:8].view("<u8")[0])
    if start > len(file):
        raise ValueError("its header is longer than the file")
    header, data = json.loads(file[8:start].tobytes()), np.asarray(file[start:])
    return {
        name: data[slice(*entry["data_offsets"])].view(np.float32).reshape(entry["shape"])
        for name, entry in header.items()
        if name != "__metadata__"
    }


@contextmanager
def _reporting_damage(folder: Path) -> Iterator[None]:
    try:
        yield
    except ModelError:
        raise
    except Exception as error:  # The tokenizer's library raises the base class.
        raise ModelError(
            f"{folder} does not hold {SIGLIP.repository} ({first_line(error)}). "
            "Delete its files and download them again."
        ) from error


def _unit_rows(rows: Sequence[NDArray[np.float32]]) -> NDArray[np.float32]:
    vectors = np.array(rows, np.float32).reshape(-1, WIDTH)
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))
