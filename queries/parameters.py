"""The typed parameters of a query: `// @param NAME: TYPE [= DEFAULT] - what it means`."""

import json
import math
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from affkg.errors import InputError, suggestion
from affkg.queries.files import spelling
from affkg.queries.patterns import KINDS, built_in_patterns
from affkg.tables import NUMBER

_DECLARATION = re.compile(
    r"""\$?(\w+) \s*:\s* (\w[\w|-]*)
    (?: \s*=\s* ("(?:\\.|[^"\\])*" | '[^']*' | \S+) )?
    (?: \s+ [-\N{EN DASH}\N{EM DASH}]+ \s* (.*) )?""",
    re.VERBOSE,
)
_LARGEST_COUNT = 10_000
_RESERVED = ("format", "help")


@dataclass(frozen=True)
class Parameter:
    """A value that a query takes."""

    name: str
    type: str
    required: bool
    default: object
    help: str

    @classmethod
    def parse(cls, declaration: str) -> Parameter:
        """Read what follows `@param`. Raises `InputError`."""
        found = _DECLARATION.fullmatch(declaration)
        if not found:
            raise InputError(
                f"`@param {declaration}` is not of the form `@param NAME: TYPE = DEFAULT - meaning`, "
                "in which the default and the meaning may be left out. Correct it"
            )
        name, kind, text, meaning = found.groups("")
        if name in _RESERVED:
            raise InputError(f"--{name} belongs to the command. Rename the parameter")
        if "|" not in kind and (kind := _SYNONYMS.get(kind.lower(), kind.lower())) not in _TYPES:
            raise InputError(
                f"{name} has the unknown type {kind!r}{suggestion(kind, _TYPES)}. "
                f"Give one of {', '.join(_TYPES)}, or choices such as left|right"
            )
        parameter = cls(name, kind, not text, None, meaning)
        if text.lower() in ("", "null"):
            return parameter
        if text[0] in "'\N{LEFT DOUBLE QUOTATION MARK}\N{LEFT SINGLE QUOTATION MARK}":
            text = text[1:-1]
        elif text[0] == '"':
            with suppress(ValueError):
                text = json.loads(text)
        return cls(name, kind, False, parameter.convert(text), meaning)

    @property
    def usage(self) -> str:
        """The parameter as a command-line option."""
        value = "" if self.type == "boolean" else f" {self.type if '|' in self.type else self.type.upper()}"
        return f"--{self.name}{value}" if self.required else f"[--{self.name}{value}]"

    @property
    def choices(self) -> list[str]:
        """The values that can be listed without the graph or the user's files."""
        if kind := KINDS.get(self.type):
            return list(built_in_patterns(kind))
        return self.type.split("|") if "|" in self.type else []

    def convert(self, value: object) -> object:
        """Return a value, or its text, as this parameter's type. Raises `InputError`."""
        text = str(value)
        try:
            if "|" not in self.type:
                return _TYPES[self.type](text)
            if text in self.choices:
                return text
            raise ValueError(choices_hint(text, self.choices))
        except ValueError as error:
            raise InputError(f"--{self.name} cannot be {value!r}{error}") from error


def choices_hint(text: str, known: list[str]) -> str:
    """Return the end of the message for a value that is not one of a few."""
    return f"{suggestion(text, known)}. Give one of {', '.join(known)}."


def _boolean(text: str) -> bool:
    if text.lower() not in ("true", "false"):
        raise ValueError(". Give true or false.")
    return text.lower() == "true"


def _count(text: str) -> int:
    if not (re.fullmatch(r"[0-9]{1,9}", text) and 1 <= int(text) <= _LARGEST_COUNT):
        raise ValueError(f". Give a whole number from 1 to {_LARGEST_COUNT}.")
    return int(text)


def _integer(text: str) -> int:
    if not re.fullmatch(r"[-+]?[0-9]{1,18}", text):
        raise ValueError(". Give a whole number.")
    return int(text)


def _number(text: str) -> float:
    if not (re.fullmatch(NUMBER, text) and math.isfinite(float(text))):
        raise ValueError(". Give a number, such as 2.5.")
    return float(text)


def _seconds(text: str) -> float:
    with suppress(ValueError):
        minutes, _, rest = text.removesuffix("s").rpartition(":")
        seconds = 60 * _integer(minutes or "0") + _number(rest.strip())
        if "-" not in (minutes[:1], rest[:1]) and seconds < 1e9:
            return seconds
    raise ValueError(". Give seconds from 0 up, such as 2.5, or minutes and seconds, such as 1:30.")


_TYPES: dict[str, Callable[[str], object]] = {
    "text": str,
    "boolean": _boolean,
    "count": _count,
    "integer": _integer,
    "number": _number,
    "seconds": _seconds,
    "affordance": spelling,
    "verb": spelling,
    "object": str,
    "video": str,
    "cluster": str,
}
_SYNONYMS = {"string": "text", "str": "text", "bool": "boolean", "int": "integer", "float": "number"}
