"""Finding objects by their category, and a user's name across the sightings of one object."""

import pytest

from affkg.errors import InputError
from affkg.kg.export.activities import activities
from affkg.kg.export.selection import Selection
from affkg.kg.store.names import label
from affkg.kg.store.videos import remove, store
from affkg.progress import no_progress
from affkg.queries.catalogue import Query, find_query
from affkg.queries.names import UnknownNameWarning
from benchmarks.archive import generated
from tests.kg.activities import activity

SEEN = [("table", "Sup", "object-1", 0, 39), ("table", "Sup", "object-2", 0, 39)]


def take(name, *categories, **video):
    """A video whose object-1 is one physical object in every take."""
    seen = activity(SEEN, name, digest=name, **video)
    model = next(entity for entity in generated(0, moves=1).entities if entity.appearance)
    known = {key: getattr(model, key) for key in ("appearance", "palette", "size")}
    updates = {"object-1": known | {"category": categories[0]}, "object-2": {"category": categories[1]}}
    entities = [entity.model_copy(update=updates.get(entity.id, {})) for entity in seen.entities]
    return seen.model_copy(update={"entities": entities})


@pytest.fixture
def ask(graph):
    for arguments in (("a", "mug", "bowl"), ("b", "mug", "mug"), ("c", None, None)):
        store(graph, take(*arguments))

    def found(**values):
        rows = find_query("affordances").run(graph, **values)
        return sorted(f"{row['video']}:{row['object']}" for row in rows)

    return found


def test_a_category_finds_its_objects_and_their_sightings_unless_a_name_does(graph, ask):
    assert ask(object="Mug") == ["a:object-1", "b:object-1", "b:object-2", "c:object-1"]
    assert ask(object="mug", video="a") == ["a:object-1", "b:object-1", "c:object-1"]
    assert [row["category"] for row in find_query("entities").run(graph, video="a")] == ["mug", "bowl", None]
    assert find_query("fits").answer(graph, object="bowl") == ([], None)
    with pytest.warns(UnknownNameWarning, match="did you mean 'bowl'"):
        assert ask(object="bowls") == []
    with pytest.warns(UnknownNameWarning, match="No object in the video 'b'"):
        assert ask(object="bowl", video="b") == []
    label(graph, "object-2", "mug", "c")
    assert ask(object="mug") == ["c:mug"]


def test_a_users_name_follows_the_object_and_goes_with_its_source(graph, ask):
    label(graph, "object-1", "Ada's", "b")
    store(graph, take("d", "cup", None))
    everywhere = [f"{video}:Ada's" for video in "abcd"]
    assert ask(object="Ada's") == ask(object="Ada's", video="d") == everywhere
    assert ask(object="object-1", video="d") == everywhere
    with graph.writing() as tx:
        assert [seen.video.name for seen in activities(Selection(tx, [], no_progress)) if seen.labels] == [
            "b"
        ]
    assert store(graph, take("b", "cup", "cup")).change == store(graph, take("a", "cup", None)).change
    label(graph, "Ada's", "Bo's")
    assert ask(object="Bo's") == [f"{video}:Bo's" for video in "abcd"]
    label(graph, "object-1", "mine", "c")
    label(graph, "Bo's", None)
    assert ask(object="mine") == [f"{video}:mine" for video in "abcd"]
    remove(graph, "c")
    assert ask(object="object-1", video="a") == [f"{video}:object-1" for video in "abd"]


def test_a_users_query_can_include_the_matching_of_objects(graph, ask, tmp_path):
    header = "// @param object: object\n// @param video: video = null\n"
    (file := tmp_path / "mine.cypher").write_text(f"{header}// @include objects\nRETURN object.name AS name")
    assert Query.read(file).run(graph, object="bowl") == [{"name": "object-2"}]
    file.write_text(f"{header}// @include ../where\nRETURN 1")
    with pytest.raises(InputError, match="Give one of objects"):
        Query.read(file)
