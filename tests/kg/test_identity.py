"""Which stored video a new analysis takes the place of."""

import pytest

from affkg.activity import Activity, Origin
from affkg.kg import ids
from affkg.kg.learn.job import learn
from affkg.kg.store.names import annotate, label
from affkg.kg.store.videos import remove, store
from affkg.queries.catalogue import find_query
from benchmarks.archive import generated
from tests.kg.activities import PUT_IN, STACK, WRONG_SIZES, activity, snapshot

LINKS = """MATCH (:Robot)-[link]-(node)
RETURN type(link) AS type, coalesce(node.relation, node.name) AS end ORDER BY type"""


def as_now(seen, **changes):
    """Return an activity of version 0.3.0 as this version makes it of the same recording."""
    facts = {"digest": "every frame", "sample_digest": seen.video.digest, "source": "/day1/clip.bag"}
    return seen.model_copy(update={"video": seen.video.model_copy(update=facts | changes)})


def video_ids(graph):
    return {row["id"] for row in find_query("videos").run(graph)}


def test_a_recording_stored_under_its_sample_digest_is_replaced_and_keeps_what_the_user_added(graph):
    old = activity(PUT_IN, digest="five frames")
    store(graph, old)
    learn(graph)
    graph.cypher(
        "MATCH (video:Video), (inside:SpatialRelation {relation: 'Cont'}), (bin:Entity {name: 'bin'}) "
        "CREATE (robot:Robot {id: 7})-[:RECORDED]->(video), (robot)-[:SAW]->(inside), (robot)-[:OWNS]->(bin)",
        write=True,
    )
    annotate(graph, "toy", "duck", node="Robot:id=7", affords=["floats"])
    label(graph, find_query("interactions").run(graph, cluster="containable")[0]["id"], "tidying")
    links = graph.cypher(LINKS)

    stored = store(graph, as_now(old))
    assert (stored.change, stored.lost_names, stored.namesakes) == ("replaced", [], [])
    assert video_ids(graph) == {stored.video} == {ids.video_id(as_now(old))}
    assert (graph.cypher(LINKS), len(links)) == (links, 4)
    assert [row["id"] for row in find_query("objects").run(graph, affordance="floats")] == [
        f"{stored.video}/toy"
    ]
    assert ("duck", "tidying") in [
        (row["object"], row["name"]) for row in find_query("interactions").run(graph)
    ]
    assert graph.cypher(WRONG_SIZES) == []
    assert store(graph, as_now(old)).change == "unchanged"
    assert store(graph, as_now(old, digest="its twin")).change == "added"


def test_that_leaves_the_graph_that_the_new_analysis_alone_would_give(graph):
    old = generated(0, moves=3)
    other = old.model_copy(update={"video": old.video.model_copy(update={"name": "other", "digest": "x"})})
    store(graph, other)
    video = store(graph, as_now(old)).video
    expected = snapshot(graph)
    assert any("SAME_AS" in node for node in expected)
    remove(graph, video)
    store(graph, old)
    store(graph, as_now(old))
    assert snapshot(graph) == expected


@pytest.mark.parametrize(
    ("then", "now"),
    [({}, {"name": "other"}), ({"source": "/day2/clip.bag"}, {}), ({}, {"settings": {"start": 1.0}})],
)
def test_another_recording_or_cut_with_that_sample_digest_replaces_nothing(graph, then, now):
    old = store(graph, activity(PUT_IN, digest="five frames", **then))
    new = store(graph, as_now(activity(STACK, digest="five frames"), **now))
    assert (new.change, video_ids(graph)) == ("added", {old.video, new.video})


def test_activities_with_no_digest_differ_in_identity_if_they_differ_at_all():
    plain = activity(PUT_IN)
    exported = plain.model_copy(
        update={"origin": Origin(video="0" * 16, fingerprint="stored", content=ids.content(plain))}
    )
    variants = [
        plain,
        activity(PUT_IN, "other"),
        activity(PUT_IN[1:]),
        activity(PUT_IN, frames=41),
        activity(PUT_IN, times=[frame / 9 for frame in range(40)]),
        activity(PUT_IN, started="2026-03-01T10:00:00Z"),
        activity(PUT_IN, task="tidy up"),
        Activity.model_validate(plain.model_dump() | {"doubts": ["It was dark."]}),
        exported,
        exported.model_copy(update={"video": plain.video.model_copy(update={"name": "other"})}),
    ]
    assert len({ids.video_id(variant) for variant in variants}) == len(variants)
    assert ids.video_id(activity(PUT_IN, source="/moved/clip.json")) == ids.video_id(plain)
