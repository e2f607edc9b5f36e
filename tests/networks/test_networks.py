import filecmp
import re

import cv2
import numpy as np
import pytest

from affkg.errors import ModelError
from affkg.ingest.networks import Networks
from affkg.ingest.networks.cuda import TorchRuntime, cuda_present
from affkg.ingest.networks.weights import CHECKPOINTS, DETR, DINO, DINO_SIDE, SAM, download_models
from affkg.ingest.recordings import ReadOptions, open_recording
from affkg.iou import iou

USE_ALL = """
import numpy as np
from affkg.ingest.networks import Networks
networks, color = Networks(device="cpu"), np.zeros((48, 64, 3), np.uint8)
networks.people(color)
networks.segment(networks.encode(color), [1, 1, 9, 9])
"""


def scene(width, height):
    """A red disc on a mottled ground."""
    ground = cv2.resize(np.random.default_rng(0).integers(90, 150, (9, 9, 3), np.uint8), (width, height))
    rows, columns = np.indices((height, width))
    disc = np.hypot(columns - 0.6 * width, rows - 0.4 * height) < min(width, height) / 6
    ground[disc] = 200, 30, 30
    x, y, across, down = cv2.boundingRect(disc.view(np.uint8))
    return ground, disc, [x, y, x + across, y + down]


@pytest.mark.parametrize(("width", "height"), [(320, 240), (1280, 720), (240, 420)])
def test_a_box_or_a_point_gives_the_things_mask(networks, width, height):
    color, disc, box = scene(width, height)
    embedding = networks.encode(color)
    networks.encode(np.zeros_like(color))  # An embedding outlasts later ones.
    for prompt in ({"box": box}, {"points": [[0.6 * width, 0.4 * height], [5, 5]], "labels": [1, 0]}):
        logits, scores = networks.segment(embedding, **prompt)
        mask = cv2.resize(logits[0], (width, height)) > 0
        assert (logits.shape, logits.dtype, scores.shape) == ((4, 128, 128), np.float32, (4,))
        assert (mask & disc).sum() / (mask | disc).sum() > 0.95


def test_both_runtimes_agree_with_the_original_sam(networks):
    import torch
    from transformers import Sam2Config, Sam2ImageProcessor, Sam2Model

    config = Sam2Config.from_json_file(SAM.locate(None) / "config.json")
    config.prompt_encoder_config.image_size = 512
    config.vision_config.backbone_feature_sizes = [[128, 128], [64, 64], [32, 32]]
    original = Sam2Model.from_pretrained(SAM.locate(None), config=config)
    color, _, box = scene(512, 512)
    image = Sam2ImageProcessor(size={"height": 512, "width": 512})(color, return_tensors="pt")["pixel_values"]
    with torch.inference_mode():
        expected = original(image, input_boxes=torch.tensor([[box]], dtype=torch.float32))
    in_torch = Networks()
    in_torch._runtime = TorchRuntime(None, "cpu")
    exact, fast = in_torch.encode(color), networks.encode(color)
    for logits, scores, tolerance in (
        (*in_torch.segment(exact, box), 0.001),
        (*networks.segment(fast, box), 0.3),
    ):
        assert np.abs(logits[1:] - expected.pred_masks[0, 0].numpy()).mean() < tolerance
        assert np.abs(scores[1:] - expected.iou_scores[0, 0].numpy()).max() < tolerance / 10
    for ours, true in zip(fast.features, exact.features, strict=True):
        assert np.abs(ours - true.numpy()).mean() < 0.03 * true.std()


@pytest.mark.parametrize(
    ("clip", "index", "person"),
    [("kitchen", 0, [0.58, 0.26, 0.78, 1]), ("bin", 0, [0.7, 0, 1, 1]), ("pour", 30, [0, 0, 0.48, 0.85])],
)
def test_people_are_found(networks, clips, clip, index, person):
    (frame,) = open_recording(clips / clip, ReadOptions(fps=10)).frames([index])
    box, score = networks.people(frame.color)[0]
    assert score > 0.9
    assert iou(box / (frame.color.shape[1::-1] * 2), person)[0, 0] > 0.6


def test_bare_arms_are_people_and_a_bare_table_is_not(networks, clips):
    empty, arms = open_recording(clips / "roll", ReadOptions(fps=5)).frames([0, 15])
    assert networks.people(empty.color) == []
    assert networks.people(arms.color)[0][1] > 0.7


@pytest.mark.skipif(not cuda_present(), reason="there is no CUDA GPU")
def test_cuda_agrees_with_the_processor(networks):
    color, _, box = scene(320, 240)
    both = networks, Networks(device="cuda")
    masks = [each.segment(each.encode(color), box)[0][0] > 0 for each in both]
    assert (masks[0] != masks[1]).mean() < 0.002
    assert len(both[1].people(color, 0.9)) == len(both[0].people(color, 0.9))


def test_a_prepared_run_needs_no_torch_no_hub_and_no_telemetry(networks, closed_hub):
    exec(USE_ALL)
    heavy = "torch", "transformers", "huggingface_hub", "openvino_telemetry"
    done = closed_hub(f"{USE_ALL}import sys; print([name for name in {heavy} if sys.modules.get(name)])")
    assert (done.stdout, closed_hub.requests) == ("[]\n", []), done.stderr


def test_a_failed_download_names_the_remedy(closed_hub, tmp_path):
    done = closed_hub(USE_ALL, AFFKG_CACHE=tmp_path / "cache")
    assert "ModelError: Cannot download facebook/detr-resnet-50" in done.stderr
    assert "--models DIR" in done.stderr


@pytest.mark.slow
def test_a_model_folder_is_checked_and_then_used(tmp_path, monkeypatch):
    monkeypatch.setenv("AFFKG_CACHE", str(tmp_path / "cache"))
    color, disc, box = scene(128, 128)
    with pytest.raises(ModelError, match=r"config\.json is missing.*hf download"):
        Networks(tmp_path, "cpu").encode(color)
    (tmp_path / DETR.name).mkdir()
    for name in DETR.files:
        (tmp_path / DETR.name / name).write_text("{")
    with pytest.raises(ModelError, match="does not hold facebook/detr-resnet-50"):
        Networks(tmp_path, "cpu").people(color)
    assert not [path for path in (tmp_path / "cache" / "networks").iterdir() if path.is_dir()]
    (tmp_path / SAM.name).symlink_to(SAM.locate(None))
    networks = Networks(tmp_path, "cpu")
    assert ((networks.segment(networks.encode(color), box)[0][0] > 0) != disc).mean() < 0.01


def test_the_appearance_is_the_original_dinov2s(networks):
    import torch
    from transformers import Dinov2Model

    color = np.random.default_rng(0).integers(256, size=(12, 12, 3), dtype=np.uint8)
    color = color.repeat(DINO_SIDE // 12, axis=0).repeat(DINO_SIDE // 12, axis=1)
    normal = (color / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    with torch.inference_mode():
        pixels = torch.tensor(normal, dtype=torch.float32).permute(2, 0, 1)[None]
        original = Dinov2Model.from_pretrained(DINO.locate(None))(pixels).pooler_output[0].numpy()
    assert networks.describe(color) @ original / np.linalg.norm(original) > 0.99


def test_an_optional_network_that_fails_to_download_is_not_asked_for_again(closed_hub, tmp_path):
    code = "from affkg.ingest.networks.weights import POSE; POSE.locate(None)"
    assert "tried again in a day" in closed_hub(code, AFFKG_CACHE=tmp_path).stderr
    asked = len(closed_hub.requests)
    assert "tried again in a day" in closed_hub(code, AFFKG_CACHE=tmp_path).stderr
    assert len(closed_hub.requests) == asked > 0


def test_every_network_is_pinned_and_the_remedy_keeps_the_pin(tmp_path):
    for checkpoint in CHECKPOINTS:
        assert re.fullmatch("[0-9a-f]{40}", checkpoint.revision)
        with pytest.raises(ModelError, match=f"--revision {checkpoint.revision} --local-dir '.*my models"):
            checkpoint.locate(tmp_path / "my models")


def test_a_downloaded_folder_holds_the_pinned_files(tmp_path):
    missing = download_models(tmp_path)
    for checkpoint in CHECKPOINTS:
        if not any(checkpoint.repository in message for message in missing):
            folders = checkpoint.locate(tmp_path), checkpoint.download()
            assert filecmp.cmpfiles(*folders, checkpoint.files)[0] == [*checkpoint.files]
    assert len(missing) <= 1  # The pose network is optional.


def test_a_download_that_is_refused_leaves_nothing(closed_hub, tmp_path):
    folder = tmp_path / "models"
    done = closed_hub(f"from affkg.ingest.networks.weights import *; download_models({str(folder)!r})")
    assert "ModelError: Cannot download" in done.stderr
    assert all(f"/resolve/{SAM.revision}/" in path for path in closed_hub.requests)
    assert not folder.exists()
