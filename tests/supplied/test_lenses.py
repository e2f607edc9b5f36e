from dataclasses import replace

import cv2
import numpy as np

from affkg.ingest.networks import shared_networks
from affkg.ingest.perception.default import perceive
from affkg.ingest.perception.supplied.label_images import LabelImages
from affkg.ingest.perception.supplied.tracks import read_tracks
from affkg.ingest.recordings import Playback, ReadOptions
from affkg.ingest.recordings.lens import Lens
from tests.supplied.stage import HEIGHT, WIDTH, record, save


def test_masks_and_boxes_are_undistorted_with_the_picture(tmp_path):
    rows, columns = np.indices((HEIGHT, WIDTH))
    disc = np.hypot(columns - 125, rows - 35) < 14
    plain = record(tmp_path / "clip", [np.where(disc[..., None], [200, 30, 30], 120).astype(np.uint8)])
    source = replace(plain.source, color_lens=Lens(plain.camera, (-0.5,), fisheye=True))
    recording = Playback("fisheye", source, ReadOptions(fps=10))
    (tmp_path / "masks").mkdir()
    cv2.imwrite(str(tmp_path / "masks" / "0.png"), disc.view(np.uint8))
    tracks = read_tracks(save(tmp_path / "boxes", "1,1,111,21,29,29"), recording)
    for (masked,) in (
        LabelImages(tmp_path / "masks", recording).frames([0], recording.camera),
        (
            scene.masked
            for scene in perceive(recording, recording.frames([0]), shared_networks(), tracks, search=False)
        ),
    ):
        red, mask = masked.frame.color[..., 0] > 160, masked.labels == 1
        assert (red & disc).sum() / (red | disc).sum() < 0.7
        assert (red & mask).sum() / (red | mask).sum() > 0.9
