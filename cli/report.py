"""`affkg report`."""

import typer

app = typer.Typer()
