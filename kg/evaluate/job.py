"""`affkg evaluate`: the stored graph against labels. It changes nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from sys import intern

from affkg.errors import InputError
from affkg.kg.database.graph import Graph, Reader, Row, statement
from affkg.kg.evaluate import baselines
from affkg.kg.evaluate.labels import NONE, Label
from affkg.kg.evaluate.names import with_ids
from affkg.kg.evaluate.scores import AffordanceScore, ClusterScore, Interaction, classify
from affkg.kg.learn.clusters import count_graphlets
from affkg.kg.learn.options import PRESETS
from affkg.kg.shapes import Shape
from affkg.queries.catalogue import affordance_patterns

MOST_COMPARED = 10_000
"""Of distinct shapes. sED's memory is quadratic in them, and the paper's preset takes gigabytes by then."""


@dataclass(frozen=True)
class Evaluation:
    """The scores, and what a reader of them should know."""

    clusters: list[ClusterScore]
    affordances: list[AffordanceScore]
    notes: list[str]


@dataclass
class _LabelledVideos:
    """The videos that have labels. Of a graphlet it keeps three shared texts, as there may be millions."""

    videos: list[Row]
    labels: list[Label]
    notes: list[str]
    shapes: list[Row]
    """Of the whole graph, for the baselines."""
    classes: list[str | None] = field(default_factory=list)
    clusters: list[str] = field(default_factory=list)
    shape_ids: list[str] = field(default_factory=list)
    placed: bool = True


def evaluate(
    graph: Graph, labels: Sequence[Label], *, complete: bool = False, compare: bool = False
) -> Evaluation:
    """Score the stored clusters and named affordances, in the videos that have labels.

    With `complete`, what the labels leave out of those videos affords nothing; otherwise it is not scored.
    `compare` adds the presets and the baselines. Raises `InputError` if there is nothing to score.
    """
    read = graph.reading(lambda run: _read(run, labels, complete, compare))
    classes, notes = read.classes, read.notes
    if not any(classes):
        raise InputError(
            " ".join(["No label matches a stored interaction.", *notes[:3]])
            + " `affkg query interactions` lists the videos, objects and partners."
        )
    if not read.placed:
        raise InputError("Some of the labelled videos have no clusters yet. Run `affkg learn` first.")
    if ties := sum("+" in name for name in classes if name):
        notes.append(
            f"Graphlets that match several affordances, which count as a class: {ties}. Add partners."
        )
    scores = [ClusterScore.of("stored", classes, read.clusters)]
    if compare:
        scores += _baseline_scores(read.shapes, read.shape_ids, classes)
    if others := sorted({label.affordance for label in read.labels} - {*affordance_patterns(), NONE}):
        notes.append(f"These are no named affordances, so they count for the clusters alone: {others}")
    return Evaluation(scores, _affordance_scores(read.videos, read.labels, complete), notes)


def _read(run: Reader, labels: Sequence[Label], complete: bool, compare: bool) -> _LabelledVideos:
    shapes = run(statement("read_shapes", "affkg.kg.learn"), {"vectors": False}) if compare else []
    if len(shapes) > MOST_COMPARED:
        raise InputError(
            f"The graph has {len(shapes):,} distinct shapes, and the baselines take {MOST_COMPARED:,}. "
            "Leave out --baselines, or store only the labelled videos in another workspace."
        )
    stored = run(statement("read_entities"), None)
    by_video, notes = with_ids(labels, stored)
    videos = [video for video in stored if video["id"] in by_video]
    read = _LabelledVideos(videos, [label for group in by_video.values() for label in group], notes, shapes)
    for video in videos:
        rows = run(statement("read_interactions", __package__), {"video": video["id"]})
        interactions = [Interaction(**row["interaction"]) for row in rows]
        read.classes += classify(interactions, by_video[video["id"]], complete=complete)
        read.clusters += [intern(row["cluster"] or row["shape"]) for row in rows]
        read.shape_ids += [intern(row["shape"]) for row in rows]
        read.placed &= all(row["novel"] is not None for row in rows)
    return read


def _affordance_scores(videos: list[Row], labels: list[Label], complete: bool) -> list[AffordanceScore]:
    listed = {label.object for label in labels}
    entities = [
        entity for video in videos for entity in video["entities"] if complete or entity["id"] in listed
    ]
    return [
        AffordanceScore.of(
            name, labelled, {entity["id"] for entity in entities if name in entity["affordances"]}
        )
        for name in affordance_patterns()
        if (labelled := {label.object for label in labels if label.affordance == name})
    ]


def _baseline_scores(
    stored: list[Row], shape_ids: list[str], classes: list[str | None]
) -> list[ClusterScore]:
    """The presets train on the whole graph, as `learn` does. sED needs only the labelled videos' shapes."""
    shapes = {row["id"]: Shape.parse(row["structure"]) for row in stored}
    counts, seen = [count_graphlets(row) for row in stored], sorted(set(shape_ids))
    methods = {
        f"preset {name}": dict(
            zip(shapes, baselines.cluster_with_preset(list(shapes.values()), counts, name), strict=True)
        )
        for name in PRESETS
    }
    distances = baselines.set_edit_distances([shapes[id_] for id_ in seen])
    methods["sED"] = dict(
        zip(seen, baselines.average_linkage(distances, baselines.SET_EDIT_CUT), strict=True)
    )
    methods["exact hashing"] = {id_: place for place, id_ in enumerate(seen)}
    return [
        ClusterScore.of(name, classes, [found[id_] for id_ in shape_ids]) for name, found in methods.items()
    ]
