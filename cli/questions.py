"""The commands that ask the graph: `query` and `cypher`."""

import json
from typing import Annotated

import typer

from affkg.cli.database import open_graph
from affkg.cli.output import Format, FormatOption, note, print_rows, say
from affkg.errors import InputError

OWN_OPTIONS = {"ignore_unknown_options": True}
"""Lets through the options that each query declares for itself."""


def query(
    context: typer.Context,
    words: Annotated[list[str] | None, typer.Argument(metavar="[NAME] [--PARAMETER VALUE]...")] = None,
    style: FormatOption = Format.TABLE,
    explain: Annotated[
        bool, typer.Option("--help", help="Show this, or a query's parameters and Cypher.")
    ] = False,
) -> None:
    """Run a named query. With no name, list them."""
    from affkg.queries.catalogue import find_query, queries

    if not words or words == ["-h"]:
        if explain or words:
            say(context.get_help() + "\n")
        rows = [
            {"name": own.name, "parameters": own.usage, "answers": own.title} for own in queries().values()
        ]
        print_rows(rows, style)
        return
    chosen = find_query(words[0])
    if explain or words[1:] == ["-h"]:
        say(f"Usage: affkg query {chosen.name} {chosen.usage}\n\n{chosen.cypher.rstrip()}")
        return
    values = chosen.bind(
        **_options(words[1:], {own.name for own in chosen.parameters if own.type == "boolean"})
    )
    with open_graph() as graph:
        answer = chosen.run(graph, **values)
    print_rows(answer, style)
    if not answer:
        note(chosen.if_empty)


def _options(words: list[str], switches: set[str]) -> dict[str, str]:
    """Read `--name value`, `--name=value`, and a bare `--name` for a switch."""
    values = {}
    while words:
        word, *words = words
        name, equals, value = word.removeprefix("--").partition("=")
        if not word.startswith("--"):
            raise InputError(f"{word!r} has no parameter before it. Write --PARAMETER VALUE.")
        if name in values:
            raise InputError(f"--{name} is given twice. Give it once.")
        if not equals:
            if words and not words[0].startswith("--"):
                value, *words = words
            elif name in switches:
                value = "true"
            else:
                raise InputError(f"--{name} has no value. Write --{name} VALUE.")
        values[name] = value
    return values


def cypher(
    text: Annotated[str, typer.Argument(help="One Cypher statement.")],
    param: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="Binds $NAME to VALUE: JSON if it is valid JSON, else text."),
    ] = None,
    write: Annotated[bool, typer.Option("--write", help="Allow the statement to change the graph.")] = False,
    style: FormatOption = Format.TABLE,
) -> None:
    """Run your own Cypher; read-only unless --write."""
    parameters = dict(map(_parameter, param or []))
    with open_graph() as graph:
        rows = graph.cypher(text, parameters, write=write)
    if write and not rows and style is Format.TABLE:
        note("Done.")
    else:
        print_rows(rows, style)


def _parameter(text: str) -> tuple[str, object]:
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise InputError(f"--param cannot be {text!r}. Write NAME=VALUE.")
    try:
        return name, json.loads(value)
    except ValueError:
        return name, value
