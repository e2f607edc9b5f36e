"""What the paper's perception costs for each frame: `python -m benchmarks.paper_stack RECORDING`.

The weights are untrained. The work is the same as with trained ones: 1,000 proposals, and a mask for each
detection. DensePose and the pose machine are left out, so the paper's true cost is higher.
"""

import sys
import time
from dataclasses import dataclass

import numpy as np
import torch

from affkg.ingest.frames import Recording
from affkg.ingest.networks import mask_rcnn
from affkg.ingest.perception.paper import CsrtTracker
from affkg.ingest.recordings import ReadOptions, open_recording


@dataclass(frozen=True)
class PaperStackCost:
    """Seconds for each frame, as medians over the sample."""

    wall_s: float
    cpu_s: float


def time_paper_stack(recording: Recording, sample: int = 3, objects: int = 4) -> PaperStackCost:
    """Time Mask R-CNN, and CSRT on `objects` things, on `sample` frames spread through the recording."""
    torch.manual_seed(0)
    model = mask_rcnn.architecture(box_score_thresh=0.0, box_detections_per_img=objects)
    for name, scale in model.named_buffers():
        if name.endswith("bn3.weight"):
            scale.zero_()  # Untrained residual branches blow the features up, and most proposals collapse.
    things = [_square(recording, place, objects) for place in range(objects)]
    indices = np.linspace(0, recording.frame_count - 1, sample).astype(int).tolist()
    costs = []
    for frame in recording.frames([0, *indices]):
        tracker = CsrtTracker()
        tracker.update(frame.color, things)
        start = time.perf_counter(), time.process_time()
        mask_rcnn.detect(model, frame.color)
        tracker.update(frame.color, [])
        costs.append((time.perf_counter() - start[0], time.process_time() - start[1]))
    return PaperStackCost(*np.median(costs[1:], axis=0).tolist())  # The first frame warms up.


def _square(recording: Recording, place: int, count: int) -> mask_rcnn.Instance:
    """Untrained detections are noise, so the tracker gets squares the size of a mug."""
    width, height = recording.camera.width, recording.camera.height
    mask = np.zeros((height, width), np.bool_)
    left, top, side = (place + 1) * width // (count + 2), height // 2, height // 6
    mask[top : top + side, left : left + side] = True
    return mask_rcnn.Instance(mask, 1.0, False)


if __name__ == "__main__":
    print(time_paper_stack(open_recording(sys.argv[1], ReadOptions(fps=1))))
