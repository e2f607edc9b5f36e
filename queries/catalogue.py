"""The named queries, affkg's and the user's: `.cypher` files, described by their comments.

// What the query answers
// @param NAME: TYPE [= DEFAULT] - what it means
// @empty What to tell a user when there are no rows.

A line `// @include objects` stands for the text of `fragments/objects.cypher`.
"""

import re
import textwrap
import warnings
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from affkg.errors import AffkgError, InputError, suggestion
from affkg.queries import files
from affkg.queries.names import UnknownNameWarning, check_affordances, unknown_name
from affkg.queries.parameters import Parameter, choices_hint
from affkg.queries.patterns import built_in_patterns

if TYPE_CHECKING:
    from affkg.kg.database.graph import Graph, Row

_TAG = re.compile(r"^[^\S\n]*(?://+|/?\*+)[^\S\n]*@(param|empty)\b(.*)", re.MULTILINE | re.IGNORECASE)
_INCLUDE = re.compile(r"^([^\S\n]*)//+[^\S\n]*@include\b(.*)", re.MULTILINE | re.IGNORECASE)
_TITLE = re.compile(r"\s*(?://+[^\S\n]*|/\*[\s*]*)([^@/*\s].*)")


class QueryResult(NamedTuple):
    """A query's rows."""

    rows: list[Row]
    unknown: str | None
    """If there are none because the graph lacks a name that was given: which, and the nearest that it has."""


@dataclass(frozen=True)
class Query:
    """A named question."""

    name: str
    title: str
    parameters: tuple[Parameter, ...]
    if_empty: str
    cypher: str
    path: Path

    @classmethod
    def read(cls, path: Path, name: str | None = None) -> Query:
        """Read a `.cypher` file. Raises `InputError`."""
        text = _INCLUDE.sub(_fragment, files.read_statement(path))
        tags = [(tag.lower(), rest.strip().removesuffix("*/").strip()) for tag, rest in _TAG.findall(text)]
        parameters = tuple(Parameter.parse(rest) for tag, rest in tags if tag == "param")
        names = [parameter.name for parameter in parameters]
        for used in files.variables(text):
            if names.count(used) != 1:
                raise InputError(
                    f"${used} is declared {'twice' if used in names else 'nowhere'}. "
                    f"Give it one line such as `// @param {used}: text - what it means`"
                )
        found = _TITLE.match(text)
        title = found[1].partition("*/")[0].strip() if found else ""
        if_empty = " ".join(rest for tag, rest in tags if tag == "empty")
        return cls(name or path.stem, title, parameters, if_empty, text, path)

    @property
    def usage(self) -> str:
        """Its parameters as command-line options."""
        return " ".join(parameter.usage for parameter in self.parameters)

    def bind(self, /, **values: object) -> dict[str, object]:
        """Return a value for every parameter. Raises `InputError` for a missing, unknown or unfit one."""
        usage = f"Usage: affkg query {self.name} {self.usage}".rstrip()
        names = [parameter.name for parameter in self.parameters]
        for name in values:
            if name not in names:
                raise InputError(f"Query {self.name} has no --{name}{suggestion(name, names)}. {usage}")
        for parameter in self.parameters:
            if parameter.required and values.get(parameter.name) is None:
                meaning = f": {parameter.help}" if parameter.help else ""
                raise InputError(f"Query {self.name} needs --{parameter.name}{meaning}. {usage}")
        return {
            parameter.name: parameter.default
            if values.get(parameter.name) is None
            else parameter.convert(values[parameter.name])
            for parameter in self.parameters
        }

    def warm_plan_cache(self, graph: Graph) -> None:
        """Have it planned, so that a server that has just started is quick to answer it in earnest."""
        placeholders = {
            parameter.name: "nothing" if parameter.required else parameter.default
            for parameter in self.parameters
        }
        graph.cypher(f"EXPLAIN {self.cypher}", placeholders)

    def answer(self, graph: Graph, /, **values: Any) -> QueryResult:
        """Return the rows, and which name is to blame if there are none."""
        bound = self.bind(**values)
        check_affordances(graph, self.parameters, bound)
        try:
            rows = graph.cypher(self.cypher, bound)
        except AffkgError as error:
            if self.path.parent == files.BUILT_IN:
                raise
            raise files.file_error(self.path, error) from error
        return QueryResult(rows, None if rows else unknown_name(graph, self.parameters, bound))

    def run(self, graph: Graph, /, **values: Any) -> list[Row]:
        """Return the answer's rows. A name that the graph lacks gives none, and an `UnknownNameWarning`."""
        rows, unknown = self.answer(graph, **values)
        if unknown:
            warnings.warn(unknown, UnknownNameWarning, stacklevel=2)
        return rows


def _fragment(include: re.Match[str]) -> str:
    """Return the Cypher that an `@include` line stands for, indented as the line is."""
    name, known = include[2].strip(), {path.stem: path for path in files.BUILT_IN.glob("fragments/*.cypher")}
    if name not in known:
        raise InputError(f"there is no {name!r} to include{choices_hint(name, list(known))}")
    return textwrap.indent(known[name].read_text(encoding="utf-8").rstrip(), include[1])


@cache
def built_in_queries() -> dict[str, Query]:
    """Return affkg's own queries."""
    return {path.stem: Query.read(path) for path in sorted(files.BUILT_IN.glob("*.cypher"))}


def user_queries(workspace: Path | None = None) -> files.ParsedFiles[Query]:
    """Read the user's queries from the workspace."""
    return files.read_folder(
        files.user_folder(workspace), lambda name, path: Query.read(path, name), built_in_queries()
    )


def queries(workspace: Path | None = None) -> dict[str, Query]:
    """Return affkg's queries, then the user's that can be read."""
    return built_in_queries() | user_queries(workspace).good


def find_query(name: str, workspace: Path | None = None) -> Query:
    """Return the query with this name. Raises `InputError` if there is none, or if its file is at fault."""
    spelt = files.spelling(name)
    if spelt in built_in_queries():
        return built_in_queries()[spelt]
    user_files = user_queries(workspace)
    if spelt in user_files.good:
        return user_files.good[spelt]
    near = suggestion(spelt, [*built_in_queries(), *user_files.good, *user_files.bad])
    raise InputError(
        user_files.bad.get(spelt) or f"There is no query {name!r}{near}. `affkg query` lists them."
    )


def affordance_patterns() -> dict[str, str]:
    """Return the Cypher of each of affkg's own affordances."""
    return {name: pattern.cypher for name, pattern in built_in_patterns().items()}
