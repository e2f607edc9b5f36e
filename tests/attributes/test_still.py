import numpy as np
import pytest
from PIL import ExifTags, Image, ImageOps

from affkg.attributes import GEOMETRY
from affkg.errors import InputError, ModelError
from affkg.ingest.attributes import photo
from affkg.ingest.attributes.photo import read_photo
from affkg.ingest.attributes.still import read_still
from affkg.ingest.geometry.regions import bounding_box
from affkg.iou import iou

UNDO = {3: Image.Transpose.ROTATE_180, 6: Image.Transpose.ROTATE_90, 8: Image.Transpose.ROTATE_270}


def boxes_of(table):
    return [bounding_box(table.labels == label) for label in range(1, 6)]


def save_turned(image, path, orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    image.save(path, exif=exif)


@pytest.mark.parametrize("with_depth", [True, False])
def test_the_objects_are_found(table, with_depth):
    depth = {"depth": table.depth, "intrinsics": table.intrinsics} if with_depth else {}
    still = read_still(table.color, **depth)
    overlaps = iou(boxes_of(table), [one.track[0][1:] for one in still.objects])
    assert (overlaps.max(axis=1) > 0.7).sum() >= 4
    assert len(still.objects) <= 6
    for one in still.objects:
        assert len(one.appearance) == 384
        assert ("height" in one.attributes) == with_depth == (one.convexity is not None)


def test_boxes_keep_their_order_and_measure_as_true_masks_do(table, known):
    boxes = boxes_of(table)[::-1]
    still = read_still(table.color, table.depth, intrinsics=table.intrinsics, boxes=boxes)
    assert [one.track[0][1:] for one in still.objects] == boxes
    for one, true in zip(still.objects, known[4::-1], strict=True):
        assert one.attributes["height"].value == pytest.approx(
            true.entity.attributes["height"].value, abs=0.01
        )
        assert np.dot(one.appearance, true.entity.appearance) > 0.7


def test_without_intrinsics_nothing_is_in_metres(table):
    still = read_still(table.color, table.depth, labels=table.labels)
    assert "--intrinsics" in still.warnings[0]
    for one in still.objects:
        assert (one.size, one.attributes.get("height")) == (None, None)
        assert one.attributes.keys() & set(GEOMETRY)


def test_depth_that_lies_beside_the_picture_is_refused_unless_it_is_said_to_be_aligned(table):
    given = {
        "depth": np.roll(table.depth, 30, axis=1),
        "intrinsics": table.intrinsics,
        "labels": table.labels,
    }
    with pytest.raises(InputError, match="--aligned"):
        read_still(table.color, **given)
    assert len(read_still(table.color, **given, aligned=True).objects) == 5


@pytest.mark.parametrize("suffix", ["png", "tif", "webp"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_picture_is_turned_as_a_viewer_turns_it(tmp_path, orientation, suffix):
    image = Image.fromarray(np.random.default_rng(0).integers(256, size=(20, 30, 3), dtype=np.uint8))
    save_turned(image, file := tmp_path / f"a.{suffix}", orientation)
    with Image.open(file) as saved:
        assert np.array_equal(read_photo(file).color, ImageOps.exif_transpose(saved))


def test_depth_and_intrinsics_turn_with_their_picture(tmp_path, table, known):
    save_turned(Image.fromarray(table.color).transpose(UNDO[6]), tmp_path / "rgb.png", 6)
    Image.fromarray(table.depth).transpose(UNDO[6]).save(tmp_path / "depth.png")
    fx, fy, cx, cy = table.intrinsics.split(",")
    (tmp_path / "intrinsics.txt").write_text(f"{fy} {fx} {cy} {cx}")
    still = read_still(tmp_path / "rgb.png", tmp_path / "depth.png", labels=table.labels)
    for one, true in zip(still.objects, known[:5], strict=True):  # whose colours were not looked at
        assert one.attributes | {"colour": None} == true.entity.attributes | {"colour": None}


@pytest.mark.parametrize("mode", ["L", "LA", "P", "RGBA", "I;16"])
def test_any_kind_of_pixel_becomes_rgb(tmp_path, mode):
    grey = (
        Image.new("I;16", (20, 20), 102 * 257)
        if mode == "I;16"
        else Image.new("L", (20, 20), 102).convert(mode)
    )
    grey.save(tmp_path / "a.png")
    assert np.array_equal(read_photo(tmp_path / "a.png").color, np.full((20, 20, 3), 102))


def test_what_is_transparent_is_white_and_a_blank_picture_has_no_objects():
    still = read_still(np.zeros((60, 80, 4), np.uint8))
    assert (still.color == 255).all()
    assert still.objects == []


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"boxes": [(10, 10, 5, 50)]}, "ends before it starts"),
        ({"boxes": [(10, 10, 50)]}, "not four numbers"),
        ({"boxes": [(10, 10, 50, float("nan"))]}, "not four numbers"),
        ({"boxes": [10, 10, 50, 50]}, "each box is four numbers"),
        ({"boxes": [(600, 400, 900, 900)]}, "outside the 640x480"),
        ({"boxes": [(0.1, 0.1, 0.5, 0.5)]}, "not fractions"),
        ({"boxes": [(1, 1, 9, 9)] * 2}, "twice"),
        ({"boxes": [(n, 1, 200, 9) for n in range(101)]}, "limit of 100"),
        ({"labels": np.zeros((4, 4), int)}, "shape"),
        ({"depth": np.full((300, 300), 900, np.uint16)}, "300x300 and colour is 640x480"),
        ({"depth": np.zeros((480, 640), np.uint16)}, "no readings"),
        ({"depth": np.full((480, 640), 900.0)}, "--depth-scale"),
        ({"depth": np.ones((480, 640), np.uint8)}, "not a depth image"),
        ({"depth": "absent.png"}, "absent.png. It is not a file"),
    ],
)
def test_what_cannot_be_meant_is_refused(table, given, message):
    with pytest.raises(InputError, match=message):
        read_still(table.color, **given)


def test_bad_files_are_refused_by_name(tmp_path, monkeypatch):
    (tmp_path / "text.jpg").write_text("no picture")
    Image.new("1", (9000, 20)).save(tmp_path / "wide.png")
    Image.new("L", (8, 8)).save(tmp_path / "tiny.png")
    for name, message in {"text.jpg": "not a PNG", "wide.png": "9000x20", "tiny.png": "under 16"}.items():
        with pytest.raises(InputError, match=f"{name}.*{message}"):
            read_still(tmp_path / name)
    monkeypatch.setattr(photo, "MAX_FILE_BYTES", 5)
    with pytest.raises(InputError, match="larger than the limit"):
        read_still(tmp_path / "text.jpg")


def test_a_model_folder_without_dinov2_names_the_remedy(tmp_path, table):
    with pytest.raises(ModelError, match="hf download facebook/dinov2-small"):
        read_still(table.color, labels=table.labels, models=tmp_path)


def test_a_real_frame_gives_the_bin_and_the_toy_and_not_the_arm(clips):
    color, depth = (min(next((clips / "bin").glob(name)).iterdir()) for name in ("rgb*", "depth*"))
    still = read_still(color, depth)
    assert sorted(one.convexity for one in still.objects) == ["concave", "convex"]
    assert still.warnings == []
