"""`affkg download`."""

from pathlib import Path
from typing import Annotated

import typer

import affkg
from affkg.cli.output import note, show_progress


def download(folder: Annotated[Path, typer.Argument(help="The folder to fill.")]) -> None:
    """Download the networks, for a machine with no connection to use with --models."""
    with show_progress() as progress:
        missing = affkg.download(folder, progress)
    for line in missing:
        note(line)
    note(f"The networks are in {folder}. Give that folder as --models, or as AFFKG_MODELS.")
