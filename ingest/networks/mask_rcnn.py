"""torchvision's Mask R-CNN, the detector of the activity-graph paper."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file
from torchvision.models.detection import MaskRCNN, MaskRCNN_ResNet50_FPN_Weights
from torchvision.models.detection.backbone_utils import resnet_fpn_backbone
from torchvision.ops import FrozenBatchNorm2d

from affkg import settings
from affkg.errors import ModelError
from affkg.ingest.networks.weights import first_line

_COCO = MaskRCNN_ResNet50_FPN_Weights.COCO_V1
_PERSON = 1
_MIN_SCORE = 0.7


class Instance(NamedTuple):
    """One detection."""

    mask: NDArray[np.bool_]
    score: float
    is_person: bool


def architecture(classes: int = 91, **options: Any) -> Any:
    """Return an untrained R50-FPN Mask R-CNN, built as the one that torchvision's COCO weights are for."""
    model = MaskRCNN(resnet_fpn_backbone(backbone_name="resnet50", weights=None), classes, **options)
    for module in model.modules():
        if isinstance(module, FrozenBatchNorm2d):
            module.eps = 0.0
    return model.eval()


def load(weights: Path | None) -> Any:
    """Return the model with the weights of a file, or else download torchvision's for COCO."""
    state = _download() if weights is None else _read(weights)
    try:
        model = architecture(
            len(state["roi_heads.box_predictor.cls_score.bias"]), box_score_thresh=_MIN_SCORE
        )
        model.load_state_dict(state)
    except (KeyError, RuntimeError, TypeError, AttributeError) as error:
        raise ModelError(
            f"{weights} does not fit torchvision's maskrcnn_resnet50_fpn. Give that model's state_dict()."
        ) from error
    return model


def detect(model: Any, color: NDArray[np.uint8]) -> list[Instance]:
    """Return what the model finds in an RGB image, on the device that it is on."""
    with torch.inference_mode():
        image = torch.tensor(color, device=next(model.parameters()).device).permute(2, 0, 1) / 255
        (found,) = model([image])
    masks = (found["masks"][:, 0] > 0.5).cpu().numpy()
    return [
        Instance(mask, score, label == _PERSON)
        for mask, score, label in zip(masks, found["scores"].tolist(), found["labels"].tolist(), strict=True)
    ]


def _read(path: Path) -> Mapping[str, Any]:
    try:
        if path.suffix.lower() == ".safetensors":
            return load_file(path)
        saved = torch.load(path, map_location="cpu", weights_only=True)
        state: Mapping[str, Any] = saved.get("model", saved)
    except OSError as error:
        raise ModelError(f"Cannot read the weights {path}: {first_line(error)}. Check the path.") from error
    except Exception as error:  # A damaged file can fail in any part of torch's reader.
        raise ModelError(
            f"{path} is damaged, or holds more than tensors, which is unsafe to load. "
            "Save the model's state_dict() alone, as .safetensors or with torch.save."
        ) from error
    return state


def _download() -> Mapping[str, Any]:
    try:
        state: Mapping[str, Any] = _COCO.get_state_dict(
            model_dir=str(settings.cache() / "networks"), progress=False, check_hash=True, weights_only=True
        )
    except Exception as error:  # urllib, http.client and torch share no error class.
        raise ModelError(
            f"Cannot download Mask R-CNN's weights: {first_line(error)}. "
            f"Fetch {_COCO.url} and pass --weights FILE."
        ) from error
    return state
