"""`affkg db browser`."""

from typing import Annotated
from urllib.parse import urlsplit

import typer

from affkg.cli.database import open_graph
from affkg.cli.output import say

app = typer.Typer()


@app.command()
def browser(
    launch: Annotated[bool, typer.Option("--open/--no-open", help="Start a web browser.")] = True,
) -> None:
    """Open Neo4j Browser, logged in, with a colour for each layer and the queries as a guide."""
    with open_graph() as graph:
        from affkg.kg.server.browser_visit import visit
        from affkg.kg.server.local import USERNAME, LocalServer

        done = visit(graph, launch=launch)
    say(f"{'Opened' if done.opened else 'Open'} {done.url}")
    if done.files:
        say("Log in as you do with NEO4J_USERNAME and NEO4J_PASSWORD.")
        say("For affkg's style and queries, drop these on the window, one at a time:")
        say("\n".join(f"  {path}" for path in done.files))
    elif not done.logged_in:
        say(f"Log in as {USERNAME}, with the password in {LocalServer().password_file}")
        if not done.opened:
            ports = (urlsplit(address).port for address in (done.url, graph.uri))
            forwards = " ".join(f"-L {port}:127.0.0.1:{port}" for port in ports)
            say(f"From another machine, first run: ssh {forwards} THIS_MACHINE")
