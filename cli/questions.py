"""The commands that ask the graph, `query`, `compare` and `cypher`; and `derive`, which runs new patterns."""

import json
from typing import TYPE_CHECKING, Annotated

import typer

import affkg
from affkg.cli.completion import QueryCommand, complete_words
from affkg.cli.database import knowledge_base
from affkg.cli.output import Format, FormatOption, note, print_rows, say
from affkg.errors import InputError

if TYPE_CHECKING:
    from affkg.queries.catalogue import Query

app = typer.Typer()
_PASS_UNKNOWN_OPTIONS = {"ignore_unknown_options": True}
"""Lets through the options that each query declares for itself."""


@app.command(cls=QueryCommand, add_help_option=False, context_settings=_PASS_UNKNOWN_OPTIONS)
def query(
    context: typer.Context,
    words: Annotated[
        list[str] | None,
        typer.Argument(metavar="[NAME] [--PARAMETER VALUE]...", autocompletion=complete_words),
    ] = None,
    style: FormatOption = Format.TABLE,
    explain: Annotated[
        bool, typer.Option("--help", help="Show this, or a query's parameters and Cypher.")
    ] = False,
) -> None:
    """Run a named query. With no name, list them."""
    if not words or words == ["-h"]:
        if explain or words:
            say(context.get_help() + "\n")
        _list_queries(style)
        return
    chosen = affkg.KnowledgeBase().find_query(words[0])
    if explain or words[1:] == ["-h"]:
        say(f"Usage: affkg query {chosen.name} {chosen.usage}\n\n{chosen.cypher.rstrip()}")
        return
    values = query_values(chosen, words[1:])
    with knowledge_base() as kb:
        result = kb.answer(chosen.name, **values)
    print_rows(result.rows, style)
    for line in result.notes:
        note(line)


def _list_queries(style: Format) -> None:
    kb = affkg.KnowledgeBase()
    queries = kb.queries().values()
    if style is Format.TABLE:
        width = max(len(query.name) for query in queries) + 2
        for query in queries:
            say(f"{query.name:{width}}{query.title}".rstrip() + f"\n{'':{width}}  {query.usage}".rstrip())
        note(f"\nYour own .cypher files go in {kb.query_folder()}")
    else:
        rows = [{"name": query.name, "parameters": query.usage, "answers": query.title} for query in queries]
        print_rows(rows, style)
    for problem in kb.query_problems():
        note(problem)


def query_values(chosen: Query, words: list[str]) -> dict[str, str]:
    """Read `--name value`, `--name=value`, and a bare `--name` for a switch."""
    switches = {parameter.name for parameter in chosen.parameters if parameter.type == "boolean"}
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


@app.command()
def compare(
    video: Annotated[str, typer.Argument(help="A video's name or id.")],
    other: Annotated[str, typer.Argument(help="That of another take of the same task.")],
    style: FormatOption = Format.TABLE,
) -> None:
    """Align the steps of two takes of one task, and show where they differ."""
    with knowledge_base() as kb:
        print_rows(kb.compare(video, other), style)


@app.command()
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
    with knowledge_base() as kb:
        rows = kb.cypher(text, parameters, write=write)
    if write and not rows and style is Format.TABLE:
        note("Done.")
    else:
        print_rows(rows, style)


def _parameter(text: str) -> tuple[str, object]:
    """Read `NAME=VALUE`, in which the value is JSON if it is valid JSON, and otherwise text."""
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise InputError(f"--param cannot be {text!r}. Write NAME=VALUE.")
    try:
        return name, json.loads(value)
    except ValueError:
        return name, value


@app.command()
def derive(
    drop: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Take out what anyone's pattern found of this affordance or verb."),
    ] = None,
    style: FormatOption = Format.TABLE,
) -> None:
    """Search the stored videos for affordances and verbs that are new, changed or your own.

    Yours are .cypher files in the workspace's queries/affordances and queries/verbs folders. A bad one is
    reported and the rest go on; the exit status is then 1.
    """
    with knowledge_base() as kb:
        done = kb.derive(drop or [])
    rows = [
        {"affordance": name, "videos_searched": videos, "entities_found": done.found[name]}
        for name, videos in done.videos.items()
    ]
    if rows or style is Format.JSON:
        print_rows(rows, style)
    for name in done.dropped:
        note(f"Took out what was observed of {name}.")
    for problem in done.problems:
        note(f"Error: {problem}")
    if done.problems:
        raise typer.Exit(1)
    if not (rows or done.dropped):
        note("Every stored video has been searched for every affordance and verb.")
