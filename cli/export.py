"""`affkg export`."""

from pathlib import Path
from typing import Annotated

import typer

from affkg.cli.database import knowledge_base
from affkg.cli.output import note

app = typer.Typer()


@app.command()
def export(
    file: Annotated[Path, typer.Argument(help="Its suffix says the format.")],
    video: Annotated[
        list[str] | None, typer.Option(help="Only the video with this name or id. Repeatable.")
    ] = None,
    table: Annotated[
        str | None,
        typer.Option(help="For CSV: affordances (the default), entities, episodes, graphlets or videos."),
    ] = None,
    base: Annotated[
        str | None, typer.Option(metavar="IRI", help="For RDF: the namespace of the individuals.")
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Write over a file that is not an earlier export.")
    ] = False,
) -> None:
    """Write the graph as RDF, GraphML, CSV, NumPy or activity files.

    \b
    .ttl .owl .rdf .jsonld   Turtle, RDF/XML or JSON-LD, in SOMA, DUL and OWL-Time terms
    .graphml                 nodes and edges, for networkx, Gephi and the like
    .csv                     one table
    .npz .npy                the graphlets' embeddings, with or without their ids
    .json                    one video's activity file
    no suffix                a new folder of activity files
    """
    with knowledge_base() as kb:
        done = kb.export(file, video or [], table=table, base=base, replace=replace)
    note(f"Wrote {done.path}: {done.videos} video{'s' * (done.videos > 1)} as {done.format}.")
    for line in done.notes:
        note(line)
