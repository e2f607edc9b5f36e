"""`affkg train` and `affkg predict`."""

import typer

app = typer.Typer()
