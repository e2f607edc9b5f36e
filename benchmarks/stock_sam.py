"""What stock SAM 2.1 video tracking costs for each frame: `python -m benchmarks.stock_sam RECORDING`.

It is transformers' `Sam2VideoModel` as published: 1024 pixels, float32, and every frame. The objects' boxes
are given, and it finds no hands and no relations. Its memory is not yet full in these frames, so it costs
more later.
"""

import sys
import time

import numpy as np
import torch

from affkg.ingest.frames import Recording
from affkg.ingest.networks.weights import SAM, configure_hub
from affkg.ingest.recordings import ReadOptions, open_recording

Box = tuple[float, float, float, float]


def time_stock_sam(recording: Recording, boxes: list[Box], sample: int = 2) -> float:
    """Return the median seconds for each of `sample` frames after the first, in which the boxes are."""
    configure_hub()
    from transformers import Sam2ImageProcessor, Sam2VideoInferenceSession, Sam2VideoModel

    model, camera = Sam2VideoModel.from_pretrained(SAM.locate(None)).eval(), recording.camera
    session = Sam2VideoInferenceSession(
        video_height=camera.height, video_width=camera.width, dtype=torch.float32
    )
    for number, box in enumerate(boxes):
        corners = torch.tensor(box).view(1, 1, 2, 2) / torch.tensor([camera.width, camera.height]) * 1024
        prompt = {"point_coords": corners, "point_labels": torch.tensor([[[2, 3]]], dtype=torch.int32)}
        session.add_point_inputs(session.obj_id_to_idx(number), 0, prompt)
    session.obj_with_new_inputs = list(range(len(boxes)))
    seconds = []
    for frame in recording.frames(range(sample + 1)):
        start = time.perf_counter()
        model(session, frame=Sam2ImageProcessor()(frame.color, return_tensors="pt")["pixel_values"][0])
        seconds.append(time.perf_counter() - start)
    return float(np.median(seconds[1:]))


if __name__ == "__main__":
    recording = open_recording(sys.argv[1], ReadOptions(fps=1))
    print(f"{time_stock_sam(recording, [(100, 100, 160, 160)]):.1f} s a frame for one object")
