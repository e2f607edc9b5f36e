"""Watch-n-Patch (Wu, Zhang, Savarese and Saxena): Kinect v2 frames, unregistered, with skeletons."""

from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from affkg.errors import RecordingError
from affkg.ingest.frames import Camera, Skeleton
from affkg.ingest.read_options import ReadOptions
from affkg.ingest.recordings.folders.array_files import load_array
from affkg.ingest.recordings.folders.file_source import numbered_source
from affkg.ingest.recordings.folders.files import child, entries, read_depth
from affkg.ingest.recordings.folders.names import frame_number, image_files, main_sequence
from affkg.ingest.recordings.lens import Lens, rigid
from affkg.ingest.recordings.source import Annotations, Depth, Segment, Source

# The calibration of the data set's toolbox, which counts pixels from 1. The depth camera's distortion is left
# out, as in the points stored with the skeletons: its polynomial folds back inside the image.
COLOR = Lens(
    Camera(1920, 1080, 1050.60702, 1052.77088, 983.72076 - 1, 530.46047 - 1),
    (0.02468, -0.02250, -0.00338, 0.00482),
)
DEPTH = Lens(Camera(512, 424, 365.19599, 365.61839, 266.84507 - 1, 199.14226 - 1))
DEPTH_TO_COLOR = rigid(
    [
        [0.99997135, -0.00756470, 0.00028688],
        [0.00756523, 0.99996960, -0.00188828],
        [-0.00027258, 0.00189040, 0.99999818],
    ],
    [-0.056717012, -0.000728511, -0.003878677],
)

_TRACKED = 2  # 1 is a guess at a hidden joint, which often lands on the furniture
_JOINTS = {
    "torso": 1,
    "neck": 2,
    "head": 3,
    "left_shoulder": 4,
    "left_elbow": 5,
    "left_hand": 7,
    "right_shoulder": 8,
    "right_elbow": 9,
    "right_hand": 11,
}


def matches(folder: Path) -> bool:
    """Tell whether the folder has this layout."""
    return (folder / "rgbjpg").is_dir() and (folder / "depth").is_dir()


def read(folder: Path, options: ReadOptions) -> Source:
    """Index one video, with its skeletons and actions. The data set states no times and no rate."""
    colors = main_sequence(image_files(folder / "rgbjpg"))
    depths = entries(folder / "depth", [".mat"])
    source = numbered_source(
        "Watch-n-Patch", colors, depths, lambda path: Depth(read_depth(path).values, 0.001)
    )
    body, labels = child(folder, "body.mat"), child(folder, "gnd.mat")
    numbers = [frame_number(color) for color in source.color_files]
    people = _people(body) if body else {}
    return replace(
        source,
        color_lens=COLOR,
        depth_lens=DEPTH,
        depth_to_color=DEPTH_TO_COLOR,
        skeletons=(lambda index: people.get(numbers[index], {})) if people else None,
        annotations=Annotations(segments=_segments(labels, numbers) if labels else []),
    )


def _variable(path: Path, name: str) -> NDArray[Any]:
    try:
        return load_array(path, [name])
    except (OSError, ValueError) as error:
        raise RecordingError(
            f"{path.name} is not a MATLAB file that holds `{name}`. Copy it again."
        ) from error


def _segments(path: Path, numbers: list[int]) -> list[Segment]:
    """Return the runs of each action id; 0 is no action."""
    actions = dict(enumerate(map(str, _variable(path, "gnd").ravel()), 1))
    segments = []
    for action, run in groupby(range(len(numbers)), lambda index: actions.get(numbers[index], "0")):
        if action != "0":
            frames = list(run)
            segments.append(Segment(frames[0], frames[-1], action, {}))
    return segments


def _people(path: Path) -> dict[int, dict[int, Skeleton]]:
    """Return the tracked bodies of each frame, by the number in the frame's file name."""
    people: dict[int, dict[int, Skeleton]] = {}
    try:
        for (row, slot), body in np.ndenumerate(_variable(path, "body")):
            if body["isBodyTracked"].item().any():
                people.setdefault(row + 1, {})[slot] = _skeleton(body["joints"].item().ravel())
    except (ValueError, LookupError, AttributeError, TypeError) as error:
        raise RecordingError(
            f"{path.name} does not hold Kinect bodies. Copy it again, or remove it."
        ) from error
    return people


def _skeleton(joints: NDArray[Any]) -> Skeleton:
    # The Kinect's own 3D frame is mirrored and calibrated apart, so a joint is placed by its colour pixel.
    skeleton = {}
    for name, number in _JOINTS.items():
        joint = joints[number]
        x, y = map(float, Lens(COLOR.camera).rays(*joint["color"].item().ravel()))
        z = float(joint["camera"].item().ravel()[2] + DEPTH_TO_COLOR[2, 3])
        if joint["trackingState"].item().item() == _TRACKED and z > 0 and np.isfinite([x, y, z]).all():
            skeleton[name] = x * z, y * z, z
    return skeleton
