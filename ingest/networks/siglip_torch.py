"""SigLIP 2's image tower as a torch module, for CUDA."""

import torch
from torch import Tensor, nn
from transformers import SiglipVisionConfig, SiglipVisionModel

from affkg.ingest.networks.siglip_graph import Weights


class SiglipImageTower(nn.Module):
    """The model of `siglip_graph.image_tower`."""

    def __init__(self, weights: Weights) -> None:
        super().__init__()
        with torch.device("meta"):
            model = SiglipVisionModel(SiglipVisionConfig())
        self.encoder, self.post_layernorm, self.head = model.encoder, model.post_layernorm, model.head
        tensors = {name: torch.from_numpy(weights[f"vision_model.{name}"]) for name in self.state_dict()}
        self.load_state_dict(tensors, assign=True)

    def forward(self, patches: Tensor, focus: Tensor) -> tuple[Tensor]:
        hidden, head = self.post_layernorm(self.encoder(patches[None]).last_hidden_state), self.head
        pooled = head.attention(head.probe, hidden, hidden, attn_mask=focus[None])[0][0]
        return (pooled + head.mlp(head.layernorm(pooled)),)
