"""`affkg export`, `dataset` and `relocate`."""

from pathlib import Path
from typing import Annotated

import typer

from affkg.cli.completion import QueryCommand, complete_words
from affkg.cli.database import knowledge_base
from affkg.cli.output import note
from affkg.cli.questions import query_values
from affkg.errors import InputError
from affkg.ingest.options import Device

app = typer.Typer()


@app.command()
def export(
    file: Annotated[Path, typer.Argument(help="Its suffix says the format.")],
    video: Annotated[
        list[str] | None, typer.Option(help="Only the video with this name or id. Repeatable.")
    ] = None,
    table: Annotated[
        str | None,
        typer.Option(
            help="For CSV: affordances (the default), entities, episodes, steps, paths, grips, "
            "graphlets, corrections or videos."
        ),
    ] = None,
    base: Annotated[
        str | None, typer.Option(metavar="IRI", help="For RDF: the namespace of the individuals.")
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Write over a file that is not an earlier export.")
    ] = False,
) -> None:
    """Write the graph as RDF, GraphML, CSV, NumPy, PDDL, Rerun or activity files.

    \b
    .ttl .owl .rdf .jsonld   Turtle, RDF/XML or JSON-LD, in SOMA, DUL and OWL-Time terms
    .graphml                 nodes and edges, for networkx, Gephi and the like
    .csv                     one table
    .npz .npy                the graphlets' embeddings, with or without their ids
    .pddl                    one video's task, beside NAME-domain.pddl and the demonstration NAME.plan
    .rrd                     one video's paths, boxes and steps in 3D, for Rerun
    .json                    one video's activity file
    no suffix                a new folder of activity files
    """
    with knowledge_base() as kb:
        done = kb.export(file, video or [], table=table, base=base, replace=replace)
    note(f"Wrote {done.path}: {done.videos} video{'s' * (done.videos > 1)} as {done.format}.")
    for line in done.notes:
        note(line)


@app.command(cls=QueryCommand, context_settings={"ignore_unknown_options": True})
def dataset(
    folder: Annotated[Path, typer.Argument(help="A new folder.")],
    words: Annotated[
        list[str] | None,
        typer.Argument(metavar="[QUERY] [--PARAMETER VALUE]...", autocompletion=complete_words),
    ] = None,
    cypher: Annotated[str | None, typer.Option(help="Your own statement, in place of a named query.")] = None,
    margin: Annotated[float, typer.Option(help="Seconds to add before and after each segment.")] = 0,
    every: Annotated[int, typer.Option(help="Keep one frame in so many.")] = 1,
    images: Annotated[bool, typer.Option(help="Without them there is only the manifest.")] = True,
    masks: Annotated[bool, typer.Option(help="Have SAM outline each stored box.")] = True,
    models: Annotated[
        Path | None, typer.Option(envvar="AFFKG_MODELS", help="Take the networks from this folder.")
    ] = None,
    device: Annotated[Device, typer.Option(help="Where the networks run.")] = "auto",
) -> None:
    """Cut the segments that a query finds out of their recordings, as a data set.

    For example: affkg dataset pours/ steps --verb pour. Rows need a video, and times or frames.
    """
    if bool(words) == bool(cypher):
        raise InputError("Give one query: its name after the folder, or a statement with --cypher.")
    with knowledge_base() as kb:
        parameters = query_values(kb.find_query(words[0]), words[1:]) if words else None
        done = kb.export_dataset(
            folder, words[0] if words else kb.cypher(str(cypher)), parameters, margin_s=margin, every=every,
            images=images, masks=masks, device=device, models=models
        )  # fmt: skip
    note(f"Wrote {done.path}. Segments: {done.segments}, videos: {done.videos}, frames: {done.frames}.")
    for line in done.notes:
        note(line)


@app.command()
def relocate(
    video: Annotated[str, typer.Argument(help="A video's name or id.")],
    path: Annotated[Path, typer.Argument(help="Where its recording is now.")],
) -> None:
    """Tell the graph where a video's recording has moved to."""
    with knowledge_base() as kb:
        kb.relocate(video, path)
    note(f"The recording of {video} is now {path}.")
