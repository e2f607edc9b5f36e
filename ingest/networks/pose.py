"""Upper-body skeletons: MediaPipe's pose network, lifted into metres with depth."""

import logging
import math
import shutil
import threading
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from affkg import settings
from affkg.errors import AffkgError, ModelError
from affkg.files import replacing
from affkg.ingest.frames import Camera, Frame, Skeleton
from affkg.ingest.networks.cpu import openvino, threads
from affkg.ingest.networks.weights import Checkpoint

log = logging.getLogger(__name__)

Floats = NDArray[np.float64]

POSE = Checkpoint(
    "opencv/pose_estimation_mediapipe", "main", ("pose_estimation_mediapipe_2023mar.onnx",), optional=True
)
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
_UNDER_SKIN_M = 0.04
_DEPTH_DOUBT_M = 0.25


class Pose:
    """The pose network. It is small, always runs on the processor, and may be shared between threads."""

    def __init__(self, file: Path) -> None:
        try:
            options = threads() | {"INFERENCE_PRECISION_HINT": "f32"}
            model = openvino().Core().compile_model(file, "CPU", options)
            outputs = {math.prod(output.shape): output for output in model.outputs}
            self._outputs = outputs[39 * 5], outputs[39 * 3], outputs[1]
            if list(model.input().shape) != [1, _SIDE, _SIDE, 3]:
                raise KeyError("input")
        except (RuntimeError, KeyError) as error:
            raise ModelError(
                f"{file} is not MediaPipe's pose network. Delete it and fetch it again."
            ) from error
        self._request, self._turn = model.create_infer_request(), threading.Lock()

    @classmethod
    def load(cls, folder: Path | None) -> Pose | None:
        """Load the network from a model folder, or else from Hugging Face; or warn and return None."""
        try:
            return cls(_downloaded() if folder is None else _found(folder))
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
        looks = (
            self._look(frame, np.array([x, y0 + share * (y1 - y0)]), np.array([x, y0]))
            for share in (0.55, 0.9)
        )
        landmarks, _, _ = max(looks, key=lambda look: look[2])
        landmarks, body, confidence = self._look(frame, landmarks[_CENTRE, :2], landmarks[_CROWN, :2])
        margin = 0.1 * max(x1 - x0, y1 - y0)
        inside = (
            np.abs(landmarks[:, :2] - [x, (y0 + y1) / 2]) < np.array([x1 - x0, y1 - y0]) / 2 + margin
        ).all(1)
        shown = ((landmarks[:, :2] >= 0) & (landmarks[:, :2] < [camera.width, camera.height])).all(1)
        seen = inside & shown & (landmarks[:, 3:].min(1) > 0)
        if confidence < 0.9 or not seen[_SHOULDERS + _LANDMARKS["head"]].all():
            return None
        return _lifted(np.c_[landmarks[:, :2], body[:, 2]], body, seen, frame.depth, camera)

    def _look(self, frame: Frame, hips: Floats, crown: Floats) -> tuple[Floats, Floats, float]:
        """Return landmarks (x, y, z, two logits of being seen), the same in metres, and the confidence."""
        up = (crown - hips) * 1.25 / (_SIDE / 2)
        turn = np.array([[-up[1], -up[0]], [up[0], -up[1]]])
        warp = np.c_[turn, hips - turn @ [_SIDE / 2, _SIDE / 2]]
        crop = cv2.warpAffine(
            frame.color, warp, (_SIDE, _SIDE), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        )
        with self._turn:
            result = self._request.infer(crop[None] / np.float32(255))
        landmarks, body, confidence = (np.array(result[output], np.float64) for output in self._outputs)
        landmarks = landmarks.reshape(-1, 5)
        landmarks[:, :2] = landmarks[:, :2] @ turn.T + warp[:, 2]
        return landmarks, body.reshape(-1, 3), confidence.item()


def _lifted(
    places: Floats, body: Floats, seen: NDArray[np.bool_], depth: NDArray[np.float32], camera: Camera
) -> Skeleton | None:
    """Turn pixels with a relative depth into metres, trusting the sensor where it agrees with the network."""
    neck, hips = places[_SHOULDERS].mean(0), places[_HIPS].mean(0)
    chest = 0.7 * neck + 0.3 * hips
    trunk_pixels = float(np.hypot(*(neck - hips)[:2]))
    readings = _around(depth, 0.85 * neck + 0.15 * hips, trunk_pixels / 8)
    if not readings.size:
        return None
    distance = float(np.median(readings))
    # A picture or a reflection is at a depth that gives it the wrong size.
    trunk_m = np.hypot(*(body[_SHOULDERS].mean(0) - body[_HIPS].mean(0))[:2])
    if not 0.7 * trunk_m < trunk_pixels * distance / camera.fy < 1.5 * trunk_m:
        return None
    joints = {name: places[marks].mean(0) for name, marks in _LANDMARKS.items() if seen[marks].all()}
    joints |= {"neck": neck} | (
        {"torso": (neck + hips) / 2} if _around(depth, (neck + hips) / 2, 1).size else {}
    )
    skeleton = {}
    for name, place in joints.items():
        expected = distance + place[2] - chest[2]
        readings = _around(depth, place, 0.04 * camera.fx / distance)
        readings = readings[np.abs(readings - expected) < _DEPTH_DOUBT_M]
        z = (float(np.median(readings)) if readings.size else expected) + _UNDER_SKIN_M
        x, y = (place[0] - camera.cx) / camera.fx * z, (place[1] - camera.cy) / camera.fy * z
        skeleton[name] = float(x), float(y), float(z)
    return skeleton


def _around(depth: NDArray[np.float32], place: Floats, radius: float) -> NDArray[np.float32]:
    (x0, y0), (x1, y1) = (np.maximum(place[:2] + reach, 0).astype(int) for reach in (-radius, radius + 1.5))
    patch = depth[y0:y1, x0:x1]
    return patch[patch > 0]


def _found(folder: Path) -> Path:
    files = (folder / POSE.name / name for name in _FILES)
    return next((file for file in files if file.is_file()), None) or POSE.locate(folder) / POSE.files[0]


def _downloaded() -> Path:
    """Return the file from affkg's own cache: at an unpinned revision, the hub's would need a request."""
    file = settings.cache() / "networks" / POSE.files[0]
    if not file.is_file():
        source = POSE.locate(None) / POSE.files[0]
        with replacing(file) as draft:
            shutil.copyfile(source, draft)
    return file
