from dataclasses import replace
from fractions import Fraction

import cv2
import numpy as np
import pytest
import torch
from safetensors.torch import save_file

from affkg.errors import ModelError
from affkg.ingest.networks import mask_rcnn
from affkg.ingest.networks.mask_rcnn import Instance
from affkg.ingest.perception.paper import CsrtTracker, detected_frames, paper_frames
from tests.supplied.stage import HEIGHT, WIDTH, pixels, record


def square(left, top=40, side=30):
    mask = np.zeros((HEIGHT, WIDTH), bool)
    mask[top : top + side, left : left + side] = True
    return mask


def picture(left):
    color = np.full((HEIGHT, WIDTH, 3), 90, np.uint8)
    texture = np.random.default_rng(0).integers(0, 256, (6, 6, 3), np.uint8)
    color[square(left)] = cv2.resize(texture, (30, 30)).reshape(-1, 3)
    return color


def test_csrt_carries_a_mask_through_missed_frames():
    tracker = CsrtTracker()
    for frame in range(10):
        truth = square(20 + 4 * frame)
        things = tracker.update(picture(20 + 4 * frame), [Instance(truth, 0.9, False)] * (frame in (0, 9)))
        assert list(things) == [1]
        assert (things[1].mask & truth).sum() / (things[1].mask | truth).sum() > 0.75


@pytest.mark.parametrize(("shift", "numbers"), [(7, {1}), (13, {1, 2})])
def test_a_detection_continues_a_track_from_half_overlap(shift, numbers):
    tracker = CsrtTracker()
    tracker.update(picture(40), [Instance(square(40), 0.9, False)])
    assert set(tracker.update(picture(40), [Instance(square(40 + shift), 0.9, False)])) == numbers


def test_people_and_then_higher_scores_take_shared_pixels(tmp_path):
    recording = record(tmp_path, 1)
    recording.source = replace(recording.source, skeletons=lambda _: {0: {"left_hand": (0, 0, 1.0)}})
    found = [
        Instance(square(20), 0.9, False),
        Instance(square(40), 0.8, False),
        Instance(square(60, 0, 100), 0.7, True),
    ]
    (masked,) = detected_frames(recording, [0], recording.camera, lambda color: found)
    masks = pixels(masked)
    assert np.array_equal(masks["object-1"], square(20))
    assert np.array_equal(masks["object-2"], square(40) & ~square(20) & ~found[2].mask)
    assert np.array_equal(masks["person-3"] | masks["person-3-left-hand"], found[2].mask)
    assert masks["person-3-left-hand"][60, 80]


def test_weights_from_a_file_run_in_torchvisions_network(tmp_path):
    torch.manual_seed(0)
    state = mask_rcnn.architecture(classes=3).state_dict()
    for name in state:
        if name.endswith("bn3.weight"):
            state[name].zero_()
    state["roi_heads.box_predictor.cls_score.bias"][0] = 50  # Everything is background.
    save_file(state, tmp_path / "weights.safetensors")
    torch.save({"model": state}, tmp_path / "weights.pth")
    loaded = mask_rcnn.load(tmp_path / "weights.pth").state_dict()
    assert all(torch.equal(loaded[name], state[name]) for name in state)
    recording = record(tmp_path / "clip", [picture(40)])
    (masked,) = paper_frames(recording, [0], recording.camera, tmp_path / "weights.safetensors", "cpu")
    assert not masked.labels.any()


@pytest.mark.parametrize(
    ("content", "message"),
    [({"model": Fraction(1, 2)}, "more than tensors"), ({"fc.weight": torch.ones(2)}, "does not fit")],
)
def test_other_weights_are_refused(tmp_path, content, message):
    torch.save(content, tmp_path / "weights.pth")
    with pytest.raises(ModelError, match=message):
        mask_rcnn.load(tmp_path / "weights.pth")
