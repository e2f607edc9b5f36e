"""`affkg db backup` and `affkg db restore`."""

import typer

app = typer.Typer()
