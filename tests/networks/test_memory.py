"""SAM's video memory, in windows and tiles, against the original."""

import numpy as np

from affkg.ingest.geometry.regions import overlap
from affkg.ingest.networks.sam import WHOLE, EncodedImage, window_around
from affkg.ingest.networks.weights import SAM

ROWS, COLUMNS = np.indices((512, 512))
BOX = [160, 200, 240, 280]


def picture(shift):
    """Two discs that look alike, one of which moves."""
    disc, twin = np.hypot(COLUMNS - 200 - shift, ROWS - 240) < 40, np.hypot(COLUMNS - 420, ROWS - 90) < 40
    return np.where((disc | twin)[..., None], [200, 30, 30], (100 + ROWS // 8)[..., None]).astype(
        np.uint8
    ), disc


def test_the_whole_window_gives_the_original_sams_mask(networks):
    import torch
    from transformers import Sam2ImageProcessor, Sam2VideoConfig, Sam2VideoInferenceSession, Sam2VideoModel

    config = Sam2VideoConfig.from_json_file(SAM.locate(None) / "config.json")
    config.image_size = config.prompt_encoder_config.image_size = 512
    config.vision_config.backbone_feature_sizes = [[128, 128], [64, 64], [32, 32]]
    config.memory_attention_rope_feat_sizes = [32, 32]
    original = Sam2VideoModel.from_pretrained(SAM.locate(None), config=config)
    session = Sam2VideoInferenceSession(video_height=512, video_width=512, dtype=torch.float32)
    prompt = {
        "point_coords": torch.tensor(BOX).view(1, 1, 2, 2) * 1.0,
        "point_labels": torch.tensor([[[2, 3]]]),
    }
    session.add_point_inputs(session.obj_id_to_idx(1), 0, prompt)
    session.obj_with_new_inputs = [1]
    first, second = picture(0)[0], picture(30)[0]
    for color in (first, second):
        pixels = Sam2ImageProcessor(size={"height": 512, "width": 512})(color, return_tensors="pt")[
            "pixel_values"
        ]
        expected = original(session, frame=pixels[0]).pred_masks[0, 0].numpy()
    sam = networks.sam
    embedding = sam.encode(first)
    memory = sam.memorize(embedding, sam.segment(embedding, BOX)[0], WHOLE)
    found = sam.propagate(sam.encode(second), memory, [], WHOLE)
    assert overlap(found.logits > 0, expected > 0) > 0.97
    assert np.corrcoef(found.logits.ravel(), expected.ravel())[0, 1] > 0.97


def test_a_window_of_a_tile_follows_the_thing_and_knows_when_it_is_gone(networks):
    sam = networks.sam
    embedding = sam.encode(picture(0)[0])
    found = sam.segment(embedding, BOX)[0]
    memory, window = (
        sam.memorize(embedding, found, window_around(found.logits > 0, 2)),
        window_around(found.logits > 0, 3),
    )
    color, disc = picture(30)
    tile = EncodedImage(sam, color).around(window)
    assert np.count_nonzero(tile.features[0].any(axis=1)) == 256
    assert overlap(sam.propagate(tile, memory, [], window).mask(disc.shape), disc) > 0.9
    assert sam.propagate(EncodedImage(sam, picture(900)[0]).around(window), memory, [], window) is None
