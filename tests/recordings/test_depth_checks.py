"""Depth is checked against the picture: its alignment by edges, and an unstated unit by sizes."""

from dataclasses import replace
from functools import partial

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from affkg.errors import RecordingError
from affkg.ingest.networks.body_parts import BODY, HAND, HEAD, THING
from affkg.ingest.options import ExtractOptions
from affkg.ingest.pipeline import extract
from affkg.ingest.recordings import Playback, ReadOptions, describe, open_recording
from affkg.ingest.recordings.edge_check import misalignment
from affkg.ingest.unit_check import MeasuredFrame, PartSize, check_depth_unit, measure, refute
from benchmarks.depth_checks import DISPLACEMENTS, RememberingNetworks, altered, named_scales, scaled
from simulator.recordings.scene import CAMERA, Clip, clip, millimetres, real
from simulator.recordings.writers import WRITERS, write_folder

LEVELS = np.arange(500, 900, dtype=np.float32).reshape(20, 20) / 1000


@pytest.mark.parametrize("step", [1, 2], ids=["same size", "half size"])
def test_unaligned_depth_is_reported_by_inspect_and_refused_unless_vouched_for(tmp_path, step):
    folder = write_folder(tmp_path, clip(), convert=lambda depth: np.roll(depth, 12, axis=1)[::step, ::step])
    facts = describe(open_recording(folder))
    assert facts["depth_stored_aligned"] is False
    assert facts["alignment"] in [f"not aligned: its edges are about {n} pixels off" for n in range(10, 15)]
    for read in (extract, lambda path, options: open_recording(path, options.read).frames()):
        with pytest.raises(RecordingError, match=r"not aligned.*--aligned"):
            read(folder, ExtractOptions(ReadOptions(fps=10)))
    vouched = open_recording(folder, ReadOptions(aligned=True))
    assert (len(list(vouched.frames())), describe(vouched)["alignment"]) == (6, "stated by --aligned")


@pytest.mark.parametrize("name", ["bin", "stir"])
def test_another_cameras_view_of_a_real_clip_is_found(name):
    recording = open_recording(real(f"clips/{name}"))
    offsets = {how: altered(recording, change).misalignment_px for how, change in DISPLACEMENTS.items()}
    assert (offsets.pop("aligned"), offsets["30 across"]) == (0, pytest.approx(30, abs=5))
    assert all(offsets.values()), offsets


def test_every_real_clip_and_tabletop_is_found_aligned():
    clips = [open_recording(path) for path in real("clips").iterdir() if path.is_dir()]
    assert {recording.misalignment_px for recording in clips if not recording.source.depth_lens} == {0}
    tabletops = open_recording(real("tabletops")).frames()
    assert {misalignment([(frame.color, frame.depth)], (640, 480)) for frame in tabletops} == {0}


@settings(derandomize=True, deadline=None, max_examples=20)
@given(st.integers(1, 200), st.integers(1, 150), st.sampled_from([0, 3, 255]), st.booleans())
def test_pictures_without_edges_raise_no_alarm(width, height, noise, has_box):
    random = np.random.default_rng(width * height)
    color = random.integers(0, noise + 1, (height, width, 3)).astype(np.uint8)
    depth = np.ones((height, width), np.float32)
    depth[height // 4 : height // 2, width // 4 : width // 2] -= 0.3 * has_box
    assert misalignment([(color, depth)] * 2, (width, height)) is None


def test_a_parts_thickness_is_measured_in_metres():
    chances = np.zeros((120, 160, 5), np.float32)
    chances[..., HAND] = cv2.circle(np.zeros((120, 160), np.float32), (50, 60), 12, 1, cv2.FILLED)
    (hand,) = measure(chances, np.full((120, 160), 0.5, np.float32), CAMERA).sizes
    assert hand == (HAND, pytest.approx(24 * 0.5 / 150, rel=0.08), 0.5)


@pytest.mark.parametrize(
    ("sizes", "named"),
    [
        ([(HAND, 0.07, 0.12), (THING, 0.01, 0.1)], None),
        ([(HAND, 0.015, 0.1)], None),
        ([(HAND, 0.16, 1)], None),
        ([(HAND, 0.12, 1), (HEAD, 0.9, 3)], None),
        ([(THING, 0.6, 1.5)], None),
        ([(THING, 0.6, 3), (BODY, 0.4, 3)], None),
        ([], None),
        ([(HAND, 0.28, 3), (THING, 0.1, 3)], "0.00025"),
        ([(HEAD, 1.8, 20)], "0.0001"),
        ([(THING, 0.55, 3)], "0.00025"),
        ([(HAND, 0.007, 0.08)], "0.01"),
    ],
    ids=str,
)
def test_only_impossible_sizes_refute_a_unit(sizes, named):
    objection = refute([MeasuredFrame(LEVELS, [PartSize(*size) for size in sizes])] * 7, 0.001)
    assert f"likely --depth-scale {named} (" in objection if named else objection is None


def test_millimetres_in_the_layout_of_tum_are_found_and_its_convention_is_checked(tmp_path):
    frames = [MeasuredFrame(LEVELS / 5, [PartSize(HAND, 0.016, 0.16)])] * 7
    assert "likely --depth-scale 0.001 (" in refute(frames, 0.0002)
    source = open_recording(WRITERS["tum"](tmp_path / "a", clip())).source
    recordings = (Playback("a", replace(source, unit_assumed=flag), ReadOptions()) for flag in (True, False))
    assert [recording.assumed_depth_unit for recording in recordings] == [0.0002, None]


def test_one_false_hand_refutes_nothing_and_one_true_hand_ends_the_look():
    false, true, empty = (
        MeasuredFrame(LEVELS, [PartSize(HAND, size, 1)][: size > 0]) for size in (1, 0.07, 0)
    )
    assert refute([false, *[empty] * 6], 0.001) is None
    frames = iter([false, true, false, false])
    assert (refute(frames, 0.001), len(list(frames))) == (None, 2)


@pytest.mark.parametrize(("convert", "named"), [(np.float32, "0.001"), (lambda depth: depth / 10, "0.01")])
def test_floats_that_are_not_metres_are_refused_on_opening(tmp_path, convert, named):
    with pytest.raises(RecordingError, match=rf"likely --depth-scale {named} \("):
        open_recording(write_folder(tmp_path, clip(), depth="depth/{}.npy", convert=convert))


@pytest.mark.slow
def test_a_real_clip_in_another_unit_is_refused_with_its_scale(tmp_path):
    networks, whole = RememberingNetworks(), open_recording(real("clips/pour"))
    frames = list(whole.frames([20, 30], camera := whole.camera.resized(640, 360)))
    pairs = Clip(camera, [frame.color for frame in frames], [millimetres(frame.depth) for frame in frames])
    recording = open_recording(write_folder(tmp_path / "true", pairs))
    for factor, expected in {1: [], 4: [0.00025], 10: [0.0001], 0.1: [0.01]}.items():
        assert named_scales(recording, partial(scaled, factor=factor), networks)[:1] == expected
    folder = write_folder(tmp_path / "tum", replace(pairs, depths=[depth * 5 for depth in pairs.depths]))
    with pytest.raises(RecordingError, match=r"the hands .* likely --depth-scale 0\.0002 \([^)]*\)\. If"):
        extract(folder, ExtractOptions(ReadOptions(fps=10)))
    check_depth_unit(open_recording(folder, ReadOptions(depth_scale=0.001)), networks)
