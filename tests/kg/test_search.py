"""`affkg search`, and what else the graph makes of the objects' SigLIP 2 vectors."""

import json

import numpy as np
import pytest

from affkg import KnowledgeBase
from affkg.activity import Activity
from affkg.categories import shipped_vectors
from affkg.errors import InputError
from affkg.kg.search.words import stems
from tests.kg.activities import document

STORY = [
    ("table", "Sup", "object-1", 0, 39),
    ("table", "Sup", "object-2", 0, 14),
    ("hand", "C", "object-2", 10, 34),
    ("object-1", "Cont", "object-2", 30, 39),
]


def looks(*phrases):
    """A unit vector whose cosines with texts are in the range of a picture's."""
    texts = np.array(list(shipped_vectors().values()), float)
    apart = np.mean([shipped_vectors()[phrase] for phrase in phrases], axis=0) - texts.mean(axis=0)
    unrelated = np.linalg.eigh(texts.T @ texts)[1][:, 0]
    vector = 0.4 * apart / np.linalg.norm(apart) + 0.038 * texts.mean(axis=0) + unrelated
    return (vector / np.linalg.norm(vector)).tolist()


def take(name, *appearances, **video):
    content = document(STORY, name, 40)
    content["video"] |= video
    for entity in content["entities"]:
        if appearances and entity["id"].startswith("object"):
            entity["image_embedding"] = looks(*appearances[int(entity["id"][-1]) - 1])
    return Activity.model_validate(content)


@pytest.fixture(scope="module")
def kb(server, workspace):
    with KnowledgeBase(workspace) as kb:
        kb.cypher("MATCH (n) DETACH DELETE n", write=True)
        kb.ingest(take("old"))
        kb.label("object-2", "Ada's toy_duck", video="old")
        # With no vector in the graph, the text tower is not loaded.
        assert found(kb, "ducks of Ada", models=workspace / "absent") == ["old:Ada's toy_duck"]
        kb.ingest(take("one", ["ceramic mug", "red object"], ["spoon"], task="Making tea"))
        kb.ingest(take("two", ["ceramic mug", "blue object"], ["banana"]))
        yield kb


def found(kb, text, **options):
    return [f"{row['video']}:{row['object']}" for row in kb.search(text, **options)]


def test_looks_rank_objects_across_videos(kb):
    assert found(kb, "Red  mug")[0] == "one:object-1"
    assert sorted(found(kb, "mug")) == ["one:object-1", "two:object-1"]
    assert found(kb, "blue mug", limit=1) == ["two:object-1"]
    assert found(kb, "mug", video="two") == ["two:object-1"]
    assert found(kb, "bicycle") == []


def test_names_tasks_and_steps_count_and_give_the_moment(kb):
    assert found(kb, "ada")[0] == found(kb, "toy")[0] == "old:Ada's toy_duck"
    assert set(found(kb, "make tea")[:2]) == {"one:object-1", "one:object-2"}
    (row,) = kb.search("picking a banana", limit=1)
    assert (row["video"], row["object"], row["matched"]) == ("two", "object-2", ["step", "looks"])
    (pick,) = (step for step in kb.query("steps", video="two") if step["verb"] == "pick")
    assert row["steps"] == [{key: pick[key] for key in ("verb", "start_s", "end_s")}]
    assert (row["start_s"], row["end_s"]) == (pick["start_s"], pick["end_s"])
    assert [step["verb"] for step in kb.search("banana")[0]["steps"]] == ["pick", "put-in"]


@pytest.mark.parametrize("text", ['name:* AND "(', "a/b\\ ~^ OR", "'}) DETACH DELETE n //", "杯子"])
def test_a_text_is_only_words(kb, text):
    assert all(row["matched"] == ["looks"] for row in kb.search(text))


def test_a_search_that_cannot_be_made_is_refused(kb):
    for text, options, cause in [
        (" ?", {}, "Give words"),
        ("mug " * 100, {}, "up to 300"),
        ("mug", {"limit": 0}, "--limit"),
        ("mug", {"video": "twoo"}, "did you mean 'two'"),
    ]:
        with pytest.raises(InputError, match=cause):
            kb.search(text, **options)


def test_word_endings_do_not_matter():
    assert stems("Stirring the boxes, wiping glasses") == stems("stir box wipes glass")


def test_the_command_prints_the_same(kb, affkg):
    assert json.loads(affkg("search", "coffee", "mug", "--format", "json").stdout) == kb.search("coffee mug")


def test_a_material_needs_no_label_and_gives_way_to_one(kb):
    def material():
        statement = (
            "MATCH (:Video {name: 'one'})-->(e {name: 'object-1'}) RETURN e.material, e.material_source"
        )
        return tuple(kb.cypher(statement)[0].values())

    assert material() == ("ceramic", "predicted")
    kb.label("object-1", video="one", material="metal")
    assert material() == ("metal", "user")
    kb.label("object-1", video="one", forget=["material"])
    assert material() == ("ceramic", "predicted")


def test_stored_objects_take_a_users_new_category_and_give_it_back(kb, tmp_path):
    assert kb.update_categories()[0] == {"from": None, "to": "mug", "objects": 2}
    (file := tmp_path / "mine.txt").write_text("Ceramic mug")
    assert [row["category"] for row in kb.categories(file) if row["own"]] == ["ceramic mug"]
    assert kb.update_categories(file) == [{"from": "mug", "to": "ceramic mug", "objects": 2}]
    assert len(kb.query("affordances", object="ceramic mug")) >= 2
    assert kb.update_categories() == [{"from": "ceramic mug", "to": "mug", "objects": 2}]
