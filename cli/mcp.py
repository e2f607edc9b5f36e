"""`affkg mcp`."""

from pathlib import Path
from typing import Annotated

import typer

from affkg.agents.options import AgentOptions
from affkg.cli.database import knowledge_base
from affkg.cli.output import note
from affkg.ingest.options import Device

app = typer.Typer()
_DEFAULTS = AgentOptions()


@app.command()
def mcp(
    folders: Annotated[
        list[Path] | None, typer.Argument(help="The folders whose recordings the agent may see frames of.")
    ] = None,
    write: Annotated[bool, typer.Option("--write", help="Let the agent label and correct.")] = False,
    max_rows: Annotated[int, typer.Option(help="The most rows of an answer.")] = _DEFAULTS.max_rows,
    max_query_s: Annotated[float, typer.Option(help="The longest query.")] = _DEFAULTS.max_query_s,
    models: Annotated[Path | None, typer.Option(envvar="AFFKG_MODELS", help="As for ingest.")] = None,
    device: Annotated[Device, typer.Option(help="Where the networks run.")] = "auto",
) -> None:
    """Give an agent the graph as tools, by the Model Context Protocol on standard input and output."""
    options = AgentOptions(folders or (), write, max_rows, max_query_s, models, device)
    with knowledge_base() as kb:
        from affkg.agents.server import serve_mcp

        for problem in kb.query_problems():
            note(problem)
        serve_mcp(kb, options)
