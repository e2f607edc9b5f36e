"""Time is the recording's own: through pauses, dropped frames and cuts."""

from itertools import pairwise

import av
import numpy as np
import pytest

from affkg.ingest.episodes import episodes
from affkg.ingest.options import ExtractOptions
from affkg.ingest.perception.supplied.tracks import read_tracks
from affkg.ingest.pipeline import extract
from affkg.ingest.sampling import analysed_frames
from affkg.ingest.timeline import FrameClock, Timeline
from tests.perception.clips import timed_clip
from tests.supplied.stage import record_at, save


def paused(count, fps, before, pause_s=60):
    """Return the seconds of evenly spaced frames, with a pause before one of them."""
    return np.arange(count) / fps + pause_s * (np.arange(count) >= before)


def spans(codes, seconds, indices=None):
    indices = np.arange(len(codes)) if indices is None else np.array(indices)
    timeline = Timeline(indices, FrameClock(np.rint(seconds * 1e9)))
    found = episodes(timeline, np.array(codes), "abc", "custom", "one", None)
    return [(episode.relation, episode.start_frame, episode.end_frame) for episode in found]


def test_a_time_lapse_has_no_pauses_and_a_pause_takes_no_time():
    assert not FrameClock(np.arange(9) * 5 * 10**9).segments.any()
    clock = FrameClock(paused(6, 10, before=3) * 1e9)
    assert clock.segments.tolist() == [0, 0, 0, 1, 1, 1]
    assert clock.duration_s(1, 4) == 0.4


def test_one_frame_is_noise_unless_frames_were_dropped_after_it_or_a_pause_cut_it_short():
    codes, kept = [0] * 5 + [1] + [0] * 5, [("a", 0, 4), ("b", 5, 5), ("a", 6, 10)]
    assert spans(codes, np.arange(11) / 10) == [("a", 0, 10)]
    assert spans(codes, paused(11, 10, before=6, pause_s=0.4)) == kept
    assert spans(codes, paused(11, 10, before=5)) == kept


def test_a_relation_changes_at_the_pause_between_two_analysed_frames():
    assert spans([0, 1], paused(101, 10, before=3, pause_s=2), [0, 100]) == [("a", 0, 2), ("b", 3, 100)]


@pytest.mark.parametrize(("fps", "stride"), [(5, 1), (10, 1), (15, 1), (25, 2), (30, 3), (60, 6)])
def test_even_frames_are_analysed_at_one_stride(tmp_path, fps, stride):
    assert analysed_frames(record_at(tmp_path, np.arange(20) / fps)) == sorted({*range(0, 20, stride), 19})


@pytest.mark.parametrize("seed", range(3))
def test_analysed_frames_are_even_in_time_through_drops_a_pause_and_a_cut(tmp_path, seed):
    seconds = paused(150, 30, before=80)[np.random.default_rng(seed).random(150) > 0.3]
    recording = record_at(tmp_path, seconds, start=0.5)
    chosen, after = analysed_frames(recording), int(np.diff(seconds).argmax()) + 1
    assert {recording.selection[0], after - 1, after, len(seconds) - 1} <= set(chosen)
    for one, other in pairwise(chosen):
        assert seconds[other - 1] - seconds[one] < 0.09
        assert seconds[other] - seconds[one] > 0.08 or other in (after - 1, len(seconds) - 1)


def test_supplied_boxes_are_interpolated_in_time_and_not_across_a_pause(tmp_path):
    recording = record_at(tmp_path / "clip", [0, 0.1, 0.2, 0.5, 0.6, 0.7, 0.8, 60, 60.1, 60.2])
    lefts = {0: 10, 1: 10, 3: 50, 4: 50, 5: 50, 8: 90, 9: 90}
    rows = "".join(f"{frame},1,{left},10,20,20\n" for frame, left in lefts.items())
    (track,) = read_tracks(save(tmp_path / "boxes", rows), recording)
    assert track.at([2, 6, 7, 8])[:, 0] == pytest.approx([20, np.nan, np.nan, 90], nan_ok=True, abs=0.01)


@pytest.mark.parametrize(("pause_s", "shown_s"), [(60, 60.1), (86400, 3600)])
def test_the_overlay_keeps_the_recordings_times(tmp_path, pause_s, shown_s):
    recording = record_at(tmp_path / "clip", paused(6, 10, before=3, pause_s=pause_s))
    boxes = save(tmp_path / "boxes", "".join(f"{frame},1,10,10,20,20,1,hand\n" for frame in range(6)))
    extract(recording, ExtractOptions(tracks=boxes), overlay=tmp_path / "seen.mp4")
    with av.open(tmp_path / "seen.mp4") as video:
        times = [frame.time for frame in video.decode(video=0)]
    assert np.diff(times) == pytest.approx([0.1, 0.1, shown_s, 0.1, 0.1], abs=1e-3)


def test_what_is_put_elsewhere_during_a_pause_is_never_seen_to_move(tmp_path):
    """30 frames a second, of which some are dropped. The block is on the left, and then on the right."""
    seconds = np.delete(paused(42, 30, before=21), [4, 5, 6, 7, 30, 33, 34])
    lefts = np.where(seconds < 30, 40, 220)
    activity = extract(*timed_clip(tmp_path, seconds, lefts))
    (block,) = [entity for entity in activity.entities if entity.kind == "object"]
    assert [row[1] for row in block.track] == lefts.tolist()
    assert [(e.relation, e.start_frame, e.end_frame) for e in activity.episodes] == [
        ("Sup", 0, len(seconds) - 1)
    ]
    assert activity.doubts is None


def test_boxes_between_analysed_frames_follow_the_time_through_drops(tmp_path):
    seconds = np.delete(np.arange(30), [4, 5, 10, 16, 17, 23]) / 30
    lefts = np.rint(20 + 180 * seconds).astype(int)
    activity = extract(*timed_clip(tmp_path, seconds, lefts))
    (block,) = [entity for entity in activity.entities if entity.kind == "object"]
    assert [row[1] for row in block.track] == pytest.approx(lefts, abs=1)
