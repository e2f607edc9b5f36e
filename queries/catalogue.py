"""The named queries and affordance patterns: `.cypher` files, described by their opening comments.

// What the query answers
// @param NAME: TYPE [= DEFAULT] - what it means
// @empty What to tell a user when there are no rows.
"""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from affkg.errors import InputError, suggestion

if TYPE_CHECKING:
    from affkg.kg.store.graph import Graph, Row

_FOLDER = Path(__file__).parent
_PARAMETER = re.compile(r"^// @param (\w+): (\w+)(?: = (\S+))? - (.+)$", re.MULTILINE)
_LARGEST_COUNT = 10_000


@dataclass(frozen=True)
class Parameter:
    """A value that a query takes."""

    name: str
    type: str
    required: bool
    default: object
    help: str

    def convert(self, value: object) -> object:
        """Return a value, or its text, as this parameter's type. Raises `InputError`."""
        try:
            return _TYPES[self.type](str(value))
        except ValueError as error:
            raise InputError(f"--{self.name} cannot be {value!r}{error}") from error


@dataclass(frozen=True)
class Query:
    """A named question."""

    name: str
    title: str
    parameters: tuple[Parameter, ...]
    if_empty: str
    cypher: str

    @classmethod
    def read(cls, path: Path) -> "Query":
        """Read a `.cypher` file."""
        text = path.read_text(encoding="utf-8")
        parameters = tuple(
            Parameter(name, kind, not default, json.loads(default or "null"), meaning)
            for name, kind, default, meaning in _PARAMETER.findall(text)
        )
        if_empty = " ".join(re.findall(r"^// @empty (.+)$", text, re.MULTILINE))
        return cls(path.stem, text.partition("\n")[0].removeprefix("// "), parameters, if_empty, text)

    @property
    def usage(self) -> str:
        """Its parameters as command-line options."""
        return " ".join(
            ("{}" if own.required else "[{}]").format(f"--{own.name} {own.type.upper()}")
            for own in self.parameters
        )

    def bind(self, /, **values: object) -> dict[str, object]:
        """Return a value for every parameter. Raises `InputError` for a missing, unknown or unfit one."""
        usage = f"Usage: affkg query {self.name} {self.usage}".rstrip()
        names = [own.name for own in self.parameters]
        for name in values:
            if name not in names:
                raise InputError(f"Query {self.name} has no --{name}{suggestion(name, names)}. {usage}")
        for own in self.parameters:
            if own.required and values.get(own.name) is None:
                raise InputError(f"Query {self.name} needs --{own.name}: {own.help}. {usage}")
        return {
            own.name: own.default if values.get(own.name) is None else own.convert(values[own.name])
            for own in self.parameters
        }

    def rehearse(self, graph: "Graph") -> None:
        """Run it on placeholders, so that a server that has just started is quick to answer it in earnest."""
        graph.cypher(
            self.cypher, {own.name: "nothing" if own.required else own.default for own in self.parameters}
        )

    def run(self, graph: "Graph", /, **values: Any) -> list["Row"]:
        """Return the answer's rows."""
        return graph.cypher(self.cypher, self.bind(**values))


@cache
def queries() -> dict[str, Query]:
    """Return the named queries."""
    return {path.stem: Query.read(path) for path in sorted(_FOLDER.glob("*.cypher"))}


def find_query(name: str) -> Query:
    """Return the query with this name. Raises `InputError` if there is none."""
    if name not in queries():
        raise InputError(
            f"There is no query {name!r}{suggestion(name, queries())}. `affkg query` lists them."
        )
    return queries()[name]


@cache
def affordance_patterns() -> dict[str, str]:
    """Return each named affordance's Cypher, which maps `$video` to ids of `entity` and `evidence`."""
    return {
        path.stem: path.read_text(encoding="utf-8") for path in sorted(_FOLDER.glob("affordances/*.cypher"))
    }


def _affordance(text: str) -> str:
    if text not in (known := affordance_patterns()):
        raise ValueError(f"{suggestion(text, known)}. Give one of {', '.join(known)}.")
    return text


def _boolean(text: str) -> bool:
    if text.lower() not in ("true", "false"):
        raise ValueError(". Give true or false.")
    return text.lower() == "true"


def _count(text: str) -> int:
    if not (re.fullmatch(r"[0-9]{1,9}", text) and 1 <= int(text) <= _LARGEST_COUNT):
        raise ValueError(f". Give a whole number from 1 to {_LARGEST_COUNT}.")
    return int(text)


_TYPES: dict[str, Callable[[str], object]] = {
    "text": str,
    "affordance": _affordance,
    "boolean": _boolean,
    "count": _count,
}
