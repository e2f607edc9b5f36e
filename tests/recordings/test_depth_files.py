"""The files that depth is saved in, and the units that are stated for it."""

import json

import cv2
import h5py
import numpy as np
import OpenEXR
import pytest
from scipy.io import savemat

from affkg.errors import RecordingError
from affkg.ingest.recordings import ReadOptions, open_recording
from affkg.ingest.recordings.packed_depth import find_packing
from simulator.recordings.scene import CAMERA, assert_same, clip, matrix, real
from simulator.recordings.writers import cam_k, save, write_folder


def write_exr(path, **channels):
    OpenEXR.File({}, channels).write(str(path))


def write_mat_v73(path, depth):
    with h5py.File(path, "w", userblock_size=512) as file:
        file["depth"] = depth.T
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file")


def metres(depth):
    return (depth / 1000).astype(np.float32)


def packed(depth):
    return np.dstack([depth & 255, depth >> 8, depth * 0]).astype(np.uint8)


def write_with(folder, name, write):
    for index, (_, color, depth) in enumerate(clip(2)):
        save(folder / f"rgb/{index}.png", color)
        write(save(folder / name.format(index), np.zeros(1) if name.endswith("npy") else b""), depth)
    return save(folder / "cam_K.txt", cam_k(CAMERA)).parent


@pytest.mark.parametrize(
    ("suffix", "write"),
    [
        ("npz", np.savez_compressed),
        ("npz", lambda path, depth: np.savez(path, confidence=depth // 9, depth=metres(depth))),
        ("npz", lambda path, depth: np.savez(path, time=1.5, data=depth[..., None])),
        ("mat", lambda path, depth: savemat(path, {"D": depth})),
        ("mat", write_mat_v73),
        ("exr", lambda path, depth: write_exr(path, Z=metres(depth), R=metres(depth) * 2)),
        (
            "exr",
            lambda path, depth: write_exr(path, R=metres(depth), G=metres(depth) * 0, B=metres(depth) * 0),
        ),
        ("png", lambda path, depth: cv2.imwrite(str(path), np.dstack([depth] * 3))),
    ],
)
def test_depth_formats(tmp_path, suffix, write):
    assert_same(open_recording(write_with(tmp_path, "depth/{}." + suffix, write)), clip(2))


def test_packed_depth_is_read_once_its_unit_is_given(tmp_path):
    write_folder(tmp_path, clip(2), convert=lambda depth: packed(depth * 8))
    with pytest.raises(RecordingError, match=r"packed.*256 x green \+ red.*--depth-scale"):
        open_recording(tmp_path)
    assert_same(open_recording(tmp_path, ReadOptions(depth_scale=8000)), clip(2))


@pytest.mark.parametrize("name", ["bin/depth/000010.png", "roll/depth/0010.png", "wipe/depth/000010.png"])
def test_packing_is_found_in_real_depth_and_not_in_its_colour_maps(name):
    depth = cv2.imread(str(real(f"clips/{name}")), cv2.IMREAD_UNCHANGED)
    assert (find_packing(packed(depth)), find_packing(packed(depth)[..., ::-1])) == ((1, 0), (1, 2))
    for color_map in (cv2.COLORMAP_JET, cv2.COLORMAP_AUTUMN, cv2.COLORMAP_WINTER, cv2.COLORMAP_COOL):
        assert find_packing(cv2.applyColorMap(cv2.convertScaleAbs(depth, alpha=0.1), color_map)) is None


def jet(path, depth):
    save(path, cv2.applyColorMap((depth // 8).astype(np.uint8), cv2.COLORMAP_JET))


@pytest.mark.parametrize(
    ("name", "write", "words"),
    [
        ("dep/{}.png", save, "dep/ holds what may be depth.*rename it depth/"),
        ("depth/{}.png", jet, "colourised"),
        ("depth_colormap/{}.png", jet, "colourised"),
        ("depth/{}.raw", lambda path, depth: depth.tofile(path), r"stored as \.raw"),
        ("depth/{}.exr", lambda path, depth: save(path, b"v/1\x01" + bytes(99)), "EXR image is cut short"),
        ("depth/{}.npz", lambda path, depth: np.savez(path, a=depth, b=depth), "none is named depth"),
        ("depth/{}.npz", lambda path, depth: np.savez(path, depth.astype(object)), "unreadable"),
        ("depth/{}.mat", lambda path, depth: save(path, b"damaged" * 40), "unreadable"),
    ],
)
def test_refusals_name_the_real_cause(tmp_path, name, write, words):
    with pytest.raises(RecordingError, match=words):
        open_recording(write_with(tmp_path, name, write))


@pytest.mark.parametrize(
    "stated",
    [
        {"depth_unit": 0.00025},
        {"depthScale": "0.00025"},
        {"png_depth_scale": 4000},
        {"DepthMapFactor": 4000.0, "ORBextractor.scaleFactor": 1.2},
        {"depth_factor": 4000},
        {"scale_factor": 4000},
        {"depth_scale": 0.25},
        {"depth_units": "0.25 mm"},
        {"meters_per_unit": 0.00025, "scale_factor": 0.5},
        {"depth_units": "meters", "depth_scale": 0.00025},
        {"depth": {"scale": 0.00025}},
    ],
    ids=lambda stated: next(iter(stated)),
)
def test_the_usual_names_of_the_depth_unit(tmp_path, stated):
    write_folder(tmp_path, clip(2), convert=lambda depth: depth * 4)
    save(tmp_path / "meta.json", json.dumps(stated))
    assert_same(open_recording(tmp_path), clip(2))

    for name in ("meta.json", "cam_K.txt"):
        (tmp_path / name).unlink()
    save(tmp_path / "intrinsics.json", json.dumps({"K": matrix(CAMERA).tolist()} | stated))
    assert_same(open_recording(tmp_path), clip(2))


@pytest.mark.parametrize("convert", [metres, np.float32])
def test_a_stated_unit_applies_to_floats_unless_they_are_metres_already(tmp_path, convert):
    write_folder(tmp_path, clip(2), depth="depth/{}.npy", convert=convert)
    save(tmp_path / "depth_scale.txt", "0.001")
    assert_same(open_recording(tmp_path), clip(2), depth_error=1e-6)


@pytest.mark.parametrize(
    "text", ["depth_scale: 4", "depth_unit: furlong", "depth_scale: 1000\ndepth_factor: 5000"]
)
def test_a_depth_unit_that_cannot_be_understood_is_not_passed_over(tmp_path, text):
    save(write_folder(tmp_path, clip(2)) / "meta.yaml", text)
    with pytest.raises(RecordingError, match="--depth-scale"):
        open_recording(tmp_path)
    assert_same(open_recording(tmp_path, ReadOptions(depth_scale=1000)), clip(2))
