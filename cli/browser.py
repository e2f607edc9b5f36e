"""`affkg db browser`."""

from typing import Annotated
from urllib.parse import urlsplit

import typer

import affkg
from affkg.cli.database import knowledge_base
from affkg.cli.output import say

app = typer.Typer()


@app.command()
def browser(
    launch: Annotated[bool, typer.Option("--open/--no-open", help="Start a web browser.")] = True,
) -> None:
    """Open Neo4j Browser, logged in, with a colour for each layer and the queries as a guide."""
    with knowledge_base() as kb:
        done, uri = kb.browser(launch=launch), kb.graph.uri
    say(f"{'Opened' if done.opened else 'Open'} {done.url}")
    if done.files:
        say("Log in as you do with NEO4J_USERNAME and NEO4J_PASSWORD.")
        say("For affkg's style and queries, drop these on the window, one at a time:")
        say("\n".join(f"  {path}" for path in done.files))
    elif not done.logged_in:
        server = affkg.LocalServer()
        say(f"Log in as {server.username}, with the password in {server.password_file}")
        if not done.opened:
            ports = (urlsplit(address).port for address in (done.url, uri))
            forwards = " ".join(f"-L {port}:127.0.0.1:{port}" for port in ports)
            say(f"From another machine, first run: ssh {forwards} THIS_MACHINE")
