"""`affkg db`: the workspace's own Neo4j; and the connection that other commands open."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import TYPE_CHECKING

import typer

import affkg
from affkg.cli.output import Format, FormatOption, print_rows, say, show_progress
from affkg.settings import external_uri

if TYPE_CHECKING:
    from affkg.kg.server.local import LocalServer, RunningServer

NOT_RUNNING = 3
"""The exit status of `db status` for a stopped server, as init scripts have it."""

app = typer.Typer(help="Start, stop and look at the workspace's own Neo4j.", no_args_is_help=True)


def _load_driver() -> None:
    """Import Neo4j's driver. Commands pass it only plain values.

    Otherwise it imports these libraries, to accept their types, which takes up to half of a query's time.
    """
    hidden = [name for name in ("numpy", "pandas", "pyarrow") if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        import_module("neo4j")
    finally:
        for name in hidden:
            del sys.modules[name]


@contextmanager
def knowledge_base() -> Iterator[affkg.KnowledgeBase]:
    """Yield the graph, which connects when it is first used and shows the progress of long work."""
    _load_driver()
    with show_progress() as progress, affkg.KnowledgeBase(progress=progress) as kb:
        yield kb


@app.command()
def start() -> None:
    """Start Neo4j, fetching it the first time. It stays up until `affkg db stop`."""
    with knowledge_base() as kb:
        kb.open(warm_up=True)
    status()


@app.command()
def stop() -> None:
    """Stop Neo4j. The graph is kept."""
    say(
        "Stopped the workspace's Neo4j."
        if affkg.LocalServer().stop()
        else "The workspace's Neo4j was not running."
    )
    if external_uri():
        say("The server of NEO4J_URI is left alone.")


@app.command()
def status(style: FormatOption = Format.TABLE) -> None:
    """Say whether Neo4j is running, where, and how to log in. The exit status is 3 if it is not."""
    if external_uri():
        with knowledge_base() as kb:
            facts: dict[str, object] = {"status": "running", "server": "NEO4J_URI", "uri": kb.graph.uri}
    else:
        server = affkg.LocalServer()
        facts = _facts(server, server.status())
    if style is Format.TABLE:
        say("\n".join(f"{key.replace('_', ' ').capitalize():15}{value}" for key, value in facts.items()))
    else:
        print_rows([facts], style)
    if facts["status"] != "running":
        raise typer.Exit(NOT_RUNNING)


def _facts(server: LocalServer, running: RunningServer | None) -> dict[str, object]:
    if not running:
        return {"status": "stopped", "folder": str(server.home)}
    return {
        "status": "running",
        "browser": running.browser_url,
        "uri": running.uri,
        "username": server.username,
        "password_file": str(server.password_file),
        "folder": str(server.home),
        "process": running.pid,
    }
