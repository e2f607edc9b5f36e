"""`affkg db browser`."""

import typer

app = typer.Typer()
