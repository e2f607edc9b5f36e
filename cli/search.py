"""`affkg search` and `affkg categories`."""

from pathlib import Path
from typing import Annotated

import typer

from affkg.cli.database import knowledge_base
from affkg.cli.output import Format, FormatOption, note, print_rows

app = typer.Typer()
_Models = Annotated[
    Path | None, typer.Option(envvar="AFFKG_MODELS", help="Take the networks from this folder.")
]


@app.command()
def search(
    words: Annotated[list[str], typer.Argument(metavar="TEXT", help='Such as "red mug" or "pouring".')],
    video: Annotated[str | None, typer.Option(help="Only in the video with this name or id.")] = None,
    limit: Annotated[int, typer.Option(help="How many objects to show.")] = 10,
    style: FormatOption = Format.TABLE,
    models: _Models = None,
) -> None:
    """Find objects and their moments by any words.

    Looks count, and so do your names, the verbs of steps, and a video's name and task.
    """
    with knowledge_base() as kb:
        rows = kb.search(" ".join(words), video=video, limit=limit, models=models)
    if style is Format.TABLE:
        for row in rows:
            row["steps"] = [
                f"{step['verb']} {step['start_s']:.1f}-{step['end_s']:.1f}" for step in row["steps"]
            ]
            del row["video_id"]
    print_rows(rows, style)
    if not rows:
        note("Nothing matches. Objects stored by affkg 0.3.0 are found by name only, until `ingest --again`.")


@app.command()
def categories(
    update: Annotated[
        bool, typer.Option("--update", help="Choose the stored objects' categories anew. Reads no recording.")
    ] = False,
    file: Annotated[
        Path | None,
        typer.Option("--categories", help="Your own, in place of the workspace's categories.txt."),
    ] = None,
    style: FormatOption = Format.TABLE,
    models: _Models = None,
) -> None:
    """List the categories that objects can get, or apply your new ones to what is stored."""
    with knowledge_base() as kb:
        rows = kb.update_categories(file, models=models) if update else kb.categories(file)
    print_rows(rows, style)
    if not update:
        note(f"Your own go in {kb.categories_file()}, one a line. Then run: affkg categories --update")
    elif not rows:
        note("No stored object changes its category.")
