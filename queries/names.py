"""Telling a name that the graph does not have from a question that has no answer."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from affkg.errors import InputError, suggestion
from affkg.queries.files import support
from affkg.queries.parameters import Parameter, choose
from affkg.queries.patterns import own_patterns

if TYPE_CHECKING:
    from affkg.kg.database.graph import Graph

_LABELS = {"video": ["Video"], "object": ["Entity", "Graphlet"], "cluster": ["Cluster"]}
_LISTED_BY = {"video": "videos", "object": "entities --video NAME", "cluster": "clusters"}


class UnknownNameWarning(UserWarning):
    """A query has no rows because the graph has no such object, video or cluster."""


def check_affordances(graph: Graph, parameters: Iterable[Parameter], values: Mapping[str, object]) -> None:
    """Raise `InputError` for an affordance that has no usable pattern and that no object has."""
    for own in parameters:
        name = values[own.name]
        if own.type == "affordance" and name is not None and name not in own.choices:
            patterns = own_patterns(graph.workspace)
            if problem := patterns.bad.get(str(name)):
                raise InputError(f"--{own.name} cannot be {name!r}. {problem}")
            stored = (row["name"] for row in graph.cypher(support("affordance_names")))
            if name not in (known := sorted({*own.choices, *patterns.good, *stored})):
                raise InputError(f"--{own.name} cannot be {name!r}{choose(str(name), known)}")


def unknown_name(graph: Graph, parameters: Iterable[Parameter], values: Mapping[str, object]) -> str | None:
    """Describe the first video, object or cluster that the graph lacks, with the name nearest to it."""
    given = [(own.type, str(values[own.name])) for own in parameters if values[own.name] is not None]
    video = next((name for kind, name in given if kind == "video"), None)
    for kind, labels in _LABELS.items():
        for name in (name for own, name in given if own == kind):
            if kind == "object" and video:
                rows = graph.cypher(support("names_in_video"), {"video": video})
                if any(name in row.values() for row in rows):
                    continue
                place = f" in the video {video!r}"
            elif graph.cypher(support("is_named"), {"name": name, "labels": labels}):
                continue
            else:
                rows, place = graph.cypher(support("names"), {"label": labels[0]}), ""
            known = {row["name"] for row in rows} - {None}
            return (
                f"No {kind}{place} has the name or id {name!r}"
                f"{suggestion(name, known) or suggestion(name.lower(), known)}. "
                f"`affkg query {_LISTED_BY[kind]}` lists them."
            )
    return None
