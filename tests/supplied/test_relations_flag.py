"""`--relations`, from recordings to answers."""

import json

import cv2
import numpy as np
import pytest

from affkg.activity import Activity, Entity, Video
from affkg.ingest.networks import shared_networks
from affkg.ingest.networks.mask_rcnn import Instance
from affkg.ingest.options import ExtractOptions
from affkg.ingest.perception.lifting import scenes_from_masks
from affkg.ingest.perception.paper import detected_frames
from affkg.ingest.pipeline import extract
from affkg.ingest.recordings import ReadOptions, open_recording
from affkg.ingest.relations.extractor import RelationExtractor
from affkg.ingest.relations.pairs import from_boxes
from affkg.ingest.relations.paper import PaperRelations
from affkg.kg.store.videos import store
from affkg.kg.story import story
from benchmarks.relations import agreement
from benchmarks.rivals import each_relations
from tests.conftest import SHARED_DATA
from tests.supplied.stage import HEIGHT, WIDTH, record, save

ROWS, COLUMNS = np.indices((HEIGHT, WIDTH))
VIDEO = Video(name="clip", frames=12, fps=10, width=WIDTH, height=HEIGHT)


def facts(activity):
    return {(e.relation, e.subject, e.object, e.start_frame, e.end_frame) for e in activity.episodes}


@pytest.fixture(scope="module")
def egg(tmp_path_factory):
    """From above: a hand holds an egg high over a bowl, and leaves it in the bowl from frame 6."""
    folder = tmp_path_factory.mktemp("egg")
    record(folder / "clip", 12)
    (folder / "masks").mkdir()
    save(folder / "masks" / "labels.json", {"1": "bowl", "2": "egg", "3": "hand"})
    radius, labelled = np.hypot(ROWS - 60, COLUMNS - 80), []
    for frame in range(12):
        hand = (abs(ROWS - 60) < 5) & ((84 if frame < 6 else 140) < COLUMNS)
        labels = np.select([radius < 7, hand, radius < 40], [2, 3, 1]).astype(np.uint8)
        bowl = 850 + 140 * (1 - (radius / 36) ** 2).clip(0)
        depth = np.choose(labels, [1000, bowl, 600 if frame < 6 else 930, 600])
        cv2.imwrite(str(folder / "clip" / "depth" / f"{frame:04}.png"), depth.astype(np.uint16))
        cv2.imwrite(str(folder / "clip" / "rgb" / f"{frame:04}.png"), np.dstack([labels * 80] * 3))
        cv2.imwrite(str(folder / "masks" / f"{frame}.png"), labels)
        labelled.append(labels)
    return folder, labelled


def options(folder, **chosen):
    return ExtractOptions(ReadOptions(fps=10, intrinsics="160,160,80,60"), masks=folder / "masks", **chosen)


def test_depth_tells_holding_over_from_containing_and_boxes_do_not(egg, graph):
    paper, rcc5 = (extract(egg[0] / "clip", options(egg[0], relations=name)) for name in ("paper", "rcc5"))
    assert {own for own in facts(paper) if own[1:3] == ("bowl", "egg")} == {("Cont", "bowl", "egg", 6, 11)}
    assert ("C", "hand", "egg", 0, 5) in facts(paper) & facts(rcc5)
    assert ("PPi", "bowl", "egg", 0, 11) in facts(rcc5)
    assert [own.convexity for own in paper.entities[:3]] == ["concave", "convex", None]
    assert {own.convexity for own in rcc5.entities} == {None}
    assert "0.6-1.1 s: bowl contains egg" in story(graph, store(graph, paper).video)
    assert "0.0-1.1 s: egg is within bowl" in story(graph, store(graph, rcc5).video)

    for name, together in each_relations(egg[0] / "clip", options(egg[0])).items():
        if alone := {"paper": paper, "rcc5": rcc5}.get(name):
            relations = [episode.model_copy(update={"grip": None}) for episode in alone.episodes]
            assert (together.video, together.episodes) == (alone.video, relations)


def test_the_papers_perception_feeds_the_papers_relations(egg):
    recording, frames = open_recording(egg[0] / "clip", options(egg[0]).read), iter(egg[1])

    def detect(color):
        labels = next(frames)
        return [Instance(labels == label, 0.9, False) for label in (1, 2)]

    extractor, paper = RelationExtractor(recording), PaperRelations(recording, "paper")
    for scene in scenes_from_masks(
        recording, detected_frames(recording, list(range(12)), recording.camera, detect), shared_networks()
    ):
        extractor.add(scene)
        paper.add(scene)
    activity = paper.finish(extractor.finish(Activity(video=VIDEO, entities=[], episodes=[])))
    assert ("Cont", "object-1", "object-2", 6, 11) in facts(activity)


def test_boxes_with_no_depth_give_on_and_refuse_the_papers_relations(affkg, tmp_path):
    record(tmp_path / "clip", 12, depth=False)
    rows = [
        f"{frame},1,40,60,60,40,1,box\n{frame},2,50,{40 * (frame > 6)},20,25,1,cup" for frame in range(1, 13)
    ]
    out = tmp_path / "out.json"
    command = ["extract", tmp_path / "clip", "--fps", 10, "--intrinsics", "160,160,80,60", "-o", out]
    command += ["--tracks", save(tmp_path / "boxes.csv", "\n".join(rows)), "--relations"]
    assert "Use --relations rcc5" in affkg(*command, "paper", status=1).stderr
    assert not out.exists()
    affkg(*command, "rcc5")
    assert facts(Activity.load(out)) == {("Oni", "box-1", "cup-2", 6, 11)}
    assert facts(from_boxes(Activity.load(out))) == facts(Activity.load(out))
    assert json.loads(out.read_text())["video"]["settings"]["relations"] == "rcc5"


def test_entities_that_are_never_seen_have_no_relations():
    activity = Activity(video=VIDEO, entities=[Entity(id="cup", kind="object", track=[])], episodes=[])
    assert from_boxes(activity).episodes == []


def test_the_authors_truth_differs_only_where_it_speaks_of_bowls_and_not_of_boxes():
    if not (archive := SHARED_DATA / "cad120" / "annotations.tar.gz").is_file():
        pytest.skip("CAD-120's annotations in ../shared/data/cad120 are not here")
    counts = agreement(archive)
    unexplained = counts.total() - sum(
        counts[pair] for pair in [("DR", "DR"), ("PO", "PO"), ("PP", "PO"), ("DR", "PO")]
    )
    assert (counts.total(), counts["DR", "DR"] + counts["PO", "PO"], unexplained) == (2381, 1564, 11)
