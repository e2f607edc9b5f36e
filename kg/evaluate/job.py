"""`affkg evaluate`: the stored graph against labels. It changes nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from affkg.errors import InputError, suggestion
from affkg.kg.evaluate import baselines
from affkg.kg.evaluate.labels import NONE, Label
from affkg.kg.evaluate.scores import AffordanceScore, ClusterScore, Interaction, classify
from affkg.kg.ids import entity_name
from affkg.kg.learn.clusters import size
from affkg.kg.learn.options import PRESETS
from affkg.kg.shapes import Shape
from affkg.kg.store.graph import Graph, Reader, Row, statement
from affkg.queries.catalogue import affordance_patterns
from affkg.tables import fold


@dataclass(frozen=True)
class Evaluation:
    """The scores, and what a reader of them should know."""

    clusters: list[ClusterScore]
    affordances: list[AffordanceScore]
    notes: list[str]


def evaluate(
    graph: Graph, labels: Sequence[Label], *, complete: bool = False, compare: bool = False
) -> Evaluation:
    """Score the stored clusters and named affordances, in the videos that have labels.

    With `complete`, what the labels leave out of those videos affords nothing; otherwise it is not scored.
    `compare` adds the presets and the baselines. Raises `InputError` if there is nothing to score.
    """

    def read(run: Reader) -> tuple[list[Row], list[Label], list[str], list[Row], list[Row]]:
        stored = run(statement("read_entities"), None)
        known, notes = _with_ids(labels, stored)
        labelled = {label.video for label in known}
        videos = [video for video in stored if video["id"] in labelled]
        rows = [row for own in videos for row in run(statement("read_interactions"), {"video": own["id"]})]
        return (
            videos,
            known,
            notes,
            rows,
            run(statement("read_shapes"), {"vectors": False}) if compare else [],
        )

    videos, known, notes, rows, shapes = graph.reading(read)
    classes = classify([Interaction(**row["interaction"]) for row in rows], known, complete=complete)
    if not any(classes):
        raise InputError(
            " ".join(["No label matches a stored interaction.", *notes[:3]])
            + " `affkg query interactions` lists the videos, objects and partners."
        )
    if any(row["novel"] is None for row in rows):
        raise InputError("Some of the labelled videos have no clusters yet. Run `affkg learn` first.")
    if ties := sum("+" in name for name in classes if name):
        notes.append(
            f"Graphlets that match several affordances, which count as a class: {ties}. Add partners."
        )
    scores = [ClusterScore.of("stored", classes, [row["cluster"] or row["shape"] for row in rows])]
    if compare:
        scores += _others(shapes, [row["shape"] for row in rows], classes)
    if others := sorted({label.affordance for label in known} - {*affordance_patterns(), NONE}):
        notes.append(f"These are no named affordances, so they count for the clusters alone: {others}")
    return Evaluation(scores, _affordances(videos, known, complete), notes)


def _with_ids(labels: Sequence[Label], videos: list[Row]) -> tuple[list[Label], list[str]]:
    """Put stored ids in place of names. An entity that perception missed gets an id that nothing has."""
    notes = []
    by_name = {name: _find(name, videos) for name in dict.fromkeys(label.video for label in labels)}
    for name in (name for name, video in by_name.items() if not video):
        near = suggestion(name, (video["name"] for video in videos))
        notes.append(f"No stored video is named {name!r}{near}: its labels are left out.")

    def entity(name: str, video: Row) -> str:
        if found := _find(name, video["entities"]):
            return str(found["id"])
        near = suggestion(name, (own["name"] for own in video["entities"]))
        notes.append(f"Video {video['name']!r} has no entity {name!r}{near}.")
        return f"{video['id']}?{fold(name)}"

    known = [
        replace(
            label,
            video=video["id"],
            object=entity(label.object, video),
            partner=label.partner and entity(label.partner, video),
        )
        for label in labels
        if (video := by_name[label.video])
    ]
    return list(dict.fromkeys(known)), list(dict.fromkeys(notes))


def _find(name: str, nodes: list[Row]) -> Row | None:
    """Return the video or entity with this id or name, in any letter case if none has it exactly."""
    for spelling in (str, fold):
        wanted = spelling(name)
        found = [
            own for own in nodes if wanted in map(spelling, (own["id"], own["name"], entity_name(own["id"])))
        ]
        if len(found) > 1:
            listed = ", ".join(own["id"] for own in found)
            raise InputError(
                f"The labels name {name!r}, which could be any of {listed}. Write one of these ids."
            )
        if found:
            return found[0]
    return None


def _affordances(videos: list[Row], labels: list[Label], complete: bool) -> list[AffordanceScore]:
    listed = {label.object for label in labels}
    entities = [own for video in videos for own in video["entities"] if complete or own["id"] in listed]
    return [
        AffordanceScore.of(name, labelled, {own["id"] for own in entities if name in own["affordances"]})
        for name in affordance_patterns()
        if (labelled := {label.object for label in labels if label.affordance == name})
    ]


def _others(stored: list[Row], shape_ids: list[str], classes: list[str | None]) -> list[ClusterScore]:
    """The presets train on the whole graph, as `learn` does. sED needs only the labelled videos' shapes."""
    shapes = {row["id"]: Shape.parse(row["structure"]) for row in stored}
    counts, seen = [size(row) for row in stored], sorted(set(shape_ids))
    methods = {
        f"preset {name}": dict(
            zip(shapes, baselines.learned(list(shapes.values()), counts, name), strict=True)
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
