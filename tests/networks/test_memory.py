"""SAM's video memory, against the original."""

import numpy as np

from affkg.ingest.networks.weights import SAM, TILE_SIDE
from affkg.iou import mask_iou

ROWS, COLUMNS = np.indices((TILE_SIDE, TILE_SIDE))
BOX = [70, 110, 130, 170]


def picture(shift):
    """Two discs that look alike, one of which moves."""
    disc, twin = np.hypot(COLUMNS - 100 - shift, ROWS - 140) < 30, np.hypot(COLUMNS - 210, ROWS - 45) < 30
    return np.where((disc | twin)[..., None], [200, 30, 30], (100 + ROWS // 4)[..., None]).astype(
        np.uint8
    ), disc


def remembered(sam):
    color, disc = picture(0)
    return sam.memorize(sam.encode_tile(color), disc, sam.segment(sam.encode(color), BOX)[0].pointer)


def test_tracking_gives_the_original_sams_mask(networks):
    import torch
    from transformers import Sam2ImageProcessor, Sam2VideoConfig, Sam2VideoInferenceSession, Sam2VideoModel

    config = Sam2VideoConfig.from_json_file(SAM.locate(None) / "config.json")
    config.image_size = config.prompt_encoder_config.image_size = TILE_SIDE
    config.vision_config.backbone_feature_sizes = [[TILE_SIDE // step] * 2 for step in (4, 8, 16)]
    config.memory_attention_rope_feat_sizes = [TILE_SIDE // 16] * 2
    original = Sam2VideoModel.from_pretrained(SAM.locate(None), config=config)
    session = Sam2VideoInferenceSession(video_height=TILE_SIDE, video_width=TILE_SIDE, dtype=torch.float32)
    prompt = {
        "point_coords": torch.tensor(BOX).view(1, 1, 2, 2) * 1.0,
        "point_labels": torch.tensor([[[2, 3]]]),
    }
    session.add_point_inputs(session.obj_id_to_idx(1), 0, prompt)
    session.obj_with_new_inputs = [1]
    prepare = Sam2ImageProcessor(size={"height": TILE_SIDE, "width": TILE_SIDE})
    for color, _ in map(picture, (0, 20)):
        expected = original(session, frame=prepare(color, return_tensors="pt")["pixel_values"][0]).pred_masks
    found = networks.sam.propagate(networks.sam.encode_tile(color), remembered(networks.sam), [])
    assert mask_iou(found.logits > 0, expected[0, 0].numpy() > 0) > 0.95
    assert np.corrcoef(found.logits.ravel(), expected.ravel())[0, 1] > 0.95


def test_a_thing_is_told_from_its_twin_and_missed_when_both_are_gone(networks):
    sam, (color, disc) = networks.sam, picture(20)
    memory = remembered(sam)
    assert mask_iou(sam.propagate(sam.encode_tile(color), memory, [memory]).mask(disc.shape), disc) > 0.9
    assert sam.propagate(sam.encode_tile(np.full_like(color, 120)), memory, []) is None
