"""`affkg mcp`."""

import typer

app = typer.Typer()
