"""Calibration files in the layouts that tools and people write."""

import numpy as np
import pytest

from affkg.errors import RecordingError
from affkg.ingest.recordings.intrinsics import given_calibration
from simulator.recordings.writers import save

K = "[525.5, 0, 319.5, 0, 526, 239.25, 0, 0, 1]"
FILES = {
    "rows.txt": "5.255e+02 0.0 3.195e+02\n0 526 239.25\n0 0 1\n",
    "titled.csv": "\ufeffCamera 2, calibrated 2024\r\n\r\n525.5,0,319.5,,\r\n,,\r\n0,526,239.25\r\n0,0,1\r\n",
    "decimal_commas.csv": "525,5;0;319,5\n0;526;239,25\n0;0;1",
    "quoted_commas.csv": '"525,5",0,"319,5"\n0,526,"239,25"\n0,0,1',
    "header.csv": "Name;;CX;CY;FX;FY\nleft eye;;319,5;239,25;525,5;526",
    "labelled.txt": "# colour\nfx: 525.5\nfy = 526\ncx,319.5\nppy\t239,25",
    "numpy.txt": "K = np.array([[525.5, 0., 319.5],\n [0., 526., 239.25],\n [0., 0., 1.]])",
    "scannet.txt": "525.5 0 319.5 0\n0 526 239.25 0\n0 0 1 0\n0 0 0 1",
    "titled.txt": "Left camera, 12 May\nK:\n525.5 0 319.5\n0 526 239.25\n0 0 1\nDistortion: 0 0 0 0 0",
    "stereo_rgb.yaml": "k_d: [1, 1, 1, 1]\nfx_rgb: 525.5\nfy_rgb: 526\ncx_rgb: 319.5\ncy_rgb: 239.25",
    "four.txt": "525.5 526 319.5 239.25",
    "open3d.json": '{"intrinsic_matrix": [525.5, 0, 0, 0, 526, 0, 319.5, 239.25, 1]}',
    "nested.json": "[[525.5, 0, 319.5], [0, 526, 239.25], [0, 0, 1]]",
    "sdk.json": '{"fx": "525.5", "FY": 526, "ppx": 319.5, "ppy": 239.25, "model": "distortion.none"}',
    "two.json": f'{{"depth": {{"fx": 1, "fy": 1, "cx": 1, "cy": 1}}, "color": {{"K": {K}}}}}',
    "flat.json": f'{{"depth_intrinsics": [1, 1, 1, 1], "rgb_intrinsics": {K}}}',
    "ros.yaml": f"image_width: 640\nimage_height: 480\ncamera_matrix:\n  rows: 3\n  data: {K}",
    "echo.yaml": f"header:\n  frame_id: rgb\nk: {K}\nroi:\n  width: 0\n---\n",
    "opencv.yml": f"%YAML:1.0\n---\ncamera_matrix: !!opencv-matrix\n  dt: d\n  data: {K}",
    "orb_slam.yaml": "%YAML:1.0\nCamera.fx: 525.5\nCamera.fy: 526\nCamera.cx: 319.5\nCamera.cy: 239.25",
    "kalibr.yaml": "cam0:\n  intrinsics: [525.5, 526, 319.5, 239.25]\n  resolution: [640, 480]",
    "K.npy": np.array([[525.5, 0, 319.5], [0, 526, 239.25], [0, 0, 1]]),
}


@pytest.mark.parametrize("name", FILES)
def test_layouts(tmp_path, name):
    camera = given_calibration(str(save(tmp_path / name, FILES[name]))).lens.camera
    assert (camera.fx, camera.fy, camera.cx, camera.cy) == (525.5, 526, 319.5, 239.25)


def test_distortion_unit_and_rate_are_taken_too(tmp_path):
    text = f"K: {K}\nD: [0.1, -0.2, 0, 0, 0.3]\nDepthMapFactor: 5000\nCamera.fps: 30"
    lens, unit, fps = given_calibration(str(save(tmp_path / "a.yaml", text)))
    assert (lens.distortion, unit, fps) == ((0.1, -0.2, 0, 0, 0.3), 0.0002, 30)


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.txt", "", "no camera"),
        ("a.csv", "fx,fy,cx,cy\n525,n/a,320,240", "fy is 'n/a'"),
        ("a.csv", 'fx,fy,cx,cy,width,height\n1,1,1,1,"1,280",720', "not an image size"),
        ("a.csv", "fx,fy,cx,cy\n1,050.5,1,050.5,960,540", "does not fit its header"),
        ("a.txt", "525,5,526,0,319,5,239,25", "8 numbers"),
        ("a.txt", "1 2 3\n4 5 6\n7 8 9", "not a camera matrix"),
        ("a.txt", "-525 525 320 240", "is not a camera"),
        ("a.txt", "525 525 320 240".encode("utf-16"), "UTF-8"),
        ("a.txt", "0 " * 2**18, "too large"),
        ("a.json", '{"fx": 525,', "not valid JSON"),
        ("a.json", '{"fx": "wide", "fy": 1, "cx": 1, "cy": 1}', "not a number"),
        ("a.json", '{"fx": NaN, "fy": 1, "cx": 1, "cy": 1}', "is not a camera"),
        ("a.json", f'{{"left": {{"K": {K}}}, "right": {{"K": [1, 1, 1, 1]}}}}', "several cameras"),
        (
            "a.yaml",
            "".join(f"Camera{n}.{k}: {n}\n" for n in "12" for k in ("fx", "fy", "cx", "cy")),
            "several cameras",
        ),
        ("a.json", "[" * 100_000, "not valid JSON"),
        ("a.npy", np.array([print], object), "cannot be read"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_refusals_name_the_cause(tmp_path, name, content, words):
    with pytest.raises(RecordingError, match=words):
        given_calibration(str(save(tmp_path / name, content)))


@pytest.mark.parametrize(
    ("text", "words"),
    [("525,525,320", "3 numbers"), ("missing.json", "No such file"), ("~no-such-user/K.txt", "No such file")],
)
def test_a_wrong_flag_value(text, words):
    with pytest.raises(RecordingError, match=words):
        given_calibration(text)


def test_an_array_with_a_damaged_header(tmp_path):
    path = save(tmp_path / "a.npy", np.eye(3))
    path.write_bytes(path.read_bytes().replace(b"}", b" "))
    with pytest.raises(RecordingError, match="header is damaged"):
        given_calibration(str(path))
