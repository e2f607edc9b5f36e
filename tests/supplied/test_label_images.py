import numpy as np
import pytest
from PIL import Image

from affkg.errors import InputError
from affkg.ingest.masks import EntityInfo
from affkg.ingest.networks import shared_networks
from affkg.ingest.perception.lifting import scenes_from_masks
from affkg.ingest.perception.supplied.label_images import LabelImages
from tests.supplied.stage import HEIGHT, WIDTH, pixels, record, save


def labels(frame):
    values = np.zeros((HEIGHT, WIDTH), np.uint8)
    values[80:] = 1
    values[20:40, 10 * frame : 10 * frame + 20] = 7
    return values


def paletted(path, values):
    image = Image.fromarray(values).convert("P")
    image.putpalette(bytes(range(255, -1, -1)) * 3)
    image.save(path)


def plain(path, values):
    Image.fromarray(values).save(path)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "masks").mkdir()
    return tmp_path / "masks"


@pytest.fixture
def recording(tmp_path):
    return record(tmp_path / "clip", 11, first=100)


@pytest.mark.parametrize(
    "write",
    [
        plain,
        paletted,
        lambda path, values: plain(path, values.astype(np.uint16)),
        lambda path, values: plain(path, np.dstack([values] * 3)),
        lambda path, values: plain(path, values.repeat(2, 0).repeat(2, 1)),
        lambda path, values: np.save(path.with_suffix(".npy"), np.where(values, values, -1.0)),
    ],
)
def test_images_pair_in_natural_order_at_the_working_size(folder, recording, write):
    for frame in range(11):
        write(folder / f"seg_{frame + 1}.png", labels(frame))
    frames = list(LabelImages(folder, recording).frames([0, 2, 10], recording.camera.resized(80, 60)))
    assert [masked.frame.index for masked in frames] == [0, 2, 10]
    for masked in frames:
        assert pixels(masked).keys() == {"object-1", "object-7"}
        assert np.array_equal(pixels(masked)["object-7"], labels(masked.frame.index)[::2, ::2] == 7)


def test_masks_for_some_frames_pair_by_name(folder, recording):
    for frame in (1, 5, 9):
        plain(folder / f"{100 + frame:04}.png", labels(frame))
    frames = list(LabelImages(folder, recording).frames(list(range(11)), recording.camera))
    assert [masked.frame.index for masked in frames] == [1, 5, 9]
    assert np.array_equal(pixels(frames[1])["object-7"], labels(5) == 7)


def test_masks_named_by_time_pair_with_the_nearest_frame(folder, tmp_path):
    recording = record(tmp_path / "timed", 11, first=1_700_000_000)
    for frame in (2, 9):
        plain(folder / f"{1_700_000_000 + frame}.010.png", labels(frame))
    assert LabelImages(folder, recording).nearest(list(range(11))) == [2, 9]


@pytest.mark.parametrize(
    ("legend", "expected"),
    [
        ({"1": "Table", "7": "left hand"}, {EntityInfo("Table", "surface"), EntityInfo("left hand", "hand")}),
        ({"background": 1, "cup": 7}, {EntityInfo("cup", "object")}),
        ({"1": "cup", "7": "cup"}, {EntityInfo("cup-1", "object"), EntityInfo("cup-7", "object")}),
        ({"1": "void", "#070707": {"name": "claw", "kind": "Hand"}}, {EntityInfo("claw", "hand")}),
    ],
)
def test_a_legend_names_the_labels(folder, recording, legend, expected):
    plain(folder / "0100.png", labels(0))
    save(folder / "Labels.json", legend)
    images = LabelImages(folder, recording)
    (masked,) = images.frames([0], recording.camera)
    assert set(masked.identities.values()) == expected


@pytest.mark.parametrize("name", ["object-1", "surface-1"])
def test_a_name_that_affkg_gives_to_another_entity_is_refused(folder, recording, name):
    plain(folder / "0100.png", labels(0))
    save(folder / "labels.json", {"7": {"name": name, "kind": "object"}})
    with pytest.raises(InputError, match=f"Two entities are named '{name}'"):
        list(
            scenes_from_masks(
                recording, LabelImages(folder, recording).frames([0], recording.camera), shared_networks()
            )
        )


def test_a_legend_that_names_the_value_0_needs_the_flag(folder, recording):
    plain(folder / "0100.png", labels(0))
    save(folder / "labels.json", {"0": "table", "6": "cup"})
    with pytest.raises(InputError, match=r"to 'table'.* --first-class 1"):
        LabelImages(folder, recording)
    for first_class, table, others in ((1, 1, {"cup"}), (0, 0, {"object-1", "object-7"})):
        (masked,) = LabelImages(folder, recording, first_class).frames([0], recording.camera)
        assert pixels(masked).keys() == {"table", *others}
        assert np.array_equal(pixels(masked)["table"], labels(0) == table)


def test_colours_are_labels(folder, recording):
    plain(folder / "0100.png", np.where(labels(0)[..., None] == 7, [255, 128, 0], 0).astype(np.uint8))
    save(folder / "labels.json", {"#FF8000": "orange"})
    (masked,) = LabelImages(folder, recording).frames([0], recording.camera)
    assert np.array_equal(pixels(masked)["orange"], labels(0) == 7)


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (lambda folder: (folder / "0100.png").unlink(), "holds no images"),
        (lambda folder: plain(folder / "0111.png", labels(0)), "frame 111, but .* 100 to 110"),
        (lambda folder: plain(folder / "0101.jpg", labels(0)), "JPEG"),
        (lambda folder: plain(folder / "0101.png", labels(0)[:50]), "160x50"),
        (lambda folder: save(folder / "0101.png", "text"), "0101.png"),
        (lambda folder: np.save(folder / "0101.npy", labels(0) / 2), "fractions"),
        (lambda folder: np.save(folder / "0101.npy", np.array([{}])), "0101.npy"),
        (lambda folder: np.save(folder / "0101.npy", np.arange(19200).reshape(120, 160)), "limit of 200"),
        (lambda folder: save(folder / "labels.json", {"1": {"kind": "claw"}}), "not one of"),
        (lambda folder: save(folder / "labels.json", "[1"), "labels.json"),
    ],
)
def test_a_bad_folder_is_refused_with_the_cause(folder, recording, write, message):
    plain(folder / "0100.png", labels(0))
    write(folder)
    with pytest.raises(InputError, match=message):
        list(LabelImages(folder, recording).frames([0, 1], recording.camera))
