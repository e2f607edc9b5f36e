"""`affkg label`: what a user says of objects, graphlets and clusters."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import ValidationError

from affkg.activity import Labels
from affkg.attributes import LEARNED, class_name
from affkg.errors import InputError, suggestion
from affkg.kg.annotations import labels, links
from affkg.kg.database.graph import Graph, Row, Transaction, statement
from affkg.kg.learn.named import afford_named_clusters
from affkg.kg.predict.attributes import describe_video
from affkg.queries.catalogue import affordance_patterns
from affkg.queries.files import spelling
from affkg.queries.names import stored_affordances

LONGEST_NAME = 255
_IDS_SHOWN = 8


@dataclass(frozen=True)
class Named:
    """What took a name or other labels."""

    kind: str
    """`entity`, `graphlet` or `cluster`."""
    id: str
    labels: tuple[str, ...] = ()
    """Of an entity: all that the user has now stated about it, in words."""
    notes: tuple[str, ...] = ()


def label(graph: Graph, target: str, name: str | None, video: str | None = None) -> Named:
    """Name the one entity, graphlet or cluster that has the id or name `target`; None takes a name back.

    `video`, a name or id, narrows the search. Raises `InputError` unless exactly one thing matches.
    """
    return annotate(graph, target, name, video=video, forget=["name"] if name is None else [])


def annotate(
    graph: Graph,
    target: str,
    name: str | None = None,
    *,
    video: str | None = None,
    iri: str | None = None,
    node: str | None = None,
    affords: Sequence[str] = (),
    not_affords: Sequence[str] = (),
    material: str | None = None,
    shape: str | None = None,
    forget: Sequence[str] = (),
) -> Named:
    """State facts about the one thing that has the id or name `target`: all of them, or on an error none.

    A graphlet or a cluster takes only a name. `iri` is the robot's own for an entity, and `node` picks out a
    node of the robot's as `LABEL:KEY=VALUE`. `forget` takes back any of `name`, `iri`, `node`, `material`,
    `shape`, and what was said of an affordance, by its name. Raises `InputError`.
    """
    stated = _validated_labels(name, iri, _spellings(affords), _spellings(not_affords), material, shape)
    forget = _spellings(forget)
    with graph.writing() as tx:
        found = _only_match(
            tx.run(statement("find_named", __package__), target=target, video=video), target, video
        )
        kind, id_ = found["kind"].lower(), found["id"]
        if kind == "entity":
            return _state_of_entity(tx, id_, stated, node, forget)
        if node is not None or stated != Labels(name=stated.name) or set(forget) - {"name"}:
            raise InputError(f"{target} is a {kind}, which takes only a name. Give an object's name or id.")
        if kind == "cluster" and (stated.name or forget):
            tx.run(statement("name_cluster", __package__), id=id_, name=stated.name)
            afford_named_clusters(tx)
        elif stated.name or forget:
            labels.name_graphlets(tx, {id_: stated.name})
    return Named(kind, id_)


def _state_of_entity(tx: Transaction, id_: str, stated: Labels, node: str | None, forget: list[str]) -> Named:
    def current_labels() -> dict[str, str]:
        video = id_.partition("/")[0]
        references = (link for link in links.read(tx, video) if link["type"] == "REFERS_TO")
        nodes = " ".join(links.in_words(link) for link in references if link["entity"] == id_)
        words = labels.in_words(labels.read(tx, video).get(id_, Labels()))
        return words | ({"node": f"node {nodes}"} if nodes else {})

    before = current_labels()
    for what in forget:
        if what not in (known := [*labels.PROPERTIES, "node", *before]):
            raise InputError(
                f"You have said nothing of {what!r} about {id_}{suggestion(what, known)}. "
                f"--forget takes {', '.join(dict.fromkeys(known))}."
            )
    known = [*affordance_patterns(), *stored_affordances(tx.read)]
    notes = [
        f"{new} is a new affordance{suggestion(new, known)}."
        for new in stated.affords or {}
        if new not in known
    ]
    labels.forget(tx, id_, before.keys() & forget)
    labels.write(tx, {id_: stated})
    if before.keys() & forget & set(LEARNED):
        describe_video(tx, id_.partition("/")[0])
    if "node" in forget:
        links.delete_reference(tx, id_)
    if node is not None:
        links.refer(tx, id_, node)
    return Named("entity", id_, tuple(current_labels().values()), tuple(notes))


def _spellings(texts: Sequence[str]) -> list[str]:
    """Spell terms as affkg does, in lower case with hyphens."""
    return [spelling(text) for text in ([texts] if isinstance(texts, str) else texts)]


def _validated_labels(
    name: str | None, iri: str | None, yes: list[str], no: list[str], material: str | None, shape: str | None
) -> Labels:
    if name is not None and not 0 < len(name := name.strip()) <= LONGEST_NAME:
        raise InputError(f"A name has 1 to {LONGEST_NAME} characters. To take one back, use --clear.")
    if both := sorted(set(yes) & set(no)):
        raise InputError(f"An object cannot both afford and not afford {both[0]}. Leave one out.")
    try:
        return Labels(
            name=name,
            iri=iri and iri.strip().removeprefix("<").removesuffix(">"),
            material=material and class_name("material", material),
            shape=shape and class_name("shape", shape),
            affords=dict.fromkeys(yes, True) | dict.fromkeys(no, False) or None,
        )
    except ValidationError as error:
        key = error.errors()[0]["loc"][0]
        if key == "iri":
            raise InputError(
                f"--iri cannot be {iri!r:.80}. Give a whole IRI with no spaces, as in http://example.org/map#Cup_7."
            ) from error
        raise InputError(
            f"--{key} takes 1 to {LONGEST_NAME} characters. To take it back, use --forget."
        ) from error


def _only_match(found: list[Row], target: str, video: str | None) -> Row:
    found = [row for row in found if row["id"] == target] or found
    if not found:
        raise InputError(
            f"No object, graphlet or cluster{f' in the video {video!r}' if video else ''} has the id or name "
            f"{target!r}. The queries entities, interactions and clusters list them."
        )
    if len(found) > 1:
        listed = ", ".join(row["id"] for row in found[:_IDS_SHOWN]) + ", ..." * (len(found) > _IDS_SHOWN)
        raise InputError(f"{len(found)} things are named {target!r}. Add --video, or give an id: {listed}")
    if found[0]["leaf"] is False:
        raise InputError(f"{target} is a branch above the cut. Name one that `affkg query clusters` lists.")
    return found[0]
