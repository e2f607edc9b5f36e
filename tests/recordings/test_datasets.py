"""Watch-n-Patch, CAD-120 and the Azure Kinect."""

import shutil

import cv2
import numpy as np
import pytest

from affkg.attributes import JOINTS
from affkg.errors import RecordingError
from affkg.ingest.frames import Camera
from affkg.ingest.recordings import ReadOptions, Segment, find_recordings, open_recording
from simulator.recordings.scene import assert_same, clip, real
from simulator.recordings.writers import save, write_cad120_text

CAD_CAMERA = Camera(640, 480, 574.1, 575.8, 320.0, 240.0)
VIDEO = "0510175829"


@pytest.fixture(scope="module")
def kitchen():
    return open_recording(real("clips/kitchen"))


def test_watch_n_patch_heads_lie_on_the_aligned_depth(kitchen):
    camera, gaps = kitchen.camera.resized(640, 360), []
    assert (kitchen.frame_count, kitchen.camera.width, kitchen.has_skeletons) == (159, 1920, True)
    for frame in kitchen.frames(range(10, 159, 10), camera):
        (skeleton,) = frame.skeletons.values()
        assert set(skeleton) <= set(JOINTS)
        x, y, z = skeleton["head"]
        gaps.append(
            z - frame.depth[round(y / z * camera.fy + camera.cy), round(x / z * camera.fx + camera.cx)]
        )
    assert 0 < np.median(gaps) < 0.2  # the joint is inside the head
    assert np.mean(np.abs(gaps) < 0.3) > 0.9


@pytest.mark.parametrize("width", [640, 1920])
def test_watch_n_patch_depth_has_no_pinholes(kitchen, width):
    (frame,) = kitchen.frames([50], kitchen.camera.resized(width, width * 9 // 16))
    fridge = frame.depth[width * 22 // 100 : width * 27 // 100, width * 42 // 100 : width * 53 // 100]
    assert fridge.min() > 1.5
    assert fridge.max() < 2.5


def test_watch_n_patch_actions(kitchen):
    assert kitchen.annotations.segments[:2] == [Segment(1, 28, "1", {}), Segment(29, 92, "8", {})]


def test_a_real_kinect_files_depth_edges_lie_on_its_colour_edges():
    recording = open_recording(real("containers/azure_kinect.mkv"))
    (frame,) = recording.frames()
    assert (recording.fps, recording.camera.width, recording.undistorted) == (5, 1280, True)
    assert recording.camera.fx == pytest.approx(611.8, abs=0.1)

    # The mug's white glaze dazzles the sensor, so its readings must fall on its dark print.
    grey = cv2.cvtColor(frame.color, cv2.COLOR_RGB2GRAY)[410:600, 360:450].astype(float)

    def darkness(dx, dy):
        return grey[frame.depth[410 + dy : 600 + dy, 360 + dx : 450 + dx] > 0].mean()

    assert darkness(0, 0) < min(darkness(*shift) for shift in ((12, 0), (-12, 0), (0, 12), (0, -12)))


@pytest.fixture
def cad120(tmp_path):
    """Return the images folder of a video of three frames, with its annotations in place."""
    folder, notes = (
        tmp_path / f"Subject1_rgbd_images/stacking/{VIDEO}",
        tmp_path / "Subject1_annotations/stacking",
    )
    for number, (_, color, depth) in enumerate(clip(3, CAD_CAMERA), 1):
        save(folder / f"RGB_{number}.png", color)
        save(folder / f"Depth_{number}.png", depth)
    joints = [f"{'0,' * 9}1,{10 * n},400,1520,1," for n in range(11)]
    joints += ["-200,-100,1200,1,", "200,-100,1200,0,", "0,0,0,0,", "0,0,0,0,"]
    save(notes / f"{VIDEO}.txt", "".join(f"{n},{''.join(joints)}\n" for n in (1, 2, 3)) + "END\n")
    save(
        notes / f"{VIDEO}_obj1.txt",
        "1,1,10,20,30,40,1,0,0,1,0,0,\n2,1,0,0,0,0,\n3,1,600,-5,700,50,\n4,1,1,1,2,2,\n",
    )
    save(
        notes / "labeling.txt",
        f"{VIDEO},1,2,reaching,reachable\n{VIDEO},3,9,moving,movable\n1,1,3,null,stationary\n",
    )
    save(notes / "activityLabel.txt", f"{VIDEO},stacking,person1,1:bowl,\n")
    return folder


def test_cad120_with_its_boxes_skeletons_and_labels(cad120, tmp_path):
    recording = open_recording(cad120)
    assert_same(recording, clip(3, CAD_CAMERA))
    assert (recording.name, recording.clock, recording.camera) == (VIDEO, None, CAD_CAMERA)
    assert recording.annotations.boxes == {"1": [(0, 10, 20, 30, 40), (2, 600, 0, 640, 50)]}
    assert recording.annotations.classes == {"1": "bowl"}
    assert recording.annotations.segments == [
        Segment(0, 1, "reaching", {"1": "reachable"}),
        Segment(2, 2, "moving", {"1": "movable"}),
    ]
    skeleton = next(recording.frames()).skeletons[0]
    assert set(skeleton) == set(JOINTS) - {"right_hand"}
    assert (skeleton["torso"], skeleton["left_hand"]) == ((0.02, -0.4, 1.52), (-0.2, 0.1, 1.2))
    assert find_recordings(tmp_path) == [cad120]


def test_cad120_does_not_guess_the_unit_of_its_depth_images(cad120, tmp_path):
    pairs = clip(3, CAD_CAMERA)
    for number, depth in enumerate(pairs.depths, 1):
        save(cad120 / f"Depth_{number}.png", depth * 5)
    with pytest.raises(RecordingError, match=r"suggests about 0\.0002.*--depth-scale"):
        open_recording(cad120)
    assert_same(open_recording(cad120, ReadOptions(depth_scale=5000)), pairs)
    assert not open_recording(cad120, ReadOptions(depth_optional=True)).has_depth

    text = write_cad120_text(tmp_path / f"Subject1_rgbd_rawtext/stacking/{VIDEO}_rgbd.txt", pairs)
    assert_same(open_recording(cad120), pairs)
    assert find_recordings(tmp_path) == [cad120]
    shutil.rmtree(cad120)
    assert find_recordings(tmp_path) == [text]
    recording = open_recording(text)
    assert (recording.name, recording.has_skeletons, list(recording.annotations.boxes)) == (
        VIDEO,
        True,
        ["1"],
    )
