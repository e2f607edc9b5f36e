"""Each question's answer on a known graph, and the plan behind it."""

import re
from pathlib import Path

import pytest

from affkg.errors import InputError
from affkg.kg.browser.guide import examples
from affkg.queries.catalogue import built_in_queries, find_query
from affkg.queries.names import UnknownNameWarning
from benchmarks.questions import scans
from tests.kg.household import household  # noqa: F401

DOCS = Path(__file__).resolve().parents[2] / "docs"


@pytest.fixture
def ask(household):  # noqa: F811
    def columns(name, wanted, **values):
        rows = find_query(name).run(household, **values)
        return [tuple(row[key] for key in wanted.split()) if " " in wanted else row[wanted] for row in rows]

    return columns


def test_what_affords_something_keeps_its_sources_apart(ask):
    assert ask("objects", "object source confidence", affordance="can-contain") == [
        ("box", "observed", 1.0),
        ("bowl", "observed", 1.0),
        ("object-1", "observed", 1.0),
        ("vase", "predicted", 0.7),
    ]
    assert ask("objects", "object", affordance="holdable") == ["cup", "tray", "apple"]  # the key is denied
    assert ask("objects", "object", affordance="holdable", source="user") == ["tray"]
    assert ask("objects", "object", affordance="holdable", limit=1) == ["cup"]
    assert ask("objects", "object source", affordance="washable") == [("tray", "user")]


def test_one_physical_objects_affordances_add_up(ask):
    assert ask("objects", "object seen_in", affordance="can-contain", video="morning") == [
        ("bowl", None),
        ("mug", "night"),
    ]
    assert ask("affordances", "object affordance with same_as", object="mug", video="morning") == [
        ("mug", "supportable", "table", False),
        ("cup", "holdable", "hand-1", True),
        ("cup", "supportable", "table", True),
        ("cup", "supportable", "tray", True),
        ("object-1", "can-contain", "pen", True),
        ("object-1", "supportable", "shelf", True),
    ]
    assert ask("affordances", "affordance", object="key") == ["containable", "supportable"]
    assert ask("entities", "entity affordances elsewhere user predicted", video="night") == [
        ("object-1", ["can-contain", "supportable"], ["holdable"], [], []),
        ("pen", ["containable"], [], [], []),
        ("shelf", ["can-support"], [], [], []),
        ("vase", ["supportable"], [], [], ["can-contain"]),
    ]


def test_what_has_been_inside_or_on_what(ask):
    assert ask("placements", "object place video start_s", relation="inside") == [
        ("key", "box", "evening", 3.0),
        ("apple", "bowl", "morning", 3.0),
        ("pen", "object-1", "night", 2.0),
    ]
    assert ask("placements", "object relation place", object="mug") == [
        ("cup", "on", "table"),
        ("cup", "on", "tray"),
        ("mug", "on", "table"),
        ("object-1", "on", "shelf"),
        ("pen", "inside", "object-1"),
    ]
    assert ask("placements", "object", video="night", limit=2) == ["object-1", "vase"]


def test_objects_with_several_affordances_count_once_and_without_predictions(ask):
    assert ask("versatile", "object affordances observed user sightings", least=3)[0] == (
        "tray", 4, ["can-support", "supportable"], ["holdable", "washable"], 1,
    )  # fmt: skip
    assert sorted(ask("versatile", "object affordances")) == [
        ("apple", 3), ("bowl", 2), ("box", 2), ("key", 2), ("mug", 3), ("tray", 4),
    ]  # fmt: skip
    assert ask("versatile", "object affordances sightings", video="night") == [("object-1", 3, 3)]
    assert ask("versatile", "object", limit=1) == ["tray"]


def test_a_substitute_is_another_physical_object_with_the_same_purpose(ask):
    assert ask("substitutes", "substitute observed predicted", object="bowl") == [
        ("mug", ["can-contain"], []),
        ("box", ["can-contain"], []),
        ("vase", [], ["can-contain"]),
    ]
    assert ask("substitutes", "substitute", object="cup") == ["box", "bowl", "vase"]
    assert ask("substitutes", "substitute user", object="cup", affordance="holdable") == [
        ("tray", ["holdable"]),
        ("apple", []),
    ]
    assert ask("substitutes", "substitute lacks", object="apple", limit=1) == [("mug", ["containable"])]


def test_containers_that_an_object_fits_in(ask):
    assert ask("fits", "container evidence sticks_out", object="apple") == [
        ("bowl", "seen inside", True),
        ("box", "by size", False),
    ]
    assert ask("fits", "container sticks_out", object="pen") == [
        ("object-1", True),
        ("vase", False),
        ("bowl", False),
        ("box", False),
    ]
    assert ask("fits", "container", object="cup") == ["box", "bowl"]  # it was measured as the mug
    assert ask("fits", "container evidence", object="key") == [("box", "seen inside")]
    assert ask("fits", "container", object="tray") == []


def test_what_usually_happens_around_an_interaction(ask):
    assert ask("before-after", "when subject relation object times of start_s", affordance="containable") == [
        ("finished-by", "surface", "Sup", "partner", 3, 3, -3.0),
        ("before", "surface", "Sup", "it", 2, 3, -3.0),
        ("overlaps", "hand", "C", "it", 2, 3, -2.0),
        ("finished-by", "partner", "Adj", "object", 1, 3, -3.0),
    ]
    assert ask("before-after", "when", affordance="containable", object="key", within=1) == [
        "finished-by",
        "overlaps",
    ]
    assert set(ask("before-after", "of", affordance="containable", video="night")) == {1}
    assert set(ask("before-after", "of", affordance="containable", sample=2)) == {2}


def test_where_an_object_was_at_a_time(ask):
    columns = "inside on touched_by seen_s box"
    assert ask("where", columns, object="apple", time=1.3) == [
        ([], ["table"], ["hand"], 1.2, [12, 20, 22, 30])
    ]
    assert ask("where", "inside on touched_by", object="apple", time="0:02.9") == [([], [], ["hand"])]
    assert ask("where", "on next_to", object="mug", time=0) == [(["table"], ["bowl"])]
    assert ask("where", "on", object="apple", time=6) == []


def test_where_an_object_was_last_seen(ask):
    assert ask("where", "time_s inside seen_s", object="apple") == [(5.9, ["bowl"], 3.2)]
    assert ask("where", "video on", object="mug") == [
        ("morning", ["table"]),
        ("evening", ["tray"]),
        ("night", ["shelf"]),
    ]


def test_similar_interactions_in_other_videos(ask):
    assert ask("similar", "object partner similarity", object="pen", elsewhere=True, limit=2)[0][2] < 1
    assert set(ask("similar", "object partner", object="pen", elsewhere=True, limit=2)) == {
        ("apple", "bowl"),
        ("key", "box"),
    }
    assert "morning" in ask("similar", "video", object="bowl", limit=100)
    assert sorted(ask("similar", "video", object="bowl", elsewhere=True, limit=100)) == (
        ["evening"] * 14 + ["night"] * 6
    )


def test_interactions_and_the_clusters_with_no_name(ask):
    assert ask("interactions", "object", cluster="can-contain") == ["box", "bowl", "object-1"]
    assert ask("interactions", "object", cluster="can-contain", video="night") == ["object-1"]
    assert ask("interactions", "video", limit=15) == ["evening"] * 14 + ["morning"]
    assert ask("interactions", "object", novel=True) == []
    assert ask("unnamed", "size examples") == [(2, ["bowl with mug in morning", "mug with bowl in morning"])]


def test_what_differs_between_two_videos(ask):
    rows = ask("differences", "aspect what in_video in_other", video="morning", other="night")
    assert [row[1:] for row in rows if row[0] in ("entities", "affordances")] == [
        ("holdable", 1, 0),
        ("supportable", 3, 2),
        ("hand", 1, 0),
    ]
    assert [row[1] for row in rows if row[0] == "episodes" and row[3]] == [
        "mug Cont pen",  # the night's object-1 goes by the morning's name
        "shelf Sup mug",
        "shelf Sup vase",
    ]
    assert ask("differences", "what", video="night", other="night") == []


def test_the_layers_of_a_video_as_paths(ask):
    steps = {
        tuple(node.get("name") or node["relation"] for node in path[::2])
        for path in ask("layers", "path", video="morning")
    }
    assert {("bowl", "Cont"), ("Cont", "apple"), ("C", "overlaps", "Cont")} <= steps


@pytest.mark.parametrize(
    ("name", "values", "message"),
    [
        ("timeline", {"video": "mornign"}, "No video .* 'mornign' .did you mean 'morning'"),
        ("differences", {"video": "night", "other": "EVENING"}, "did you mean 'evening'"),
        ("where", {"object": "aple"}, "No object .*did you mean 'apple'"),
        ("fits", {"object": "mug", "video": "evening"}, "No object in the video 'evening'"),
        ("fits", {"object": "mug", "video": "nigt"}, "No video .*did you mean 'night'"),
        ("interactions", {"cluster": "holdible"}, "No cluster .*did you mean 'holdable'"),
    ],
)
def test_a_misspelt_name_gets_a_suggestion(ask, name, values, message):
    with pytest.warns(UnknownNameWarning, match=message):
        assert ask(name, "id", **values) == []


def test_a_misspelt_affordance_gets_one_from_the_graph_too(ask):
    with pytest.raises(InputError, match="did you mean 'washable'"):
        ask("objects", "id", affordance="washabel")


def test_the_command_gives_the_same_answers_and_advice(household, affkg):  # noqa: F811
    assert (
        affkg("query", "fits", "--object", "key", "--format", "csv")
        .stdout.splitlines()[1]
        .startswith("box,evening,seen inside")
    )
    done = affkg("query", "where", "--object", "aple", "--format", "json")
    assert (done.stdout, "did you mean 'apple'" in done.stderr) == ("[]\n", True)


@pytest.mark.parametrize("query", built_in_queries().values(), ids=list(built_in_queries()))
def test_no_plan_scans_a_label_or_an_index(household, query):  # noqa: F811
    values = {parameter.name: "holdable" for parameter in query.parameters if parameter.required}
    assert scans(household, query, values) == []
    assert f"| `{query.name}` |" in (DOCS / "asking.md").read_text()


@pytest.mark.parametrize("query", built_in_queries().values(), ids=list(built_in_queries()))
def test_every_lookup_by_id_insists_on_a_seek(query):
    """For an index that was empty when last sampled, the planner finds a scan as cheap, and takes either."""
    for node in re.findall(r"\((\w*):Affkg \{id:", query.cypher):
        assert f"USING INDEX SEEK {node}:Affkg(id)" in query.cypher


@pytest.mark.parametrize("query", built_in_queries().values(), ids=list(built_in_queries()))
def test_browsers_examples_give_rows_also_with_its_floats_for_counts(household, query):  # noqa: F811
    (values,) = household.cypher(
        "RETURN {" + ", ".join(f"{name}: {value}" for name, value in examples(query).items()) + "} AS map"
    )
    typed = {name: float(value) if type(value) is int else value for name, value in values["map"].items()}
    typed |= {"object": "apple"} if query.name in ("fits", "grasps", "substitutes") else {}
    assert household.cypher(query.cypher, typed)


def test_the_manuals_statements_give_the_answers_that_it_shows(household):  # noqa: F811
    text = (DOCS / "asking.md").read_text().partition("## Your own Cypher")[2]
    recipes = re.findall(r"```cypher\n(.*?)```\n\n((?:\|[^\n]*\n)+)", text, re.DOTALL)
    assert len(recipes) == 3
    for statement, table in recipes:
        header, _, *lines = ([cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines())
        rows = household.cypher(statement)
        assert list(rows[0]) == header
        assert [[str(value) for value in row.values()] for row in rows] == lines
