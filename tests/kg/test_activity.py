import base64
import io
import json
import subprocess
import sys

import pytest
from PIL import Image

from affkg import activity as module
from affkg.activity import Activity
from affkg.errors import InputError, NotAnActivityError
from affkg.kg.ids import fingerprint
from tests.kg.activities import PUT_IN, chores, document

SMALLEST = """{"format": "affkg-activity/1",
 "video": {"name": "bin", "frames": 40, "fps": 10.0, "width": 640, "height": 480},
 "entities": [
   {"id": "table", "kind": "surface", "convexity": "surface", "track": [[0, 125, 296, 578, 474]]},
   {"id": "toy", "kind": "object", "convexity": "convex", "track": [[0, 418, 330, 511, 425]]}],
 "episodes": [{"calculus": "DiSR", "relation": "Sup", "subject": "table", "object": "toy",
               "start_frame": 0, "end_frame": 21}]}"""


@pytest.fixture
def load(tmp_path):
    def write_and_load(content, encoding="utf-8"):
        path = tmp_path / "activity.json"
        path.write_text(content if isinstance(content, str) else json.dumps(content), encoding=encoding)
        return Activity.load(path)

    return write_and_load


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_required_keys_are_enough(load, encoding):
    assert load(SMALLEST, encoding).episodes[0].end_frame == 21


@pytest.mark.parametrize("seed", range(5))
def test_saving_and_loading_loses_nothing(tmp_path, seed):
    chores(seed).save(tmp_path / "a.json")
    assert Activity.load(tmp_path / "a.json") == chores(seed)


@pytest.mark.parametrize(
    ("place", "value", "message"),
    [
        (("format",), "affkg-activity/2", "Upgrade affkg"),
        (("video", "fps"), 0, r"video\.fps: .* not 0"),
        (("video", "fps"), float("nan"), r"video\.fps"),
        (("video", "frames"), 10**30, r"video\.frames"),
        (("video", "name"), "", r"video\.name"),
        (("video", "name"), "\ud800", r"video\.name"),
        (("video", "colour"), "red", r"video\.colour: this key is not part of the format"),
        (("video", "settings"), {"start": "soon"}, r"video: settings\.start must be a number"),
        (("entities", 0, "kind"), "robot", r"entities\[0\]\.kind: .*'hand'.* not 'robot'"),
        (("entities", 1, "id"), "table", "two entities have the id 'table'"),
        (("entities", 0, "track"), [[40, 0, 0, 1, 1]], "has frame 40, but the video's frames are 0 to 39"),
        (("entities", 0, "track"), [[3, 0, 0, 1, 1]] * 2, "has frame 3 twice"),
        (("entities", 0, "track"), [[0, 50, 50, 20, 20]], "corners and not sizes"),
        (("entities", 0, "track"), [[0, 1, 2]], r"entities\[0\]\.track\[0\]"),
        (("entities", 3, "person"), "toy", "not the id of a body"),
        (("entities", 3, "skeleton"), {"neck": [[-1, 0, 0, 1]]}, "joint 'neck' of 'hand' has frame -1"),
        (("episodes", 0, "subject"), "tabel", r"episodes\[0\] names 'tabel'.*did you mean 'table'"),
        (("episodes", 0, "subject"), "bin", "both subject and object"),
        (("episodes", 0, "subject"), "hand", "DiSR is between objects"),
        (("episodes", 2, "subject"), "bin", "RCC2 is between a body part and an object"),
        (("episodes", 0, "object"), None, "relates two entities"),
        (("episodes", 0, "calculus"), "disr", "not one of DiSR, RCC5, RCC2"),
        (("episodes", 0, "relation"), "On", "not one of DiSR's: Sup"),
        (("episodes", 0, "end_frame"), 40, r"episodes\[0\] has frame 40"),
        (("episodes", 1, "start_frame"), 30, "end_frame 21 is before start_frame 30"),
        (("episodes", 1, "object"), "bin", r"episodes\[0\] and episodes\[1\] state one relation twice"),
    ],
)
def test_a_fault_is_named_with_its_place(load, place, value, message):
    content = holder = document(PUT_IN)
    for step in place[:-1]:
        holder = holder[step]
    holder[place[-1]] = value
    with pytest.raises(InputError, match=rf"activity\.json.*{message}"):
        load(content)


def test_a_relation_cannot_hold_in_a_gap(load):
    with pytest.raises(InputError, match="contradict each other in frame 20"):
        load(document([*PUT_IN, ("toy", "NI", "table", 20, 39)]))


@pytest.mark.parametrize("text", ["", SMALLEST[:100], "[" * 100_000])
def test_broken_json_is_refused(load, text):
    with pytest.raises(InputError, match="not valid JSON"):
        load(text)


@pytest.mark.parametrize("text", ["[]", '{"fx": 600}'])
def test_other_json_is_told_from_a_broken_activity(load, text):
    with pytest.raises(NotAnActivityError):
        load(text)


def test_a_file_past_the_limit_is_not_read(tmp_path):
    with (tmp_path / "huge.json").open("wb") as file:
        file.truncate(module.LARGEST_FILE + 1)
    with pytest.raises(InputError, match="limit of 256 MiB"):
        Activity.load(tmp_path / "huge.json")


def pictured(size=(8, 8), **changes):
    Image.new("RGB", size).save(file := io.BytesIO(), "PNG")
    data = base64.b64encode(file.getvalue()).decode()
    return {"frame": 0, "box": [0, 0, 8, 8], "media_type": "image/png", "data": data} | changes


def with_toy(**keys):
    content = json.loads(SMALLEST)
    content["entities"][1] |= keys
    return content


def test_pictures_and_attributes_are_saved_whole_and_in_no_order(load, tmp_path):
    attributes = {"height": {"value": 0.1}, "colour": {"value": "red", "confidence": 0.5}}
    activity = load(with_toy(picture=pictured(), attributes=attributes) | {"key_frames": [pictured()]})
    activity.save(tmp_path / "a.json")
    assert Activity.load(tmp_path / "a.json") == activity
    assert activity.key_frames[0].image().size == (8, 8)
    reordered = with_toy(picture=pictured(), attributes=dict(reversed(attributes.items())))
    assert fingerprint(load(reordered | {"key_frames": [pictured()]})) == fingerprint(activity)
    assert fingerprint(load(reordered)) != fingerprint(activity)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"picture": pictured(media_type="image/svg+xml")}, "media_type"),
        ({"picture": pictured(media_type="image/jpeg")}, "not a whole image/jpeg"),
        ({"picture": pictured(data=pictured()["data"][:60])}, "not a whole image/png"),
        ({"picture": pictured(data="<svg>")}, "base64"),
        ({"picture": pictured(data="AAAA" * 2**19)}, "at most 1048576 bytes"),
        ({"picture": pictured((3000, 2))}, "more than 2048 pixels"),
        ({"picture": pictured(frame=40)}, "the picture of 'toy' has frame 40"),
        ({"attributes": {"color": {"value": "red"}}}, "did you mean 'colour'"),
        ({"attributes": {"name": {"value": "x"}}}, "not a measured attribute"),
        ({"attributes": {"colour": {"value": "mauve"}}}, "one of black"),
        ({"attributes": {"height": {"value": "tall"}}}, "a number"),
        ({"attributes": {"height": {"value": 1, "confidence": 2}}}, "confidence"),
        ({"appearance": [0.0] * 384}, "squares add up to 1"),
    ],
)
def test_bad_pictures_and_attributes_are_refused(load, keys, message):
    with pytest.raises(InputError, match=message):
        load(with_toy(**keys))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a limit on address space")
def test_a_file_that_would_not_fit_under_a_memory_limit_is_refused_before_it_is_parsed(tmp_path):
    (tmp_path / "huge.json").write_text(" " * 60 * 2**20)
    code = (
        "import resource, sys, pathlib; from affkg.activity import Activity; "
        "resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30)); Activity.load(pathlib.Path(sys.argv[1]))"
    )
    done = subprocess.run(
        [sys.executable, "-c", code, tmp_path / "huge.json"], capture_output=True, text=True
    )
    assert "InputError" in done.stderr
    assert "needs about 1200 MiB of memory" in done.stderr
