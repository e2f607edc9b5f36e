"""`affkg correct`."""

import typer

app = typer.Typer()
