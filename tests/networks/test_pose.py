import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from affkg import settings
from affkg.attributes import JOINTS
from affkg.files import atomic_write
from affkg.ingest.networks.pose import PoseEstimator
from affkg.ingest.networks.weights import POSE
from affkg.ingest.recordings import ReadOptions, open_recording
from affkg.ingest.sampling import working_camera


@pytest.fixture(scope="module")
def pose(tmp_path_factory):
    """The network from a model folder, filled from MediaPipe's own wheel."""
    models = settings.cache() / "test-models"
    file = models / POSE.name / "pose_landmark_full.tflite"
    if not file.is_file():
        wheels = tmp_path_factory.mktemp("wheels")
        pin = "--only-binary=:all: --python-version 3.11 --platform manylinux_2_28_x86_64 mediapipe==0.10.21"
        subprocess.run(
            [sys.executable, "-m", "pip", "download", "--no-deps", "-d", wheels, *pin.split()], check=True
        )
        with zipfile.ZipFile(next(wheels.iterdir())) as wheel, atomic_write(file) as draft:
            draft.write_bytes(wheel.read(f"mediapipe/modules/pose_landmark/{file.name}"))
    return PoseEstimator.load(models)


def people(networks, path, step):
    recording = open_recording(path, ReadOptions(fps=10))
    camera = working_camera(recording.camera)
    for frame in recording.frames(range(0, recording.frame_count - 10, step), camera):
        for box, _ in networks.people(frame.color):
            yield frame, camera, box


def test_joints_are_near_those_that_the_kinect_recorded(pose, networks, clips):
    errors = {joint: [] for joint in JOINTS}
    for frame, camera, box in people(networks, clips / "kitchen", 12):
        skeleton, (recorded,) = pose.skeleton(frame, camera, box), frame.skeletons.values()
        for joint in skeleton.keys() & recorded.keys():
            errors[joint].append(np.linalg.norm(np.subtract(skeleton[joint], recorded[joint])))
    assert all(np.median(errors[joint]) < 0.25 for joint in JOINTS if "hand" not in joint)
    assert np.median(errors["left_hand"]) < 0.08


@pytest.mark.parametrize("clip", ["roll", "pour"])
def test_arms_with_no_head_and_shoulders_have_no_skeleton(pose, networks, clips, clip):
    skeletons = [pose.skeleton(*person) for person in people(networks, clips / clip, 8)]
    assert skeletons
    assert not any(skeletons)


def test_a_small_picture_of_a_person_has_no_skeleton(pose, networks, clips):
    frame, camera, box = next(people(networks, clips / "kitchen", 1))
    assert pose.skeleton(frame, camera, box)
    for depth in (0, 0.6):
        assert pose.skeleton(replace(frame, depth=np.full_like(frame.depth, depth)), camera, box) is None


def test_two_threads_can_share_the_network(pose, networks, clips):
    """The paper's perception reads ahead on one thread, while skeletons are stored on another."""
    person = next(people(networks, clips / "kitchen", 1))
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(lambda _: pose.skeleton(*person), range(4))) == [pose.skeleton(*person)] * 4


def test_a_missing_or_damaged_file_is_one_warning(tmp_path, caplog):
    assert PoseEstimator.load(tmp_path) is None
    (tmp_path / POSE.name).mkdir()
    (tmp_path / POSE.name / POSE.files[0]).write_text("not a network")
    assert PoseEstimator.load(tmp_path) is None
    missing, damaged = caplog.messages
    assert "hf download" in missing
    assert "is not MediaPipe's" in damaged


def test_a_refusing_hub_is_not_asked_on_every_run(closed_hub, tmp_path):
    code = "from affkg.ingest.networks.pose import PoseEstimator; print(PoseEstimator.load(None))"
    for asked in (True, False):
        closed_hub.requests.clear()
        done = closed_hub(code, AFFKG_CACHE=tmp_path / "cache")
        assert (done.stdout, done.stderr.count("No skeletons")) == ("None\n", 1)
        assert bool(closed_hub.requests) == asked
