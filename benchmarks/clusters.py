"""Every method's clusters against labels: the rows of the activity-graph paper's Tables 5 and 6, and ours.

    python -m benchmarks.clusters --labels labels.csv ACTIVITY.json...

Labels name videos and entities as the activity files do. Needs no database.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from affkg.activity import Activity
from affkg.cli.output import print_rows
from affkg.errors import InputError
from affkg.ingest.relations.pairs import from_boxes
from affkg.kg import spatial
from affkg.kg.evaluate.baselines import SET_EDIT_CUT, average_linkage, set_edit_distances
from affkg.kg.evaluate.labels import Label, read_labels
from affkg.kg.evaluate.scores import ClusterScore, Interaction, classify
from affkg.kg.graphlets import graphlets
from affkg.kg.learn.graph2vec import hashed_directions
from affkg.kg.learn.hierarchy import flat_clusters, hierarchy
from affkg.kg.learn.inference import Vectors
from affkg.kg.learn.model import Trained, train
from affkg.kg.learn.options import PRESETS
from affkg.kg.learn.weighted import WeightedModel
from affkg.kg.shapes import Shape
from benchmarks import rivals
from simulator.script import run

SEEDS = range(3)
_CUTS = np.geomspace(0.002, 0.98, 40).tolist()
_RCC5_CUT = 0.03

Clusters = Sequence[Hashable]
"""A cluster for each graphlet."""


@dataclass(frozen=True)
class Sample:
    """The graphlets of some activities."""

    interactions: list[Interaction]
    shapes: list[Shape]

    @classmethod
    def of(cls, activities: Sequence[Activity]) -> Sample:
        sample = cls([], [])
        for activity in activities:
            kinds = {entity.id: entity.kind for entity in activity.entities}
            for graphlet in graphlets(activity, spatial.relations(activity)):
                ends = {graphlet.about, graphlet.partner}
                pair = [
                    one for one in graphlet.relations if {one.subject, one.object} == ends and not one.is_gap
                ]
                frames = pair[0].start, max(one.stop for one in pair) - 1
                sample.interactions.append(
                    Interaction(activity.video.name, graphlet.about, graphlet.partner, *frames)
                )
                sample.shapes.append(Shape.of(graphlet, kinds))
        return sample

    def embedded(self, preset: str = "default", seed: int = 0) -> Trained:
        """Train on the distinct shapes, in the order in which they first occur."""
        counts = Counter(self.shapes)
        return train(list(counts), list(counts.values()), preset, seed)

    def clustered(self, vectors: Vectors, cut: float | str = PRESETS["default"].cut) -> Clusters:
        """Return the clusters, given a vector for each distinct shape."""
        tree, _ = hierarchy(vectors, list(Counter(self.shapes).values()), cut)
        return _spread(self.shapes, flat_clusters(tree))

    def learned(self, preset: str, seed: int) -> Callable[[float | str], Clusters]:
        """Train once, and return the clusters as a function of the cut."""
        return partial(self.clustered, self.embedded(preset, seed).vectors)

    def ablations(self, seed: int) -> Iterator[tuple[str, Clusters]]:
        """Yield the default's clusters with a part of it broken."""
        trained = self.embedded(seed=seed)
        yield "embeddings shuffled", self.clustered(np.random.default_rng(seed).permutation(trained.vectors))
        assert isinstance(trained.model, WeightedModel)
        untrained = replace(trained.model, vectors=hashed_directions(trained.model.words).astype(np.float16))
        yield "random word vectors", self.clustered(untrained.embed(list(dict.fromkeys(self.shapes)))[0])


def _spread(items: Sequence[Hashable], clusters: Sequence[int]) -> Clusters:
    """Given the clusters of the distinct items, return those of all."""
    found = dict(zip(dict.fromkeys(items), clusters, strict=True))
    return [found[item] for item in items]


def _methods(
    activities: Sequence[Activity], by_paper: Sequence[Activity], brief: bool
) -> Iterator[tuple[str, Sample, list[Clusters]]]:
    """Yield each run of each method, with its clusters at every cut that it may choose from."""
    sample, flat_sample = Sample.of(activities), Sample.of(list(map(from_boxes, activities)))
    theirs = Sample.of(by_paper) if by_paper else sample
    for seed in SEEDS[: 1 if brief else None]:
        ours, paper = sample.learned("default", seed), theirs.learned("paper", seed)
        yield "affkg learn", sample, [ours(PRESETS["default"].cut)]
        if not brief:
            yield "affkg learn --cut bic", sample, [ours("bic")]
            yield from ((f"affkg, {name}", sample, [found]) for name, found in sample.ablations(seed))
        yield "the paper's configuration", theirs, [paper(PRESETS["paper"].cut)]
        if brief:
            return
        yield "the same, cut by BIC", theirs, [paper("bic")]
        yield "the same, cut by AIC", theirs, [paper("aic")]
        yield "the same, best cut", theirs, list(map(paper, _CUTS))
        if by_paper:
            paper = sample.learned("paper", seed)
            yield "the paper's learning, our relations", sample, [paper(PRESETS["paper"].cut)]
            yield "the same relations, best cut", sample, list(map(paper, _CUTS))
        if flat_sample.shapes and flat_sample != sample:
            yield "RCC5 with On", flat_sample, [flat_sample.learned("paper", seed)(_RCC5_CUT)]
    yield "exact hashing", sample, [sample.shapes]
    by_edits = partial(average_linkage, set_edit_distances(list(dict.fromkeys(theirs.shapes))))
    yield "sED", theirs, [_spread(theirs.shapes, by_edits(SET_EDIT_CUT))]
    yield "sED, best cut", theirs, [_spread(theirs.shapes, by_edits(cut / 2)) for cut in range(40)]
    videos = {activity.video.name: (rivals.boxes(activity), activity.video) for activity in activities}
    chains = [rivals.chain(*videos[interaction.video], interaction) for interaction in sample.interactions]
    for name, measure in ("Sridhar et al.", rivals.sridhar), ("Aksoy et al.", rivals.aksoy):
        distances = measure(list(dict.fromkeys(chains)))
        yield f"{name}, best cut", sample, [_spread(chains, average_linkage(distances, cut)) for cut in _CUTS]


def table(
    activities: Sequence[Activity],
    labels: Sequence[Label],
    by_paper: Sequence[Activity] = (),
    parts: Mapping[str, Sequence[Sequence[Label]]] | None = None,
    *,
    brief: bool = False,
) -> list[dict[str, object]]:
    """Return a row for each method, with the mean and the deviation over training seeds.

    The first scores are of the labelled graphlets. Those with `_all` take the others in as one more class.
    A best cut is chosen with the labels, so it flatters its method. `by_paper` are the same entities under
    the paper's relations. Each of `parts` is a further column: V on each of its subsets of the labels.
    """
    named = {label.video for label in labels}
    activities, by_paper = (
        [activity for activity in each if activity.video.name in named] for each in (activities, by_paper)
    )
    if not any(classify(Sample.of(activities).interactions, labels)):
        raise InputError(
            "No label matches an interaction. Use the activity files' video names and entity ids."
        )
    runs = defaultdict(list)
    further: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for name, sample, cuts in _methods(activities, by_paper, brief):
        true, every = (classify(sample.interactions, labels, complete=complete) for complete in (False, True))
        best = _best(true, cuts)
        runs[name].append(
            (ClusterScore.of(name, true, best), ClusterScore.of(name, every, _best(every, cuts)))
        )
        for column, subsets in (parts or {}).items():
            further[name][column] += [
                ClusterScore.of(name, classify(sample.interactions, subset), best).v_measure
                for subset in subsets
            ]
    return [
        {
            "method": name,
            "v_measure": _mean([score.v_measure for score, _ in scores]),
            "homogeneity": _mean([score.homogeneity for score, _ in scores]),
            "completeness": _mean([score.completeness for score, _ in scores]),
            "clusters": round(np.mean([score.clusters for score, _ in scores])),
            **{column: _mean(values) for column, values in further[name].items()},
            "v_all": _mean([every.v_measure for _, every in scores]),
            "homogeneity_all": _mean([every.homogeneity for _, every in scores]),
            "graphlets": " of ".join(str(score.graphlets) for score in scores[0]),
        }
        for name, scores in runs.items()
    ]


def _best(classes: list[str | None], cuts: list[Clusters]) -> Clusters:
    return max(cuts, key=lambda found: ClusterScore.of("", classes, found).v_measure)


def _mean(values: list[float]) -> str:
    return f"{np.mean(values):.3f}" + f" ± {np.std(values):.3f}" * (len(values) > 1)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.clusters", description=__doc__)
    parser.add_argument("--labels", type=Path, required=True, help="as for affkg evaluate")
    parser.add_argument("activities", type=Path, nargs="+", help="files from affkg extract")
    parser.add_argument(
        "--paper", type=Path, nargs="+", default=[], metavar="FILE", help="the same, with --relations paper"
    )
    args = parser.parse_args()
    ours, by_paper = (list(map(Activity.load, paths)) for paths in (args.activities, args.paper))
    print_rows(table(ours, read_labels(args.labels), by_paper))


if __name__ == "__main__":
    run(main)
