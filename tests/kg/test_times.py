"""Stored seconds are the frames' own, and a video keeps its date, source and task."""

import random

import pytest

from affkg.kg import spatial
from affkg.kg.graphlets import graphlets
from affkg.kg.store.videos import store
from affkg.kg.story import story
from affkg.queries.catalogue import find_query
from benchmarks.archive import generated
from tests.kg.activities import PUT_IN, STACK, activity

PAUSED = [frame / 10 + 60 * (frame >= 20) for frame in range(40)]


def ask(graph, query, columns, **values):
    return [tuple(row[key] for key in columns.split()) for row in find_query(query).run(graph, **values)]


def cut(seen):
    return graphlets(seen, list(spatial.relations(seen)))


def test_every_second_is_the_frames_own(graph):
    video = store(graph, activity(PUT_IN, times=PAUSED)).video
    timed = graph.cypher("MATCH (n:SpatialRelation|Graphlet) RETURN n")
    assert len(timed) > 10
    for node in (row["n"] for row in timed):
        assert (node["start_s"], node["end_s"]) == (PAUSED[node["start_frame"]], PAUSED[node["end_frame"]])
    assert ask(graph, "objects", "start_s end_s", affordance="can-contain") == [(63.6, 63.9)]
    assert any(line.endswith("-63.9 s: picks up toy, puts it into bin") for line in story(graph, video))
    for time, expected in [
        (0.8, [(0.8, [], ["table"])]),
        (30, [(1.9, [], ["table"])]),
        (63.6, [(63.6, ["bin"], [])]),
        (63.95, [(63.9, ["bin"], [])]),
        (64, []),
        (None, [(63.9, ["bin"], [])]),
    ]:
        assert ask(graph, "where", "time_s inside on", object="toy", time=time) == expected, time


@pytest.mark.parametrize(("times", "count"), [(None, 1), (PAUSED, 2)])
def test_a_pause_in_the_recording_parts_two_interactions(times, count):
    touches = [("hand", "C", "toy", 10, 18), ("hand", "C", "toy", 21, 30)]
    assert len(cut(activity(touches, times=times))) == count


def test_dropped_frames_do_not_part_what_is_close_in_time():
    touches = [("hand", "C", "toy", 0, 4), ("hand", "C", "toy", 35, 39)]
    assert len(cut(activity(touches))) == 2
    assert len(cut(activity(touches, times=[frame / 30 for frame in range(39)] + [3.9]))) == 1


@pytest.mark.parametrize("seed", range(10))
def test_evenly_spaced_times_give_the_graphlets_of_a_rate(seed):
    seen, fps = generated(seed), random.Random(seed).choice([2, 10, 14.9, 30])
    by_rate = seen.video.model_copy(update={"fps": fps})
    by_times = by_rate.model_copy(update={"times": [frame / fps for frame in range(by_rate.frames)]})
    assert cut(seen.model_copy(update={"video": by_times})) == cut(seen.model_copy(update={"video": by_rate}))


def test_a_video_keeps_its_date_and_task_and_follows_its_file(graph):
    facts = {"digest": "d", "started": "2026-03-01T01:30:00+02:00", "task": "tidy up", "times": PAUSED}
    store(graph, activity(PUT_IN, source="/day1/take.bag", **facts))
    assert store(graph, activity(PUT_IN, source="/archive/take.bag", **facts)).change == "unchanged"
    assert store(graph, activity(PUT_IN, **facts)).change == "unchanged"
    assert ask(graph, "videos", "started source task") == [
        ("2026-02-28T23:30:00Z", "/archive/take.bag", "tidy up")
    ]
    store(graph, activity(STACK, digest="d"))
    assert ask(graph, "videos", "started source task") == [(None, "/archive/take.bag", None)]
    assert ask(graph, "where", "time_s date", object="cup") == [(3.9, None)]


def test_last_seen_is_in_the_latest_video(graph):
    dates = {
        "a": None,
        "b": "2026-03-01T10:00:00Z",
        "c": "2026-03-02T09:00:00Z",
        "d": "2026-03-02T10:00:00+02:00",
    }
    for name, started in dates.items():
        store(graph, activity(PUT_IN, name, started=started))
    graph.cypher(
        "MATCH (:Video {name: 'b'})-->(first {name: 'toy'}), (later:Entity {name: 'toy'}) "
        "WHERE later <> first CREATE (later)-[:SAME_AS]->(first)",
        write=True,
    )
    assert ask(graph, "where", "video date", object="toy", video="a") == [
        ("c", "2026-03-02T09:00:03Z"),
        ("d", "2026-03-02T08:00:03Z"),
        ("b", "2026-03-01T10:00:03Z"),
        ("a", None),
    ]
    assert ask(graph, "where", "video", object="toy", video="b", limit=1) == [("c",)]
