"""Telling a name that the graph does not have from a question that has no answer."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from affkg.errors import InputError, suggestion
from affkg.kg.database.transaction import statement
from affkg.queries.parameters import Parameter, choices_hint
from affkg.queries.patterns import KINDS, user_patterns

if TYPE_CHECKING:
    from affkg.kg.database.graph import Graph, Reader

_LABELS = {"video": ["Video"], "object": ["Entity", "Graphlet"], "cluster": ["Cluster"]}
_LISTED_BY = {"video": "videos", "object": "entities --video NAME", "cluster": "clusters"}


class UnknownNameWarning(UserWarning):
    """A query has no rows because the graph has no such object, video or cluster."""


def stored_affordances(read: Reader) -> list[str]:
    """Return the names of the affordances that the graph has."""
    return [row["name"] for row in read(statement("affordance_names", __package__), None)]


def check_affordances(graph: Graph, parameters: Iterable[Parameter], values: Mapping[str, object]) -> None:
    """Raise `InputError` for an affordance or a verb that has no usable pattern and that the graph lacks."""
    for parameter in parameters:
        name = values[parameter.name]
        if (kind := KINDS.get(parameter.type)) and name is not None and name not in parameter.choices:
            patterns = user_patterns(graph.workspace, kind)
            if problem := patterns.bad.get(str(name)):
                raise InputError(f"--{parameter.name} cannot be {name!r}. {problem}")
            stored = [row["name"] for row in graph.cypher(statement(f"{kind}_names", __package__))]
            if name not in (known := sorted({*parameter.choices, *patterns.good, *stored})):
                raise InputError(f"--{parameter.name} cannot be {name!r}{choices_hint(str(name), known)}")


def unknown_name(graph: Graph, parameters: Iterable[Parameter], values: Mapping[str, object]) -> str | None:
    """Describe the first video, object or cluster that the graph lacks, with the name nearest to it."""
    given = [
        (parameter.type, str(values[parameter.name]))
        for parameter in parameters
        if values[parameter.name] is not None
    ]
    video = next((name for kind, name in given if kind == "video"), None)
    for kind, labels in _LABELS.items():
        for name in (name for named, name in given if named == kind):
            if kind == "object" and video:
                rows = graph.cypher(statement("names_in_video", __package__), {"video": video})
                if any(name in row.values() for row in rows):
                    continue
                place = f" in the video {video!r}"
            elif graph.cypher(statement("is_named", __package__), {"name": name, "labels": labels}):
                continue
            else:
                rows, place = graph.cypher(statement("names", __package__), {"label": labels[0]}), ""
            known = {row[key] for row in rows for key in ("name", "category")} - {None}
            if kind == "object" and name.strip().lower() in {row["category"] for row in rows}:
                continue
            wider = sorted(one for one in known if name.lower() in one.split())
            near = (
                suggestion(wider[0], wider)
                if wider
                else suggestion(name, known) or suggestion(name.lower(), known)
            )
            return (
                f"No {kind}{place} has the name{', category' * (kind == 'object')} or id {name!r}"
                f"{near}. `affkg query {_LISTED_BY[kind]}` lists them."
            )
    return None
