"""Live streams, from pixels to the graph."""

import numpy as np
import pytest

import affkg
from affkg.ingest.live import extractor
from affkg.ingest.recordings import open_recording
from tests.kg.activities import everything

LENS = (200, 200, 119.5, 89.5)


def feed(kb, recording, *cuts, origin_s=0.0):
    """Stream a recording, and flush after some frames. Return the status at each, and at the end."""
    camera, statuses = recording.camera, []
    with kb.live((camera.fx, camera.fy, camera.cx, camera.cy)) as stream:
        for frame in list(recording.frames()):
            stream.add(frame.color, frame.depth, origin_s + frame.time_ns / 1e9)
            statuses += [stream.flush()] if frame.index in cuts else []
        return [*statuses, stream.close()]


def told(kb, video):
    things = [row["category"] for row in kb.query("entities", video=video) if row["kind"] == "object"]
    return sorted(things, key=str), [(row["verb"], row["category"]) for row in kb.query("steps", video=video)]


@pytest.mark.slow
def test_a_pour_in_two_halves_gives_the_objects_and_steps_of_the_whole(graph, clips, extracted):
    with affkg.connect() as kb:
        half, whole = feed(kb, open_recording(clips / "pour", affkg.ReadOptions(fps=10)), 26)
        assert (half.analysed, half.answered_s, half.lag_s, half.dropped) == (27, 2.6, 0, 0)
        assert (whole.videos, whole.received, whole.analysed, whole.notes) == (half.videos, 54, 54, [])
        kb.ingest(extracted("pour"))
        assert told(kb, "live") == told(kb, "pour")
        assert [verb for verb, _ in told(kb, "live")[1]] == ["pick", "pour"]


def test_a_long_stream_keeps_identities_containment_and_time_from_part_to_part(
    graph, recordings, monkeypatch
):
    monkeypatch.setattr(extractor, "MAX_PART_S", 1)
    recording = open_recording(recordings / "a.bag")
    with affkg.connect() as kb:
        *_, status = feed(kb, recording, recording.frame_count - 3, origin_s=1.7e9)
        first, second = (kb.activities([video])[0] for video in status.videos)
        links = kb.cypher(
            "MATCH (a)-[link:SAME_AS]->(b) RETURN a.id AS a, b.id AS b, link.confidence AS sure"
        )
    assert second.video.seconds(0) == pytest.approx(first.video.seconds(first.video.frames - 1) + 0.2)
    assert (second.video.started, second.video.world_frame) == (first.video.started, first.video.world_frame)
    assert first.video.started.year == 2023
    before, after = ([one for one in part.episodes if one.relation == "Cont"] for part in (first, second))
    assert [(one.subject, one.object, 0, 1) for one in before] == [
        (one.subject, one.object, one.start_frame, one.end_frame) for one in after
    ]
    for name in (before[0].subject, before[0].object):
        assert {"a": f"{status.videos[1]}/{name}", "b": f"{status.videos[0]}/{name}", "sure": 1} in links


def test_a_bad_pair_is_refused_and_a_failed_analysis_is_reported_with_its_cause(graph):
    color, depth = np.zeros((180, 240, 3), np.uint8), np.zeros((180, 240), np.uint16)
    with affkg.connect() as kb:
        graph.recover()
        before = everything(graph)
        stream = kb.live(LENS)
        assert everything(graph) == before
        with pytest.raises(affkg.AffkgError, match="no time"):
            stream.add(color, depth)
        stream.add(color, depth + 60_000, 0.0)
        with pytest.raises(affkg.AffkgError, match=r"has stopped.*depth"):
            stream.close()
        assert kb.query("videos") == []
