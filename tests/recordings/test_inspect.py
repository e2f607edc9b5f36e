"""`affkg inspect`, as a user runs it."""

import json
import subprocess
import sys

import pytest

from simulator.recordings.scene import clip
from simulator.recordings.writers import WRITERS, save, write_folder


def inspect(*arguments):
    command = [sys.executable, "-m", "affkg.cli", "inspect", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_json_is_one_object_and_warnings_go_to_standard_error(tmp_path):
    folder = write_folder(tmp_path / "a", clip(), convert=lambda depth: depth[::2, ::2])
    done = inspect(folder, "--json", "--every", 2)
    facts = json.loads(done.stdout)
    expected = {
        "frames": 6,
        "selected_frames": 3,
        "width": 160,
        "height": 120,
        "fps": None,
        "duration_s": None,
        "started": None,
        "task": None,
        "camera": None,
        "depth_unit_stated": False,
        "alignment": "confirmed by its edges",
        "fx": 150,
        "cy": 58.5,
    }
    assert {key: facts[key] for key in expected} == expected
    assert facts["median_depth_m"] == pytest.approx(1.49, abs=0.02)
    assert "depth is scaled" in done.stderr


def test_the_table_names_the_topics(tmp_path):
    done = inspect(WRITERS["ros1"](tmp_path / "a", clip()))
    assert (done.returncode, done.stderr) == (0, "")
    assert ["color_topic", "/camera/color/image_raw"] in [line.split() for line in done.stdout.splitlines()]


def test_a_bad_file_gives_one_line_and_a_failing_status(tmp_path):
    done = inspect(save(tmp_path / "a.bag", b""))
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr == f"Error: {tmp_path / 'a.bag'}: The file is empty. Copy or record it again.\n"
