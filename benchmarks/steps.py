"""Score the steps of simulated scenes, as they were perceived and with the faults of real perception added.

python -m benchmarks.steps --seeds 100 101 --keep clips
"""

import argparse
import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from affkg.activity import Activity, Episode
from affkg.calculi import DYNAMIC
from affkg.cli.output import print_rows, say
from affkg.kg.database.graph import Graph
from affkg.kg.store import videos
from affkg.queries.catalogue import find_query
from benchmarks import takes
from benchmarks.archive import scratch_graph
from simulator.script import run

_SCENES = {
    "pick place": "pick-and-place stack unstack carry-full cover behind-container hover leaves-and-returns "
    "black-object carry-over tilt-beside stir-above cover-beside fetch swing raise-cup phone",
    "pick put-in": "put-in two-arms floor moving-camera drop fill-cup",
    "pick put-in?": "throw",
    "take-out place": "take-out",
    "pick pour place": "pour pour-liquid",
    "pick drink place": "drink",
    "pick put-in stir take-out place": "stir",
    "pick put-in take-out place": "dip",
    "pick place close": "lid",
    "pick pick place place": "two-people",
    "place": "in-hand enters-late",
    "push": "push pull push-held slide",
    "push?": "roll",
    "": "hand-in-front nobody touch held-throughout sit squat kick walk-past",
}
TASKS = {scene: verbs.split() for verbs, scenes in _SCENES.items() for scene in scenes.split()}
"""The verbs that each scene's script does. With a question mark, neither answer is wrong."""
Fault = Callable[[Activity, random.Random], list[Episode]]


def flicker(activity: Activity, rng: random.Random, relations: Sequence[str], gap_s: float) -> list[Episode]:
    """Break some relations' episodes about once a second, for up to `gap_s`."""
    episodes, fps = [], activity.video.fps
    for episode in activity.episodes:
        start = episode.start_frame
        while episode.relation in relations and start + 1.5 * fps < episode.end_frame:
            end = start + round(rng.uniform(0.4, 1) * fps)
            episodes.append(episode.model_copy(update={"start_frame": start, "end_frame": end, "grip": None}))
            start = min(end + 2 + int(rng.uniform(0, gap_s) * (fps - 1 / gap_s)), episode.end_frame)
        episodes.append(episode.model_copy(update={"start_frame": start, "grip": None}))
    return episodes


def _without(activity: Activity, is_lost: Callable[[Episode], bool]) -> list[Episode]:
    return [episode for episode in activity.episodes if not is_lost(episode)]


FAULTS: dict[str, Fault] = {
    "none": lambda activity, _: activity.episodes,
    "touches flicker": lambda activity, rng: flicker(activity, rng, ["C"], 0.8),
    "supports flicker": lambda activity, rng: flicker(activity, rng, ["Sup", "Cont"], 0.4),
    "carrying flickers": lambda activity, rng: flicker(activity, rng, ["carried", "tilted", "above"], 0.4),
    "no touches": lambda activity, _: _without(activity, lambda episode: episode.relation == "C"),
    "no surface": lambda activity, _: _without(activity, lambda episode: "surface" in episode.subject),
    "no motion": lambda activity, _: _without(activity, lambda episode: episode.calculus in DYNAMIC),
    "doubtful": lambda activity, rng: [
        episode.model_copy(update={"confidence": rng.uniform(0.5, 1)}) for episode in activity.episodes
    ],
}


def errors(graph: Graph, scene: str, activity: Activity) -> tuple[int, list[str], list[str]]:
    """Return how many steps are right, which are missed, and which are invented."""
    video = videos.store(graph, activity).video
    found = Counter(row["verb"] for row in find_query("steps").run(graph, video=video))
    wanted = Counter(verb for verb in TASKS[scene] if not verb.endswith("?"))
    allowed = Counter(verb.rstrip("?") for verb in TASKS[scene])
    return (found & wanted).total(), [*(wanted - found).elements()], [*(found - allowed).elements()]


def score(graph: Graph, fault: str, activities: Sequence[tuple[str, Activity]]) -> dict[str, object]:
    """Return a row of figures for `(scene, activity)` pairs, and print what is wrong."""
    right = missed = invented = 0
    for scene, activity in activities:
        found, lacking, extra = errors(graph, scene, activity)
        right, missed, invented = right + found, missed + len(lacking), invented + len(extra)
        if lacking or extra:
            say(f"{fault}, {activity.video.name}: missed {lacking}, invented {extra}")
    f1 = 2 * right / max(2 * right + missed + invented, 1)
    return {"fault": fault, "right": right, "missed": missed, "invented": invented, "f1": f1}


def with_fault(fault: str, activities: Sequence[tuple[str, Activity]]) -> Iterator[tuple[str, Activity]]:
    rng = random.Random(0)
    for scene, activity in activities:
        yield scene, activity.model_copy(update={"episodes": FAULTS[fault](activity, rng)})


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.steps", description=__doc__)
    takes.add_options(parser, "all")
    seen = takes.watch_all(parser.parse_args())
    activities = [(video.scene, video.activity) for video in seen if video.scene in TASKS]
    with scratch_graph(None) as (graph, _):
        rows = [score(graph, fault, list(with_fault(fault, activities))) for fault in FAULTS]
    say(f"\nSimulated, {len(activities)} videos")
    print_rows(rows)


if __name__ == "__main__":
    run(main)
