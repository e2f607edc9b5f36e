"""SigLIP 2's image tower as a torch module, for CUDA."""

import torch
from torch import Tensor, nn
from transformers import SiglipVisionConfig, SiglipVisionModel

from affkg.ingest.networks.siglip_graph import Weights


class SiglipImageTower(nn.Module):
    """Embedded patches (patches, 768) to the image's vector (1, 768)."""

    def __init__(self, weights: Weights) -> None:
        super().__init__()
        with torch.device("meta"):
            model = SiglipVisionModel(SiglipVisionConfig())
        self.encoder, self.post_layernorm, self.head = model.encoder, model.post_layernorm, model.head
        tensors = {name: torch.from_numpy(weights[f"vision_model.{name}"]) for name in self.state_dict()}
        self.load_state_dict(tensors, assign=True)

    def forward(self, patches: Tensor) -> tuple[Tensor]:
        return (self.head(self.post_layernorm(self.encoder(patches[None]).last_hidden_state)),)
