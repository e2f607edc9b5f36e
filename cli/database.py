"""`affkg db`: the workspace's own Neo4j; and the connection that other commands open."""

import sys
from importlib import import_module
from typing import TYPE_CHECKING

import typer

from affkg.cli.output import Format, FormatOption, print_rows, say, show_progress
from affkg.settings import external_uri

if TYPE_CHECKING:
    from affkg.kg.database.graph import Graph
    from affkg.kg.server.local import LocalServer, Running

NOT_RUNNING = 3
"""The exit status of `db status` for a stopped server, as init scripts have it."""

app = typer.Typer(help="Start, stop and look at the workspace's own Neo4j.", no_args_is_help=True)


def load_driver() -> None:
    """Import Neo4j's driver, for a command that passes it only plain values.

    Otherwise it imports these libraries, to accept their types, which takes up to half of a query's time.
    """
    hidden = [name for name in ("numpy", "pandas", "pyarrow") if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        import_module("neo4j")
    finally:
        for name in hidden:
            del sys.modules[name]


def open_graph() -> Graph:
    """Connect, showing the progress of any download or start."""
    load_driver()
    from affkg.kg.store.graph import connect

    with show_progress() as progress:
        return connect(progress=progress)


@app.command()
def start() -> None:
    """Start Neo4j, fetching it the first time. It stays up until `affkg db stop`."""
    from affkg.queries.catalogue import find_query

    with open_graph() as graph:
        for name in ("objects", "affordances", "entities", "timeline"):
            find_query(name).rehearse(graph)
    status()


@app.command()
def stop() -> None:
    """Stop Neo4j. The graph is kept."""
    from affkg.kg.server.local import LocalServer

    say(
        "Stopped the workspace's Neo4j." if LocalServer().stop() else "The workspace's Neo4j was not running."
    )
    if external_uri():
        say("The server of NEO4J_URI is left alone.")


@app.command()
def status(style: FormatOption = Format.TABLE) -> None:
    """Say whether Neo4j is running, where, and how to log in. The exit status is 3 if it is not."""
    from affkg.kg.server.local import LocalServer

    if external_uri():
        with open_graph() as graph:
            facts: dict[str, object] = {"status": "running", "server": "NEO4J_URI", "uri": graph.uri}
    else:
        server = LocalServer()
        facts = _facts(server, server.status())
    if style is Format.TABLE:
        say("\n".join(f"{key.replace('_', ' ').capitalize():15}{value}" for key, value in facts.items()))
    else:
        print_rows([facts], style)
    if facts["status"] != "running":
        raise typer.Exit(NOT_RUNNING)


def _facts(server: LocalServer, running: Running | None) -> dict[str, object]:
    from affkg.kg.server.local import USERNAME

    if not running:
        return {"status": "stopped", "folder": str(server.home)}
    return {
        "status": "running",
        "browser": running.browser_url,
        "uri": running.uri,
        "username": USERNAME,
        "password_file": str(server.password_file),
        "folder": str(server.home),
        "process": running.pid,
    }
