import io

import numpy as np
import pytest
from PIL import Image, ImageDraw

from affkg.activity import Activity, Labels
from affkg.attributes import SHAPES
from affkg.errors import DatabaseError, InputError
from affkg.ingest.attributes.examples import read_examples
from affkg.kg.predict import attributes
from affkg.kg.predict.attributes import load
from affkg.kg.predict.attributes.features import Specimen
from affkg.kg.predict.attributes.parts import PartDetectors
from affkg.kg.predict.attributes.training import fit
from affkg.kg.store.videos import remove, store
from affkg.pictures import Picture

VIDEO = {"frames": 1, "fps": 10, "width": 640, "height": 480}


def activity(name, objects, labelled=False, **more):
    entities = [one.entity.model_copy(update={"id": one.name}) for one in objects]
    labels = {one.name: Labels(shape=one.shape, affords={"hollow": one.thing.hollow}) for one in objects}
    video = VIDEO | {"name": name, "digest": name}
    return Activity(video=video, entities=entities, episodes=[], labels=labels if labelled else None, **more)


def train(graph, examples=()):
    draft = attributes.train(graph, examples)
    with graph.writing() as tx:
        draft.store(tx)
    return draft.reports


def objects_of(graph, video):
    rows = graph.cypher("MATCH (:Video {name: $name})-[:HAS_ENTITY]->(e) RETURN e", {"name": video})
    return {row["e"]["name"]: row["e"] for row in rows}


def drawn(seed, handle):
    """A box of any size and colour, perhaps with a ring on its side."""
    random = np.random.default_rng(seed)
    image, (width, height) = Image.new("RGBA", (160, 160)), random.integers(70, 110, 2)
    pen, colour = ImageDraw.Draw(image), tuple(random.integers(160, 256, 3))
    pen.rectangle((10, 10, 10 + width, 10 + height), colour)
    if handle:
        pen.ellipse((width, 25, width + 50, 75), outline=colour, width=8)
    return image.crop(image.getbbox())


def specimen(image):
    image.save(file := io.BytesIO(), "PNG")
    return Specimen(Picture(frame=0, box=(0, 0, 1, 1), media_type="image/png", data=file.getvalue()))


def test_pictures_and_attributes_are_stored_replaced_and_removed_with_their_video(graph, known):
    picture = known[0].entity.picture
    store(graph, activity("a", known[:2], key_frames=[picture]))
    owners = "MATCH (p:Picture) OPTIONAL MATCH (o)-[:HAS_PICTURE]->(p) RETURN o.name AS o, p.data AS data"
    pictures = {row["o"]: row["data"] for row in graph.cypher(owners)}
    assert pictures == {"a": picture.data} | {one.name: one.entity.picture.data for one in known[:2]}
    stored, colour = objects_of(graph, "a")[known[0].name], known[0].entity.attributes["colour"]
    assert (stored["colour"], stored["colour_confidence"]) == (colour.value, colour.confidence)

    bare = activity("a", known[:2])
    bare.entities[0] = bare.entities[0].model_copy(
        update=dict.fromkeys(["picture", "attributes", "appearance"])
    )
    assert store(graph, bare).change == "replaced"
    assert [row["o"] for row in graph.cypher(owners)] == [known[1].name]
    assert not objects_of(graph, "a")[known[0].name].keys() & {"colour", "colour_confidence", "appearance"}
    store(graph, activity("a", known[:2], key_frames=[picture]))
    remove(graph, "a")
    assert graph.cypher(owners) == []


def test_labels_teach_earlier_and_later_videos_and_the_untaught_stays_unknown(graph, known):
    store(graph, activity("taught", known[:30], labelled=True))
    store(graph, activity("earlier", known[30:45]))
    assert load(graph).describe(known[0].entity) == {}
    material, shape, _ = train(graph)
    assert (material.classes, shape.classes) == ((), tuple(sorted(SHAPES)))
    assert "affkg label" in material.note
    assert shape.accuracy > 0.8
    store(graph, activity("later", known[45:]))

    stored = objects_of(graph, "earlier") | objects_of(graph, "later")
    assert sum(stored[one.name]["shape"] == one.shape for one in known[30:]) >= 27
    assert {(row["shape_source"], "material" in row) for row in stored.values()} == {("predicted", False)}
    assert all(0.25 < row["shape_confidence"] < 1 for row in stored.values())
    assert {row["shape_source"] for row in objects_of(graph, "taught").values()} == {"user"}
    assert load(graph).describe(known[50].entity)["shape"].value == stored[known[50].name]["shape"]

    graph.cypher("MATCH (c:Classifier) SET c.format = 2", write=True)
    with pytest.raises(DatabaseError, match="Upgrade affkg"):
        load(graph)
    remove(graph, "taught")
    train(graph)
    assert not any(row.keys() & {"shape", "part"} for row in objects_of(graph, "later").values())


@pytest.mark.parametrize(("features", "least"), [("paper", 0.55), ("geometry", 0.85), ("dinov2", 0.8)])
def test_each_kind_of_feature_tells_shapes(known, features, least):
    (classifier,), _ = fit("shape", [(one.shape, Specimen.of(one.entity)) for one in known[:40]], features)
    assert np.mean([classifier(Specimen.of(one.entity)).value == one.shape for one in known[40:]]) >= least


def test_labels_that_mean_nothing_give_no_confidence(known):
    names = np.random.default_rng(0).choice(["metal", "paper"], 40)
    (classifier,), _ = fit(
        "material", [*zip(names, (Specimen.of(one.entity) for one in known), strict=False)]
    )
    assert np.mean([classifier(Specimen.of(one.entity)).confidence for one in known[40:]]) < 0.65


def test_a_shared_handle_is_found_as_a_part_and_nothing_is_where_objects_are_alike():
    mugs, blocks = (
        [specimen(drawn(seed + 20 * has_handle, has_handle)) for seed in range(14)]
        for has_handle in (True, False)
    )
    parts, held_out, _ = PartDetectors.fit({"pourable": (mugs[:10], blocks[:10])}, [])
    assert all(parts(mug)[0][0].startswith("pourable/") for mug in mugs[10:])
    assert all(parts(block)[0][0] == "none" for block in blocks[10:])
    assert min(held_out[mug]["pourable"] for mug in mugs[:10]) > 0.5
    assert PartDetectors.fit({"lucky": (mugs[:5] + blocks[:5], mugs[5:10] + blocks[5:10])}, []) is None


def test_a_folder_of_examples_teaches_and_is_remembered(graph, known, tmp_path):
    for at, one in enumerate(known[:30]):
        (folder := tmp_path / "Shapes" / one.shape.title()).mkdir(parents=True, exist_ok=True)
        one.entity.picture.image().save(folder / f"{at}.PNG")
    for name in ("handle", "none"):
        (folder := tmp_path / "part" / name).mkdir(parents=True)
        for seed in range(8):
            image = drawn(seed, name == "handle")
            image.crop((image.width - 60, 5, image.width, 75)).save(folder / f"{seed}.png")
    (tmp_path / "part" / "handle" / "Thumbs.db").touch()
    first = train(graph, read_examples(tmp_path))
    assert [one.classes for one in first] == [(), tuple(sorted(SHAPES)), ("handle",)]
    assert train(graph) == first
    classifiers = load(graph)
    assert sum(classifiers.describe(one.entity)["shape"].value == one.shape for one in known[30:]) >= 24
    assert [classifiers.parts(specimen(drawn(99, has_handle)))[0][0] for has_handle in (True, False)] == [
        "handle",
        "none",
    ]


def test_an_example_photograph_is_cut_to_its_object_and_a_texture_is_kept_whole(tmp_path, table, known):
    (folder := tmp_path / "material" / "plastic").mkdir(parents=True)
    x0, y0, x1, y1 = known[0].entity.picture.box
    Image.fromarray(table.color).crop((x0 - 20, y0 - 20, x1 + 20, y1 + 20)).save(folder / "a.jpg")
    Image.fromarray(np.random.default_rng(0).integers(256, size=(90, 90), dtype=np.uint8)).save(
        folder / "b.png"
    )
    (_, _, thing), (_, _, texture) = read_examples(tmp_path)
    assert thing.picture.box == pytest.approx((20, 20, x1 - x0 + 20, y1 - y0 + 20), abs=4)
    assert texture.picture.box == (0, 0, 90, 90)


@pytest.mark.parametrize(
    ("file", "message"),
    [
        ("notes.txt", "holds no examples"),
        ("metal/a.png", "not named for one of"),
        ("material/a.png", "in no class's folder"),
        ("material/metal/a.heic", "holds no JPEG"),
        ("material/metall/a.png", "too like"),
        ("material/metal/a.png", "a.png"),
    ],
)
def test_a_wrong_folder_is_refused(tmp_path, file, message):
    (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / file).touch()
    with pytest.raises(InputError, match=message):
        read_examples(tmp_path)
