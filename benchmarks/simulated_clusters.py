"""Clusters on simulated videos, from pixels, against the kinds of use in the simulator's truth.

python -m benchmarks.simulated_clusters --seeds 100 101 --keep clips
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from affkg.cli.output import print_rows, say
from affkg.kg.evaluate.labels import NONE, Label
from affkg.kg.evaluate.scores import classify
from affkg.kg.learn.options import PRESETS
from benchmarks import takes
from benchmarks.clusters import Sample, table
from benchmarks.scoring import match
from benchmarks.takes import LabelledUse, Seen, UseTruth
from simulator.script import run
from simulator.uses import SPECIAL

_TOUCHED = "touched"
_TELLING, _WITH_AN_OBJECT = 0.9, 2
"""As in `queries/similar.cypher`."""


def classes(truth: UseTruth) -> Iterator[LabelledUse]:
    """Yield the class of each ordered pair: the most particular affordance that it shows, or being touched.

    It has the frames of all that the pair does. A pair whose use may go either way has no class.
    """
    pairs = defaultdict(list)
    touches = [
        LabelledUse(
            affordance=_TOUCHED, object=fact.object, partner=fact.subject, frames=fact.holds, sure=True
        )
        for fact in truth.facts
        if fact.relation == "touches"
    ]
    for use in truth.uses + touches:
        pairs[use.object, use.partner].append(use)
    for uses in pairs.values():
        best = max(uses, key=lambda use: (use.affordance in SPECIAL, use.affordance != _TOUCHED, use.sure))
        if best.sure:
            yield best.model_copy(update={"frames": [frames for use in uses for frames in use.frames]})


def labels(seen: Seen) -> Iterator[tuple[LabelledUse, list[Label]]]:
    """Yield each true class, with its labels for the entities that perception found, if any."""
    names = match(seen.activity, seen.truth)
    for use in classes(seen.truth):
        ends = ([id_ for id_ in names if names[id_] == name] for name in (use.object, use.partner))
        found = product(product(*ends), use.frames)
        yield use, [Label(seen.name, one, use.affordance, other, *frames) for (one, other), frames in found]


def by_class(sample: Sample, uses: list[tuple[LabelledUse, list[Label]]]) -> Iterator[dict[str, object]]:
    """Yield, for each class, how many true pairs have a graphlet, and how the default clusters those."""
    true = classify(sample.interactions, [label for _, found in uses for label in found], complete=True)
    clusters = sample.learned("default", 0)(PRESETS["default"].cut)
    pairs = {
        (interaction.video, interaction.object, interaction.partner)
        for interaction, name in zip(sample.interactions, true, strict=True)
        if name != NONE
    }
    for name in sorted({use.affordance for use, _ in uses} | {NONE}):
        shown = [labels for use, labels in uses if use.affordance == name]
        spread = Counter(cluster for cluster, other in zip(clusters, true, strict=True) if other == name)
        yield {
            "class": name,
            "true_pairs": len(shown),
            "with_a_graphlet": sum(
                any((one.video, one.object, one.partner) in pairs for one in found) for found in shown
            ),
            "graphlets": spread.total(),
            "by_cluster": " ".join(
                f"{count} in #{cluster}," for cluster, count in spread.most_common(4)
            ).rstrip(","),
        }


def similar_precision(
    sample: Sample, true: list[str | None], objects: set[tuple[str, str]], depth: int = 5
) -> dict[str, object]:
    """Score an exact `query similar --elsewhere` for each object whose most salient graphlet has a class.

    The share of the first five that have that class; of fewer, if the other videos have fewer of it.
    `objects` has the video and the id of each entity of that kind.
    """
    trained, rows = sample.embedded(), {shape: row for row, shape in enumerate(dict.fromkeys(sample.shapes))}
    at = [rows[shape] for shape in sample.shapes]
    vectors, saliences, classes = trained.vectors[at], np.array(trained.saliences)[at], np.array(true)
    saliences *= [
        _WITH_AN_OBJECT if (one.video, one.partner) in objects else 1 for one in sample.interactions
    ]
    videos = np.array([one.video for one in sample.interactions])
    by_object, shares = defaultdict(list), {}
    for index, one in enumerate(sample.interactions):
        by_object[one.video, one.object].append(index)
    for (video, _), own in by_object.items():
        first = max(own, key=saliences.__getitem__)
        telling = [index for index in own if saliences[index] >= _TELLING * saliences[first]]
        others = np.flatnonzero(videos != video)
        if true[first] and (count := min(depth, (classes[others] == true[first]).sum())):
            ranked = others[np.argsort(-(vectors[others] @ vectors[telling].T).max(axis=1), kind="stable")]
            shares[first] = np.mean(classes[ranked[:count]] == true[first])
    used = [share for index, share in shares.items() if true[index] not in ("supportable", "can-support")]
    return {
        "objects": len(shares),
        "precision": np.mean([*shares.values()]),
        "in_use": len(used),
        "precision_in_use": np.mean(used),
    }


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.simulated_clusters", description=__doc__)
    takes.add_options(parser, "all")
    parser.add_argument("--brief", action="store_true", help="only the default and the paper's configuration")
    args = parser.parse_args()
    report(takes.watch_all(args), "with exact masks" if args.masks else "from pixels", brief=args.brief)


def report(seen: Sequence[Seen], source: str, *, brief: bool = False) -> None:
    """Print every method's scores, the default's clusters by class, and the precision of `similar`."""
    uses = [(video.seed, use, found) for video in seen for use, found in labels(video)]
    activities = [video.activity for video in seen]
    parts = {
        "v_by_seed": [
            [one for use_seed, _, found in uses if use_seed == seed for one in found]
            for seed in {video.seed for video in seen}
        ],
        "v_not_resting": [[one for _, use, found in uses for one in found if not _rests(use)]],
    }
    every = [label for _, _, found in uses for label in found]
    say(f"Simulated, {len(seen)} videos, {source}")
    print_rows(table(activities, every, [video.by_paper for video in seen], parts, brief=brief))
    say("")
    sample = Sample.of(activities)
    print_rows(list(by_class(sample, [(use, found) for _, use, found in uses])))
    say("")
    objects = {(one.video.name, e.id) for one in activities for e in one.entities if e.kind == "object"}
    print_rows([similar_precision(sample, classify(sample.interactions, every), objects)])


def _rests(use: LabelledUse) -> bool:
    return "surface" in (use.object, use.partner) and use.affordance not in SPECIAL


if __name__ == "__main__":
    run(main)
