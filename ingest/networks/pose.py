"""Upper-body skeletons: MediaPipe's pose network, lifted into metres with depth."""

import logging
import math
import threading
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from affkg.errors import AffkgError, ModelError
from affkg.ingest.frames import Camera, Frame, Skeleton
from affkg.ingest.networks.cpu import openvino_core, thread_settings
from affkg.ingest.networks.weights import POSE

log = logging.getLogger(__name__)

Floats = NDArray[np.float64]

_FILES = (*POSE.files, "pose_landmark_full.tflite")
_SIDE = 256
_LANDMARKS = {
    "head": [0, 7, 8],
    "left_shoulder": [11],
    "right_shoulder": [12],
    "left_elbow": [13],
    "right_elbow": [14],
    "left_hand": [15, 17, 19],
    "right_hand": [16, 18, 20],
}
"""Each joint is the middle of these of the network's landmarks."""
_SHOULDERS, _HIPS, _CENTRE, _CROWN = [11, 12], [23, 24], 33, 34
HIP_SHARES = 0.55, 0.9
"""How far down a person's box the hips are: with the legs in view, and without."""
CROP_MARGIN = 1.25
"""The network was trained on crops this much larger than the body."""
BOX_MARGIN = 0.1
"""A landmark farther outside the box than this share of its longer side is someone else's."""
MIN_CONFIDENCE = 0.9
"""The network gives less to bare arms and to clothes."""
TRUNK_SCALE = 0.7, 1.5
"""A trunk's size by the sensor, as a multiple of the network's own estimate, if it is a real adult's."""
JOINT_RADIUS_M = 0.04
"""A joint lies this far under the skin, and its depth is read this far around it."""
MAX_DEPTH_ERROR_M = 0.25
"""A reading farther than this from the network's estimate is of something that hides the joint."""


class PoseEstimator:
    """The pose network. It is small, always runs on the processor, and may be shared between threads."""

    def __init__(self, file: Path) -> None:
        try:
            options = thread_settings() | {"INFERENCE_PRECISION_HINT": "f32"}
            model = openvino_core().compile_model(file, "CPU", options)
            outputs = {math.prod(output.shape): output for output in model.outputs}
            self._outputs = outputs[39 * 5], outputs[39 * 3], outputs[1]
            if list(model.input().shape) != [1, _SIDE, _SIDE, 3]:
                raise KeyError("input")
        except (RuntimeError, KeyError) as error:
            raise ModelError(
                f"{file} is not MediaPipe's pose network. Delete it and fetch it again."
            ) from error
        self._request, self._lock = model.create_infer_request(), threading.Lock()

    @classmethod
    def load(cls, folder: Path | None) -> PoseEstimator | None:
        """Load the network from a model folder, or else from Hugging Face; or warn and return None."""
        try:
            return cls(_network_file(folder))
        except (AffkgError, OSError) as error:
            log.warning("No skeletons will be stored; contacts do not need them. %s", error)
            return None

    def skeleton(self, frame: Frame, camera: Camera, box: ArrayLike) -> Skeleton | None:
        """Return the joints of the person in a box, or None unless it shows a real head and shoulders.

        `camera` and `box` (x0, y0, x1, y1) are at the size of `frame`. Left and right are the person's own.
        """
        x0, y0, x1, y1 = np.asarray(box, np.float64)
        if not (x1 > x0 and y1 > y0):
            return None
        # The network expects the hips in the middle. Where they are depends on how much of the body shows.
        x = (x0 + x1) / 2
        attempts = (
            self._infer(frame, np.array([x, y0 + share * (y1 - y0)]), np.array([x, y0]))
            for share in HIP_SHARES
        )
        landmarks, _, _ = max(attempts, key=lambda attempt: attempt[2])
        landmarks, body, confidence = self._infer(frame, landmarks[_CENTRE, :2], landmarks[_CROWN, :2])
        margin = BOX_MARGIN * max(x1 - x0, y1 - y0)
        inside = (
            np.abs(landmarks[:, :2] - [x, (y0 + y1) / 2]) < np.array([x1 - x0, y1 - y0]) / 2 + margin
        ).all(1)
        shown = ((landmarks[:, :2] >= 0) & (landmarks[:, :2] < [camera.width, camera.height])).all(1)
        seen = inside & shown & (landmarks[:, 3:].min(1) > 0)
        if confidence < MIN_CONFIDENCE or not seen[_SHOULDERS + _LANDMARKS["head"]].all():
            return None
        return _to_metres(np.c_[landmarks[:, :2], body[:, 2]], body, seen, frame.depth, camera)

    def _infer(self, frame: Frame, hips: Floats, crown: Floats) -> tuple[Floats, Floats, float]:
        """Return landmarks (x, y, z, two logits of being seen), the same in metres, and the confidence."""
        up = (crown - hips) * CROP_MARGIN / (_SIDE / 2)
        rotation = np.array([[-up[1], -up[0]], [up[0], -up[1]]])
        warp = np.c_[rotation, hips - rotation @ [_SIDE / 2, _SIDE / 2]]
        crop = cv2.warpAffine(
            frame.color, warp, (_SIDE, _SIDE), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        )
        with self._lock:
            result = self._request.infer(crop[None] / np.float32(255))
        landmarks, body, confidence = (np.array(result[output], np.float64) for output in self._outputs)
        landmarks = landmarks.reshape(-1, 5)
        landmarks[:, :2] = landmarks[:, :2] @ rotation.T + warp[:, 2]
        return landmarks, body.reshape(-1, 3), confidence.item()


def _to_metres(
    landmarks: Floats, body: Floats, seen: NDArray[np.bool_], depth: NDArray[np.float32], camera: Camera
) -> Skeleton | None:
    """Turn pixels with a relative depth into metres, trusting the sensor where it agrees with the network."""
    neck, hips = landmarks[_SHOULDERS].mean(0), landmarks[_HIPS].mean(0)
    chest = 0.7 * neck + 0.3 * hips
    trunk_pixels = float(np.hypot(*(neck - hips)[:2]))
    readings = _readings_near(depth, 0.85 * neck + 0.15 * hips, trunk_pixels / 8)
    if not readings.size:
        return None
    distance = float(np.median(readings))
    # A picture or a reflection is at a depth that gives it the wrong size.
    trunk_m = np.hypot(*(body[_SHOULDERS].mean(0) - body[_HIPS].mean(0))[:2])
    if not TRUNK_SCALE[0] * trunk_m < trunk_pixels * distance / camera.fy < TRUNK_SCALE[1] * trunk_m:
        return None
    joints = {name: landmarks[indices].mean(0) for name, indices in _LANDMARKS.items() if seen[indices].all()}
    joints |= {"neck": neck} | (
        {"torso": (neck + hips) / 2} if _readings_near(depth, (neck + hips) / 2, 1).size else {}
    )
    skeleton = {}
    for name, landmark in joints.items():
        expected = distance + landmark[2] - chest[2]
        readings = _readings_near(depth, landmark, JOINT_RADIUS_M * camera.fx / distance)
        readings = readings[np.abs(readings - expected) < MAX_DEPTH_ERROR_M]
        z = (float(np.median(readings)) if readings.size else expected) + JOINT_RADIUS_M
        x, y = (landmark[0] - camera.cx) / camera.fx * z, (landmark[1] - camera.cy) / camera.fy * z
        skeleton[name] = float(x), float(y), float(z)
    return skeleton


def _readings_near(depth: NDArray[np.float32], landmark: Floats, radius: float) -> NDArray[np.float32]:
    (x0, y0), (x1, y1) = (
        np.maximum(landmark[:2] + reach, 0).astype(int) for reach in (-radius, radius + 1.5)
    )
    patch = depth[y0:y1, x0:x1]
    return patch[patch > 0]


def _network_file(models: Path | None) -> Path:
    """Return either form of the network from a model folder, or else the pinned download."""
    candidates = [models / POSE.name / name for name in _FILES] if models else []
    return next(filter(Path.is_file, candidates), None) or POSE.locate(models) / POSE.files[0]
