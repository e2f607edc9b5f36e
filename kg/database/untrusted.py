"""Telling whether a client's Cypher only reads the graph.

A read-only transaction is not enough: it may still fetch files and URLs, and end other transactions.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from affkg.errors import NotAllowedError
from affkg.kg.database.graph import Graph, statement

PROCEDURES = (
    "db.labels",
    "db.relationshipTypes",
    "db.propertyKeys",
    "db.schema.visualization",
    "db.schema.nodeTypeProperties",
    "db.schema.relTypeProperties",
    "db.index.vector.queryNodes",
    "db.index.fulltext.queryNodes",
)
"""Those that a client may call."""
_COMMAND = re.compile(r"Show|Terminate|Administration")
"""Starts the names of the plan operators that look at or act on the server."""


def check_only_reads(graph: Graph, text: str, parameters: Mapping[str, Any]) -> None:
    """Raise `NotAllowedError` unless a statement only reads the graph."""
    # A plan leaves out functions and what is nested in an expression, so these go by the text's words.
    # Quoted words count too: no difference from the server's own parser can then hide one.
    decoded = re.sub(r"\\u+([0-9a-fA-F]{4})", lambda code: chr(int(code[1], 16)), text)
    words = _words(decoded)
    if "csv" in words and "load" in decoded.casefold():
        raise NotAllowedError("A client's Cypher may not use LOAD CSV. Pass data and text as parameters.")
    for listing in (
        ("plugin_functions", "procedures") if "call" in decoded.casefold() else ("plugin_functions",)
    ):
        for name in (row["name"] for row in graph.cypher(statement(listing))):
            if name not in PROCEDURES and _words(name) <= words:
                raise NotAllowedError(f"A client's Cypher may not call {name}, only {', '.join(PROCEDURES)}.")
    summary = graph.retrying(lambda: graph.plan(text, parameters))
    if summary.query_type != "r" or not summary.plan or any(map(_COMMAND.match, _operators(summary.plan))):
        raise NotAllowedError("A client's Cypher may only read the graph, and this statement does more.")


def _operators(plan: Mapping[str, Any]) -> Iterator[str]:
    yield plan["operatorType"]
    for child in plan.get("children", ()):
        yield from _operators(child)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))
