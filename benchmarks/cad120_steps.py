"""Steps on CAD-120's real box tracks (Koppula et al.), against the action clips that Zhuo et al. labelled.

    python -m benchmarks.cad120_steps ../shared/data/cad120/annotations.tar.gz --subjects 4 5

The input is the boxes, and which of them are hands and heads, as `--tracks` gives them with no depth. No
relation label and no class is used. Clips with a label other than the four are not scored.
"""

import argparse
import json
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import fmean

import numpy as np

from affkg.activity import Activity
from affkg.cli.output import print_rows, say
from affkg.ingest.relations.box_motion import box_motion
from affkg.ingest.relations.pairs import EntitySamples, box_episodes
from affkg.ingest.timeline import FrameClock, Timeline
from affkg.kg.database.graph import Row
from affkg.kg.store.videos import store
from benchmarks.archive import scratch_graph
from benchmarks.cad120_clusters import activity
from benchmarks.tars import CAD120_VIDEOS, members
from simulator.script import run

LABELS = "pick", "place", "drink", "null"
_STEPS = "MATCH (:Affkg {id: $video})-[:HAS_STEP]->(step) RETURN step ORDER BY step.index"


def with_motion(tracked: Activity) -> Activity:
    """Return an activity with the episodes that its tracks give by default."""
    video = tracked.video
    timeline = Timeline(np.arange(video.frames), FrameClock.of_video(video, video.frames))
    tracks = [(entity, np.array(entity.track)) for entity in tracked.entities if entity.track]
    boxes = [EntitySamples(one.id, one.kind, rows[:, 0].astype(np.intp), rows[:, 1:]) for one, rows in tracks]
    episodes = box_episodes(timeline, boxes, with_on=False) + box_motion(timeline, boxes)
    return tracked.model_copy(update={"episodes": episodes})


def by_key_frames(steps: list[Row], first: int, last: int) -> str:
    """Return the verb with most key frames in a clip, and of those the one nearest to its middle."""

    def rank(step: Row) -> tuple[int, float]:
        shared = min(step["key_end_frame"], last) + 1 - max(step["key_start_frame"], first)
        return shared, -abs(step["key_start_frame"] - (first + last) / 2)

    return max((step for step in steps if rank(step)[0] > 0), key=rank, default={"verb": "null"})["verb"]


def by_extent(steps: list[Row], first: int, last: int) -> str:
    """Return the verb that fills most of a clip, among steps that share half of it or of themselves."""

    def shared(step: Row) -> int:
        return min(step["end_frame"], last) + 1 - max(step["start_frame"], first)

    within = (s for s in steps if 2 * shared(s) > min(last - first, s["end_frame"] - s["start_frame"]))
    return max(within, key=shared, default={"verb": "null"})["verb"]


def scores(rule: Callable[[list[Row], int, int], str], clips: list[tuple[list[Row], int, int, str]]) -> Row:
    counts = Counter((label, rule(steps, first, last)) for steps, first, last, label in clips)
    f1 = {
        label: 2 * counts[label, label] / max(sum(n * pair.count(label) for pair, n in counts.items()), 1)
        for label in LABELS
    }
    return {"rule": rule.__name__, "clips": len(clips), **f1, "macro_f1": fmean(f1.values())}


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.cad120_steps", description=__doc__)
    parser.add_argument("archive", type=Path, help="a tar file that holds the folder cad120-evar")
    parser.add_argument("--subjects", nargs="+", choices=list("1345"), default=list("45"))
    args = parser.parse_args()
    labelled, videos = defaultdict(list), []
    for path, file in members(args.archive, CAD120_VIDEOS, "cad120-evar/video_clips.txt"):
        if path.suffix == ".json":
            videos.append(json.load(file))
            continue
        for line in filter(str.strip, file.read().decode().splitlines()):
            _, _, video, first, last, label = map(str.strip, line.split(","))
            labelled[video] += [(int(first), int(last), label)] * (label in LABELS)
    videos = [video for video in videos if video["person_id"][-1] in args.subjects]
    clips = []
    with scratch_graph(None) as (graph, _):
        for video in videos:
            stored = store(graph, with_motion(activity(video["video_id"], video["locations"])))
            steps = [row["step"] for row in graph.cypher(_STEPS, {"video": stored.video})]
            clips += [(steps, *clip) for clip in labelled[video["video_id"]]]
    say(f"{len(videos)} videos")
    print_rows([scores(rule, clips) for rule in (by_key_frames, by_extent)])


if __name__ == "__main__":
    run(main)
