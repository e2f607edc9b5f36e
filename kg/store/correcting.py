"""Making and undoing corrections of stored videos. Each takes effect whole or not at all."""

from collections import Counter
from collections.abc import Callable, Sequence

from affkg.activity import Activity, Labels
from affkg.activity.edits import DeleteEntities, Edit, MergeEntities
from affkg.errors import InputError
from affkg.kg import ids
from affkg.kg.annotations import labels
from affkg.kg.corrections.draft import ActivityDraft
from affkg.kg.corrections.episodes import as_relation
from affkg.kg.corrections.making import EditMaker
from affkg.kg.corrections.names import EntityNames, read_entity_rows
from affkg.kg.corrections.replay import Replayed, observed_activity, replay
from affkg.kg.corrections.results import Corrected, Correction
from affkg.kg.corrections.stored import read_corrections
from affkg.kg.corrections.terms import VideoTerms
from affkg.kg.database.graph import Graph, Reader, Transaction, statement
from affkg.kg.export.activities import activities, with_origin
from affkg.kg.export.selection import Selection
from affkg.kg.store import identity
from affkg.kg.store.videos import write_analysis
from affkg.progress import no_progress
from affkg.queries.derive import derive

_Findings = list[tuple[tuple[str, ...], str]]
"""Affordances and steps: what identifies each, and its words."""


def correct(graph: Graph, video: str, make: Callable[[EditMaker], Edit]) -> Corrected:
    """Add the edit that `make` returns to the video with this name or id. Raises `InputError`.

    `make` sees the video under the write lock, and so with every other writer's corrections.
    """
    with graph.writing() as tx:
        change = _Change(graph, tx, video)
        edit = make(EditMaker(change.video, change.activity, read_entity_rows(tx.read, change.video)))
        replayed = replay(observed_activity(change.activity), [*change.edits, edit])
        effect = replayed.effects[-1]
        if effect.state == "unfit":
            raise InputError(f"Cannot {edit.summary}: {effect.note}. Check the names.")
        change.write(replayed)
    return change.result(
        edit.id,
        entity=effect.entity and ids.entity_id(change.video, effect.entity),
        episode=ids.relation_id(change.video, as_relation(effect.episode)) if effect.episode else None,
    )


def undo(graph: Graph, video: str, correction: str | None) -> Corrected:
    """Take away the correction with this id, or the latest, as if it had never been made."""
    with graph.writing() as tx:
        change = _Change(graph, tx, video)
        found = [edit for edit in change.edits if correction in (None, edit.id)]
        if not found:
            which = "" if correction is None else f" {correction!r:.40}"
            raise InputError(f"{video} has no correction{which} to undo. `affkg correct list` lists them.")
        replayed = replay(observed_activity(change.activity), [e for e in change.edits if e is not found[-1]])
        change.write(replayed)
        if isinstance(found[-1], MergeEntities | DeleteEntities):
            _restore_labels(tx, change.video, found[-1], replayed.activity)
    return change.result(found[-1].id)


def list_corrections(graph: Graph, video: str | None) -> list[Correction]:
    """Return the corrections of the video with this name or id, or of all. It does not wait for writers."""
    return graph.reading(lambda read: read_corrections(read, video and identity.look_up(read, video)["id"]))


def read_names(graph: Graph, video: str) -> EntityNames:
    """Return the entities of the video with this name or id. It does not wait for writers."""
    found = identity.look_up(graph.cypher, video)
    return EntityNames(found["id"], found["name"], read_entity_rows(graph.cypher, found["id"]))


def read_terms(graph: Graph, video: str) -> VideoTerms:
    """Return the video with this name or id as it is now."""
    with graph.writing() as tx:
        id_ = identity.find_one(tx, video)["id"]
        return VideoTerms(id_, read_activity(tx, id_), read_entity_rows(tx.read, id_))


def observed(graph: Graph, video: str) -> Activity:
    """Return the activity of the video with this name or id, without its corrections."""
    with graph.writing() as tx:
        found = identity.find_one(tx, video)
        activity = observed_activity(read_activity(tx, found["id"]))
    return with_origin(activity, found["id"], found["fingerprint"])


def read_activity(tx: Transaction, video: str) -> Activity:
    """Return the activity of the stored video with this id, as corrected."""
    return next(activities(Selection(tx, [video], no_progress)))


class _Change:
    """A stored video whose corrections are about to change."""

    def __init__(self, graph: Graph, tx: Transaction, video: str) -> None:
        tx.keep_plans()
        self._graph, self._tx, self._stored = graph, tx, identity.find_one(tx, video)
        self.video: str = self._stored["id"]
        self.activity = read_activity(tx, self.video)
        self.edits: Sequence[Edit] = self.activity.corrections.edits if self.activity.corrections else []
        self._before = read_corrections(tx.read, self.video)
        self._findings = _findings(tx.read, self.video)
        self._after: list[Correction] = []
        self._lost_labels: list[str] = []

    def write(self, replayed: Replayed) -> None:
        """Store the corrected activity in place of the earlier."""
        present = {entity.id for entity in replayed.activity.entities}
        known = {
            ids.entity_id(self.video, entity.id): ids.entity_id(self.video, new)
            for entity in self.activity.entities
            if (new := entity.id if entity.id in present else replayed.absorbed.get(entity.id)) in present
        }
        fingerprint = self._stored["fingerprint"]
        _, self._lost_labels = write_analysis(
            self._graph, self._tx, self.video, replayed, fingerprint, earlier=self.video, known=known
        )
        self._after = read_corrections(self._tx.read, self.video)

    def result(self, correction: str, entity: str | None = None, episode: str | None = None) -> Corrected:
        """Run the user's patterns, which has to wait for the commit, and say what has changed."""
        notes = [f"Taken out with it: {', '.join(self._lost_labels)}."] if self._lost_labels else []
        notes += [one.report for one in self._after if one.report and one not in self._before]
        notes += derive(self._graph, [self.video], fresh=True).problems
        findings = _findings(self._graph.cypher, self.video)
        return Corrected(
            next(one for one in (*self._after, *self._before) if one.id == correction),
            entity,
            episode,
            gained=_only_in(findings, self._findings),
            lost=_only_in(self._findings, findings),
            notes=notes,
        )


def _findings(read: Reader, video: str) -> _Findings:
    """Return each observed affordance and each step of a video."""
    return [
        (tuple(row["key"]), row["words"])
        for row in read(statement("findings", __package__), {"video": video})
    ]


def _only_in(findings: _Findings, others: _Findings) -> list[str]:
    surplus = Counter(key for key, _ in findings) - Counter(key for key, _ in others)
    return sorted(dict(findings)[key] for key in surplus.elements())


def _restore_labels(
    tx: Transaction, video: str, edit: MergeEntities | DeleteEntities, activity: Activity
) -> None:
    """Give the entities that an undo brings back their labels, which a merge had passed on."""
    matches = ActivityDraft(activity.video, activity.entities, []).match(edit.samples).main
    stored = {old: ids.entity_id(video, matches[old]) for old in edit.entities if old in matches}
    if isinstance(edit, MergeEntities) and (keeper := stored.pop(edit.entities[0], None)):
        own = labels.in_words(edit.labels.get(edit.entities[0], Labels())).items()
        now = labels.in_words(labels.read(tx, video).get(keeper, Labels())).items()
        inherited = {
            item for old in stored if old in edit.labels for item in labels.in_words(edit.labels[old]).items()
        }
        labels.forget(tx, keeper, (key for key, _ in (now & inherited) - own))
    labels.write(tx, {new: edit.labels[old] for old, new in stored.items() if old in edit.labels})
