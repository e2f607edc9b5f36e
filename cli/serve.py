"""`affkg serve`."""

import os
import shlex
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from affkg.cli.output import note, say, show_progress
from affkg.ingest.options import Device
from affkg.service.options import ServeOptions

app = typer.Typer()
_DEFAULTS = ServeOptions()


@app.command()
def serve(
    folders: Annotated[
        list[Path] | None, typer.Argument(help="The folders whose recordings may be added and played.")
    ] = None,
    host: Annotated[str, typer.Option(help="The address to listen on. 0.0.0.0 is all.")] = _DEFAULTS.host,
    port: Annotated[int, typer.Option(help="0 takes any free one.")] = _DEFAULTS.port,
    allow_host: Annotated[
        list[str] | None, typer.Option(help="Another name by which clients reach it. Repeatable.")
    ] = None,
    open_page: Annotated[bool, typer.Option("--open/--no-open", help="Open the page in a browser.")] = True,
    max_upload_gib: Annotated[float, typer.Option(help="The largest upload.")] = _DEFAULTS.max_upload_gib,
    max_rows: Annotated[int, typer.Option(help="The most rows of an answer.")] = _DEFAULTS.max_rows,
    max_query_s: Annotated[float, typer.Option(help="The longest query.")] = _DEFAULTS.max_query_s,
    models: Annotated[Path | None, typer.Option(envvar="AFFKG_MODELS", help="As for ingest.")] = None,
    device: Annotated[Device, typer.Option(help="Where the networks run.")] = "auto",
) -> None:
    """Serve a page to watch and correct the videos in, and an HTTP API. Ctrl-C ends it."""
    from affkg.service.server import WebServer

    options = ServeOptions(
        folders or (), host, port, allow_host or (), max_upload_gib, max_rows, max_query_s, models, device
    )
    with show_progress() as progress:
        server = WebServer(options, progress=progress)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with server, suppress(KeyboardInterrupt):
        say(f"Serving on {server.url}")
        note(f"The token is in {server.token_file or 'AFFKG_TOKEN'}. The page and every request need it.")
        if not options.is_local:
            note("Other machines can connect, and nothing is encrypted. Keep to a network that you trust.")
        if outside := server.unreadable_sources():
            folder = os.path.commonpath([path.parent for path in outside])
            note(f"{len(outside)} of the stored videos cannot be played until you name a folder. Run:")
            note(f"  affkg serve {shlex.join([*map(str, options.folders), folder])}")
        if open_page:
            server.open_page()
        if sys.stdout.isatty():  # a log gets no way in
            say(f"This link logs in once, within two minutes: {server.login_url()}")
        server.wait()
