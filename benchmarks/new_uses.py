"""Whether `affkg learn` finds uses that nothing in affkg names: the F1 of each use's best cluster.

    python -m benchmarks.new_uses episodes
    python -m benchmarks.new_uses motions --scenes new all --seeds 100 101 102 --masks --keep clips

Any other graphlet in that cluster counts against it, and so does a video with no graphlet of the use.
"""

import argparse
import random
from collections import Counter
from collections.abc import Iterator, Sequence

from affkg.activity import Activity
from affkg.cli.output import print_rows
from affkg.kg.evaluate.labels import Label
from affkg.kg.evaluate.scores import classify
from benchmarks import takes
from benchmarks.activities import activity, chores
from benchmarks.clusters import Sample
from benchmarks.scoring import match
from simulator.scenes import NEW_USE_SCENES
from simulator.script import run

SEQUENCES = (
    *("press twist", "twist press", "press twist pull", "pull twist press", "press pull twist"),
    *("heat", "heat stamp heat", "stamp heat stamp cool"),
)
"""Uses that differ only in a user's own episodes and their order."""
_WITH_A_TARGET = ("hammer", "saw", "dunk")
"""The partner in these uses is the thing that is worked on; in the others it is the hand."""


def tool_use(sequence: str, seed: int, strays: float = 0) -> tuple[Activity, Label]:
    """Return a video in which a hand lifts a tool that goes through the episodes, and its label.

    The hand may regrip and an episode may flicker. `strays` is the chance of an unrelated episode.
    """
    rng, episodes = random.Random(f"{sequence}{seed}"), []
    grasp = rng.randint(3, 15)
    lift = now = grasp + rng.randint(1, 5)
    for name in sequence.split():
        start = now + rng.randint(1, 25)
        now = start + rng.randint(6, 20)
        spans = [(start, start + 2), (start + 4, now)] if rng.random() < 0.2 else [(start, now)]
        episodes += [("tool", name, None, *span) for span in spans]
    if rng.random() < strays:
        start = rng.randint(lift + 1, now - 3)
        episodes.append(("tool", rng.choice(["beep", "slip", "blink"]), None, start, start + 2))
    release, regrip = now + rng.randint(2, 8), rng.randint(grasp + 1, now - 3)
    grips = [(grasp, regrip), (regrip + 3, release)] if rng.random() < 0.4 else [(grasp, release)]
    episodes += [("hand", "C", "tool", *grip) for grip in grips]
    episodes += [("table", "Sup", "tool", *span) for span in ((0, lift), (now + 2, release + 10))]
    name = f"{sequence}-{seed}"
    return activity(episodes, name, release + 11), Label(name, "tool", sequence, "hand")


def scores(sample: Sample, labels: Sequence[Label], videos: Counter[str]) -> Iterator[dict[str, object]]:
    """Yield a row for each use, given how many videos show it."""
    true, clusters = classify(sample.interactions, labels), sample.clustered(sample.embedded().vectors)
    sizes = Counter(clusters)
    for use in videos:
        found = Counter(cluster for cluster, name in zip(clusters, true, strict=True) if name == use)
        shown = {one.video for one, name in zip(sample.interactions, true, strict=True) if name == use}
        wanted = found.total() + videos[use] - len(shown)
        f1 = max((2 * count / (wanted + sizes[cluster]) for cluster, count in found.items()), default=0)
        yield {"use": use, "videos": videos[use], "graphlets": found.total(), "f1": f1}


def episode_rows(count: int = 8) -> Iterator[dict[str, object]]:
    """Score `SEQUENCES` alone, among other videos, and with stray episodes."""
    for setting, strays, others in (
        ("alone", 0, 0),
        ("among 30 others", 0, 30),
        ("30% with a stray", 0.3, 0),
    ):
        made = [tool_use(sequence, seed, strays) for sequence in SEQUENCES for seed in range(count)]
        sample = Sample.of([*(video for video, _ in made), *map(chores, range(others))])
        labels = [label for _, label in made]
        yield from ({"setting": setting} | row for row in scores(sample, labels, Counter(SEQUENCES * count)))


def motion_rows(seen: Sequence[takes.Seen]) -> Iterator[dict[str, object]]:
    """Score the scripted motions among all takes: with their targets, and then all with the hand."""
    new = [video for video in seen if video.scene in NEW_USE_SCENES]
    sample, videos = Sample.of([video.activity for video in seen]), Counter(video.scene for video in new)
    for setting, targeted in (("with its target", _WITH_A_TARGET), ("with the hand", ())):
        labels = [label for video in new for label in _labels(video, video.scene in targeted)]
        yield from ({"setting": setting} | row for row in scores(sample, labels, videos))


def _labels(video: takes.Seen, targeted: bool) -> Iterator[Label]:
    """The scripts add the target first, if there is one."""
    names = match(video.activity, video.truth)
    tool = next(fact.object for fact in video.truth.facts if fact.relation == "touches")
    partners = [
        id_ for id_ in names if names[id_] == (next(iter(video.truth.objects)) if targeted else "hand")
    ]
    for id_ in (id_ for id_ in names if names[id_] == tool):
        yield from (Label(video.name, id_, video.scene, partner) for partner in partners)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.new_uses", description=__doc__)
    parser.add_argument("what", choices=["episodes", "motions"])
    takes.add_options(parser, "new")
    args = parser.parse_args()
    print_rows(list(episode_rows() if args.what == "episodes" else motion_rows(takes.watch_all(args))))


if __name__ == "__main__":
    run(main)
