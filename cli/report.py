"""`affkg report`."""

from pathlib import Path
from typing import Annotated

import typer

from affkg.cli.database import knowledge_base
from affkg.cli.output import note

app = typer.Typer()


@app.command()
def report(
    file: Annotated[Path, typer.Argument(help="The HTML file to write.")] = Path("affkg-report.html"),
    output: Annotated[Path | None, typer.Option("--output", "-o", help="The same as FILE.")] = None,
    video: Annotated[
        list[str] | None, typer.Option(help="Only the video with this name or id. Repeatable.")
    ] = None,
    key_frames: Annotated[
        bool,
        typer.Option(help="Show the whole frames that `ingest --key-frames` kept, which may show people."),
    ] = True,
) -> None:
    """Write a web page of the videos, objects and clusters: one file that needs no network."""
    with knowledge_base() as kb:
        done = kb.report(output or file, video or [], key_frames=key_frames)
    counts = {"video": done.videos, "object": done.objects, "cluster": done.clusters}
    words = ", ".join(f"{count} {noun}{'s' * (count != 1)}" for noun, count in counts.items())
    note(f"Wrote {done.path}: {words}. Open {done.path.resolve().as_uri()}")
    if not done.videos:
        note("The graph is empty. Add a video with `affkg ingest`.")
    elif not done.clusters:
        note("To see clusters too, run `affkg learn` and then this again.")
    if done.whole_frames:
        note("It holds whole frames, which may show people. --no-key-frames leaves them out.")
