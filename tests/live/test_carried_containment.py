from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from affkg.activity import Activity
from affkg.ingest.live.containment import carry_containment
from tests.kg.activities import PUT_IN, activity, document

ON_TABLE = ("table", "Sup", "bin", 0, 39)


def seen(episodes, **frames):
    """Return an activity in which the named entities show in the given frames."""
    content = document(episodes)
    for entity in content["entities"]:
        entity["track"] = [[frame, 1, 2, 3, 4] for frame in frames.get(entity["id"], range(40))]
    return Activity.model_validate(content)


def bearers(part):
    return sorted(
        (one.start_frame, one.end_frame, one.subject)
        for one in part.episodes
        if one.object == "toy" and one.calculus == "DiSR"
    )


def test_what_is_hidden_in_a_container_stays_there_through_any_number_of_parts():
    part = activity(PUT_IN)
    for _ in range(3):
        part = carry_containment(part, seen([ON_TABLE]))
        assert bearers(part) == [(0, 39, "bin")]
    assert [entity.track for entity in part.entities if entity.id == "toy"] == [[]]


def test_it_is_inside_until_it_shows_again():
    later = seen([ON_TABLE, ("table", "Sup", "toy", 20, 39)], toy=range(15, 40))
    assert bearers(carry_containment(activity(PUT_IN), later)) == [(0, 14, "bin"), (20, 39, "table")]


def test_what_shows_through_the_container_is_inside_until_it_is_touched():
    later = seen([ON_TABLE, ("table", "Sup", "toy", 0, 30), ("hand", "C", "toy", 25, 39)])
    assert bearers(carry_containment(seen(PUT_IN), later)) == [(0, 24, "bin"), (25, 30, "table")]


def test_riding_in_the_container_is_no_way_out():
    later = seen(
        [("bin", "moving", None, 5, 20), ("toy", "moving", None, 4, 21), ("toy", "falling", None, 30, 33)]
    )
    assert bearers(carry_containment(seen(PUT_IN), later)) == [(0, 29, "bin")]


def test_what_was_taken_out_before_the_end_is_not_carried():
    earlier = seen([ON_TABLE, ("bin", "Cont", "toy", 0, 30)])
    assert carry_containment(earlier, seen([ON_TABLE])) == seen([ON_TABLE])


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 39), min_size=5, max_size=5).map(sorted), st.integers(0, 39))
def test_one_thing_bears_the_content_in_each_frame(cuts, touched):
    spans = [(first, last - 1) for first, last in pairwise(cuts) if first < last]
    kinds = [("bin", "Cont"), ("table", "Sup"), ("bin", "Cont"), ("bin", "Sup")]
    episodes = [(*kind, "toy", *span) for kind, span in zip(kinds, spans, strict=False)]
    part = carry_containment(seen(PUT_IN), seen([ON_TABLE, ("hand", "C", "toy", touched, 39), *episodes]))
    frames = [frame for first, last, _ in bearers(part) for frame in range(first, last + 1)]
    assert len(frames) == len(set(frames))
    assert set(range(touched)) <= set(frames)
