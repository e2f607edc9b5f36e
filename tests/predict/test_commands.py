"""`affkg train` and `affkg predict` on a simulated picture, with the real networks."""

import json

import numpy as np
import pytest
from PIL import Image

from affkg.api import prediction
from affkg.errors import InputError
from affkg.iou import iou
from affkg.kg.store.videos import store
from benchmarks.still_lifes import photograph
from simulator import things
from simulator.stage import Stage, Variant
from tests.predict.things import lessons


@pytest.fixture(scope="module")
def picture(tmp_path_factory):
    """The files, the intrinsics and the boxes of a bowl and a crate."""
    folder, stage = tmp_path_factory.mktemp("picture"), Stage(np.random.default_rng(3), Variant())
    stage.add(things.bowl(stage.random), np.array([-0.17, 0, 0]))
    stage.add(things.crate(stage.random), np.array([0.17, 0, 0]))
    shot, intrinsics, boxes = photograph(stage)
    Image.fromarray(shot.color).save(folder / "colour.png")
    Image.fromarray(shot.depth).save(folder / "depth.png")
    return folder / "colour.png", folder / "depth.png", intrinsics, boxes


def test_with_no_videos_the_prior_answers_and_no_server_starts(affkg, clips, tmp_path):
    home = tmp_path / "home"
    done = affkg("predict", min((clips / "pour/rgb").iterdir()), "--format", "json", AFFKG_HOME=home)
    rows = [row for row in json.loads(done.stdout) if row["affordance"] == "can-contain"]
    containers = [row for row in rows if row["probability"] > 0.8]
    assert sorted(row["category"] for row in containers) == ["bowl", "mug"]
    assert np.count_nonzero(iou([row["box"] for row in containers], [row["box"] for row in rows])) == 2
    assert {row["source"] for row in rows} == {"prior"}
    assert "the prior's" in done.stderr
    assert not home.exists()


def test_what_videos_showed_is_told_of_a_new_picture(graph, server, affkg, picture, tmp_path):
    image, depth, intrinsics, boxes = picture
    for activity in lessons():
        store(graph, activity)
    trained = affkg("train", "--format", "json")
    assert {row["affordance"]: row["f1"] for row in json.loads(trained.stdout)}["can-contain"] == 1
    assert "Rough" in trained.stderr
    assert server.may_hold_model()

    options = ["--depth", depth, "--intrinsics", intrinsics, "--format", "json", "-o", tmp_path / "seen.png"]
    rows = [
        row
        for row in json.loads(affkg("predict", image, *options).stdout)
        if row["affordance"] == "can-contain"
    ]
    bowl, crate = (rows[place] for place in iou(boxes, [row["box"] for row in rows]).argmax(axis=1))
    assert bowl["probability"] > 0.8 > 0.2 > crate["probability"]
    assert bowl["because"][0]["attribute"] in ("category", "convexity", "hollowness")
    assert [other["video"][:6] for other in bowl["similar"]] == ["lesson"] * 3
    assert Image.open(tmp_path / "seen.png").width > Image.open(image).width

    with pytest.raises(InputError, match="replace its input"):
        prediction.predict(graph, image, output=image)


def test_a_table_of_pictures_teaches_a_model_that_needs_no_depth(graph, picture, tmp_path):
    image, _, _, boxes = picture
    rows = []
    for number, gain in enumerate((0.7, 0.8, 0.9)):
        Image.open(image).point(lambda value, gain=gain: gain * value).save(tmp_path / f"{number}.png")
        for box, uses in zip(boxes, ("can-contain", "can-support"), strict=True):
            rows.append(",".join([f"{number}.png", uses, *map(str, box)]))
    (tmp_path / "table.csv").write_text("\n".join(["image,affordances,x0,y0,x1,y1", *rows]))
    assert prediction.train(graph, table=tmp_path / "table.csv").groups == 3

    found = prediction.predict(graph, image, boxes=boxes).objects
    taught = [{use.affordance for use in one.likely} & {"can-contain", "can-support"} for one in found]
    assert taught == [{"can-contain"}, {"can-support"}]
    assert [one.box for one in found] == boxes
    assert not found[0].similar
